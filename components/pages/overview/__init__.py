"""/: one point, explained by all three methods."""

from dataclasses import replace
from typing import Any

from dash import html

from ....explainers.errors import WhyboxError
from ....explainers.flip import Flip
from ....explainers.shapley import ShapleyValues
from ...axes import Axis
from ...choices import choose, link_value, seed_control
from ...figures.anchor_box import box_marks
from ...figures.lime_plane import Plane, surrogate_marks
from ...figures.shap_result import Digits, ranking
from ...marks import Dots, Label, Line
from ...page import Page
from ...stage import Stage, draw_stage, legend_item
from ...subject import POINT, Subject
from ...theme import ACCENT, GOOD, MUTED, POSITIVE, WARNING, signed_color
from ...view import View
from ...widgets import action, term
from ...workbench import workbench
from .cards import fill_cards, method_cards
from .comparison import agreement
from .pin import answer_of, read_pinned
from .trio import Results, flip_of, trio_of

MOST_CHANGES_SAID = 4
#: A label at an edge of the stage takes about this share of it.
CROWDED = 0.15


def layout() -> html.Div:
    summary = html.Section([html.P(id="agreement"), html.P(id="flip")], className="card summary goes-stale")
    return workbench(
        "Why did the model say that?",
        "Three methods explain this point. Click another, or drag it, and they follow.",
        "Compare",
        under=summary,
    )


def draw(view: View) -> None:
    subject = choose(view)
    view.slot("more-settings", seed_control(subject))
    view.slot("results", *method_cards())
    other = read_pinned(view, subject)
    view.flush()
    results = Results(trio_of(subject, subject.target.label))
    pinned = Results(trio_of(other, subject.target.label)) if other else None
    fill_cards(view, results, pinned)
    view.text("agreement", agreement(results))
    order = ranking(results.shapley) if results.shapley else []
    stage = draw_stage(view, subject, order, legend=_legend(results), follow=True)
    view.mark("data", replace(stage.data, alpha=0.55))
    _draw_methods(view, stage, results)
    if pinned:
        _draw_pinned(view, stage, pinned)
    try:
        _draw_flip(view, stage, flip_of(subject))
    except WhyboxError as error:
        view.slot("flip", html.Strong("No nearest flip. "), str(error))


def _legend(results: Results) -> list[html.Span]:
    rule = "anchor" if results.anchor and results.anchor.holds else "best rule, not an anchor"
    items = [
        (results.anchor, legend_item("▢", rule, ACCENT if rule == "anchor" else WARNING)),
        (results.lime, legend_item("╌", "LIME's line")),
        (results.shapley, legend_item("φ", "Shapley value", POSITIVE)),
    ]
    return [*(item for result, item in items if result), legend_item("○", "nearest flip", GOOD)]


def _draw_methods(view: View, stage: Stage, results: Results) -> None:
    if anchor := results.anchor:
        look = {} if anchor.holds else {"color": WARNING, "fill": 0}
        for name, mark in box_marks(stage, anchor.rule, "box", **look).items():
            view.mark(name, mark)
    if lime := results.lime:
        view.mark("boundary", surrogate_marks(Plane.of(stage, lime), lime.surrogate)["boundary"])
    if results.shapley:
        _draw_shapley(view, stage, results.shapley)


def _draw_shapley(view: View, stage: Stage, shapley: ShapleyValues) -> None:
    digits, (x, y) = Digits.of(shapley), stage.point
    # Each value stands where the point's own value meets that feature's axis.
    feet = [("x", stage.x, (x, _edge(stage.y, y))), ("y", stage.y, (_edge(stage.x, x), y))]
    for name, axis, foot in feet:
        if axis.index is not None:
            value = float(shapley.values.iloc[axis.index])
            style: dict[str, Any] = {"color": signed_color(value), "z": 5}
            view.mark(f"drop-{name}", Line([x, foot[0]], [y, foot[1]], 1.2, **style))
            view.mark(
                f"phi-{name}", Label(*foot, f"φ {digits.signed(value)}", align="center", pill=True, **style)
            )


def _edge(axis: Axis, position: float) -> float:
    """The axis's start, unless a label there would lie under the point."""
    return axis.high if position - axis.low < CROWDED * (axis.high - axis.low) else axis.low


def _draw_pinned(view: View, stage: Stage, pinned: Results) -> None:
    codes = pinned.subject.point
    y = _height(stage, pinned.subject)
    there = replace(stage, point=(float(stage.x.position(codes[stage.x.index])), y))
    if pinned.anchor:
        for name, mark in box_marks(there, pinned.anchor.rule, "pinned-box", color=MUTED, z=2).items():
            view.mark(name, mark)
    if there.point != stage.point:
        view.mark("pinned", Dots([there.point[0]], [there.point[1]], 7.0, outline=True, color=MUTED, z=6))
        view.mark("pinned-label", Label(*there.point, "pinned", 10, 12, color=MUTED, z=6))


def _draw_flip(view: View, stage: Stage, flip: Flip | None) -> None:
    if flip is None:
        view.slot("flip", "No change within the range of the data was found to alter the answer.")
        return
    subject = stage.subject
    box, moved = subject.box, replace(subject, point=flip.codes)
    changes = [
        f"{box.features[at].name} from {box.features[at].text(subject.point[at])} "
        f"to {box.features[at].text(flip.codes[at])}"
        for at in flip.changed[:MOST_CHANGES_SAID]
    ]
    changes += [f"{len(flip.changed) - len(changes)} more"] * (len(flip.changed) > len(changes))
    edited = {*flip.changed, *(index for index, _ in subject.edits)}
    values = {box.features[index].name: link_value(moved, index) for index in sorted(edited)}
    meaning = "The smallest change found, in standard deviations. The model was asked; a smaller may exist."
    view.slot(
        "flip",
        html.Strong(term("Nearest flip", meaning)),
        f": change {' and '.join(changes)}, and the model says ",
        answer_of(moved),
        ". ",
        action("Try it", {POINT.name: values}, look="link"),
    )
    if set(flip.changed) <= {stage.x.index, stage.y.index}:
        x = float(stage.x.position(flip.codes[stage.x.index]))
        height = _height(stage, moved)
        view.mark("flip-path", Line([stage.point[0], x], [stage.point[1], height], color=GOOD, z=4))
        view.mark("flip-end", Dots([x], [height], 6.0, hollow=True, color=GOOD, z=6))


def _height(stage: Stage, other: Subject) -> float:
    """Where another point is drawn: on a line, at its model's answer for the class on view."""
    if stage.y.index is None:
        return float(other.box.scores(other.point[None])[0, stage.subject.target.index])
    return float(stage.y.position(other.point[stage.y.index]))


PAGE = Page("/", "Overview", layout, draw)
