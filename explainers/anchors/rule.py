"""A rule: the one object that is printed, drawn and scored."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Bools, Floats, Row, Table
from ..dates import date_text
from ..errors import InputError
from ..features import Feature
from ..result import INTERNAL, plain
from ..schema import Schema
from .condition import Condition

__all__ = ["Condition", "Rule"]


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
            condition.require_kind(schema.features[index])
            inside &= condition.mask(codes[:, index], schema.features[index])
        return inside

    def to_dict(self) -> dict[str, dict[str, Any]]:
        """For JSON: `{"age": {"low": 30, "high": None}, "sex": {"categories": ["F"], "missing": True}}`."""
        entries = {}
        for each in self.conditions:
            bounds = {"low": _written(each.low), "high": _written(each.high)}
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
    condition.require_kind(feature)
    if feature.is_date and condition.is_bounded:
        # In the column's own time zone.
        return Condition.of_codes(feature, *condition.codes(feature), condition.missing)
    return condition


def _written(bound: Any) -> Any:
    if not isinstance(bound, pd.Timestamp):
        return bound
    return bound.isoformat() if bound.tz else date_text(bound)
