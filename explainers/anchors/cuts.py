"""Where a numeric condition may put its bound: between training values, on a round number or date."""

import math

import numpy as np

from ..arrays import Floats
from ..features import Feature

#: A date is the rounder, the earlier in this list it starts a unit: years, quarters, months, days, …
DATE_UNITS = ("Y", "3M", "M", "D", "6h", "h", "15m", "m", "s", "ms", "us")


def roundest(low: float, high: float) -> float:
    """The number from `low` to `high` with the fewest digits; of several, the nearest to the middle."""
    middle = low / 2 + high / 2
    if low <= 0 <= high:
        return 0.0
    first = -math.floor(math.log10(max(abs(low), abs(high))))
    for digits in range(first, first + 17):
        if low <= (rounded := round(middle, digits)) <= high:
            return rounded
    return low


def roundest_date(low: float, high: float, feature: Feature) -> float:
    """`roundest` for the codes of dates, by the calendar and the column's own clock."""
    first, last = feature.dates(np.array([low, high])).tz_localize(None).to_numpy()
    middle = first + (last - first) / 2
    for unit in DATE_UNITS:
        starts = (middle.astype(f"M8[{unit}]") + np.arange(2).astype(f"m8[{unit}]")).astype(middle.dtype)
        nearest = starts[np.abs(starts - middle).argmin()]
        if first <= nearest <= last and low <= (code := feature.code(nearest)) <= high:
            return code
    return low


def cut_between(below: float, above: float, whole: bool, dates: Feature | None = None) -> float:
    """A round cut that parts two values: in the middle half of their gap, or whole if they both are.

    `dates` is their feature, if they are dates.
    """
    if whole and above - below >= 1:
        low, high = below, above - 1
    else:
        quarter = above / 4 - below / 4
        low, high = below + quarter, above - quarter
    cut = roundest_date(low, high, dates) if dates else roundest(low, high)
    return cut if cut < above else below


def grain(feature: Feature) -> tuple[bool, Feature | None]:
    """A feature's `whole` and `dates`."""
    return feature.kind == "integer", feature if feature.is_date else None


def cut_near(values: Floats, rank: int, leeway: int, whole: bool, dates: Feature | None = None) -> float:
    """A round cut with about `rank` of the sorted `values` at or below it, give or take `leeway`.

    A run of equal values stays whole, below the cut. Infinite if that leaves nothing on one side.
    """
    if rank <= 0:
        return -math.inf
    rank = int(values.searchsorted(values[min(rank, len(values)) - 1], "right"))
    if rank == len(values):
        return math.inf
    # The ends of the window are left out: a cut on one could move a long run of equal values across.
    low, high = float(values[max(rank - 1 - leeway, 0)]), float(values[min(rank + leeway, len(values) - 1)])
    cut = cut_between(low, high, whole, dates)
    if abs(int(values.searchsorted(cut, "right")) - rank) <= leeway:
        return cut
    return cut_between(float(values[rank - 1]), float(values[rank]), whole, dates)


def box_cuts(values: Floats, most: int, whole: bool, dates: Feature | None = None) -> Floats:
    """A cut in each gap between distinct sorted `values`, thinned evenly by rank to at most `most`."""
    distinct = np.unique(values)
    gaps = np.arange(len(distinct) - 1)
    if len(gaps) > most:
        gaps = gaps[((np.arange(most) + 0.5) * len(gaps) / most).astype(np.intp)]
    return np.array(
        [cut_between(float(distinct[gap]), float(distinct[gap + 1]), whole, dates) for gap in gaps]
    )
