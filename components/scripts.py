"""Sends the large scripts, each compressed once: a class asks for the same megabytes a hundred times."""

import gzip
import mimetypes
import threading
from functools import lru_cache
from importlib.resources import files

import flask
import plotly
from dash import Dash

PLOTLY_PATH = f"/plotly-{plotly.__version__}.js"

ASSET_TYPES = {
    ".mjs": "text/javascript",
    ".js": "text/javascript",
    ".css": "text/css",
    ".svg": "image/svg+xml",
}

_zipping = threading.Lock()


def register_scripts(app: Dash) -> None:
    server: flask.Flask = app.server
    prefix = app.config.routes_pathname_prefix
    # Windows takes these from its registry, where any program may have changed them. A browser refuses a
    # module or a style sheet of another type.
    for suffix, kind in ASSET_TYPES.items():
        mimetypes.add_type(kind, suffix)
    # What is left to Flask-Compress is new with each request, so speed matters more than size.
    server.config.update(COMPRESS_LEVEL=1)

    @server.get(prefix + PLOTLY_PATH.lstrip("/"))
    def plotly_script() -> flask.Response:
        script = (files("plotly") / "package_data" / "plotly.min.js").read_bytes()
        headers = {"Cache-Control": "max-age=31536000, immutable"}
        return flask.Response(script, mimetype="text/javascript", headers=headers)

    # Registered after Flask-Compress, so that it runs before it.
    @server.after_request
    def compress_once(response: flask.Response) -> flask.Response:
        request = flask.request
        is_library = request.path.startswith((f"{prefix}_dash-component-suites/", f"{prefix}plotly-"))
        if is_library and response.status_code == 200 and request.accept_encodings["gzip"]:
            with _zipping:
                response.set_data(_zipped(response.get_data()))
            response.content_encoding = "gzip"
        return response


@lru_cache(maxsize=32)
def _zipped(script: bytes) -> bytes:
    return gzip.compress(script, 5)
