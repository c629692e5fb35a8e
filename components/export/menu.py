"""The header's Export button and its list. `assets/export.mjs` does what they say."""

from dash import html

from ..isolation import get_relative_path
from ..widgets import attributes
from .gif import LONGEST_SIDE, MOST_FRAMES

PICTURES = {
    "svg": ("SVG", "vector, to edit or print"),
    "png": ("PNG", "this step"),
    "gif": ("GIF", "every step, with captions"),
}
NUMBERS = {
    "csv": ("CSV", "for a spreadsheet"),
    "json": ("JSON", "with every setting"),
    "py": ("Python", "reproduces the numbers"),
    "html": ("Report", "one file, opens offline"),
}


def export_menu() -> html.Div:
    def group(title: str, kinds: dict[str, tuple[str, str]]) -> list[html.H2 | html.Button]:
        buttons = [
            html.Button([html.Strong(name), html.Span(use)], **attributes(data_export=kind))
            for kind, (name, use) in kinds.items()
        ]
        return [html.H2(title), *buttons]

    beside = html.Button(
        "Show the results beside it", id="export-results", role="switch", **attributes(aria_checked="false")
    )
    status = html.P(id="export-status", className="note", role="status")
    panel = html.Div(
        [*group("The stage", PICTURES), beside, *group("The numbers", NUMBERS), status],
        id="export-panel",
        hidden=True,
        **attributes(
            data_url=get_relative_path("/export"),
            data_most_frames=str(MOST_FRAMES),
            data_longest_side=str(LONGEST_SIDE),
        ),
    )
    opens = attributes(aria_expanded="false", aria_controls="export-panel")
    return html.Div(
        [html.Button("Export", id="export", className="button", **opens), panel], className="export"
    )
