"""Paint classes on a blank plane, and watch a model learn them."""

from typing import Any

import numpy as np
from dash import html

from ....datasets.scenario import Scenario
from ....explainers.features import Feature
from ... import controls
from ...axes import Axis
from ...figures.base import Figure, chart
from ...marks import Dots, Ellipse, Label
from ...own import painting
from ...own.offers import PAINTING_MODEL, model_titles
from ...own.painting import CLASSES, MOST_POINTS, NEED_MORE, PAINT, PAINTED, SIDE
from ...query import text_param
from ...regions import regions_picture
from ...subject import DATASET, MODEL
from ...theme import MUTED
from ...view import View
from ...widgets import action, bar_list, card, class_name, note, sentence
from .outcome import class_bars, trained_card
from .params import PLAN, TRAIN, entry

BRUSH = text_param("brush")
ERASER = "erase"

X, Y = (Axis(Feature(name, "numeric"), index, 0, SIDE) for index, name in enumerate("xy"))


def draw_painting(view: View) -> None:
    text = view.query.read(PAINT, "")
    x, y, painted = painting.decode(text)
    models = model_titles(PAINTING_MODEL, "classification")
    # Once the other pages explain the painting, their model is this page's.
    is_in_use = view.query.read(DATASET, "") == PAINTED
    planned = entry(view.query, PLAN, "model", PAINTING_MODEL, models)
    model = view.query.read(MODEL, PAINTING_MODEL, models) if is_in_use else planned
    view.text("data-question", "What does a model make of your painting?")
    view.text(
        "hint", "Drag to spray points of two or three classes. The model learns again after each stroke."
    )
    view.slot("source-tools", *_brushes(view.query.read(BRUSH, CLASSES[0], [*CLASSES, ERASER]), len(x)))
    view.tool(
        "paint", digits=painting.DIGITS, classes=CLASSES, side=SIDE, steps=painting.STEPS, most=MOST_POINTS
    )
    view.mark("painted", Dots(x, y, 4.2, painted.astype(np.uint8), outline=True, goes_stale=False), "plane")
    view.mark("brush", Ellipse(0, 0, 0, 0, dash=True, color=MUTED, alpha=0, z=2), "plane")
    invitation = Label(SIDE / 2, SIDE / 2, "drag here to paint", align="center", pill=True, alpha=not text)
    view.mark("invitation", invitation, "plane")

    trained = painting.painted_scenario(text, model) if painting.can_train(text) else None
    view.figure("plane", _plane(trained))
    view.bars(
        "class-counts", class_bars(dict(zip(CLASSES, painting.class_counts(text).tolist(), strict=True)))
    )
    learn = card(
        "What to learn",
        bar_list("class-counts"),
        controls.select(MODEL, "Model", model, models)
        if is_in_use
        else controls.select(PLAN, "Model", model, models, "model"),
        None if trained else sentence(NEED_MORE),
    )
    choice = {DATASET.name: PAINTED, MODEL.name: model, TRAIN.name: None}
    outcome = trained_card(view, trained) if trained else None
    if not trained:
        if is_in_use:
            view.tool("adopt", changes={DATASET.name: None, PLAN.name: {"model": model}})
    elif not is_in_use:
        # A stroke asks for the painting to be explained. A visit leaves another chosen dataset alone.
        if view.query.read(TRAIN, "") == PAINTED or not view.query.read(DATASET, ""):
            view.tool("adopt", changes=choice)
        else:
            outcome = card(None, action("Explain this painting", choice, look="button primary"))
    view.slot("results", learn, outcome)


def _brushes(brush: str, points: int) -> list[Any]:
    def button(value: str, label: Any) -> html.Div:
        choose = action(label, {BRUSH.name: value}, look="file-name")
        return html.Div(choose, className="file" + " lit" * (value == brush))

    brushes = [button(name, class_name(index, f"Class {name}")) for index, name in enumerate(CLASSES)]
    count = f"{points} of {MOST_POINTS} points"
    return [
        controls.field("Brush", html.Div([*brushes, button(ERASER, "◌ Eraser")])),
        action("Clear the plane", {PAINT.name: None} if points else {}),
        note(f"{count}: erase some to paint more." if points == MOST_POINTS else f"{count}."),
        note("Back undoes a stroke. The painting is in the link, so Copy link shares it."),
    ]


def _plane(trained: Scenario | None) -> Figure:
    images = []
    if trained:
        source = regions_picture(trained, X, Y, np.zeros(2).tobytes())
        place = {"xref": "paper", "yref": "paper", "x": 0, "y": 1, "sizex": 1, "sizey": 1}
        images = [{"source": source, **place, "sizing": "stretch", "layer": "below"}]
    x, y = ({**each.plotly(), "showgrid": not trained} for each in (X, Y))
    return chart([], x, y, (10, 10, 42, 44), images=images, hovermode=False)
