"""Shapley values as a sentence and as a waterfall."""

import numpy as np
import pandas as pd
import pytest

from whybox import BlackBox, shapley_values
from whybox.components.figures.shap_result import Digits, accuracy_sentence, shapley_sentence, waterfall
from whybox.components.figures.study import beeswarm


def linear(weights):
    """Explains a row of ones against zeros, so that the values are the weights."""
    box = BlackBox(lambda rows: rows @ np.array(weights, dtype=float), np.zeros((2, len(weights))))
    return shapley_values(box, np.ones(len(weights)))


def test_the_sentence_names_the_largest_effect_each_way():
    assert shapley_sentence(linear([1, -4, 2])) == (
        "The prediction is −1.00, against 0.00 averaged over all 2 rows. "
        "x1 = 1 lowers it by 4.00. x2 = 1 raises it most, by 2.00."
    )
    assert shapley_sentence(linear([0, 0])).endswith("No feature clearly moves it.")


@pytest.mark.parametrize(
    ("offset", "weights", "shown"),
    [
        (1013, [0.5, 0.004], ["1,013.000", "+0.500", "+0.004", "1,013.504"]),
        (150_000, [20_812, -5_000], ["150,000", "+20,812", "−5,000", "165,812"]),
        (0, [2.5e-6, -1e-6], ["0", "+2.5e-06", "−1e-06", "1.5e-06"]),
        (0.5, [2.5e-6, 0], ["0.50000000", "+2.5e-06", "+0", "0.50000250"]),
        (1013.25, [0, 0], ["1,013", "+0", "+0", "1,013"]),
    ],
)
def test_the_effects_set_the_digits(offset, weights, shown):
    box = BlackBox(lambda rows: offset + rows @ np.array(weights, dtype=float), np.zeros((2, 2)))
    result = shapley_values(box, np.ones(2))
    assert [bar.value for bar in waterfall(result).rows] == shown
    assert set(shown) <= set(repr(result).split())
    assert shown[-1] in shapley_sentence(result)


def test_a_date_is_labelled_as_a_date():
    data = pd.DataFrame({"day": pd.date_range("2024-03-01", periods=5), "price": 165_812})
    result = shapley_values(BlackBox(lambda rows: rows.day.dt.day * 1.5, data), data.iloc[:1])
    assert [bar.label for bar in waterfall(result).rows[1:3]] == ["day = 2024-03-01", "price = 165,812"]


def test_a_waterfall_is_unbroken_and_gathers_the_rest():
    base, *steps, prediction = waterfall(linear(range(1, 11)), most=4).rows
    assert [step.label for step in steps] == ["x9 = 1", "x8 = 1", "x7 = 1", "7 others"]
    ends = [end for step in steps for end in (step.spans[0].start, step.spans[0].end)]
    assert ends == pytest.approx([0, 10, 10, 19, 19, 27, 27, 55])
    assert (base.value, prediction.value) == ("0.0", "55.0")


def test_a_waterfall_fills_in_on_a_fixed_scale():
    result = linear([3, -2, 1])
    partial, whole = waterfall(result, upto=1), waterfall(result)
    assert [row.value for row in partial.rows[1:-1]] == ["+3.00", "?", "?"]
    assert (partial.low, partial.high) == (whole.low, whole.high)


def test_accuracy_owns_up_to_a_sampled_background():
    data = np.random.default_rng(0).normal(size=(1000, 2))
    box = BlackBox(lambda rows: rows.sum(axis=1), data)
    assert accuracy_sentence(shapley_values(box, data[0])) == "Exact"
    assert accuracy_sentence(shapley_values(box, data[0], budget=300)).startswith(
        "Exact for this sample, ±0."
    )


def test_digits_never_show_a_negative_zero():
    assert (Digits(2).plain(-1e-9), Digits(2).signed(-1e-9)) == ("0.00", "+0.00")
    assert Digits(1).difference(1, -2).split() == ["1.0", "−", "(−2.0)"]


def test_the_beeswarm_colours_a_tied_lowest_value_as_low():
    codes = np.array([[0.0]] * 18 + [[5.0], [900.0]])
    _, dots = beeswarm(BlackBox(np.ravel, codes).features, codes, codes, codes[0], "f")
    assert dots.shade[[0, 17, 19]].tolist() == [0, 0, 1]
