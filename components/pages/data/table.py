"""From a dropped file to a trained model."""

import json
from collections.abc import Sequence
from typing import Any

from dash import html

from ....datasets.reading.options import AmbiguityError
from ....datasets.reading.wording import counted
from ....explainers.errors import InputError, WhyboxError
from ....explainers.features import Feature
from ... import controls
from ...own.offers import model_titles
from ...own.recipe import UPLOAD_PREFIX, prepared
from ...own.uploads import GONE, Upload
from ...query import Query
from ...subject import DATASET, MODEL, read_choice
from ...view import View, digest
from ...widgets import action, bar_list, card, note, notice, term
from .draft import TASK_TITLES, Draft, read_draft
from .files import draw_files, drop_zone, guide, question, reading_card
from .outcome import class_bars, remarks, trained_card
from .params import CHOICES, PLAN, TASKS, TRAIN, UPLOAD, read_options, reading_choices
from .preview import draw_preview


def draw_table(view: View) -> None:
    upload = _chosen_upload(view.query)
    view.text("data-question", "What should a model learn from your table?")
    draw_files(view, upload)
    if upload is None:
        view.text("hint", "Bring your own rows, train a model on them, and see why it decides as it does.")
        view.slot("stage-cover", drop_zone())
        view.slot("results", *guide())
        return
    if not view.query.read(UPLOAD, "") and (remembered := _trained_choices(view.query, upload)):
        view.tool("adopt", changes={UPLOAD.name: upload.id, **remembered})
        return
    view.pin(UPLOAD, upload.id)
    view.text("hint", upload.name)
    view.flush()
    choices = reading_choices(view.query)
    try:
        draft = read_draft(view.query, upload, read_options(choices))
    except InputError as error:
        if isinstance(error, AmbiguityError):
            view.slot("stage-cover", question(view.query, error))
        else:
            view.query.complain(f"{upload.name} could not be read. {error}")
            view.slot("stage-cover", drop_zone())
        view.slot("source-more", reading_card(choices, None, unreadable=True))
        view.slot("results", *guide())
        return
    rows, columns = draft.sheet.table.shape
    unused = columns - 1 - len(draft.recipe.features)
    left_out = f", of which {unused:,} {'is' if unused == 1 else 'are'} left out" if unused else ""
    size = f" has {counted(rows, 'row')} and {counted(columns, 'column')}{left_out}."
    view.text("hint", [(upload.name, "strong"), size])
    notes = remarks(draft.sheet.notes) if draft.sheet.notes else note("Just as it was written.")
    view.slot("source-more", reading_card(choices, notes))
    draw_preview(view, draft)
    _draw_training(view, draft)


def _chosen_upload(query: Query) -> Upload | None:
    asked = query.read(UPLOAD, "")
    if not asked:
        uploads = query.visitor.uploads
        in_use = (each for each in uploads if _recipe_in_use(query) in each.recipes())
        return next(in_use, uploads[0] if uploads else None)
    upload = query.visitor.upload(asked)
    if upload is None:
        query.complain(GONE)
    return upload


def _recipe_in_use(query: Query) -> str:
    return query.read(DATASET, "").removeprefix(UPLOAD_PREFIX)


def _trained_choices(query: Query, upload: Upload) -> dict[str, str]:
    """Of the training in use, else the latest. Never the dataset and model: a visit leaves those alone."""
    recipes = upload.recipes()
    in_use = recipes.get(_recipe_in_use(query))
    link = (in_use or next(iter(recipes.values()), {})).get("link", {})
    choices = {param.name: link[param.name] for param in CHOICES if param.name in link}
    if in_use and PLAN.name in choices and (model := query.read(MODEL, "")):
        choices[PLAN.name] = json.dumps({**json.loads(choices[PLAN.name]), "model": model})
    return choices


def _draw_training(view: View, draft: Draft) -> None:
    """Only the button saves a training, and only one that succeeded. The other pages then explain it."""
    recipe, query = draft.recipe, view.query
    choice = {DATASET.name: recipe.key, MODEL.name: draft.model}
    saved = recipe.upload.recipes()
    # Any training changes it, so a URL that was left behind in the history never trains again.
    request = digest(json.dumps([choice, [record["saved"] for record in saved.values()]]).encode())
    asked = query.read(TRAIN, "")
    was_done = bool(asked) and saved.get(recipe.id, {}).get("request") == asked
    is_in_use = recipe.id in saved and query.read(DATASET, "") == recipe.key
    is_in_use = is_in_use and read_choice(query)[1] == draft.model
    notes: Sequence[str] = ()
    try:
        notes = prepared(recipe).notes
        if not (asked == request or was_done or is_in_use):
            button = action("Train the model", {TRAIN.name: request}, look="button primary")
            view.slot("results", _plan_card(view, draft, button), _notes_card(notes))
            return
        view.slot("results", _plan_card(view, draft), _notes_card(notes))
        view.flush()
        trained = recipe.scenario(draft.model)
        if asked == request:
            link = {param.name: query.values[param.name] for param in CHOICES if param.name in query.values}
            recipe.upload.save_recipe(recipe.id, {**recipe.record(), "link": link | choice, "request": asked})
    except WhyboxError as error:
        view.slot("results", _plan_card(view, draft, problem=str(error)), _notes_card(notes))
        return
    if asked == request or was_done:
        view.tool("adopt", changes={**choice, TRAIN.name: None})
    view.slot("results", _plan_card(view, draft), trained_card(view, trained), _notes_card(notes))


def _plan_card(view: View, draft: Draft, button: Any = None, problem: str = "") -> html.Section:
    recipe = draft.recipe
    target = term("Predict", "The target: the column whose values the model learns to give.")
    task = term("Task", "Classification picks one of a few classes. Regression gives a number.")
    names = {name: name for name in draft.columns}
    tasks = {str(key): title for key, title in TASK_TITLES.items()}
    pair = [
        controls.select(TASKS, task, recipe.task, tasks, recipe.target),
        controls.select(PLAN, "Model", draft.model, model_titles(draft.model, recipe.task), "model"),
    ]
    classes = None
    if recipe.task == "classification" and not problem:
        labels = prepared(recipe).dataset.labels
        assert labels is not None
        counts: dict[Any, int] = labels.value_counts().to_dict()
        order = sorted(counts, key=str if Feature.of("", labels).kind == "category" else None)
        view.bars("class-counts", class_bars({label: counts[label] for label in order if counts[label]}))
        classes = bar_list("class-counts")
    return card(
        "What to learn",
        controls.select(PLAN, target, recipe.target, names, "target", searchable=len(names) > 30, limit=200),
        classes,
        html.Div(pair, className="side-by-side"),
        note(f"It learns from the {counted(len(recipe.features), 'ticked column')}."),
        notice(problem) if problem else button,
    )


def _notes_card(notes: Sequence[str]) -> html.Section | None:
    return card("Good to know", remarks(notes)) if notes else None
