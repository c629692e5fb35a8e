import numpy as np
import pandas as pd
import pytest
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.svm import SVC, SVR
from threadpoolctl import threadpool_info, threadpool_limits

from whybox import BlackBox, InputError
from whybox.datasets.encoding import Encoder
from whybox.datasets.models import MODELS, model_title, train
from whybox.datasets.network import Network
from whybox.datasets.quick import (
    QuickCalibrated,
    QuickForestClassifier,
    QuickForestRegressor,
    QuickSVC,
    QuickSVR,
)
from whybox.datasets.threads import one_core

pytestmark = pytest.mark.filterwarnings("error::UserWarning", "error::RuntimeWarning", "error::FutureWarning")


def untidy(rows=240):
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "size": pd.Series(rng.normal(1e6, 1e3, rows)).mask(rng.random(rows) < 0.1),
            "colour": rng.choice(np.array(["red", "green", None]), rows),
            "member": rng.random(rows) < 0.5,
            "maybe": pd.array(rng.choice(np.array([True, False, None]), rows), dtype="boolean"),
            "count": pd.array(rng.choice(np.array([1, 2, 3, None]), rows), dtype="Int64"),
            "name": [f"person {number}" for number in range(rows)],
            "day": pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(3, size=rows), unit="D"),
            "constant": 0.1,
            7: np.nan,
        }
    )


@pytest.mark.parametrize("key", MODELS)
def test_every_model_learns_from_text_booleans_and_blanks(key):
    table = untidy()
    level = 2 * table["colour"].isna() + table["member"]
    labels = level.map({0: "a", 1: "b", 2: "c", 3: "c"})
    box = BlackBox(train(key, table[:180], labels[:180], "classification"), table)
    assert box.classes == ("a", "b", "c")
    assert np.mean(box.decisions(box.reference[180:]) == level[180:].clip(upper=2)) > 0.75
    np.testing.assert_allclose(box.scores(box.reference).sum(axis=1), 1)

    prices = 5e6 + 1e5 * level
    predicted = train(key, table[:180], prices[:180], "regression").predict(table[180:])
    assert np.mean((predicted - prices[180:]) ** 2) < 0.4 * prices.var()


@pytest.mark.parametrize("key", MODELS)
@pytest.mark.parametrize("task", ["classification", "regression"])
def test_every_model_takes_a_tiny_table_and_values_that_it_never_saw(key, task):
    table = pd.DataFrame({"town": list("aabb"), "x": [1, 2, 3, 4]})
    model = train(key, table, pd.Series([0.5, 0.5, 2.5, 2.5]), task)
    unseen = pd.DataFrame({"x": [np.nan, 1e9], "town": ["z", None]})
    assert np.isfinite(model.predict(unseen).astype(float)).all()
    first, *_, last = model.predict(table)
    assert first <= last


@pytest.mark.parametrize("key", MODELS)
def test_training_repeats_and_touches_no_global_generator(key):
    table = untidy(60)
    numpy_state = np.random.get_state()[1:3]  # noqa: NPY002
    first, second = (train(key, table, table["member"], "classification") for _ in range(2))
    np.testing.assert_array_equal(first.predict_proba(table), second.predict_proba(table))
    np.testing.assert_allclose(first.predict_proba(table[:1]), first.predict_proba(table)[:1], atol=1e-12)
    train(key, table, table["member"], "regression")
    np.testing.assert_equal(np.random.get_state()[1:3], numpy_state)  # noqa: NPY002


@pytest.mark.parametrize(
    ("quick", "plain", "method", "classes"),
    [
        (QuickForestClassifier, RandomForestClassifier, "predict_proba", 3),
        (QuickForestRegressor, RandomForestRegressor, "predict", 3),
        (QuickSVC, SVC, "decision_function", 2),
        (QuickCalibrated, CalibratedClassifierCV, "predict_proba", 2),
        (QuickSVR, SVR, "predict", 3),
    ],
)
def test_quick_estimators_answer_as_scikit_learn_does(quick, plain, method, classes):
    rng = np.random.default_rng(0)
    inputs, targets, new = (
        rng.normal(size=(150, 4)),
        rng.integers(classes, size=150),
        rng.normal(size=(999, 4)),
    )
    settings = {"n_estimators": 7, "random_state": 0} if "Forest" in plain.__name__ else {}
    settings |= {"estimator": SVC(), "ensemble": False} if quick is QuickCalibrated else {}
    ours, theirs = (getattr(kind(**settings).fit(inputs, targets), method)(new) for kind in (quick, plain))
    np.testing.assert_allclose(ours, theirs, atol=1e-10)


def test_encodings_of_a_small_table():
    table = pd.DataFrame({"x": [1, 1, None, 5, 5], "town": ["a", "a", "b", "b", "b"]})
    new = pd.DataFrame({"x": [5, None], "town": pd.Categorical(["a", "z"], ["z", "a"])})
    targets = np.array([1, 1, 0, 0, 0])
    assert Encoder(table, targets, "scaled")(new).tolist() == [[1, 0, 0, 1], [0, 1, 0, 0]]
    assert Encoder(table, targets, "ordinal")(new).tolist() == [[5, 0, 3], [3, 1, 1]]


def test_a_subsample_keeps_a_rare_class_and_blank_labels_are_left_out():
    table = pd.DataFrame({"x": np.arange(40_001.0)})
    model = train("neighbours", table, pd.Series([10] * 39_998 + [9, 9, None]), "classification")
    assert model.classes_.tolist() == [9, 10]
    assert model.predict_proba(table[-1:])[0, 0] == pytest.approx(2 / 15)
    assert "3,500 of the 40,000" in model.note


@pytest.mark.parametrize(
    ("key", "labels", "task", "message"),
    [
        ("exact", [0, 1] * 30, "classification", "model must be one of"),
        ("tree", [0, 1], "classification", "60 rows, but there are 2 labels"),
        ("tree", [None] * 60, "regression", "at least 2 rows with a label"),
        ("tree", ["a"] * 60, "classification", "needs two classes"),
        ("tree", range(60), "classification", "60 different values"),
        ("tree", ["a", "b"] * 30, "regression", "finite numbers"),
        ("tree", [1, np.inf] * 30, "regression", "infinite"),
        ("svm", [0] * 59 + [1], "classification", "2 training rows of each class"),
    ],
)
def test_unusable_labels_are_refused_with_the_cause(key, labels, task, message):
    with pytest.raises(InputError, match=message):
        train(key, pd.DataFrame({"x": range(60)}), pd.Series(labels), task)


def test_a_title_follows_the_task():
    assert model_title("linear", "classification") == "Logistic regression"
    assert model_title("linear", "regression") == "Linear regression"


def test_overlapping_models_keep_to_one_core_and_the_last_restores_the_limit():
    def blas_threads():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    first, second = one_core(None), one_core(None)
    with threadpool_limits(2, "blas"), threadpool_limits(1, "openmp"):
        first.__enter__()
        second.__enter__()
        first.__exit__(None, None, None)
        assert blas_threads() == {1}
        second.__exit__(None, None, None)
        assert blas_threads() == {2}


def test_wide_tables_and_many_classes_are_given_fewer_rows():
    assert MODELS["boosting"].affordable_rows(12, 12, 2) == 25_000
    assert MODELS["boosting"].affordable_rows(300, 300, 2) == 5_000
    assert MODELS["boosting"].affordable_rows(12, 12, 10) == 2_500
    assert MODELS["svm"].affordable_rows(12, 12, 50) == 1_500


@pytest.mark.parametrize("classes", [0, 3])
def test_the_networks_gradients_are_the_slopes_of_its_loss(classes):
    rng = np.random.default_rng(0)
    inputs = rng.normal(size=(40, 4))
    targets = rng.integers(3, size=40) if classes else rng.normal(size=40)
    network = Network(classes).fit(rng.normal(size=(40, 4)), targets)

    def loss():
        if classes:
            return -np.log(network.predict_proba(inputs)[range(40), targets]).mean()
        return np.mean((network.predict(inputs) - targets) ** 2)

    gradients = network.gradients(inputs, targets)
    for parameter, gradient in zip([*network.weights, *network.biases], gradients, strict=True):
        step, before = 1e-8 * rng.normal(size=parameter.shape), loss()
        parameter += step
        assert loss() - before == pytest.approx(np.sum(gradient * step), rel=1e-3)
