import json

from whybox.datasets.scenario import scenario


def test_the_overview_follows_a_drag_pins_flips_and_leads_on(tab):
    tab.open("/?dataset=moons")
    assert "+0.465" in tab.text("shap-bars")
    assert tab.overflowing() == []
    with tab.changing():
        tab.page.get_by_role("button", name="Pin this").click()
    before = tab.text("lime-bars")
    tab.hold("point", -120, -220)
    tab.release()
    assert "Negative" in tab.text("anchor-says")
    assert "Negative" in tab.text("shap-says")
    assert tab.text("lime-bars") != before
    assert "pinned:" in tab.text("anchor-trust")
    with tab.changing():
        tab.page.get_by_role("button", name="Try it").click()
    assert "Positive" in tab.text("prediction")
    point = json.loads(tab.query["point"])
    with tab.changing():
        tab.page.get_by_text("What set it apart?").click()
    assert "/shap?" in tab.page.url
    assert json.loads(tab.query["point"]) == point
    with tab.changing():
        tab.page.go_back()
    assert "Positive" in tab.text("anchor-says")


def test_the_study_is_run_a_dot_picks_its_row_and_guesses_are_scored(tab):
    tab.open("/study?dataset=iris&model=tree&explained=10&row=1")
    assert "10 rows were explained" in tab.text("study-size")
    assert tab.overflowing() == []
    with tab.changing():
        tab.page.get_by_text("Many rows", exact=True).click()
    row, _ = tab.click_dot("depends", "dependence")
    assert tab.query["row"] == str(row)
    assert f"Row {row}" in tab.text("results")
    with tab.changing():
        tab.page.get_by_text("Be the user").click()
    iris = scenario("iris", "tree")
    for number in range(5):
        values = tab.page.locator(".question td:last-child").all_inner_texts()[:4]
        truth = int(iris.box.decisions(iris.box.schema.encode([list(map(float, values))]))[0])
        # Three right, one wrong, one passed.
        with tab.changing():
            tab.page.click(f"[data-guess='{[truth, truth, truth, (truth + 1) % 3, -1][number]}']")
    assert tab.page.locator("#quiz-scores tbody tr").first.inner_text().split()[1:3] == ["75%", "80%"]
    assert "With LIME" in tab.text("hint")


def test_a_cards_link_opens_what_the_card_shows_whatever_was_set_before(tab):
    tab.open("/?dataset=wiggly&row=3&search=greedy&tau=0.7")
    shown = tab.text("anchor-says")
    with tab.changing():
        tab.page.get_by_text("What is enough?").click()
    assert tab.text("rule-text") + "." == shown
