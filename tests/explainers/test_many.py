import joblib
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster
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
    weight = fit_lime(box, row, seed=3, **SMALL["lime"]).weights["proline"]
    assert serial["lime"].loc[80, "weights[proline]"] == pytest.approx(weight)
    value = shapley_values(box, row, seed=3, **SMALL["shap"]).values["proline"]
    assert serial["shap"].loc[80, "values[proline]"] == pytest.approx(value)


def assert_same_in_parallel(wine, serial, n_jobs):
    for method, options in SMALL.items():
        parallel = explain_many(*wine, method, n_jobs, seed=3, **options)
        pd.testing.assert_frame_equal(parallel, serial[method], check_exact=True)


def test_two_processes_give_the_same_table(wine, serial):
    assert_same_in_parallel(wine, serial, 2)


def test_a_dask_cluster_gives_the_same_table(wine, serial):
    local = {"n_workers": 1, "threads_per_worker": 2, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(**local) as cluster, Client(cluster) as client, joblib.parallel_config(backend="dask"):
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
