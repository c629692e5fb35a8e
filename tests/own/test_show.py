"""`whybox.show` from a script and in a real Jupyter kernel, and every page on a user's own model."""

import json
import mimetypes
import re
import signal
import sys
from contextlib import closing
from types import SimpleNamespace
from urllib.parse import urlsplit
from urllib.request import Request, urlopen

import numpy as np
import pandas as pd
import pytest
from driving import serving
from jupyter_client.manager import run_kernel
from sklearn.linear_model import LinearRegression

import whybox
from whybox.datasets.reading.fitted import fitted_scenario

SCRIPT = """
import sys, numpy, whybox
assert not {"dash", "plotly", "flask", "sklearn", "torch"} & set(sys.modules)
whybox.show(lambda rows: rows[:, 0] + 40, numpy.eye(3) * 2, open_browser=False)
"""


def test_a_script_imports_little_and_serves_its_model_until_ctrl_c(visit_url):
    with serving([sys.executable, "-c", SCRIPT]) as (process, url):
        assert visit_url(url).prediction("/shap", row=0) == 42
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == 0


@pytest.fixture
def run_cell():
    with run_kernel() as kernel:

        def run(code):
            """All that appears under the cell."""
            messages = []
            reply = kernel.execute_interactive(code, output_hook=messages.append, timeout=120)["content"]
            assert reply["status"] == "ok", reply
            shown = ("display_data", "execute_result", "stream")
            return [each["content"] for each in messages if each["msg_type"] in shown]

        yield run


def test_a_notebook_shows_two_models_and_a_result(run_cell, visit_url):
    run_cell("import pandas as pd, whybox; table = pd.DataFrame({'a': range(9), 'b': 1.5})")
    cells = [run_cell(f"shown = whybox.show(lambda rows: rows['a'] * {by}, table)") for by in (10, 11)]
    for (output,), answer in zip(cells, (70, 77), strict=True):
        url = re.search('<iframe src="(.*?)/"', output["data"]["text/html"])[1]
        assert visit_url(url).prediction("/shap", row=7) == answer
    (output,) = run_cell("whybox.shapley_values(whybox.BlackBox(lambda x: x['a'], table), table.iloc[7])")
    assert output["data"]["application/vnd.plotly.v1+json"]["data"][0]["x"] == pytest.approx([3, 0])
    assert "a = 7" in output["data"]["text/html"]


def test_every_page_explains_the_last_of_100000_rows(new_app, visit):
    rows = np.arange(100_000)
    table = pd.DataFrame({"number": rows, "word": np.array(["odd", "even", None])[rows % 3]})
    user = visit(new_app(own=fitted_scenario(lambda given: given["number"] * 2.0, table)))
    for path in ("/", "/anchors", "/lime", "/shap"):
        assert user.prediction(path, row=99_999) == 199_998, path


def test_the_study_runs_on_a_users_classifier(new_app, visit):
    table = pd.DataFrame({"size": np.arange(120.0) % 20, "word": ["a", "b", None] * 40})
    own = fitted_scenario(lambda rows: (rows["size"] > 9) * 1.0, table, table["size"] > 9)
    pieces = visit(new_app(own=own)).view("/study", explained=10)
    assert pieces["slot:problems"] == "[]"
    anchor = json.loads(pieces["bars:precision-bars"])["rows"][0]
    assert (anchor["label"], float(anchor["value"].partition("%")[0]) >= 95) == ("Anchor", True)


@pytest.fixture
def shown(home, visit_url):
    dashboards = []

    def show(*arguments, **options):
        dashboards.append(whybox.show(*arguments, open_browser=False, block=False, **options))
        return visit_url(dashboards[-1].url.rstrip("/"))

    yield show
    for each in dashboards:
        each.close()


@pytest.mark.parametrize(("output", "answer"), [(0, 14), (1, -21)])
def test_one_of_two_targets_is_shown(shown, output, answer):
    table = pd.DataFrame({"a": np.arange(20.0), "b": np.arange(20.0) % 3})
    targets = np.column_stack([2 * table.a, -3 * table.a])
    model = LinearRegression().fit(table, targets)
    with pytest.raises(whybox.InputError, match="output="):
        shown(model, table, targets)
    user = shown(model, table, targets, output=output, thread_safe=True)
    assert user.prediction("/shap", row=7) == answer


def test_a_function_of_polars_is_given_polars_on_every_page(shown):
    polars = pytest.importorskip("polars")
    table = polars.DataFrame({"y": range(0, 60, 2), "word": ["x", "y", None] * 10, "a": range(30)})
    user = shown(lambda rows: rows.select(polars.col("a") * 2.0).to_series(), table, "y")
    for path in ("/", "/anchors", "/lime", "/shap"):
        assert user.prediction(path, row=7) == 14, path


def test_catboost_is_shown_on_polars_in_another_order(shown):
    polars, catboost = pytest.importorskip("polars"), pytest.importorskip("catboost")
    table = pd.DataFrame({"a": np.arange(30.0), "town": ["Ayr", "Cork", "Bern"] * 10})
    model = catboost.CatBoostClassifier(30, verbose=0, allow_writing_files=False, thread_count=1)
    model.fit(table, np.where(table.town == "Cork", "Irish", "other"), cat_features=["town"])
    user = shown(model, polars.from_pandas(table[["town", "a"]]))
    assert '" Irish"' in user.view("/shap", row=7)["slot:answer"]


def test_colab_is_asked_to_show_the_port(home, monkeypatch):
    asked = []
    output = SimpleNamespace(serve_kernel_port_as_iframe=lambda port, **given: asked.append((port, given)))
    ipython = SimpleNamespace(get_ipython=lambda: SimpleNamespace(kernel=None))
    show = whybox.show
    for name, module in {"google.colab": output, "google.colab.output": output, "IPython": ipython}.items():
        monkeypatch.setitem(sys.modules, name, module)
    with closing(show(lambda rows: rows[:, 0], np.eye(3), height=500)) as dashboard:
        assert asked == [(urlsplit(dashboard.url).port, {"path": "/", "width": "100%", "height": 500})]
        with urlopen(Request(dashboard.url, headers={"Host": "the-proxy.test"})) as response:
            assert response.status == 200


def test_a_module_has_its_type_whatever_windows_has_registered(new_app, monkeypatch):
    mimetypes.init()
    for suffix in (".mjs", ".js", ".css"):
        monkeypatch.setitem(mimetypes.types_map, suffix, "text/plain")
    client = new_app().server.test_client()
    for name in ("main.mjs", "modules/url.mjs", "history.js"):
        assert client.get(f"/assets/{name}").mimetype == "text/javascript"
