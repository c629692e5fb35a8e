"""The Images page in a browser: drawing, switching patches, and a user's own model."""

import numpy as np
import pytest
from playwright.sync_api import expect

import whybox
from whybox.components.delivery import VIEW_PATH
from whybox.datasets.mnist_drawing import parse_strokes

QUICK = "image_tab=lime&image_samples=64"
SEVEN = [(0.25, 0.2), (0.5, 0.2), (0.75, 0.2), (0.6, 0.55), (0.45, 0.9)]


def on_pad(tab, shares):
    tab.page.locator("#pad").scroll_into_view_if_needed()
    box = tab.page.locator("#pad").bounding_box()
    return [{"x": box["x"] + x * box["width"], "y": box["y"] + y * box["height"]} for x, y in shares]


def test_a_finger_draws_a_seven_that_is_read_before_it_lifts_and_a_mouse_erases_it(new_tab):
    tab = new_tab(has_touch=True, size=(390, 800))
    tab.open(f"/images?{QUICK}&image_model=conv&image=-1&image_tool=draw")
    assert "blank" in tab.text("answer")
    screen, mouse = tab.context.new_cdp_session(tab.page), tab.page.mouse

    def touch(kind, *points):
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})

    for number, point in enumerate(on_pad(tab, SEVEN)):
        touch("touchMove" if number else "touchStart", point)
        # The pad reports a stroke only so often.
        tab.page.wait_for_timeout(130)
    tab.page.wait_for_function("prediction.innerText.startsWith('7')")
    assert tab.module("url", "m.currentParams().get('image_ink')").endswith("~")
    with tab.changing():
        touch("touchEnd")
    (stroke,) = parse_strokes(tab.query["image_ink"])
    np.testing.assert_allclose(stroke.points, 64 * np.array(SEVEN), atol=1.01)
    assert tab.text("image-result-title") == "Why 7"

    with tab.changing():
        tab.page.get_by_text("Erase", exact=True).click()
    first, *rest = on_pad(tab, SEVEN)
    mouse.move(**first)
    mouse.down()
    for point in rest:
        mouse.move(**point)
    tab.release()
    assert "blank" in tab.text("answer")


def test_show_explains_own_images_and_a_patch_clicked_off_changes_the_answer(new_tab):
    images = np.zeros((4, 40, 60, 3), np.uint8)
    images[0, 17:24, 27:34, 0] = images[1:, :8, :8, 2] = 255

    def spot(batch):
        red = batch[:, 19:22, 29:32, 0].mean(axis=(1, 2)) / 255
        return np.column_stack([1 - red, red])

    dashboard = whybox.show(
        spot, images, [1, 0, 0, 0], class_names=["empty", "<b>spot</b>"], open_browser=False, block=False
    )
    try:
        tab = new_tab(dashboard.url).open("?image_fill=black")
        assert tab.text("prediction") == "<b>spot</b> 100%"
        assert tab.overflowing() == []
        with tab.changing():
            tab.page.mouse.click(*tab.centre("image-overlay"))
        assert tab.text("image-scores-title") == "With 1 patch off"
        assert tab.page.locator("#image-scores .bar-value").all_inner_texts() == ["100%", "0%"]
        tab.page.locator("#rewind").click()
        tab.frames()
        assert tab.text("image-result-title") == "Nothing is known yet"
        tab.page.goto("about:blank")
    finally:
        dashboard.close()


@pytest.mark.parametrize("size", [(1366, 650), (390, 844)])
def test_the_pad_is_on_screen_uncovered_and_live_while_an_explanation_runs(new_tab, size):
    tab = new_tab(size=size).open(f"/images?{QUICK}")
    page = tab.page

    def never_done(route):
        answer = route.fetch().json()
        route.fulfill(json=answer | {"state": "working", "doing": "Explaining", "done": None})

    page.route(f"**{VIEW_PATH}", never_done)
    page.get_by_text("Draw your own").click()
    pad = page.locator("#pad")
    expect(pad).to_be_in_viewport(ratio=1)
    for strokes, (start, end) in enumerate([SEVEN[:3:2], SEVEN[2::2]], 1):
        expect(page.locator("#progress")).to_be_in_viewport()
        square, progress = pad.bounding_box(), page.locator("#progress").bounding_box()
        assert progress["y"] >= square["y"] + square["height"]
        first, last = on_pad(tab, [start, end])
        tab.hold((first["x"], first["y"]), last["x"] - first["x"], last["y"] - first["y"])
        page.mouse.up()
        expect(pad.locator("path")).to_have_count(strokes)
    page.wait_for_function("prediction.innerText.startsWith('7')")
    page.locator("#image-tools").get_by_text("Patches").click()
    expect(pad).to_be_hidden()
    page.unroute_all(behavior="ignoreErrors")
