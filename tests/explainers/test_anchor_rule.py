import json
import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from whybox import BlackBox, Condition, InputError, Rule
from whybox.explainers.anchors.cuts import box_cuts, cut_between, cut_near, roundest

TABLE = pd.DataFrame(
    {
        "age": [20.5, 30.0, np.nan, 50.0],
        "town": ["Ayr", "Bath", None, "Cork"],
        "member": [True, False, True, False],
    }
)
SCHEMA = BlackBox(lambda rows: np.zeros(len(rows)), TABLE).schema


def test_the_rule_printed_is_the_rule_scored():
    rule = Rule([Condition("x0", low=25.75)])
    assert str(rule) == "x0 > 25.75"
    assert rule.covers(np.arange(1, 101)[:, None]).mean() == 0.75


@pytest.mark.parametrize(
    ("condition", "text", "covered"),
    [
        (Condition("age", 20.5, 30), "20.5 < age ≤ 30", [0, 1, 0, 0]),
        (Condition("age", high=30, missing=True), "age ≤ 30 or missing", [1, 1, 1, 0]),
        (Condition("age"), "age is not missing", [1, 1, 0, 1]),
        (Condition("age", categories=(), missing=True), "age is missing", [0, 0, 1, 0]),
        (Condition("town", categories=["Ayr", "Cork"]), "town is Ayr or Cork", [1, 0, 0, 1]),
        (Condition("town", categories=["Bath"], missing=True), "town is Bath or missing", [0, 1, 1, 0]),
        (Condition("member", categories=[False]), "member is False", [0, 1, 0, 1]),
    ],
)
def test_a_condition_prints_covers_and_survives_json(condition, text, covered):
    rule = Rule([condition], SCHEMA)
    assert str(rule) == text
    assert rule.covers(TABLE).tolist() == covered
    assert rule.covers(TABLE[["member", "town", "age"]]).tolist() == covered
    assert Rule.from_dict(json.loads(json.dumps(rule.to_dict(), allow_nan=False)), SCHEMA) == rule


def test_an_open_bound_is_none_and_order_does_not_matter():
    age, town = Condition("age", low=3), Condition("town", categories=["Ayr"])
    assert Rule([age, town]).to_dict() == {"age": {"low": 3, "high": None}, "town": {"categories": ["Ayr"]}}
    assert {Rule([age, town])} == {Rule([town, age])}


def test_a_category_new_to_the_rule_is_not_covered():
    rule = Rule([Condition("town", categories=["Ayr"], missing=True)], SCHEMA)
    assert rule.covers(TABLE.assign(town=["Diss", "Ayr", None, "Ely"])).tolist() == [0, 1, 1, 0]


@pytest.mark.parametrize(
    ("entries", "message"),
    [
        ([1], "maps each feature"),
        ({"height": {}}, "'height'"),
        ({"age": 3}, "takes low, high"),
        ({"age": {"lo": 3}}, "takes low, high"),
        ({"age": {"low": "3"}}, "must be numbers"),
        ({"age": {"low": 10**400}}, "must be numbers"),
        ({"age": {"low": 3, "high": 3}}, "No value"),
        ({"age": {"low": math.nan}}, "No value"),
        ({"age": {"categories": [1]}}, "no category 1"),
        ({"town": {"low": 1}}, "cannot have bounds"),
        ({"town": {"categories": "Ayr"}}, "must be a list"),
        ({"town": {"categories": {"a": 1}}}, "must be a list"),
        ({"town": {"categories": []}}, "allows no category"),
        ({"town": {"categories": [["Ayr"]]}}, "no category"),
    ],
)
def test_a_malformed_rule_names_its_fault(entries, message):
    with pytest.raises(InputError, match=message):
        Rule.from_dict(entries, SCHEMA)


def test_cuts_are_round():
    assert roundest(0.8712, 0.9141) == 0.9
    assert roundest(1234.5, 1270) == 1250
    assert cut_between(5.1, 5.2, whole=False) == 5.15
    assert cut_between(0, 1, whole=True) == 0
    assert cut_near(np.arange(1.0, 1001), 243, leeway=10, whole=True) == 240
    assert box_cuts(np.array([0.1, 0.1, 0.2, 0.4]), 10, whole=False).tolist() == [0.15, 0.3]


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=2, max_size=2, unique=True))
def test_a_cut_parts_any_two_values_as_printed(values):
    below, above = sorted(values)
    printed = str(Condition("x", low=cut_between(below, above, whole=False))).removeprefix("x > ")
    assert below <= float(printed) < above
