"""The exported numbers are those on screen, and the exported script computes them again."""

import csv
import io
import json
import re
from urllib.parse import urlencode

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

from whybox.components.export.files import WRITERS
from whybox.components.export.numbers import gather
from whybox.components.own.visitor import Visitor
from whybox.components.pages.registry import PAGES
from whybox.components.query import Query
from whybox.datasets.reading.fitted import fitted_scenario
from whybox.datasets.reading.own import Plan, prepare, trained_scenario
from whybox.datasets.reading.table import read_table
from whybox.explainers.errors import InputError
from whybox.explainers.result import Explanation, plain

HOSTILE = ['=HYPERLINK("x")', "<script>alert(1)</script>", "a'\"\\\nraise SystemExit #", "self"]


def query_of(visitor=None, **params):
    written = {name: json.dumps(each) if isinstance(each, dict) else each for name, each in params.items()}
    return Query(urlencode(written), visitor)


def files_of(path, query):
    numbers = gather(path, query)
    assert query.problems == []
    return {kind: write(numbers) for kind, write in WRITERS.items()}


def reproduced(files, **given):
    """Run the script, check that it gives every result in the JSON, and return those."""
    exec(files["py"], given)
    results = json.loads(files["json"])["results"]
    for name, exported in results.items():
        again = given[name].to_dict() if isinstance(given[name], Explanation) else plain(given[name])
        assert again == nearly(exported)
    return results


def nearly(node):
    if isinstance(node, dict):
        return {key: nearly(child) for key, child in node.items()}
    if isinstance(node, list):
        return list(map(nearly, node))
    return pytest.approx(node, rel=1e-7, abs=1e-10) if isinstance(node, float) else node


def on_screen(path, query):
    pieces = next(page for page in PAGES if page.path == path).render(query)
    return {name: json.loads(body) for name, (_, body) in pieces.items()}


def assert_shows(text, value):
    """The first number in `text` is `value`, to the digits that it has."""
    words = json.dumps(text, ensure_ascii=False).replace("−", "-")
    written, decimals, percent = re.search(r"([-+]?\d+(?:\.(\d+))?)(%?)", words).groups()
    assert float(written) == pytest.approx(value * (100 if percent else 1), abs=10.0 ** -len(decimals or ""))


@pytest.mark.parametrize(
    "params",
    [
        {"point": {"x1": 0.31, "x2": -0.4}, "tau": 0.9, "beam": 1, "seed": 3, "delta": 0.1},
        {"rule": {"x1": [0.2, None], "x2": [-0.7, 0.1]}, "search": "greedy", "picks": "widest", "cuts": 9},
        {"dataset": "iris", "search": "bandit", "policy": "softmax", "x": "sepal width (cm)", "cuts": 8},
        {"dataset": "sine", "band": 0.3},
    ],
)
def test_anchors(params):
    query = query_of(**params)
    results, screen = reproduced(files_of("/anchors", query)), on_screen("/anchors", query)
    shown = results["your_rule" if "rule" in params else "anchor"]
    assert_shows(screen["text:precision"], results.get("real_rows", shown)["precision"])
    assert_shows(screen["text:coverage"], shown["coverage"])
    if "held_out" in results:
        assert_shows(screen["text:held-out"], results["held_out"]["hits"] / results["held_out"]["samples"])
    assert shown["point"] | params.get("point", {}) == shown["point"]
    if "rule" in params:
        bounds = {each["feature"]: [each["low"], each["high"]] for each in shown["rule"]["conditions"]}
        assert bounds == params["rule"]


@pytest.mark.parametrize(
    "params",
    [
        {"dataset": "blobs", "kernel": -0.5, "point": {"x1": 1.5}},
        {
            "dataset": "iris",
            "sampler": "quartile",
            "draws": 256,
            "keep": 2,
            "ridge": 10,
            "lime_class": "Setosa",
        },
    ],
)
def test_lime(params):
    query = query_of(**params)
    lime, screen = reproduced(files_of("/lime", query))["lime"], on_screen("/lime", query)
    assert_shows(screen["text:fit"], lime["r2"])
    strongest = screen["bars:weights"]["rows"][0]
    feature = next(name for name, term in lime["terms"].items() if term == strongest["label"])
    assert_shows(strongest["value"], lime["weights"][feature])


@pytest.mark.parametrize(
    "params",
    [
        {"background": "kmeans", "background_centres": 4, "shap_scale": "log-odds", "seed": 2},
        {"background": "sample", "background_rows": 9, "point": {"petal width (cm)": 0.7}},
        {"background": "class", "shap_groups": {"1": ["sepal length (cm)", "sepal width (cm)"]}},
        {"background": "row", "background_row": 3, "shap_class": "Setosa"},
        {"background": "all", "shap_budget": 1000},
    ],
)
def test_shap(params):
    query = query_of(dataset="iris", **params)
    shap = reproduced(files_of("/shap", query))["shap"]
    base, largest, *_ = on_screen("/shap", query)["bars:waterfall"]["rows"]
    assert_shows(base["value"], shap["base_value"])
    assert_shows(largest["value"], max(shap["values"].values(), key=abs))


@pytest.mark.parametrize(
    "params", [{"dataset": "wine", "seed": 2}, {"dataset": "iris", "background": "class"}]
)
def test_the_race_of_estimators(params):
    query = query_of(shap_tab="kernel", **params)
    results, screen = reproduced(files_of("/shap", query)), on_screen("/shap", query)
    truth, last = pd.Series(results["shap"]["values"]), screen["story:player"]["frames"][-1]["text"]
    for name in ("textbook", "paired"):
        error = np.sqrt(((pd.Series(results[name]["values"]) - truth) ** 2).mean())
        assert_shows(last[f"{name}-error"], error)


def test_the_games_of_the_axioms():
    results = reproduced(files_of("/shap", query_of(shap_tab="axioms", game_w={"ABC": 11})))
    assert results == nearly({"v": [12.0, 12.0, 18.0], "w": [2.0, 8.0, 1.0]})


@pytest.mark.parametrize(
    ("path", "params", "name", "text", "field"),
    [
        ("/images", {"image_budget": 500, "image_unit": "patches", "image_versus": 9}, "shap", None, None),
        (
            "/images",
            {"image_tab": "lime", "image_samples": 64, "image_ink": ".KKkk"},
            "lime",
            "image-r2",
            "r2",
        ),
        (
            "/images",
            {"image_tab": "anchors", "image_anchor_budget": 1000},
            "anchor",
            "precision",
            "precision",
        ),
        ("/study", {"dataset": "iris", "explained": 2}, "scores", None, None),
        ("/study", {"dataset": "iris", "explained": 2, "study": "rows"}, "values", None, None),
    ],
)
def test_images_and_study(path, params, name, text, field):
    query = query_of(**params)
    result = reproduced(files_of(path, query))[name]
    if text:
        assert_shows(on_screen(path, query)[f"text:{text}"], result[field])


def test_a_view_with_no_numbers_says_so():
    for path, search in [("/data", ""), ("/study", "study=quiz"), ("/images", "image_tab=grid")]:
        with pytest.raises(InputError, match="export"):
            gather(path, Query(search))


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(0)
    numbers = pd.DataFrame(rng.normal(size=(60, 4)).round(2), columns=HOSTILE)
    return numbers.assign(verdict=np.where(numbers.iloc[:, 0] + numbers.iloc[:, 1] > 0, "@yes", "-no"))


@pytest.fixture(scope="module")
def hostile(table):
    """The files of the overview on a user's own model, and what its script must be given."""
    model = LogisticRegression().fit(table[HOSTILE], table["verdict"])
    visitor = Visitor(fitted_scenario(model, table, "verdict", title=HOSTILE[1]))
    files = files_of("/", query_of(visitor, point=dict.fromkeys(HOSTILE, 0.25)))
    return files, {"model": model, "examples": table, "labels": "verdict"}


def test_hostile_names_stay_values_in_the_script(hostile):
    files, given = hostile
    results = reproduced(files, **given)
    assert list(results) == ["anchor", "lime", "shap"]
    assert results["shap"]["point"] == dict.fromkeys(HOSTILE, 0.25)
    assert "Set `model` and `examples`" in files["py"]


def test_csv_has_exact_numbers_and_no_formulas(hostile):
    files = hostile[0]
    lines = list(csv.reader(io.StringIO(files["csv"].removeprefix("\ufeff"))))
    cells = {tuple(line[:3]): line[3] for line in lines}
    values = json.loads(files["json"])["results"]["shap"]["values"]
    assert [float(cells["shap", "'" * (name[0] == "=") + name, "value"]) for name in HOSTILE] == list(
        values.values()
    )
    assert cells["about", "", "predicted class"] == "'@yes"
    assert not [cell for line in lines for cell in line if re.match(r"\s*([=+@]|-\D)", cell)]


def test_the_report_shows_hostile_names_as_text(hostile):
    assert "<script" not in hostile[0]["html"]
    assert "&lt;script&gt;alert(1)" in hostile[0]["html"]


def test_a_table_from_the_command_line_with_blanks_and_categories(tmp_path, monkeypatch, table):
    monkeypatch.chdir(tmp_path)
    mixed = table.iloc[:, [0, 1, 4]].assign(kind=["a", "b", "c"] * 20, size=[1.5, None, 2.5, 3.0] * 15)
    mixed.to_csv("mixed.csv", index=False)
    dataset = prepare(read_table("mixed.csv"), Plan("verdict"), title="mixed.csv").dataset
    query = query_of(Visitor(trained_scenario(dataset, "linear")), row=0, point={"kind": "c", "size": None})
    point = reproduced(files_of("/shap", query))["shap"]["point"]
    assert (point["kind"], point["size"]) == ("c", None)
