"""The /shap page. Each tab is a module whose `draw` returns a `Panel`."""

from dash import html

from ... import controls
from ...choices import choose
from ...page import Page
from ...view import View
from ...workbench import workbench
from . import axioms, hybrids, kernel, lattice, marginal
from .result import TAB
from .settings import configure

TABS = {
    "marginal": ("Marginalise", marginal.draw),
    "hybrids": ("Hybrid rows", hybrids.draw),
    "lattice": ("From v to φ", lattice.draw),
    "axioms": ("Axioms", axioms.draw),
    "kernel": ("KernelSHAP", kernel.draw),
}


def layout() -> html.Div:
    question = "How much did each feature add to this prediction?"
    hint = "Shapley values share it out fairly."
    return html.Div(workbench(question, hint, "What to compare with"), className="shap")


def draw(view: View) -> None:
    tab = view.query.read(TAB, "marginal", TABS)
    tabs = controls.segmented(TAB, None, tab, {key: title for key, (title, _) in TABS.items()})
    subject = choose(view)
    setup = configure(view, subject)
    view.slot("stage-tabs", tabs)
    panel = TABS[tab][1](view, setup)
    view.slot("stage-tabs", tabs, panel.tools)
    view.text("hint", panel.hint)
    view.slot("stage-cover", *panel.cover)
    view.slot("results", *panel.results)


PAGE = Page("/shap", "SHAP", layout, draw)
