"""The LIME page in a browser: what follows a drag must be what Python fits."""

import json
from dataclasses import asdict

import numpy as np
import pytest

from whybox import fit_lime
from whybox.datasets.scenario import scenario
from whybox.explainers.lime import COURSE

PLANE = {"samples": 1024, "noise": 0.5, "ridge": 0.1}


def explanation(dataset, row, **options):
    chosen = scenario(dataset)
    return fit_lime(chosen.box, chosen.dataset.table.iloc[[row]], **options)


def mark(tab, name, field):
    return np.array(
        tab.module("scene", f"Array.from([m.mark('{name}').{field}].flatMap(v => v.length ? [...v] : v))")
    )


def assert_shows(tab, result):
    labels, values = (
        tab.page.locator(f"#weights .bar-{part}").all_inner_texts() for part in ("label", "value")
    )
    by_term = dict(zip(result.terms, result.weights, strict=True))
    shown = [float(value.replace("−", "-")) for value in values]
    assert len(shown) == min(15, len(by_term))
    assert shown == pytest.approx([by_term[label] for label in labels], abs=0.0051 * max(map(abs, shown)))
    assert tab.text("fit") == f"{result.r2:.2f}"
    assert tab.text("effective") == f"{result.effective_samples:,.0f}"
    assert tab.text("kernel-value") == f"{result.kernel_width:.3g}"


def type_width(tab, text):
    tab.page.mouse.click(*tab.centre("kernel-value"))
    tab.page.keyboard.press("Control+a")
    tab.page.keyboard.type(f"{text}\n")
    tab.frames()


def requests(tab):
    return sum(url.endswith("/view") for url in tab.requests)


def test_blobs_opens_with_the_courses_run_and_the_player_walks_through_it(tab):
    result = explanation("blobs", 52, **asdict(COURSE))
    assert_shows(tab.open("/lime?dataset=blobs"), result)
    ends = np.column_stack([mark(tab, "boundary", "x"), mark(tab, "boundary", "y")])
    assert result.predict(ends) == pytest.approx(0.5)
    assert tab.overflowing() == []

    final = tab.text("fit")
    tab.page.locator("#rewind").click()
    tab.frames()
    assert tab.text("fit") == "–"
    before, labels = requests(tab), []
    while not labels or labels[-1] != "explain":
        tab.page.evaluate("document.getElementById('step-forward').click()")
        tab.frames()
        labels.append(tab.text("step-label").split()[0])
    assert list(dict.fromkeys(labels)) == ["perturb", "ask", "weigh", "fit", "explain"]
    assert tab.text("fit") == final
    assert requests(tab) == before


def test_the_fit_follows_the_ring_with_no_request_and_the_slider_typing_and_keys(tab):
    opening = explanation("moons", 10, **PLANE, kernel_width=0.4)
    assert_shows(tab.open("/lime?dataset=moons&row=10&colour_by=proximity"), opening)
    before, line = requests(tab), mark(tab, "boundary", "y")
    tab.hold("kernel-ring", -40, -40)
    width = float(tab.text("kernel-value"))
    zoom = round(8 * np.log2(width / opening.kernel_width)) / 8
    assert zoom != 0
    assert_shows(tab, opening.refit(kernel_width=opening.kernel_width * 2**zoom))
    assert not np.allclose(mark(tab, "boundary", "y"), line, equal_nan=True)
    assert requests(tab) == before

    # Let go with the server held back: the browser's last picture must be the one that Python then sends.
    looks = [("samples", "size"), ("samples", "shade"), ("boundary", "x"), ("boundary", "y")]
    held = []
    tab.page.route("**/view", lambda route: held.append(route))
    tab.page.mouse.up()
    tab.frames()
    live = [mark(tab, *look) for look in looks]
    tab.page.unroute("**/view")
    tab.page.reload()
    tab.settle()
    assert float(tab.query["kernel"]) == zoom
    for look, values in zip(looks, live, strict=True):
        np.testing.assert_allclose(values, mark(tab, *look), atol=1e-5)

    with tab.changing():
        tab.page.get_by_role("slider", name="Kernel width σ").press("ArrowRight")
    assert_shows(tab, opening.refit(kernel_width=0.4 * 2 ** (zoom + 0.125)))

    with tab.changing():
        type_width(tab, "0,250")
    assert_shows(tab, opening.refit(kernel_width=0.25))
    for text, fault in [("wide", "“wide” is not a number."), ("5", "Enter a number from 0.05 to 1.6.")]:
        type_width(tab, text)
        assert tab.text("field-message") == f"{fault} It stays 0.25."
        assert tab.text("kernel-value") == "0.25"

    with tab.changing():
        tab.page.locator("#kernel-grip").press("ArrowRight")
    assert 0.25 < float(tab.text("kernel-value")) < 0.3


@pytest.mark.parametrize("angle", [0.9, 2.4, 4.2])
def test_the_ring_is_dragged_by_its_line_and_nothing_on_screen_keeps_the_old_fit(tab, angle):
    tab.open('/lime?dataset=moons&row=10&point={"x1":0.5,"x2":0.3}&step=7')
    x, y, rx, ry = (float(mark(tab, "ring", field)[0]) for field in ("x", "y", "rx", "ry"))
    start, end = (
        tab.on_stage(x + size * rx * np.cos(angle), y + size * ry * np.sin(angle)) for size in (1, 2)
    )
    assert "σ = 0.4" in tab.text("step-caption")
    tab.hold(start, end[0] - start[0], end[1] - start[1])
    assert tab.text("kernel-value") == "0.8"
    assert not any(map(str.isdecimal, tab.text("step-caption")))
    tab.release()
    assert (tab.query["kernel"], tab.query["row"]) == ("1", "10")


@pytest.mark.parametrize("check", ["widths", "errors", "seeds"])
def test_a_laptop_shows_the_whole_chart_of_a_check(tab, check):
    tab.page.set_viewport_size({"width": 1366, "height": 650})
    tab.open(f"/lime?dataset=adult&draws=500&trust={check}")
    boxes = [each.bounding_box() for each in tab.page.locator("#trust .surface").all()]
    assert sum(box["height"] for box in boxes) >= 170
    assert boxes[-1]["y"] + boxes[-1]["height"] <= 650


def test_the_surrogate_turns_while_the_point_is_dragged(tab):
    tab.open("/lime?dataset=circles&point=" + json.dumps({"x1": 0.7, "x2": 0}))
    x, y = (np.ptp(mark(tab, "boundary", field)) for field in "xy")
    assert y > 3 * x
    dx, dy = tab.module("surface", "(a => [a.px(0) - a.px(0.7), a.py(0.7) - a.py(0)])(m.plotArea('stage'))")
    tab.hold("point", dx, dy)
    for wiggle in range(200):
        x, y = (np.ptp(mark(tab, "boundary", field)) for field in "xy")
        if x > 3 * y:
            break
        at = tab.centre("point")
        tab.page.mouse.move(at[0] + (-1) ** wiggle, at[1])
        tab.page.wait_for_timeout(50)
    assert x > 3 * y
    tab.release()


def test_each_check_fits_the_screen_on_a_wide_table_and_follows_the_ring(tab):
    tab.open("/lime?dataset=adult&draws=500")
    assert tab.overflowing() == []
    for name, moving in [("Widths", "width-on-fit"), ("Errors", "agreement"), ("Seeds", "other-seeds")]:
        with tab.changing():
            tab.page.locator("#trust").get_by_text(name, exact=True).click()
        assert tab.overflowing() == []
        before = mark(tab, moving, "x")
        tab.hold("kernel-ring", 20, -20)
        assert not np.array_equal(mark(tab, moving, "x"), before)
        tab.release()
