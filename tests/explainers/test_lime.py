import json
from dataclasses import asdict

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit
from sklearn.linear_model import Ridge

from whybox import BlackBox, InputError, fit_lime
from whybox.explainers.lime import COURSE
from whybox.explainers.lime.sobol import scrambled_points
from whybox.explainers.lime.surrogate import Line

SAMPLERS = ["gaussian", "quartile"]
DATA = np.random.default_rng(0).normal(size=(800, 4)) * [1, 10, 0.1, 2] + [0, 50, 1, -3]
SLOPES = np.array([2.0, -0.3, 15.0, 0.0])


def linear(rows):
    return rows @ SLOPES + 7


def curved(rows):
    z = (rows - DATA.mean(axis=0)) / DATA.std(axis=0)
    chance = expit(2 * z[:, 0] - z[:, 1] + z[:, 1] * z[:, 2] + np.sign(z[:, 3]) / 2)
    return np.column_stack([1 - chance, chance])


def test_a_linear_models_coefficients_are_recovered():
    box = BlackBox(linear, DATA)
    exact = fit_lime(box, DATA[0], ridge=0)
    np.testing.assert_allclose(exact.raw_weights, SLOPES, atol=1e-8)
    np.testing.assert_allclose(exact.weights, SLOPES * DATA.std(axis=0), atol=1e-8)
    np.testing.assert_allclose(exact.predict(DATA), linear(DATA), atol=1e-7)
    assert exact.surrogate_value == pytest.approx(exact.model_value)
    assert exact.r2 == pytest.approx(1)
    assert exact.caveats == ()
    np.testing.assert_allclose(fit_lime(box, DATA[0]).raw_weights, SLOPES, rtol=0.005, atol=1e-3)


def test_a_quartile_weight_is_the_mean_inside_the_bin_less_the_mean_outside():
    result = fit_lime(BlackBox(linear, DATA), DATA[3], sampler="quartile")
    for column, slope, value, weight in zip(DATA.T, SLOPES, DATA[3], result.weights, strict=True):
        cuts = np.percentile(column, [25, 50, 75])
        inside = np.searchsorted(cuts, column) == np.searchsorted(cuts, value)
        assert weight == pytest.approx(slope * (column[inside].mean() - column[~inside].mean()), abs=0.08)


@settings(max_examples=25, deadline=None, derandomize=True)
@given(
    sampler=st.sampled_from(SAMPLERS),
    samples=st.integers(40, 300),
    width=st.floats(0.7, 20),
    ridge=st.floats(0.01, 50),
)
def test_the_fit_its_path_and_its_score_match_scikit_learn(sampler, samples, width, ridge):
    result = fit_lime(BlackBox(curved, DATA), DATA[1], sampler, samples, kernel_width=width, ridge=ridge)
    near = result.neighbourhood
    z, y = near.design, near.answers
    weight = np.exp(-np.square(z - near.origin).sum(axis=1) / width**2)

    for line in [step for step in result.trace if isinstance(step, Line)]:
        first = slice(line.samples)
        oracle = Ridge(ridge).fit(z[first], y[first], weight[first])
        np.testing.assert_allclose(line.weights, oracle.coef_, atol=1e-8)
        assert line.intercept == pytest.approx(oracle.intercept_, abs=1e-8)
    assert line.samples == samples
    np.testing.assert_allclose(result.weights, line.weights, atol=1e-12)

    blocks = np.split(np.arange(samples), near.block_ends[:-1])
    held_out = np.empty(samples)
    for block in blocks:
        rest = np.delete(np.arange(samples), block)
        oracle = Ridge(ridge * (1 - 1 / len(blocks))).fit(z[rest], y[rest], weight[rest])
        held_out[block] = oracle.predict(z[block])
    variation = weight @ np.square(y - np.average(y, weights=weight))
    assert result.r2 == pytest.approx(1 - weight @ np.square(y - held_out) / variation, abs=1e-7)
    assert result.effective_samples == pytest.approx(weight.sum() ** 2 / np.square(weight).sum())


@pytest.mark.parametrize("sampler", SAMPLERS)
def test_intervals_cover_the_long_run_weights(sampler):
    box = BlackBox(curved, DATA)
    runs = [fit_lime(box, DATA[1], sampler, 1024, seed=seed) for seed in range(120)]
    truth = np.mean([run.weights for run in runs], axis=0)
    covered = [(run.intervals.low <= truth) & (truth <= run.intervals.high) for run in runs]
    assert 0.90 <= np.mean(covered) <= 0.99


@pytest.mark.parametrize("sampler", SAMPLERS)
def test_control_variates_cut_the_spread_and_keep_the_mean_and_the_coverage(sampler):
    rng = np.random.default_rng(2)
    data = np.column_stack([rng.normal(size=(500, 6)), rng.exponential(size=(500, 3)), rng.random(500) < 0.2])
    box = BlackBox(lambda rows: expit(rows @ np.linspace(-2, 2, 10) - 3), data)
    runs = [fit_lime(box, data[0], sampler, 2048, seed=seed) for seed in range(50)]
    steadied = np.array([run.weights for run in runs])
    plain = np.array([run.refit(control_variates=False).weights for run in runs])
    truth = fit_lime(box, data[0], sampler, 2**18, ridge=128, control_variates=False).weights.to_numpy()
    assert steadied.var(axis=0).sum() < 0.6 * plain.var(axis=0).sum()
    assert np.linalg.norm(steadied.mean(axis=0) - truth) < 0.015 * np.linalg.norm(truth)
    assert 0.90 <= np.mean([abs(run.weights - truth) <= 1.96 * run.stderr for run in runs]) <= 0.99


def test_a_wide_linear_model_is_recovered_whatever_the_controls_do():
    data = np.random.default_rng(3).normal(size=(300, 40))
    result = fit_lime(BlackBox(lambda rows: rows @ np.arange(40.0), data), data[0], ridge=0)
    assert result.surrogate.controls
    np.testing.assert_allclose(result.raw_weights, np.arange(40), atol=1e-6)


@pytest.mark.parametrize("dimensions", [1, 2, 30])
def test_each_scramble_puts_one_point_in_every_cell_of_every_dimension(dimensions):
    points, ends = scrambled_points(1024, dimensions, seed=0)
    for block in np.split(points, ends[:-1]):
        cells = np.sort((block * len(block)).astype(int), axis=0)
        assert (cells == np.arange(len(block))[:, None]).all()


def test_refitting_calls_no_model_and_equals_a_fresh_run():
    sizes = []
    box = BlackBox(lambda rows: sizes.append(len(rows)) or curved(rows), DATA)
    first = fit_lime(box, DATA[1], samples=500)
    refitted = first.refit(kernel_width=0.8, ridge=2.0, max_features=2)
    assert sum(sizes) == first.model_rows == 501
    fresh = fit_lime(box, DATA[1], samples=500, kernel_width=0.8, ridge=2.0, max_features=2)
    assert refitted.to_dict(trace=True) == fresh.to_dict(trace=True)
    with pytest.raises(InputError, match="refit"):
        first.refit(samples=100)


def test_the_features_kept_are_the_strongest_in_any_units():
    for units in ["sd", "raw"]:
        result = fit_lime(BlackBox(linear, DATA), DATA[0], max_features=2, units=units)
        assert list(result.weights[result.weights != 0].index) == ["x0", "x1"]


def test_the_courses_settings():
    data = DATA[:, [0, 3]]
    box = BlackBox(lambda rows: np.column_stack([expit(-rows[:, 0]), expit(rows[:, 0])]), data)
    result = fit_lime(box, [0.01, -3], **asdict(COURSE))
    samples = result.neighbourhood.codes
    distances = np.linalg.norm(samples - [0.01, -3], axis=1)
    oracle = Ridge(1).fit(samples, samples[:, 0] > 0, np.exp(-((distances / distances.std()) ** 2)))
    assert len(samples) == 500
    np.testing.assert_allclose(samples.std(axis=0), 0.1 * np.ptp(data, axis=0), rtol=0.03)
    np.testing.assert_allclose(result.raw_weights, oracle.coef_, atol=1e-9)
    assert result.model_value == 1


@pytest.mark.parametrize("ridge", [0, 1])
@pytest.mark.parametrize("width", [1e-9, 0.02, 0.15])
def test_a_tiny_kernel_stays_finite_and_is_called_out(width, ridge):
    result = fit_lime(BlackBox(curved, DATA), DATA[1], kernel_width=width, ridge=ridge)
    assert np.isfinite([*result.weights, *result.stderr, result.r2, result.intercept]).all()
    assert "effective sample size" in result.caveats[0]


def test_a_ridge_that_swamps_a_narrow_kernel_is_named_as_the_cause():
    box = BlackBox(lambda rows: rows @ [3.0, -1.0], DATA[:, :2])
    result = fit_lime(box, DATA[0, :2], samples=1024, noise=0.5, kernel_width=0.12)
    assert result.caveats[0].startswith("The ridge outweighs")
    assert result.surrogate.shrinkage == pytest.approx(1 - result.raw_weights["x0"] / 3, abs=0.03)
    assert result.refit(ridge=0).caveats == ()


def test_a_flat_model_has_no_weights_and_says_so():
    result = fit_lime(BlackBox(lambda rows: np.full(len(rows), 0.3), DATA), DATA[0])
    assert (result.weights == 0).all()
    assert result.surrogate_value == 0.3
    assert "same answer" in result.caveats[0]


@pytest.mark.parametrize("sampler", SAMPLERS)
def test_samples_hold_only_values_that_their_columns_can_have(sampler):
    rng = np.random.default_rng(1)
    table = pd.DataFrame(
        {
            "children": rng.poisson(1, 300),
            "income": rng.exponential(1000, 300),
            "town": rng.choice(["a", "b", "c"], 300),
            "owner": rng.random(300) < 0.3,
            "dose": rng.choice([0.0, 2.5], 300),
        }
    )
    seen = []
    fit_lime(
        BlackBox(lambda rows: seen.append(rows) or rows.income.to_numpy(), table), table.iloc[0], sampler
    )
    sent = seen[-1]
    assert sent.dtypes.equals(table.dtypes)
    assert sent.children.between(0, table.children.max()).all()
    assert sent.income.between(table.income.min(), table.income.max()).all()
    for name in ["town", "owner", "dose"]:
        assert set(sent[name]) == set(table[name])
    assert (sent.town == "a").mean() == pytest.approx((table.town == "a").mean(), abs=0.01)


def test_a_column_of_mostly_zeros_keeps_its_zeros_in_the_samples():
    data = np.r_[np.zeros(90), np.linspace(1, 50, 10)][:, None]
    samples = fit_lime(BlackBox(lambda rows: rows[:, 0], data), [0.0]).neighbourhood.codes
    assert (samples == 0).mean() == pytest.approx(0.5, abs=0.01)
    assert samples.min() == 0


@pytest.mark.parametrize("town", ["rare", "never seen"])
def test_a_rare_category_gets_its_weight(town):
    table = pd.DataFrame({"town": ["rare"] + ["a", "b"] * 5000})
    result = fit_lime(BlackBox(lambda rows: 3.0 * (rows.town == town), table), {"town": town})
    assert result.weights["town"] == pytest.approx(3, rel=0.05)


def test_a_column_that_is_mostly_its_maximum_is_still_binned():
    data = np.r_[np.linspace(0, 0.9, 10), np.ones(90)][:, None]
    result = fit_lime(BlackBox(lambda rows: rows[:, 0], data), [1.0], "quartile")
    assert result.terms["x0"] == "x0 > 0.9"
    assert result.weights["x0"] == pytest.approx(0.55, abs=0.02)


def test_the_record_is_plain_json():
    record = json.loads(json.dumps(fit_lime(BlackBox(curved, DATA), DATA[1]).to_dict(trace=True)))
    assert record["method"] == "lime"
    assert list(record["weights"]) == ["x0", "x1", "x2", "x3"]
    steps = list(dict.fromkeys(step["step"] for step in record["trace"]))
    assert steps == ["Perturbed", "Asked", "Weighed", "Line", "Scored"]


@pytest.mark.parametrize(
    "option",
    [
        {"sampler": "uniform"},
        {"samples": 3},
        {"samples": 10**9},
        {"kernel_width": 0},
        {"kernel_width": "wide"},
        {"ridge": -1},
        {"max_features": 0},
        {"noise": float("nan")},
        {"seed": -1},
        {"hard_labels": True},
    ],
)
def test_a_bad_setting_is_named(option):
    with pytest.raises(InputError, match=next(iter(option))):
        fit_lime(BlackBox(linear, DATA), DATA[0], **option)
