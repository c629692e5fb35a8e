"""Dates and durations as days, so that they are ordered and measured like any number."""

import datetime
from typing import Any

import numpy as np
import pandas as pd

from .arrays import Floats

#: Days in a float are exact to the microsecond until 2149.
MICROSECONDS = 86_400_000_000


def as_dates(values: Any) -> pd.DatetimeIndex:
    """From timestamps, dates, periods or ISO text. pandas would take a number for nanoseconds."""
    values = pd.Index(values)
    if isinstance(values, pd.PeriodIndex):
        return values.to_timestamp()
    if values.dtype.kind == "M":
        return pd.DatetimeIndex(values)
    if any(isinstance(each, int | float | np.number) for each in values.dropna()):
        raise ValueError("a number is not a date")
    return pd.DatetimeIndex(pd.to_datetime(values.astype(object), format="ISO8601"))


def to_days(times: pd.DatetimeIndex | pd.TimedeltaIndex) -> Floats:
    """Since 1970: by the clock, or in UTC if `times` have a time zone."""
    counts = times.as_unit("us").to_numpy(dtype=f"{times.dtype.kind}8[us]").view(np.int64)
    whole, part = np.divmod(counts, MICROSECONDS)
    return np.where(times.isna(), np.nan, whole + part / MICROSECONDS)


def to_durations(days: Floats) -> pd.TimedeltaIndex:
    part, whole = np.modf(np.nan_to_num(days))
    count = whole.astype(np.int64) * MICROSECONDS + np.rint(part * MICROSECONDS).astype(np.int64)
    return pd.TimedeltaIndex(np.where(np.isnan(days), np.timedelta64("NaT", "us"), count.view("m8[us]")))


def to_dates(days: Floats) -> pd.DatetimeIndex:
    return pd.DatetimeIndex(to_durations(days).values.view("M8[us]"))


def date_text(moment: datetime.datetime) -> str:
    """ISO 8601, to the day, the minute or the second: whichever loses nothing."""
    if moment.time() == datetime.time():
        return moment.date().isoformat()
    precision = "auto" if moment.second or moment.microsecond else "minutes"
    return moment.replace(tzinfo=None).isoformat(" ", precision)
