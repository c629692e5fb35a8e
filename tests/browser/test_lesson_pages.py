import re

import pytest
from playwright.sync_api import expect


def test_dragging_does_a_task_and_back_undoes_it(tab):
    tab.open('/anchors?dataset=sine&row=13&picks=precise&rule={"x":[0.41,0.52]}&lesson=anchor&at=3')
    expect(tab.page.locator("#lesson-task")).to_contain_text("More is possible")
    reach = tab.module("surface", "m.plotArea('stage').px(0.668) - m.plotArea('stage').px(0.52)")
    tab.hold("wall-east", reach, 0)
    tab.release()
    expect(tab.page.locator("#lesson-task")).to_contain_text(f"Done. Your rule covers {tab.text('coverage')}")
    with tab.changing():
        tab.page.go_back()
    expect(tab.page.locator("#lesson-task")).to_contain_text("More is possible")
    with tab.changing():
        tab.page.get_by_role("button", name="Leave").click()
    assert "lesson" not in tab.query
    expect(tab.page.get_by_role("combobox", name="Dataset")).to_be_visible()


def test_presenting_by_keys(new_tab):
    tab = new_tab(size=(1920, 1080)).open("/lime?dataset=blobs&row=52")
    page, label = tab.page, tab.page.locator("#step-label")
    page.click("#present")
    expect(page.locator("#choice")).to_be_hidden()
    assert page.locator("h1").bounding_box()["height"] >= 48
    steps = {"PageDown": "the point", "ArrowRight": "perturb", "PageUp": "the point", "End": "explain"}
    for key, reached in steps.items():
        page.keyboard.press(key)
        expect(label).to_have_text(reached)
    for word in ("Pause", "Play"):
        page.keyboard.press("Space")
        expect(page.locator("#play")).to_have_text(word)
    page.keyboard.press("?")
    expect(page.get_by_role("dialog", name="Keys while presenting")).to_be_visible()
    page.keyboard.press("?")

    # The enlarged point follows the pointer, and does not keep the arrow keys afterwards.
    x, y = tab.centre("point")
    tab.hold("point", 120, -60)
    tab.release()
    assert tab.centre("point") == pytest.approx((x + 120, y - 60), abs=6)
    page.keyboard.press("ArrowLeft")
    expect(label).to_contain_text("fit")
    page.keyboard.press("c")
    page.get_by_role("combobox", name="Model", exact=True).click()
    page.keyboard.press("Escape")
    expect(page.get_by_role("option")).to_have_count(0)
    assert page.locator("body.presenting").count() == 1
    tab.choose("Model", "Decision tree")
    page.keyboard.press("Home")
    expect(label).to_have_text("the point")
    page.keyboard.press("c")
    expect(page.locator("#choice")).to_be_hidden()
    page.keyboard.press("Escape")
    expect(page.locator("#choice")).to_be_visible()
    assert "present" not in tab.query


def test_a_clicker_drives_a_lesson(new_tab):
    tab = new_tab(size=(1280, 720)).open("/lime?dataset=blobs&row=52&lesson=lime&at=3&present=1")
    assert tab.text("step-label") == "weigh"
    for key, place, prompt in [
        ("PageDown", ("4", None), "Predict first"),
        ("PageDown", ("4", "0"), "The answer"),
        ("PageDown", ("5", None), "Your turn"),
        ("PageUp", ("4", None), "Predict first"),
        ("3", ("4", "3"), "✓ You were right"),
    ]:
        with tab.changing():
            tab.page.keyboard.press(key)
        expect(tab.page.locator("#lesson-prompt")).to_have_text(prompt)
        assert (tab.query["at"], tab.query.get("guess"), tab.query["present"]) == (*place, "1")


def test_a_copied_link_restores_the_view_in_another_browser(new_tab):
    tab = new_tab(permissions=["clipboard-read", "clipboard-write"]).open("/anchors?dataset=wiggly&tau=0.9")
    tab.choose("Model", "Decision tree")
    tab.choose("Search", "Sequential greedy")
    tab.page.get_by_text("More settings").click()
    with tab.changing():
        tab.page.get_by_role("textbox", name="Seed").fill("7")
        tab.page.keyboard.press("Enter")
    for handle, dx, dy in [("point", -60, 40), ("wall-north", 0, -25)]:
        tab.hold(handle, dx, dy)
        tab.release()
    for _ in range(3):
        tab.page.click("#step-back")
    tab.page.click("#copy-link")
    expect(tab.page.locator("#copy-link")).to_have_class(re.compile("copied"))
    other = new_tab().open(tab.page.evaluate("navigator.clipboard.readText()").removeprefix(tab.url))
    assert {"dataset", "model", "search", "tau", "seed", "point", "rule", "step"} <= set(other.query)
    other.page.get_by_text("More settings").click()
    expect(other.page.get_by_role("textbox", name="Seed")).to_have_value("7")

    def seen(each):
        each.page.wait_for_function("import('/assets/modules/scene.mjs').then(m => !m.isGliding())")
        each.frames()
        texts = [each.text(name) for name in ("step-label", "step-caption", "scorecard", "prediction")]
        fields = each.page.locator(".choices input").evaluate_all("all => all.map(input => input.value)")
        return texts, fields, each.module("scene", "['point', 'box'].map(m.mark)")

    assert seen(other) == seen(tab)
    for each in (tab, other):
        each.page.press("#scrubber input", "End")
    assert other.text("step-label") == "your box"
    assert seen(other) == seen(tab)
