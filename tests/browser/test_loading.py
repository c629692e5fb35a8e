"""Safari's limit on history writes, and requests that fail."""

import pytest
from playwright.sync_api import expect

#: As Safari does. `writes` keeps the time of each.
SAFARI = """
window.writes = [];
for (const name of ["pushState", "replaceState"]) {
  const write = history[name];
  history[name] = function (...given) {
    if (writes.filter((time) => time > performance.now() - 10000).length >= 100) {
      throw new DOMException("More than 100 writes in 10 seconds", "SecurityError");
    }
    writes.push(performance.now());
    return write.apply(this, given);
  };
}
"""
PLOTLY = "**/*plotly*.js*"


def test_the_url_is_written_when_a_gesture_rests(new_tab):
    tab = new_tab()
    tab.page.add_init_script(SAFARI)
    page = tab.open("/anchors?dataset=moons&search=greedy").page

    def writes():
        return page.evaluate("writes.length")

    track, before = page.locator("#scrubber input").bounding_box(), writes()
    left, y = track["x"] + 2, track["y"] + track["height"] / 2
    page.mouse.move(left, y)
    page.mouse.down()
    for turn in range(121):
        page.mouse.move(left + track["width"] * 0.6 * (turn % 2), y)
    with tab.changing():
        page.mouse.up()
    assert tab.query["step"] == "1"
    # A machine that stalls in mid-drag makes it rest.
    assert writes() - before < 15

    # Nor may changes that no gesture holds together, as from a clicker, use the limit up.
    tab.module("url", "Array.from({length: 300}, (_, at) => m.rememberStep(at % 3))")
    page.wait_for_function("location.search.includes('step=3')")
    with tab.changing():
        page.get_by_role("button", name="Random").click()
    assert f"Row {int(tab.query['row']):,} " in tab.text("point-choice")


def failing(tab, pattern, fail, times):
    """Make the first requests for a pattern fail. Returns the list of those made, by method."""
    asked = []

    def answer(route):
        asked.append(route.request.method)
        return fail(route) if len(asked) <= times else route.continue_()

    tab.page.route(pattern, answer)
    return asked


def forgive_failed_loads(tab):
    tab.faults[:] = [fault for fault in tab.faults if not fault.startswith("Failed to load resource")]


@pytest.mark.parametrize(
    "fail", [lambda route: route.abort(), lambda route: route.fulfill(status=503)], ids=["lost", "503"]
)
def test_plotly_and_a_view_are_asked_for_again(tab, fail):
    scripts, views = failing(tab, PLOTLY, fail, 2), failing(tab, "**/view", fail, 1)
    tab.open("/?dataset=moons")
    expect(tab.page.locator("#stage .main-svg").first).to_be_attached()
    assert scripts.count("GET") == 2
    assert len(views) > 1
    forgive_failed_loads(tab)


def test_a_refusal_is_said_and_not_asked_for_again(tab):
    scripts = failing(tab, PLOTLY, lambda route: route.fulfill(status=404), 99)
    tab.page.goto(f"{tab.url}/?dataset=moons")
    expect(tab.page.locator("#stage")).to_contain_text("could not be loaded (error 404)", timeout=45_000)
    tab.page.wait_for_function("document.body.dataset.state === 'ready'")
    views = failing(tab, "**/view", lambda route: route.fulfill(status=403), 99)
    tab.page.get_by_role("button", name="Random").click()
    expect(tab.page.locator("#progress-text")).to_have_text("The server refused this view (error 403).")
    # Twice the wait before a retry.
    tab.page.wait_for_timeout(2000)
    assert (scripts, views) == (["GET", "HEAD"], ["POST"])
    forgive_failed_loads(tab)
