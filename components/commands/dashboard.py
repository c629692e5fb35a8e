"""`whybox [TABLE]`: serves the dashboard."""

import argparse
from collections.abc import Sequence

from . import inputs


def run(words: Sequence[str]) -> None:
    parser = argparse.ArgumentParser(
        prog="whybox",
        usage="whybox [TABLE --target COLUMN] [--model FILE] [--host H] [--port P] [--no-browser] [options]",
        description="See why a model made a prediction. Without a table, opens on the built-in examples.",
        epilog="'whybox explain --help' tells how to print explanations for scripts.",
    )
    parser.add_argument(
        "--host", default="127.0.0.1", help="address to listen on (default: this machine only)"
    )
    parser.add_argument("--port", type=int, default=8050, help="port to listen on (default: %(default)s)")
    parser.add_argument("--no-browser", action="store_true", help="do not open a browser")
    parser.add_argument("--lessons", metavar="FOLDER", help="a folder of your own lessons, shown on /lessons")
    table_options = inputs.add_arguments(parser, optional=True)
    arguments = parser.parse_args(words)
    given = [each for each in table_options if getattr(arguments, each.dest) != each.default]
    if arguments.table is None and given:
        parser.error(f"{given[0].option_strings[0]} needs a TABLE")
    if arguments.lessons:
        from ..lessons.library import use_folder

        use_folder(arguments.lessons)
    own = None if arguments.table is None else inputs.load(arguments)

    # Imported late, so that --help and a mistake in a file's name are answered at once.
    from ..server import serve

    serve(arguments.host, arguments.port, not arguments.no_browser, own=own)
