"""The two-way map between a user's table and the matrix of codes, shape (rows, features)."""

import datetime
from collections import Counter
from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from .arrays import Floats, Row, Table
from .dates import to_durations
from .errors import InputError, quoted, require_columns
from .features import Feature
from .tables import as_frame, plain_table

#: The category of a one-hot row with no column set, as `drop_first` leaves it.
NONE_SET = "(none)"


@dataclass(frozen=True)
class Schema:
    features: tuple[Feature, ...]
    #: The model's columns in its order, with the dtypes that it is given.
    dtypes: Mapping[Hashable, Any]
    #: The dummy columns behind each feature that was declared one-hot.
    one_hot: Mapping[str, tuple[str, ...]]
    #: The dtype of the array that the model takes; None when it takes a frame.
    array_dtype: np.dtype[Any] | None
    #: For each column of objects, one of its values and its blank: an encoder tells None from NaN.
    objects: Mapping[str, tuple[Any, Any]] = field(default_factory=dict)
    #: The data's columns, which may be more than the model's and in another order. A bare row follows them.
    data_columns: tuple[str, ...] = ()

    @classmethod
    def of(
        cls,
        data: Table,
        one_hot: Mapping[str, Sequence[str]] | None = None,
        unordered: Collection[str] = (),
    ) -> "Schema":
        """The columns named in `unordered` are categories, even if they hold numbers."""
        data = plain_table(data)
        frame = as_frame(data)
        names = [str(column) for column in frame.columns]
        if repeated := [name for name, count in Counter(names).items() if count > 1]:
            raise InputError(f"More than one column is named {quoted(repeated)}. Rename them.")
        groups = {name: tuple(map(str, columns)) for name, columns in (one_hot or {}).items()}
        require_columns(names, [column for columns in groups.values() for column in columns], "one_hot names")
        array_dtype = None if isinstance(data, pd.DataFrame) else np.asarray(data).dtype
        bare = cls((), frame.dtypes.to_dict(), groups, array_dtype)
        columns = bare._feature_columns(frame)
        features = tuple(Feature.of(name, column, name in unordered) for name, column in columns.items())
        objects = {name: _examples(column) for name, column in columns.items() if column.dtype == object}
        return replace(bare, features=features, objects=objects)

    @property
    def names(self) -> list[str]:
        return [feature.name for feature in self.features]

    def index(self, name: str) -> int:
        require_columns(self.names, [name], "A setting names")
        return self.names.index(name)

    def admitting(self, rows: Table | Row) -> "Schema":
        """This schema, also knowing any category that only `rows` have."""
        if all(feature.kind != "category" for feature in self.features):
            return self
        columns = self._feature_columns(self._frame(rows))
        return replace(self, features=tuple(each.admitting(columns[each.name]) for each in self.features))

    def encode(self, rows: Table | Row) -> Floats:
        """Codes of a table, or of one row as a table of one. Labelled columns are matched by name."""
        frame = self._frame(rows)
        if self._all_numbers and all(_is_plain_number(dtype) for dtype in frame.dtypes):
            codes = np.ascontiguousarray(frame.to_numpy(dtype=float, copy=True))
            if not np.isinf(codes).any():
                return codes
        columns = self._feature_columns(frame)
        return np.column_stack([feature.encode(columns[feature.name]) for feature in self.features])

    def encode_row(self, row: Row) -> Floats:
        codes = self.encode(row)
        if len(codes) != 1:
            raise InputError(f"One row is explained at a time, but {len(codes):,} were given.")
        return codes.reshape(-1)

    def values(self, point: Floats) -> dict[str, Any]:
        """One encoded row in raw units, by feature."""
        return {each.name: each.value(code) for each, code in zip(self.features, point, strict=True)}

    def decode(self, codes: Floats) -> Table:
        """Rows in the type, column order and dtypes of the reference data."""
        if self.array_dtype is None:
            return self.to_frame(codes)
        if self._all_numbers and self.array_dtype.kind in "fiu":
            return _cast(codes, self.array_dtype)
        return self.to_frame(codes).to_numpy(dtype=object if self.array_dtype.kind == "O" else None)

    def to_frame(self, codes: Floats) -> pd.DataFrame:
        if self._all_numbers and all(dtype == np.float64 for dtype in self.dtypes.values()):
            return pd.DataFrame(codes, columns=self._columns.view(), copy=True)
        dtypes = {str(column): dtype for column, dtype in self.dtypes.items()}
        columns: dict[str, Any] = {}
        for feature, values in zip(self.features, codes.T, strict=True):
            if dummies := self.one_hot.get(feature.name):
                for dummy in dummies:
                    is_set = values == feature.categories.index(dummy)
                    columns[dummy] = pd.Series(is_set).astype(dtypes[dummy])
            elif feature.name in self.objects:
                columns[feature.name] = _objects(feature, values, *self.objects[feature.name])
            else:
                columns[feature.name] = _column(feature, values, dtypes[feature.name])
        return pd.DataFrame({column: columns[str(column)] for column in self.dtypes}, copy=False)

    @cached_property
    def _columns(self) -> "pd.Index[Any]":
        """Building an index takes longer than a small model takes to answer."""
        return pd.Index(list(self.dtypes))

    @cached_property
    def _all_numbers(self) -> bool:
        return not any(feature.is_categorical or feature.is_date for feature in self.features)

    def _frame(self, rows: Table | Row) -> pd.DataFrame:
        """`rows` with exactly the model's columns, in its order."""
        names, rows = [str(column) for column in self.dtypes], plain_table(rows)
        if isinstance(rows, pd.Series):
            rows = pd.DataFrame(rows.to_numpy()[None], columns=rows.index)
        elif isinstance(rows, Mapping):
            rows = pd.DataFrame([rows])
        if isinstance(rows, pd.DataFrame):
            given = [str(column) for column in rows.columns]
            if given == names:
                return rows
            unlabelled = isinstance(rows.columns, pd.RangeIndex) or self.array_dtype is not None
            if not unlabelled or set(names) <= set(given):
                require_columns(given, names, "The model needs")
                return rows.iloc[:, [given.index(name) for name in names]]
        # As objects, or a list that mixes numbers and text would become all text.
        values = np.atleast_2d(np.asarray(rows, dtype=object if isinstance(rows, list | tuple) else None))
        order = list(self.data_columns or names)
        if values.shape[1] != len(order):
            order = [name for name in order if name in names]
        if values.ndim != 2 or values.shape[1] != len(order):
            raise InputError(f"A row needs {len(names)} values, one per column; got shape {np.shape(rows)}.")
        return self._frame(pd.DataFrame(values, columns=order))

    def _feature_columns(self, frame: pd.DataFrame) -> dict[str, "pd.Series[Any]"]:
        frame = frame.set_axis([str(column) for column in frame.columns], axis=1)
        group_of = {dummy: name for name, dummies in self.one_hot.items() for dummy in dummies}
        columns = {}
        for column, values in frame.items():
            name = group_of.get(str(column))
            if name is None:
                columns[str(column)] = values
            elif name not in columns:
                columns[name] = _undummy(name, frame[list(self.one_hot[name])])
        return columns


def _is_plain_number(dtype: Any) -> bool:
    return isinstance(dtype, np.dtype) and dtype.kind in "fiu"


def _undummy(name: str, dummies: pd.DataFrame) -> "pd.Series[Any]":
    if not dummies.isin([0, 1]).all(axis=None) or (dummies.sum(axis=1) > 1).any():
        raise InputError(f"{name!r} is not one-hot: its columns must be 0 or 1, with at most one 1 in a row.")
    is_set = dummies.to_numpy(dtype=bool)
    positions = np.where(is_set.any(axis=1), is_set.argmax(axis=1), is_set.shape[1])
    levels = [*dummies.columns, *[NONE_SET] * (not is_set.any(axis=1).all())]
    return pd.Series(pd.Categorical.from_codes(positions, pd.Index(levels)))


def _cast(values: Floats, dtype: np.dtype[Any]) -> np.ndarray[Any, Any]:
    """A copy in `dtype`, unless that would change a value: 0.9 in an integer column must not become 0."""
    with np.errstate(invalid="ignore"):
        cast = values.astype(dtype)
    return cast if dtype.kind in "fO" or (cast == values).all() else values.copy()


def _column(feature: Feature, codes: Floats, dtype: Any) -> Any:
    if feature.is_date:
        dates = feature.dates(codes)
        is_period = isinstance(dtype, pd.PeriodDtype)
        return dates.to_period(dtype.freq) if is_period else dates.astype(dtype)
    if dtype.kind == "m":
        return to_durations(codes).astype(dtype)
    if not feature.is_categorical:
        if isinstance(dtype, np.dtype):
            return _cast(codes, dtype)
        fits = dtype.kind == "f" or not np.nan_to_num(codes % 1).any()
        return pd.Series(codes).astype(dtype if fits else "Float64")
    positions = np.where(np.isnan(codes), -1, codes).astype(np.intp)
    if isinstance(dtype, pd.CategoricalDtype):
        grown = len(feature.categories) > len(dtype.categories)
        dtype = pd.CategoricalDtype(list(feature.categories), dtype.ordered) if grown else dtype
        return pd.Series(pd.Categorical.from_codes(positions, dtype=dtype), copy=False)
    if isinstance(dtype, np.dtype) and dtype.kind in "fiu":
        return _cast(np.array([*feature.categories, np.nan])[positions], dtype)
    return pd.Series(pd.Series(feature.categories, dtype=dtype).array.take(positions, allow_fill=True))


def _examples(column: "pd.Series[Any]") -> tuple[Any, Any]:
    is_blank = column.isna().to_numpy()
    return column.iloc[is_blank.argmin()], column.iloc[is_blank.argmax()] if is_blank.any() else np.nan


def _objects(feature: Feature, codes: Floats, example: Any, blank: Any) -> "pd.Series[Any]":
    """Values of the type that `example` has."""
    is_blank = np.isnan(codes)
    known = codes[~is_blank]
    values = np.full(len(codes), blank, dtype=object)
    if feature.is_categorical:
        values[~is_blank] = np.fromiter(feature.categories, dtype=object)[known.astype(np.intp)]
    elif feature.is_date:
        dates = feature.dates(known)
        values[~is_blank] = dates.astype(object) if isinstance(example, datetime.datetime) else dates.date
    elif isinstance(example, datetime.timedelta):
        values[~is_blank] = to_durations(known).astype(object)
    elif isinstance(example, Decimal):
        values[~is_blank] = [Decimal(repr(each)) for each in known.tolist()]
    else:
        values[~is_blank] = _cast(known, np.dtype(int if isinstance(example, int | np.integer) else float))
    return pd.Series(values, dtype=object)
