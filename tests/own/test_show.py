"""`whybox.show` from a script and in a real Jupyter kernel, and every page on a user's own model."""

import json
import re
import signal
import sys

import numpy as np
import pandas as pd
import pytest
from driving import serving
from jupyter_client.manager import run_kernel

from whybox.datasets.reading.fitted import fitted_scenario

SCRIPT = """
import sys, numpy, whybox
assert not {"dash", "plotly", "flask", "sklearn", "torch"} & set(sys.modules)
whybox.show(lambda rows: rows[:, 0] + 40, numpy.eye(3) * 2, open_browser=False)
"""


def test_a_script_imports_little_and_serves_its_model_until_ctrl_c(visit_url):
    with serving([sys.executable, "-c", SCRIPT]) as (process, url):
        assert '"42"' in visit_url(url).view("/shap", row=0)["slot:answer"]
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
    for (output,), answer in zip(cells, ('"70"', '"77"'), strict=True):
        url = re.search('<iframe src="(.*?)/"', output["data"]["text/html"])[1]
        assert answer in visit_url(url).view("/shap", row=7)["slot:answer"]
    (output,) = run_cell("whybox.shapley_values(whybox.BlackBox(lambda x: x['a'], table), table.iloc[7])")
    assert output["data"]["application/vnd.plotly.v1+json"]["data"][0]["x"] == pytest.approx([3, 0])
    assert "a = 7" in output["data"]["text/html"]


def test_every_page_explains_the_last_of_100000_rows(new_app, visit):
    rows = np.arange(100_000)
    table = pd.DataFrame({"number": rows, "word": np.array(["odd", "even", None])[rows % 3]})
    user = visit(new_app(own=fitted_scenario(lambda given: given["number"] * 2.0, table)))
    for path in ("/", "/anchors", "/lime", "/shap"):
        pieces = user.view(path, row=99_999)
        assert ('"199998"' in pieces["slot:answer"], pieces["slot:problems"]) == (True, "[]"), path


def test_the_study_runs_on_a_users_classifier(new_app, visit):
    table = pd.DataFrame({"size": np.arange(120.0) % 20, "word": ["a", "b", None] * 40})
    own = fitted_scenario(lambda rows: (rows["size"] > 9) * 1.0, table, table["size"] > 9)
    pieces = visit(new_app(own=own)).view("/study", explained=10)
    assert pieces["slot:problems"] == "[]"
    anchor = json.loads(pieces["bars:precision-bars"])["rows"][0]
    assert (anchor["label"], float(anchor["value"].partition("%")[0]) >= 95) == ("Anchor", True)
