"""The page's fixed arrangement: the image, the model's answer and the explanation, over two strips."""

from typing import Any

from dash import html

from ...figures.image_tiles import Tile, Tiles
from ...query import text_param
from ...view import View
from ...widgets import attributes, bar_list, card, fold
from ...workbench import player_card, progress

#: Ids of what a tab fills with tiles. Each has a title, the text "<id>-title".
RESULT, UPPER, LOWER = "image-result", "image-upper", "image-lower"
STRIP_TILES = 10
TAB = text_param("image_tab")


def layout() -> html.Div:
    choices = card(
        "What to explain",
        html.Div(id="choice", className="fields"),
        html.Div(id="image-gallery", className="fields"),
        html.Div(id="answer"),
    )
    more = fold("More settings", html.Div(id="more-settings", className="fields"))
    settings = card("How to explain", html.Div(id="settings", className="fields"), more)
    stage = html.Section(
        [
            html.Div([html.H1("Which pixels decided?"), html.Div(id="stage-tabs")], className="stage-head"),
            html.P(id="hint", className="hint", **attributes(data_default="Pick an image, or draw one.")),
            html.Div(id="problems"),
            html.Div(id="stage-cover", className="goes-stale"),
            html.Div([_trio(), _strip(UPPER), _strip(LOWER)], className="image-bench"),
            progress(),
        ],
        className="card stage-card",
    )
    return html.Div(
        [
            html.Div([choices, settings], className="column choices"),
            html.Div([stage, player_card()], className="column middle"),
            html.Div(id="results", className="column results goes-stale"),
        ],
        className="workbench images",
    )


def tile_list(element_id: str, look: str = "") -> html.Div:
    """Room for `show_tiles`."""
    return html.Div(id=element_id, className=f"tiles {look}")


def show_tiles(view: View, element_id: str, tiles: list[Tile], title: str | None = None) -> None:
    view.mark(element_id, Tiles(tiles), surface="")
    if title is not None:
        view.text(f"{element_id}-title", title)


def overrides(**changed: tuple[list[Tile], str]) -> dict[str, Any]:
    """A frame's marks and text, from tiles and a title for any of `result`, `upper` and `lower`."""
    return {
        "marks": {f"image-{name}": {"tiles": tiles} for name, (tiles, _) in changed.items()},
        "text": {f"image-{name}-title": title for name, (_, title) in changed.items()},
    }


def _trio() -> html.Div:
    shown = html.Div([html.Div(id="image-shown"), html.Div(id="image-overlay")], className="image-square")
    panes = [
        html.Div(id="image-tools"),
        html.Div(id="image-scores-title", className="image-title"),
        html.Div(id=f"{RESULT}-title", className="image-title goes-stale"),
        shown,
        html.Div(bar_list("image-scores"), className="image-scores"),
        tile_list(RESULT, "goes-stale"),
    ]
    return html.Div(html.Div(panes, className="image-trio"), id="stage")


def _strip(element_id: str) -> html.Div:
    title = html.Div(id=f"{element_id}-title", className="image-title")
    return html.Div([title, tile_list(element_id, "strip")], className="image-strip goes-stale")
