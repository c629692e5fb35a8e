"""Takes a page's view from its job to the browser."""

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

VIEW_PATH = "/view"


def register_views(app: Dash) -> None:
    pages = {page.path: page for page in PAGES}
    server: flask.Flask = app.server

    # Not a Dash callback, whose trip through React's store would cost a drag its frames.
    @server.post(f"{app.config.routes_pathname_prefix}{VIEW_PATH[1:]}")
    def serve_view() -> flask.Response:
        # JSON only, which another site's page cannot send.
        match flask.request.get_json():
            case {"viewer": str(viewer), "cancel": True}:
                jobs_for(current_visitor()).leave(viewer)
                return flask.Response(status=204)
            case {"viewer": str(viewer), "path": str(path), "search": str(search), "have": list(have)}:
                page = pages.get(path) or flask.abort(404)
                status = _poll(page, Query(search, current_visitor()), viewer)
                return flask.Response(_news(status, set(map(str, have))), mimetype="application/json")
            case _:
                return flask.Response("That is not a request for a view.", 400, mimetype="text/plain")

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
    controls = Input({"param": ALL, "key": ALL, "mode": ALL}, "value")
    app.clientside_callback(ClientsideFunction("whybox", "controlled"), controls)


def jobs_for(visitor: Visitor) -> Jobs:
    """What is drawn for a visitor with data of their own stays in this process's memory."""
    jobs: Jobs = flask.current_app.extensions["private_jobs" if visitor.is_private else "jobs"]
    return jobs


def request_key(path: str, query: Query) -> str:
    """Equal for requests with the same answer, and never for two browsers that have uploads."""
    asked = [code_version(), path, sorted(query.values.items()), query.visitor.fingerprint()]
    return digest(orjson.dumps([*asked, lessons_version(path, query)]))


def _news(status: Status, held: set[str]) -> bytes:
    """Every piece's digest, and the JSON of those that the browser lacks."""
    return orjson.dumps(
        {
            "state": status.state,
            "done": status.done,
            "doing": status.doing,
            "digests": {name: key for name, (key, _) in status.pieces.items()},
            "bodies": {key: body.decode() for key, body in status.pieces.values() if key not in held},
        }
    )


def _poll(page: Page, query: Query, viewer: str, patience: float = 0.4) -> Status:
    key = request_key(page.path, query)
    return jobs_for(query.visitor).poll(key, lambda publish: page.render(query, publish), viewer, patience)
