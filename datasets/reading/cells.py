"""The ways in which people write that a value is missing."""

from typing import Any

import numpy as np
import pandas as pd

#: Text in Arrow with NaN for a blank, which pandas 3 calls "str".
TEXT: Any = (
    "string[pyarrow_numpy]" if pd.__version__.startswith("2.2.") else pd.StringDtype("pyarrow", np.nan)
)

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


def plain_text(values: "pd.Series[Any]") -> "pd.Series[Any]":
    """Text in the type that `pandas.read_csv` gives it, which is what a user's model was fitted on."""
    return values.astype(object) if values.dtype == TEXT and pd.__version__.startswith("2.") else values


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
