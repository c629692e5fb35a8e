"""/study: the methods on many rows, and how much an explanation really tells its reader."""

from dash import html

from ....explainers.study import MOST_CLASSES
from ... import controls
from ...choices import choose, seed_control
from ...page import Page
from ...query import text_param
from ...view import View
from ...widgets import note, term
from ...workbench import workbench
from . import many_rows, quiz, simulated

TAB = text_param("study")

TABS = {"simulated": "Simulated user", "quiz": "Be the user", "rows": "Many rows"}
DRAW = {"simulated": simulated.draw, "quiz": quiz.draw, "rows": many_rows.draw}


def layout() -> html.Div:
    return workbench("What does an explanation tell you?", "", "The study", under=html.Div(hidden=True))


def draw(view: View) -> None:
    subject = choose(view)
    tab = view.query.read(TAB, "simulated", TABS)
    if 2 <= len(subject.box.classes) <= MOST_CLASSES:
        view.slot("stage-tabs", controls.segmented(TAB, None, tab, TABS))
    else:
        tab, why = "rows", f"The simulated user and the quiz guess one of 2 to {MOST_CLASSES} classes."
        view.slot("stage-tabs", note(term("Many rows only", why)))
    view.slot("more-settings", seed_control(subject))
    DRAW[tab](view, subject)


PAGE = Page("/study", "Study", layout, draw)
