"""What surrounds every page: the theme, the navigation and the header's buttons."""

from collections.abc import Sequence
from typing import Any

import dash_mantine_components as dmc
from dash import dcc, html

from .export import export_menu
from .page import Page
from .presenter import presenter_parts
from .row_table import row_table
from .theme import MANTINE_THEME
from .widgets import attributes, card, page_link


def shell(pages: Sequence[Page]) -> Any:
    scheme = dmc.ColorSchemeToggle(
        lightIcon="☀", darkIcon="☾", variant="default", size=34, **attributes(aria_label="Light or dark")
    )
    copy_link = html.Button("Copy link", id="copy-link", className="button")
    present = html.Button("Present", id="present", className="button")
    header = html.Header(
        [
            page_link("/", "whybox", "brand"),
            html.Nav([page_link(page.path, page.name) for page in pages]),
            html.Div([copy_link, export_menu(), present, scheme], className="header-actions"),
        ]
    )
    route = [
        dcc.Location(id="route", refresh="callback-nav"),
        html.Div(id="route-page", disable_n_clicks=True),
        dcc.Store("route-title"),
    ]
    return dmc.MantineProvider(
        [header, html.Main(html.Div(route)), row_table(), *presenter_parts()],
        theme=MANTINE_THEME,
        defaultColorScheme="auto",
    )


def not_found() -> html.Div:
    message = card(None, html.H1("There is no page at this address"), page_link("/", "Go to the overview"))
    return html.Div(message, className="lone")
