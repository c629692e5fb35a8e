"""Bring a table, or paint one, and train a model on it for the other pages."""

from dash import html

from ... import controls
from ...page import Page
from ...query import text_param
from ...view import View
from ...widgets import card, surface
from ...workbench import progress
from .paint import draw_painting
from .table import draw_table

SOURCE = text_param("source")
SOURCES = {"table": "A table", "paint": "Paint points"}


def layout() -> html.Div:
    middle = html.Section(
        [
            html.Div([html.H1(id="data-question"), html.Div(id="stage-tabs")], className="stage-head"),
            html.P(id="hint", className="hint"),
            html.Div(id="upload-status"),
            html.Div(id="problems"),
            html.Div(id="stage-cover", className="goes-stale"),
            surface("plane", label="A plane to paint on. Arrow keys move the brush, and Space paints."),
            html.Div(id="columns-foot"),
            progress(),
        ],
        className="card stage-card",
    )
    source = card("Start from", html.Div(id="source-choice"), html.Div(id="source-tools", className="fields"))
    return html.Div(
        [
            html.Div([source, html.Div(id="source-more")], className="column choices"),
            html.Div(middle, className="column middle"),
            html.Div(id="results", className="column results goes-stale"),
        ],
        className="workbench data-page",
    )


def draw(view: View) -> None:
    source = view.query.read(SOURCE, "table", SOURCES)
    view.slot("source-choice", controls.segmented(SOURCE, None, source, SOURCES))
    (draw_table if source == "table" else draw_painting)(view)


PAGE = Page("/data", "Your data", layout, draw)
