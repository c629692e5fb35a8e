"""A result's figure, and what a notebook is given to show."""

import html
import re

import numpy as np
import pandas as pd
import pytest

import whybox

NAMES = ["<b>x</b>", "[a](b)", "$x$", "=1+1"]
TABLE = pd.DataFrame(np.random.default_rng(0).uniform(size=(200, 4)), columns=NAMES)
LINEAR = whybox.BlackBox(lambda rows: rows.to_numpy() @ [1, -2, 3, 4], TABLE)
ONES = pd.Series(1.0, NAMES)


def labels(figure):
    return [html.unescape(each) for each in figure.layout.yaxis.ticktext]


def test_the_waterfall_steps_from_base_to_prediction():
    figure = whybox.shapley_values(LINEAR, ONES, background=0 * ONES).figure()
    boxes, _, dots = figure.data
    assert (boxes.base, boxes.x) == (pytest.approx([0, 4, 7, 5]), pytest.approx([4, 3, -2, 1]))
    assert dots.x == pytest.approx([0, 6])
    assert labels(figure) == ["Base value", *(f"{name} = 1" for name in NAMES[::-1]), "Prediction"]
    assert boxes.marker.color[1] == boxes.marker.color[0] != boxes.marker.color[2]


def test_limes_bars_are_its_weights():
    figure = whybox.fit_lime(LINEAR, ONES).figure()
    assert labels(figure) == NAMES[::-1]
    assert figure.data[0].x == pytest.approx((TABLE.std() * [1, -2, 3, 4]).tolist()[::-1], rel=0.02)


def test_an_anchor_shows_its_rule_and_numbers():
    table = pd.DataFrame({"a": [0, 0, 1, 1] * 25, "b": [0, 1] * 50})
    box = whybox.BlackBox(lambda rows: np.eye(2)[rows["a"] & rows["b"]], table)
    figure = whybox.find_anchor(box, table.iloc[3]).figure()
    shares = dict(zip(labels(figure), figure.data[0].x, strict=True))
    assert (shares["Precision"], shares["Coverage"]) == (1, 0.25)
    assert "then the model says 1" in figure.layout.title.text


@pytest.mark.parametrize("explain", [whybox.fit_lime, whybox.shapley_values])
def test_names_stay_text_in_every_form(explain):
    bundle = explain(LINEAR, ONES)._repr_mimebundle_()
    drawn = bundle["application/vnd.plotly.v1+json"]
    assert not re.search(r"<b>|\$x\$|var\(--", str(drawn) + bundle["text/html"])
    assert all(name in html.unescape(re.sub("<.*?>", "", bundle["text/html"])) for name in NAMES)
    assert drawn["config"] == {"displayModeBar": False}
