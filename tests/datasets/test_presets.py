"""The presets against their published recipes and values."""

import numpy as np
import pytest
import scipy
from sklearn.datasets import make_moons
from sklearn.model_selection import train_test_split

from whybox.datasets.scenario import scenario


def test_sine_observes_half_of_each_class_and_trains_on_70_percent():
    sine = scenario("sine")
    data, population = sine.dataset, sine.dataset.population
    np.testing.assert_allclose(population["x"], np.linspace(0, 1, 101))
    assert (population["class"] == "Positive").equals(np.sin(15 * population["x"]) > 0)
    assert population["class"].value_counts().to_dict() == {"Positive": 58, "Negative": 43}
    assert data.labels.value_counts().to_dict() == {"Positive": 29, "Negative": 22}
    assert data.labels.tolist() == population.set_index("x")["class"][data.table["x"]].tolist()
    assert len(sine.box.reference) == 35
    assert len(sine.box.model.estimator.estimators_) == 10


def test_step_is_the_exact_function_over_500_points():
    step = scenario("step")
    assert (step.model_key, step.box.task, step.score) == ("exact", "regression", 1)
    assert step.box.reference.shape == (500, 1)
    assert 9.9 < np.abs(step.box.reference).max() <= 10
    assert step.box.scores(np.array([[-3.0], [0.0], [1e-9]]))[:, 0].tolist() == [0, 0, 1]


def test_wiggly_opens_on_a_point_that_splits_its_five_trees():
    wiggly = scenario("wiggly")
    assert (len(wiggly.codes), len(wiggly.box.reference)) == (200, 160)
    assert ((wiggly.codes >= 0) & (wiggly.codes <= 1)).all()
    assert len(wiggly.box.model.estimator.estimators_) == 5
    assert wiggly.box.target(wiggly.codes[wiggly.default_row]).value == pytest.approx(3 / 5)


@pytest.mark.skipif(
    np.lib.NumpyVersion(scipy.__version__) < "1.15.0", reason="An older L-BFGS-B stops elsewhere on the way."
)
def test_blobs_opens_on_the_published_closest_call():
    blobs = scenario("blobs")
    assert blobs.default_row == blobs.near_boundary[0] == 52
    np.testing.assert_allclose(blobs.codes[52], [0.227, -0.384], atol=5e-4)
    assert blobs.box.model.estimator[0].degree == 5
    assert len(blobs.box.reference) == 700


def test_moons_keeps_the_order_of_its_split():
    moons = scenario("moons")
    made = make_moons(5000, noise=0.2, random_state=999)
    training, test, _, test_labels = train_test_split(*made, test_size=0.3, random_state=999)
    np.testing.assert_array_equal(moons.box.reference, training)
    np.testing.assert_array_equal(moons.codes[:1500], test)
    np.testing.assert_array_equal(moons.truth[:1500], test_labels)


def test_moons_gives_the_published_coalition_and_shapley_values():
    moons = scenario("moons")
    x = moons.codes[moons.default_row]
    np.testing.assert_allclose(x, [1.08398577, -0.24761931], atol=1e-8)
    assert moons.box.target(x).label == moons.box.classes[1] == "Positive"

    def v(*kept):
        return moons.box.scores(np.where(kept, x, moons.box.reference))[:, 1].mean()

    none, first, second, both = v(0, 0), v(1, 0), v(0, 1), v(1, 1)
    phi = [(first - none + both - second) / 2, (second - none + both - first) / 2]
    np.testing.assert_allclose([none, first, second], [0.49622315, 0.29960898, 0.81710455], atol=0.002)
    np.testing.assert_allclose(phi, [-0.05289199, 0.46460358], atol=0.002)
