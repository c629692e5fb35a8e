"""The `whybox` command."""

import argparse
import sys

from whybox import WhyboxError


def main() -> None:
    parser = argparse.ArgumentParser(prog="whybox", description="See why a model made a prediction.")
    parser.add_argument(
        "--host", default="127.0.0.1", help="address to listen on (default: this machine only)"
    )
    parser.add_argument("--port", type=int, default=8050, help="port to listen on (default: %(default)s)")
    parser.add_argument("--no-browser", action="store_true", help="do not open a browser")
    arguments = parser.parse_args()

    # Imported late, so that --help answers at once.
    from whybox.components.server import serve

    try:
        serve(arguments.host, arguments.port, not arguments.no_browser)
    except WhyboxError as error:
        sys.exit(f"whybox: {error}")


if __name__ == "__main__":
    main()
