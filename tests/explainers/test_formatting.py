import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from whybox.explainers.formatting import format_number


@pytest.mark.parametrize(
    ("value", "options", "text"),
    [
        (165_800.4, {}, "165,800"),
        (0.000_123_456, {}, "0.0001235"),
        (-2.5, {}, "−2.5"),
        (0.99996, {}, "1"),
        (1014.5312, {"digits": 2, "scale": 0.28}, "1,014.53"),
        (0.2, {"digits": 2, "scale": 0.28, "signed": True}, "+0.20"),
        (-1e-9, {"digits": 2, "scale": 0.28}, "0.00"),
        (3e-9, {}, "3e-09"),
        (float("nan"), {}, "–"),
        (-float("inf"), {}, "−∞"),
    ],
)
def test_known_numbers(value, options, text):
    assert format_number(value, **options) == text


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.floats(-1e9, 1e9), st.floats(1e-4, 1e6))
def test_a_number_reads_back_to_within_its_scale(value, scale):
    text = format_number(value, 3, scale=scale)
    assert float(text.replace(",", "").replace("−", "-")) == pytest.approx(value, abs=scale / 100)
