"""/: one point, explained by all three methods."""

from dataclasses import replace
from typing import Any

import numpy as np
from dash import html

from ....explainers.arrays import Floats
from ....explainers.flip import Flip
from ....explainers.formatting import format_number
from ...bars import Bar, Bars, Span
from ...choices import choose, link_value, seed_control
from ...figures.anchor_box import box_marks
from ...figures.anchor_words import percent, rule_sentence, verdict
from ...figures.lime_plane import Plane, surrogate_marks
from ...figures.lime_result import lime_sentence
from ...figures.shap_result import Digits, ranking, sentence_pieces
from ...marks import Dots, Label, Line
from ...page import Page
from ...stage import Stage, draw_stage, legend_item
from ...subject import POINT, Subject
from ...theme import ACCENT, GOOD, MUTED, POSITIVE, signed_color
from ...view import View
from ...widgets import action, bar_list, class_name, note, page_link, term
from ...workbench import workbench
from .comparison import agreement
from .pin import read_pinned
from .trio import Trio, flip_of, trio_of

MOST_BARS = 4
MOST_CHANGES_SAID = 4


def layout() -> html.Div:
    summary = html.Section([html.P(id="agreement"), html.P(id="flip")], className="card summary goes-stale")
    return workbench(
        "Why did the model say that?",
        "Three methods explain this point. Click another, or drag it, and they follow.",
        "Compare",
        under=summary,
    )


def _method_cards() -> list[html.Section]:
    return [
        _method("/anchors", "Anchor", "What is enough?", html.P(id="anchor-says"), note(id="anchor-trust")),
        _method("/lime", "LIME", "What would a change do?", html.P(id="lime-says"), bar_list("lime-bars")),
        _method(
            "/shap", "Shapley values", "What set it apart?", html.P(id="shap-says"), bar_list("shap-bars")
        ),
    ]


def _method(path: str, name: str, question: str, *children: Any) -> html.Section:
    head = html.Div([html.H2(term(name)), page_link(path, f"{question} →")], className="method-head")
    return html.Section([head, *children], className="card method")


def draw(view: View) -> None:
    subject = choose(view)
    view.slot("more-settings", seed_control(subject))
    view.slot("results", *_method_cards())
    other = read_pinned(view, subject)
    view.flush()
    trio = trio_of(subject, subject.target.label)
    pinned = trio_of(other, subject.target.label) if other else None
    flip = flip_of(subject, trio.anchor.outcome.band)
    legend = [
        legend_item("▢", "anchor", ACCENT),
        legend_item("╌", "LIME's line"),
        legend_item("φ", "Shapley value", POSITIVE),
        legend_item("○", "nearest flip", GOOD),
    ]
    stage = draw_stage(view, subject, ranking(trio.shapley), legend=legend, follow=True)
    view.mark("data", replace(stage.data, alpha=0.55))
    _draw_methods(view, stage, trio)
    if pinned:
        _draw_pinned(view, stage, pinned)
    _draw_flip(view, stage, flip)
    _fill_cards(view, trio, pinned)
    view.text("agreement", agreement(trio))


def _draw_methods(view: View, stage: Stage, trio: Trio) -> None:
    for name, mark in box_marks(stage, trio.anchor.rule).items():
        view.mark(name, mark)
    view.mark("boundary", surrogate_marks(Plane.of(stage, trio.lime), trio.lime.surrogate)["boundary"])
    digits, (x, y) = Digits.of(trio.shapley), stage.point
    # Each value stands where the point's own value meets that feature's axis.
    for name, axis, foot in [("x", stage.x, (x, stage.y.low)), ("y", stage.y, (stage.x.low, y))]:
        if axis.index is not None:
            value = float(trio.shapley.values.iloc[axis.index])
            style: dict[str, Any] = {"color": signed_color(value), "z": 5}
            view.mark(f"drop-{name}", Line([x, foot[0]], [y, foot[1]], 1.2, **style))
            view.mark(
                f"phi-{name}", Label(*foot, f"φ {digits.signed(value)}", align="center", pill=True, **style)
            )


def _draw_pinned(view: View, stage: Stage, pinned: Trio) -> None:
    codes = pinned.subject.point
    y = pinned.lime.target.value if stage.y.index is None else stage.y.position(codes[stage.y.index])
    there = replace(stage, point=(float(stage.x.position(codes[stage.x.index])), float(y)))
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
    after = moved.target
    answer = format_number(after.value) if after.label is None else class_name(after.index, after.label)
    edited = {*flip.changed, *(index for index, _ in subject.edits)}
    values = {box.features[index].name: link_value(moved, index) for index in sorted(edited)}
    meaning = "The smallest change found, in standard deviations. The model was asked; a smaller may exist."
    view.slot(
        "flip",
        html.Strong(term("Nearest flip", meaning)),
        f": change {' and '.join(changes)}, and the model says ",
        answer,
        ". ",
        action("Try it", {POINT.name: values}, look="link"),
    )
    if set(flip.changed) <= {stage.x.index, stage.y.index}:
        x = float(stage.x.position(flip.codes[stage.x.index]))
        height = (
            _output(subject, flip) if stage.y.index is None else stage.y.position(flip.codes[stage.y.index])
        )
        view.mark("flip-path", Line([stage.point[0], x], [stage.point[1], float(height)], color=GOOD, z=4))
        view.mark("flip-end", Dots([x], [float(height)], 6.0, hollow=True, color=GOOD, z=6))


def _output(subject: Subject, flip: Flip) -> float:
    return float(subject.box.scores(flip.codes[None])[0, subject.target.index])


def _fill_cards(view: View, trio: Trio, pinned: Trio | None) -> None:
    anchor = trio.anchor
    view.text("anchor-says", [*rule_sentence(anchor.rule, anchor.outcome), "."])
    numbers = f"Precision {percent(anchor.precision)}, coverage {percent(anchor.coverage)}"
    if pinned:
        numbers += f" (pinned: {percent(pinned.anchor.precision)}, {percent(pinned.anchor.coverage)})"
    view.text("anchor-trust", [f"{numbers}. ", verdict(anchor)[0]])
    view.text("lime-says", lime_sentence(trio.lime))
    view.text("shap-says", sentence_pieces(trio.shapley))
    terms, comparable = trio.lime.terms.to_numpy(), None
    if pinned:
        # A category's weight is that of being as at the point, so two points' may be of different things.
        comparable = np.where(pinned.lime.terms.to_numpy() == terms, pinned.lime.weights, np.nan)
    view.bars("lime-bars", _effects(trio.lime.weights.to_numpy(), list(terms), comparable))
    others = pinned.shapley.values.to_numpy() if pinned else None
    view.bars("shap-bars", _effects(trio.shapley.values.to_numpy(), trio.subject.box.schema.names, others))


def _effects(values: Floats, labels: list[str], pinned: Floats | None) -> Bars:
    others = values * np.nan if pinned is None else pinned
    sizes = np.fmax(np.abs(values), np.abs(others))
    digits, reach = Digits.fitting(float(sizes.max())), float(sizes.max()) or 1.0
    rows = []
    for at in np.argsort(-sizes, kind="stable")[:MOST_BARS].tolist():
        value, other = float(values[at]), float(others[at])
        hint = "" if np.isnan(other) else f"{labels[at]}; pinned: {digits.signed(other)}"
        span = Span(0, value, signed_color(value))
        rows.append(Bar(labels[at], [span], digits.signed(value), dot=other, hint=hint))
    return Bars(rows, [0], -reach, reach, label_share=0.5)


PAGE = Page("/", "Overview", layout, draw)
