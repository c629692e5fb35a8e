"""Marginalisation on the stage: background rows slide onto the point's values and are averaged."""

from typing import Any

import numpy as np

from ....explainers.shapley import ShapleyValues
from ...axes import Axis
from ...figures.shap_result import Digits, ranking
from ...marks import Dots, Label, Line
from ...regions import answers_across
from ...stage import Stage, draw_stage, legend_item
from ...story import Frame
from ...theme import ACCENT, MUTED, POSITIVE
from ...view import View
from ...widgets import algorithm_card
from .players import read_coalition, switches
from .result import Panel, result_card
from .settings import Setup, explain
from .terms import explained
from .tour import HISTOGRAM_MARKS, Tour, Visit, visit

#: The real rows step back, so that the hybrids can be seen.
DATA_ALPHA = 0.22


def draw(view: View, setup: Setup) -> Panel:
    result = explain(setup)
    chosen = read_coalition(view, result)
    tour = Tour(setup, chosen or frozenset())
    stage = _draw_line(view, setup, tour) if len(setup.subject.point) == 1 else _draw_plane(view, setup, tour)

    def show(stop: Visit) -> Frame:
        return Frame("", marks={**_hybrid_marks(stage, tour, stop), "data": {"alpha": DATA_ALPHA}})

    fields = _hybrid_marks(stage, tour, tour.resting)
    view.mark("hybrids", Dots(**fields["hybrids"], color=MUTED, z=3))
    view.mark("far", Dots(**fields["far"], hollow=True, alpha=0.45, z=2))
    view.mark("worth", Label(**fields["worth"], pill=True, color=ACCENT, z=7))
    closing = _closing(view, stage, setup, tour) if chosen is None else None
    view.story(tour.story(show, closing))
    hint = "Switch a feature in, and every background row slides onto this point's value for it."
    cards = [result_card(view, result), tour.histogram_card(view), algorithm_card()]
    return Panel(hint, switches(view, result, ["hybrids", "far", *HISTOGRAM_MARKS]), cards, [])


def _legend(tour: Tour) -> list[Any]:
    drawn, rows = len(tour.resting.drawn), tour.result.background.rows
    count = f"{drawn:,} of {rows:,}" if drawn < rows else f"{rows:,}"
    return [
        legend_item("•", explained(f"{count} hybrid{'s' * (rows > 1)}", "hybrid")),
        legend_item("○", explained("far from real rows", "far")),
    ]


def _draw_plane(view: View, setup: Setup, tour: Tour) -> Stage:
    groups = tour.result.settings.groups
    features = [feature for name in ranking(tour.result) for feature in groups.get(name, [name])]
    stage = draw_stage(view, setup.subject, features, legend=_legend(tour), target=tour.result.target)
    (x, y), across, up = stage.point, stage.x, stage.y
    cross = Line(
        [x, x, np.nan, across.low, across.high], [up.low, up.high, np.nan, y, y], 1, dash=True, color=MUTED
    )
    view.mark("cross", cross)
    return stage


def _draw_line(view: View, setup: Setup, tour: Tour) -> Stage:
    """With one feature, φ₁ is all that the model adds to φ₀, so it can be drawn for every x."""
    subject, result = setup.subject, tour.result
    along = Axis.of(subject.box.features[0], 0, subject.scenario.codes[:, 0], subject.point[0])
    x, scores = answers_across(subject.scenario, along, None, np.zeros(1).tobytes())
    base, curve = result.base_value, scores[0, :, result.target.index]
    legend = [
        legend_item("━", "f, the model"),
        legend_item("╍", "φ₀, its average", ACCENT),
        legend_item("━", "φ₁ = f − φ₀", POSITIVE),
        _legend(tour)[0],
    ]
    span = (float(curve.min() - base), float(curve.max() - base))
    stage = draw_stage(view, subject, legend=legend, target=result.target, line_span=span)
    view.mark("phi-0", Line([along.low, along.high], [base, base], dash=True, color=ACCENT))
    view.mark("phi-1", Line(x, curve - base, color=POSITIVE))
    value, at = float(result.values.iloc[0]), stage.point[0]
    view.mark("phi-1-here", Dots([at], [value], 5, outline=True, color=POSITIVE, z=4))
    text = f"φ₁ = {tour.digits.signed(value)}"
    view.mark("phi-1-label", Label(at, value, text, 10, 14 if value > 0 else -14, color=POSITIVE, z=6))
    return stage


def _positions(stage: Stage, stop: Visit) -> tuple[Any, Any]:
    x, y = stage.place(stop.codes, stop.outputs[stop.drawn])
    return x, y


def _sizes(result: ShapleyValues, stop: Visit) -> Any:
    """A dot's area follows its row's weight, and a few dots are drawn larger than many."""
    weights = result.background.weights[stop.drawn]
    radius = 2.4 if len(weights) > 300 else 3.2 if len(weights) > 40 else 5.5
    return radius * np.sqrt(weights / weights.mean()).clip(0.5, 2.5).astype(np.float32)


def _hybrid_marks(stage: Stage, tour: Tour, stop: Visit) -> dict[str, dict[str, Any]]:
    (x, y), size = _positions(stage, stop), _sizes(tour.result, stop)
    corner = (stage.x.low, stop.worth if stage.is_line else stage.y.high)
    return {
        "hybrids": {"x": x, "y": y, "size": size, **stage.colors(stop.answers)},
        "far": {"x": x, "y": y, "size": np.where(stop.remoteness.far, size + 2.5, 0)},
        "worth": {"x": corner[0], "y": corner[1], "dx": 8, "dy": 18, "text": tour.worth(stop)},
    }


def _closing(view: View, stage: Stage, setup: Setup, tour: Tour) -> Frame:
    """The opening picture: the background projected onto both lines through the point."""
    result = tour.result
    summary = Frame(_sum_sentence(result))
    if stage.is_line:
        return summary
    player_of = {feature: name for name, members in result.settings.groups.items() for feature in members}
    players = [player_of.get(axis.feature.name, axis.feature.name) for axis in (stage.x, stage.y)]
    if players[0] == players[1]:
        return summary
    x, y = stage.point
    # Each label keeps to the end of its line that is further from the point.
    top, right = y < (stage.y.low + stage.y.high) / 2, x < (stage.x.low + stage.x.high) / 2
    labels: list[dict[str, Any]] = [
        {"x": x, "y": stage.y.high if top else stage.y.low, "dx": 12, "dy": 46 if top else -18},
        {
            "x": stage.x.high if right else stage.x.low,
            "y": y,
            "dx": -8 if right else 8,
            "dy": -20,
            "align": "right" if right else "left",
        },
    ]
    shown: dict[str, dict[str, Any]] = {"hybrids": {"alpha": 0}, "far": {"alpha": 0}, "data": {"alpha": 0.45}}
    for side, player, place in zip("xy", players, labels, strict=True):
        stop = visit(setup, frozenset([player]))
        dots = Dots(
            *_positions(stage, stop), _sizes(result, stop) + 0.6, **stage.colors(stop.answers), alpha=0, z=3
        )
        view.mark(f"projected-{side}", dots)

        view.mark(
            f"worth-{side}",
            Label(text=tour.worth(stop), **place, pill=True, color=ACCENT, alpha=0, z=7),
        )
        shown |= {f"projected-{side}": {"alpha": 1}, f"worth-{side}": {"alpha": 1}}
    return Frame(
        f"Each line holds the background with one feature set to the point's. {summary.caption}", marks=shown
    )


def _sum_sentence(result: ShapleyValues) -> str:
    digits = Digits.of(result)
    return (
        f"The Shapley values add up to {digits.signed(result.values.sum())}: from the base "
        f"value, {digits.plain(result.base_value)}, to the prediction, {digits.plain(result.prediction)}."
    )
