"""What the Export menu asks of the server: the files of a view's numbers, and a GIF from its frames."""

import threading
from collections.abc import Callable

import flask
from dash import Dash
from flask.typing import ResponseReturnValue

from ...explainers.errors import InputError, WhyboxError
from ..delivery import jobs_for, request_key
from ..own.visitor import current_visitor
from ..query import Query
from ..view import Pieces
from .files import WRITERS
from .gif import MOST_UPLOAD_BYTES, animate
from .numbers import gather

#: Another site's page cannot set a header, so requiring one keeps its forms out.
VIEWER_HEADER = "X-Viewer"
GIFS_AT_ONCE = 2
BUSY = "The server is busy. Try again in a moment."


def register_export(app: Dash) -> None:
    routes = flask.Blueprint("export", __name__, url_prefix=f"{app.config.routes_pathname_prefix}export")
    encoders = threading.BoundedSemaphore(GIFS_AT_ONCE)

    @routes.before_request
    def require_viewer() -> None:
        if not flask.request.headers.get(VIEWER_HEADER):
            raise InputError(f"The request lacks the header {VIEWER_HEADER}.")

    @routes.errorhandler(InputError)
    def refuse(error: InputError) -> ResponseReturnValue:
        return {"error": str(error)}, 400

    @routes.errorhandler(413)
    def refuse_size(error: Exception) -> ResponseReturnValue:
        return {"error": "That is too much to send. Try a smaller window."}, 413

    @routes.post("/gif")
    def gif() -> ResponseReturnValue:
        request = flask.request
        request.max_content_length = MOST_UPLOAD_BYTES
        if not encoders.acquire(timeout=2):
            return {"error": BUSY}, 503
        try:
            frames = [each.stream for each in request.files.getlist("frame")]
            return flask.Response(animate(frames, request.form.getlist("ms", int)), mimetype="image/gif")
        finally:
            encoders.release()

    routes.post("/numbers")(_numbers)
    app.server.register_blueprint(routes)


def _numbers() -> ResponseReturnValue:
    """Asked again for as long as it answers 202. One job writes every kind of file."""
    form, visitor = flask.request.form, current_visitor()
    path, kind, query = form.get("path", ""), form.get("kind", ""), Query(form.get("search", ""), visitor)
    if kind not in WRITERS:
        raise InputError(f"The kind of file must be one of {', '.join(WRITERS)}.")

    def write(publish: Callable[[Pieces], None]) -> Pieces:
        try:
            numbers = gather(path, query)
        except WhyboxError as error:
            return {"error": ("", str(error).encode())}
        return {name: ("", writer(numbers).encode()) for name, writer in WRITERS.items()}

    key = request_key(f"export {path}", query)
    status = jobs_for(visitor).poll(key, write, flask.request.headers[VIEWER_HEADER])
    if status.state == "working":
        return {"doing": status.doing}, 202
    if status.state != "done":
        return ({"error": BUSY}, 503) if status.state == "busy" else ({"error": status.doing}, 500)
    if "error" in status.pieces:
        raise InputError(status.pieces["error"][1].decode())
    # Never as HTML: the browser only saves it.
    return flask.Response(status.pieces[kind][1], mimetype="text/plain")
