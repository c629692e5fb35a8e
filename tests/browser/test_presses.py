"""A press reaches the handle that it was aimed at, and a drag is never a click."""

import itertools
import json
import math

import pytest
from driving import Tab

from whybox.components.lessons.library import lesson_files, open_lesson
from whybox.components.lessons.place import step_address

PHONE = {"size": (390, 844), "has_touch": True, "is_mobile": True}
MOONS = '/anchors?dataset=moons&search=greedy&point={"x1":0.5,"x2":0.2}&rule='
#: Rules whose handles, drawn where their values lie, would be under the point or under each other.
CROWDED = [
    {"x1": [-0.5, 0.5], "x2": [-0.4, 0.8]},
    {"x1": [0.5, 1.5], "x2": [-0.4, 0.2]},
    {"x1": [0.49, 0.51], "x2": [0.19, 0.21]},
    {"x1": [0.49, 0.51]},
]


def rule_of(tab):
    return json.loads(tab.query["rule"])


def centres(tab):
    return {
        name: tab.centre(name)
        for name in tab.page.evaluate("[...stage.querySelectorAll('.handle')].map(e => e.id)")
    }


@pytest.fixture(scope="module")
def phone(browser, app_url):
    tab = Tab(browser, app_url, **PHONE)
    yield tab
    tab.context.close()
    assert tab.faults == []


def test_no_handle_lies_under_another(tab):
    tab.open(MOONS + "{}")
    for rule in CROWDED:
        with tab.changing():
            tab.module("url", f"m.change({{rule: {json.dumps(rule)}}})")
        places = centres(tab)
        assert len(places) == 9
        assert places["point"] == pytest.approx(tab.on_stage(0.5, 0.2), abs=0.5)
        assert min(itertools.starmap(math.dist, itertools.combinations(places.values(), 2))) > 21
        for pointer in ("mouse", "touch"):
            assert [tab.handle_at(*place, pointer) for place in places.values()] == list(places)


def test_a_wall_through_the_point_and_the_point_each_drag(tab):
    tab.open(MOONS + json.dumps(CROWDED[0]))
    point = tab.query["point"]
    tab.hold("wall-east", tab.on_stage(1, 0)[0] - tab.on_stage(0.5, 0)[0], 0)
    tab.release()
    assert rule_of(tab) == {"x1": [-0.5, pytest.approx(1, abs=0.011)], "x2": [-0.4, 0.8]}
    assert tab.query["point"] == point
    with tab.changing():
        tab.page.go_back()
    tab.hold("point", -30, 0)
    tab.release()
    assert json.loads(tab.query["point"])["x1"] < 0.45


def test_a_wall_drags_from_anywhere_on_its_line_by_mouse_and_finger(tab, phone):
    for each in (tab, phone):
        each.open(MOONS + json.dumps({"x1": [-0.8, 1.8], "x2": [-0.4, 0.8]}))
        each.page.locator("#stage").scroll_into_view_if_needed()
        start, scrolled = each.on_stage(-0.15, 0.8), each.page.evaluate("scrollY")
        rise = each.on_stage(0, 1.1)[1] - start[1]
        with each.changing():
            if each is phone:
                each.swipe(start, 0, rise)
            else:
                each.hold(start, 0, rise)
                each.release()
        assert rule_of(each) == {"x1": [-0.8, 1.8], "x2": [-0.4, pytest.approx(1.1, abs=0.011)]}
        assert each.page.evaluate("scrollY") == scrolled


def test_a_drag_that_ends_on_a_dot_does_not_pick_it(tab):
    tab.open("/?dataset=circles")
    _, (x, y) = tab.click_dot("data")
    with tab.changing():
        tab.page.go_back()
    tab.hold((x - 25, y), 25, 0)
    tab.release()
    assert "row" not in tab.query


def wait_for_dimming(tab, dim):
    """Of the model's answer and of the results."""
    tab.page.wait_for_function(
        """dim => [...document.querySelectorAll("#answer, .goes-stale:has(.card), .card.goes-stale")]
        .map((each) => getComputedStyle(each).opacity).every((seen) => (dim ? seen < 0.5 : seen == 1))""",
        arg=dim,
    )


@pytest.mark.parametrize(
    "address", ["/anchors?dataset=moons&search=greedy", "/shap?dataset=moons", "/lime?dataset=iris"]
)
def test_the_results_dim_while_the_point_is_dragged(tab, address):
    tab.open(address).hold("point", 40, 40)
    wait_for_dimming(tab, True)
    tab.release()
    wait_for_dimming(tab, False)


@pytest.mark.parametrize("path", ["/", "/lime"])
def test_results_that_follow_the_point_dim_until_they_catch_up(tab, path):
    assert "Positive" in tab.open(f"{path}?dataset=moons").text("prediction")
    held = []
    tab.page.route("**/view", lambda route: held.append(route))
    tab.hold("point", -120, -220)
    wait_for_dimming(tab, True)
    tab.page.unroute("**/view")
    wait_for_dimming(tab, False)
    assert "Negative" in tab.text("prediction")
    tab.release()


def test_a_wall_drag_leaves_its_own_numbers_bright_and_drops_the_verdict(tab):
    tab.open("/anchors?dataset=moons&search=greedy").hold("wall-north", 0, -20)
    tab.page.wait_for_timeout(200)
    assert tab.page.evaluate("getComputedStyle(results).opacity") == "1"
    assert tab.text("verdict") == "Not tested yet."
    tab.release()
    assert "%" in tab.text("verdict")


def test_the_ring_drags_by_its_line_and_picks_no_row(tab):
    tab.open("/lime?dataset=moons&row=10")
    x, y, reach = tab.module("scene", "['x', 'y', 'rx'].map((field) => m.mark('ring')[field])")
    start, end = tab.on_stage(x - reach, y), tab.on_stage(x - 1.5 * reach, y)
    tab.hold(start, end[0] - start[0], 0)
    tab.release()
    assert tab.module("scene", "m.mark('ring').rx") == pytest.approx(1.5 * reach, rel=0.1)
    assert tab.query.keys() == {"dataset", "row", "kernel"}
    assert tab.query["row"] == "10"


@pytest.mark.parametrize(
    ("key", "number", "param"),
    [("greedy-and-bandit", 4, "rule"), ("lime", 5, "kernel"), ("lime-misleads", 2, "kernel")],
)
def test_a_lessons_handles_drag_without_moving_its_point(tab, phone, key, number, param):
    address = step_address(key, open_lesson(lesson_files()[key]), number)
    for each in (tab, phone):
        each.open(address).page.locator("#stage").scroll_into_view_if_needed()
        before, pointer = each.query, "touch" if each is phone else "mouse"
        places = centres(each)
        assert [each.handle_at(*place, pointer) for place in places.values()] == list(places)
        point = places.pop("point")
        x, y = min(places.values(), key=lambda place: math.dist(place, point))
        outwards = [30 * apart / math.dist((x, y), point) for apart in (x - point[0], y - point[1])]
        with each.changing():
            if each is phone:
                each.swipe((x, y), *outwards)
            else:
                each.hold((x, y), *outwards)
                each.release()
        assert each.query[param] != before.get(param)
        assert [each.query.get(name) for name in ("row", "point")] == [before.get("row"), before.get("point")]
        assert each.page.locator("#lesson-task").count() == 1
