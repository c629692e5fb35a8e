"""Anchors on dates, and on columns that cannot hold every number."""

import datetime
import json
import math

import numpy as np
import pandas as pd
import pytest
from scipy.stats import kstest, truncnorm

from whybox import BlackBox, Condition, InputError, Rule, find_anchor
from whybox.explainers.anchors import brute_force, sample_pool, score_rule, sequential_greedy, wall_bandit
from whybox.explainers.anchors.cuts import cut_between, grain
from whybox.explainers.features import Feature

RNG = np.random.default_rng(0)
LOANS = pd.DataFrame(
    {
        "income": RNG.lognormal(7, 1.5, 400),
        "term": RNG.choice([12, 36, 60], 400),
        "gain": RNG.exponential(5, 400) * (RNG.random(400) < 0.2),
    }
)
DAYS = pd.Series(pd.date_range("2024-01-01", periods=200))


def classifier(decide):
    return lambda rows: np.eye(2)[np.asarray(decide(rows), dtype=int)]


@pytest.mark.parametrize("distribution", ["grid", "around", "forced", "rows"])
@pytest.mark.parametrize("row", [LOANS.iloc[0], pd.Series({"income": 1e6, "term": 48, "gain": 0})])
def test_no_sample_holds_what_its_column_cannot(distribution, row):
    def decide(rows):
        assert (
            rows.income.between(LOANS.income.min(), LOANS.income.max()) | (rows.income == row.income)
        ).all()
        assert rows.term.isin([12, 36, 60, row.term]).all()
        assert rows.gain.between(0, LOANS.gain.max()).all()
        return (rows.term > 20) & (rows.income > 500)

    box = BlackBox(classifier(decide), LOANS)
    found = find_anchor(box, row, distribution=distribution)
    assert found.reached
    assert score_rule(box, row, found.rule, distribution=distribution).count == found.count


def test_around_is_the_gaussian_cut_off_where_the_data_ends():
    values = LOANS.income
    codes = sample_pool(BlackBox(lambda rows: rows.income, values.to_frame()), [900], "around").codes
    ends = (values.agg(["min", "max"]) - 900) / values.std()
    assert kstest(codes[:, 0], truncnorm(*ends, 900, values.std()).cdf).pvalue > 0.01


@pytest.mark.parametrize(
    "conditions",
    [
        [Condition("term", 30, 40)],
        [Condition("term", 12), Condition("income", high=2000)],
        [Condition("gain", high=0)],
        [Condition("income", 300, 1500)],
    ],
)
def test_fresh_samples_follow_the_same_distribution_as_the_pool(conditions):
    box = BlackBox(classifier(lambda rows: rows.income + 20 * rows.term + 100 * rows.gain > 1700), LOANS)
    row, rule = [900, 36, 0], Rule(conditions)
    counts = [sample_pool(box, row, "around", seed).count(rule) for seed in range(20)]
    truth = sum(each.hits for each in counts) / sum(each.samples for each in counts)
    test = score_rule(box, row, rule, 0.995, distribution="around").certificate
    assert test.precision == pytest.approx(truth, abs=0.015)


@pytest.mark.parametrize("search", [find_anchor, brute_force, sequential_greedy])
def test_a_grid_of_all_possible_rows_settles_a_rule_however_small(search):
    box = BlackBox(classifier(lambda rows: rows.term == 36), LOANS[["term"]])
    found = search(box, [36], distribution="grid")
    assert (found.status, found.count.samples, found.coverage) == ("counted", 1, (LOANS.term == 36).mean())


@pytest.mark.parametrize("search", [find_anchor, brute_force])
@pytest.mark.parametrize(
    "days",
    [DAYS, DAYS.dt.date, DAYS.dt.tz_localize("Europe/Zurich"), (DAYS + pd.Timedelta("9h")).dt.as_unit("s")],
    ids=["days", "date objects", "in a zone", "with a time"],
)
def test_a_rule_on_dates_is_a_range_of_dates(days, search):
    data = pd.DataFrame({"day": days, "x": RNG.random(200)})
    box = BlackBox(classifier(lambda rows: rows.day > days[60]), data)
    options = {"features": ["day"], "distribution": "rows"} if search is brute_force else {}
    anchor = search(box, data.iloc[150], **options)
    (condition,) = anchor.rule.conditions
    assert (isinstance(condition.low, pd.Timestamp), condition.high) == (True, math.inf)
    assert str(condition).startswith("day > 2024-0")
    assert 0.66 <= anchor.coverage <= 0.695 / 0.95
    assert anchor.rule.covers(data).mean() == anchor.coverage
    assert Rule.from_dict(json.loads(json.dumps(anchor.rule.to_dict())), box.schema) == anchor.rule
    assert anchor.to_dict()["rule"]["conditions"][0]["low"].startswith("2024-0")


def test_the_bandit_pushes_walls_of_dates():
    data = pd.DataFrame({"day": DAYS})
    box = BlackBox(classifier(lambda rows: rows.day > "2024-03-01"), data)
    anchor = wall_bandit(box, [DAYS[99]], floor=1, rounds=400)
    assert anchor.rule.on("day").low == pd.Timestamp("2024-03-01")


@pytest.mark.parametrize(
    "low", ["2024-03-01", pd.Timestamp("2024-03-01"), datetime.date(2024, 3, 1), np.datetime64("2024-03-01")]
)
def test_a_user_writes_a_date_as_they_like(low):
    data, rule = pd.DataFrame({"day": DAYS}), Rule([Condition("day", low=low)])
    scored = score_rule(BlackBox(classifier(lambda rows: rows.day > "2024-03-01"), data), [DAYS[99]], rule)
    assert (scored.coverage, scored.precision, rule.covers(data).mean()) == (0.695, 1, 0.695)
    assert (str(rule), rule.to_dict()) == ("day > 2024-03-01", {"day": {"low": "2024-03-01", "high": None}})


def test_a_bound_of_the_wrong_kind_is_refused():
    data = pd.DataFrame({"day": DAYS, "x": 1.5})
    for name, bound, message in [("day", 5, "holds dates"), ("x", "2024-03-01", "holds numbers")]:
        with pytest.raises(InputError, match=message):
            Rule([Condition(name, low=bound)]).covers(data)
    with pytest.raises(InputError, match="dates like"):
        Condition("day", low="1 March")


@pytest.mark.parametrize(
    ("below", "above", "cut"),
    [
        ("2023-09-05", "2024-03-20", "2024-01-01"),
        ("2024-02-20", "2024-03-09", "2024-03-01"),
        ("2024-03-04 10:00", "2024-03-05 07:00", "2024-03-05"),
        ("2024-03-04 09:41", "2024-03-04 10:12", "2024-03-04 10:00"),
    ],
)
@pytest.mark.parametrize("zone", [None, "Asia/Kolkata"])
def test_a_cut_falls_on_the_roundest_date(below, above, cut, zone):
    column = pd.to_datetime(pd.Series([below, above])).dt.tz_localize(zone)
    feature = Feature.of("day", column)
    assert feature.text(cut_between(*feature.encode(column), *grain(feature))) == cut
