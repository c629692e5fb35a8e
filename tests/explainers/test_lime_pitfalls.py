"""Small inputs on which other LIME tools go wrong."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

from whybox import BlackBox, fit_lime

pytestmark = pytest.mark.parametrize("sampler", ["gaussian", "quartile"])
NORMAL = np.random.default_rng(0).normal(size=(400, 3))


def test_blanks_constants_and_mostly_zeros(sampler):
    table = pd.DataFrame({"gappy": [1, 2, None, 4, 5] * 4, "constant": 7.0, "sparse": [0.0] * 18 + [1.5, 4]})
    box = BlackBox(lambda rows: 10.0 * rows.gappy.isna() + rows.constant + rows["sparse"], table)
    results = [fit_lime(box, table.iloc[row], sampler) for row in (0, 2, 19)]
    for result in results:
        assert np.isfinite([*result.weights, *result.stderr]).all()
        assert result.weights["constant"] == 0
        assert abs(result.weights["sparse"]) > 0.5
    assert results[1].terms["gappy"] == "gappy is missing"
    assert results[1].weights["gappy"] == pytest.approx(10, rel=0.01)


def test_a_run_depends_on_its_seed_alone(sampler):
    box = BlackBox(lambda rows: np.sin(rows).prod(axis=1), NORMAL)
    before = repr(np.random.get_state())  # noqa: NPY002
    first, _, again = (fit_lime(box, NORMAL[row], sampler, seed=5) for row in (0, 1, 0))
    assert first.to_dict(trace=True) == again.to_dict(trace=True)
    assert not first.weights.equals(fit_lime(box, NORMAL[0], sampler, seed=6).weights)
    assert repr(np.random.get_state()) == before  # noqa: NPY002


@pytest.mark.parametrize("hard_labels", [False, True])
def test_the_predicted_class_is_explained_and_named(sampler, hard_labels):
    box = BlackBox(LogisticRegression().fit(NORMAL, np.where(NORMAL[:, 0] > 0, "yes", "no")), NORMAL)
    no = fit_lime(box, [-1, 0, 0], sampler, hard_labels=hard_labels)
    yes = fit_lime(box, [-1, 0, 0], sampler, target="yes", hard_labels=hard_labels)
    assert no.target.label == "no"
    assert "probability of no" in repr(no)
    assert abs(no.weights["x0"]) > 0.1
    assert no.model_value + yes.model_value == pytest.approx(1)
    np.testing.assert_allclose(no.weights, -yes.weights, atol=1e-12)


def test_parity_is_reported_as_a_poor_fit(sampler):
    bits = np.array(list(product([0, 1], repeat=4)) * 5)
    result = fit_lime(BlackBox(lambda rows: np.eye(2)[rows.sum(axis=1) % 2], bits), bits[5], sampler)
    assert result.r2 < 0.05
    assert "Poor fit" in repr(result)


def test_equally_strong_features_tie(sampler):
    data = np.column_stack([NORMAL[:, 0], NORMAL[::-1, 0], NORMAL[:, 2]])
    box = BlackBox(lambda rows: np.tanh(rows[:, 0] + rows[:, 1]), data)
    results = [fit_lime(box, [0.9, 0.9, 0], sampler, samples=256, seed=seed) for seed in range(20)]
    assert np.mean([list(result.ranks) == [1, 1, 3] for result in results]) >= 0.9
    assert "tied" in repr(results[0])


def test_dummy_columns_are_one_feature(sampler):
    colours = pd.get_dummies(pd.Series(["red", "green", "blue"] * 30), dtype=int)
    table = colours.assign(size=NORMAL[:90, 0])

    def model(rows):
        assert (rows[colours.columns].sum(axis=1) == 1).all()
        return 2.0 * rows.red

    box = BlackBox(model, table, one_hot={"colour": list(colours.columns)})
    result = fit_lime(box, table.iloc[0], sampler)
    assert result.weights.to_dict() == pytest.approx({"colour": 2, "size": 0}, abs=0.02)
