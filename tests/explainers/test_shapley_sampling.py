"""The estimators where the budget does not cover every coalition."""

import functools
import tracemalloc

import numpy as np
import pytest
from scipy.special import expit

from whybox import BlackBox, shapley_values
from whybox.explainers.progress import watching
from whybox.explainers.shapley import Background, Enumerated, HybridGame, game, paired

WIDTH = 12
DATA = np.random.default_rng(0).normal(size=(41, WIDTH))
POINT = DATA[40]


def smooth(rows):
    return expit(rows @ np.linspace(-1.5, 2, WIDTH) + rows[:, 0] * rows[:, 1])


def treelike(rows):
    high = rows > 0
    return sum(
        np.cos(i) * (high[:, i] & ~high[:, i - 3] & (rows[:, i - 7] < 0.7)) + rows[:, i] / 9
        for i in range(WIDTH)
    ) + (high[:, :5].sum(axis=1) > 2)


@functools.cache
def case(model, rows):
    box = BlackBox(model, DATA[:rows])
    truth = shapley_values(box, POINT, budget=10**6)
    assert truth.exact
    return box, truth.values.to_numpy()


@functools.cache
def runs(model, rows, per_row, estimator):
    """Errors and standard errors over many seeds, each of shape (seeds, features)."""
    box, truth = case(model, rows)
    results = [
        shapley_values(box, POINT, DATA[:rows], rows * per_row + 1, seed=seed, estimator=estimator)
        for seed in range(40)
    ]
    return np.array([each.values - truth for each in results]), np.array([each.stderr for each in results])


@pytest.mark.parametrize("model", [smooth, treelike])
@pytest.mark.parametrize(
    ("rows", "per_row", "estimator"),
    [
        (40, 5, "paired"),
        (40, 25, "paired"),
        (40, 101, "paired"),
        (5, 401, "paired"),
        (1, 101, "paired"),
        (1, 3001, "paired"),
        (40, 101, "kernel"),
        (5, 1001, "kernel"),
    ],
)
def test_intervals_cover_the_truth(model, rows, per_row, estimator):
    errors, stderr = runs(model, rows, per_row, estimator)
    assert 0.90 <= np.mean(np.abs(errors) <= 1.96 * stderr) <= 0.99


@pytest.mark.parametrize(
    "model", [lambda rows: np.exp(0.8 * rows.sum(axis=1)), lambda rows: np.abs(rows + 1).prod(axis=1)]
)
def test_default_intervals_cover_a_heavy_tailed_regression(model):
    data = np.random.default_rng(0).normal(size=(304, WIDTH))
    box, covered = BlackBox(model, data[4:]), []
    for point in data[:4]:
        truth = shapley_values(box, point, budget=10**7).values
        for result in (shapley_values(box, point, seed=seed) for seed in range(20)):
            covered += list((result.values - truth).abs() <= 1.96 * result.stderr)
    assert 0.92 <= np.mean(covered) <= 0.99


@pytest.mark.parametrize(("rows", "width", "budget"), [(100, 12, 20_000), (1000, 20, 100_000)])
def test_on_parity_the_interval_of_an_unused_feature_holds_zero(rows, width, budget):
    data = np.random.default_rng(0).normal(size=(rows, width))
    box = BlackBox(lambda rows: (rows[:, :4] > 0).sum(axis=1) % 2 * 1.0, data, task="regression")
    for seed in range(12):
        result = shapley_values(box, 1.01 * data[seed % 8], budget=budget, seed=seed)
        assert (result.values.abs() <= 3 * result.stderr + 1e-9).iloc[4:].all()
        assert "e-" not in repr(result)


@pytest.mark.parametrize("model", [smooth, treelike])
@pytest.mark.parametrize("per_row", [5, 25, 101])
def test_shrinking_leaves_no_bias(model, per_row):
    errors, _ = runs(model, 40, per_row, "paired")
    assert np.abs(errors.mean(axis=0) / errors.std(axis=0) * np.sqrt(len(errors))).max() < 4


@pytest.mark.parametrize("model", [smooth, treelike])
def test_own_coalitions_beat_shared_ones(model):
    ours, textbook = (np.linalg.norm(runs(model, 40, 101, name)[0]) for name in ["paired", "kernel"])
    assert ours < textbook / 4


def test_pooling_finds_an_additive_model_with_fewer_pairs_than_features():
    data = np.random.default_rng(1).normal(size=(201, 30))
    box = BlackBox(lambda rows: np.tanh(rows) @ np.arange(30), data[1:])
    truth = (np.tanh(data[0]) - np.tanh(data[1:]).mean(axis=0)) * np.arange(30)
    result = shapley_values(box, data[0], data[1:], budget=200 * 21 + 1)
    assert np.linalg.norm(result.values - truth) < 0.02 * np.linalg.norm(truth)


@pytest.mark.parametrize("seed", range(12))
def test_an_additive_model_is_solved_once_pairs_outnumber_features(seed):
    weights, *data = np.random.default_rng(seed).normal(size=(7, 48))
    point, background = data[0], np.array(data[1:])
    result = shapley_values(BlackBox(lambda rows: rows @ weights, background), point, budget=1000, seed=seed)
    np.testing.assert_allclose(result.values, weights * (point - background.mean(axis=0)), atol=1e-8)


@pytest.mark.parametrize("factor", [1e-12, 1e12])
def test_the_unit_of_the_output_does_not_matter(factor):
    plain = shapley_values(BlackBox(smooth, DATA[:40]), POINT, budget=3000)
    scaled = shapley_values(BlackBox(lambda rows: smooth(rows) * factor, DATA[:40]), POINT, budget=3000)
    np.testing.assert_allclose(scaled.values / factor, plain.values, atol=1e-7)
    np.testing.assert_allclose(scaled.stderr / factor, plain.stderr, atol=1e-7)


@pytest.mark.parametrize("estimator", ["paired", "kernel"])
def test_a_constant_model_gets_zeros(estimator):
    box = BlackBox(lambda rows: np.full(len(rows), 7.0), DATA)
    result = shapley_values(box, POINT + 1, budget=3000, estimator=estimator)
    np.testing.assert_allclose([result.values, result.stderr], 0, atol=1e-12)


@pytest.mark.parametrize("estimator", ["paired", "kernel"])
def test_checkpoints_record_what_was_really_asked(estimator):
    box, truth = case(smooth, 40)
    result = shapley_values(box, POINT, budget=30_000, estimator=estimator, checkpoints=6)
    steps, replay = result.checkpoints, HybridGame(box, POINT)
    assert len(steps) == 6
    assert steps[-1].model_rows + 1 == result.model_rows
    np.testing.assert_array_equal(steps[-1].values[:, 0], result.values)
    errors = [np.linalg.norm(step.values[:, 0] - truth) for step in steps]
    assert errors[-1] < errors[0] / 4
    for step in steps:
        shared = step.rows is None
        assert step.sizes.sum() * (40 if shared else 1) == step.model_rows - 40
        worth = replay.values(step.coalitions) if shared else replay.outputs(step.rows, step.coalitions)
        np.testing.assert_allclose(step.worth, worth)
        assert step.values.sum() == pytest.approx(truth.sum())


@pytest.mark.parametrize("estimator", ["paired", "kernel"])
def test_the_seed_alone_decides_the_result(estimator):
    box, _ = case(smooth, 40)
    explain = functools.partial(shapley_values, box, POINT, budget=5000, estimator=estimator)
    first, other, watched = explain(seed=1), explain(seed=2), explain(seed=1, checkpoints=5)
    np.testing.assert_allclose(watched.values, first.values, atol=1e-12)
    assert not np.allclose(other.values, first.values)


def test_features_equal_in_a_row_cost_nothing():
    # 200 features, of which a row differs from the point in 3 or in 30.
    rng = np.random.default_rng(2)
    data = rng.permuted(np.arange(200) < np.repeat([3, 30], 5)[:, None], axis=1) * 1.0
    box = BlackBox(lambda rows: rows @ np.arange(200), data)
    few = shapley_values(box, np.zeros(200), data[:5])
    assert (few.exact, few.model_rows) == (True, 1 + 5 * 7)
    mixed = shapley_values(box, np.zeros(200), data, budget=2000)
    assert isinstance(mixed.trace[0], Enumerated)
    assert (mixed.exact, mixed.trace[0].background_rows) == (False, 5)
    np.testing.assert_allclose(mixed.values, -data.mean(axis=0) * np.arange(200), atol=1e-6)
    assert not mixed.stderr[~data[5:].any(axis=0)].any()


def test_passes_and_pieces_keep_the_answer(monkeypatch):
    box, truth = case(smooth, 40)
    monkeypatch.setattr(paired, "PASS_VALUES", 10_000)
    monkeypatch.setattr(game, "PIECE_VALUES", 2_000)
    result = shapley_values(box, POINT, budget=20_000, checkpoints=8)
    assert 19_000 < result.model_rows == result.checkpoints[-1].model_rows + 1 <= 20_000
    assert (np.abs(result.values - truth) < 4 * result.stderr).all()
    assert result.stderr.max() < 0.002


@pytest.mark.parametrize(
    ("estimator", "width", "budget"),
    [("paired", 24, 25_000), ("kernel", 24, 100_000), ("paired", 15, 2**15)],
)
def test_memory_does_not_grow_with_the_budget(monkeypatch, estimator, width, budget):
    monkeypatch.setattr(paired, "PASS_VALUES", 100_000)
    monkeypatch.setattr(game, "PIECE_VALUES", 50_000)

    def peak(width, budget):
        box = BlackBox(lambda rows: rows[:, 0] * rows[:, 1], np.zeros((1, width)))
        tracemalloc.start()
        shapley_values(box, np.ones(width), budget=budget, estimator=estimator)
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    assert peak(width + 2, 4 * budget) < 1.4 * peak(width, budget)


@pytest.mark.parametrize("law", ["normal", "lognormal"])
def test_the_error_of_a_sampled_background_is_reported(law):
    data = getattr(np.random.default_rng(3), law)(size=(400, 2))
    box, covered = BlackBox(lambda rows: rows @ [1, 3], data), []
    for seed in range(100):
        result = shapley_values(box, [1, 1], Background.sample(box, 100, seed))
        error = result.values - (1 - data.mean(axis=0)) * [1, 3]
        covered += list(error.abs() <= 1.96 * result.background_stderr)
    assert 0.90 <= np.mean(covered) <= 0.99


@pytest.mark.parametrize("estimator", ["paired", "kernel"])
@pytest.mark.parametrize("budget", [5000, 10**6])
def test_progress_rises_to_the_end(estimator, budget):
    box, shares = case(smooth, 5)[0], []
    with watching(lambda done, _: done is not None and shares.append(done)):
        shapley_values(box, POINT, budget=budget, estimator=estimator)
    assert shares == sorted(shares)
    assert 0.99 < shares[-1] <= 1
    assert {type(share) for share in shares} == {float}
