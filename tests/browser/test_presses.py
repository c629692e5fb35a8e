"""A press reaches the handle that it was aimed at, and a drag is never a click."""

import itertools
import json
import math

import pytest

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


@pytest.fixture
def phone(new_tab):
    return new_tab(**PHONE)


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


def test_the_results_dim_while_the_point_is_dragged(tab):
    def opacity():
        return tab.page.evaluate("getComputedStyle(results).opacity")

    tab.open("/anchors?dataset=moons&search=greedy").hold("point", 40, 40)
    tab.page.wait_for_function("getComputedStyle(results).opacity < 0.5")
    tab.release()
    tab.page.wait_for_function("getComputedStyle(results).opacity == 1")
    tab.hold("wall-north", 0, -20)
    tab.page.wait_for_timeout(200)
    assert opacity() == "1"
