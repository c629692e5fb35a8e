"""One condition of a rule: a range of numbers or dates, or a set of categories."""

import math
from collections.abc import Hashable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Bools, Floats
from ..dates import as_dates, date_text
from ..errors import InputError
from ..features import Feature


@dataclass(frozen=True)
class Condition:
    """`low < value <= high`, or, when `categories` is not None, `value in categories`.

    On a column of dates the bounds are Timestamps, and may be given as ISO text. An open end is infinite.
    A blank passes only if `missing`. "Is missing", on any feature, is `categories=()` with `missing=True`.
    """

    feature: str
    low: Any = -math.inf
    high: Any = math.inf
    categories: tuple[Hashable, ...] | None = None
    missing: bool = False

    def __post_init__(self) -> None:
        for side in ("low", "high"):
            if not isinstance(bound := getattr(self, side), float | pd.Timestamp):
                object.__setattr__(self, side, _checked(bound, self.feature))
        if not _place(self.low) < _place(self.high):
            low, high = _exact(self.low), _exact(self.high)
            raise InputError(f"No value of {self.feature!r} is above {low} and at most {high}.")
        if self.categories is None:
            return
        if isinstance(self.categories, str | Mapping) or not isinstance(self.categories, Iterable):
            raise InputError(f"The categories of {self.feature!r} must be a list, not {self.categories!r}.")
        object.__setattr__(self, "categories", tuple(self.categories))
        if self.is_bounded:
            raise InputError(f"A condition on {self.feature!r} takes bounds or categories, not both.")
        if not self.categories and not self.missing:
            raise InputError(f"The condition on {self.feature!r} allows no category.")

    @classmethod
    def of_codes(cls, feature: Feature, low: float, high: float, missing: bool = False) -> "Condition":
        """The reverse of `codes`."""
        if feature.is_date:
            low, high = (code if math.isinf(code) else feature.value(code) for code in (low, high))
        return cls(feature.name, low, high, missing=missing)

    def __str__(self) -> str:
        return format(self)

    def __format__(self, spec: str) -> str:
        """As for a number, "," separates thousands. Without it, a bound can be pasted into code."""
        if self.categories == ():
            return f"{self.feature} is missing"
        if self.categories is not None:
            names = [*map(str, self.categories), *["missing"] * self.missing]
            listed = " or ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
            return f"{self.feature} is {listed}"
        if not self.is_bounded:
            return f"{self.feature} is {'anything' if self.missing else 'not missing'}"
        if self.high == math.inf:
            text = f"{self.feature} > {_exact(self.low, spec)}"
        elif self.low == -math.inf:
            text = f"{self.feature} ≤ {_exact(self.high, spec)}"
        else:
            text = f"{_exact(self.low, spec)} < {self.feature} ≤ {_exact(self.high, spec)}"
        return f"{text} or missing" if self.missing else text

    @property
    def is_bounded(self) -> bool:
        return bool(self.low != -math.inf or self.high != math.inf)

    def codes(self, feature: Feature) -> tuple[float, float]:
        """The bounds, as they compare with the column's codes."""
        if feature.is_date:
            return _date_code(feature, self.low), _date_code(feature, self.high)
        return self.low, self.high

    def require_kind(self, feature: Feature) -> None:
        holds = "categories" if feature.is_categorical else "dates" if feature.is_date else "numbers"
        refusal = f"Column {feature.name!r} holds {holds}, so its condition cannot"
        if self.categories and not feature.is_categorical:
            raise InputError(f"{refusal} list categories.")
        if self.is_bounded and feature.is_categorical:
            raise InputError(f"{refusal} have bounds.")
        for bound in (self.low, self.high):
            if bound not in (-math.inf, math.inf) and isinstance(bound, pd.Timestamp) != feature.is_date:
                raise InputError(f"{refusal} have the bound {_exact(bound)}.")

    def mask(self, codes: Floats, feature: Feature) -> Bools:
        """Which of one column's codes pass."""
        if self.categories is None:
            low, high = self.codes(feature)
            inside = (codes > low) & (codes <= high)
            return inside | np.isnan(codes) if self.missing else inside
        if not self.categories:
            return np.isnan(codes)
        allowed = np.array([*(each in self.categories for each in feature.categories), self.missing])
        # fmin turns NaN into the last position.
        return allowed[np.fmin(codes, len(feature.categories)).astype(np.intp)]

    def union(self, other: "Condition") -> "Condition":
        """The tightest condition that passes all that either does. Both must have a value in common."""
        categories = None
        if self.categories is not None and other.categories is not None:
            categories = tuple(sorted(dict.fromkeys(self.categories + other.categories), key=str))
        low, high = min(self.low, other.low, key=_place), max(self.high, other.high, key=_place)
        return Condition(self.feature, low, high, categories, self.missing or other.missing)


def _checked(bound: Any, name: str) -> Any:
    with suppress(TypeError, ValueError, OverflowError, NotImplementedError):
        if isinstance(bound, Real):
            return float(bound)
        if not (dates := as_dates([bound])).hasnans:
            return dates[0]
    raise InputError(f"The bounds on {name!r} must be numbers, or dates like 2024-03-01, not {bound!r}.")


def _place(bound: Any) -> Any:
    """Orders dates, with or without a time zone, among the infinities."""
    return bound.timestamp() if isinstance(bound, pd.Timestamp) else bound


@lru_cache(maxsize=4096)
def _date_code(feature: Feature, bound: Any) -> float:
    return feature.code(bound) if isinstance(bound, pd.Timestamp) else float(bound)


def _exact(bound: Any, spec: str = "") -> str:
    """The shortest digits that read back as this very number. Four may be a year, so they stay together."""
    if isinstance(bound, pd.Timestamp):
        return date_text(bound)
    return f"{float(bound) + 0.0:{spec * (abs(bound) >= 10_000)}}".removesuffix(".0")
