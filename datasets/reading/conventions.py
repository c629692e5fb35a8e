"""How one file writes its numbers and dates. The reader and a corrected type both go by it."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pandas as pd

from .dates import parse_dates
from .numbers import parse_numbers
from .options import AmbiguityError, ReadOptions
from .wording import shown


@dataclass
class Conventions:
    #: None for a workbook.
    separator: str | None = ","
    decimal: str | None = None
    day_first: bool | None = None
    dates: bool = True
    #: The decimal marks of the columns that leave no doubt.
    marks_seen: str = ""

    @classmethod
    def of(cls, options: ReadOptions, separator: str | None) -> "Conventions":
        return cls(separator, options.decimal, options.day_first, options.dates)

    def attached(self, table: pd.DataFrame) -> pd.DataFrame:
        """In `attrs`, which follow a table through slicing. Plain values, as pandas saves them as JSON."""
        table.attrs["whybox"] = asdict(self)
        return table

    @classmethod
    def behind(cls, table: pd.DataFrame) -> "Conventions":
        return cls(**table.attrs.get("whybox", {}))

    def decimal_mark(self, cells: "pd.Series[str]") -> str:
        """Of a column like 1.234, which fits either, going by the rest of the file."""
        example = cells[cells.str.contains(r"[.,]", na=False)].iloc[:1]
        if example.empty:
            return "."
        has_points = "." in example.iloc[0]
        if has_points and self.separator is None:
            return "."
        if len(set(self.marks_seen)) == 1:
            return self.marks_seen[0]
        # Semicolons are how a country with decimal commas saves a table. Elsewhere 1.234 is what it seems.
        if has_points and self.separator != ";":
            return "."
        choices = {str(parse_numbers(example, mark).iloc[0]): mark for mark in ".,"}
        raise _doubt(example, "decimal", choices)

    def date_readings(self, cells: "pd.Series[str]") -> "dict[bool, pd.Series[Any]]":
        """By whether the day comes first: the orders in which most cells are dates."""
        orders = [True, False] if self.day_first is None else [self.day_first]
        readings = {day_first: parse_dates(cells, day_first) for day_first in orders}
        most = max(dates.count() for dates in readings.values())
        return {order: dates for order, dates in readings.items() if dates.count() == most}


def agreed_dates(cells: "pd.Series[str]", readings: "dict[bool, pd.Series[Any]]") -> "pd.Series[Any]":
    first, *others = readings.values()
    if others and not first.equals(others[0]):
        differs = (first != others[0]) & first.notna()
        row = int(np.argmax(differs.astype(int) + (differs & others[0].notna())))
        choices = {
            f"{dates.iloc[row]:%d %B %Y}".lstrip("0") if pd.notna(dates.iloc[row]) else "no date": order
            for order, dates in readings.items()
        }
        raise _doubt(cells.iloc[[row]], "day_first", choices)
    return first


def place(cells: "pd.Series[str]") -> str:
    """Of the first cell. The reader's columns are indexed by line, and a table's by row."""
    where = f"{cells.index.name or 'Row'} {cells.index[0]:,}"
    return f"{where} has {shown(cells.iloc[0])} in column {shown(cells.name)}"


def _doubt(example: "pd.Series[str]", option: str, choices: dict[str, Any]) -> AmbiguityError:
    return AmbiguityError(f"{place(example)}, which could be {' or '.join(choices)}.", option, choices)
