import numpy as np
import pandas as pd
import pytest

from whybox import InputError
from whybox.datasets.reading.columns import guess_target, guess_task, retyped, survey
from whybox.datasets.reading.options import AmbiguityError, ReadOptions
from whybox.datasets.reading.own import Plan, prepare, trained_scenario
from whybox.datasets.reading.table import parse_table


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
    kept = ["year", "paid", "size", "zone", "town", "day", "ticked"]
    assert list(prepared.dataset.table) == kept


@pytest.mark.parametrize("model", ["tree", "linear"])
@pytest.mark.parametrize(("part", "start"), [("year", 2023), ("day_of_week", 5), ("month", 11), ("hour", 16)])
def test_a_date_is_one_feature_whose_order_and_cycles_are_learnt(model, part, start):
    hours = np.random.default_rng(0).integers(24 * 365 * 4, size=600)
    when = pd.Series(pd.Timestamp(2021, 1, 1) + pd.to_timedelta(hours, "h"))
    table = pd.DataFrame({"when": when.mask(when.index == 3), "y": getattr(when.dt, part) >= start})
    scenario = trained_scenario(prepare(table, Plan("y")).dataset, model)
    assert [(each.name, each.is_date) for each in scenario.box.features] == [("when", True)]
    assert scenario.score > 0.95


def read(text, **options):
    return parse_table(text.encode(), "a.csv", ReadOptions(**options)).table


@pytest.mark.parametrize(
    ("other", "options", "first"),
    [
        ("1,5", {}, 89593),
        ("1.5", {}, 89.593),
        ("1", {"decimal": ","}, 89593),
        ("1", {"decimal": "."}, 89.593),
    ],
)
def test_a_correction_to_number_goes_by_the_files_decimal_mark(other, options, first):
    table = read(f"pay;other\n89.593;{other}\nk.A.;2\n41.200;3\n", **options)
    assert retyped(table[["pay"]], {"pay": "number"})["pay"][0] == first


@pytest.mark.parametrize(("day_first", "month"), [(True, 2), (False, 1)])
def test_a_correction_to_date_goes_by_the_order_asked_for(day_first, month):
    table = read("day,n\n01/02/2024,1\nsoon,2\n03/04/2024,3\n", day_first=day_first)
    assert retyped(table, {"day": "date"})["day"][0].month == month


@pytest.mark.parametrize(("cell", "kind"), [("89.593", "number"), ("01/02/2024", "date")])
def test_a_correction_with_two_readings_asks(cell, kind):
    with pytest.raises(AmbiguityError, match=f"Row 1 has '{cell}' in column 'v', which could be"):
        retyped(read(f"v;n\nk.A.;1\n{cell};2\n{cell};3\n"), {"v": kind})


def test_marks_for_a_blank_do_not_count_against_a_correction():
    values = retyped(read("v,n\n-,1\n-,2\n-,3\n7,4\n8,5\nlate,6\n"), {"v": "number"})["v"]
    assert values.dropna().tolist() == [7, 8]


def test_amounts_and_dates_with_a_stray_word_are_learnt_from():
    rows = [f"{n + 20}.{n * 7 + 100};{n},5;2024-01-{n % 28 + 1:02};{n % 4};{n % 2}" for n in range(40)]
    table = read("\n".join(["pay;rate;day;kids;y", *rows, "k.A.;1,5;soon;4+;1"]))
    prepared = prepare(table, Plan("y"))
    first = prepared.dataset.table.iloc[0].to_dict()
    assert first == {"pay": 20100, "rate": 0.5, "day": pd.Timestamp(2024, 1, 1), "kids": "0"}
    assert "Not a number, and so missing: 1 value of 'pay'." in prepared.notes


@pytest.mark.parametrize(
    ("name", "values", "is_id"),
    [
        ("Employee No", range(1001, 1301), True),
        ("Employee No", range(2001, 2101), True),
        ("InvoiceNo", range(536365, 539365, 10), True),
        ("Personalnummer", range(70, 970, 9), True),
        ("badge", [n for n in range(5000, 5300) if n % 11], True),
        ("built", range(1950, 2020), False),
        ("age", range(18, 80), False),
        ("price", range(1000, 4000, 10), False),
        ("Reynolds number", range(500, 9000, 50), False),
        ("Floor No", [1, 2, 3] * 20, False),
    ],
)
def test_a_running_number_is_an_id_and_a_quantity_is_not(name, values, is_id):
    assert ("an id" in survey(pd.DataFrame({name: values}))[0].left_out) == is_id


@pytest.mark.parametrize("model", ["forest", "linear"])
def test_every_one_of_48_states_is_learnt(model):
    state = np.random.default_rng(0).integers(48, size=1500)
    prepared = prepare(pd.DataFrame({"state": [f"S{n}" for n in state], "y": state % 2}), Plan("y"))
    assert trained_scenario(prepared.dataset, model).score == 1
    assert "rarest" not in " ".join(prepared.notes)


def test_categories_that_are_merged_are_announced():
    towns = [f"T{n}" for n in range(300)] * 30
    notes = prepare(pd.DataFrame({"town": towns, "y": np.arange(9000) % 2}), Plan("y")).notes
    assert "The model takes the 50 rarest values of 'town' as one" in notes[-1]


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
