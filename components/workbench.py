"""The arrangement that the explaining pages share: choices, the stage over its player, results."""

from typing import Any

from dash import html

from .choices import choices_card
from .widgets import attributes, card, fold, surface


def workbench(question: str, hint: str, settings_title: str | None, *, under: Any = None) -> html.Div:
    """A page fills the slots "settings", "more-settings" and "results", and may fill "stage-tabs",
    "stage-cover" (which then takes the stage's place) and the text "hint" (which replaces `hint`). `under`
    takes the place of the player.
    """
    left = [choices_card()]
    if settings_title:
        more = fold("More settings", html.Div(id="more-settings", className="fields"))
        left.append(card(settings_title, html.Div(id="settings", className="fields"), more))
    stage = html.Section(
        [
            html.Div([html.H1(question), html.Div(id="stage-tabs")], className="stage-head"),
            html.P(id="hint", className="hint", **attributes(data_default=hint)),
            html.Div(id="problems"),
            html.Div(id="stage-cover", className="goes-stale"),
            html.Div(id="slice", className="slice"),
            surface("stage", label="The model's answers, the data and the point"),
            html.Div(id="legend", className="legend"),
            progress(),
        ],
        className="card stage-card",
    )
    return html.Div(
        [
            html.Div(left, className="column choices"),
            html.Div([stage, player_card() if under is None else under], className="column middle"),
            html.Div(id="results", className="column results goes-stale"),
        ],
        className="workbench",
    )


def progress() -> html.Div:
    """Shown over its card while a view takes long, or cannot be had."""
    return html.Div(
        [
            html.Span(id="progress-text", role="status"),
            html.Progress(id="progress-bar", **attributes(aria_label="Progress")),
            html.Button("Cancel", id="cancel", className="button"),
            html.Button("Try again", id="retry", className="button"),
        ],
        id="progress",
    )


def player_card() -> html.Section:
    def button(element_id: str, label: str) -> Any:
        names = attributes(aria_label=label, data_tip=label)
        return html.Button(id=element_id, className="button icon", **names)

    transport = [
        button("rewind", "First step"),
        button("step-back", "Step back"),
        html.Button(id="play", className="button primary"),
        button("step-forward", "Step forward"),
        html.Div(id="scrubber"),
        html.Span(id="step-label", className="note"),
        html.Button(id="speed", className="button", **attributes(data_tip="Speed")),
    ]
    caption = html.P(id="step-caption", **attributes(aria_live="polite"))
    return html.Section(
        [html.Div(transport, className="transport"), caption], className="card player goes-stale"
    )
