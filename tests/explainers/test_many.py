import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_wine
from sklearn.ensemble import RandomForestClassifier

from whybox import BlackBox, InputError, explain_many, find_anchor, fit_lime, shapley_values

SMALL = {"anchor": {}, "lime": {"samples": 512}, "shap": {"budget": 3000}}


@pytest.fixture(scope="module")
def wine():
    table, labels = load_wine(return_X_y=True, as_frame=True)
    model = RandomForestClassifier(5, random_state=0).fit(table, labels)
    return BlackBox(model, table), table.iloc[::40]


@pytest.fixture(scope="module")
def serial(wine):
    return {method: explain_many(*wine, method, seed=3, **options) for method, options in SMALL.items()}


def test_a_line_is_what_the_method_gives_for_that_row(wine, serial):
    box, rows = wine
    row = rows.loc[80]
    assert serial["anchor"].loc[80, "rule"] == str(find_anchor(box, row, seed=3).rule)
    weight = fit_lime(box, row, target=1, seed=3, **SMALL["lime"]).weights["proline"]
    assert serial["lime"].loc[80, "weights[proline]"] == pytest.approx(weight)
    value = shapley_values(box, row, target=1, seed=3, **SMALL["shap"]).values["proline"]
    assert serial["shap"].loc[80, "values[proline]"] == pytest.approx(value)


def assert_same_in_parallel(wine, serial, n_jobs):
    for method, options in SMALL.items():
        parallel = explain_many(*wine, method, n_jobs, seed=3, **options)
        pd.testing.assert_frame_equal(parallel, serial[method], check_exact=True)


def test_two_processes_give_the_same_table(wine, serial):
    assert_same_in_parallel(wine, serial, 2)


def test_a_dask_cluster_gives_the_same_table(wine, serial):
    distributed = pytest.importorskip("distributed")
    local = {"n_workers": 1, "threads_per_worker": 2, "host": "127.0.0.1", "dashboard_address": None}
    with (
        distributed.LocalCluster(**local) as cluster,
        distributed.Client(cluster) as client,
        joblib.parallel_config(backend="dask"),
    ):
        assert_same_in_parallel(wine, serial, -1)
        assert sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values()) >= 15


def test_a_failing_row_loses_no_other():
    box = BlackBox(lambda rows: rows.sum(axis=1), np.zeros((1, 2)))
    table = explain_many(box, np.array([[np.inf, 0], [1, 2], [3, 4]]))
    assert "infinite" in table.error[0]
    assert table.exact.tolist() == [pd.NA, True, True]
    assert table.loc[1:, ["values[x0]", "values[x1]", "error"]].to_numpy().tolist() == [
        [1, 2, ""],
        [3, 4, ""],
    ]


def test_an_unknown_option_is_refused_before_any_work(wine):
    with pytest.raises(InputError, match="'treshold'"):
        explain_many(*wine, "anchor", treshold=0.9)


@pytest.mark.parametrize(("method", "column"), [("shap", "values[x0]"), ("lime", "weights[x0]")])
def test_every_line_explains_the_second_of_two_classes(method, column):
    data = np.linspace(-2, 2, 9)[:, None] + 0.1
    box = BlackBox(
        lambda rows: np.hstack([0.5 - rows / 10, 0.5 + rows / 10]), data, class_names=["no", "yes"]
    )
    table = explain_many(box, data[[0, 8]], method)
    assert table["class"].tolist() == ["yes", "yes"]
    assert table["output"].tolist() == pytest.approx([0.31, 0.71])
    own = explain_many(box, data[[0, 8]], method, own_class=True)
    assert own["class"].tolist() == ["no", "yes"]
    assert own[column].tolist() == pytest.approx(table[column] * [-1, 1], rel=1e-3)
    assert explain_many(box, data[[0, 8]], method, target="no")["class"].tolist() == ["no", "no"]


def test_of_more_classes_the_commonest_is_explained_whichever_rows_are_given(wine, serial):
    box, rows = wine
    assert set(serial["shap"]["class"]) == set(serial["lime"]["class"]) == {1}
    assert set(serial["anchor"]["class"]) == {0, 1, 2}
    assert explain_many(box, rows.iloc[:1], budget=500)["class"].tolist() == [1]


@pytest.mark.parametrize(
    ("options", "cause"), [({"target": 7}, "no class 7"), ({"target": 1, "own_class": True}, "not both")]
)
def test_a_class_that_cannot_be_explained_is_refused_before_any_work(wine, options, cause):
    with pytest.raises(InputError, match=cause):
        explain_many(*wine, **options)


@pytest.mark.parametrize("stack", [np.array, list])
def test_images_get_a_line_and_a_heat_map_each(stack):
    images = np.random.default_rng(0).random((6, 4, 4))
    weights = np.linspace(0, 0.1, 16)

    def model(batch):
        chance = batch.reshape(-1, 16) @ weights
        return np.column_stack([1 - chance, chance])

    box, given = BlackBox(model, images), stack(images[:2])
    table = explain_many(box, given, background=images[2:], budget=1000)
    assert table["class"].tolist() == [1, 1]
    expected = (images[:2] - images[2:].mean(axis=0)) * weights.reshape(4, 4)
    np.testing.assert_allclose(np.stack(table["heatmap"]), expected, atol=1e-9)
    for method in ("lime", "anchor"):
        table = explain_many(box, given, method, segments=np.arange(16).reshape(4, 4) // 4)
        assert table["error"].tolist() == ["", ""]
        assert table["segments"][0].shape == (4, 4)
    with pytest.raises(InputError, match="a stack or a list"):
        explain_many(box, images[0])
