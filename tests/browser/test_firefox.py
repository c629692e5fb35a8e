"""The main drags, and typing, in a second engine."""

import json

import pytest
from firefox import PROGRAM, firefox

pytestmark = pytest.mark.skipif(PROGRAM is None, reason="Firefox is not installed")


@pytest.fixture(scope="module")
def kept_window(app_url):
    with firefox(app_url) as window:
        yield window


@pytest.fixture
def window(kept_window):
    kept_window.faults.clear()
    yield kept_window
    assert kept_window.faults == []


def test_the_point_drags_and_a_dot_is_picked(window):
    assert "Positive" in window.open("/?dataset=moons").text("prediction")
    with window.changing():
        window.drag(window.centre("#point"), window.on_stage(0, 1))
    assert json.loads(window.query["point"]) == pytest.approx({"x1": 0, "x2": 1}, abs=0.02)
    assert "Negative" in window.text("prediction")
    x, y, rows = window.module("scene", "(d => [[...d.x], [...d.y], [...d.link[1]]])(m.mark('data'))")
    last = x.index(max(x))
    with window.changing():
        window.drag(*[window.on_stage(x[last], y[last])] * 2)
    assert window.query == {"dataset": "moons", "row": str(rows[last])}


def test_a_wall_drags_by_its_line_and_a_corner_by_its_handle(window):
    window.open(
        '/anchors?dataset=moons&search=greedy&row=3&point={"x1":0.5,"x2":0.2}&rule={"x1":[-0.8,1.8],"x2":[-0.4,0.8]}'
    )
    with window.changing():
        window.drag(window.on_stage(-0.15, 0.8), window.on_stage(-0.15, 1.1))
    with window.changing():
        window.drag(window.centre("#corner-southwest"), window.on_stage(0, -0.1))
    rule = json.loads(window.query["rule"])
    assert rule["x1"] + rule["x2"] == pytest.approx([0, 1.8, -0.1, 1.1], abs=0.021)
    assert window.query["row"] == "3"


def test_the_ring_drags_by_its_line(window):
    window.open("/lime?dataset=moons&row=10")
    x, y, reach = window.module("scene", "['x', 'y', 'rx'].map((field) => m.mark('ring')[field])")
    with window.changing():
        window.drag(window.on_stage(x - reach, y), window.on_stage(x - 1.5 * reach, y))
    assert window.module("scene", "m.mark('ring').rx") == pytest.approx(1.5 * reach, rel=0.1)
    assert window.query["row"] == "10"


def test_the_player_scrubs(window):
    window.open("/anchors?dataset=moons&search=greedy")
    x, y = window.centre("#scrubber input")
    with window.changing():
        window.drag((x, y), (0, y))
    assert window.query["step"] == "1"


def test_tab_goes_from_field_to_field(window):
    window.open("/shap?shap_tab=axioms").click("[aria-label='v(∅)']")
    with window.changing():
        window.type("\t1\t2,5\t3.0\n")
    assert json.loads(window.query["game_v"]) == {"A": 1, "B": 2.5, "C": 3}
