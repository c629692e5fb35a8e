"""The lesson's card: a step's words, its question or task, and the way on."""

import re
from typing import Any

from dash import html

from ...explainers.errors import InputError
from ..isolation import get_relative_path
from ..widgets import action, attributes, notice
from .lesson import Question, Task
from .library import LIST_PATH
from .place import OWN_PARAMS, Place, step_address


def lesson_card() -> html.Section:
    parts = [
        html.Div(id="lesson-head"),
        html.Div(id="lesson-body", className="goes-stale", tabIndex=0, **attributes(aria_live="polite")),
        html.Div(id="lesson-foot"),
    ]
    return html.Section(parts, id="lesson", className="card", **attributes(aria_label="Lesson"))


def go(label: Any, address: str, look: str = "", **props: Any) -> html.A:
    """A link to exactly this view."""
    path, mark, search = address.partition("?")
    href = get_relative_path(path) + mark + search
    return html.A(label, href=href, className=look, **attributes(data_go="exact"), **props)


def head(place: Place) -> list[Any]:
    """Its classes tell the style sheet what else to show or hide."""
    dots = [
        go(
            None,
            step_address(place.key, place.lesson, number),
            "reached" * (number <= place.number),
            **attributes(aria_label=f"Step {number}: {step.title}", data_tip=step.title),
        )
        for number, step in enumerate(place.lesson.steps, 1)
    ]
    where = html.Div(
        [html.Span(place.lesson.title), html.Span(f"{place.number} of {len(dots)}")], className="label"
    )
    state = "veiled " * place.is_veiled + "with-controls" * place.step.controls
    return [where, html.Div(dots, className="lesson-dots"), html.H2(place.step.title, className=state)]


def foot(place: Place | None) -> list[Any]:
    leave = action("Leave", dict.fromkeys(OWN_PARAMS), "Keep this view, with all its controls", "link")
    if place is None:
        return [leave, go("All lessons", LIST_PATH, "button")]
    key, lesson, number = place.key, place.lesson, place.number
    back = (
        go("Back", step_address(key, lesson, number - 1), "button", id="lesson-back") if number > 1 else None
    )
    if place.is_asking:
        onward = go("Show answer", place.address(0), "button", id="lesson-next")
    elif number < len(lesson.steps):
        onward = go("Next", step_address(key, lesson, number + 1), "button primary", id="lesson-next")
    else:
        onward = go("Finish", LIST_PATH, "button primary", id="lesson-next")
    return [leave, back, onward]


def body(place: Place) -> list[Any]:
    step = place.step
    # Once answered, the explanation takes the room of the words that led up to it.
    parts = _paragraphs(place, step.text) if place.guess is None else []
    if step.question:
        parts += _question(place, step.question)
    if step.task:
        parts += _task(place, step.task)
    elif place.is_changed:
        again = go("Go back to it", place.address(place.guess), id="lesson-reset")
        parts.append(html.P(["The text is about the view before your change. ", again], className="note"))
    failed = [] if place.is_asking else [claim for claim in step.claims if not place.holds(claim)]
    return [*(notice(f"This step assumes that {claim}, which is not so here.") for claim in failed), *parts]


def _question(place: Place, question: Question) -> list[Any]:
    labels = [_marked(place, option.text) for option in question.options]
    if place.guess is None:
        links = [go(html.Span(label), place.address(at), "option") for at, label in enumerate(labels, 1)]
        return [_prompt("Predict first", place, question.ask), html.Div(links, className="options")]
    right = [place.holds(option.right) for option in question.options]
    if not any(right):
        raise InputError("None of the question's options is right.")
    rows = [
        html.Div(
            html.Span(label), className="option " + ("right" if is_right else "wrong" * (at == place.guess))
        )
        for at, (label, is_right) in enumerate(zip(labels, right, strict=True), 1)
    ]
    verdict = (
        "The answer" if not place.guess else "✓ You were right" if right[place.guess - 1] else "Not quite"
    )
    return [
        _prompt(verdict, place, question.ask),
        html.Div(rows, className="options"),
        *_paragraphs(place, question.explain),
    ]


def _task(place: Place, task: Task) -> list[Any]:
    again = go("Start again", place.address(), id="lesson-reset") if place.is_changed else None
    words: list[Any]
    if not place.is_on_task(task):
        state, words = "open", ["This task is about the step's own page, model and point."]
    elif unmet := next((need for need in task.needs if not place.holds(need.check)), None):
        state, words = "open", _marked(place, unmet.hint)
    else:
        state, words = "done", [html.Strong("✓ Done. "), *_marked(place, task.done)]
    can_show = task.solution and state == "open"
    show = go("Show me", place.solution(task), id="lesson-solve") if can_show else None
    return [
        _prompt("Your turn", place, task.ask),
        html.P(words, id="lesson-task", className=f"sentence needs-model {state}"),
        html.Div([show, again], className="lesson-aids"),
    ]


def _prompt(kind: str, place: Place, ask: str) -> html.P:
    return html.P([html.Span(kind, id="lesson-prompt"), *_marked(place, ask)], className="prompt")


def _paragraphs(place: Place, text: str) -> list[Any]:
    return [html.P(_marked(place, each)) for each in re.split(r"\n\s*\n", text) if each]


def _marked(place: Place, text: str) -> list[Any]:
    """Text between ** and ** is bold. Nothing else is markup, least of all what a formula gives."""
    pieces = [place.fill(piece) for piece in re.split(r"\*\*(.+?)\*\*", text, flags=re.DOTALL)]
    return [html.Strong(piece) if at % 2 else piece for at, piece in enumerate(pieces) if piece]
