"""What one feature is, and how its values map to the floats that the algorithms work on.

A value's *code* is the number itself, or a category's position in `categories`. Missing is NaN.
"""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
import pandas as pd
from pandas.api import types

from .arrays import Floats
from .errors import InputError
from .formatting import format_number

Kind = Literal["numeric", "integer", "boolean", "category"]


@dataclass(frozen=True)
class Feature:
    name: str
    kind: Kind
    categories: tuple[Hashable, ...] = ()

    @property
    def is_categorical(self) -> bool:
        """True for booleans too: their categories are False and True."""
        return self.kind in ("boolean", "category")

    @classmethod
    def of(cls, name: str, column: "pd.Series[Any]") -> "Feature":
        if isinstance(column.dtype, pd.CategoricalDtype):
            return cls(name, "category", tuple(column.dtype.categories.tolist()))
        content = types.infer_dtype(column, skipna=True)
        if content == "boolean":
            return cls(name, "boolean", (False, True))
        if content == "integer":
            return cls(name, "integer")
        if content in ("floating", "mixed-integer-float", "decimal"):
            values = column.to_numpy(dtype=float, na_value=np.nan)
            # One blank makes pandas store whole numbers as floats, and an array has one dtype for all.
            is_whole = np.array_equal(values, np.round(values), equal_nan=True)
            return cls(name, "integer" if is_whole else "numeric")
        return cls(name, "category").admitting(column)

    def admitting(self, column: "pd.Series[Any]") -> "Feature":
        """This feature, with any new category in `column` appended so that existing codes keep."""
        if self.kind != "category":
            return self
        known = set(self.categories)
        new = sorted((value for value in column.dropna().unique().tolist() if value not in known), key=str)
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
        try:
            codes: Floats = column.to_numpy(dtype=float, na_value=np.nan)
        except (TypeError, ValueError) as error:
            raise InputError(f"Column {self.name!r} holds numbers, but: {error}.") from error
        if np.isinf(codes).any():
            raise InputError(f"Column {self.name!r} holds an infinite value. Replace it or leave it blank.")
        return codes

    def value(self, code: float) -> Any:
        """The raw value that a code stands for; None when missing."""
        if np.isnan(code):
            return None
        if self.is_categorical:
            return self.categories[int(code)]
        return int(code) if self.kind == "integer" and code == int(code) else float(code)

    def text(self, code: float) -> str:
        """A value as a person would write it."""
        value = self.value(code)
        if value is None:
            return "missing"
        return format_number(value) if isinstance(value, float) else str(value)
