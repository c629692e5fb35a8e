"""What every page shares: the choice of dataset, model and point, and the URL that holds it."""

import json

import pytest

from whybox.datasets.scenario import scenario


def test_the_choice_survives_back_forward_and_reload(tab):
    tab.open("/?dataset=iris&row=3")
    tab.choose("Model", "Decision tree")
    assert tab.query == {"dataset": "iris", "row": "3", "model": "tree"}
    tab.choose("Dataset", "Penguins")
    assert tab.query == {"dataset": "penguins"}
    with tab.changing():
        tab.page.go_back()
    for _ in range(2):
        assert tab.page.get_by_role("combobox", name="Model").input_value() == "Decision tree"
        assert "Row 3 " in tab.text("point-choice")
        tab.page.reload()
        tab.settle()


def test_every_page_is_whole_when_reached_from_another(tab):
    before = tab.open("/?dataset=circles&row=7").text("results")
    for name in ("LIME", "Anchors", "SHAP", "Overview"):
        with tab.changing():
            tab.page.locator("nav").get_by_text(name).click()
        assert "Row 7 " in tab.text("point-choice")
        assert len(tab.text("results")) > 100
    assert tab.text("results") == before


def test_a_new_model_keeps_the_default_point(tab):
    before = tab.open("/?dataset=iris").text("point-choice")
    tab.choose("Model", "Decision tree")
    assert tab.text("point-choice") == before


def test_a_click_on_a_dot_picks_its_row(tab):
    tab.open("/?dataset=circles")
    row, place = tab.click_dot("data")
    assert tab.query["row"] == str(row)
    assert tab.centre("point") == pytest.approx(place, abs=1)


def test_a_drag_across_the_boundary_changes_the_answer_and_one_back_undoes_it(tab):
    tab.open("/?dataset=moons")
    assert "Positive" in tab.text("prediction")
    x, y = tab.centre("point")
    tab.hold("point", -120, -220)
    tab.release()
    assert tab.centre("point") == pytest.approx((x - 120, y - 220), abs=1)
    assert "Negative" in tab.text("prediction")
    with tab.changing():
        tab.page.go_back()
    assert "Positive" in tab.text("prediction")


def test_arrow_keys_move_the_point_by_whole_categories(tab):
    tab.open('/?dataset=penguins&x=island&y=sex&point={"island":"Biscoe"}')
    with tab.changing():
        tab.page.press("#point", "ArrowRight")
    assert json.loads(tab.query["point"])["island"] == "Dream"


def test_typed_values_add_up_and_keep_the_focus(tab):
    tab.open("/?dataset=moons")
    tab.page.get_by_text("Edit its values").click()
    for name, value in [("x1", "0"), ("x2", "1")]:
        with tab.changing():
            tab.page.get_by_role("textbox", name=name).fill(value)
            tab.page.keyboard.press("Enter")
    assert json.loads(tab.query["point"]) == {"x1": 0, "x2": 1}
    assert "Negative" in tab.text("prediction")
    assert tab.page.evaluate("document.activeElement.value") == "1"
    with tab.changing():
        tab.page.get_by_text("Put it back").click()
    assert tab.page.get_by_role("textbox", name="x1").input_value().startswith("1.08")


def test_the_table_reaches_the_last_row(tab):
    tab.open("/?dataset=moons")
    tab.page.locator(".picker").click()
    tab.type("Go to row", "5000\n")
    tab.page.get_by_text("Enter a row from 0 to 4,999.").wait_for()
    tab.type("Go to row", "4999\n")
    with tab.changing():
        tab.page.get_by_role("button", name="4,999").click()
    assert "Row 4,999 · training" in tab.text("point-choice")
    tab.page.get_by_role("dialog").wait_for(state="hidden")


def test_the_shortcuts_walk_through_their_rows(tab):
    tab.open("/?dataset=moons")
    moons = scenario("moons")
    steps = [
        ("Mistake", None),
        ("Borderline", moons.near_boundary[0]),
        ("Borderline", moons.near_boundary[1]),
    ]
    for label, row in steps:
        with tab.changing():
            tab.page.get_by_role("button", name=label).click()
        assert int(tab.query["row"]) in (moons.misclassified if row is None else [row])


def test_a_malformed_link_gets_messages_and_a_usable_page(tab):
    tab.open("/?dataset=<b>x</b>&model=zz&row=-4&seed=1e9&point=[")
    assert tab.page.locator("#problems .notice").count() == 5
    assert "“<b>x</b>”" in tab.text("problems")
    assert "Positive" in tab.text("prediction")
    tab.choose("Dataset", "Iris")
    assert tab.page.locator("#problems .notice").count() <= 1


def test_slow_work_can_be_cancelled_and_taken_up_again(tab):
    tab.open("/?dataset=moons")
    held = []
    tab.page.route("**/view", lambda route: held.append(route))
    tab.page.get_by_role("button", name="Random").click()
    tab.page.click("#cancel")
    assert tab.text("progress-text") == "Cancelled."
    tab.page.unroute("**/view")
    tab.page.click("#retry")
    assert f"Row {int(tab.query['row']):,} " in tab.settle().text("point-choice")


def test_a_phone_needs_no_sideways_scrolling_and_drags_by_touch(new_tab):
    tab = new_tab(size=(390, 800), has_touch=True, color_scheme="dark").open("/?dataset=moons")
    assert tab.page.evaluate("document.documentElement.scrollWidth") <= 390
    x, y = tab.centre("point")
    session = tab.context.new_cdp_session(tab.page)
    with tab.changing():
        for kind, points in [("touchStart", [(x, y)]), ("touchMove", [(x - 40, y - 50)]), ("touchEnd", [])]:
            touches = [{"x": at[0], "y": at[1]} for at in points]
            session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": touches})
    assert set(json.loads(tab.query["point"])) == {"x1", "x2"}
