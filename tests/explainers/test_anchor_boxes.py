import itertools
import json
import math

import numpy as np
import pandas as pd
import pytest

from whybox import BlackBox, Condition, InputError, Rule, find_anchor
from whybox.explainers.anchors import (
    brute_force,
    default_distribution,
    label_rows,
    sample_pool,
    score_rule,
    sequential_greedy,
    wall_bandit,
)
from whybox.explainers.anchors.bandit import PENALTY, GameEnded, GameStarted, Pushed, WarmedUp
from whybox.explainers.anchors.steps import Count, Kept, Proposed
from whybox.explainers.anchors.sweep import Fixed, Swept


def classifier(decide):
    return lambda rows: np.eye(2)[np.asarray(decide(rows), dtype=int)]


def in_disc(rows):
    return np.hypot(rows[:, 0] - 0.5, rows[:, 1] - 0.5) < 0.3


def steps(anchor, kind):
    return [step for step in anchor.trace if isinstance(step, kind)]


SQUARE = np.random.default_rng(0).random((300, 2))
DISC = BlackBox(classifier(in_disc), SQUARE)
CENTRE = [0.5, 0.5]


@pytest.mark.parametrize("seed", range(25))
def test_brute_force_equals_a_naive_enumeration(seed):
    rng = np.random.default_rng(seed)
    columns, threshold = 1 + seed % 2, rng.choice([0.6, 0.8, 1])
    data = rng.integers(0, 6, (40, columns)) + 0.25
    verdicts = rng.random((7,) * columns) < 0.7
    point = data[0].copy()
    data[1:][rng.random((39, columns)) < 0.1 * (seed % 3 == 0)] = np.nan

    def decide(rows):
        return verdicts[tuple(np.nan_to_num(rows, nan=6).astype(int).T)]

    agrees = decide(data) == decide(point[None])
    sides = []
    for values, at in zip(data.T, point, strict=True):
        distinct = np.unique(values[~np.isnan(values)])
        cuts = [-math.inf, *(distinct[1:] + distinct[:-1]) / 2, math.inf]
        walls = [(low, high) for low in cuts for high in cuts if low < at <= high]
        sides.append(
            [((values > low) & (values <= high)) | (high - low == -low == high) for low, high in walls]
        )
    inside = [np.all(masks, axis=0) for masks in itertools.product(*sides)]
    boxes = [(int(each.sum()), int(agrees[each].sum())) for each in inside]
    able = {(rows, hits / rows) for rows, hits in boxes if rows >= 3}
    front = {a for a in able if not any(b != a and b[0] >= a[0] and b[1] >= a[1] for b in able)}
    best = max((each for each in able if each[1] >= threshold), default=max(able, key=lambda a: a[::-1]))

    box = BlackBox(classifier(decide), data)
    anchor = brute_force(box, point, threshold, distribution="rows", min_samples=3)
    cloud = anchor.trace[0].cloud
    assert sorted(zip(cloud.samples, cloud.hits, strict=True)) == sorted(boxes)
    assert [(cloud.samples[each], cloud.precision[each]) for each in cloud.front] == sorted(front)[::-1]
    assert (anchor.count.samples, anchor.precision) == best
    assert anchor.reached == (best[1] >= threshold)


def test_each_dot_of_a_cloud_is_its_own_rule():
    rng = np.random.default_rng(0)
    data = pd.DataFrame({"town": rng.choice(["Ayr", "Bath", "Cork", None], 200), "age": rng.random(200)})
    box = BlackBox(classifier(lambda rows: (rows.town != "Bath") & (rows.age > 0.3)), data)
    row = {"town": "Cork", "age": 0.6}
    anchor = brute_force(box, row, 1, cuts=8)
    cloud, pool = anchor.trace[0].cloud, sample_pool(box, row)
    assert anchor.rule.on("town").categories == ("Ayr", "Cork")
    for dot in range(len(cloud)):
        rule = cloud.rule(dot)
        assert (cloud.count(dot), cloud.coverage[dot]) == (pool.count(rule), rule.covers(data).mean())
    assert set(cloud.front) <= set(cloud.shown(20))
    assert len(cloud.shown(20)) == 20


def test_no_search_beats_the_optimum():
    optimum = brute_force(DISC, CENTRE)
    assert optimum.area == pytest.approx(0.24, abs=0.05)
    for other in [
        sequential_greedy(DISC, CENTRE),
        sequential_greedy(DISC, CENTRE, pick="widest"),
        wall_bandit(DISC, CENTRE, floor=0.95),
    ]:
        assert other.reached
        assert 0 < other.coverage <= optimum.coverage
        json.dumps(other.to_dict(trace=True), allow_nan=False)


def test_on_a_pool_the_beam_judges_its_rules_by_the_whole_pool_and_nears_the_optimum():
    pool, optimum = sample_pool(DISC, CENTRE), brute_force(DISC, CENTRE, 0.965)
    anchor = find_anchor(DISC, CENTRE, distribution="around", beam=2, pool=pool)
    rules = {each.id: each.rule for step in steps(anchor, Proposed) for each in step.candidates}
    kept = [(rules[id], count) for step in steps(anchor, Kept) for id, count in step.kept.items()]
    assert kept
    assert all(pool.count(rule) == count for rule, count in kept)
    assert anchor.certified
    assert anchor.coverage >= 0.85 * optimum.coverage


def test_greedy_fixes_one_feature_at_a_time():
    anchor = sequential_greedy(DISC, CENTRE, features=["x1", "x0"])
    first, second = steps(anchor, Fixed)
    assert [step.features for step in steps(anchor, Swept)] == [("x1",), ("x0",)]
    assert [each.feature for each in first.rule.conditions] == ["x1"]
    assert second.rule.on("x1") == first.rule.on("x1")
    assert first.precision == np.nanmax(anchor.trace[0].cloud.precision)
    assert (second.rule, anchor.precision) == (anchor.rule, 1)


@pytest.mark.parametrize("policy", ["ucb", "epsilon", "softmax"])
def test_the_bandit_plays_by_its_rules(policy):
    anchor = wall_bandit(DISC, CENTRE, policy=policy, distribution="rows", cuts=100, games=3, floor=0.9)
    earlier, rewards = [], None
    for step in anchor.trace:
        if isinstance(step, GameStarted):
            assert step.prior == pytest.approx(np.mean(earlier or [[0] * 4], axis=0))
            assert step.box.samples == 0
            prior, box, rewards = np.array(step.prior), step.box, [[], [], [], []]
        elif isinstance(step, WarmedUp):
            assert box.reward == PENALTY
            box = step.box
        elif isinstance(step, Pushed):
            assert step.values == pytest.approx(prior + [np.mean(each or 0) for each in rewards])
            assert step.pulls == tuple(map(len, rewards))
            assert step.available[step.wall]
            assert len(set(step.box.rule.conditions) ^ set(box.rule.conditions)) in (1, 2)
            assert step.undone == (step.box.precision < 0.9)
            if policy == "ucb":
                bonuses = [math.sqrt(2 * math.log(step.game) / n) if n else math.inf for n in step.pulls]
                scores = np.where(step.available, np.add(step.values, bonuses), -math.inf)
                assert scores[step.wall] == pytest.approx(scores.max())
            if not step.undone:
                assert step.box.reward == step.box.precision + step.box.area**2
                rewards[step.wall].append(step.box.reward)
                box = step.box
        elif isinstance(step, GameEnded):
            earlier.append([np.mean(each or 0) for each in rewards])
    pushes = steps(anchor, Pushed)
    assert any(step.undone for step in pushes)
    assert steps(anchor, GameEnded)[-1].best.rule == anchor.rule
    assert anchor.precision + anchor.area**2 == max(
        step.box.reward for step in pushes + steps(anchor, WarmedUp)
    )


def test_a_bandit_that_earns_nothing_ends_and_says_so():
    box = BlackBox(classifier(lambda rows: rows[:, 0] == 0.5), SQUARE)
    anchor = wall_bandit(box, CENTRE, distribution="rows")
    assert {step.reason for step in steps(anchor, GameEnded)} == {"warm-up"}
    assert anchor.verdict.startswith("No rule was found")


def test_the_default_distribution_follows_the_features():
    boxes = [BlackBox(np.sum, np.ones((3, columns))) for columns in (1, 2, 3)]
    assert [default_distribution(box) for box in boxes] == ["grid", "around", "forced"]


def test_around_is_a_gaussian_at_the_point_with_the_training_covariance():
    data = np.random.default_rng(0).multivariate_normal([0, 0], [[1, 0.8], [0.8, 1]], 500) * [1e6, 1e-6]
    pool = sample_pool(BlackBox(classifier(lambda rows: rows[:, 0] > 0), data), [2e5, -1e-7])
    assert pool.codes.shape == (10_000, 2)
    assert pool.codes.mean(axis=0) / [1e6, 1e-6] == pytest.approx([0.2, -0.1], abs=0.03)
    assert np.cov(pool.codes.T) == pytest.approx(np.cov(data.T), rel=0.05, abs=0)
    assert (pool.agrees == (pool.codes[:, 0] > 0)).all()


@pytest.mark.filterwarnings("error")
def test_around_a_single_training_row_there_is_no_spread():
    assert (sample_pool(BlackBox(classifier(in_disc), SQUARE[:1]), CENTRE).codes == 0.5).all()


def test_a_column_of_ids_is_not_fitted_to_the_labels():
    data = pd.DataFrame({"id": [f"u{number}" for number in range(300)], "x": SQUARE[:, 0]})
    box = BlackBox(classifier(lambda rows: rows.x > 0.7), data)
    anchor = sequential_greedy(box, {"id": "u0", "x": 0.9})
    assert [each.feature for each in anchor.rule.conditions] == ["x"]


def test_a_grid_is_counted_exactly():
    box = BlackBox(classifier(lambda rows: rows[:, 0] > 0.3005), np.array([[0], [0.4], [1]]))
    scored = score_rule(box, [0.5], Rule([Condition("x0", 0.2005, 0.7005)]), 0.8)
    assert (scored.count, scored.reached, scored.certified) == (Count(400, 500), True, False)
    assert (scored.coverage, scored.sample_coverage) == (1 / 3, 500 / 1001)
    assert "exact count" in scored.verdict


def test_a_users_rule_gets_three_coverages_held_out_precision_and_examples():
    data = np.array(list(itertools.product(range(11), repeat=2)), dtype=float)
    box = BlackBox(classifier(lambda rows: rows[:, 0] > 6), data, class_names=["no", "yes"])
    rule, held_out = (
        Rule([Condition("x0", low=5.5), Condition("x1", high=5.5)]),
        [[6, 0], [9, 1], [9, 9], [0, 0]],
    )
    scored = score_rule(box, [8, 2], rule, distribution="forced", held_out=np.array(held_out))
    assert (scored.coverage, scored.area) == (30 / 121, pytest.approx(0.4 * 0.5))
    assert scored.precision == pytest.approx(0.8, abs=0.03)
    assert (scored.held_out, scored.held_out_coverage) == (Count(1, 2), 0.5)
    assert label_rows(box, [8, 2], np.array(held_out)).count(rule) == scored.held_out
    assert [(each.values["x0"], each.answer) for each in scored.disagreeing] == [(6, "no")] * 3
    assert [(each.values["x0"] > 6, each.answer) for each in scored.agreeing] == [(True, "yes")] * 3
    assert "short of the 95% target" in scored.verdict


@pytest.mark.parametrize("distribution", ["grid", "around", "forced", "rows"])
def test_a_rule_has_one_precision_whoever_asks(distribution):
    found = find_anchor(DISC, CENTRE, seed=4, distribution=distribution)
    scored = score_rule(DISC, CENTRE, found.rule, seed=4, distribution=distribution)
    assert found.reached
    assert (scored.count, scored.certified) == (found.count, found.certified)
    if distribution != "forced":
        assert sample_pool(DISC, CENTRE, distribution, 4).count(found.rule) == found.count


@pytest.mark.parametrize("search", [find_anchor, brute_force, sequential_greedy, wall_bandit])
def test_a_pool_saves_its_model_rows_and_changes_nothing(search):
    sent = []
    box = BlackBox(classifier(lambda rows: sent.append(len(rows)) or in_disc(rows)), SQUARE)
    pool, alone = sample_pool(box, CENTRE), search(box, CENTRE, distribution="around")
    sent.clear()
    shared = search(box, CENTRE, distribution="around", pool=pool)
    assert shared.to_dict(trace=True) == alone.to_dict(trace=True)
    assert sum(sent) == alone.model_rows - 10_001
    for row, other in [([0.5, 0.6], {}), (CENTRE, {"seed": 1}), (CENTRE, {"distribution": "rows"})]:
        with pytest.raises(InputError, match="The pool"):
            search(box, row, pool=pool, **{"distribution": "around"} | other)


@pytest.mark.parametrize("kind", [float, int])
def test_fresh_samples_in_a_narrow_rule_follow_the_gaussian(kind):
    rng = np.random.default_rng(0)
    data = rng.multivariate_normal([0, 0], [[100, 90], [90, 100]], 500).astype(kind)
    box = BlackBox(classifier(lambda rows: rows[:, 1] > 0), data)
    drawn = rng.multivariate_normal([3, 2], np.cov(data.T), 400_000)
    drawn = drawn.round() if kind is int else drawn
    inside = drawn[(drawn[:, 0] > 2) & (drawn[:, 0] <= 6) & (drawn[:, 1] <= 5)]
    rule = Rule([Condition("x0", 2, 6), Condition("x1", high=5)])
    test = score_rule(box, [3, 2], rule, 0.995).certificate
    assert test.samples > 15_000
    assert test.precision == pytest.approx((inside[:, 1] > 0).mean(), abs=0.012)


def test_a_rule_with_no_sample_inside_has_no_precision():
    scored = score_rule(DISC, CENTRE, Rule([Condition("x0", 0.5 - 1e-12, 0.5)]))
    assert math.isnan(scored.precision)
    assert (scored.certified, scored.area, scored.to_dict()["precision"]) == (False, 0, None)
    assert "No sample" in repr(scored)


WIDE = BlackBox(classifier(in_disc), np.random.default_rng(0).random((2000, 6)))


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: score_rule(DISC, CENTRE, Rule([Condition("x0", low=0.5)])), "the point's value is 0.5"),
        (lambda: brute_force(WIDE, [0.5] * 6), "Name two features"),
        (lambda: brute_force(WIDE, [0.5] * 6, distribution="grid"), "at most 3 features"),
        (lambda: brute_force(BlackBox(classifier(in_disc), SQUARE.repeat(150, 1)), [0.5] * 300), "at most"),
        (lambda: brute_force(DISC, CENTRE, distribution="forced"), "one pool"),
        (lambda: brute_force(DISC, CENTRE, features=["x0", "x0"]), "different features"),
        (lambda: sequential_greedy(DISC, CENTRE, features=["z"]), "'z'"),
        (lambda: wall_bandit(DISC, CENTRE, policy="random"), "policy"),
        (lambda: wall_bandit(DISC, CENTRE, budget=5_000), "needs 10,000 model rows"),
    ],
)
def test_a_refusal_names_its_cause(attempt, message):
    with pytest.raises(InputError, match=message):
        attempt()
