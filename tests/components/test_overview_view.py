"""The overview says nothing that its cards, or the pages that they lead to, contradict."""

import json

import numpy as np
import pandas as pd
import pytest

from whybox import ModelError
from whybox.components.own.visitor import Visitor
from whybox.components.pages import anchors, lime, overview
from whybox.components.query import Query
from whybox.datasets.reading.fitted import fitted_scenario


def render(page, search="", visitor=None):
    pieces = page.PAGE.render(Query(search, visitor))
    shown = {name: json.loads(body) for name, (_, body) in pieces.items()}
    assert shown["slot:problems"] == []
    return shown


def words(shown, element_id):
    return "".join(piece if isinstance(piece, str) else piece[0] for piece in shown[f"text:{element_id}"])


def own(model, data):
    return Visitor(fitted_scenario(model, data, None))


def test_a_doubtful_line_and_a_failed_rule_point_to_nothing():
    shown = render(overview, "?dataset=penguins&row=84")
    assert "probability of Adelie. Poor fit" in words(shown, "lime-says")
    assert {row["state"] for row in shown["bars:lime-bars"]["rows"]} == {"muted"}
    assert words(shown, "anchor-says").startswith("Where ")
    assert "✓" not in words(shown, "anchor-trust")
    assert words(shown, "agreement") == (
        "Not all can be compared. LIME cannot be trusted here. "
        "Shapley values point to flipper length (mm) being missing. No anchor was found."
    )


def test_all_three_point_to_the_one_feature_that_matters():
    data = np.random.default_rng(0).uniform(size=(300, 3))
    shown = render(overview, '?point={"x1":0.9}', own(lambda rows: 10 * rows[:, 1], data))
    assert words(shown, "agreement").startswith("All three point to x1.")


def test_a_missed_target_is_not_worded_as_a_rule():
    data = np.random.default_rng(0).uniform(size=(300, 2))
    shown = render(overview, "", own(lambda rows: np.sin(1e6 * rows.sum(axis=1)) > 0, data))
    assert " then " not in words(shown, "anchor-says")
    assert "✓" not in words(shown, "anchor-trust")
    assert "not an anchor" in json.dumps(shown["slot:legend"])


@pytest.mark.parametrize("dataset", ["wiggly", "sine", "moons", "iris"])
def test_each_card_shows_what_its_page_opens_on(dataset):
    shown, search = render(overview, f"?dataset={dataset}"), f"?dataset={dataset}"
    assert words(shown, "anchor-says") == words(render(anchors, search), "rule-text") + "."
    there = {row["label"]: row["value"] for row in render(lime, search)["bars:weights"]["rows"]}
    assert {row["label"]: row["value"] for row in shown["bars:lime-bars"]["rows"]} == there


def test_limes_refusal_of_a_wide_table_keeps_the_other_two():
    data = np.zeros((30, 1001))
    data[:, :10] = np.random.default_rng(0).normal(size=(30, 10))
    shown = render(overview, "", own(lambda rows: rows[:, 7] > 0, data))
    assert "at most 1,000 features" in words(shown, "lime-says")
    assert "x7" in words(shown, "anchor-says")
    assert shown["bars:shap-bars"]["rows"][0]["label"] == "x7"
    assert "LIME has no result here. Shapley values point to x7." in words(shown, "agreement")


@pytest.mark.parametrize(
    ("function", "card"), [("run_search", "anchor"), ("explain", "lime"), ("shapley_values", "shap")]
)
def test_any_one_method_may_fail_and_is_tried_again(monkeypatch, function, card):
    def fail(*given, **options):
        raise ModelError("The model is away.")

    visitor = own(lambda rows: rows[:, 0], np.random.default_rng(0).normal(size=(50, 2)))
    search = '?row=1&pinned={"row":2}'
    with monkeypatch.context() as patch:
        patch.setattr(f"whybox.components.pages.overview.trio.{function}", fail)
        shown = render(overview, search, visitor)
    failed = [each for each in ("anchor", "lime", "shap") if "away" in words(shown, f"{each}-says")]
    assert failed == [card]
    assert "All three" not in words(shown, "agreement")
    assert "away" not in words(render(overview, search, visitor), f"{card}-says")


def test_small_effects_on_a_large_level_keep_their_digits():
    table = pd.DataFrame({"a": [2.0, 4.0, 2.5, 3.5] * 10 + list(np.linspace(1, 5, 40)), "b": np.arange(80.0)})
    shown = render(overview, "?row=1", own(lambda rows: 1013 + 0.5 * rows.a, table))
    strongest = shown["bars:lime-bars"]["rows"][0]
    assert float(strongest["value"]) == pytest.approx(0.5 * table.a.std(ddof=0), rel=0.01)
    assert "1,014." in json.dumps(shown["slot:flip"]) or "1,015." in json.dumps(shown["slot:flip"])
