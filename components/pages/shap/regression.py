"""KernelSHAP where there is nothing to sample: the whole regression as a table."""

from typing import Any

import numpy as np
from dash import html

from ....explainers.shapley import log10_kernel, members_of
from ...figures.shap_result import Digits
from ...story import Frame, Story, Text
from ...subject import DATASET
from ...view import View
from ...widgets import action, note, term
from .players import lit, set_name
from .race import regression
from .result import panel_head
from .settings import Setup, explain
from .terms import explained

PSEUDOCODE = (
    "Write each coalition as zeros and ones, z",
    "Find v(z), and its weight from the kernel",
    "Fit g(z) = φ₀ + Σ φᵢzᵢ by least squares",
)


def draw(view: View, setup: Setup) -> list[Any]:
    wider = action("Watch it sample on Wine's 13 features", {DATASET.name: "wine"}, look="link")
    if len(explain(setup).values) > 2:
        reason = "The point differs from each background row in two features at most, so φ is exact at once."
        view.story(Story(PSEUDOCODE, [Frame(reason, 2)]))
        return [note(f"{reason} Choose another background to see estimates close in.")]
    fit = regression(setup)
    assert fit.table is not None
    names, digits = fit.values.index, Digits.of(fit)
    coalitions = members_of(np.arange(len(fit.table)), len(names))
    weights = ["∞", *(f"{10**log:.3g}" for log in log10_kernel(len(names))), "∞"]
    rows = [
        [
            set_name(fit, list(names[members])),
            " ".join(str(int(member)) for member in members),
            digits.plain(worth),
            weights[members.sum()],
            digits.plain(fit.base_value + fit.values[members].sum()),
        ]
        for members, worth in zip(coalitions, fit.table, strict=True)
    ]

    frames = []
    for number, (name, z, worth, weight, _) in enumerate(rows):
        counts = (
            "Its weight is infinite: the fit must pass through it."
            if weight == "∞"
            else f"It weighs {weight}."
        )
        frames.append(
            Frame(
                f"z = {z} stands for {name}, worth {worth}. {counts}",
                1,
                text=_cells(rows, number),
                seconds=2.4,
            )
        )
    slopes = " and ".join(f"{digits.signed(value)} for {name}" for name, value in fit.values.items())
    closing = f"The best fit has the slope {slopes}: just what Shapley's formula gives."
    view.story(Story(PSEUDOCODE, [*frames, Frame(closing, 2, text=_cells(rows, None))]))

    head = [
        explained("Coalition"),
        term("z", "The coalition as the regression sees it: 1 for a feature that is in, 0 for one left out."),
        explained("v(z)", "v(S)"),
        explained("Weight", "kernel"),
        term("Fit g(z)", "φ₀ plus the φ of each feature that is in."),
    ]
    body = [
        html.Tr([html.Td(id=f"fit-{row}-{at}") for at in range(len(head))], className="order")
        for row in range(len(rows))
    ]
    table = html.Table(
        [html.Thead(html.Tr(list(map(html.Th, head)))), html.Tbody(body)], className="table numbers", id="fit"
    )
    return [
        panel_head("The whole regression"),
        table,
        note("So few features leave nothing to sample, and the result is exact. ", wider),
    ]


def _cells(rows: list[list[str]], current: int | None) -> dict[str, Text]:
    """All is known at the end; before it, only the rows up to `current`, and not the fit."""
    return {
        f"fit-{row}-{at}": lit(
            text if current is None or at < (4 if row <= current else 2) else "?", row == current
        )
        for row, cells in enumerate(rows)
        for at, text in enumerate(cells)
    }
