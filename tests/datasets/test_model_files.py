import io
import pickle
import sys

import joblib
import lightgbm
import numpy as np
import pandas as pd
import pytest
import skops.io
import xgboost
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder

from whybox import BlackBox, InputError, ModelError, shapley_values
from whybox.datasets.reading.fitted import fitted_scenario
from whybox.datasets.reading.model_files import load_model
from whybox.datasets.reading.table import parse_table

pytestmark = pytest.mark.filterwarnings("error::UserWarning")
SMALL = {"n_estimators": 8, "max_depth": 3, "n_jobs": 1}


@pytest.fixture(scope="module")
def people():
    """Its levels are in no sorted order, so codes rebuilt from the table alone would be wrong."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            "body age": rng.normal(40, 9, 300).round(1),
            "floor": pd.Categorical(rng.choice([30, 10, 20], 300), [30, 10, 20]),
            "town": pd.Categorical(rng.choice(["Cork", "Ayr", "Bude"], 300), ["Cork", "Ayr", "Bude"]),
        }
    )
    signal = (table.town == "Bude") * 1 + (table.floor == 20) + (table["body age"] > 45)
    return table, signal.clip(upper=2)


def as_saved(table):
    """The table as it comes back from a CSV file, with its columns in another order."""
    return parse_table(table.iloc[:, ::-1].to_csv(index=False).encode(), "rows.csv").table


def scores(scenario):
    return scenario.box.scores(scenario.codes)


def pipeline(table, labels):
    text = make_pipeline(SimpleImputer(strategy="most_frequent"), OneHotEncoder(handle_unknown="ignore"))
    steps = make_column_transformer((SimpleImputer(), [table.columns[0]]), (text, [table.columns[-1]]))
    return make_pipeline(steps, LogisticRegression(solver="newton-cg")).fit(table, labels)


@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("model.joblib", joblib.dump),
        ("model.joblib.gz", joblib.dump),
        ("model.pkl", lambda model, path: path.write_bytes(pickle.dumps(model))),
        ("model.skops", skops.io.dump),
    ],
)
def test_a_saved_pipeline_predicts_as_it_did(people, tmp_path, name, save):
    table, labels = people[0].astype({"town": "str", "floor": int}), people[1]
    table.loc[::7, ["body age", "town"]] = np.nan
    model = pipeline(table, labels)
    save(model, tmp_path / name)
    trust = ["numpy.dtype", "sklearn.compose._column_transformer._RemainderColsList"]
    scenario = fitted_scenario(load_model(tmp_path / name, trust=trust), as_saved(table))
    assert scenario.box.schema.names == ["body age", "floor", "town"]
    np.testing.assert_allclose(scores(scenario), model.predict_proba(table))


@pytest.mark.parametrize("kind", ["binary", "multiclass", "regression"])
@pytest.mark.parametrize("name", ["x.json", "x.ubj", "x.joblib", "l.txt", "l.joblib"])
def test_a_booster_gets_its_own_categories_when_the_table_lacks_one(people, tmp_path, name, kind):
    table, labels = people[0], (people[1] > 0).astype(int) if kind == "binary" else people[1]
    if name.startswith("x"):
        make = xgboost.XGBRegressor if kind == "regression" else xgboost.XGBClassifier
        model = native = make(enable_categorical=True, **SMALL).fit(table, labels)
    else:
        make = lightgbm.LGBMRegressor if kind == "regression" else lightgbm.LGBMClassifier
        model = make(verbose=-1, min_data_per_group=5, **SMALL).fit(table, labels)
        native = model.booster_
    joblib.dump(model, tmp_path / name) if "joblib" in name else native.save_model(tmp_path / name)
    rows = table[(table.town != "Cork") & (table.floor != 30)]
    scenario = fitted_scenario(load_model(tmp_path / name), as_saved(rows))
    expected = model.predict(rows)[:, None] if kind == "regression" else model.predict_proba(rows)
    assert len(np.unique(expected[:, 0])) > 1
    np.testing.assert_allclose(scores(scenario), expected, atol=1e-6)
    assert scenario.box.output.unit == ("prediction" if kind == "regression" else "probability")
    np.testing.assert_array_equal(scores(pickle.loads(pickle.dumps(scenario))), scores(scenario))


@pytest.mark.parametrize("library", ["xgboost", "lightgbm"])
def test_a_black_box_adapts_a_booster_as_the_command_line_does(people, library):
    table, labels = people[0], (people[1] > 0).astype(int)
    if library == "xgboost":
        model = xgboost.XGBClassifier(enable_categorical=True, **SMALL).fit(table, labels)
        raw = model.get_booster()
    else:
        model = lightgbm.LGBMClassifier(verbose=-1, min_data_per_group=5, **SMALL).fit(table, labels)
        raw = model.booster_
    rows = table[table.town != "Cork"]
    for given in (model, raw):
        box = BlackBox(given, as_saved(rows))
        assert (box.model, box.classes, box.output.unit) == (given, (0, 1), "probability")
        np.testing.assert_allclose(box.scores(box.reference), model.predict_proba(rows), atol=1e-6)


@pytest.mark.parametrize("library", ["xgboost", "lightgbm"])
def test_a_booster_inside_a_pipeline_gets_text_as_categories(people, library):
    table, labels = people[0].astype({"floor": int}), people[1]
    if library == "xgboost":
        last = xgboost.XGBClassifier(enable_categorical=True, **SMALL)
    else:
        last = lightgbm.LGBMClassifier(verbose=-1, min_data_per_group=5, **SMALL)
    with pytest.raises(ModelError, match="NotFittedError"):
        fitted_scenario(last, table)
    picker = make_column_transformer(("passthrough", ["town", "floor"])).set_output(transform="pandas")
    model = make_pipeline(picker, last).fit(table, labels)
    rows = table[table.town != "Ayr"]
    np.testing.assert_allclose(scores(fitted_scenario(model, as_saved(rows))), model.predict_proba(rows))


def test_a_level_that_the_booster_never_saw_is_missing_to_it_and_said(people):
    table, labels = people
    model = xgboost.XGBClassifier(enable_categorical=True, **SMALL).fit(table, labels)
    scenario = fitted_scenario(model, table.astype({"town": "str"}).replace("Ayr", "Oban"))
    blank = table.assign(town=table.town.mask(table.town == "Ayr"))
    np.testing.assert_allclose(scores(scenario), model.predict_proba(blank))
    assert "never saw 'Oban' in 'town'" in scenario.note


def test_a_file_stops_early_where_its_estimator_did(people, tmp_path):
    table, labels = people[0][["body age"]], people[1]
    model = xgboost.XGBClassifier(n_estimators=60, early_stopping_rounds=5, n_jobs=1)
    model.fit(table[:150], labels[:150], eval_set=[(table[150:], labels[150:])], verbose=False)
    model.save_model(tmp_path / "early.json")
    scenario = fitted_scenario(load_model(tmp_path / "early.json"), table)
    np.testing.assert_allclose(scores(scenario), model.predict_proba(table), atol=1e-6)


@pytest.mark.parametrize("objective", ["multi:softmax", "binary:logitraw"])
def test_a_booster_without_probabilities_decides_as_it_would(people, objective):
    rows, is_binary = people[0][["body age"]].to_numpy(), objective.startswith("binary")
    settings = {"objective": objective, "nthread": 1} | ({} if is_binary else {"num_class": 3})
    booster = xgboost.train(settings, xgboost.DMatrix(rows, people[1] > 1 if is_binary else people[1]), 5)
    expected = booster.inplace_predict(rows)
    np.testing.assert_array_equal(
        fitted_scenario(booster, rows).answers, expected > 0 if is_binary else expected
    )


def test_numbered_classes_take_the_targets_words(people):
    table, labels = people
    model = lightgbm.LGBMClassifier(verbose=-1, **SMALL).fit(table, labels).booster_
    scenario = fitted_scenario(model, table, np.array(["few", "more", "most"])[labels])
    assert scenario.box.classes == ("few", "more", "most")
    np.testing.assert_array_equal(scenario.truth, labels)
    assert "0 is 'few', 1 is 'more', 2 is 'most'" in scenario.note


def test_a_model_fitted_on_padded_names_and_values_gets_them_back():
    text = "age, job\n" + "".join(f"{n}, {['clerk', 'cook', '?'][n % 3]}\n" for n in range(30))
    raw = pd.read_csv(io.StringIO(text))
    model = pipeline(raw, raw[" job"])
    scenario = fitted_scenario(model, parse_table(text.encode(), "adult.csv").table)
    np.testing.assert_allclose(scores(scenario), model.predict_proba(raw))
    assert "spelt as the model learnt them" in scenario.note


def test_a_model_without_names_gets_the_columns_in_order_less_an_id():
    rows = np.random.default_rng(0).normal(size=(30, 2))
    model = LinearRegression().fit(rows, rows @ [2, 3])
    table = pd.DataFrame({"id": range(30), "a": rows[:, 0], "b": rows[:, 1], "y": rows @ [2, 3]})
    scenario = fitted_scenario(model, table, "y")
    result = shapley_values(scenario.box, {"a": 1, "b": 1}, background=np.zeros((1, 2)))
    assert result.values.to_dict() == pytest.approx({"a": 2, "b": 3})
    assert "Left out 'id'" in scenario.note
    assert "R² is 1.000" in scenario.note
    assert scenario.score is None
    with pytest.raises(InputError, match=r"takes 2 columns.*Name the target"):
        fitted_scenario(model, table)


def test_a_missing_column_is_named(people):
    for model in (pipeline(*people), lightgbm.LGBMClassifier(verbose=-1, **SMALL).fit(*people)):
        with pytest.raises(InputError, match="'town'"):
            fitted_scenario(model, people[0].drop(columns="town"))


@pytest.mark.parametrize(
    ("function", "unit", "last"),
    [
        (lambda rows: rows[:, 0] / 10, "probability", 0.9),
        (lambda rows: rows[:, 0] - 4.5, "probability", 1 / (1 + np.exp(-4.5))),
        (lambda rows: np.where(rows[:, 0] > 4, "yes", "no"), "vote", 1),
        (lambda rows: np.column_stack([-rows[:, 0], rows[:, 0] - 9]), "score", 0),
    ],
)
def test_a_function_of_an_array_is_read_in_the_light_of_its_labels(function, unit, last):
    scenario = fitted_scenario(function, np.arange(10.0)[:, None], ["no"] * 5 + ["yes"] * 5)
    assert (scenario.box.classes, scenario.box.output.unit) == (("no", "yes"), unit)
    assert scores(scenario)[-1, 1] == pytest.approx(last)


def test_a_regressor_of_few_values_stays_a_regressor():
    rows = np.arange(10.0)[:, None]
    assert (
        fitted_scenario(LinearRegression().fit(rows, rows[:, 0] > 4), rows, rows > 4).box.task == "regression"
    )


def test_a_broken_model_is_refused_at_once():
    with pytest.raises(ModelError, match="ZeroDivisionError"):
        fitted_scenario(lambda rows: 1 / 0, np.ones((3, 2)), [0, 1, 0])
    with pytest.raises(InputError, match="3 rows, but there are 2 labels"):
        fitted_scenario(len, np.ones((3, 2)), [0, 1])


@pytest.mark.parametrize("name", ["m.pkl", "m.skops", "m.json", "m.ubj", "m.txt"])
def test_a_truncated_file_names_the_cause(people, tmp_path, name):
    path = tmp_path / name
    if name in ("m.json", "m.ubj"):
        xgboost.XGBClassifier(enable_categorical=True, **SMALL).fit(*people).save_model(path)
    elif name == "m.txt":
        lightgbm.LGBMClassifier(verbose=-1, **SMALL).fit(*people).booster_.save_model(path)
    else:
        (joblib.dump if name == "m.pkl" else skops.io.dump)(pipeline(*people), path)
    whole = path.read_bytes()
    for length in (len(whole) // 7, len(whole) // 2, len(whole) - 30, len(whole) - 9):
        path.write_bytes(whole[:length])
        with pytest.raises(InputError, match=f"{name} is cut short"):
            load_model(path)


def test_an_absent_package_is_named(tmp_path, monkeypatch):
    (tmp_path / "m.pkl").write_bytes(b"cno_such_booster\nModel\n.")
    with pytest.raises(InputError, match="needs the module 'no_such_booster'"):
        load_model(tmp_path / "m.pkl")
    (tmp_path / "m.txt").write_text("tree\nend of parameters\n")
    monkeypatch.setitem(sys.modules, "lightgbm", None)
    with pytest.raises(InputError, match=r"pip install 'whybox\[lightgbm\]'"):
        load_model(tmp_path / "m.txt")


@pytest.mark.parametrize("name", ["m.json", "m.txt", "m.pt", "m"])
def test_a_file_is_unpickled_only_under_a_pickles_name(tmp_path, name):
    (tmp_path / name).write_bytes(pickle.dumps(LinearRegression()))
    with pytest.raises(InputError, match=r"no model file|\.pt2"):
        load_model(tmp_path / name)


def test_skops_types_are_trusted_only_by_name(tmp_path):
    skops.io.dump(FunctionTransformer(as_saved), tmp_path / "m.skops")
    with pytest.raises(InputError, match=r"--trust \S*as_saved"):
        load_model(tmp_path / "m.skops")
