"""Builds the Dash app: its pages, its routes and what the browser needs."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import dash
from dash import Dash, dcc

from ..datasets.image_scenario import ImageScenario
from ..datasets.scenario import Scenario
from .delivery import VIEW_PATH, register_views
from .export import register_export
from .hosts import LOOPBACK_NAMES, guard_hosts
from .jobs import Jobs
from .own.recipe import forget_tables
from .own.routes import register_uploads
from .page import Page
from .pages.registry import PAGES
from .query import SCOPES
from .row_table import register_row_table
from .scripts import PLOTLY_PATH, register_scripts
from .shell import not_found, shell
from .store import MemoryStore, open_view_cache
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
    app = Dash(
        "whybox",
        assets_folder=str(Path(__file__).parent.parent / "assets"),
        # Modules are imported by main.mjs; a script tag of their own would run them twice.
        assets_path_ignore=["modules"],
        use_pages=True,
        pages_folder="",
        include_pages_meta=False,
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
    for page in PAGES:
        _register_page(page, plotly_url, app.get_relative_path(VIEW_PATH))
    dash.register_page("not_found_404", path="/404", title="whybox", layout=not_found)
    app.layout = shell(PAGES)
    memory, turns = MemoryStore(), Turns()
    jobs, private_jobs = Jobs(open_view_cache(), turns), Jobs(memory, turns)
    app.server.extensions.update(jobs=jobs, private_jobs=private_jobs, own=own)
    register_views(app)

    def forget() -> None:
        memory.forget_results()
        forget_tables()

    register_uploads(app.server, app.config.routes_pathname_prefix, forget)
    register_row_table(app)
    register_export(app)
    return app


def _register_page(page: Page, plotly_url: str, views_url: str) -> None:
    def layout(**query: str) -> list[Any]:
        opened = {"path": page.path, "scopes": SCOPES, "plotly": plotly_url, "views": views_url}
        # The key makes React build each page afresh, without what the browser's code drew in the last.
        return [
            dash.html.Div(page.layout(), key=page.path, id=f"page-{page.path}"),
            dcc.Store(id="page", data=opened),
        ]

    dash.register_page(page.name, path=page.path, title=f"{page.name} · whybox", layout=layout)
