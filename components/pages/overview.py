"""The front door."""

from ..bars import Bar, Bars, Span
from ..choices import choose
from ..page import Page
from ..stage import draw_stage
from ..theme import class_color
from ..view import View
from ..widgets import bar_list, card
from ..workbench import workbench


def draw(view: View) -> None:
    subject = choose(view)
    draw_stage(view, subject, follow=True)
    scores = subject.box.scores(subject.point[None])[0]
    rows = [
        Bar(str(label), [Span(0, score, class_color(index))], f"{score:.3f}")
        for index, (label, score) in enumerate(
            zip(subject.box.classes or ["Prediction"], scores, strict=True)
        )
    ]
    view.slot("results", card("The model's scores", bar_list("scores")))
    view.bars("scores", Bars(rows, guides=[0]))


PAGE = Page(
    "/",
    "Overview",
    lambda: workbench("Why did the model say that?", "Click a row or drag the point.", None, player=False),
    draw,
)
