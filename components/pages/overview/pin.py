"""A point and model kept aside, to compare others with."""

import json
from typing import Any
from urllib.parse import urlencode

from dash import html

from ....explainers.formatting import format_number
from ...query import mapping_param
from ...subject import DATASET, MODEL, POINT, ROW, SEED, Subject, read_choice, read_offers, read_subject
from ...view import View
from ...widgets import action, class_name, note

#: The values that the params for model, row and point had.
PINNED = mapping_param("pinned", "dataset")


def read_pinned(view: View, subject: Subject) -> Subject | None:
    """Fill the settings card. None if nothing is pinned, or the pinned one is on screen."""
    query = view.query
    dataset, model = read_choice(query)
    here = {MODEL.name: model, ROW.name: subject.row, POINT.name: query.read(POINT, {}) or None}
    there = {name: query.read(PINNED, {}).get(name) for name in here}
    pin = action("Pin this", {PINNED.name: here})
    if not any(value is not None for value in there.values()):
        view.slot("settings", note("Pin this point, then choose another point or another model."), pin)
        return None
    values = {name: _written(value) for name, value in there.items() if value is not None}
    other = query.at(urlencode({DATASET.name: dataset, SEED.name: subject.seed, **values}))
    pinned = read_subject(other)
    if other.problems:
        query.reject(PINNED, "names a model, row or point that this dataset lacks")
        view.slot("settings", pin)
        return None
    title = read_offers(query)[dataset].models[read_choice(other)[1]]
    swap = action("Swap", {} if pinned == subject else {**there, PINNED.name: here})
    view.slot(
        "settings",
        html.Div([f"Row {pinned.row:,}{', moved' * bool(pinned.edits)} · {title}: ", answer_of(pinned)]),
        note("Now choose another point or model." if pinned == subject else "Drawn in grey, and as dots."),
        html.Div([swap, action("Unpin", {PINNED.name: None})], className="shortcuts"),
    )
    return None if pinned == subject else pinned


def answer_of(subject: Subject) -> Any:
    said = subject.target
    if said.label is None:
        return format_number(said.value, 3, scale=subject.scenario.spread)
    return class_name(said.index, said.label)


def _written(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value)
