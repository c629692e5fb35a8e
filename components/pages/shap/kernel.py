"""KernelSHAP: its kernel, the coalitions that it draws, and its estimates beside the default estimator's."""

from dataclasses import replace
from typing import Any

import numpy as np
from dash import html

from ....explainers.arrays import Bools
from ....explainers.shapley import kernel_mass
from ....explainers.shapley.trace import KEPT_COALITIONS
from ... import controls
from ...figures.base import axis, chart
from ...figures.shap_histogram import columns
from ...figures.shap_kernel import (
    MOST_GRID_PLAYERS,
    grid_axes,
    grid_dots,
    kernel_figure,
    kernel_remark,
    size_axis,
    track,
    track_axes,
)
from ...figures.shap_result import Digits, Pieces
from ...marks import Dots, Label, Line
from ...query import Query, whole_param
from ...stage import legend_item
from ...story import Frame, Story
from ...theme import ACCENT, FAINT, GOOD, INK, MUTED
from ...view import View
from ...widgets import action, algorithm_card, card, note, sentence, stat, stats, surface, term
from . import regression
from .players import follow_chips, read_player
from .race import Race, race
from .result import Panel, panel_head, result_card
from .settings import Setup, explain
from .terms import explained

MOST_KERNEL_FEATURES = 100_000
KERNEL_FEATURES = whole_param("kernel_features", 2, MOST_KERNEL_FEATURES, "dataset")
DRAW_CHOICES = (64, 256, 1024)
DRAWS = whole_param("kernel_draws", DRAW_CHOICES[0], DRAW_CHOICES[-1], "dataset")

MOST_SIZE_BINS = 60
ERROR_MEANING = (
    "The root mean square, over all features, of an estimate's error. Paired is judged on its latest "
    "estimate that cost no more than the textbook's."
)
COLORS = {"textbook": ACCENT, "paired": GOOD}

PSEUDOCODE = (
    "Draw coalitions z as often as the kernel says",
    "Find v(z) for each",
    "Fit g(z) = φ₀ + Σ φᵢzᵢ, exact at none and at all",
)


def read_draws(query: Query, players: int) -> int:
    return query.read(DRAWS, 256 if players > 7 else 64, DRAW_CHOICES)


def race_shown(query: Query, setup: Setup) -> Race | None:
    """None where two features, or two that differ from the background, leave nothing to sample."""
    players = len(explain(setup).values)
    run = race(setup, read_draws(query, players)) if players > 2 else None
    return run if run and run.paired.checkpoints else None


def draw(view: View, setup: Setup) -> Panel:
    result = explain(setup)
    players = len(result.values)
    hint = "KernelSHAP is LIME on coalitions, with the one kernel that makes its slopes the Shapley values."
    if (run := race_shown(view.query, setup)) is None:
        cover = [_kernel_panel(view, players), *regression.draw(view, setup)]
        return Panel(hint, None, [result_card(view, result), algorithm_card()], cover)

    followed = read_player(view, result)
    player = list(result.values.index).index(followed)
    _draw_race(view, run, player)
    halves = html.Div([_kernel_panel(view, players), _drawn_panel(players)], className="halves")
    legend = [
        legend_item("●", explained("textbook"), COLORS["textbook"]),
        legend_item("●", explained("paired"), COLORS["paired"]),
        term("95% bands", "Each estimator's own claim: the exact value should be inside 19 times in 20."),
    ]
    closing = [
        panel_head(f"Estimates of φ({followed})", html.Div(legend, className="legend")),
        surface("race", label="Two estimates with their error bands, as the budget grows"),
    ]
    cards = [_score_card(run, read_draws(view.query, players)), _sizes_card(), algorithm_card()]
    return Panel(hint, follow_chips(result, followed), cards, [halves, *closing])


def _kernel_panel(view: View, players: int) -> html.Div:
    features = view.query.read(KERNEL_FEATURES, players if players > 3 else 10)
    view.figure("kernel", kernel_figure(features))
    view.text("kernel-ratio", kernel_remark(features))
    limits: dict[str, Any] = {"min": 2, "max": MOST_KERNEL_FEATURES, "allowDecimal": False, "w": 62}
    choice = [
        term("M =", "The number of features. Type any, to see the kernel's shape."),
        controls.number(KERNEL_FEATURES, None, features, **limits, **controls.named("Number of features")),
        action("MNIST", {KERNEL_FEATURES.name: 784}, "One feature for each of an image's 784 pixels", "link"),
    ]
    legend = [
        legend_item("━", "Shapley", ACCENT),
        legend_item("┅", "LIME", MUTED),
        html.Span(id="kernel-ratio"),
    ]
    return html.Div(
        [
            panel_head(["The ", explained("kernel"), "'s weights"], html.Div(choice, className="inline")),
            html.Div(legend, className="legend"),
            surface("kernel", label="One coalition's weight against its size, on a log scale"),
        ],
        className="half",
    )


def _drawn_panel(players: int) -> html.Div:
    cut = f", first {MOST_GRID_PLAYERS} features" if players > MOST_GRID_PLAYERS else ""
    legend = [
        legend_item("●", "in", ACCENT),
        legend_item("•", f"out{cut}", FAINT),
        html.Span(id="drawn-count"),
    ]
    return html.Div(
        [
            panel_head([explained("Coalitions", "coalition"), " drawn"]),
            html.Div(legend, className="legend"),
            surface("drawn", label="The latest coalitions that textbook KernelSHAP drew"),
        ],
        className="half",
    )


def _score_card(run: Race, draws: int) -> html.Section:
    truth = run.truth
    target = "the exact values" if truth.exact else f"a run of {truth.model_rows:,} model rows"
    forced = ""
    if draws >= (coalitions := 2 ** len(truth.values)) - 2:
        forced = (
            f" Both are made to sample, though all {coalitions:,} coalitions would fit. Paired repeats none, "
            "so it stops early, exact."
        )
    choices = {str(count): f"{count:,}" for count in DRAW_CHOICES}
    error = term("Typical error", ERROR_MEANING)
    return card(
        [error, " at equal cost"],
        stats(
            stat(explained("Textbook KernelSHAP", "textbook"), "textbook-error"),
            stat(explained("Paired, the default here", "paired"), "paired-error"),
        ),
        sentence(id="race-sentence"),
        note(f"Held against {target}. The background is {truth.background.name}.{forced}"),
        controls.segmented(DRAWS, "Coalitions for each background row", str(draws), choices),
    )


def _sizes_card() -> html.Section:
    legend = [legend_item("■", "drawn so far", ACCENT), legend_item("━", "the kernel's share", INK)]
    return card(
        "How large are the coalitions?",
        html.Div(legend, className="legend"),
        surface("sizes", 104, "A histogram of the sizes of the coalitions drawn"),
    )


def _by_size(amounts: Any) -> tuple[Any, Any]:
    """Bin edges and shares, for amounts of sizes 1 … M − 1."""
    sizes = np.arange(1, len(amounts) + 1)
    sums, edges = np.histogram(
        sizes, min(len(sizes), MOST_SIZE_BINS), (0.5, len(sizes) + 0.5), weights=amounts
    )
    return edges, sums / sums.sum()


def _draw_race(view: View, run: Race, player: int) -> None:
    players, truth = len(run.truth.values), float(run.truth.values.iloc[player])
    figure = track_axes([run.textbook.checkpoints, run.paired.checkpoints], player, truth)
    ends = figure["layout"]["xaxis"]["range"]
    view.figure("race", figure)
    view.mark("truth", Line(ends, [truth, truth], 1.2, dash=True, z=2), "race")
    label = f"{'exact' if run.truth.exact else 'long run'} {Digits.of(run.truth).signed(truth)}"
    view.mark(
        "truth-label", Label(ends[0], figure["layout"]["yaxis"]["range"][1], f"╌ {label}", 4, 8, z=5), "race"
    )

    edges, expected = _by_size(kernel_mass(players))
    view.figure(
        "sizes",
        chart([], size_axis(players), axis("", (0, 1.5 * expected.max()), visible=False), (0, 8, 36, 8)),
    )
    view.mark("expected", Line(edges.repeat(2)[1:-1], expected.repeat(2), 1.5, z=2), "sizes")
    view.figure("drawn", grid_axes(players, KEPT_COALITIONS))

    frames = _frames(run, player)
    marks = frames[-1].marks
    view.mark("sizes", Line(**marks["sizes"], width=0, fill=0.55, color=ACCENT), "sizes")
    view.mark("members", Dots(**marks["members"], color=ACCENT), "drawn")
    view.mark("absent", Dots(**marks["absent"], color=FAINT), "drawn")
    for name, color in COLORS.items():
        view.mark(f"{name}-band", Line(**marks[f"{name}-band"], width=0, fill=0.18, color=color), "race")
        view.mark(f"{name}-line", Line(**marks[f"{name}-line"], color=color, z=3), "race")
        view.mark(f"{name}-dots", Dots(**marks[f"{name}-dots"], size=3, color=color, z=4), "race")
    view.story(Story(PSEUDOCODE, [*_opening(run, frames[0]), *frames]))


def _opening(run: Race, first_fit: Frame) -> list[Frame]:
    """The first coalitions, before anything is fitted to them."""
    first, digits = run.textbook.checkpoints[0], Digits.of(run.truth)
    unfitted = {f"{key}-{part}": {"alpha": 0} for key in COLORS for part in ("line", "band", "dots")}
    unknown = {f"{key}-error": "?" for key in COLORS} | {
        "race-sentence": "Nothing has been fitted yet, so there is no estimate to judge."
    }
    blank = replace(
        first_fit, marks={**first_fit.marks, **unfitted}, text={**first_fit.text, **unknown}, seconds=3
    )
    drawing = (
        f"{first.sizes.sum():,} coalitions are drawn at random. The kernel favours the "
        "smallest and the largest, which show best what one feature does."
    )
    valuing = (
        f"Each meets every background row, which gives its v(z). Those shown are worth from "
        f"{digits.plain(first.worth.min())} to {digits.plain(first.worth.max())}."
    )
    return [replace(blank, caption=drawing, line=0), replace(blank, caption=valuing, line=1)]


def _frames(run: Race, player: int) -> list[Frame]:
    digits = Digits(Digits.of(run.truth).decimals + 1)
    name, frames = run.truth.values.index[player], []
    latest: Bools = np.empty((0, len(run.truth.values)), dtype=bool)
    for lap in run.laps():
        runs = dict(zip(COLORS, zip((run.textbook, run.paired), lap, strict=True), strict=True))
        steps = {key: each.checkpoints[at] for key, (each, at) in runs.items()}
        textbook, drawn = steps["textbook"], int(steps["textbook"].sizes.sum())
        latest = np.vstack([latest, textbook.coalitions])[-KEPT_COALITIONS:]
        marks = dict(zip(("members", "absent"), grid_dots(latest, KEPT_COALITIONS), strict=True))
        marks["sizes"] = columns(*_by_size(textbook.sizes[1:-1]), least=0)
        for key, (each, at) in runs.items():
            marks |= {f"{key}-{part}": fields for part, fields in track(each.checkpoints, player, at).items()}
        errors = {key: run.error(step) for key, step in steps.items()}
        text = {
            **{f"{key}-error": digits.plain(error) for key, error in errors.items()},
            "drawn-count": f"{len(latest)} of the {drawn:,} so far",
            "race-sentence": _verdict(textbook.model_rows, errors["textbook"], errors["paired"], digits),
        }
        first, second = (digits.signed(step.values[player, 0]) for step in steps.values())
        caption = (
            f"Fitted to {drawn:,} coalitions, which all background rows share, the textbook gives {name} "
            f"{first}. With pairs of their own for each row, the estimate is {second}."
        )
        frames.append(Frame(caption, 2, f"{textbook.model_rows:,} rows", marks, text=text))
    return frames


def _verdict(rows: int, textbook: float, paired: float, digits: Digits) -> Pieces:
    start, unseen = f"After {rows:,} model rows, ", 0.5 * 10.0**-digits.decimals
    if max(textbook, paired) < unseen:
        return [start, "both have the values to every digit shown."]
    winner, loser = ("paired", "textbook") if paired <= textbook else ("textbook", "paired")
    least, most = sorted((textbook, paired))
    if least < unseen:
        return [
            start,
            (winner, COLORS[winner]),
            f" has the values to every digit shown, and {loser} not yet.",
        ]
    return [
        start,
        (winner, COLORS[winner]),
        " is ",
        (f"{most / least:.1f} times", "strong"),
        f" closer than {loser}.",
    ]
