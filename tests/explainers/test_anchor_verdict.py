"""Only an anchor reads as one, whoever found it and wherever it is shown."""

import numpy as np
import pandas as pd
import pytest

from whybox import BlackBox, Condition, InputError, Rule, find_anchor
from whybox.explainers.anchors import brute_force, label_rows, sample_pool, score_rule, wall_bandit

LINE = pd.DataFrame({"x": np.arange(1000) + 0.5})


def classifier(decide):
    return lambda rows: np.eye(2)[np.asarray(decide(rows), dtype=int)]


HIGH = BlackBox(classifier(lambda rows: rows.x > 600), LINE)


@pytest.mark.parametrize(
    ("bounds", "distribution", "status", "claim"),
    [
        ((600, np.inf), "rows", "counted", "If x > 600 then the model says 1."),
        ((600, np.inf), "forced", "certified", "If x > 600 then the model says 1."),
        ((200, np.inf), "rows", "missed", "Where x > 200, the model says 1 for only 50% of the real rows."),
        ((699, 702), "rows", "too few", "Where 699 < x ≤ 702, the model says 1 for 3 of 3 real rows."),
        (
            (700, 701),
            "forced",
            "too narrow",
            "Where 700 < x ≤ 701, the model says 1 for 100% of the samples.",
        ),
        ((700, 700.3), "forced", "too narrow", "Where 700 < x ≤ 700.3, the model says 1 for 100% of the"),
        ((700, 700.3), "rows", "unknown", "Where 700 < x ≤ 700.3, there are no real rows to count."),
    ],
)
def test_the_claim_goes_as_far_as_the_evidence(bounds, distribution, status, claim):
    scored = score_rule(HIGH, [700.25], Rule([Condition("x", *bounds)]), distribution=distribution)
    assert (scored.to_dict()["status"], scored.holds) == (status, claim.startswith("If"))
    assert repr(scored).startswith(claim)
    assert ("Certified" in repr(scored)) == (status == "certified")
    assert claim.replace(">", "&gt;").replace("<", "&lt;") in scored._repr_mimebundle_()["text/html"]


def test_a_notebook_keeps_the_brackets():
    data = LINE.assign(y=LINE.x.where(LINE.index % 2 == 0) * 100)
    rule = Rule([Condition("x", 600), Condition("y", 12_500.25, missing=True)])
    scored = score_rule(BlackBox(HIGH.model, data), data.iloc[700], rule)
    assert "If x &gt; 600 and (y &gt; 12,500.25 or missing) then" in scored._repr_mimebundle_()["text/html"]


@pytest.mark.parametrize(
    ("model", "band", "text"),
    [
        (lambda rows: 1013 + 0.5 * rows[:, 0], 0.28, "1,014.53 ± 0.28"),
        (lambda rows: 165_809.2 + rows[:, 0], 21_000, "165,812 ± 21,000"),
        (lambda rows: 1e-4 * rows[:, 0], 2.5e-5, "0.000306 ± 0.000025"),
    ],
)
def test_a_regressions_answer_has_the_digits_of_its_band(model, band, text):
    box = BlackBox(model, np.linspace(0, 4, 50)[:, None])
    assert str(score_rule(box, [3.06], Rule(), band=band).outcome) == text


@pytest.mark.parametrize("seed", range(8))
def test_the_bandit_reaches_no_target_that_brute_force_misses(seed):
    data = np.random.default_rng(seed).random((150, 3))
    box = BlackBox(classifier(lambda rows: rows[:, 2] > 0.5), data)
    given = {"features": ["x0", "x1"], "distribution": "rows"}
    optimum, bandit = brute_force(box, data[0], **given), wall_bandit(box, data[0], floor=0.95, **given)
    assert optimum.reached or not (bandit.reached or bandit.holds)


@pytest.mark.parametrize("distribution", ["grid", "around", "rows"])
def test_a_pool_serves_only_its_own_box_and_the_forks(distribution):
    pool = sample_pool(HIGH, [700], distribution)
    given = {"distribution": distribution, "pool": pool}
    assert find_anchor(HIGH.fork(), [700], **given).holds
    for other in (BlackBox(classifier(lambda rows: rows.x > 9), LINE), BlackBox(HIGH.model, LINE * 2)):
        for search in (find_anchor, brute_force, lambda *a, **k: score_rule(*a, Rule(), **k)):
            with pytest.raises(InputError, match="another BlackBox"):
                search(other, [700], **given)
    with pytest.raises(InputError, match="must come from sample_pool"):
        find_anchor(HIGH, [700], distribution=distribution, pool=label_rows(HIGH, [700], LINE))


def test_two_new_categories_with_one_code_are_two_rows():
    box = BlackBox(classifier(lambda rows: rows.town == "Cork"), pd.DataFrame({"town": ["Ayr", "Bath"] * 9}))
    with pytest.raises(InputError, match="another row"):
        find_anchor(box, {"town": "Derby"}, distribution="grid", pool=sample_pool(box, {"town": "Cork"}))


def test_one_row_as_the_data_certifies_nothing():
    anchor = find_anchor(BlackBox(HIGH.model, LINE[700:701]), LINE.iloc[700])
    assert (anchor.status, anchor.holds) == ("too narrow", False)
