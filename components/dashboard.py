"""Builds the Dash app: pages, the one callback that serves their views, and what the browser needs."""

import gzip
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

import dash
import flask
import orjson
import plotly
from dash import ALL, ClientsideFunction, Dash, Input, Output, dcc

from ..datasets.image_scenario import ImageScenario
from ..datasets.scenario import Scenario
from .hosts import LOOPBACK_NAMES, guard_hosts
from .jobs import Jobs
from .own.recipe import forget_tables
from .own.routes import register_uploads
from .own.visitor import current_visitor
from .page import Page
from .pages.registry import PAGES
from .query import SCOPES, Query
from .row_table import register_row_table
from .shell import not_found, shell
from .store import MemoryStore, code_version, open_view_cache
from .theme import stylesheet
from .view import digest

LARGEST_REQUEST_BYTES = 2**20

INDEX = """<!DOCTYPE html>
<html lang="en">
<head>{%metas%}<title>{%title%}</title><link rel="icon" href="ICON">{%css%}<style>PALETTE</style></head>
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
    app.index_string = INDEX.replace("PALETTE", stylesheet()).replace("ICON", app.get_asset_url("icon.svg"))
    app.server.config.update(MAX_CONTENT_LENGTH=LARGEST_REQUEST_BYTES)
    if trusted_hosts is not None:
        guard_hosts(app.server, trusted_hosts, any_address)
    plotly_file = f"plotly-{plotly.__version__}.js"
    app.server.add_url_rule(f"{app.config.routes_pathname_prefix}{plotly_file}", view_func=_serve_plotly)
    for page in PAGES:
        _register_page(page, app.get_relative_path(f"/{plotly_file}"))
    dash.register_page("not_found_404", path="/404", title="whybox", layout=not_found)
    app.layout = shell(PAGES)
    memory = MemoryStore()
    jobs, private_jobs = Jobs(open_view_cache()), Jobs(memory)
    app.server.extensions.update(jobs=jobs, private_jobs=private_jobs, own=own)
    _register_views(app, jobs, private_jobs)

    def forget() -> None:
        memory.forget_results()
        forget_tables()

    register_uploads(app.server, app.config.routes_pathname_prefix, forget)
    register_row_table(app)
    return app


def _register_page(page: Page, plotly_url: str) -> None:
    def layout(**query: str) -> list[Any]:
        opened = {"path": page.path, "scopes": SCOPES, "plotly": plotly_url}
        # The key makes React build each page afresh, without what the browser's code drew in the last.
        return [
            dash.html.Div(page.layout(), key=page.path, id=f"page-{page.path}"),
            dcc.Store(id="page", data=opened),
        ]

    dash.register_page(page.name, path=page.path, title=f"{page.name} · whybox", layout=layout)


def _register_views(app: Dash, shared_jobs: Jobs, private_jobs: Jobs) -> None:
    """A view for a visitor with data of their own stays in this app's memory, under a key of their own."""
    pages = {page.path: page for page in PAGES}

    @app.callback(Output("view-response", "data"), Input("view-request", "data"), prevent_initial_call=True)
    def serve_view(request: dict[str, Any]) -> Any:
        visitor = current_visitor()
        jobs = private_jobs if visitor.is_private else shared_jobs
        if request.get("cancel"):
            jobs.leave(request["viewer"])
            return dash.no_update
        page, query = pages[request["path"]], Query(request["search"], visitor)
        asked = [code_version(), page.path, sorted(query.values.items()), visitor.fingerprint()]
        key = digest(orjson.dumps(asked))
        status = jobs.poll(key, lambda publish: page.render(query, publish), request["viewer"])
        held = set(request["have"])
        response = {
            "ticket": request["ticket"],
            "state": status.state,
            "done": status.done,
            "doing": status.doing,
            "digests": {name: key for name, (key, _) in status.pieces.items()},
            "bodies": {key: body.decode() for key, body in status.pieces.values() if key not in held},
        }
        # As one string, which Dash passes on without walking through it.
        return orjson.dumps(response).decode()

    # Only a callback with an output runs when its input first appears.
    app.clientside_callback(
        ClientsideFunction("whybox", "opened"), Output("page", "clear_data"), Input("page", "data")
    )
    for function, source in {
        "received": Input("view-response", "data"),
        "controlled": Input({"param": ALL, "key": ALL, "mode": ALL}, "value"),
    }.items():
        app.clientside_callback(ClientsideFunction("whybox", function), source)


def _serve_plotly() -> flask.Response:
    headers = {"Content-Encoding": "gzip", "Cache-Control": "max-age=31536000, immutable"}
    return flask.Response(_zipped_plotly(), mimetype="text/javascript", headers=headers)


@cache
def _zipped_plotly() -> bytes:
    return gzip.compress((files("plotly") / "package_data" / "plotly.min.js").read_bytes(), 4)
