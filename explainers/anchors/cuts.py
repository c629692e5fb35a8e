"""Where a numeric condition may put its bound: between training values, on a number that reads well."""

import math

import numpy as np

from ..arrays import Floats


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


def cut_between(below: float, above: float, whole: bool) -> float:
    """A round cut that parts two values: in the middle half of their gap, or whole if they both are."""
    if whole and above - below >= 1:
        return roundest(below, above - 1)
    quarter = above / 4 - below / 4
    cut = roundest(below + quarter, above - quarter)
    return cut if cut < above else below


def cut_near(values: Floats, rank: int, leeway: int, whole: bool) -> float:
    """A round cut with about `rank` of the sorted `values` at or below it, give or take `leeway`.

    A run of equal values stays whole, below the cut. Infinite if that leaves nothing on one side.
    """
    if rank <= 0:
        return -math.inf
    rank = int(values.searchsorted(values[min(rank, len(values)) - 1], "right"))
    if rank == len(values):
        return math.inf
    cut = cut_between(float(values[rank - 1]), float(values[rank]), whole)
    # The ends of the window are left out: a cut on one could move a long run of equal values across.
    low, high = float(values[max(rank - 1 - leeway, 0)]), float(values[min(rank + leeway, len(values) - 1)])
    rounder = cut_between(low, high, whole)
    return rounder if abs(int(values.searchsorted(rounder, "right")) - rank) <= leeway else cut


def box_cuts(values: Floats, most: int, whole: bool) -> Floats:
    """A cut in each gap between distinct sorted `values`, thinned evenly by rank to at most `most`."""
    distinct = np.unique(values)
    gaps = np.arange(len(distinct) - 1)
    if len(gaps) > most:
        gaps = gaps[((np.arange(most) + 0.5) * len(gaps) / most).astype(np.intp)]
    return np.array([cut_between(float(distinct[gap]), float(distinct[gap + 1]), whole) for gap in gaps])
