"""`shapley_values` on tables: known answers, backgrounds, scales and groups."""

import json
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from scipy.special import expit
from sklearn.datasets import load_iris
from sklearn.linear_model import LogisticRegression
from sklearn.tree import DecisionTreeClassifier

from whybox import Background, BlackBox, InputError, shapley_values
from whybox.datasets.scenario import scenario
from whybox.explainers.shapley import (
    HybridGame,
    distance,
    exact_values,
    members_of,
    remoteness,
    shapley_values_by_class,
)
from whybox.explainers.shapley.explain import explain_game
from whybox.explainers.shapley.recall import RecallingGame

IRIS, SPECIES = load_iris(return_X_y=True)
both_estimators = pytest.mark.parametrize("estimator", ["paired", "kernel"])


def linear(weights, data):
    return BlackBox(lambda rows: rows @ np.asarray(weights), data)


@pytest.fixture(scope="module")
def iris():
    return BlackBox(LogisticRegression(max_iter=500).fit(IRIS, SPECIES), IRIS)


def test_moons_gives_the_published_values():
    result = shapley_values(scenario("moons").box, [1.08398577, -0.24761931])
    assert (result.exact, result.background.name) == (True, "all 3,500 rows")
    np.testing.assert_allclose(result.values, [-0.05289198605, 0.46460358262], atol=0.002)
    np.testing.assert_allclose(result.table[:3], [0.49622315331, 0.29960897746, 0.81710454612], atol=0.002)


@both_estimators
@pytest.mark.parametrize("weights", [np.arange(1, 13), np.full(20, 1e-6), np.arange(1, 41)], ids=len)
def test_linear_weights_come_back(weights, estimator):
    box = linear(weights, np.zeros((1, len(weights))))
    result = shapley_values(box, np.ones(len(weights)), budget=5000, estimator=estimator)
    np.testing.assert_allclose(result.values, weights, rtol=1e-9)
    assert result.exact == (len(weights) == 12)


def test_an_integer_background_does_not_round_the_point():
    result = shapley_values(linear([1, 1, 1], np.zeros((4, 3), dtype=int)), np.array([0.9, 0.5, 0.1]))
    np.testing.assert_allclose(result.values, [0.9, 0.5, 0.1])


def test_an_ignored_copy_of_a_column_gets_nothing():
    data = np.random.default_rng(0).normal(size=(30, 9))
    data[:, 8] = data[:, 0]
    box = BlackBox(lambda rows: np.tanh(rows[:, :8].sum(axis=1)) * rows[:, 0], data)
    assert shapley_values(box, data[0]).values["x8"] == 0
    sampled = [shapley_values(box, data[0], budget=2000, seed=seed) for seed in range(20)]
    assert sum(abs(each.values["x8"]) <= 1.96 * each.stderr["x8"] for each in sampled) >= 17


def test_log_odds_of_a_full_grown_tree_are_finite_and_say_so():
    box = BlackBox(DecisionTreeClassifier(random_state=0).fit(IRIS, SPECIES), IRIS)
    odds, plain = shapley_values(box, IRIS[60], scale="log-odds"), shapley_values(box, IRIS[60])
    limit = np.log(999_999)
    np.testing.assert_allclose(odds.values, plain.values * 2 * limit, atol=1e-8)
    assert odds.prediction == pytest.approx(limit)
    assert (odds.settings.clip, odds.clipped_rows) == (1e-6, odds.model_rows - 1)
    assert "clipped to 1e-06" in repr(odds)
    assert odds.quantity == "the log-odds of 1"


def test_log_odds_of_a_logistic_model_are_its_terms():
    box = BlackBox(lambda rows: expit(rows @ [1, -2, 0.5, 0] + 2), IRIS, task="classification")
    result = shapley_values(box, IRIS[0], target=1, scale="log-odds")
    np.testing.assert_allclose(result.values, (IRIS[0] - IRIS.mean(axis=0)) * [1, -2, 0.5, 0], atol=1e-9)
    assert result.clipped_rows == 0


def test_the_base_is_that_of_the_rows_named():
    box = linear([1], np.arange(1000.0)[:, None])
    whole, part = shapley_values(box, [2000]), shapley_values(box, [2000], budget=101)
    assert whole.base_value == pytest.approx(499.5)
    assert (whole.background.name, whole.background_stderr["x0"]) == ("all 1,000 rows", 0)
    assert part.background.name == "a sample of 100 of the 1,000 rows"
    assert part.base_value == pytest.approx(part.background.positions.mean())
    assert part.background_stderr["x0"] == pytest.approx(288.7 / 10 * 0.9**0.5, rel=0.15)


def test_a_large_table_fits_the_default_budget_in_bounded_memory():
    data, calls = np.random.default_rng(0).normal(size=(20_000, 300)), []
    box = BlackBox(lambda rows: calls.append(len(rows)) or rows @ np.arange(300), data)
    tracemalloc.start()
    result = shapley_values(box, data[0])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 150e6
    assert max(calls) < 20_000
    assert sum(calls) == result.model_rows <= 100_000
    expected = (data[0] - result.background.codes.mean(axis=0)) * np.arange(300)
    np.testing.assert_allclose(result.values, expected, atol=1e-6)


@both_estimators
@pytest.mark.parametrize("seed", range(30))
def test_any_table_stays_within_budget_and_adds_up(seed, estimator):
    rng = np.random.default_rng(seed)
    rows, width = rng.choice([1, 2, 7, 60]), rng.choice([1, 2, 3, 4, 5, 9, 25])
    data = rng.choice([0, 1, 2.5, np.nan], size=(rows + 1, width), p=rng.dirichlet(np.ones(4)))
    budget = int(rng.choice([8, 9, 20, 100, 700, 3000])) + (2 * width + 5) * (estimator == "kernel")
    calls, model = [], lambda rows: np.sin(np.nan_to_num(rows, nan=-1) @ np.arange(1, width + 1))
    box = BlackBox(lambda rows: calls.append(len(rows)) or model(rows), data[1:])
    options = {"checkpoints": 1 + seed % 4, "always_sample": seed % 3 == 0, "estimator": estimator}
    result = shapley_values(box, data[0], data[1:] if seed % 2 else None, budget, **options)
    assert sum(calls) == result.model_rows <= budget
    assert result.base_value == pytest.approx(model(result.background.codes).mean())
    assert result.base_value + result.values.sum() == pytest.approx(model(data[:1])[0], abs=1e-9)
    assert np.isfinite(result.stderr).all()
    json.dumps(result.to_dict(trace=True), allow_nan=False)


@both_estimators
def test_the_table_is_the_mean_over_hybrids(iris, estimator):
    result, coalitions = (
        shapley_values(iris, IRIS[70], target=2, estimator=estimator),
        members_of(np.arange(16), 4),
    )
    table = [iris.model.predict_proba(np.where(each, IRIS[70], IRIS))[:, 2].mean() for each in coalitions]
    np.testing.assert_allclose(result.table, table, atol=1e-12)
    np.testing.assert_allclose(result.values, exact_values(table), atol=1e-12)
    np.testing.assert_allclose(HybridGame(iris, IRIS[70], target=2).values(coalitions)[:, 0], table)


def test_all_classes_come_from_one_run(iris):
    results = shapley_values_by_class(iris, IRIS[70])
    for label, result in results.items():
        alone = shapley_values(iris, IRIS[70], target=label)
        np.testing.assert_allclose(result.values, alone.values, atol=1e-12)
        assert result.target == alone.target
        assert result.model_rows <= alone.model_rows + 2
    assert list(results) == [0, 1, 2]


def test_text_blanks_and_new_categories_reach_the_model_raw():
    data = pd.DataFrame({"town": ["a", "b", None, "a"], "size": [1, np.nan, 3, 4]})
    box = BlackBox(lambda rows: (rows["town"] == "new") * 10 + rows["size"].fillna(8), data)
    point = {"town": "new", "size": np.nan}
    assert shapley_values(box, point).values.to_dict() == pytest.approx({"town": 10, "size": 4})
    other = shapley_values(box, point, {"town": "newer", "size": 2})
    assert other.values.to_dict() == pytest.approx({"town": 10, "size": 6})
    assert other.background.name == "the 1 row given"
    game = HybridGame(box, point)
    hybrids = game.run.schema.to_frame(game.hybrids(game.coalition(["town"])))
    pd.testing.assert_frame_equal(hybrids, data.assign(town="new"))


def test_a_group_is_one_player():
    box = BlackBox(lambda rows: rows.prod(axis=1), np.zeros((1, 3)))
    result = shapley_values(box, np.ones(3), groups={"ends": ["x2", "x0"]})
    assert result.values.to_dict() == {"ends": 0.5, "x1": 0.5}


def test_groups_are_sampled_too():
    data = np.random.default_rng(0).normal(size=(10, 40))
    groups = {f"g{first}": [f"x{first}", f"x{first + 20}"] for first in range(20)}
    result = shapley_values(linear(np.arange(40), data), np.ones(40), budget=3000, groups=groups)
    np.testing.assert_allclose(
        result.values, ((1 - data.mean(axis=0)) * np.arange(40)).reshape(2, 20).sum(axis=0)
    )


def test_backgrounds_of_one_row_and_one_class(iris):
    box = linear([1, 1, 1, 1], IRIS)
    np.testing.assert_allclose(
        shapley_values(box, IRIS[0], Background.one_row(box, 9)).values, IRIS[0] - IRIS[9]
    )
    labelled = shapley_values(box, IRIS[0], Background.one_class(box, 2, SPECIES))
    assert labelled.background.name == "the 50 rows labelled 2"
    np.testing.assert_allclose(labelled.values, IRIS[0] - IRIS[100:].mean(axis=0))
    predicted = Background.one_class(iris, 1)
    np.testing.assert_array_equal(predicted.positions, np.flatnonzero(iris.model.predict(IRIS) == 1))


def test_kmeans_has_weights_and_only_values_that_occur():
    data = pd.DataFrame(
        {"n": [1, 2, 2, 3, 3, 3, 90, 91], "kind": list("aaaaaabb"), "gap": [np.nan] * 6 + [5, 5]}
    )
    box = BlackBox(lambda rows: rows["n"] * 1.0, data)
    background = Background.kmeans(box, 2)
    order = background.codes[:, 0].argsort()
    np.testing.assert_array_equal(background.codes[order], [[2, 0, np.nan], [90, 1, 5]])
    np.testing.assert_array_equal(background.weights[order], [0.75, 0.25])
    assert shapley_values(box, data.iloc[0], background).base_value == 24
    assert Background.kmeans(box, 50).name == "5 k-means centres of the 8 rows"


def test_hybrids_of_correlated_columns_land_far_from_the_data():
    rng = np.random.default_rng(0)
    apart = rng.uniform(size=(500, 2))
    shares = []
    for data in [apart, apart[:, :1] + apart * [0, 0.01]]:
        box = linear([1, 1], data)
        game = HybridGame(box, data[0])
        np.testing.assert_allclose(remoteness(box, game.hybrids([False, False])).distances, 0, atol=1e-6)
        hybrids = game.hybrids([True, False])
        found = remoteness(box, hybrids)
        nearest = np.linalg.norm((hybrids[:, None] - data) / data.std(axis=0), axis=2).min(axis=1)
        np.testing.assert_allclose(found.distances, nearest, atol=1e-6)
        shares.append(found.far.mean())
    assert shares[0] < 0.1 < 0.9 < shares[1]


@pytest.mark.parametrize("width", [2, 20], ids=["by tree", "by comparing"])
def test_distances_are_those_of_the_definition(width):
    data, others = np.random.default_rng(0).normal(size=(2, 700, width)) * np.arange(1, width + 1)
    found, scaled = remoteness(linear(np.ones(width), data), others), data / data.std(axis=0)
    np.testing.assert_allclose(found.distances, cdist(others / data.std(axis=0), scaled).min(axis=1))
    np.testing.assert_allclose(np.sort(found.real), np.sort(np.sort(cdist(scaled, scaled))[:, 1]))


def test_a_real_row_is_never_far_though_the_data_is_thinned(monkeypatch):
    monkeypatch.setattr(distance, "MOST_REAL_ROWS", 20)
    box = linear([1, 1, 1, 1], IRIS)
    assert remoteness(box, IRIS).distances.any()
    assert not remoteness(box, IRIS, np.arange(150)).distances.any()


@pytest.mark.parametrize("budget", [400, 100_000])
@pytest.mark.parametrize("together", [["x0"], ["x0", "x3"], ["x0", "x2", "x3"], ["x0", "x1", "x2", "x3"]])
def test_recalling_changes_no_result(iris, together, budget):
    options = {"scale": "log-odds", "groups": {"group": together}}
    (recalled,) = explain_game(RecallingGame(iris, IRIS[70], IRIS, **options), False, budget, 0)
    plain = shapley_values(iris, IRIS[70], IRIS, budget, **options)
    np.testing.assert_allclose(recalled.values, plain.values, atol=1e-9)
    assert (recalled.model_rows, recalled.clipped_rows) == (plain.model_rows, plain.clipped_rows)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"budget": 3}, "budget"),
        ({"budget": 10, "estimator": "kernel"}, "at least"),
        ({"seed": -1}, "seed"),
        ({"estimator": "tree"}, "estimator"),
        ({"scale": "percent"}, "scale"),
        ({"scale": "log-odds"}, "need probabilities"),
        ({"checkpoints": 0}, "checkpoints"),
        ({"background": IRIS[:0]}, "no rows"),
        ({"background": IRIS[:, :3]}, "4 values"),
        ({"groups": {"g": ["x9"]}}, "'x9'"),
        ({"groups": {"g": "x0"}}, "list"),
        ({"groups": {"g": ["x0"], "h": ["x0"]}}, "one group only"),
        ({"groups": {"x1": ["x0"]}}, "name of a feature"),
    ],
)
def test_bad_settings_name_their_cause(options, message):
    with pytest.raises(InputError, match=message):
        shapley_values(linear([1, 1, 1, 1], IRIS), IRIS[0], **options)


def test_bad_backgrounds_name_their_cause(iris):
    with pytest.raises(InputError, match="no class 7"):
        Background.one_class(iris, 7)
    with pytest.raises(InputError, match="No row is labelled 7"):
        Background.one_class(iris, 7, SPECIES)
    with pytest.raises(InputError, match="from 0 to 149"):
        Background.one_row(iris, 150)
