"""Serves the dashboard with waitress."""

import errno
import ipaddress
import logging
import socket
import threading
import webbrowser

from waitress.server import create_server

from ..explainers.errors import InputError
from .dashboard import LOOPBACK_NAMES, create_app


def serve(host: str, port: int, open_browser: bool) -> None:
    """Serve until interrupted. Port 0 takes any free port."""
    listener = _listen(host, port)
    address, port = listener.getsockname()[:2]
    bound = ipaddress.ip_address(address)
    # On loopback, refusing other names keeps web pages out; whoever opens it wider is reached by any name.
    app = create_app([*LOOPBACK_NAMES, host] if bound.is_loopback else None)
    # Polls wait in a request thread, so a queue is normal. The default of 100 connections fails a class.
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    server = create_server(
        app.server, sockets=[listener], threads=16, connection_limit=1000, asyncore_use_poll=True
    )
    name = "127.0.0.1" if bound.is_unspecified else f"[{host}]" if ":" in host else host
    url = f"http://{name}:{port}/"
    print(f"whybox is at {url} (Ctrl-C stops it)", flush=True)
    if open_browser:
        threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
    try:
        server.run()
    finally:
        app.server.extensions["jobs"].close()


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            raise InputError(
                f"Port {port} is in use. Stop what holds it, or choose another with --port."
            ) from error
        raise InputError(f"Cannot listen on {host}, port {port}: {error}.") from error
