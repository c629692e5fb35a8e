"""Takes a page's view from its job to the browser."""

from typing import Any

import dash
import flask
import orjson
from dash import ALL, ClientsideFunction, Dash, Input, Output

from .jobs import Jobs, Status
from .lessons.library import lessons_version
from .own.visitor import Visitor, current_visitor
from .page import Page
from .pages.registry import PAGES
from .query import Query
from .store import code_version
from .view import digest


def register_views(app: Dash) -> None:
    pages = {page.path: page for page in PAGES}
    server: flask.Flask = app.server

    @app.callback(Output("view-response", "data"), Input("view-request", "data"), prevent_initial_call=True)
    def serve_view(request: dict[str, Any]) -> Any:
        visitor = current_visitor()
        if request.get("cancel"):
            jobs_for(visitor).leave(request["viewer"])
            return dash.no_update
        status = _poll(pages[request["path"]], Query(request["search"], visitor), request["viewer"])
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

    @server.after_request
    def start_early(response: flask.Response) -> flask.Response:
        """The browser takes a second or two to start the app. The view can be ready by then."""
        request = flask.request
        page = pages.get("/" + request.path.removeprefix(app.config.routes_pathname_prefix))
        if page and response.status_code == 200 and request.accept_mimetypes.best == "text/html":
            query = Query(request.query_string.decode(errors="replace"), current_visitor())
            _poll(page, query, viewer=request.full_path, patience=0)
        return response

    # Only a callback with an output runs when its input first appears.
    app.clientside_callback(
        ClientsideFunction("whybox", "opened"), Output("page", "clear_data"), Input("page", "data")
    )
    for function, source in {
        "received": Input("view-response", "data"),
        "controlled": Input({"param": ALL, "key": ALL, "mode": ALL}, "value"),
    }.items():
        app.clientside_callback(ClientsideFunction("whybox", function), source)


def jobs_for(visitor: Visitor) -> Jobs:
    """What is drawn for a visitor with data of their own stays in this process's memory."""
    jobs: Jobs = flask.current_app.extensions["private_jobs" if visitor.is_private else "jobs"]
    return jobs


def request_key(path: str, query: Query) -> str:
    """Equal for requests with the same answer, and never for two browsers that have uploads."""
    asked = [code_version(), path, sorted(query.values.items()), query.visitor.fingerprint()]
    return digest(orjson.dumps([*asked, lessons_version(path, query)]))


def _poll(page: Page, query: Query, viewer: str, patience: float = 0.4) -> Status:
    key = request_key(page.path, query)
    return jobs_for(query.visitor).poll(key, lambda publish: page.render(query, publish), viewer, patience)
