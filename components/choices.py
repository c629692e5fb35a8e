"""The card that chooses the dataset, the model and the point."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from dash import html

from ..datasets.reading.fitted import OWN_MODEL
from ..explainers.formatting import format_number
from . import controls
from .subject import (
    DATASET,
    MODEL,
    POINT,
    ROW,
    SEED,
    Subject,
    has_blanks,
    link_form,
    read_choice,
    read_offers,
    read_subject,
    split_name,
    typed_value,
    value_rules,
)
from .view import View
from .widgets import action, attributes, card, class_name, fold, note, term

#: The editor has a field for each feature, and hundreds of fields would slow every redraw.
MOST_EDITABLE = 60
#: A user's model may take a column of free text, which has a category for every row.
MOST_OPTIONS = 300
LONGEST_NOTE = 120


def choices_card() -> html.Section:
    return card(
        "What to explain",
        html.Div(id="choice", className="fields"),
        html.Div(id="score", className="goes-stale"),
        html.Div(id="point-choice", className="fields"),
        fold("Edit its values", html.Div(id="point-editor", className="fields editor")),
        html.Div(id="answer", className="goes-stale"),
    )


def choose(view: View) -> Subject:
    """Fill the card, and return what the URL asks to have explained."""
    dataset, model = read_choice(view.query)
    offered = read_offers(view.query)
    groups: dict[str, dict[str, str]] = {}
    for key, each in offered.items():
        groups.setdefault(each.group, {})[key] = each.title
    view.slot(
        "choice",
        controls.select(DATASET, term("Dataset", offered[dataset].about), dataset, groups),
        controls.select(MODEL, "Model", model, offered[dataset].models),
    )
    view.flush()
    subject = read_subject(view.query)
    view.pin(ROW, subject.row)
    # Before the model is asked, so that a value which it refuses can be typed over.
    view.base(
        POINT, {subject.box.features[index].name: link_value(subject, index) for index, _ in subject.edits}
    )
    view.slot("score", _score(subject))
    view.slot("point-choice", _point_choice(subject))
    view.slot("point-editor", *_editor(subject))
    view.slot("answer", *_answer(subject))
    view.flush()
    return subject


def seed_control(subject: Subject) -> Any:
    return controls.number(SEED, term("Seed"), subject.seed)


def _score(subject: Subject) -> Any:
    chosen = subject.scenario
    if chosen.score is None:
        if len(chosen.note) > LONGEST_NOTE:
            return fold("Notes on this model", note(chosen.note))
        return note(chosen.note) if chosen.note and chosen.model_key == OWN_MODEL else None
    score = f"{chosen.score:.1%}"
    if chosen.dataset.task == "regression":
        score = format_number(chosen.score, 3, scale=1)
    return note(term("Held-out"), f" {chosen.score_name} {score}", f". {chosen.note}" if chosen.note else "")


def _point_choice(subject: Subject) -> html.Div:
    chosen = subject.scenario
    regression = chosen.dataset.task == "regression"
    others = np.random.default_rng([subject.seed, subject.row]).integers(len(chosen.codes), size=8)
    origin = "moved" if subject.edits else split_name(chosen, subject.row)
    summary = f"Row {subject.row:,} · {origin}" if origin else f"Row {subject.row:,}"
    picker = html.Button(summary, className="button picker", **attributes(data_open="row-table"))
    undo = action("Put it back", {POINT.name: None}, "Return to the row's own values", "link")
    mistake = "A held-out row" if chosen.dataset.held_out.any() else "A row"
    shortcuts = [
        _shortcut(subject, "Typical", chosen.near_boundary, "A row with a middling prediction")
        if regression
        else _shortcut(subject, "Borderline", chosen.near_boundary, "A row near the model's boundary"),
        _shortcut(subject, "Mistake", chosen.misclassified, f"{mistake} that the model gets wrong"),
        _shortcut(subject, "Random", [row for row in others if row != subject.row], "Any other row"),
    ]
    return controls.field(
        ["Point", *[undo] * bool(subject.edits)], picker, html.Div(shortcuts, className="shortcuts")
    )


def _shortcut(subject: Subject, label: str, candidates: Any, tip: str) -> html.Button:
    """Each press goes on to the next candidate."""
    rows = [int(row) for row in candidates[:50]]
    if not rows:
        return action(label, {}, f"{tip}: there is none")
    following = rows[(rows.index(subject.row) + 1) % len(rows)] if subject.row in rows else rows[0]
    return action(label, {ROW.name: following}, tip)


def link_value(subject: Subject, index: int) -> Any:
    return link_form(subject.box.features[index], subject.point[index])


def _editor(subject: Subject) -> Sequence[Any]:
    fields = []
    for index, feature in enumerate(subject.box.features[:MOST_EDITABLE]):
        value = link_value(subject, index)
        if feature.is_categorical:
            offered = [*feature.categories[:MOST_OPTIONS], *([] if value is None else [value])]
            options = {str(category): str(category) for category in offered}
            blank = {"clearable": has_blanks(subject.scenario, index), "placeholder": "missing"}
            props = {"size": "xs", **blank, **controls.TYPED_CHOICE}
            fields.append(controls.select(POINT, feature.name, value, options, feature.name, **props))
        else:
            rules = value_rules(subject.scenario, index)
            value = typed_value(feature, subject.point[index])
            missing = "missing" if has_blanks(subject.scenario, index) else None
            fields.append(
                controls.number(POINT, feature.name, value, feature.name, placeholder=missing, **rules)
            )
    if len(subject.box.features) > MOST_EDITABLE:
        fields.append(note("To change a later feature, put it on an axis and drag the point."))
    return fields


def _answer(subject: Subject) -> Sequence[Any]:
    target, truths = subject.target, subject.scenario.truth
    truth = (
        None if truths is None or subject.edits or not truths[subject.row] >= -np.inf else truths[subject.row]
    )
    answer: list[Any]
    if target.label is None:
        spread = float(np.nanstd(subject.scenario.answers))
        answer = [format_number(target.value, 3, scale=spread)]
        remark = None
        if truth is not None:
            remark = note(f"The true value is {format_number(float(truth), 3, scale=spread)}.")
    else:
        shown = {"probability": f"{target.value:.0%}", "score": f"score {format_number(target.value, 3)}"}
        sure = shown.get(target.unit, "")
        answer = [class_name(target.index, target.label), html.Span(f" {sure}", className="confidence")]
        remark = None
        if truth is not None and 0 <= truth != target.index:
            remark = note("It is really ", class_name(int(truth), subject.box.classes[int(truth)]), ".")
    return [html.Div("The model says", className="label"), html.Div(answer, id="prediction"), remark]
