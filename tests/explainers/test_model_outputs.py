"""What a model's answers mean: classes, their names, one target of several."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from sklearn.cluster import KMeans
from sklearn.ensemble import IsolationForest, RandomForestClassifier, RandomForestRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.mixture import GaussianMixture
from sklearn.multioutput import MultiOutputClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from whybox import BlackBox, InputError, find_anchor, fit_lime, shapley_values
from whybox.datasets.reading.fitted import fitted_scenario

DATA = pd.DataFrame(np.random.default_rng(0).normal(size=(120, 2)), columns=["a", "b"])
SIGNS = (DATA > 0).astype(int).to_numpy()


def labels_of(box):
    return [box.classes[each] for each in box.decisions(box.reference)]


@pytest.mark.parametrize(
    "model", [LinearRegression(), make_pipeline(StandardScaler(), Ridge()), RandomForestRegressor(3)]
)
def test_a_regressor_of_two_targets_needs_one_chosen(model):
    model.fit(DATA, DATA * [1, 100])
    for explain in (find_anchor, fit_lime, shapley_values):
        with pytest.raises(InputError, match=r"2 targets.*output="):
            explain(BlackBox(model, DATA), DATA.iloc[0])
    box = BlackBox(model, DATA, output=1)
    assert box.task == "regression"
    np.testing.assert_allclose(box.scores(box.reference)[:, 0], model.predict(DATA)[:, 1])
    with pytest.raises(InputError, match="no output 2"):
        BlackBox(model, DATA, output=2)


@pytest.mark.filterwarnings("ignore:Stochastic Optimizer")
@pytest.mark.parametrize(
    "model",
    [RandomForestClassifier(3), MultiOutputClassifier(LogisticRegression()), MLPClassifier(4, max_iter=30)],
)
def test_a_classifier_of_two_targets_needs_one_chosen(model):
    model.fit(DATA, SIGNS)
    with pytest.raises(InputError, match=r"2 targets.*output="):
        shapley_values(BlackBox(model, DATA), DATA.iloc[0])
    assert labels_of(BlackBox(model, DATA, output=1)) == model.predict(DATA)[:, 1].tolist()


def test_the_labels_of_several_targets_follow_the_output():
    targets = (DATA * [1, 100]).set_axis(["width", "price"], axis=1)
    scenario = fitted_scenario(LinearRegression().fit(DATA, targets), DATA, targets, output=1)
    assert scenario.dataset.labels.name == "price"
    np.testing.assert_allclose(scenario.answers, targets.price)


@pytest.mark.parametrize(
    "model",
    [
        KMeans(3, n_init=1, random_state=0),
        make_pipeline(StandardScaler(), KMeans(3, n_init=1, random_state=0)),
        GaussianMixture(3, random_state=0),
        IsolationForest(n_estimators=10, random_state=0),
    ],
)
def test_groups_that_a_model_found_are_classes(model):
    model.fit(DATA)
    for given in (model, model.predict):
        box = BlackBox(given, DATA)
        assert box.task == "classification"
        assert labels_of(box) == model.predict(DATA).tolist()
    assert fitted_scenario(model, DATA, DATA.a).box.task == "classification"


def test_renumbering_clusters_changes_no_value():
    model = KMeans(3, n_init=1, random_state=0).fit(DATA)
    before = shapley_values(BlackBox(model, DATA), DATA.iloc[0]).values
    model.cluster_centers_ = model.cluster_centers_[::-1].copy()
    pd.testing.assert_series_equal(shapley_values(BlackBox(model, DATA), DATA.iloc[0]).values, before)


@pytest.mark.parametrize("method", ["predict", "predict_proba", "decision_function"])
def test_an_estimators_method_keeps_its_classes_and_columns(method):
    model = LogisticRegression().fit(DATA, np.where(DATA.a > 0, 7, 3) + (DATA.b > 1))
    box = BlackBox(getattr(model, method), DATA[["b", "a"]])
    assert labels_of(box) == model.predict(DATA).tolist()


@pytest.mark.parametrize(
    ("own", "names", "positive"),
    [
        (("no", "yes"), ["yes", "no"], "yes"),
        (("no", "yes"), ["Yes", "No"], "Yes"),
        (("no", "yes"), ["stays", "leaves"], "leaves"),
        (("no", "yes"), {"yes": "leaves", "no": "stays"}, "leaves"),
        ((False, True), ["True", "False"], "True"),
        ((0, 1), [1, 0], 1),
        ((1, 2), ["low", "high"], "high"),
    ],
)
def test_class_names_never_swap_the_answers(own, names, positive):
    model = LogisticRegression().fit(DATA, np.array(own)[SIGNS[:, 0]])
    box = BlackBox(model, DATA, class_names=names)
    assert box.target(np.array([3.0, 0])).label == positive
    for target in (positive, own[1]):
        result = shapley_values(box, {"a": 3.0, "b": 0}, target=target)
        assert (result.target.label, result.values["a"] > 0) == (positive, True)


def test_a_position_names_a_class_only_where_no_label_is_a_number():
    model = LogisticRegression().fit(DATA, np.array(["no", "yes"])[SIGNS[:, 0]])
    assert BlackBox(model, DATA, class_names=["stays", "leaves"]).output.position(1) == 1
    numbered = LogisticRegression().fit(DATA, SIGNS[:, 0] * 5 + 5)
    with pytest.raises(InputError, match="no class 1"):
        BlackBox(numbered, DATA).output.position(1)


@pytest.mark.parametrize("names", [["yes", "maybe"], ["a", "a"], ["a"], {"no": "a", "si": "b"}])
def test_doubtful_class_names_are_refused(names):
    model = LogisticRegression().fit(DATA, np.array(["no", "yes"])[SIGNS[:, 0]])
    with pytest.raises(InputError, match="class_names"):
        BlackBox(model, DATA, class_names=names)


def test_a_model_gets_one_call_at_a_time_from_all_its_boxes():
    buffer = np.empty(1)

    def reusing(rows):
        buffer[:] = rows[:, 0]
        time.sleep(0.002)
        return buffer

    boxes = [BlackBox(reusing, np.zeros((1, 1))) for _ in range(2)]
    with ThreadPoolExecutor(4) as pool:
        found = pool.map(lambda n: boxes[n % 2].fork().scores(np.array([[n / 2]]))[0, 0], range(16))
    assert list(found) == [n / 2 for n in range(16)]


def test_a_thread_safe_model_gets_calls_at_once():
    both = threading.Barrier(2, timeout=20)
    box = BlackBox(lambda rows: both.wait() + rows[:, 0], np.zeros((1, 1)), thread_safe=True)
    with ThreadPoolExecutor(2) as pool:
        assert {each[0, 0] for each in pool.map(box.scores, [box.reference] * 2)} == {0, 1}


def test_a_two_class_decision_function_is_explained_as_its_own_number():
    data = np.random.default_rng(0).normal(size=(50, 2))
    model = LogisticRegression().fit(data, data[:, 0] > 0)
    for row in ([2.0, 1.0], [-2.0, 1.0]):
        result = shapley_values(BlackBox(model.decision_function, data), row)
        np.testing.assert_allclose(result.values, model.coef_[0] * (row - data.mean(axis=0)))
