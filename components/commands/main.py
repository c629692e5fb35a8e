"""Picks the command, and turns its errors into a line on stderr and a status."""

import io
import os
import sys
from collections.abc import Callable, Sequence

from ...datasets.reading.options import AmbiguityError
from ...explainers.errors import WhyboxError
from . import dashboard, explain
from .inputs import flag_for

#: By the first argument. Anything else starts the dashboard.
COMMANDS: dict[str, Callable[[Sequence[str]], None]] = {"explain": explain.run}


def run(arguments: Sequence[str]) -> None:
    for stream in (sys.stdout, sys.stderr):
        # Windows gives a file or a pipe its legacy code page, which has no ≤ and few of the world's letters.
        if isinstance(stream, io.TextIOWrapper) and not stream.isatty():
            stream.reconfigure(encoding="utf-8", errors=stream.errors)
    try:
        if arguments and arguments[0] in COMMANDS:
            COMMANDS[arguments[0]](arguments[1:])
        else:
            dashboard.run(arguments)
        sys.stdout.flush()
    except AmbiguityError as error:
        flags = [f"{flag_for(error.option, value)} for {reading}" for reading, value in error.choices.items()]
        sys.exit(f"whybox: {error.question} Add {', or '.join(flags)}.")
    except WhyboxError as error:
        sys.exit(f"whybox: {error}".replace(" with output=", " with --output"))
    except KeyboardInterrupt:
        sys.exit(130)
    except BrokenPipeError:
        # The reader, such as `head`, has had enough; without this, Python complains again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(141)
