"""The precision and coverage of every box on some axes, counted at once by cumulative sums."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats, Ints
from ..errors import InputError
from .boxes import Axis, box_rule
from .pools import Pool
from .problem import Problem
from .rule import Rule
from .steps import Count

MOST_BOXES = 2_000_000

Counts = NDArray[np.int32]


@dataclass(frozen=True, eq=False, repr=False)
class Cloud:
    """Every box on `axes`, with the conditions of `base` on other features. Arrays have one entry a box."""

    axes: tuple[Axis, ...]
    base: Rule
    hits: Counts
    samples: Counts
    #: NaN for a box with no sample.
    precision: Floats
    #: The share of training rows inside.
    coverage: Floats
    #: The fewest samples that a box needs to win.
    min_samples: int
    #: The Pareto front, from the widest box to the most precise: no other is as good on both counts.
    front: Ints

    def __len__(self) -> int:
        return len(self.hits)

    def __repr__(self) -> str:
        return f"Cloud({len(self):,} boxes on {', '.join(axis.feature for axis in self.axes)})"

    @property
    def most_precise(self) -> int:
        """Of equally precise boxes, the widest."""
        return int(self.front[-1])

    def widest(self, threshold: float) -> int | None:
        """The widest box whose precision is at least `threshold`."""
        return next((int(box) for box in self.front if self.precision[box] >= threshold), None)

    def rule(self, box: int) -> Rule:
        return box_rule(self.base, self.axes, [int(level) for level in self.levels(np.array(box))])

    def count(self, box: int) -> Count:
        return Count(int(self.hits[box]), int(self.samples[box]))

    def shown(self, most: int) -> Ints:
        """Boxes to draw, in sweep order: the whole front, and a fair sample of the rest up to `most`."""
        able = np.flatnonzero(self.samples >= self.min_samples)
        some = np.random.default_rng(0).choice(able, min(most, len(able)), replace=False)
        rest = some[~np.isin(some, self.front)][: max(most - len(self.front), 0)]
        return np.sort(np.append(self.front, rest))

    def levels(self, boxes: Ints) -> tuple[Ints, ...]:
        """For each axis, the level of each box's low wall, and then of its high wall."""
        return np.unravel_index(boxes, _shape(self.axes))


def every_box(problem: Problem, pool: Pool, axes: Sequence[Axis], base: Rule, min_samples: int) -> Cloud:
    """A row is inside a box whose every level is at least the row's own, so counts are cumulative sums."""
    shape = _shape(axes)
    if (size := math.prod(shape)) > MOST_BOXES:
        raise InputError(
            f"Brute force tries at most {MOST_BOXES:,} boxes, and these {len(axes)} features have more. "
            "Name two features, or ask for fewer cuts."
        )

    def tightest_box(codes: Floats) -> Ints:
        """For each row that meets `base`, the least box that holds it."""
        codes = codes[base.mask(codes, problem.schema)] if base.conditions else codes
        levels = [level for axis in axes for level in axis.levels(problem, codes)]
        return np.asarray(np.ravel_multi_index(levels, shape))

    sampled = tightest_box(pool.codes)
    agreeing = sampled[pool.agrees[base.mask(pool.codes, problem.schema)]]
    counts = np.zeros((3, size), dtype=np.int32)
    for tally, boxes in zip(counts, (agreeing, sampled, tightest_box(problem.columns.T)), strict=True):
        np.add.at(tally, boxes, np.int32(1))
    for wall in range(len(shape)):
        # Several times faster than np.cumsum, which works through one short run at a time.
        for inner, outer in pairwise(np.moveaxis(counts.reshape(3, *shape), wall + 1, 0)):
            outer += inner
    hits, samples, rows = counts
    with np.errstate(invalid="ignore"):
        precision = hits / samples
    least = min(1 if pool.is_complete else min_samples, int(samples[-1]))
    front = _front(np.flatnonzero(samples >= least)[::-1], precision, samples, rows)
    return Cloud(tuple(axes), base, hits, samples, precision, rows / problem.rows, least, front)


def _front(able: Ints, precision: Floats, samples: Counts, rows: Counts) -> Ints:
    """Of boxes that tie on both counts, it has the one with the most samples."""
    widths, shares = rows[able], precision[able]
    best = np.full(rows[-1] + 1, -1.0)
    np.maximum.at(best, widths, shares)
    # Sorting is the costly part, so only the most precise boxes of each width get there.
    able = able[shares == np.maximum.accumulate(best[::-1])[::-1][widths]]
    ranked: Ints = able[np.lexsort((-samples[able], -rows[able]))]
    return ranked.compress(np.diff(precision[ranked], prepend=-1) > 0)


def _shape(axes: Sequence[Axis]) -> tuple[int, ...]:
    return tuple(size for axis in axes for size in axis.shape)
