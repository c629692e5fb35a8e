"""The /shap page, used as a student would."""

import json

import pytest

TABS = ["Hybrid rows", "From v to φ", "Axioms", "KernelSHAP", "Marginalise"]


def waterfall(tab):
    rows = [row.split("\n") for row in tab.page.locator("#waterfall .bar").all_inner_texts()]
    return {row[0].split(" = ")[0]: row[-1].replace("−", "-") for row in rows}


def spread(tab):
    """How far the hybrids reach along x, as they are drawn at this moment."""
    return tab.module("scene", "Math.max(...m.mark('hybrids').x) - Math.min(...m.mark('hybrids').x)")


def click(tab, role, name):
    with tab.changing():
        tab.page.get_by_role(role, name=name, exact=True).click()


def test_moons_shows_the_published_values_and_plays(tab):
    tab.open("/shap")
    shown = {name: float(text) for name, text in waterfall(tab).items()}
    published = {"Base value": 0.4962, "x1": -0.0529, "x2": 0.4646, "Prediction": 0.9079}
    assert shown == pytest.approx(published, abs=0.0025)
    assert "all 3,500 rows" in tab.text("shap-sentence")

    for button in ("rewind", "step-forward", "step-forward"):
        tab.page.click(f"#{button}")
    tab.frames()
    assert "v({x1}) = 0.300" in tab.text("step-caption")
    assert waterfall(tab)["x1"] == "?"
    assert tab.page.get_by_role("switch", checked=True).all_inner_texts() == ["x1"]
    # A flip in mid-story starts from the coalition on screen.
    click(tab, "switch", "x2")
    assert json.loads(tab.query["coalition"]) == {"x1": 1, "x2": 1}
    assert "each hybrid is the point itself" in tab.text("step-caption")


def test_a_switch_slides_the_background_onto_the_point(tab):
    tab.open("/shap")
    scattered = spread(tab)
    # Sampled as the view arrives, since a busy machine may draw no frame during the slide.
    tab.page.evaluate(
        """async () => {
            const [{ on }, { mark }] = await Promise.all(
                ["events", "scene"].map((name) => import(`/assets/modules/${name}.mjs`)));
            const span = (xs) => Math.max(...xs) - Math.min(...xs);
            on("view", () => (window.arrival = span(mark("hybrids").x)));
        }"""
    )
    click(tab, "switch", "x1")
    assert tab.page.evaluate("window.arrival") > scattered / 2
    tab.page.wait_for_timeout(750)
    assert spread(tab) == 0


def test_every_tab_of_a_wide_table_fits_the_screen(tab):
    tab.open("/shap?dataset=cancer&model=linear&shap_scale=log-odds&background=sample")
    for name in TABS:
        with tab.changing():
            tab.page.locator("#stage-tabs").get_by_text(name, exact=True).click()
        assert tab.text("step-caption")
        assert tab.overflowing() == [], name
        assert tab.page.eval_on_selector("#stage-cover", "e => e.scrollHeight - e.clientHeight") <= 1, name


def test_a_game_can_be_edited_and_mended(tab):
    tab.open("/shap?shap_tab=axioms")
    with tab.changing():
        tab.page.get_by_label("v(A)", exact=True).fill("12")
        tab.page.keyboard.press("Enter")
    assert "A 14, B 11 and C 17" in tab.text("game-sentence")
    assert "No two are alike" in tab.text("symmetry")
    click(tab, "button", "Make B like A in v")
    assert "A and B are alike, and each gets 13" in tab.text("symmetry")
    assert tab.page.get_by_label("v(B)", exact=True).input_value() == "12"


def test_features_can_be_grouped_and_the_lattice_leads_to_their_hybrids(tab):
    tab.open("/shap?dataset=iris&shap_tab=lattice")
    assert tab.page.locator(".node").count() == 16
    tab.page.get_by_text("More settings").click()
    tab.page.get_by_placeholder("Group 1").click()
    click(tab, "option", "petal length (cm)")
    click(tab, "option", "petal width (cm)")
    tab.page.keyboard.press("Escape")
    assert tab.page.locator(".node").count() == 8
    with tab.changing():
        tab.page.click("#node-2")
    assert tab.page.get_by_role("switch", checked=True).all_inner_texts() == [
        "petal length (cm) + petal width (cm)"
    ]
