"""Refuses requests addressed to a foreign name, which is how a web page would reach a local server."""

import ipaddress
import os
import re
from collections.abc import Iterable

import flask

LOOPBACK_NAMES = ("127.0.0.1", "localhost", "[::1]")
REFUSAL = "whybox does not answer to this host name. Whoever runs it can list the name in WHYBOX_HOSTS."

_HOST = re.compile(r"(\[[0-9a-f:.]+\]|[a-z0-9._-]+)(:\d+)?")


def guard_hosts(server: flask.Flask, names: Iterable[str], any_address: bool) -> None:
    """`any_address` also admits every IP address: unlike a name, one cannot be pointed at another machine.

    Flask's own TRUSTED_HOSTS can express neither that nor [::1].
    """
    listed = (*names, *os.environ.get("WHYBOX_HOSTS", "").split(","))
    trusted = {name.strip().strip("[]").lower() for name in listed}

    @server.before_request
    def refuse_foreign_host() -> flask.Response | None:
        found = _HOST.fullmatch(flask.request.headers.get("Host", "").lower())
        if found and ((name := found[1].strip("[]")) in trusted or (any_address and _is_address(name))):
            return None
        return flask.Response(REFUSAL, 400, mimetype="text/plain")


def _is_address(name: str) -> bool:
    try:
        ipaddress.ip_address(name)
    except ValueError:
        return False
    return True
