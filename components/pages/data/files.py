"""Getting a file in: the place to drop it, the list of uploads, and the settings for reading one."""

import json
from collections.abc import Mapping
from typing import Any

import dash_mantine_components as dmc
from dash import html

from ....datasets.reading.limits import LIMITS
from ....datasets.reading.options import AmbiguityError
from ....datasets.reading.table import SUFFIXES
from ....datasets.reading.wording import counted
from ... import controls
from ...own.recipe import UPLOAD_PREFIX
from ...own.routes import NOT_A_TABLE, TOO_LARGE
from ...own.uploads import KEPT_DAYS, Upload
from ...query import Query
from ...subject import DATASET
from ...view import View
from ...widgets import action, attributes, card, fold, note
from .params import AUTO, FRESH, READING, READING_CHOICES, UPLOAD, choice_for

PRIVACY = f"Only this browser can reach an upload. It is kept for {KEPT_DAYS} days, or until you remove it."
STEPS = (
    "Drop a table with a row for each case.",
    "Check its columns, and pick one to predict.",
    "Train a model, and open any page on it.",
)
OWN_MODEL_CODE = "whybox table.csv --model model.joblib", "import whybox\nwhybox.show(model, data, labels)"


def draw_files(view: View, current: Upload | None) -> None:
    refusals = {"too_large": TOO_LARGE, "not_a_table": NOT_A_TABLE}
    view.tool("upload", fresh=FRESH, most_bytes=LIMITS.file_bytes, suffixes=SUFFIXES, **refusals)
    files = [_file(view.query, each, each == current) for each in view.query.visitor.uploads]
    another = _browse("Add a file…") if current else None
    view.slot("source-tools", html.Div(files) if files else None, another, note(PRIVACY))


def drop_zone() -> html.Div:
    limits = f"{LIMITS.file_bytes / 1e6:,.0f} MB, {LIMITS.rows:,} rows and {LIMITS.columns:,} columns"
    return html.Div(
        [
            html.H2("Drop a table here"),
            _browse("Choose a file…", "button primary"),
            note(f"CSV, TSV, Excel or Parquet, up to {limits}."),
            note("Semicolons, decimal commas, titles and blanks are all understood."),
        ],
        className="drop",
    )


def guide() -> list[html.Section]:
    command, script = OWN_MODEL_CODE
    return [
        card("Three steps", html.Ol([html.Li(step) for step in STEPS], className="steps")),
        card(
            "Have a model already?",
            note("A model file can run code, so it is never uploaded. Open it from a terminal:"),
            html.Pre(command),
            note("or from a script or a notebook:"),
            html.Pre(script),
        ),
    ]


def reading_card(choices: Mapping[str, str], notes: Any, unreadable: bool = False) -> html.Section:
    fields = [
        controls.select(READING, label, choices[option], {AUTO: "Automatic", **labels}, option, size="xs")
        for option, (label, labels) in READING_CHOICES.items()
    ]
    sheet = dmc.TextInput(
        id=controls.control_id(READING, "sheet"),
        label="Sheet of a workbook",
        value=choices["sheet"],
        placeholder="Automatic",
        debounce=True,
        size="xs",
    )
    is_open = unreadable or not set(choices.values()) <= {AUTO, ""}
    settings = fold("Read it another way", html.Div([*fields, sheet], className="fields"), open=is_open)
    return card("How it was read", notes, settings)


def question(query: Query, doubt: AmbiguityError) -> html.Div:
    before = query.read(READING, {})
    answers = [
        action(label, {READING.name: {**before, doubt.option: choice_for(value)}})
        for label, value in doubt.choices.items()
    ]
    parts = [html.H2("Which is meant?"), html.P(doubt.question), html.Div(answers, className="answers")]
    return html.Div(parts, className="question")


def _browse(label: str, look: str = "button") -> html.Button:
    return html.Button(label, className=look, **attributes(data_browse=""))


def _file(query: Query, upload: Upload, is_current: bool) -> html.Div:
    recipes = upload.recipes()
    latest = next(iter(recipes.values()), {})
    size = f"{upload.size / 1e6:,.1f} MB" if upload.size >= 10**6 else f"{upload.size / 1e3:.3g} kB"
    # It opens as it was last trained.
    opening = {**FRESH, UPLOAD.name: upload.id, **latest.get("link", {})}
    label = [
        html.Span(upload.name),
        html.Span(f"{size} · predicts {latest['target']}" if latest else size, className="note"),
    ]
    afterwards: dict[str, None] = {**FRESH, UPLOAD.name: None} if is_current else {}
    if query.read(DATASET, "").removeprefix(UPLOAD_PREFIX) in recipes:
        afterwards[DATASET.name] = None
    trainings = f" and its {counted(len(recipes), 'training')}" if recipes else ""
    removal = attributes(
        data_remove=upload.id,
        data_question=f"Delete {upload.name}{trainings} from the server? This cannot be undone.",
        data_then=json.dumps(afterwards),
        aria_label=f"Remove {upload.name}",
        data_tip="Delete it from the server",
    )
    return html.Div(
        [action(label, opening, look="file-name"), html.Button("×", className="file-remove", **removal)],
        className="file" + " lit" * is_current,
    )
