import json
import re

import pytest
from playwright.sync_api import expect

READINGS = ["precision", "coverage", "tally", "rule-text", "held-out", "sample-coverage"]


def readings(tab):
    shape = tab.module(
        "scene", "['box', 'box-more'].map(m.mark).map(b => [b.x0, b.x1, b.y0, b.y1, b.x, b.y])"
    )
    found = {"shape": shape} | {name: tab.text(name) for name in READINGS}
    # The words around the conditions and the answer go by the verdict, which a drag does not have.
    parts = re.match(
        r"(?:If|Where|With) (.*?)(?:,| then) the model says (.*?)(?: for |$)", found["rule-text"]
    )
    return found | {"rule-text": parts.groups()}


def drag(tab, handle, dx, dy):
    """Checks what holds for any drag, and returns the rule that it leaves in the URL."""
    before, sent = readings(tab), len(tab.requests)
    tab.hold(handle, dx, dy)
    live = readings(tab)
    assert tab.requests[sent:] == []
    assert live["rule-text"] != before["rule-text"]
    with tab.changing():
        tab.page.mouse.up()
    # The view that follows is Python's, and has replaced all that the browser worked out.
    assert readings(tab) == live
    return json.loads(tab.query["rule"])


def test_walls_and_corners_on_a_plane_give_pythons_numbers_and_hold_the_point(tab):
    tab.open('/anchors?dataset=moons&rule={"x1":[0,2],"x2":[-1,0]}')
    assert tab.overflowing() == []
    rule = drag(tab, "corner-northwest", -40, -40)
    assert -0.5 < rule["x1"][0] < 0 < rule["x2"][1] < 0.5
    assert (rule["x1"][1], rule["x2"][0]) == (2, -1)
    # The point is at x1 = 1.08398577.
    assert drag(tab, "wall-east", -400, 0)["x1"][1] == 1.09
    assert drag(tab, "wall-south", 0, 200)["x2"][0] is None
    with tab.changing():
        tab.page.focus("#wall-east")
        tab.page.keyboard.press("ArrowRight")
    assert 1.09 < json.loads(tab.query["rule"])["x1"][1] < 1.2
    with tab.changing():
        tab.page.get_by_role("button", name="Back to the search's box").click()
    assert "rule" not in tab.query


def test_walls_on_categories_and_blanks_count_the_real_rows(tab):
    rule = {"island": ["Dream"], "bill length (mm)": [45, None], "bill depth (mm)": [17, None]}
    tab.open(f"/anchors?dataset=penguins&row=37&x=bill length (mm)&y=island&rule={json.dumps(rule)}")
    forced = tab.text("precision-forced")
    assert drag(tab, "wall-south", 0, 120)["island"] == ["Biscoe", "Dream"]
    assert tab.text("precision-forced") != forced
    rule = drag(tab, "wall-west", -275, 0)
    assert (rule["bill length (mm)"], rule["bill depth (mm)"]) == ([None, None], [17, None])
    assert "bill length (mm) is not missing" in tab.text("rule-text")
    assert "bill length (mm)" not in drag(tab, "wall-west", -60, 0)


def test_the_editor_slides_types_adds_and_removes(tab):
    tab.open('/anchors?dataset=penguins&row=37&result=rule&rule={"bill depth (mm)":[17,null]}&x=island&y=sex')
    page, coverage = tab.page, tab.text("coverage")
    thumb = page.get_by_role("slider", name="Lower bound of bill depth (mm)").bounding_box()
    page.mouse.move(thumb["x"] + 7, thumb["y"] + 7)
    page.mouse.down()
    page.mouse.move(thumb["x"] - 25, thumb["y"] + 7, steps=3)
    page.wait_for_function("was => document.getElementById('coverage').textContent !== was", arg=coverage)
    page.wait_for_timeout(150)
    live = readings(tab)
    with tab.changing():
        page.mouse.up()
    assert readings(tab) == live
    with tab.changing():
        page.get_by_role("textbox", name="bill depth (mm) at most").fill("20")
        page.keyboard.press("Enter")
    assert "< bill depth (mm) ≤ 20" in tab.text("rule-text")
    with tab.changing():
        page.locator(".chips").get_by_text("Biscoe").click()
    assert "island is Dream or Torgersen" in tab.text("rule-text")
    tab.choose("Add a condition", "body mass (g)")
    assert "< body mass (g) ≤" in tab.text("rule-text")
    with tab.changing():
        page.get_by_role("button", name="Remove").last.click()
    assert "body mass" not in tab.text("rule-text")


def test_the_cloud_and_the_line_are_linked_both_ways(tab):
    tab.open("/anchors?dataset=sine")
    assert tab.page.locator("#wall-north").count() == 0
    x, y = tab.module("scene", "[m.mark('cloud-0-front').x[3], m.mark('cloud-0-front').y[3]]")
    place = tab.module("surface", f"(a => [a.left + a.px({x}), a.top + a.py({y})])(m.plotArea('trade-off'))")
    tab.page.mouse.move(*place)
    preview = tab.module("scene", "m.mark('preview')")
    with tab.changing():
        tab.page.mouse.click(*place)
    box, here = tab.module("scene", "[m.mark('box'), m.mark('here')]")
    assert (preview["alpha"], preview["x0"], preview["x1"]) == (1, box["x0"], box["x1"])
    assert (*here["x"], *here["y"]) == pytest.approx((x, y))
    drag(tab, "wall-west", 60, 0)
    tab.hold("wall-west", 60, 0)
    assert tab.module("scene", "m.mark('here').y[0]") < y


def test_a_search_plays_without_the_server_and_leaves_its_box(tab):
    tab.open("/anchors?dataset=wiggly")
    result, sent = readings(tab), len(tab.requests)
    tab.page.click("#play")
    tab.page.wait_for_function("document.getElementById('step-label').textContent.includes('round')")
    tab.page.click("#play")
    tab.page.click("#rewind")
    tab.frames()
    # The caption is Python's, and the scorecard was counted in the browser.
    while "kept" not in tab.text("step-caption"):
        tab.page.click("#step-forward")
        tab.frames()
    assert tab.text("rule-text") != result["rule-text"]
    assert "Push the best" in tab.page.inner_text("#pseudocode .lit")
    assert f"precision {tab.text('precision')}," in tab.text("step-caption")
    tab.page.locator("#scrubber input").press("End")
    tab.page.locator("#wall-east").wait_for()
    assert readings(tab) == result
    # The browser fetches the tab's icon again whenever the step is written into the URL.
    assert [each for each in tab.requests[sent:] if not each.endswith("icon.svg")] == []


@pytest.mark.parametrize("dataset", ["moons", "penguins"])
def test_the_old_results_dim_while_the_point_is_dragged(new_tab, dataset):
    tab = new_tab().open(f"/anchors?dataset={dataset}")
    results = tab.page.locator("#results")
    tab.hold("point", 40, 30)
    expect(results).to_have_css("opacity", "0.4")
    tab.release()
    expect(results).to_have_css("opacity", "1")
