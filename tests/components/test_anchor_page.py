import json
import re
from urllib.parse import urlencode

import numpy as np
import pandas as pd
import pytest

from whybox.components.axes import Axis
from whybox.components.figures.anchor_box import spans
from whybox.components.figures.anchor_words import percent
from whybox.components.own.visitor import Visitor
from whybox.components.pages.anchors import PAGE, board
from whybox.components.pages.anchors.link import entries_of, read_rule
from whybox.components.pages.anchors.options import SEARCHES, pool_of, read_options, run_search
from whybox.components.query import Query
from whybox.components.subject import read_subject
from whybox.datasets.reading.fitted import fitted_scenario
from whybox.datasets.scenario import scenario
from whybox.explainers.anchors import Condition, Rule, sample_pool
from whybox.explainers.anchors.bandit import Pushed
from whybox.explainers.features import Feature

PENGUIN = {"dataset": "penguins", "row": 37}


def query(**values):
    return Query(urlencode({key: json.dumps(v) if isinstance(v, dict) else v for key, v in values.items()}))


def render(**values):
    return {name: json.loads(body) for name, (_, body) in PAGE.render(query(**values)).items()}


def words(text):
    return "".join(piece if isinstance(piece, str) else piece[0] for piece in text)


@pytest.mark.parametrize("search", SEARCHES)
@pytest.mark.parametrize("dataset", ["sine", "wiggly", "penguins", "diabetes"])
def test_every_search_tells_its_story_and_fills_every_tab(dataset, search):
    view = render(dataset=dataset, search=search)
    story = view["story:player"]
    assert len(story["frames"]) > 3
    assert all(
        frame["caption"] and 0 <= frame["line"] < len(story["pseudocode"]) for frame in story["frames"]
    )
    assert all("rule" in frame["marks"]["box"] for frame in story["frames"][:-1])
    box, point = view["mark:box"], view["mark:point"]
    assert box["x0"] < point["x"] <= box["x1"]
    assert box["y0"] < point["y"] <= box["y1"]
    assert ("mark:wall-north" in view) == (dataset != "sine")
    for tab in ["search", "detail", "rule", "examples", "compare"]:
        view = render(dataset=dataset, search=search, result=tab)
        assert view["slot:problems"] == []
        assert view["slot:result-panel"]


def test_the_bandit_has_a_frame_for_every_step_and_shows_what_it_undid():
    asked = query(dataset="wiggly")
    subject = read_subject(asked)
    trace = run_search(subject, read_options(asked, subject), "bandit", ("x1", "x2")).trace
    frames = render(dataset="wiggly")["story:player"]["frames"]
    undone = [isinstance(step, Pushed) and step.undone for step in trace]
    assert any(undone)
    assert [frame["caption"].endswith("Undone.") for frame in frames] == undone


def test_the_numbers_of_a_users_rule_are_counts_of_the_table():
    chosen = scenario("penguins")
    table, held_out = chosen.dataset.table, chosen.dataset.held_out
    inside = ((table["bill depth (mm)"] > 17) & table["island"].isin(["Dream", "Biscoe"])).to_numpy()
    agrees = chosen.answers == chosen.answers[37]
    view = render(**PENGUIN, rule={"bill depth (mm)": [17, None], "island": ["Dream", "Biscoe"]})
    assert view["text:precision"] == percent(agrees[inside & ~held_out].mean())
    assert view["text:coverage"] == percent(inside[~held_out].mean())
    unseen = agrees[inside & held_out]
    assert view["text:held-out"] == f"{percent(unseen.mean())} of {len(unseen)}"
    assert words(view["text:verdict"]).startswith("Not an anchor.")


def test_a_new_point_sends_its_samples_in_single_precision():
    def sent(row):
        return dict(PAGE.render(query(dataset="moons", row=row)).values())

    held = sent(0)
    sizes = [sum(len(body) for key, body in sent(row).items() if key not in held) for row in (5, 10, 15)]
    assert np.mean(sizes) < 250_000


@pytest.mark.parametrize("dataset", ["penguins", "diabetes"])
def test_the_real_rows_pool_is_the_one_that_the_model_would_label(dataset):
    subject = read_subject(query(dataset=dataset))
    known, asked = pool_of(subject, "rows", None), sample_pool(subject.box, subject.frame, "rows")
    assert np.array_equal(known.codes, asked.codes, equal_nan=True)
    assert (known.agrees.tolist(), known.model_rows) == (asked.agrees.tolist(), asked.model_rows)


def test_a_long_table_is_thinned_for_the_drag_alone(monkeypatch):
    exact = render(**PENGUIN)
    monkeypatch.setattr(board, "MOST_LIVE_ROWS", 100)
    view = render(**PENGUIN)
    assert [each["tool:box"]["training"]["thinned"] for each in (exact, view)] == [False, True]
    assert view["tool:box"]["training"]["size"] <= 100
    assert view["text:coverage"] == exact["text:coverage"]


def test_a_certified_rule_shows_one_precision():
    view = render(dataset="wiggly")
    assert words(view["text:verdict"]).startswith("✓ Certified.")
    assert set(re.findall(r"[\d.]+%", words(view["text:verdict"]))) == {"95%"}


def test_brute_force_marks_the_most_precise_box_and_the_widest_on_target():
    view = render(dataset="sine")
    assert view["mark:precise-ring"]["x"] == [1]
    assert [view["mark:widest-ring"][each] for each in "xy"] == [view["mark:here"][each] for each in "xy"]


def test_an_unreachable_target_is_said_plainly():
    view = render(dataset="diabetes", band=0.001, search="brute")
    assert words(view["text:verdict"]).startswith("Target missed.")
    assert view["story:player"]["frames"][-1]["caption"].startswith("No rule was found")


@pytest.mark.parametrize(
    ("entries", "text"),
    [
        ({}, "anything"),
        ({"bill length (mm)": [55, 58]}, "50.7 < bill length (mm) ≤ 58"),
        ({"bill length (mm)": [40, 45]}, "40 < bill length (mm) ≤ 50.8"),
        ({"bill length (mm)": [40, 55], "bill length (mm) ≤": None}, "bill length (mm) > 40"),
        ({"bill length (mm) >": 40}, "bill length (mm) > 40 or missing"),
        ({"bill length (mm)": [None, None]}, "bill length (mm) is not missing"),
        ({"island": ["Biscoe"]}, "island is Biscoe or Dream"),
        ({"island": ["Biscoe", "Dream", "Torgersen"]}, "anything"),
        ({"+": "island"}, "island is Dream"),
    ],
)
def test_a_rule_in_the_url_holds_the_point_and_survives_a_round_trip(entries, text):
    subject = read_subject(query(**PENGUIN))
    rule = read_rule(query(rule=entries), subject)
    assert str(rule) == text
    assert read_rule(query(rule=entries_of(rule)), subject) == rule


def test_a_blank_point_stays_inside_its_rule():
    view = render(**PENGUIN, point={"bill length (mm)": None}, rule={"bill length (mm)": [40, 45]})
    assert words(view["text:rule-text"]).startswith("Where 40 < bill length (mm) ≤ 45 or missing,")


@pytest.mark.parametrize(
    "rule",
    [
        "[1]",
        {"wings": [0, 1]},
        {"+": ["island"]},
        {"island": "Dream"},
        {"island": ["Atlantis"]},
        {"bill length (mm)": [1]},
        {"bill length (mm)": ["a", {}]},
        {"bill length (mm)": [float("nan"), 1e300]},
    ],
)
def test_a_malformed_rule_gets_a_message_and_the_searchs_box(rule):
    view = render(**PENGUIN, rule=rule)
    assert "was ignored" in json.dumps(view["slot:problems"])
    assert view["text:rule-text"] == render(**PENGUIN)["text:rule-text"]


def test_categories_and_blanks_make_separate_stretches_with_the_points_first():
    feature = Feature.of("c", pd.Series(list("abcde")))
    axis = Axis.of(feature, 0, np.array([0, 4, np.nan]))
    rule = Rule((Condition("c", categories=("a", "c", "d"), missing=True),))
    assert spans(rule, axis, 3) == [(1.5, 3.5), (-1.5, 0.5)]


def test_a_wall_on_whole_numbers_stands_between_two_of_them():
    axis = Axis.of(Feature("n", "integer"), 0, np.arange(11.0))
    assert spans(Rule((Condition("n", 2, 6.7),)), axis, 5) == [(2.5, 6.5)]


@pytest.mark.parametrize("values", [{**PENGUIN, "arms": "two"}, {**PENGUIN, "beam": 4}, {"dataset": "moons"}])
def test_racing_rules_have_labels_of_their_own(values):
    for frame in render(**values)["story:player"]["frames"][:-1]:
        labels = [row["label"] for row in frame["bars"]["arms"]["rows"]]
        assert len(set(labels)) == len(labels)


@pytest.fixture(scope="module")
def loans():
    """A model that fails on any income or term that the data could not hold, and goes by the date."""
    rng = np.random.default_rng(0)
    days = pd.date_range("2024-01-01", periods=200)
    data = pd.DataFrame(
        {"day": days, "income": rng.lognormal(7, 1, 200), "term": rng.choice([12, 36, 60], 200)}
    )

    def model(rows):
        assert rows.income.between(data.income.min(), data.income.max()).all()
        assert rows.term.isin([12, 36, 60]).all()
        return np.eye(2)[1 * (rows.day > "2024-03-01")]

    return fitted_scenario(model, data)


@pytest.mark.parametrize("search", SEARCHES)
@pytest.mark.parametrize("drawn", ["grid", "around", "rows"])
def test_the_page_asks_only_what_columns_hold_and_writes_dates_as_dates(loans, search, drawn):
    for panel in ("search", "examples"):
        asked = Query(f"row=150&search={search}&drawn={drawn}&result={panel}&cuts=12", Visitor(loans))
        view = {name: json.loads(body) for name, (_, body) in PAGE.render(asked).items()}
        assert view["slot:problems"] == []
        assert re.search(r"day [>≤] 2024-0\d-\d\d|2024-0\d-\d\d < day", words(view["text:rule-text"]))
    assert '"2024-05-30"' in json.dumps(view["slot:result-panel"])
