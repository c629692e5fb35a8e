import itertools
import json
import math

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from whybox import BlackBox, Condition, InputError, Rule, find_anchor
from whybox.explainers.anchors import score_rule
from whybox.explainers.anchors.bounds import binomial_lower, exploration_rate, kl_lower, kl_upper
from whybox.explainers.anchors.forced import ForcedSampler
from whybox.explainers.anchors.problem import Problem
from whybox.explainers.anchors.steps import (
    Certificate,
    Combined,
    Kept,
    Loosened,
    Proposed,
    Pulled,
    Started,
    Stopped,
)


def classifier(decide):
    return lambda rows: np.eye(2)[np.asarray(decide(rows), dtype=int)]


def uniform(rows, columns):
    return np.random.default_rng(0).random((rows, columns))


def steps(anchor, kind):
    return [step for step in anchor.trace if isinstance(step, kind)]


def forced_precision(decide, data, rule, samples=40_000):
    """The paper's distribution, written apart from the sampler."""
    rng = np.random.default_rng(1)
    rows = data[rng.integers(len(data), size=samples)]
    for each in rule.conditions:
        column = int(each.feature[1:])
        allowed = [value for value in data[:, column] if each.low < value <= each.high]
        broken = ~np.isin(rows[:, column], allowed)
        rows[broken, column] = rng.choice(allowed, broken.sum())
    return decide(rows).mean()


def diagonal(rows):
    return rows[:, :3].sum(axis=1) > 1.7


DIAGONAL = BlackBox(classifier(diagonal), uniform(1000, 5))
HIGH = [0.8, 0.8, 0.8, 0.5, 0.5]


def test_kl_bounds():
    assert kl_lower(100, 100, math.log(10)) == pytest.approx(0.97724, abs=1e-5)
    for bound in (kl_lower(30, 100, 2.5), kl_upper(30, 100, 2.5)):
        assert 100 * stats.entropy([0.3, 0.7], [bound, 1 - bound]) == pytest.approx(2.5, abs=1e-3)
    assert kl_lower(30, 100, 2.5) < 0.3 < kl_upper(30, 100, 2.5)
    assert (kl_lower(0, 10, 1), kl_upper(10, 10, 1)) == (0, 1)
    assert exploration_rate(10, 1, 0.05) == pytest.approx(math.log(81_100) + math.log(math.log(81_100)))


@pytest.mark.parametrize("samples", [2, 100, 20_000])
@pytest.mark.parametrize("beta", [0.1, 12, 40])
def test_kl_bounds_solve_their_equation_near_the_ends(samples, beta):
    for hits in (1, samples // 2, samples - 1):
        mean, bound = hits / samples, kl_lower(hits, samples, beta)
        assert bound < mean
        assert samples * stats.entropy([mean, 1 - mean], [bound, 1 - bound]) == pytest.approx(beta, abs=1e-3)


def test_the_certificates_bound_is_exact():
    assert stats.binom.sf(1939, 2000, binomial_lower(1940, 2000, 0.025)) == pytest.approx(0.025)


def test_a_and_b_needs_both():
    data = pd.DataFrame(list(itertools.product([0, 1], repeat=2)) * 25, columns=["a", "b"])
    anchor = find_anchor(BlackBox(classifier(lambda rows: rows.a & rows.b), data), [1, 1])
    assert anchor.rule == Rule([Condition("a", low=0), Condition("b", low=0)])
    assert (anchor.precision, anchor.coverage, anchor.certified) == (1, 0.25, True)


@pytest.mark.parametrize(("edge", "value"), [(0.9, 0.95), (0.99, 0.998), (0.6, 0.99)])
def test_a_cut_finds_the_models_edge_off_the_quartiles(edge, value):
    box = BlackBox(classifier(lambda rows: rows[:, 0] > edge), uniform(5000, 3))
    anchor = find_anchor(box, [value, 0.5, 0.5])
    (condition,) = anchor.rule.conditions
    assert anchor.certified
    assert (condition.feature, condition.high) == ("x0", math.inf)
    assert condition.low == pytest.approx(edge, abs=0.08 * (1 - edge))


def test_a_dominant_class_needs_no_condition():
    data = np.arange(1000.0)[:, None]
    anchor = find_anchor(BlackBox(classifier(lambda rows: rows[:, 0] >= 990), data), [5])
    assert (anchor.rule.conditions, anchor.coverage, anchor.certified) == ((), 1, True)
    assert anchor.base_rate == pytest.approx(0.99, abs=0.006)
    assert "the base rate is 9" in anchor.verdict


def test_precision_holds_with_strongly_correlated_columns():
    rng = np.random.default_rng(0)
    data = rng.normal(size=(600, 1)) + 0.1 * rng.normal(size=(600, 4))

    def decide(rows):
        return rows.sum(axis=1) > 2

    anchor = find_anchor(BlackBox(classifier(decide), data), np.full(4, 1.5))
    truth = forced_precision(decide, data, anchor.rule)
    assert anchor.certified
    assert truth >= 0.95
    assert anchor.precision == pytest.approx(truth, abs=0.012)


@pytest.mark.parametrize("row", [0, 29, 30, 50, 75, 100])
def test_a_row_meets_its_printed_rule_on_a_tiny_scale(row):
    data = np.linspace(0, 0.004, 101)[:, None]
    anchor = find_anchor(BlackBox(classifier(lambda rows: rows[:, 0] >= data[30, 0]), data), data[row])
    printed = str(anchor.rule).replace("≤", "<=")
    assert anchor.certified
    assert eval(printed, {"x0": data[row, 0]})
    assert eval(printed, {"x0": data[:, 0]}).mean() == anchor.coverage


def test_false_certificates_are_rarer_than_delta():
    """The worst case: noise holds every rule's precision just under τ, so any certificate is false."""
    noise = np.random.default_rng(0)
    model = classifier(lambda rows: (noise.random(len(rows)) < 0.797) | (len(rows) == 1))
    box = BlackBox(model, uniform(10_000, 2))
    rule = Rule([Condition("x0", low=0.4)])
    own = [
        score_rule(box, [0.5, 0.5], rule, 0.8, seed, distribution="forced", delta=0.2) for seed in range(60)
    ]
    found = [find_anchor(box, [0.5, 0.5], 0.8, seed, delta=0.2, budget=20_000) for seed in range(60)]
    assert 0 < sum(each.certified for each in own) <= 0.2 * 60
    assert sum(each.certified for each in found) <= 0.2 * 60
    assert all(sum(step.delta for step in steps(each, Certificate)) <= 0.2 for each in found)


def test_certified_rules_hold_over_many_seeds():
    anchors = [find_anchor(DIAGONAL, HIGH, seed=seed) for seed in range(40)]
    assert sum(each.certified for each in anchors) >= 39
    truths = [forced_precision(diagonal, DIAGONAL.reference, each.rule) for each in anchors if each.certified]
    assert sum(truth < 0.95 for truth in truths) <= 2
    assert all({each.feature for each in a.rule.conditions} <= {"x0", "x1", "x2"} for a in anchors)


def test_a_rule_in_doubt_gets_a_second_look_on_new_samples():
    box = BlackBox(classifier(lambda rows: rows[:, 0] < 0.9605), np.linspace(0, 1, 10_000)[:, None])
    tests = [
        score_rule(box, [0.5], Rule(), seed=seed, distribution="forced").certificate for seed in range(30)
    ]
    again = [each for each in tests if each.samples > 2_000]
    assert {each.samples for each in again} == {6_000}
    assert sum(each.passed for each in again) >= 0.8 * len(again) >= 8
    assert any(each.hits % 3 for each in again)
    assert all(each.lower == binomial_lower(each.hits, each.samples, 0.025) for each in tests)


def test_on_a_finite_distribution_loosening_counts_exactly_and_needs_no_margin():
    data = np.arange(1000.0)[:, None]
    anchor = find_anchor(
        BlackBox(classifier(lambda rows: rows[:, 0] >= 700), data), [990], 0.93, distribution="rows"
    )
    last = steps(anchor, Loosened)[-1]
    assert (last.hits, last.samples) == (anchor.count.hits, anchor.count.samples)
    assert 0.93 <= anchor.precision < 0.95


def test_loosening_widens_and_is_recorded():
    plain, loose = (find_anchor(DIAGONAL, HIGH, loosen=loosen) for loosen in (False, True))
    assert not steps(plain, Loosened)
    assert steps(loose, Loosened)[-1].rule == loose.rule
    assert loose.coverage > 1.25 * plain.coverage


def test_adapted_samples_follow_the_new_rule_and_change_little():
    data = np.repeat(np.arange(10.0), 2).reshape(10, 2)
    problem = Problem(BlackBox(lambda rows: rows[:, 0], data), data[9], 1, 10**6, 0)
    sampler = ForcedSampler(problem, np.random.default_rng(0))
    tight, loose = (Rule([Condition("x0", low=low)]) for low in (7, 4))
    for first, second in [(tight, loose), (loose, tight)]:
        before = sampler.draw(first, 50_000)
        after = sampler.adapt(before, second)
        codes, low = sampler.codes(after), int(second.conditions[0].low)
        expected = np.zeros((10, 10))
        expected[low + 1 :, : low + 1] = 0.1 / (9 - low)
        expected[range(low + 1, 10), range(low + 1, 10)] = 0.1
        assert np.histogram2d(*codes.T, bins=[range(11)] * 2)[0] / 50_000 == pytest.approx(
            expected, abs=0.005
        )
        assert ((before.ids == after.ids) == (sampler.codes(before) == codes).all(axis=1)).all()
        assert (before.ids != after.ids).mean() == pytest.approx(0.6, abs=0.01)


def test_categories_widen_to_a_set_and_a_blank_is_a_value():
    rng = np.random.default_rng(0)
    data = pd.DataFrame(
        {
            "town": rng.choice(["Ayr", "Bath", "Cork", "Diss", None], 800),
            "age": np.where(rng.random(800) < 0.3, np.nan, rng.random(800)),
            "noise": rng.random(800),
        }
    )
    box = BlackBox(classifier(lambda rows: rows.town.isin(["Ayr", "Cork"]) & rows.age.isna()), data)
    anchor = find_anchor(box, {"town": "Cork", "age": np.nan, "noise": 0.5})
    assert sorted(map(str, anchor.rule.conditions)) == ["age is missing", "town is Ayr or Cork"]
    assert anchor.coverage == anchor.rule.covers(data).mean()
    other = find_anchor(box, {"town": "Cork", "age": 0.5, "noise": 0.5})
    assert str(other.rule) == "age is not missing"


def test_a_point_unlike_any_training_row_is_still_anchored():
    data = pd.DataFrame({"town": ["Ayr", "Bath"] * 50, "age": np.arange(100.0)})
    box = BlackBox(classifier(lambda rows: (rows.town == "Ely") & (rows.age > 150)), data)
    anchor = find_anchor(box, {"town": "Ely", "age": 200})
    assert (anchor.certified, anchor.coverage) == (True, 0)
    assert (anchor.holds, anchor.status) == (False, "too narrow")
    assert anchor.rule.covers({"town": "Ely", "age": 200}).all()


def test_a_regression_stays_within_its_band():
    box = BlackBox(lambda rows: 10 * rows[:, 0], uniform(2000, 2))
    anchor = find_anchor(box, [0.5, 0.5], band=1)
    (condition,) = anchor.rule.conditions
    assert str(anchor.outcome) == "5 ± 1"
    assert (condition.low, condition.high) == pytest.approx((0.4, 0.6), abs=0.025)
    assert find_anchor(box, [0.5, 0.5]).outcome.band == pytest.approx(10 / math.sqrt(12) / 2, abs=0.15)


def test_parity_is_found_though_no_single_condition_helps():
    data = np.array(list(itertools.product([0, 1], repeat=4)) * 10)
    anchor = find_anchor(BlackBox(classifier(lambda rows: rows.sum(axis=1) % 2), data), [1, 0, 1, 1])
    assert (len(anchor.rule.conditions), anchor.precision, anchor.coverage) == (4, 1, 1 / 16)


@pytest.mark.parametrize("budget", [1_000, 3_000, 20_000])
@pytest.mark.parametrize("batched", [True, False])
def test_an_unreachable_target_is_said_within_the_budget(budget, batched):
    sent = []

    def scrambled(rows):
        sent.append(len(rows))
        return (rows.sum(axis=1) * 1e6).astype(int) % 2

    anchor = find_anchor(
        BlackBox(classifier(scrambled), uniform(5000, 8)), [0.5] * 8, budget=budget, batched=batched
    )
    assert anchor.model_rows == sum(sent) <= budget
    assert not anchor.certified
    assert anchor.precision == pytest.approx(0.5, abs=0.1)
    assert anchor.trace[-2] == Stopped("budget")
    assert anchor.verdict.startswith(
        f"No rule was found that reaches the 95% target within the budget of {budget:,}"
    )


def test_max_conditions_is_kept():
    anchor = find_anchor(DIAGONAL, HIGH, max_conditions=1)
    assert (len(anchor.rule.conditions), anchor.certified) == (1, False)


@pytest.mark.parametrize("batched", [True, False])
def test_the_trace_is_a_tree_of_races(batched):
    anchor = find_anchor(DIAGONAL, HIGH, beam=2, batched=batched, shortlist=None, epsilon=0.1)
    kept, previous = set(), None
    for step in anchor.trace:
        if isinstance(step, Started):
            kept = {step.root.id}
        elif isinstance(step, Proposed):
            assert {each.parent for each in step.candidates} <= kept
            assert all(each.rule.covers(HIGH).all() for each in step.candidates)
        elif isinstance(step, Pulled):
            arms = {arm.id: arm for arm in step.arms}
            assert all(arm.lower <= arm.precision <= arm.upper for arm in step.arms)
            assert (
                step.challenger is None
                or step.overlap == arms[step.challenger].upper - arms[step.weakest].lower
            )
            if step.round > 1:
                assert {a.id for a in previous.arms if arms[a.id].samples > a.samples} == set(step.pulled)
                contested = {previous.weakest, previous.challenger}
                assert contested <= set(step.pulled) if batched else contested == set(step.pulled)
        elif isinstance(step, Kept):
            assert previous.overlap <= 0.1
            kept = set(step.kept)
            assert kept == {arm.id for arm in previous.arms[:2]}
        previous = step
    assert anchor.trace[-1] is anchor.certificate
    assert anchor.certified
    assert json.loads(json.dumps(anchor.to_dict(trace=True), allow_nan=False))["coverage"] == anchor.coverage


def test_a_stride_adds_several_conditions_in_one_level():
    anchor = find_anchor(DIAGONAL, HIGH, loosen=False)
    known = {each.id: each for step in steps(anchor, Proposed) for each in step.candidates}
    for each in steps(anchor, Combined)[0].candidates:
        assert each.rule == known[each.parent].rule.where(each.added)
    assert len(steps(anchor, Kept)) < len(anchor.rule.conditions)
    assert not steps(find_anchor(DIAGONAL, HIGH, batched=False), Combined)


def test_a_seed_fixes_the_result():
    first, _, again = (find_anchor(DIAGONAL, row, seed=3) for row in (HIGH, [0.1] * 5, HIGH))
    assert first.to_dict(trace=True) == again.to_dict(trace=True)


def test_real_rows_give_an_exact_count_and_no_certificate():
    anchor = find_anchor(DIAGONAL, HIGH, distribution="rows")
    inside = DIAGONAL.reference[anchor.rule.covers(DIAGONAL.reference)]
    assert (anchor.count.hits, anchor.count.samples) == (diagonal(inside).sum(), len(inside))
    assert (anchor.reached, anchor.certified) == (True, False)


@pytest.mark.parametrize(
    "option",
    [
        {"threshold": 95},
        {"delta": 0},
        {"epsilon": 0},
        {"beam": 1.5},
        {"budget": 10},
        {"band": -1},
        {"seed": -1},
        {"distribution": "normal"},
        {"max_conditions": 0},
    ],
)
def test_a_bad_setting_is_named(option):
    with pytest.raises(InputError, match=next(iter(option))):
        find_anchor(DIAGONAL, HIGH, **option)
