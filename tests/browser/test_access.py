"""Every page by keyboard, by touch on a phone, with reduced motion, and under axe-core."""

import pytest
from axe_playwright_python.sync_playwright import Axe

#: Each page, with little work for the model.
PAGES = {
    "/": "dataset=iris",
    "/anchors": "dataset=iris&result=rule",
    "/lime": "dataset=wine&model=linear&draws=256",
    "/shap": "dataset=iris",
    "/images": "image_tab=lime&image_samples=64",
    "/study": "dataset=iris&explained=2",
    "/lessons": "",
    "/data": "",
}

PHONE = (390, 844)
#: The rules that a change of colour scheme or size can break.
RULES_OF_LOOKS = ["color-contrast", "link-in-text-block", "scrollable-region-focusable"]

UNREACHABLE = """() => [...document.querySelectorAll('[data-set], .handle, button, a, summary')]
    .filter((e) => e.checkVisibility() && !e.disabled && e.tabIndex < 0 && !e.querySelector('button'))
    .filter((e) => !e.className.includes('mantine'))
    .map((e) => e.outerHTML.slice(0, 120))"""


def visit(tab, path):
    """Without a reload, which would cost more than all the checks."""
    if tab.page.url == "about:blank":
        return tab.open(f"{path}?{PAGES[path]}")
    tab.module("url", f"m.goTo('{path}', '?{PAGES[path]}')")
    tab.page.wait_for_selector(f"[id='page-{path}']", state="attached")
    return tab.settle()


def grave_findings(tab, within=None, **options):
    # Timers run in order, so the one that gives scrolling boxes a tab stop has then run.
    tab.page.evaluate("new Promise((done) => setTimeout(done, 101))")
    found = Axe().run(tab.page, within, {"resultTypes": ["violations"], **options}).response["violations"]
    return [
        f"{tab.page.url} {each['id']}: {node['html'][:150]} {node['failureSummary']}"
        for each in found
        for node in each["nodes"]
        if each["impact"] in ("serious", "critical")
    ]


def test_axe_finds_nothing_grave_on_a_light_laptop_or_a_dark_phone(new_tab):
    tab, findings = new_tab(reduced_motion="reduce"), []

    def become(scheme, width, height):
        tab.page.emulate_media(color_scheme=scheme)
        tab.page.set_viewport_size({"width": width, "height": height})
        tab.page.wait_for_selector(f"[data-mantine-color-scheme={scheme}]")
        tab.frames()

    def on_the_laptop():
        return grave_findings(tab) + tab.page.evaluate(UNREACHABLE)

    def on_the_phone():
        assert tab.page.evaluate("document.documentElement.scrollWidth") == PHONE[0], tab.page.url
        return grave_findings(tab, runOnly=RULES_OF_LOOKS)

    # Each page opens on the screen that the last one ended on, which halves the redrawing.
    screens = [(("light", 1366, 768), on_the_laptop), (("dark", *PHONE), on_the_phone)]
    for path in PAGES:
        visit(tab, path).page.evaluate(
            "for (const fold of document.querySelectorAll('.fold')) fold.open = true"
        )
        if path == "/":
            tab.page.click("#export")
        for screen, check in screens:
            become(*screen)
            findings += check()
        screens.reverse()
        if path == "/":
            tab.page.click("[data-open]")
            tab.page.wait_for_selector("#row-table-body table")
            findings += grave_findings(tab, "[role=dialog]")
            tab.page.keyboard.press("Escape")
    assert findings == []


def test_a_finger_drags_on_a_phone(new_tab):
    tab = visit(new_tab(size=PHONE, has_touch=True, is_mobile=True), "/")
    for link in tab.page.locator("header :is(a, button):visible").all():
        box = link.bounding_box()
        assert 0 <= box["x"] <= PHONE[0] - box["width"]
    assert tab.page.locator("#stage").bounding_box()["height"] > 300

    (x, y), screen = tab.centre("point"), tab.context.new_cdp_session(tab.page)
    with tab.changing():
        for kind, rise in [("touchStart", 0), ("touchMove", 20), ("touchMove", 40), ("touchEnd", None)]:
            fingers = [] if rise is None else [{"x": x, "y": y - rise}]
            screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
    assert tab.centre("point") == pytest.approx((x, y - 40), abs=2)


def tab_to(tab, selector):
    for _ in range(100):
        tab.page.keyboard.press("Tab")
        if tab.page.evaluate("selector => document.activeElement.matches(selector)", selector):
            return
    pytest.fail(f"The Tab key does not reach {selector}")


def test_the_keyboard_alone_works_a_page_and_reduced_motion_stops_gliding(new_tab):
    tab = new_tab(reduced_motion="reduce").open("/shap?dataset=iris")
    press = tab.page.keyboard.press
    tab_to(tab, "#export")
    press("Enter")
    tab_to(tab, "[data-export=csv]")
    with tab.page.expect_download():
        press("Enter")
    press("Escape")
    assert tab.page.evaluate("document.activeElement.id") == "export"

    tab_to(tab, "[id*='\"model\"']")
    for _ in range(3):
        press("ArrowDown")
        tab.frames()
    with tab.changing():
        press("Enter")
    # The choices were rebuilt for the new model, and the focus is where it was.
    tab.page.wait_for_function("document.activeElement.id.includes('model')")

    tab_to(tab, "#point")
    with tab.changing():
        press("ArrowRight")
    assert set(tab.query) >= {"model", "point"}

    tab_to(tab, "#rewind")
    press("Enter")
    assert tab.query["step"] == "1"
    assert not tab.module("scene", "m.isGliding()")
    assert tab.page.evaluate("document.getAnimations().length") == 0
