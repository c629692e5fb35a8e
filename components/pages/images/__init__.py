"""Images: one picture explained by all three methods, and a digit that you draw."""

from ... import controls
from ...page import Page
from ...view import View
from . import anchors, compare, grid, lime, shap
from .gallery import choose
from .layout import TAB, layout

TABS = {
    "shap": ("SHAP", shap.draw),
    "lime": ("LIME", lime.draw),
    "anchors": ("Anchors", anchors.draw),
    "compare": ("Compare", compare.draw),
    "grid": ("Five images", grid.draw),
}


def draw(view: View) -> None:
    tab = view.query.read(TAB, "shap", TABS)
    view.slot(
        "stage-tabs", controls.segmented(TAB, None, tab, {key: name for key, (name, _) in TABS.items()})
    )
    subject = choose(view)
    view.tool("tiles", early=subject.scenario.title, crisp=subject.painter.is_crisp)
    TABS[tab][1](view, subject)


PAGE = Page("/images", "Images", layout, draw)
