"""A user's table, whose names are longer than those of any built-in one."""

import json
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import whybox

INCOME, HOME, PURPOSE = "applicant_annual_income_before_tax", "home_ownership_status", "purpose_of_the_loan"


@pytest.fixture(scope="module")
def credit_url():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            INCOME: rng.lognormal(10.8, 0.9, 200).round(),
            HOME: rng.choice(["owns with a mortgage", "rents from a private landlord"], 200),
            PURPOSE: rng.choice(["a new car", "car", "debt consolidation"], 200),
            "requested_loan_term_in_months": rng.choice([12, 36, 60], 200),
            "debt_to_income_ratio_at_application": rng.random(200).round(2),
            "months_since_last_delinquency": rng.integers(80, size=200),
        }
    )

    def model(rows):
        repaid = (rows[INCOME] > 50_000).to_numpy(float)
        return np.c_[1 - repaid, repaid]

    classes = ["charged off or defaulted", "repaid in full"]
    with closing(whybox.show(model, table, class_names=classes, open_browser=False, block=False)) as app:
        yield app.url.rstrip("/")


def test_long_names_neither_overlap_nor_run_out_of_a_plot(new_tab, credit_url):
    tab = new_tab(credit_url)
    tab.page.add_init_script(path=Path(__file__).with_name("fit.js"))
    for address, size, whole in [
        ("/study?study=quiz", (1366, 650), [".quiz td", ".guesses"]),
        ("/study?study=quiz", (390, 844), [".quiz td", ".guesses"]),
        ("/shap?x=months_since_last_delinquency&y=debt_to_income_ratio_at_application", (390, 844), []),
        ("/shap?shap_tab=hybrids&present=1", (1024, 768), []),
    ]:
        tab.page.set_viewport_size({"width": size[0], "height": size[1]})
        faults = tab.open(address).page.evaluate(
            "whole => misfits({whole, begun: [], unscrolled: []})", whole
        )
        # A chip ends in an ellipsis.
        assert [fault for fault in faults if "cut off in #switch" not in fault] == [], (address, size)


def test_a_category_is_typed_and_a_menu_of_chips_closes(new_tab, credit_url):
    tab = new_tab(credit_url)
    tab.open("/shap?point=" + json.dumps({HOME: "owns with a mortgage", PURPOSE: "debt consolidation"}))
    tab.page.get_by_text("Edit its values").click()
    tab.type(INCOME, "45,000\trents\tCar\n", delay=40)
    typed = {INCOME: 45_000, HOME: "rents from a private landlord", PURPOSE: "car"}
    expect(tab.page.get_by_role("combobox", name=PURPOSE)).to_have_value("car")
    tab.page.wait_for_url(lambda url: "%22car%22" in url)
    assert json.loads(tab.settle().query["point"]) == typed

    menu = tab.page.locator(".more-chips")
    for leave in (lambda: tab.page.keyboard.press("Escape"), tab.page.locator("h1").click):
        menu.locator("summary").click()
        with tab.changing():
            menu.get_by_role("switch").last.click()
        expect(menu).to_have_attribute("open", "")
        leave()
        expect(menu).not_to_have_attribute("open", "")
