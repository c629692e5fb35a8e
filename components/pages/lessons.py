"""/lessons: every lesson, and the way into it."""

from pathlib import Path
from typing import Any

from dash import html

from ...explainers.errors import InputError
from ..lessons.check import load_lesson
from ..lessons.lesson import Lesson
from ..lessons.library import BUILT_IN, FOLDER_VARIABLE, LIST_PATH, lesson_files, own_folder
from ..lessons.panel import go
from ..lessons.place import step_address
from ..page import Page
from ..query import Query
from ..view import View
from ..widgets import attributes, note, notice
from ..workbench import progress

METHODS = {
    "/": "All three",
    "/anchors": "Anchors",
    "/lime": "LIME",
    "/shap": "SHAP",
    "/images": "Images",
    "/study": "Study",
}


def layout() -> html.Div:
    opening = html.Div(
        [
            html.H1("How do these explanations work, and when do they fail?"),
            html.P(
                "Each lesson runs the real pages, so everything in it can be dragged and played. "
                "Guess before you look, and try the tasks: they are checked.",
                className="hint",
            ),
        ]
    )
    teaching = note(
        "Teaching a class? ",
        html.Strong("Present"),
        " enlarges any step for a projector, and ",
        html.Kbd("?"),
        " lists the keys. Lessons are text files: add your own with ",
        html.Code("whybox --lessons FOLDER"),
        ".",
    )
    return html.Div(
        [opening, html.Div(id="problems"), html.Div(id="lesson-list"), teaching, progress()],
        className="lessons",
    )


def draw(view: View) -> None:
    folder, files = own_folder(), lesson_files()
    own = {key: path for key, path in files.items() if path.parent != BUILT_IN}
    if folder and not own:
        lack = "holds no .toml file" if folder.is_dir() else "does not exist"
        view.query.complain(f"The folder of lessons ({FOLDER_VARIABLE} or --lessons) {lack}.")
    built_in = _shelf({key: path for key, path in files.items() if key not in own}, view.query)
    shelves = [html.H2("Your course"), _shelf(own, view.query), html.H2("Built in")] if own else []
    view.slot("lesson-list", *shelves, built_in)


def _shelf(files: dict[str, Path], query: Query) -> html.Div:
    cards: list[Any] = []
    for number, (key, path) in enumerate(files.items(), 1):
        try:
            cards.append(_card(key, number, load_lesson(path, query)))
        except InputError as error:
            cards.append(html.Div(notice(str(error)), className="card"))
    return html.Div(cards, className="shelf")


def _card(key: str, number: int, lesson: Lesson) -> html.A:
    steps = lesson.steps
    counts = {
        "step": len(steps),
        "question": sum(step.question is not None for step in steps),
        "task": sum(step.task is not None for step in steps),
    }
    size = " · ".join(f"{count} {thing}{'s' * (count > 1)}" for thing, count in counts.items() if count)
    method = METHODS[steps[0].view.partition("?")[0]]
    parts = [
        html.Div([html.Span(number, className="ordinal"), method], className="note"),
        html.H2(lesson.title),
        html.P(lesson.summary),
        html.Div([size, html.Span("Start →")], className="label"),
    ]
    return go(parts, step_address(key, lesson, 1), "card", **attributes(data_lesson=key))


PAGE = Page(LIST_PATH, "Lessons", layout, draw)
