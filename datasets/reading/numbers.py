"""Numbers as people write them: with either decimal mark, thousands marks, a currency or a per cent sign."""

import re
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

#: What groups digits besides the other decimal mark: spaces of three widths, and apostrophes.
GROUPERS = " \u00a0\u202f'’"
UNIT = "[%$€£¥]"
#: A postcode or an account number: as a number it would lose its zeros or its last digits.
CODE = r"(0\d{2,}|-?\d{19,})"
#: As a program writes a number, or a blank.
PLAIN = r"(-?(0|[1-9]\d{0,17})(\.\d+)?)?"


def _pattern(decimal: str) -> str:
    group = "[" + ("." if decimal == "," else ",") + GROUPERS + "]"
    point = re.escape(decimal)
    whole = rf"(\d+|[1-9]\d{{0,2}}({group}\d{{2,3}})*{group}\d{{3}})"
    digits = rf"({whole}({point}\d*)?|{point}\d+)([eE][-+]?\d+)?"
    amount = rf"({UNIT} ?-?)?{digits}([{GROUPERS[:3]}]?{UNIT})?"
    return rf"([-+−]?({amount}|[iI]nf|Infinity)|\({amount}\)|{amount}-)"


PATTERNS = {decimal: f"^{_pattern(decimal)}$" for decimal in ".,"}


def with_plain_digits(cells: "pd.Series[str]") -> "pd.Series[str]":
    """Numbers typed on an East Asian keyboard, in full width, become ASCII. Words are left as they are."""
    if pc.all(pc.string_is_ascii(pa.array(cells))).as_py():
        return cells
    wide = cells.str.fullmatch("[-+.,－＋．，0-9]*[０-９][-+.,－＋．，0-9０-９]*")
    return cells.mask(wide, cells[wide].str.normalize("NFKC"))


def fit(cells: "pd.Series[str]", decimal: str) -> "pd.Series[bool]":
    """Which cells are numbers, given this decimal mark."""
    # pandas would parse this long pattern in Python on every call, and let \d match any script's digits.
    fitting = pc.match_substring_regex(pa.array(cells), PATTERNS[decimal]).fill_null(False)
    return pd.Series(fitting.to_numpy(zero_copy_only=False), cells.index)


def parse_numbers(cells: "pd.Series[str]", decimal: str) -> "pd.Series[Any]":
    """Integers where all are written so and none is missing, else floats. Each cell must `fit` or be NaN."""
    if cells.str.contains(r"[^-\d.]|-$" if decimal == "." else r"[^-\d]|-$").any():
        cells = cells.str.replace("^[−(]", "-", regex=True).str.replace("^(.*)-$", r"-\1", regex=True)
        marks = ("." if decimal == "," else ",") + GROUPERS
        cells = cells.str.replace(rf"^\+|[){marks}]|{UNIT}", "", regex=True)
        cells = cells.str.replace(",", ".").str.replace("--", "")
    whole = r"-?\d{1,18}"
    is_whole = all(part.str.fullmatch(whole, na=False).all() for part in (cells.iloc[:100], cells))
    numbers = pa.array(cells).cast(pa.int64() if is_whole else pa.float64())
    return pd.Series(np.array(numbers), cells.index, name=cells.name)
