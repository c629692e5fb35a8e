"""Serves the dashboard with waitress."""

import errno
import gc
import importlib
import ipaddress
import logging
import socket
import threading
import time
import webbrowser
from contextlib import suppress
from typing import Any

import flask
from threadpoolctl import threadpool_limits
from waitress import wasyncore
from waitress.server import create_server

from ..datasets.image_scenario import ImageScenario
from ..datasets.reading.limits import LIMITS
from ..datasets.scenario import Scenario
from ..explainers.errors import InputError
from .dashboard import create_app
from .hosts import LOOPBACK_NAMES


def serve(host: str, port: int, open_browser: bool, own: Scenario | None = None) -> None:
    """Serve until interrupted. Port 0 takes any free port. Every page opens on `own`, if it is given."""
    dashboard = Dashboard(host, port, own)
    dashboard.announce(open_browser)
    _tune_the_process()
    dashboard.run()


def wsgi_app() -> flask.Flask:
    """For another server, such as gunicorn. It answers to any IP address and the names in WHYBOX_HOSTS."""
    server: flask.Flask = create_app(any_address=True).server
    # With gunicorn's --preload, workers share whatever is imported here.
    importlib.import_module("whybox.datasets.presets")
    _tune_the_process()
    return server


def _tune_the_process() -> None:
    """Only for a process that is whybox's own: `show` runs in the user's."""
    # BLAS's threads spin while they wait for each other, which starves the other requests.
    threadpool_limits(1, "blas")
    # A full collection would otherwise walk every imported module, and stall all requests while it does.
    gc.freeze()


class Dashboard:
    """A server that listens at `url`, and answers once it is run or started."""

    def __init__(
        self, host: str, port: int, own: Scenario | ImageScenario | None = None, *, any_name: bool = False
    ) -> None:
        listener = _listen(host, port)
        address, port = listener.getsockname()[:2]
        bound, machine = ipaddress.ip_address(address), socket.gethostname()
        names = [*LOOPBACK_NAMES, host, *([] if bound.is_loopback else [machine, f"{machine}.local"])]
        self._app = create_app(None if any_name else names, own, any_address=not bound.is_loopback)
        # Polls wait in a request thread, so a queue is normal. The default of 100 connections fails a class.
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        self._channels: dict[int, Any] = {}
        self._server: Any = create_server(
            self._app.server,
            self._channels,
            sockets=[listener],
            threads=48,
            connection_limit=1000,
            asyncore_use_poll=True,
            # Refused on its headers: waitress would otherwise spool a whole body before the app saw it.
            max_request_body_size=LIMITS.file_bytes + 1,
            # A larger response is spooled to disk, which may be full.
            outbuf_overflow=16 * 2**20,
        )
        self._thread = threading.Thread(target=self._answer, name="whybox", daemon=True)
        name = "127.0.0.1" if bound.is_unspecified else f"[{host}]" if ":" in host else host
        first_page = "images" * isinstance(own, ImageScenario)
        self.url = f"http://{name}:{port}{self._app.config.routes_pathname_prefix}{first_page}"

    def __repr__(self) -> str:
        return f"<whybox at {self.url}>" if self._channels else "<whybox, closed>"

    def announce(self, open_browser: bool) -> None:
        print(f"whybox is at {self.url} (Ctrl-C stops it)", flush=True)
        if open_browser:
            threading.Thread(target=webbrowser.open, args=[self.url], daemon=True).start()

    def run(self) -> None:
        """Answer until Ctrl-C."""
        # In another thread, because an interrupt inside waitress can leave one of its locks held for ever.
        self.start()
        with suppress(KeyboardInterrupt):
            while self._thread.is_alive():
                time.sleep(0.5)
        self.close()

    def _answer(self) -> None:
        try:
            self._server.run()
        finally:
            for name in ("jobs", "private_jobs"):
                self._app.server.extensions[name].close()
            wasyncore.close_all(self._channels)

    def start(self) -> None:
        """Answer in the background, until `close` or the end of the process."""
        self._thread.start()

    def close(self) -> None:
        if self._thread.is_alive():
            self._server.task_dispatcher.shutdown()
            # Run in the server's own thread, whose loop ends when it has nothing left to watch.
            self._server.trigger.pull_trigger(lambda: wasyncore.close_all(self._channels))
            self._thread.join()


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            raise InputError(
                f"Port {port} is in use. Stop what holds it, or choose another with --port."
            ) from error
        raise InputError(f"Cannot listen on {host}, port {port}: {error}.") from error
