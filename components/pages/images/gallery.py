"""The card that chooses the model and the image."""

from functools import lru_cache
from typing import Any

import numpy as np
from dash import html

from ....datasets.image_scenario import ImageScenario
from ....explainers.arrays import Ints
from ... import controls
from ...query import Param, text_param
from ...view import View
from ...widgets import action, note, term
from .layout import TAB
from .subject import (
    BLANK,
    FRESH_IMAGE,
    IMAGE,
    MODEL,
    ImageSubject,
    model_options,
    read_model,
    read_subject,
)

PAGE_SIZE = 15
MOST_FILTERS = 100
EVERY, MISTAKES = "all", "mistakes"


def _filter_and_page(text: str) -> tuple[str, int]:
    name, _, page = text.partition(":")
    if page and not (page.isascii() and page.isdigit() and len(page) < 10):
        raise ValueError("must be a filter and a page, such as all:2")
    return name, int(page or 0)


#: "7:2" is the third page of sevens. The select writes the filter alone, which turns back to the first page.
GALLERY = Param("image_gallery", _filter_and_page)
TOOL = text_param("image_tool")
EMPTY_PAD = {**FRESH_IMAGE, IMAGE.name: BLANK, TOOL.name: "draw"}


def choose(view: View) -> ImageSubject:
    """Fill the card, and return what the URL asks to have explained."""
    about = (
        "Two networks trained on MNIST's 60,000 digits: a dense one, 784-128-64-10, and a convolutional one."
    )
    options = model_options(view.query)
    view.slot("choice", controls.select(MODEL, term("Model", about), read_model(view.query), options))
    view.flush()
    subject = read_subject(view.query)
    view.slot("image-gallery", *_gallery(view, subject))
    view.slot("answer", *_answer(subject))
    return subject


def _gallery(view: View, subject: ImageSubject) -> list[Any]:
    scenario, filters = subject.scenario, _filters(subject)
    chosen, page = view.query.read(GALLERY, (EVERY, 0))
    chosen = chosen if chosen in filters else EVERY
    numbers = _matching(scenario, chosen)
    last = max(len(numbers) - 1, 0) // PAGE_SIZE
    page = min(page, last)
    shown = tuple(numbers[page * PAGE_SIZE :][:PAGE_SIZE].tolist())

    def turn(label: str, to: int, tip: str) -> html.Button:
        return action(label, {GALLERY.name: f"{chosen}:{to}"} if 0 <= to <= last else {}, tip)

    place = f"{page * PAGE_SIZE + 1:,}–{page * PAGE_SIZE + len(shown):,} of {len(numbers):,}"
    pager = [turn("‹", page - 1, "Earlier"), note(place if shown else "None"), turn("›", page + 1, "Later")]
    # The grid has its own five images, and two tabs have no pad: from them, a choice leads to the first tab.
    tab = view.query.values.get(TAB.name)
    picked = FRESH_IMAGE | ({TAB.name: None} if tab == "grid" else {})
    said = zip(shown, _decisions(scenario, shown), strict=True)
    thumbnails = [_thumbnail(subject, number, answer, picked) for number, answer in said]
    pad = EMPTY_PAD | ({TAB.name: None} if tab in ("grid", "compare") else {})
    draw = [action("Draw your own", pad, look="link")] * scenario.drawable
    return [
        controls.field(
            ["Image", *draw], controls.select(GALLERY, None, chosen, filters, **controls.named("Gallery"))
        ),
        html.Div(thumbnails, className="gallery"),
        html.Div(pager, className="shortcuts pager"),
    ]


def _filters(subject: ImageSubject) -> dict[str, str]:
    truth = subject.scenario.truth
    if truth is None:
        return {EVERY: "All"} | {str(at): f"Taken for {subject.name(at)}" for at in subject.shown_classes}
    present = np.unique(truth)[:MOST_FILTERS].tolist()
    return {EVERY: "All", MISTAKES: "Misclassified"} | {
        str(at): f"Class {subject.name(at)}" for at in present
    }


def _matching(scenario: ImageScenario, chosen: str) -> Ints:
    if chosen == EVERY:
        return np.arange(len(scenario.box.reference))
    if chosen == MISTAKES:
        return np.flatnonzero(scenario.predicted != scenario.truth)
    return np.flatnonzero((scenario.predicted if scenario.truth is None else scenario.truth) == int(chosen))


@lru_cache(maxsize=64)
def _decisions(scenario: ImageScenario, numbers: tuple[int, ...]) -> list[int]:
    return list(scenario.box.decisions(scenario.box.reference[list(numbers)]).tolist())


def _thumbnail(subject: ImageSubject, number: int, said: int, changes: dict[str, object]) -> html.Button:
    truth = subject.scenario.truth
    wrong = truth is not None and truth[number] != said
    tip = f"Image {number:,}: the model says {subject.name(said)}"
    if truth is not None and wrong:
        tip += f", but it is {subject.name(truth[number])}"
    picture = html.Img(src=subject.painter.plain(subject.box.reference[number]), alt=tip)
    look = "thumbnail" + " lit" * (number == subject.number) + " wrong" * bool(wrong)
    return action(picture, {**changes, IMAGE.name: number}, tip, look)


def _answer(subject: ImageSubject) -> list[Any]:
    said, truth = subject.predicted, subject.scenario.truth
    remark = None
    if subject.is_blank:
        remark = note("The image is blank, but the model must pick a class all the same.")
    elif not subject.strokes and truth is not None and truth[subject.number] != said:
        remark = note(f"It is really {subject.name(truth[subject.number])}.")
    return [*prediction("The model says", subject.name(said), subject.chances[said]), remark]


def prediction(label: str, name: str, chance: float) -> list[html.Div]:
    sure = html.Span(f" {chance:.0%}", className="confidence")
    return [html.Div(label, className="label"), html.Div([name, sure], id="prediction")]
