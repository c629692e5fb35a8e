"""The rule editor: a range or a set of chips for each feature."""

import math
from typing import Any

import dash_mantine_components as dmc
from dash import html

from ....explainers.anchors import Condition, Rule
from ... import controls
from ...controls import control_id
from ...subject import DATES, LARGEST_VALUE, Subject, typed_value
from ...widgets import action, breakable, card, note
from .link import ABOVE, ADD, AT_MOST, OR_MISSING, RULE, Range, entries_of, range_of

#: A feature with more categories has a searchable list in place of chips.
MOST_CHIPS = 8


def editor_card(subject: Subject, rule: Rule, on_stage: tuple[str, ...]) -> html.Section:
    names = list(dict.fromkeys([*on_stage, *(each.feature for each in rule.conditions)]))
    others = {name: name for name in subject.box.schema.names if name not in names}
    props = {
        "size": "xs",
        "placeholder": "Add a condition…",
        **controls.TYPED_CHOICE,
        **controls.named("Add a condition"),
    }
    return card(
        "Write your own rule",
        html.Div([_row(subject, rule, name) for name in names], className="conditions"),
        controls.select(RULE, None, None, others, ADD, **props) if others else None,  # type: ignore[arg-type]
        note("A rule always holds the point. Each change is tested for a certificate at once."),
    )


def _row(subject: Subject, rule: Rule, name: str) -> html.Div:
    span, condition = range_of(subject, name), rule.on(name)
    feature, value = span.axis.feature, subject.point[subject.box.schema.index(name)]
    head: list[Any] = [
        html.Strong(breakable(name)),
        html.Span(f"is {feature.text(value)} here", className="note"),
    ]
    if span.axis.blank is not None:
        chip = dmc.Chip("or missing", value="yes", size="xs", disabled=math.isnan(value))
        identity = control_id(RULE, name + OR_MISSING, quiet=True)
        head.append(dmc.ChipGroup([chip], id=identity, value=["yes"] * condition.missing, multiple=True))
    if condition in rule.conditions:
        remove = action("Remove", {RULE.name: entries_of(rule.without(name))}, look="link")
        setattr(remove, "aria-label", f"Remove the condition on {name}")
        head.append(remove)
    inputs = (
        _categories(span, condition, value) if feature.is_categorical else _bounds(span, condition, value)
    )
    return html.Div([html.Div(head, className="condition-head"), inputs], className="condition")


def _categories(span: Range, condition: Condition, value: float) -> Any:
    feature = span.axis.feature
    labels = [str(category) for category in feature.categories]
    chosen = labels if condition.categories is None else [str(each) for each in condition.categories]
    bound = {"id": control_id(RULE, feature.name, quiet=True), "value": chosen}
    if len(labels) > MOST_CHIPS:
        return dmc.MultiSelect(
            data=labels, searchable=True, size="xs", **bound, **controls.named(feature.name)
        )
    chips = [
        dmc.Chip(label, value=label, size="xs", disabled=code == value) for code, label in enumerate(labels)
    ]
    return html.Div(dmc.ChipGroup(chips, multiple=True, **bound), className="chips")


def _bounds(span: Range, condition: Condition, value: float) -> html.Div:
    name, feature, (first, last) = condition.feature, span.axis.feature, span.ends
    low, high = condition.codes(feature)

    def shown(code: float) -> Any:
        return typed_value(feature, code) if math.isfinite(code) else None

    # Each bound stays on its own side of the point or, if that is blank, of the other bound.
    least, most = DATES if feature.is_date else (-LARGEST_VALUE, LARGEST_VALUE)
    lower: controls.Rules = {"min": least, "max": most, "date": feature.is_date}
    upper = lower.copy()
    if not math.isnan(value):
        lower.update({"below": shown(value), "why": "a rule holds its point"})
        upper.update({"min": shown(value), "why": "a rule holds its point"})
    else:
        if math.isfinite(high):
            lower.update({"below": shown(high), "why": "that is the upper bound"})
        if math.isfinite(low):
            upper.update({"above": shown(low), "why": "that is the lower bound"})

    def typed(suffix: str, bound: float, words: str, rules: controls.Rules) -> Any:
        return controls.number(
            RULE, None, shown(bound), name + suffix, name=f"{name} {words}", placeholder="any", **rules
        )

    slider = dmc.RangeSlider(
        id=control_id(RULE, name) | {"mode": "live"},
        value=[min(max(bound, first), last) for bound in (low, high)],
        min=first,
        max=last,
        step=10.0**-span.digits,
        precision=span.digits,
        minRange=10.0**-span.digits,
        size="sm",
        thumbSize=14,
        thumbFromLabel=f"Lower bound of {name}",
        thumbToLabel=f"Upper bound of {name}",
        updatemode="drag",
        # Its own label would give a date as a number of days, and an open end as a bound.
        label=None,
    )
    inputs = [typed(ABOVE, low, "above", lower), slider, typed(AT_MOST, high, "at most", upper)]
    return html.Div(inputs, className="bounds" + " dates" * feature.is_date)
