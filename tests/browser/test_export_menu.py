"""The files that the Export menu saves, against what is on screen."""

import io
import json
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image, ImageSequence

SVG = "{http://www.w3.org/2000/svg}"


def saved(tab, kind):
    if not tab.page.locator("#export-panel").is_visible():
        tab.page.click("#export")
    with tab.page.expect_download() as download:
        tab.page.click(f"[data-export={kind}]")
    return download.value.path().read_bytes()


def pixels(content, shrink=1):
    return np.asarray(Image.open(io.BytesIO(content)).convert("RGB").reduce(shrink), float)


def assert_png_matches_screen(tab, selector):
    """Sought at every height, since the picture closes the gap that the hint leaves."""
    tab.page.mouse.move(0, 0)
    screen = pixels(tab.page.locator(selector).screenshot())
    picture = pixels(saved(tab, "png"), 2)[:, 16 : 16 + screen.shape[1]]
    tops = range(30, min(120, len(picture) - len(screen)))
    gaps = min((np.abs(picture[top : top + len(screen)] - screen) for top in tops), key=np.mean)
    assert gaps.mean() < 2.5
    assert (gaps.max(axis=2) > 100).mean() < 0.01


def test_every_file_of_a_dragged_box(new_tab, tmp_path):
    tab = new_tab(color_scheme="dark").open("/anchors?dataset=wiggly&search=greedy&cuts=6")
    with tab.changing():
        tab.hold("wall-north", 0, -30)
        tab.release()
    assert_png_matches_screen(tab, "#stage")

    svg = ElementTree.fromstring(saved(tab, "svg"))
    marks = {group.get("data-mark"): group for group in svg.iter(f"{SVG}g")}
    assert len(marks["data"]) == tab.module("scene", "m.mark('data').x.length")
    assert {"box", "point", "wall-north"} <= set(marks)
    words = " ".join(text.text or "" for text in svg.iter(f"{SVG}text"))
    assert tab.text("step-caption") in words
    assert "Positive" in words
    # The regions are the only pixels.
    assert len(list(svg.iter(f"{SVG}image"))) == 1

    yours = json.loads(saved(tab, "json"))["results"]["your_rule"]
    assert float(tab.text("coverage").rstrip("%")) == pytest.approx(100 * yours["coverage"], abs=0.1)

    report = tmp_path / "report.html"
    report.write_bytes(saved(tab, "html"))
    tab.context.set_offline(True)
    tab.page.goto(report.as_uri())
    assert tab.page.evaluate("picture.naturalWidth") > 1000
    assert "score_rule" in tab.page.locator("pre").inner_text()


def test_a_picture_shows_the_switches_of_its_step_and_asks_for_no_drag(tab):
    tab.open("/shap?dataset=moons")
    assert tab.module("scene", "m.mark('point-label').hint") == "drag me"
    svg = saved(tab, "svg").decode()
    assert "this point" in svg
    assert "drag me" not in svg

    stories = tab.module("pieces", "m.pieces.story.get('player').frames.map(frame => frame.text['switch-0'])")
    gif = Image.open(io.BytesIO(saved(tab, "gif")))
    # The first switch is at the left of the second line, and only its track is a solid accent there.
    corners = [np.asarray(each.convert("RGB"), int)[50:130, 90:170] for each in ImageSequence.Iterator(gif)]
    accents = [(corner[..., 2] - corner[..., 1] > 80).sum() for corner in corners]
    assert [count > 100 for count in accents] == [isinstance(text, list) for text in stories]


def test_a_gif_has_every_step_and_leaves_the_player_where_it_was(new_tab):
    tab = new_tab(size=(1100, 560)).open("/images?image_tab=lime&image_samples=64&step=2")
    assert_png_matches_screen(tab, ".image-bench")
    seconds = tab.module("pieces", "m.pieces.story.get('player').frames.map(frame => frame.seconds)")
    gif = Image.open(io.BytesIO(saved(tab, "gif")))
    durations = [frame.info["duration"] for frame in ImageSequence.Iterator(gif)]
    assert durations == pytest.approx([1000 * each for each in seconds[:-1]] + [3000], abs=10)
    assert tab.query["step"] == "2"

    long_story = [2] + [0.02] * 1000 + [2, 2]
    steps = [each["step"] for each in tab.module("export/film", f"m.chooseSteps({long_story}, 60)")]
    assert 45 < len(steps) <= 60
    assert steps == sorted({0, 1001, 1002, *steps})
