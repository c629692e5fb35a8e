"""How every number is written for a person: on a page, in a notebook and at the command line."""

import math

#: Outside this range a number would be mostly zeros, and takes an exponent.
SMALLEST, LARGEST = 1e-5, 1e15


def format_number(value: float, digits: int = 4, *, scale: float | None = None, signed: bool = False) -> str:
    """`value` with thousands separators, to `digits` significant digits, but never fewer than its whole part.

    `scale` is the size of the differences that the reader must see, such as the largest effect. The digits
    are then counted in it, so that numbers of one scale have the same decimals: 1,014.53 beside +0.28.
    """
    if math.isnan(value):
        return "–"
    sign = "+" if signed else "-"
    has_scale = scale is not None and 0 < abs(scale) < math.inf
    size = abs(scale if scale and has_scale else value)
    if math.isinf(value):
        text = f"{value:{sign}}".replace("inf", "∞")
    elif abs(value) >= LARGEST or 0 < max(size, abs(value)) < SMALLEST:
        text = f"{value:{sign}z.{digits}g}"
    else:
        # A float holds 15 digits: more would show its rounding.
        decimals = max(0, min(digits - 1 - _exponent(size, digits), 14 - _exponent(abs(value), digits)))
        text = f"{value:{sign}z,.{decimals}f}"
        if decimals and not has_scale:
            text = text.rstrip("0").rstrip(".")
    return "−" + text[1:] if text[0] == "-" else text


def _exponent(size: float, digits: int) -> int:
    """The power of ten of the first digit, after rounding: 0.9996 to three digits starts at the units."""
    return int(f"{size:.{digits - 1}e}".partition("e")[2])
