"""Dates in the spellings that spreadsheets and people use."""

from datetime import datetime
from typing import Any

import pandas as pd

DAY, TIME = r"\d{4}-\d\d-\d\d", r"[T ]\d\d:\d\d(:\d\d(\.\d+)?)?"
#: Read apart, since pandas 2.2 lends a time's offset to the next that has none.
ISO = [f"{DAY}({TIME})?", rf"{DAY}{TIME} ?(Z|[-+]\d\d:?\d\d)"]
TIMES = ["", " %H:%M", " %H:%M:%S", " %H:%M:%S.%f", " %I:%M %p", " %I:%M:%S %p"]
DAY_FIRST = ["%d/%m/%Y", "%d.%m.%Y", "%d-%m-%Y", "%d/%m/%y", "%d.%m.%y", "%d-%m-%y"]
MONTH_FIRST = ["%m/%d/%Y", "%m-%d-%Y", "%m/%d/%y", "%m-%d-%y"]
UNMISTAKABLE = ["%Y/%m/%d", "%Y.%m.%d", "%Y-%m-%d", "%d-%b-%Y", "%d-%b-%y", "%d %b %Y", "%d %B %Y"]
UNMISTAKABLE += ["%b %d, %Y", "%B %d, %Y"]
#: A spelling is looked for in this many of a column's different values.
SAMPLE = 5


def parse_dates(cells: "pd.Series[str]", day_first: bool) -> "pd.Series[Any]":
    """NaT for a cell that is no date. Times with an offset are moved to UTC."""
    known = cells.dropna()
    sample = known.iloc[:1000].drop_duplicates().iloc[:SAMPLE]
    spellings = UNMISTAKABLE + (DAY_FIRST if day_first else MONTH_FIRST)
    layouts = [day + time for day in spellings for time in TIMES]
    dated = sample[sample.str.contains(r"\d[-/., ]+\w+[-/., ]+\d|\d, \d{4}")]
    used = [layout for layout in layouts if any(_reads(cell, layout) for cell in dated)]
    dates = pd.Series(pd.NaT, index=cells.index, dtype="datetime64[us]")
    for layout in [*ISO, *used] if len(dated) else []:
        left = known[dates[known.index].isna()]
        left = left[left.str.fullmatch(layout)] if layout in ISO else left
        read = pd.to_datetime(left, format="ISO8601" if layout in ISO else layout, errors="coerce", utc=True)
        dates[left.index] = read.dt.tz_localize(None).dt.as_unit("us")
    return dates


def _reads(cell: str, layout: str) -> bool:
    try:
        return datetime.strptime(cell, layout).year >= 1000
    except ValueError:
        return False
