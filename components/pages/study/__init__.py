"""/study: the methods on many rows, and how much an explanation really tells its reader."""

from dash import html

from ... import controls
from ...choices import choose, seed_control
from ...page import Page
from ...query import text_param
from ...view import View
from ...workbench import workbench
from . import many_rows, quiz, simulated

TAB = text_param("study")

TABS = {"simulated": "Simulated user", "quiz": "Be the user", "rows": "Many rows"}
DRAW = {"simulated": simulated.draw, "quiz": quiz.draw, "rows": many_rows.draw}


def layout() -> html.Div:
    return workbench("What does an explanation tell you?", "", "The study", under=html.Div(hidden=True))


def draw(view: View) -> None:
    subject = choose(view)
    tab = view.query.read(TAB, "simulated" if subject.box.classes else "rows", TABS)
    view.slot("stage-tabs", controls.segmented(TAB, None, tab, TABS))
    view.slot("more-settings", seed_control(subject))
    DRAW[tab](view, subject)


PAGE = Page("/study", "Study", layout, draw)
