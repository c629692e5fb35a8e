"""Builds the Dash app: its pages, its routes and what the browser needs."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from dash import Dash, Input, Output, dcc, html

from ..datasets.image_scenario import ImageScenario
from ..datasets.scenario import Scenario
from .delivery import VIEW_PATH, register_views
from .export import register_export
from .hosts import LOOPBACK_NAMES, guard_hosts
from .isolation import IsolatedDash
from .jobs import Jobs
from .own.recipe import forget_tables
from .own.routes import register_uploads
from .pages.registry import PAGES
from .query import SCOPES
from .row_table import register_row_table
from .scripts import PLOTLY_PATH, register_scripts
from .shell import not_found, shell
from .store import DiskStore, MemoryStore, home
from .theme import stylesheet
from .turns import Turns

LARGEST_REQUEST_BYTES = 2**20

INDEX = """<!DOCTYPE html>
<html lang="en">
<head>
{%metas%}<title>{%title%}</title><link rel="icon" href="ICON">{%css%}<style>PALETTE</style>
<link rel="preload" href="PLOTLY" as="script" fetchpriority="low">
</head>
<body>{%app_entry%}<footer>{%config%}{%scripts%}{%renderer%}</footer></body>
</html>"""


def create_app(
    trusted_hosts: Sequence[str] | None = LOOPBACK_NAMES,
    own: Scenario | ImageScenario | None = None,
    *,
    any_address: bool = False,
) -> Dash:
    """`trusted_hosts` are the names by which it may be reached (None allows any), and `any_address` adds
    every IP address. Every page opens on `own`, if it is given.
    """
    app = IsolatedDash(
        "whybox",
        assets_folder=str(Path(__file__).parent.parent / "assets"),
        # Modules are imported by main.mjs; a script tag of their own would run them twice.
        assets_path_ignore=["modules"],
        suppress_callback_exceptions=True,
        compress=True,
        enable_mcp=False,
        title="whybox",
        update_title=None,
    )
    plotly_url = app.get_relative_path(PLOTLY_PATH)
    index = INDEX.replace("ICON", app.get_asset_url("icon.svg")).replace("PLOTLY", plotly_url)
    app.index_string = index.replace("PALETTE", stylesheet())
    app.server.config.update(MAX_CONTENT_LENGTH=LARGEST_REQUEST_BYTES)
    if trusted_hosts is not None:
        guard_hosts(app.server, trusted_hosts, any_address)
    register_scripts(app)
    _route(app)
    app.layout = shell(PAGES)
    memory, turns = MemoryStore(), Turns()
    jobs, private_jobs = Jobs(DiskStore(home() / "views"), turns), Jobs(memory, turns)
    app.server.extensions.update(jobs=jobs, private_jobs=private_jobs, own=own)
    register_views(app)

    def forget() -> None:
        memory.forget_results()
        forget_tables()

    register_uploads(app.server, app.config.routes_pathname_prefix, forget)
    register_row_table(app)
    register_export(app)
    app.finish()
    return app


def _route(app: Dash) -> None:
    """Not by Dash Pages, whose one registry in a process would mix these pages with another app's."""
    pages = {page.path.strip("/"): page for page in PAGES}
    urls = {"plotly": app.get_relative_path(PLOTLY_PATH), "views": app.get_relative_path(VIEW_PATH)}

    @app.callback(
        Output("route-page", "children"),
        Output("route-title", "data"),
        Input("route", "pathname"),
        prevent_initial_call=True,
    )
    def open_page(pathname: str) -> tuple[Any, str]:
        page = pages.get(app.strip_relative_path(unquote(pathname)) or "")
        if page is None:
            return not_found(), "whybox"
        # The key makes React build each page afresh, without what the browser's code drew in the last.
        layout = html.Div(page.layout(), key=page.path, id=f"page-{page.path}")
        opened = dcc.Store(id="page", data={"path": page.path, "scopes": SCOPES, **urls})
        return [layout, opened], f"{page.name} · whybox"

    app.clientside_callback(
        "title => { document.title = title; }", Input("route-title", "data"), prevent_initial_call=True
    )
