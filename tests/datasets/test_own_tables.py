import numpy as np
import pandas as pd
import pytest

from whybox import InputError
from whybox.datasets.reading.columns import guess_target, guess_task, retyped, survey
from whybox.datasets.reading.own import Plan, prepare, trained_scenario


@pytest.fixture
def table():
    rng = np.random.default_rng(0)
    size = rng.normal(size=100)
    return pd.DataFrame(
        {
            "n": range(1, 101),
            "customerID": rng.permutation(9000)[:100],
            "code": [f"K{n}" for n in range(100)],
            "year": range(1900, 2000),
            "paid": rng.permutation(9000)[:100],
            "size": size,
            "zone": rng.integers(1, 4, 100),
            "town": rng.choice(["Ayr", "Bude"], 100),
            "day": pd.date_range("2024-01-01", periods=100),
            "firm": "Acme",
            "ticked": np.where(size > 1, "x", None),
            "nothing": np.nan,
            "remark": [f"rang back after {n} days" for n in range(100)],
            "label": np.where(size > 0, "big", "small"),
        }
    )


def test_ids_constants_and_free_text_are_left_out_with_a_reason(table):
    reasons = {column.name: column.left_out for column in survey(table) if column.left_out}
    causes = {
        "n": "id",
        "customerID": "id",
        "code": "id",
        "firm": "same",
        "nothing": "empty",
        "remark": "text",
    }
    assert list(reasons) == list(causes)
    assert all(causes[name] in reason for name, reason in reasons.items())
    prepared = prepare(table, Plan("label"))
    assert all(f"Left out {name!r}: {reason}." in prepared.notes for name, reason in reasons.items())
    kept = ["year", "paid", "size", "zone", "town", "day (month)", "day (weekday)", "ticked"]
    assert list(prepared.dataset.table) == kept


def test_a_date_becomes_the_parts_that_vary(table):
    row = prepare(table, Plan("label", ["day"])).dataset.table.iloc[33]
    assert row.to_dict() == {"day (month)": 2, "day (weekday)": "Saturday"}


def test_a_type_can_be_corrected(table):
    table["size"] = table["size"].astype("str").mask(table.index == 5, "n.k.")
    prepared = prepare(table, Plan("label", types={"size": "number", "zone": "category", "town": "text"}))
    features = {feature.name: feature for feature in trained_scenario(prepared.dataset, "tree").box.features}
    assert (features["size"].kind, features["zone"].categories) == ("numeric", (1, 2, 3))
    assert "town" not in features
    assert "Not a number, and so missing: 1 value of 'size'." in prepared.notes
    assert retyped(pd.DataFrame({"d": [20240131]}), {"d": "date"}).d[0] == pd.Timestamp(2024, 1, 31)
    with pytest.raises(InputError, match="'code' cannot be a number: row 0 has 'K0'"):
        retyped(table, {"code": "number"})


@pytest.mark.parametrize(
    ("labels", "task"),
    [
        (["a", "b", "c"], "classification"),
        ([0.0, 1.0, np.nan], "classification"),
        ([3, 4, 5] * 9, "classification"),
        ([0.5, 1.5, 2.5] * 9, "regression"),
        ([10, 25, 31, 47], "regression"),
        (list(range(40)) * 3, "regression"),
    ],
)
def test_the_task_is_guessed(labels, task):
    assert guess_task(pd.Series(labels)) == task


def test_the_target_is_guessed(table):
    assert guess_target(table.iloc[:, ::-1]) == "label"
    assert guess_target(table.drop(columns=["label", "ticked"])) == "town"


def test_rows_keep_their_places_and_those_without_a_target_are_counted(table):
    table["label"] = (table["size"] > 0).astype(float).mask(table.index.isin([2, 50]))
    table.loc[7, "size"] = np.inf
    prepared = prepare(table.set_index(table.index[::-1]), Plan("label", ["size"]))
    scenario = trained_scenario(prepared.dataset, "tree")
    np.testing.assert_array_equal(scenario.codes[:, 0], table["size"].replace(np.inf, np.nan))
    assert [str(label) for label in scenario.box.classes] == ["0", "1"]
    assert np.flatnonzero(scenario.truth < 0).tolist() == [2, 50]
    assert not scenario.dataset.held_out[[2, 50]].any()
    assert 18 <= scenario.dataset.held_out.sum() <= 20
    assert scenario.score > 0.9
    assert "No target in 2 rows (row 2, 50)" in " ".join(prepared.notes)
    assert "1 infinite value of 'size' became missing." in prepared.notes


def test_a_rare_class_is_never_only_held_out(table):
    table.loc[9, "label"] = "odd"
    assert "odd" in trained_scenario(prepare(table, Plan("label")).dataset, "tree").box.classes


def test_the_last_of_many_rows_is_itself():
    values = np.random.default_rng(0).normal(size=100_000)
    dataset = prepare(pd.DataFrame({"x": values, "y": values > 0}), Plan("y")).dataset
    assert trained_scenario(dataset, "tree").codes[99_999, 0] == values[-1]


@pytest.mark.parametrize(
    ("plan", "cause"),
    [
        (Plan("Lable"), "no column 'Lable'. Did you mean 'label'"),
        (Plan("label", ["size", "label"]), "cannot be a feature too"),
        (Plan("label", ["weight"]), "'weight'"),
        (Plan("label", []), "No column is left"),
        (Plan("day"), "holds dates"),
        (Plan("label", task="regression"), "Regression needs"),
        (Plan("code"), "100 different values"),
        (Plan("firm"), "needs two classes"),
        (Plan("nothing"), "at least 2 rows with a label"),
    ],
)
def test_a_plan_that_cannot_work_names_the_cause(table, plan, cause):
    with pytest.raises(InputError, match=cause):
        trained_scenario(prepare(table, plan).dataset)
