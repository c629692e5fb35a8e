"""Keeps users' text as text in a CSV file."""

from typing import Any

#: A spreadsheet runs a cell that starts with one of these, even after blanks, or in its full-width form.
FORMULA_STARTS = tuple("=+-@＝＋－＠")


def as_text(cell: Any) -> Any:
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(FORMULA_STARTS) else cell
