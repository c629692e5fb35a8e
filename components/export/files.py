"""A view's numbers as CSV, JSON, a Python script and an HTML report."""

import csv
import io
import json
from collections.abc import Callable, Iterator
from typing import Any

from ...explainers.result import plain
from ..spreadsheet import as_text
from .record import Numbers
from .report import report


def as_csv(numbers: Numbers) -> str:
    """One number a line. The byte-order mark is how Excel knows UTF-8."""
    text = io.StringIO()
    # Quoted text stays in one cell where a spreadsheet also splits at semicolons.
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(["result", "item", "quantity", "value"])
    writer.writerows(map(_cell, line) for line in _lines(numbers) if plain(line[-1]) is not None)
    return "\ufeff" + text.getvalue()


def _lines(numbers: Numbers) -> Iterator[tuple[Any, ...]]:
    yield from (("about", "", name, value) for name, value in numbers.about.items())
    yield from (("point", feature, "value", value) for feature, value in numbers.point.items())
    for name, finding in numbers.findings.items():
        yield from ((name, "", quantity, value) for quantity, value in finding.summary.items())
        for item, row in {} if finding.table is None else finding.table.to_dict("index").items():
            yield from ((name, item, quantity, value) for quantity, value in row.items())


def _cell(value: Any) -> Any:
    value = plain(value)
    if isinstance(value, list):
        value = json.dumps(value, ensure_ascii=False)
    return as_text(value)


def as_json(numbers: Numbers) -> str:
    results = {name: finding.details for name, finding in numbers.findings.items()}
    whole = {"view": numbers.address, "about": numbers.about, "point": numbers.point, "results": results}
    return json.dumps(plain(whole), indent=2, ensure_ascii=False, allow_nan=False) + "\n"


def as_script(numbers: Numbers) -> str:
    return f'"""Reproduces a view of whybox\'s {numbers.page} page."""\n\n{numbers.script}'.rstrip() + "\n"


#: By file extension.
WRITERS: dict[str, Callable[[Numbers], str]] = {
    "csv": as_csv,
    "json": as_json,
    "py": as_script,
    "html": lambda numbers: report(numbers, as_script(numbers)),
}
