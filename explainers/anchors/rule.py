"""A rule and its conditions: the one object that is printed, drawn and scored."""

import math
import sys
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from numbers import Real
from typing import Any

import numpy as np

from ..arrays import Bools, Floats, Row, Table
from ..errors import InputError
from ..features import Feature
from ..result import INTERNAL, plain
from ..schema import Schema


@dataclass(frozen=True)
class Condition:
    """`low < value <= high`, or, when `categories` is not None, `value in categories`.

    A blank passes only if `missing`. "Is missing", on any feature, is `categories=()` with `missing=True`.
    """

    feature: str
    low: float = -math.inf
    high: float = math.inf
    categories: tuple[Hashable, ...] | None = None
    missing: bool = False

    def __post_init__(self) -> None:
        for bound in (self.low, self.high):
            if not (
                isinstance(bound, float) or (isinstance(bound, Real) and abs(bound) <= sys.float_info.max)
            ):
                raise InputError(f"The bounds on {self.feature!r} must be numbers, not {bound!r}.")
        if not self.low < self.high:
            raise InputError(f"No value of {self.feature!r} is above {self.low} and at most {self.high}.")
        if self.categories is None:
            return
        if isinstance(self.categories, str | Mapping) or not isinstance(self.categories, Iterable):
            raise InputError(f"The categories of {self.feature!r} must be a list, not {self.categories!r}.")
        object.__setattr__(self, "categories", tuple(self.categories))
        if self.is_bounded:
            raise InputError(f"A condition on {self.feature!r} takes bounds or categories, not both.")
        if not self.categories and not self.missing:
            raise InputError(f"The condition on {self.feature!r} allows no category.")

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
        return self.low > -math.inf or self.high < math.inf

    def mask(self, codes: Floats, feature: Feature) -> Bools:
        """Which of one column's codes pass."""
        if self.categories is None:
            inside = (codes > self.low) & (codes <= self.high)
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
        low, high = min(self.low, other.low), max(self.high, other.high)
        return Condition(self.feature, low, high, categories, self.missing or other.missing)


@dataclass(frozen=True, eq=False)
class Rule:
    """Conditions that must all hold, at most one on a feature. With none, it covers everything.

    Two rules are equal if they have the same conditions, in any order.
    """

    conditions: tuple[Condition, ...] = ()
    #: How `covers` reads a table. Without one it goes by the table's own columns.
    schema: Schema | None = field(default=None, repr=False, metadata=INTERNAL)

    def __post_init__(self) -> None:
        object.__setattr__(self, "conditions", tuple(self.conditions))
        if len({condition.feature for condition in self.conditions}) < len(self.conditions):
            raise InputError(f"A rule takes one condition a feature, but got: {self}.")

    def __str__(self) -> str:
        return format(self)

    def __format__(self, spec: str) -> str:
        return " and ".join(self.texts(spec)) or "anything"

    def texts(self, spec: str = ",") -> list[str]:
        """Each condition as it reads between "and"s: in brackets if it has an "or"."""
        texts = [format(condition, spec) for condition in self.conditions]
        return [f"({text})" if " or " in text and texts[1:] else text for text in texts]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Rule) and set(self.conditions) == set(other.conditions)

    def __hash__(self) -> int:
        return hash(frozenset(self.conditions))

    def on(self, feature: str) -> Condition:
        """The condition on a feature; one that passes anything, if the rule has none."""
        for condition in self.conditions:
            if condition.feature == feature:
                return condition
        return Condition(feature, missing=True)

    def where(self, condition: Condition) -> "Rule":
        """This rule with `condition` in place of any on its feature. One that passes anything is left out."""
        if condition.missing and condition.categories is None and not condition.is_bounded:
            return self.without(condition.feature)
        by_feature = {each.feature: each for each in (*self.conditions, condition)}
        return Rule(tuple(by_feature.values()), self.schema)

    def without(self, feature: str) -> "Rule":
        return Rule(tuple(each for each in self.conditions if each.feature != feature), self.schema)

    def covers(self, data: Table | Row) -> Bools:
        """Which rows of a table, in raw units, meet the rule."""
        schema = self.schema.admitting(data) if self.schema else Schema.of(data)
        return self.mask(schema.encode(data), schema)

    def mask(self, codes: Floats, schema: Schema) -> Bools:
        """`covers` for rows that are already codes, shape (rows, features)."""
        inside = np.ones(len(codes), dtype=bool)
        for condition in self.conditions:
            index = schema.index(condition.feature)
            _require_kind(condition, schema.features[index])
            inside &= condition.mask(codes[:, index], schema.features[index])
        return inside

    def to_dict(self) -> dict[str, dict[str, Any]]:
        """For JSON: `{"age": {"low": 30, "high": None}, "sex": {"categories": ["F"], "missing": True}}`."""
        entries = {}
        for each in self.conditions:
            bounds = {"low": each.low, "high": each.high}
            entry: dict[str, Any] = bounds if each.categories is None else {"categories": each.categories}
            entries[each.feature] = plain(entry | {"missing": True} if each.missing else entry)
        return entries

    @classmethod
    def from_dict(cls, entries: object, schema: Schema) -> "Rule":
        """The reverse of `to_dict`. Anything malformed or unknown to `schema` raises `InputError`."""
        if not isinstance(entries, Mapping):
            raise InputError(f"A rule maps each feature to its condition, which {entries!r} does not.")
        rule = cls((), schema)
        for name, entry in entries.items():
            rule = rule.where(_read_condition(entry, schema.features[schema.index(name)]))
        return rule


def _read_condition(entry: object, feature: Feature) -> Condition:
    if not isinstance(entry, Mapping) or set(entry) - {"low", "high", "categories", "missing"}:
        raise InputError(f"The condition on {feature.name!r} takes low, high, categories and missing.")
    low, high, categories = entry.get("low"), entry.get("high"), entry.get("categories")
    if isinstance(categories, list | tuple):
        written = plain(feature.categories)
        if unknown := [each for each in categories if each not in written]:
            raise InputError(f"Column {feature.name!r} has no category {unknown[0]!r}.")
        categories = tuple(feature.categories[written.index(each)] for each in categories)
    low, high = -math.inf if low is None else low, math.inf if high is None else high
    condition = Condition(feature.name, low, high, categories, bool(entry.get("missing")))
    _require_kind(condition, feature)
    return condition


def _require_kind(condition: Condition, feature: Feature) -> None:
    if feature.is_categorical and condition.is_bounded:
        raise InputError(f"Column {feature.name!r} holds categories, so its condition cannot have bounds.")
    if not feature.is_categorical and condition.categories:
        raise InputError(f"Column {feature.name!r} holds numbers, so its condition cannot list categories.")


def _exact(bound: float, spec: str) -> str:
    """The shortest digits that read back as this very number. Four may be a year, so they stay together."""
    return f"{float(bound) + 0.0:{spec * (abs(bound) >= 10_000)}}".removesuffix(".0")
