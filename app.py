"""The `whybox` command."""

import sys
from typing import TYPE_CHECKING

from whybox.components.commands.main import run

if TYPE_CHECKING:
    from flask import Flask


def main() -> None:
    run(sys.argv[1:])


def wsgi() -> "Flask":
    """The dashboard for a WSGI server: `gunicorn 'whybox.app:wsgi()'`."""
    from whybox.components.server import wsgi_app

    return wsgi_app()


if __name__ == "__main__":
    main()
