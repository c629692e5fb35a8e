"""What one feature is, and how its values map to the floats that the algorithms work on.

A value's *code* is the number itself, a category's position in `categories`, or for a date or a duration its
days. Missing is NaN.
"""

import datetime
from collections.abc import Hashable
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any, Literal

import numpy as np
import pandas as pd
from pandas.api import types

from .arrays import Floats
from .dates import as_dates, date_text, to_dates, to_days
from .errors import InputError
from .formatting import format_number

Kind = Literal["numeric", "integer", "boolean", "category"]


@dataclass(frozen=True)
class Feature:
    name: str
    #: Dates with no time of day are "integer".
    kind: Kind
    categories: tuple[Hashable, ...] = ()
    is_date: bool = False
    timezone: datetime.tzinfo | None = None

    @property
    def is_categorical(self) -> bool:
        """True for booleans too: their categories are False and True."""
        return self.kind in ("boolean", "category")

    @classmethod
    def of(cls, name: str, column: "pd.Series[Any]", unordered: bool = False) -> "Feature":
        """With `unordered`, numbers are categories too."""
        if isinstance(column.dtype, pd.CategoricalDtype):
            return cls(name, "category", tuple(column.dtype.categories.tolist()))
        content = types.infer_dtype(column, skipna=True)
        if content == "boolean":
            return cls(name, "boolean", (False, True))
        if unordered:
            return cls(name, "category").admitting(column)
        if content in ("datetime64", "datetime", "date", "period"):
            dates = _dates(name, column).dropna()
            is_whole = dates.tz_localize(None).is_normalized
            return cls(name, "integer" if is_whole else "numeric", is_date=True, timezone=dates.tz)
        if content == "integer":
            return cls(name, "integer")
        if content in ("floating", "mixed-integer-float", "decimal", "timedelta64", "timedelta"):
            values = _numbers(name, column)
            # One blank makes pandas store whole numbers as floats, and an array has one dtype for all.
            is_whole = np.array_equal(values, np.round(values), equal_nan=True)
            return cls(name, "integer" if is_whole else "numeric")
        return cls(name, "category").admitting(column)

    def admitting(self, column: "pd.Series[Any]") -> "Feature":
        """This feature, with any new category in `column` appended so that existing codes keep."""
        if self.kind != "category":
            return self
        known = set(self.categories)
        try:
            new = [value for value in column.dropna().unique().tolist() if value not in known]
        except TypeError as error:
            raise InputError(f"Column {self.name!r} must hold one value in a cell, but: {error}.") from error
        if all(isinstance(value, Real) for value in new):
            new = sorted(int(each) if isinstance(each, float) and each.is_integer() else each for each in new)
        else:
            new.sort(key=str)
        return replace(self, categories=(*self.categories, *new)) if new else self

    def encode(self, column: "pd.Series[Any]") -> Floats:
        if self.is_categorical:
            positions, values = pd.factorize(column)
            code_of = {category: code for code, category in enumerate(self.categories)}
            for value in values:
                if value not in code_of:
                    raise InputError(f"Column {self.name!r} has no category {value!r}.")
            # factorize marks a blank with -1, which picks the NaN at the end.
            return np.array([*(code_of[value] for value in values), np.nan], dtype=float)[positions]
        if self.is_date:
            dates = _dates(self.name, column)
            dates = dates.tz_convert(self.timezone) if dates.tz else self._in_zone(dates)
            # Whole days go by the clock, since one that changes to summer time has 23 hours.
            return to_days(dates.tz_localize(None) if self.kind == "integer" else dates)
        codes = _numbers(self.name, column)
        if np.isinf(codes).any():
            raise InputError(f"Column {self.name!r} holds an infinite value. Replace it or leave it blank.")
        return codes

    def code(self, value: Any) -> float:
        """The code of one raw value. A date may be ISO text."""
        return float(self.encode(pd.Series([value]))[0])

    def dates(self, codes: Floats) -> pd.DatetimeIndex:
        dates = to_dates(codes)
        if self.timezone is None or self.kind == "integer":
            return self._in_zone(dates)
        return dates.tz_localize("UTC").tz_convert(self.timezone)

    def value(self, code: float) -> Any:
        """The raw value that a code stands for; None when missing."""
        if np.isnan(code):
            return None
        if self.is_categorical:
            return self.categories[int(code)]
        if self.is_date:
            return self.dates(np.array([code], dtype=float))[0]
        return int(code) if self.kind == "integer" and code == int(code) else float(code)

    def text(self, code: float) -> str:
        """A value as a person would write it."""
        value = self.value(code)
        if value is None:
            return "missing"
        if self.is_date:
            return date_text(value)
        # A whole number of four digits may be a year, which takes no separator.
        is_plain = self.is_categorical or (isinstance(value, int) and 0 <= value < 10_000)
        return str(value) if is_plain else format_number(value)

    def _in_zone(self, dates: pd.DatetimeIndex) -> pd.DatetimeIndex:
        summer = np.ones(len(dates), dtype=bool)
        return dates.tz_localize(self.timezone, ambiguous=summer, nonexistent="shift_forward")


def _dates(name: str, column: "pd.Series[Any]") -> pd.DatetimeIndex:
    try:
        return as_dates(column)
    except (TypeError, ValueError) as error:
        cause = str(error).split(". ")[0].splitlines()[0]
        raise InputError(f"Column {name!r} holds dates, such as 2024-03-01, but: {cause}.") from error


def _numbers(name: str, column: "pd.Series[Any]") -> Floats:
    if column.dtype.kind in "mMO" and not column.count():
        return np.full(len(column), np.nan)
    try:
        if column.dtype.kind in "mO" and types.infer_dtype(column).startswith("timedelta"):
            return to_days(pd.TimedeltaIndex(column))
        if column.dtype.kind == "M":
            raise TypeError("it was given a date")
        return column.to_numpy(dtype=float, na_value=np.nan)
    except (TypeError, ValueError) as error:
        raise InputError(f"Column {name!r} holds numbers, but: {error}.") from error
