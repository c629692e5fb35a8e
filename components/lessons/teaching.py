"""Lets a page host a lesson: its card beside the stage, and the player at the step's frame."""

from dataclasses import dataclass, replace
from typing import Any

import orjson

from ...explainers.errors import InputError, WhyboxError
from ..page import Page
from ..story import Frame, Story
from ..view import View
from ..widgets import notice
from . import panel
from .lesson import PATHS, blaming
from .library import LESSON
from .place import Place


@dataclass(frozen=True)
class CuedStory(Story):
    #: The frame on which the player opens, from 0.
    opening: int


def with_lessons(page: Page) -> Page:
    def layout() -> Any:
        tree = page.layout()
        column = tree
        while "choices" not in getattr(column, "className", "").split():
            column = column.children[0] if isinstance(column.children, list) else column.children
        column.children = [panel.lesson_card(), *column.children]
        return tree

    def draw(view: View) -> None:
        if LESSON.name in view.query.values:
            _teach(page, view)
        else:
            page.draw(view)

    return replace(page, layout=layout, draw=draw) if page.path in PATHS else page


def _teach(page: Page, view: View) -> None:
    try:
        place = Place.of(page.path, view.query)
    except InputError as error:
        view.slot("lesson-body", notice(str(error)))
        view.slot("lesson-foot", *panel.foot(None))
        return page.draw(view)
    # Before the page shows any part of its view, so that an answer is veiled from the start.
    view.slot("lesson-head", *panel.head(place))
    view.slot("lesson-foot", *panel.foot(place))
    page.draw(view)
    try:
        with blaming(f"{place.lesson.file}, step {place.number}"):
            _cue(view, place)
            view.slot("lesson-body", *panel.body(place))
    except WhyboxError as error:
        view.slot("lesson-body", notice(str(error)))
    return None


def _cue(view: View, place: Place) -> None:
    """Open on the step's frame. While the answer is veiled, the story ends there."""
    wanted = place.step.frame or "first" * place.is_veiled
    is_due = place.is_veiled or not (place.is_changed or place.guess is not None)
    if not (wanted and is_due and "story:player" in view.pieces):
        return
    story = orjson.loads(view.pieces["story:player"][1])
    frames = [Frame(**fields) for fields in story["frames"]]
    labels = [frame.label for frame in frames]
    opening = next(
        (at for at, label in enumerate(labels) if wanted == "first" or label.startswith(wanted)), None
    )
    if opening is None and not place.is_changed:
        named = ", ".join(list(dict.fromkeys(filter(None, ["first", *labels])))[:12])
        raise InputError(f"No frame's label starts with “{wanted}”. There are: {named}.")
    opening = opening or 0
    view.story(CuedStory(story["pseudocode"], frames[: opening + 1] if place.is_veiled else frames, opening))
