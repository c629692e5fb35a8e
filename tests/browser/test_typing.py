"""What is typed is what is used, and a mistake costs only the field that it was made in."""

import json

import numpy as np
import pandas as pd
import pytest
from driving import PATIENCE_MS
from playwright.sync_api import expect

import whybox

IRIS = ["sepal length (cm)", "sepal width (cm)", "petal length (cm)", "petal width (cm)"]
PENGUIN = "/anchors?dataset=penguins&row=37&result=rule&search=greedy&x=island&y=sex&rule="
TWO_BOUNDS = {"bill depth (mm)": [17, None], "body mass (g)": [3000, None]}


def edit(tab, address):
    tab.open(address).page.get_by_text("Edit its values").click()


def entries(tab, param):
    return json.loads(tab.settle().query[param])


@pytest.fixture(params=["at once", "after the view"])
def press(tab, request):
    """A press applies what was typed, and the button may come up before or after that view arrives."""

    def click(target):
        box = target.bounding_box()
        tab.page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        tab.page.mouse.down()
        if request.param == "after the view":
            tab.settle()
        tab.page.mouse.up()

    return click


def refusal(tab, name):
    """The message beside a field. The page itself must have nothing to complain of."""
    message = tab.page.locator("#field-message")
    expect(tab.field(name)).to_have_attribute("aria-invalid", "true")
    field, box = tab.field(name).bounding_box(), message.bounding_box()
    assert abs(box["y"] + box["height"] - field["y"]) < 45
    assert box["x"] <= field["x"] < box["x"] + box["width"]
    text = message.inner_text()
    assert tab.settle().text("problems") == ""
    return text


@pytest.mark.parametrize("delay", [0, 130])
def test_tab_goes_from_field_to_field_while_views_arrive(tab, delay):
    edit(tab, "/lime?dataset=iris&row=120")
    tab.type(IRIS[0], "5.1\t3.5\t1.4\t0.2\t", delay)
    assert entries(tab, "point") == dict(zip(IRIS, [5.1, 3.5, 1.4, 0.2], strict=True))
    assert [tab.field(name).input_value() for name in IRIS] == ["5.1", "3.5", "1.4", "0.2"]
    assert "Setosa" in tab.text("prediction")


def test_tab_and_a_chip_on_axioms_keep_what_was_typed(tab, press):
    tab.open("/shap?shap_tab=axioms").type("v(A)", "1\t2\t3\t", delay=130)
    assert entries(tab, "game_v") == {"A": 1, "B": 2, "C": 3}
    tab.type("v(A)", "7")
    press(tab.page.get_by_role("button", name="Make B like A in v"))
    expect(tab.field("v(B)")).to_have_value("7", timeout=PATIENCE_MS)
    assert [entries(tab, "game_v")[team] for team in "ABC"] == [7, 7, 3]


def test_a_mistake_reverts_its_own_field_and_says_why(tab):
    edit(tab, "/lime?dataset=iris&row=120")
    tab.type(IRIS[0], "5.0\t 3 \t1.10\t0,3\n")
    point = dict(zip(IRIS, [5, 3, 1.1, 0.3], strict=True))
    assert entries(tab, "point") == point
    for keys, message in {
        "\b\t": "This needs a number.",
        "wide\n": "“wide” is not a number.",
        "50\t": "Enter a number from 2 to 4.4: the data goes no further.",
    }.items():
        tab.type(IRIS[1], keys)
        assert refusal(tab, IRIS[1]) == f"{message} It stays 3."
        assert tab.field(IRIS[1]).input_value() == "3"
        assert entries(tab, "point") == point
    tab.type(IRIS[1], "4")
    tab.page.keyboard.press("Escape")
    tab.page.keyboard.press("Tab")
    assert entries(tab, "point") == point


def test_a_category_is_cleared_refused_and_applied_as_a_number_is(tab):
    edit(tab, "/lime?dataset=penguins&row=37")

    def retype(name, text):
        tab.page.get_by_role("combobox", name=name, exact=True).click()
        tab.page.keyboard.press("ControlOrMeta+a")
        tab.page.keyboard.press("Backspace")
        for key in text:
            tab.page.keyboard.press({"\t": "Tab"}.get(key, key), delay=40)

    for text, message in {"": "This needs a value.", "Mars": "“Mars” is not in the list."}.items():
        retype("island", text)
        tab.page.keyboard.press("Tab")
        expect(tab.page.locator("#field-message")).to_have_text(message)
    assert "point" not in tab.settle().query
    with tab.changing():
        retype("sex", "\n")
    with tab.changing():
        retype("island", "torg")
        tab.page.locator("h1").click()
    assert entries(tab, "point") == {"sex": None, "island": "Torgersen"}
    # Its own value, typed again, stays.
    retype("island", "Torgersen\t")
    with tab.changing():
        tab.type("bill length (mm)", "44\n")
    assert entries(tab, "point") == {"sex": None, "island": "Torgersen", "bill length (mm)": 44}


def test_numbers_are_read_as_people_write_them(tab):
    meant = {"5.0": 5, "0.10": 0.1, "0,3": 0.3, "0,300": 0.3, ".5": 0.5, "5.": 5, "007": 7, "+2": 2}
    meant |= {"−1,5": -1.5, "1e-3": 0.001, "1,500": 1500, "1.500": 1.5, "1 234,5": 1234.5, "１２": 12}
    meant |= {"1.234,5": 1234.5, "1,234.5": 1234.5, "1,234,567": 1234567}
    meant |= dict.fromkeys(["", "-", "1.2.3", "1,2,3", "0x10", "Infinity", "5%", "1 2", "--1"])
    read = tab.open("/?dataset=circles").module("numbers", f"JSON.stringify({list(meant)}.map(m.readNumber))")
    assert dict(zip(meant, json.loads(read), strict=True)) == meant


def test_a_setting_out_of_range_is_refused_and_not_changed(tab):
    tab.open("/anchors?dataset=moons&search=greedy&seed=3").page.get_by_text("More settings").click()
    tab.type("Seed", "-1\n")
    assert refusal(tab, "Seed") == "Enter a whole number from 0 to 4,294,967,295. It stays 3."
    tab.type("Seed", "1.5\n")
    assert refusal(tab, "Seed") == "“1.5” is not a whole number. It stays 3."
    tab.type("Seed", "4.0\n")
    assert tab.settle().query["seed"] == "4"


def test_a_typed_bound_survives_remove_and_a_chip(tab, press):
    tab.open(PENGUIN + json.dumps(TWO_BOUNDS)).type("bill depth (mm) at most", "20,5")
    press(tab.page.get_by_role("button", name="Remove the condition on body mass"))
    expect(tab.page.locator("#rule-text")).not_to_contain_text("body mass", timeout=PATIENCE_MS)
    assert "17 < bill depth (mm) ≤ 20.5" in tab.settle().text("rule-text")
    tab.type("bill depth (mm) above", "16.0")
    press(tab.page.locator(".chips").get_by_text("Biscoe"))
    expect(tab.page.locator("#rule-text")).to_contain_text(
        "island is Dream or Torgersen", timeout=PATIENCE_MS
    )
    assert "16 < bill depth (mm) ≤ 20.5" in tab.settle().text("rule-text")


def test_keys_reach_their_field_while_the_rule_editor_is_rebuilt(tab):
    tab.open(PENGUIN + json.dumps(TWO_BOUNDS)).type("bill depth (mm) above", "16\t")
    for key in ["Tab", "Tab", "2", "0", ".", "5", "Enter"]:
        tab.settle().page.keyboard.press(key)
    assert "16 < bill depth (mm) ≤ 20.5" in tab.settle().text("rule-text")
    expect(tab.field("bill depth (mm) at most")).to_be_focused()


def test_a_typed_bound_survives_a_tap_on_remove(new_tab):
    tab = new_tab(size=(390, 844), has_touch=True, is_mobile=True).open(PENGUIN + json.dumps(TWO_BOUNDS))
    tab.type("bill depth (mm) at most", "20")
    tab.page.get_by_role("button", name="Remove the condition on body mass").tap()
    expect(tab.page.locator("#rule-text")).not_to_contain_text("body mass", timeout=PATIENCE_MS)
    assert "17 < bill depth (mm) ≤ 20" in tab.settle().text("rule-text")


def test_a_bound_is_cleared_or_refused_without_harm_to_the_rule(tab):
    tab.open(PENGUIN + json.dumps(TWO_BOUNDS)).type("bill depth (mm) at most", "21\t")
    before = tab.settle().text("rule-text")
    tab.type("bill depth (mm) above", "20\t")
    assert "below 18.5: a rule holds its point. It stays 17." in refusal(tab, "bill depth (mm) above")
    assert tab.text("rule-text") == before
    tab.type("bill depth (mm) above", "\b\t")
    assert "Where bill depth (mm) ≤ 21 and body mass (g) > 3000," in tab.settle().text("rule-text")


@pytest.fixture(scope="module")
def loans_url():
    rng = np.random.default_rng(0)
    start = pd.Timestamp("2023-01-01")
    table = pd.DataFrame(
        {
            "opened": start + pd.to_timedelta(np.arange(300), "D"),
            "seen": (start + pd.to_timedelta(rng.permutation(300) * 7, "h")).tz_localize("Asia/Kolkata"),
            "term": rng.choice([12, 36, 60], 300),
            "rate": rng.choice([0.1, 0.2, 0.35], 300).astype("float32"),
            "debt": np.where(rng.random(300) < 0.1, np.nan, rng.uniform(0, 9, 300)),
        }
    )

    def model(rows):
        late = (rows["opened"] > "2023-06-01").to_numpy(float)
        return np.c_[1 - late, late]

    dashboard = whybox.show(model, table, class_names=["early", "late"], open_browser=False, block=False)
    yield dashboard.url.rstrip("/")
    dashboard.close()


def test_a_typed_point_keeps_to_what_its_columns_hold(new_tab, loans_url):
    tab = new_tab(loans_url)
    edit(tab, "/lime?row=9")
    assert tab.field("opened").input_value() == "2023-01-10"
    for name, keys, message in [
        ("opened", "2023-02-30", "“2023-02-30” is not a date, such as 2024-03-01."),
        ("opened", "2031-01-01", "Enter a date from 2023-01-01 to 2023-10-27"),
        ("term", "24", "Enter 12, 36 or 60"),
        ("rate", "0.3", "Enter 0.1, 0.2 or 0.35"),
    ]:
        tab.type(name, keys + "\n")
        assert refusal(tab, name).startswith(message)
    assert "point" not in tab.query
    tab.type("opened", "2023/7/4\t2023-02-01 9:30\t36\t0.35\t\b\t")
    assert "late" in tab.settle().text("prediction")
    tab.page.reload()
    tab.settle().page.get_by_text("Edit its values").click()
    shown = [tab.field(name).input_value() for name in ("opened", "seen", "term", "rate", "debt")]
    assert shown == ["2023-07-04", "2023-02-01 09:30", "36", "0.35", ""]
    assert tab.text("problems") == ""


def test_dates_are_dragged_and_bounded_as_dates(new_tab, loans_url):
    tab = new_tab(loans_url).open("/anchors?row=9&result=rule&search=greedy&x=opened&y=term&rule={}")
    tab.type("opened at most", "2023-03-15\n")
    assert "opened ≤ 2023-03-15" in tab.settle().text("rule-text")
    tab.hold("wall-east", 40, 0)
    live = tab.text("rule-text")
    tab.release()
    bound = entries(tab, "rule")["opened"][1]
    assert "2023-03-15" < bound == tab.field("opened at most").input_value()
    counted = f"{tab.text('precision')} of the real rows"
    assert live == f"Where opened ≤ {bound}, the model says early for {counted}"
    assert f"opened ≤ {bound}" in tab.text("rule-text")
    x, y = tab.centre("point")
    tab.hold("point", 1360 - x, tab.on_stage(0, 41)[1] - y)
    tab.release()
    assert {"term": 36} | entries(tab, "point") == {"opened": "2023-10-27", "term": 36}


def test_a_time_is_dragged_in_its_own_zone(new_tab, loans_url):
    tab = new_tab(loans_url, timezone_id="America/Denver")
    tab.open("/anchors?row=9&result=rule&search=greedy&x=seen&y=term&rule={}").hold("wall-east", -15, 0)
    live = [tab.text(name) for name in ("rule-text", "tally", "coverage")]
    tab.release()
    assert entries(tab, "rule")["seen"][1].endswith("+05:30")
    assert f"seen ≤ {tab.field('seen at most').input_value()}," in live[0]
    assert [tab.text("tally"), tab.text("coverage")] == live[1:]
