"""The ways in which people write that a value is missing."""

import pandas as pd

SPREADSHEET_ERRORS = ["#N/A", "#DIV/0!", "#VALUE!", "#NUM!", "#REF!", "#NAME?", "#NULL!"]
#: Missing in any column.
MISSING = frozenset(
    ["", "?", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "<NA>", "\\N", *SPREADSHEET_ERRORS]
)
#: Missing among numbers or dates, in any case. Among words these may be answers.
MISSING_FIGURE = frozenset(
    [mark.lower() for mark in MISSING]
    + ["-", "--", "–", "—", ".", "..", "...", "none", "nil", "nat", "n.a.", "n.d.", "missing", "unknown"]
)


def is_blank(cell: str) -> bool:
    return cell.lower() in MISSING_FIGURE


def without_blank_figures(cells: "pd.Series[str]") -> "pd.Series[str]":
    return cells.mask(cells.str.lower().isin(MISSING_FIGURE))


def without_blank_words(cells: "pd.Series[str]") -> "pd.Series[str]":
    words = cells.mask(cells.isin(MISSING))
    codes = words.dropna().drop_duplicates()
    # Among two-letter codes, NA is Namibia or North America.
    if len(codes) > 2 and codes.str.fullmatch("[A-Z]{2}").all():
        return words.mask(cells == "NA", "NA")
    return words
