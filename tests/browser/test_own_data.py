"""A user's own table, painting and model, in the browser."""

from contextlib import closing

import numpy as np
import pandas as pd

import whybox
from whybox.components.own.painting import decode

NAMES = ["<b>x</b>", "[a](b)", "$x$", "=1+1"]


def drop(tab, name, text):
    tab.page.evaluate(
        """([name, text]) => {
            const dataTransfer = new DataTransfer();
            dataTransfer.items.add(new File([text], name));
            document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
        }""",
        [name, text],
    )


def press(tab, name, role="button"):
    with tab.changing():
        tab.page.get_by_role(role, name=name).last.click()


def test_a_table_from_drop_to_removal_with_names_that_stay_text(tab):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.uniform(size=(120, 4)).round(3), columns=NAMES)
    table = table.assign(
        spare=rng.integers(3, size=120), label=np.where(table.sum(axis=1) > 2, "<i>y</i>", "n")
    )
    tab.open("/data")
    drop(tab, "model.pkl", "x")
    assert "--model" in tab.text("upload-status")
    with tab.changing():
        drop(tab, "<b>données #1.csv", table.to_csv(index=False, sep=";", decimal=","))
    assert "<b>données #1.csv has 120 rows and 6 columns" in tab.text("hint")
    tab.choose("Type of spare", "Category")
    press(tab, "Use spare", "checkbox")
    tab.choose("Model", "Logistic regression")
    press(tab, "Train the model")
    tab.page.wait_for_url("**dataset=upload-**")
    assert "train" not in tab.settle().query
    assert "Held-out accuracy" in tab.text("results")
    assert tab.overflowing() == []
    tab.page.reload()
    tab.settle()
    assert "4 ticked columns" in tab.text("results")

    for path in ["/", "/anchors", "/lime", "/shap", "/data"]:
        with tab.changing():
            tab.page.locator(f"nav a[data-page='{path}']").click()
        shown = tab.page.locator("main").text_content()
        assert [name for name in NAMES if name not in shown] == [], path
        assert tab.page.locator("main :is(b, a[href=b], .MathJax), main i:not(:empty)").count() == 0, path
        assert tab.page.locator("main tspan[style*=bold], main tspan[style*=italic]").count() == 0, path
        assert "&lt;" not in shown
        assert tab.text("problems") == ""

    questions = []
    tab.page.once("dialog", lambda dialog: (questions.append(dialog.message), dialog.dismiss()))
    tab.page.get_by_role("button", name="Remove <b>données").click()
    assert "<b>données #1.csv and its 1 training" in questions[0]
    tab.page.reload()
    assert "120 rows" in tab.settle().text("hint")
    tab.page.once("dialog", lambda dialog: dialog.accept())
    press(tab, "Remove <b>données")
    assert "Drop a table here" in tab.text("stage-cover")
    assert "dataset" not in tab.query


def test_a_painting_is_learnt(tab):
    tab.open("/data?source=paint")
    x, y = tab.centre("plane")

    def stroke(across, length=150):
        with tab.changing():
            tab.page.mouse.move(x + across, y - length)
            tab.page.mouse.down()
            tab.page.mouse.move(x + across, y + length, steps=3)
            tab.page.mouse.up()

    stroke(-200)
    press(tab, "Class B")
    stroke(200)
    tab.page.wait_for_url("**dataset=painted**")
    across, _, classes = decode(tab.settle().query["paint"])
    assert np.bincount(classes).tolist() == [34, 34]
    assert across[classes == 0].max() < 3 < 7 < across[classes == 1].min()
    assert tab.text("own-score") == "100.0%"

    press(tab, "Eraser")
    stroke(200, 40)
    left = np.bincount(decode(tab.query["paint"])[2])
    assert left[0] == 34 > left[1] > 10
    press(tab, "Class A")
    tab.page.locator("#plane").focus()
    with tab.changing():
        tab.page.keyboard.press("Space")
    assert np.bincount(decode(tab.query["paint"])[2])[0] == 35


def test_the_last_of_100000_rows_is_picked_from_a_paged_table(new_tab):
    table = pd.DataFrame({"number": np.arange(100_000), "digit": np.arange(100_000) % 7})
    app = whybox.show(lambda rows: rows["number"] * 2.0, table, open_browser=False, block=False)
    with closing(app):
        tab = new_tab(app.url.rstrip("/")).open("/shap")
        tab.page.locator(".picker").click()
        tab.page.get_by_placeholder("Go to row").fill("99999")
        tab.page.keyboard.press("Enter")
        tab.page.get_by_role("button", name="99,999").wait_for()
        assert tab.page.locator("#row-table-body tbody tr").count() <= 12
        press(tab, "99,999")
        assert tab.module("scene", "m.mark('data').x.length") <= 600
        assert tab.text("prediction") == "199,998"
        assert "number = 99,999" in tab.text("results")
        tab.page.goto("about:blank")
