"""Turns a table of numbers, dates, text and blanks into the matrix that an estimator takes.

Explainers call a model dozens of times, often on a few rows, so this does by hand in a fraction of a
millisecond what takes a ColumnTransformer several.
"""

from collections.abc import Iterable, Mapping
from typing import Any, ClassVar, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..explainers.arrays import Floats, Ints
from ..explainers.features import Feature

#: "scaled": standardised numbers, and a 0/1 column for each category.
#: "ordinal", for trees: numbers as they are, and one column that ranks the categories by their mean target.
Encoding = Literal["scaled", "ordinal"]

#: A column's rarer values, like any that training never saw, count as one category.
MOST_CATEGORIES = 250
#: So do those past the commonest few, where all of them together have under this share of the rows.
FEW_CATEGORIES, RARE_SHARE = 20, 0.02
LARGEST = 1e30


class Encoder:
    """A blank number becomes the median, flagged in a column of its own; a blank in text is a category."""

    def __init__(self, table: pd.DataFrame, targets: NDArray[Any], encoding: Encoding) -> None:
        self._columns: list[_Number | _Category | _Date] = []
        for name, column in table.items():
            feature = Feature.of(str(name), column)
            if feature.is_categorical:
                self._columns.append(_Category(column, own_categories(column), targets, encoding))
            elif feature.is_date:
                self._columns.append(_Date(feature, column, targets, encoding))
            else:
                self._columns.append(_Number(feature, column, encoding))
        self.width = sum(column.width for column in self._columns)

    def __call__(self, table: pd.DataFrame) -> Floats:
        """Shape (rows, `width`). The table's columns must be in the training order."""
        # Column-major, as it is written a column at a time.
        inputs = np.zeros((len(table), self.width), order="F")
        start = 0
        for column, (_, values) in zip(self._columns, table.items(), strict=True):
            column.write(values, inputs[:, start : start + column.width])
            start += column.width
        return inputs


def own_categories(column: "pd.Series[Any]") -> list[Any]:
    """The values that the model can tell apart, the commonest first."""
    counts = column.value_counts()
    few = counts.iloc[FEW_CATEGORIES:].sum() < RARE_SHARE * len(column)
    # A value seen once, such as a name, would only let the model memorise its row.
    return list(counts[counts > 1].index[: FEW_CATEGORIES if few else MOST_CATEGORIES])


class _Number:
    def __init__(self, feature: Feature, column: "pd.Series[Any]", encoding: Encoding) -> None:
        self._feature = feature
        values = feature.encode(column)
        known = values[~np.isnan(values)]
        self.width = 1 if len(known) == len(values) else 2
        known = known if len(known) else np.zeros(1)
        self._median = float(np.median(known))
        self._centre = float(known.mean()) if encoding == "scaled" else 0.0
        self._scale = float(known.std()) if encoding == "scaled" and np.ptp(known) else 1.0

    def write(self, column: "pd.Series[Any]", out: Floats) -> None:
        is_plain = column.dtype.kind in "fiu"
        values = column.to_numpy(dtype=float, na_value=np.nan) if is_plain else self._feature.encode(column)
        blank = np.isnan(values)
        scaled = (np.where(blank, self._median, values) - self._centre) / self._scale
        # Trees compare in single precision, where a larger number would be infinite.
        np.clip(scaled, -LARGEST, LARGEST, out=out[:, 0])
        if self.width == 2:
            out[:, 1] = blank


class _Category:
    """Values are numbered by frequency; the two numbers after theirs stand for "other" and for a blank."""

    def __init__(
        self, column: "pd.Series[Any]", common: list[Any], targets: NDArray[Any], encoding: Encoding
    ) -> None:
        self._number_of = {value: number for number, value in enumerate(common)}
        numbers = self._numbers(column)
        seen = np.bincount(numbers, minlength=len(common) + 2)
        self._ranks: Floats | None = None
        if encoding == "ordinal":
            # One imagined row at the overall mean puts what was never seen in the middle.
            means = (np.bincount(numbers, targets, len(seen)) + targets.mean()) / (seen + 1)
            self._ranks = means.argsort(kind="stable").argsort().astype(float)
        self.width = 1 if encoding == "ordinal" else int(np.count_nonzero(seen))
        self._is_seen = seen > 0
        self._position = np.maximum(np.cumsum(self._is_seen) - 1, 0)

    def write(self, column: "pd.Series[Any]", out: Floats) -> None:
        numbers = self._numbers(column)
        if self._ranks is not None:
            out[:, 0] = self._ranks[numbers]
        else:
            out[np.arange(len(out)), self._position[numbers]] = self._is_seen[numbers]

    def _numbers(self, column: "pd.Series[Any]") -> Ints:
        other = len(self._number_of)
        return look_up(column, self._number_of, unknown=other, blank=other + 1)


class _Date:
    """The moment itself, and its place in each cycle that the table goes through more than once."""

    #: In days, by the attribute of a date that gives its place.
    CYCLES: ClassVar = {"month": 366, "day_of_week": 7, "hour": 1}

    def __init__(
        self, feature: Feature, column: "pd.Series[Any]", targets: NDArray[Any], encoding: Encoding
    ) -> None:
        self._feature, self._moment = feature, _Number(feature, column, encoding)
        days = feature.encode(column)
        dates, span = feature.dates(days), pd.Series(days).max() - pd.Series(days).min()
        self._cycles = {}
        for part, length in self.CYCLES.items():
            places = pd.Series(getattr(dates, part))
            if span > length and places.nunique() > 1:
                self._cycles[part] = _Category(places, own_categories(places), targets, encoding)
        self.width = self._moment.width + sum(cycle.width for cycle in self._cycles.values())

    def write(self, column: "pd.Series[Any]", out: Floats) -> None:
        days = self._feature.encode(column)
        dates, start = self._feature.dates(days), self._moment.width
        self._moment.write(pd.Series(days), out[:, :start])
        for part, cycle in self._cycles.items():
            cycle.write(pd.Series(getattr(dates, part)), out[:, start : start + cycle.width])
            start += cycle.width


def look_up(column: "pd.Series[Any]", number_of: Mapping[Any, int], *, unknown: int, blank: int) -> Ints:
    """Each value's number, at the cost of one dictionary look-up for each distinct value."""
    array = column.array
    codes, values = (
        (array.codes, array.categories) if isinstance(array, pd.Categorical) else column.factorize()
    )
    numbers = [number_of.get(value, unknown) for value in values.tolist()]
    # A blank's code is -1, which picks the last.
    return np.asarray(np.take([*numbers, blank], codes), dtype=np.intp)


def class_positions(labels: "pd.Series[Any]", classes: Iterable[Any]) -> Ints:
    """Each label's position in `classes`; -1 for a blank or any other value."""
    return look_up(labels, {label: position for position, label in enumerate(classes)}, unknown=-1, blank=-1)
