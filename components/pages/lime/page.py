"""The LIME page: which straight line mimics the model near this point, and how well?"""

from dataclasses import replace
from typing import Any

from dash import html

from ....explainers.lime.terms import Slope
from ... import controls
from ...choices import choose
from ...figures.lime_plane import Plane
from ...figures.lime_result import quantity
from ...page import Page
from ...stage import draw_stage
from ...theme import ACCENT
from ...view import View
from ...widgets import algorithm_card, attributes, bar_list, card, note, sentence, stat, stats, term
from ...workbench import workbench
from . import scene
from .live import draw_live
from .options import TRUST, TRUST_VIEWS, Options, draw_controls, read_options
from .panels import PANELS
from .retell import retell
from .runs import Runs, run_all


def draw(view: View) -> None:
    subject = choose(view)
    options = read_options(view.query, subject)
    draw_controls(view, subject, options)
    view.flush()
    runs = run_all(subject, options)
    result = runs.result
    stage = draw_stage(
        view,
        subject,
        list(result.weights.index[runs.order]),
        legend=_legend(len(subject.point)),
        target=result.target,
        line_span=(0, 1) if result.settings.hard_labels else None,
        follow=True,
    )
    view.mark("data", replace(stage.data, alpha=0.4, hollow=True, outline=False, size=3))
    plane = Plane.of(stage, result)
    still = scene.own_stretches(plane) | scene.guide_rings(plane, result.kernel_width)
    for name, mark in still.items():
        view.mark(name, mark)

    panel, moving = PANELS[options.trust](view, runs)
    drawn = draw_live(view, runs, plane, moving, options.colouring)
    view.story(retell(runs, plane, still | drawn))
    view.slot("results", *_results(runs, options, panel))
    view.text("colour-key", scene.colour_key(runs, options.colouring))
    if plane.grip_direction is None:
        view.text(
            "hint", "Tinted: the point's own bin or category. Drag the point, or press Play to see each step."
        )
    else:
        view.text("kernel-key", [("◯", ACCENT), " kernel"])


def _legend(features: int) -> list[Any]:
    ring = "A sample on the ring has weight 0.37; inside it more, outside less."
    if features > 2:
        ring = "A sample as far out as the ring in every feature, not just these two, has weight 0.37."
    return [html.Span(id="kernel-key", tabIndex=0, **attributes(data_tip=ring)), html.Span(id="colour-key")]


def _results(runs: Runs, options: Options, panel: list[Any]) -> list[Any]:
    fit = term(
        "Fit (R²)",
        "The share of the model's variation near the point that the surrogate reproduces, on samples left "
        "out of its fit. 1 is perfect.",
    )
    effective = term(
        "Effective samples", "How many equally weighted samples these are worth. A narrow kernel leaves few."
    )
    checks = term(
        "Checks",
        "How far to trust the weights: which samples count, whether another kernel width or seed tells "
        "another story, and where the surrogate is wrong.",
    )
    tabs = controls.segmented(TRUST, None, options.trust, TRUST_VIEWS, quiet=True)
    return [
        card(
            None,
            stats(stat(fit, "fit"), stat(effective, "effective")),
            note(id="at-point"),
            sentence(id="finding"),
            html.P(id="caveat", className="notice"),
        ),
        card(_weights_title(runs, options), bar_list("weights"), note(id="ties"), id="weights-card"),
        card(None, html.Div([html.H2(checks), tabs], className="trust-head"), *panel, id="trust"),
        algorithm_card() if options.trust == "kernel" else None,
    ]


def _weights_title(runs: Runs, options: Options) -> list[Any]:
    unit = "raw unit" if options.per_raw_unit else "standard deviation, or per the step in its label"
    slopes = [isinstance(each, Slope) for each in runs.near.terms]
    parts = [f"for a number, per {unit}"] * any(slopes)
    parts += ["for a condition, when it holds rather than not"] * (not all(slopes))
    meaning = (
        f"How much the surrogate raises {quantity(runs.result)}: {'; '.join(parts)}. "
        "Whiskers are 95% intervals for the mean over all seeds."
    )
    return [term("Weights", meaning), f" on {quantity(runs.result)}"]


PAGE = Page(
    "/lime",
    "LIME",
    lambda: workbench(
        "Which straight line mimics the model here?",
        "Drag the ring to change what counts as near, drag the point, or press Play to see each step.",
        "How to fit",
    ),
    draw,
)
