"""LIME on columns that are not normal: skewed ones, those with few values, and dates."""

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, PowerTransformer

from whybox import BlackBox, fit_lime

ROWS, PEAK = 1000, 1500
_rng = np.random.default_rng(0)
INCOME, BULK, NOISE = _rng.lognormal(7, 2, ROWS), _rng.normal(1400, 300, ROWS), _rng.normal(size=ROWS)
UNEVEN = {
    "log-normal": INCOME,
    "in whole hundreds": 100 * np.ceil(INCOME / 100) - 50,
    "mildly skewed": _rng.lognormal(7, 1, ROWS),
    "exponential": _rng.exponential(PEAK, ROWS),
    "Pareto": 500 * (1 + _rng.pareto(1, ROWS)),
    "skewed to the left": 2 * PEAK - INCOME,
    "mostly zeros": np.where(_rng.random(ROWS) < 0.7, 0, INCOME),
    "capped": np.minimum(INCOME, 5000),
    "three outliers": np.r_[BULK[3:], 1e6, 2e6, -1e6],
    "a code for unknown": np.where(_rng.random(ROWS) < 0.1, 99_999, BULK),
    "two heavy tails": 1400 + 200 * _rng.standard_cauchy(ROWS),
    "two clusters": np.where(_rng.random(ROWS) < 0.5, BULK, 30 * BULK),
}


def by_distance(values):
    return 1 / (1 + ((values - PEAK) / 500) ** 2)


def by_ratio(values):
    return np.exp(-(np.log(values / PEAK) ** 2) / 2)


@pytest.mark.parametrize(
    ("name", "risk"),
    [*((name, by_distance) for name in UNEVEN), ("log-normal", by_ratio), ("Pareto", by_ratio)],
)
def test_the_sign_is_the_local_one(name, risk):
    data = np.column_stack([UNEVEN[name], NOISE])
    box = BlackBox(lambda rows: risk(rows[:, 0]) + 0.05 * rows[:, 1], data)
    signs = [np.sign(fit_lime(box, row).weights["x0"]) for row in data[:50]]
    assert np.mean(signs == np.sign(PEAK - data[:50, 0])) >= 0.9


@pytest.mark.parametrize("name", UNEVEN)
def test_a_linear_models_coefficients_are_recovered_and_each_step_is_stated(name):
    data = np.column_stack([UNEVEN[name], NOISE])
    box = BlackBox(lambda rows: rows @ [0.002, -3], data)
    for row in (data[0], data[data[:, 0].argmin()], data[data[:, 0].argmax()]):
        result = fit_lime(box, row)
        np.testing.assert_allclose(result.raw_weights, [0.002, -3], rtol=0.01)
        np.testing.assert_allclose(result.weights, result.raw_weights * result.steps)
        step = result.steps["x0"]
        assert step == pytest.approx(data[:, 0].std()) or f"x0, per {step:,.10g} " in repr(result)
        assert result.steps["x1"] == pytest.approx(NOISE.std())


def test_intervals_cover_the_long_run_weights_on_skewed_columns():
    data = np.column_stack([INCOME, UNEVEN["mostly zeros"][::-1], NOISE])
    box = BlackBox(lambda rows: by_ratio(rows[:, 0]) * (2 + np.tanh(rows[:, 1] / 900 + rows[:, 2])), data)
    runs = [fit_lime(box, [700, 0, 0.3], samples=1024, seed=seed) for seed in range(120)]
    truth = np.mean([run.weights for run in runs], axis=0)
    covered = [(run.intervals.low <= truth) & (truth <= run.intervals.high) for run in runs]
    assert 0.90 <= np.mean(covered) <= 0.99


def test_a_pile_of_zeros_is_left_for_a_typical_value():
    gains = np.where(_rng.random(ROWS) < 0.9, 0, _rng.lognormal(9, 1, ROWS))[:, None]
    result = fit_lime(BlackBox(lambda rows: 1.0 * (rows[:, 0] > 4000), gains), [0])
    assert result.weights["x0"] > 0.3
    assert result.caveats == ()


@pytest.mark.parametrize("options", [{}, {"noise": 0.05}, {"noise": 3}, {"sampler": "quartile"}])
def test_a_pipeline_is_asked_only_what_its_columns_hold(options):
    table = pd.DataFrame({"term": [12, 36, 60, 36] * 250, "income": INCOME, "debt": UNEVEN["mostly zeros"]})
    steps = make_column_transformer(
        (OneHotEncoder(), ["term"]),
        (PowerTransformer("box-cox"), ["income"]),
        (FunctionTransformer(np.log1p), ["debt"]),
    )
    model = make_pipeline(steps, LinearRegression()).fit(table, table.term / 2 + np.log1p(table.debt))
    # Behind a function, only the data can show that the term takes three values.
    box = BlackBox(lambda rows: model.predict(rows), table)
    for row in (0, 1, 2, INCOME.argmin()):
        result = fit_lime(box, table.iloc[row], **options)
        assert set(result.neighbourhood.codes[:, 0]) <= {12, 36, 60}
        assert result.weights["term"] != 0
        if not options:
            assert result.raw_weights["term"] == pytest.approx(0.5, rel=0.02)
    assert fit_lime(BlackBox(model, table), table.iloc[0], **options).weights["term"] < 0


def test_a_date_has_a_slope_per_day_and_bins_named_by_dates():
    table = pd.DataFrame({"opened": pd.date_range("2024-01-01", periods=401), "size": NOISE[:401]})
    box = BlackBox(lambda rows: 0.5 * (rows.opened - table.opened[0]).dt.days + rows["size"], table)
    assert fit_lime(box, table.iloc[150]).raw_weights["opened"] == pytest.approx(0.5, rel=0.01)
    binned = fit_lime(box, table.iloc[150], "quartile")
    assert binned.terms["opened"] == "2024-04-10 < opened ≤ 2024-07-19"


@pytest.mark.parametrize(
    ("level", "slope", "model", "weight"),
    [
        (1013, 0.5, "1,014.500", "+0.500"),
        (165_800, 20_000, "225,800", "+20,000"),
        (0, 2e-4, "0.000600", "+0.000200"),
    ],
)
def test_the_effects_set_the_digits(level, slope, model, weight):
    data = 3 + (NOISE[:, None] - NOISE.mean()) / NOISE.std()
    printed = repr(fit_lime(BlackBox(lambda rows: level + slope * rows[:, 0], data), [3], ridge=0))
    assert f"model {model}, surrogate {model}," in printed
    assert f"x0  {weight} ±" in printed
