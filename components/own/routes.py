"""How a browser sends and removes a table. Its bytes are kept as they came, and only ever read as a table."""

import secrets
from collections.abc import Callable
from pathlib import PurePath
from urllib.parse import unquote

import flask
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import ClientDisconnected

from ...datasets.reading.limits import LIMITS
from ...datasets.reading.table import SUFFIXES
from ...explainers.errors import InputError
from .recipe import holds_removed_upload
from .uploads import GONE, KEPT_DAYS, remove_old
from .visitor import COOKIE, browser_uploads

#: Another site's page cannot set a header, so requiring one keeps its forms out.
NAME_HEADER = "X-File-Name"
TOO_LARGE = f"The file is over the limit of {LIMITS.file_bytes / 1e6:,.0f} MB. Use a sample of it."
NOT_A_TABLE = (
    "Only a CSV, TSV, Excel or Parquet table can be uploaded. "
    "A model file can run code, so it is given on the command line, with --model."
)
NO_COOKIE = "Uploads need a cookie, which this browser did not keep. Open whybox in a tab of its own."


def register_uploads(server: flask.Flask, prefix: str, on_removal: Callable[[], None]) -> None:
    remove_old()

    @server.before_request
    def forget_the_removed() -> None:
        """Another worker may have removed an upload that this one has read, or it may have expired."""
        if holds_removed_upload():
            on_removal()

    @server.after_request
    def name_the_browser(response: flask.Response) -> flask.Response:
        if response.mimetype == "text/html" and response.status_code == 200:
            response.set_cookie(
                COOKIE,
                flask.request.cookies.get(COOKIE) or secrets.token_urlsafe(32),
                max_age=2 * KEPT_DAYS * 24 * 3600,
                # The browser then takes the page's folder: under a URL prefix, no other app gets it.
                path=None,
                httponly=True,
                samesite="Lax",
                secure=flask.request.is_secure,
            )
            response.headers["Cache-Control"] = "private, no-cache"
        return response

    @server.post(f"{prefix}uploads")
    def receive() -> ResponseReturnValue:
        request, uploads = flask.request, browser_uploads()
        if not uploads:
            return {"error": NO_COOKIE}, 403
        name, size = unquote(request.headers.get(NAME_HEADER, "")), request.content_length or 0
        if size > LIMITS.file_bytes:
            return {"error": TOO_LARGE}, 413
        request.max_content_length = LIMITS.file_bytes
        try:
            _require_table(name, size)
            return {"id": uploads.add(name, request.stream, size).id}, 201
        except InputError as error:
            return {"error": str(error)}, 400
        except ClientDisconnected:
            return {"error": "The upload was cut short. Send the file again."}, 400
        except OSError as error:
            return {"error": f"The server could not store the file: {error.strerror}."}, 507

    @server.delete(f"{prefix}uploads/<upload_id>")
    def remove(upload_id: str) -> ResponseReturnValue:
        uploads = browser_uploads()
        if not uploads or not uploads.remove(upload_id):
            return {"error": GONE}, 404
        on_removal()
        return {}


def _require_table(name: str, size: int) -> None:
    if PurePath(name).suffix.lower() not in SUFFIXES:
        raise InputError(NOT_A_TABLE)
    if not size:
        raise InputError("The file is empty.")
