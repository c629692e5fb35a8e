"""The user's rule in the URL, in the shape that the editor's controls write.

`{"age": [30, null], "sex": ["F"], "sex or missing": ["yes"]}`: a feature has its bounds or its categories,
and an empty list lets no value in. A control may add a typed bound (`"age >": 35`, `"age ≤": 50`) or ask
for a new condition (`"+": "height"`). A date is ISO text.
"""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from ....explainers.anchors import Condition, Rule
from ....explainers.features import Feature
from ...axes import Axis
from ...query import Query, mapping_param
from ...subject import Subject, link_date, read_ordered

RULE = mapping_param("rule", "point")

OR_MISSING, ABOVE, AT_MOST, ADD = " or missing", " >", " ≤", "+"
#: A wall or a slider stops at round numbers, at least this many along its axis.
STOPS = 300


@dataclass(frozen=True)
class Range:
    """Where a feature's bounds may go."""

    axis: Axis
    digits: int
    #: A slider's ends, which stand for no bound.
    ends: tuple[float, float]
    #: The round bounds nearest to the point that still hold it; None where the point is blank.
    tightest: tuple[float, float] | None


@lru_cache(maxsize=256)
def range_of(subject: Subject, name: str) -> Range:
    index = subject.box.schema.index(name)
    value = float(subject.point[index])
    axis = Axis.of(subject.box.features[index], index, subject.scenario.codes[:, index], value)
    digits = 0 if axis.is_discrete else max(math.ceil(math.log10(STOPS / (axis.high - axis.start))), 0)

    def around(number: float) -> tuple[float, float]:
        near = [round(round(number, digits) + step * 10.0**-digits, digits) for step in (-1, 0, 1)]
        below = max((each for each in near if each < number), default=math.nextafter(number, -math.inf))
        return below, min((each for each in near if each >= number), default=number)

    ends = around(axis.start)[0], around(axis.high)[1]
    return Range(axis, digits, ends, None if math.isnan(value) else around(value))


def entries_of(rule: Rule) -> dict[str, Any]:
    entries: dict[str, Any] = {}
    for each in rule.conditions:
        if each.categories is None:
            entries[each.feature] = [_link_bound(end) for end in (each.low, each.high)]
        else:
            entries[each.feature] = [str(category) for category in each.categories]
        if each.missing:
            entries[each.feature + OR_MISSING] = ["yes"]
    return entries


def _link_bound(bound: Any) -> Any:
    if not isinstance(bound, pd.Timestamp):
        return None if math.isinf(bound) else bound
    return link_date(bound)


def read_rule(query: Query, subject: Subject) -> Rule | None:
    """The rule in the URL, widened where it must be to hold the point; None if there is none.

    A condition that makes no sense is left out, and the others stay.
    """
    entries = query.read(RULE, {})
    if RULE.name not in query.values or (not entries and query.values[RULE.name].strip() != "{}"):
        return None
    names = subject.box.schema.names
    owners = {name + suffix: name for suffix in (OR_MISSING, ABOVE, AT_MOST, "") for name in names}
    added = None if ADD in owners else entries.pop(ADD, None)
    if added is not None and entries.get(str(added)) is None:
        entries[str(added)] = _first_entry(subject, added) if added in names else []
    rule, asked = Rule((), subject.box.schema), dict.fromkeys(owners.get(key, key) for key in entries)
    faults = 0
    for name in asked:
        try:
            if name not in owners:
                raise ValueError(f"names “{name[:40]}”, which is not a feature of this dataset")
            rule = rule.where(_condition(entries, subject, name))
        except ValueError as error:
            query.reject(RULE, str(error))
            faults += 1
    return None if 0 < faults == len(asked) else rule


def _first_entry(subject: Subject, name: str) -> list[Any]:
    """A new condition starts as the point's category, or as a fifth of the axis around its value."""
    span = range_of(subject, name)
    if span.tightest is None or span.axis.feature.is_categorical:
        return []
    reach = (span.axis.high - span.axis.start) / 10
    return [round(span.tightest[0] - reach, span.digits), round(span.tightest[1] + reach, span.digits)]


def _condition(entries: dict[str, Any], subject: Subject, name: str) -> Condition:
    span = range_of(subject, name)
    feature, value = span.axis.feature, subject.point[subject.box.schema.index(name)]
    entry, has_blanks = entries.get(name), span.axis.blank is not None
    # A feature with no entry lets blanks in, and goes on doing so until the user says otherwise.
    asked = entries.get(name + OR_MISSING, entry is None)
    missing = has_blanks and bool(asked or np.isnan(value))
    anything = Condition(name, missing=True)
    if not isinstance(entry, list | None):
        raise ValueError(f"must give {name} a list")
    if feature.is_categorical:
        categories = feature.categories if entry is None else _categories(feature, entry, value)
        is_open = len(categories) == len(feature.categories)
        condition = Condition(name, categories=None if is_open else categories, missing=missing)
    elif entry == [] and span.tightest is None:
        return Condition(name, categories=(), missing=True)
    else:
        low, high = _bounds(entries, name, span)
        if span.tightest:
            low, high = low if low < value else span.tightest[0], high if value <= high else span.tightest[1]
        if not low < high:
            raise ValueError(f"must give {name} a lower bound that is under its upper one")
        condition = Condition.of_codes(feature, low, high, missing)
        is_open = not condition.is_bounded
    return anything if is_open and not has_blanks else condition


def _categories(feature: Feature, labels: list[Any], value: float) -> tuple[Any, ...]:
    known = {str(category): category for category in feature.categories}
    if any(str(label) not in known for label in labels):
        raise ValueError(f"gives {feature.name} a category that it does not have")
    own = [] if np.isnan(value) else [str(feature.value(value))]
    return tuple(known[label] for label in dict.fromkeys([*map(str, labels), *own]))


def _bounds(entries: dict[str, Any], name: str, span: Range) -> tuple[float, float]:
    pair = entries.get(name) or [None, None]
    if len(pair) != 2:
        raise ValueError(f"must give {name} two bounds, such as [1, null]")
    bounds = []
    for bound, typed, end, side in zip(pair, (ABOVE, AT_MOST), span.ends, (-1, 1), strict=True):
        bound = entries.get(name + typed, bound)
        code = end if bound is None else read_ordered(span.axis.feature, bound)
        bounds.append(side * math.inf if code == end else code)
    return bounds[0], bounds[1]
