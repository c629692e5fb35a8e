import csv
import io
import json
import os
import subprocess
import sys

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

from whybox.components import server
from whybox.components.commands.main import run


@pytest.fixture(autouse=True)
def table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 2)).round(2), columns=["a", "b"])
    joblib.dump(LinearRegression().fit(rows, 2 * rows.a - 3 * rows.b), "linear.joblib")
    rows["kind"] = np.where(rows.a > 0, "=high", "low")
    rows[["b", "kind", "a"]].to_csv("rows.csv", index=False, sep=";", decimal=",")
    return rows


def explain(words, capsys):
    run(["explain", "rows.csv", *words.split()])
    return capsys.readouterr()


def test_a_fitted_model_needs_no_target(table, capsys):
    printed = explain("--model linear.joblib --row 59 --method shap --json", capsys)
    result = json.loads(printed.out)
    row, mean = table.iloc[59], table[["a", "b"]].mean()
    assert (result["row"], result["point"]) == (59, {"a": row.a, "b": row.b})
    assert result["values"] == pytest.approx({"a": 2 * (row.a - mean.a), "b": -3 * (row.b - mean.b)})
    assert "The model does not take 'kind'." in printed.err
    assert "decimal commas" in printed.err


def test_a_pipeline_with_text_and_blanks_is_explained_by_original_column(capsys):
    rows = pd.DataFrame({"size": [1, 2, 6, np.nan] * 3, "town": ["Ayr", "Cork", np.nan] * 4})
    steps = make_column_transformer((SimpleImputer(), ["size"]), (OneHotEncoder(), ["town"]))
    prices = 2 * rows["size"].fillna(3) + 9 * rows["town"].isna()
    joblib.dump(make_pipeline(steps, LinearRegression()).fit(rows, prices), "pipeline.joblib")
    rows.iloc[:, ::-1].to_csv("rows.csv", index=False, na_rep="?")
    result = json.loads(explain("--model pipeline.joblib --row 2 --json", capsys).out)
    assert result["point"] == {"size": 6, "town": None}
    assert result["values"] == pytest.approx({"size": 2 * (6 - 3), "town": 9 - 3})


@pytest.mark.parametrize(("dtype", "value"), [(None, 1234), ("str", "01234")])
def test_a_postcode_reaches_the_model_as_it_was_learnt(tmp_path, capsys, dtype, value):
    (tmp_path / "rows.csv").write_text("code\n01234\n90210\n")
    steps = [OneHotEncoder()] if dtype else []
    model = make_pipeline(*steps, LinearRegression()).fit(pd.read_csv("rows.csv", dtype=dtype), [5, 9])
    joblib.dump(model, "codes.pkl")
    result = json.loads(explain("--model codes.pkl --row 0 --json", capsys).out)
    assert (result["point"], result["prediction"]) == ({"code": value}, pytest.approx(5))


@pytest.mark.parametrize("method", ["anchor", "lime", "shap"])
def test_each_method_explains_a_trained_model(table, capsys, method):
    words = f"--target kind --train tree --row {table.a.idxmin()} --method {method}"
    result = json.loads(explain(words + " --json", capsys).out)
    assert (result["target"]["label"], result["point"]["a"]) == ("low", table.a.min())
    assert "low" in explain(words, capsys).out


def test_many_rows_are_csv_that_a_spreadsheet_will_not_run(table, capsys):
    words = "--target kind --train tree --rows 7,2-4 --class =high"
    lines = pd.read_csv(io.StringIO(explain(words, capsys).out))
    assert lines["row"].tolist() == [7, 2, 3, 4]
    assert set(lines["class"]) == {"'=high"}
    assert lines["output"].tolist() == (table.a[[7, 2, 3, 4]] > 0).tolist()
    records = json.loads(explain(words + " --json", capsys).out)
    assert [record["values[a]"] for record in records] == pytest.approx(lines["values[a]"].tolist())


@pytest.mark.parametrize("method", ["anchor", "lime", "shap"])
def test_a_column_named_like_a_formula_stays_text(table, capsys, method):
    table.rename(columns={"a": "=1+1"}).to_csv("rows.csv", index=False)
    printed = explain(f"--target kind --train tree --rows 0 --method {method}", capsys).out
    cells = [cell for line in csv.reader(io.StringIO(printed)) for cell in line]
    assert any("=1+1" in cell for cell in cells)
    assert not any(cell.startswith("=") for cell in cells)


def test_only_a_terminal_is_shown_a_progress_bar(capsys, monkeypatch):
    assert "0/3" not in explain("--model linear.joblib --rows 0-2", capsys).err
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert "0/3" in explain("--model linear.joblib --rows 0-2", capsys).err


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--row 0", "Name the column to predict"),
        ("--target knd --row 0", "Did you mean 'kind'"),
        ("--model linear.joblib --row 60", "no row 60: the table's rows are 0 to 59"),
        ("--model linear.joblib --row -1", "no row -1"),
        ("--model linear.joblib --rows 5-2", "rising ranges"),
        ("--model linear.joblib --rows 0-99999999999", "no row 99999999999"),
        ("--model linear.joblib --rows 0,1 --budget 0", "2 of 2 rows failed, first row 0"),
        ("--model rows.csv --row 0", "no model file"),
        ("--model absent.pkl --row 0", "Cannot read absent.pkl"),
        ("--target kind --row 0 --output out.csv", "--output goes with --model"),
        ("--model linear.joblib --row 0 --output 1", "no output 1"),
        ("--model linear.joblib --rows 0,1 --class 1", "the model is a regression"),
        ("--target kind --train tree --row 0 --class mid", "no class 'mid'"),
    ],
)
def test_a_mistake_ends_with_its_cause(capsys, words, cause):
    with pytest.raises(SystemExit, match=f"^whybox: .*{cause}"):
        explain(words, capsys)


def test_an_ambiguous_file_names_the_flags_that_settle_it(tmp_path, capsys):
    (tmp_path / "rows.csv").write_text("day,y\n01/02/2024,1\n01/03/2024,2\n")
    with pytest.raises(SystemExit, match="--day-first for 1 February 2024, or --month-first for 2 January"):
        explain("--target y --row 0", capsys)
    result = json.loads(explain("--target y --train tree --row 0 --json --day-first", capsys).out)
    assert result["point"]["day"].startswith("2024-02-01")


def test_the_dashboard_is_given_the_scenario(table, monkeypatch, capsys):
    calls = []
    monkeypatch.setattr(server, "serve", lambda *where, own: calls.append((where, own)))
    run([])
    run(["rows.csv", "--model", "linear.joblib", "--port", "0", "--no-browser"])
    assert calls[0] == (("127.0.0.1", 8050, True), None)
    np.testing.assert_allclose(calls[1][1].answers, 2 * table.a - 3 * table.b, atol=1e-9)
    with pytest.raises(SystemExit):
        run(["--model", "linear.joblib"])
    assert "--model needs a TABLE" in capsys.readouterr().err
    with pytest.raises(SystemExit, match=r"^whybox: .*absent"):
        run(["--lessons", "absent"])


@pytest.mark.parametrize("command", [[], ["explain"]])
def test_help_says_that_a_pickle_runs_code(capsys, command):
    with pytest.raises(SystemExit):
        run([*command, "--help"])
    assert "pickle runs code" in " ".join(capsys.readouterr().out.split())


def test_an_error_is_one_line_on_stderr_with_a_failing_status():
    words = [sys.executable, "-m", "whybox.app", "explain", "absent.csv", "--row", "0", "--json"]
    done = subprocess.run(words, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr == "whybox: Cannot read absent.csv: No such file or directory.\n"


def test_a_redirected_stdout_is_utf8_whatever_the_code_page(table):
    table.rename(columns={"a": "возраст"}).to_csv("rows.csv", index=False)
    words = "-m whybox.app explain rows.csv --target kind --train tree --rows 0-5 --method anchor"
    windows = {**os.environ, "PYTHONIOENCODING": "cp1252"}
    assert "возраст ≤" in subprocess.check_output([sys.executable, *words.split()], env=windows).decode()


@pytest.mark.parametrize(("method", "column"), [("shap", "values[a]"), ("lime", "weights[a]")])
def test_many_rows_explain_one_class_unless_each_is_to_have_its_own(table, capsys, method, column):
    words = f"--target kind --train linear --rows 0-5 --method {method} --json"
    one, own = (pd.read_json(io.StringIO(explain(words + flag, capsys).out)) for flag in ("", " --own-class"))
    assert set(one["class"]) == {"low"}
    assert own["class"].tolist() == table.kind[:6].tolist() != one["class"].tolist()
    np.testing.assert_allclose(own[column], one[column].where(own["class"] == "low", -one[column]), atol=1e-8)


def test_a_renamed_class_answers_to_both_its_names(table, capsys):
    joblib.dump(LogisticRegression().fit(table[["a"]], (table.a > 0) * 7), "sevens.pkl")
    for name in ("7", "up"):
        printed = explain(f"--model sevens.pkl --class-names down,up --row 0 --json --class {name}", capsys)
        assert json.loads(printed.out)["target"]["label"] == "up"


def test_one_of_two_targets_is_chosen(table, capsys):
    joblib.dump(LinearRegression().fit(table[["a", "b"]], np.c_[2 * table.a, 5 * table.b]), "two.pkl")
    with pytest.raises(SystemExit, match="with --output, from 0 to 1"):
        explain("--model two.pkl --row 3", capsys)
    result = json.loads(explain("--model two.pkl --row 3 --json --output 1", capsys).out)
    assert result["values"] == pytest.approx({"a": 0, "b": 5 * (table.b[3] - table.b.mean())}, abs=1e-9)


@pytest.mark.parametrize("flags", [[], ["--thread-safe"]])
def test_the_model_gets_one_call_at_a_time_unless_it_is_thread_safe(monkeypatch, flags):
    served = []
    monkeypatch.setattr(server, "serve", lambda *where, own: served.append(own))
    run(["rows.csv", "--model", "linear.joblib", *flags])
    assert (served[0].box._model._lock is None) == bool(flags)


@pytest.mark.parametrize("name", ["rows.csv", "rows.parquet"])
def test_a_catboost_file_gets_its_columns_and_whole_number_categories(capsys, name):
    catboost, polars = pytest.importorskip("catboost"), pytest.importorskip("polars")
    rows = pd.DataFrame(
        {"size": np.arange(30.0), "months": [12, 36, 60] * 10, "town": ["Ayr", "Zürich"] * 15}
    )
    model = catboost.CatBoostRegressor(30, verbose=0, allow_writing_files=False, thread_count=1)
    model.fit(rows, rows["size"] + rows.months + 9 * (rows.town == "Ayr"), cat_features=["months", "town"])
    model.save_model("model.cbm")
    backwards = polars.from_pandas(rows.iloc[:, ::-1])
    (backwards.write_csv if name == "rows.csv" else backwards.write_parquet)(name)
    run(["explain", name, "--model", "model.cbm", "--rows", "0-5", "--json"])
    lines = json.loads(capsys.readouterr().out)
    assert [line["output"] for line in lines] == pytest.approx(model.predict(rows[:6]))
