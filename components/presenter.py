"""What presenter mode adds to the page: its few buttons, and the list of its keys."""

from typing import Any

from dash import html

from .widgets import attributes, note

#: `assets/modules/keys.mjs` acts on them.
KEYS = {
    ("→", "←"): "Step the player forward or back",
    ("Page Down", "Page Up"): "The same. In a lesson: its next step or answer, or the step before",
    ("Space",): "Play or pause",
    ("Home", "End"): "First or last step",
    ("1", "2", "3"): "Answer a lesson's question",
    ("C",): "Show or hide the controls and tabs",
    ("R",): "Hide or show the results",
    ("A",): "Bring the algorithm to the top of the results",
    ("F",): "Full screen",
    ("Esc",): "Stop presenting",
    ("?",): "Show or hide this list",
}


def presenter_parts() -> list[Any]:
    buttons = [
        html.Button("Keys", id="show-keys", className="button"),
        html.Button("Stop presenting", id="stop-presenting", className="button"),
    ]
    rows = [
        html.Tr([html.Th([html.Kbd(key) for key in keys], scope="row"), html.Td(does)])
        for keys, does in KEYS.items()
    ]
    keys = html.Dialog(
        [
            html.H2("Keys while presenting", id="keys-title"),
            html.Table(html.Tbody(rows)),
            note("Tab reaches the point and the walls; arrow keys then move them."),
            html.Button("Close", id="close-keys", className="button"),
        ],
        id="keys",
        **attributes(aria_labelledby="keys-title"),
    )
    return [html.Aside(buttons, id="presenter-bar", **attributes(aria_label="Presenter mode")), keys]
