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


def test_the_study_is_run_and_a_dot_picks_its_row(tab):
    tab.open("/study?dataset=iris&model=tree&explained=10&row=1")
    assert "10 rows were explained" in tab.text("study-size")
    assert tab.overflowing() == []
    with tab.changing():
        tab.page.get_by_text("Many rows", exact=True).click()
    row, _ = tab.click_dot("depends", "dependence")
    assert tab.query["row"] == str(row)
    assert f"Row {row}" in tab.text("results")
    assert "probability of Virginica is" in tab.text("row-sentence")


def guess(tab, answer):
    with tab.changing():
        tab.page.mouse.dblclick(*centre_of(tab.page.locator(f"[data-guess='{answer}']")), delay=100)
    tab.page.wait_for_timeout(300)


def centre_of(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def test_each_double_click_is_one_guess_and_guesses_belong_to_their_questions(tab):
    tab.open("/study?dataset=iris&model=tree&explained=10&row=1&study=quiz")
    iris, truths = scenario("iris", "tree"), []
    for number in range(5):
        assert f"question {number + 1} of 5" in tab.text("hint")
        values = tab.page.locator(".quiz td:last-child").all_inner_texts()[:4]
        truths.append(truth := int(iris.box.decisions(iris.box.schema.encode([list(map(float, values))]))[0]))
        # Three right, one wrong, one passed.
        guess(tab, [truth, truth, truth, (truth + 1) % 3, -1][number])
    for name in ("Many rows", "Be the user"):
        with tab.changing():
            tab.page.get_by_text(name, exact=True).click()
    assert tab.page.locator("#quiz-scores tbody tr").first.inner_text().split()[1:3] == ["75%", "80%"]
    assert "With LIME" in tab.text("hint")

    answered = tab.page.url.removeprefix(tab.url)
    for other in (answered + "&seed=1", answered.replace("model=tree", "model=forest")):
        assert "Unaided · question 1" in tab.open(other).text("hint")
    tab.open(answered.replace(tab.query["guesses"], tab.query["guesses"] + ".0_900" * 10))
    shown = tab.page.locator("#quiz-answers td:nth-child(2)").all_inner_texts()
    assert all(iris.box.classes[truth] in text for truth, text in zip(truths, shown, strict=True))
    assert ["✓" in text for text in shown] == [True] * 3 + [False] * 2


def test_a_cards_link_opens_what_the_card_shows_whatever_was_set_before(tab):
    tab.open("/?dataset=wiggly&row=3&search=greedy&tau=0.7")
    shown = tab.text("anchor-says")
    with tab.changing():
        tab.page.get_by_text("What is enough?").click()
    assert tab.text("rule-text") + "." == shown
