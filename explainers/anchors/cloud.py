"""The precision and coverage of every box on some axes, counted at once by cumulative sums."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints
from ..errors import InputError
from .boxes import Axis, box_rule
from .pools import Pool
from .problem import Problem
from .rule import Rule
from .steps import Count

MOST_BOXES = 2_000_000


@dataclass(frozen=True, eq=False, repr=False)
class Cloud:
    """Every box on `axes`, with the conditions of `base` on other features. Arrays have one entry a box."""

    axes: tuple[Axis, ...]
    base: Rule
    hits: Ints
    samples: Ints
    #: NaN for a box with no sample.
    precision: Floats
    #: The share of training rows inside.
    coverage: Floats
    #: The boxes with enough samples to win, from the widest down; of equals, the more precise first.
    ranked: Ints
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
        return box_rule(self.base, self.axes, [int(level) for level in self._levels(np.array(box))])

    def count(self, box: int) -> Count:
        return Count(int(self.hits[box]), int(self.samples[box]))

    def bounds(self, boxes: Ints) -> Floats:
        """Shape (boxes, axes, 2): each low and high bound. Infinite where open, and for categories."""
        levels = self._levels(boxes)
        walls = [places for axis in self.axes for places in (axis.lows, axis.highs)]
        bounds = [places[level] for places, level in zip(walls, levels, strict=True)]
        return np.column_stack(bounds).reshape(len(boxes), len(self.axes), 2)

    def shown(self, most: int) -> Ints:
        """Boxes to draw, in sweep order: the whole front, and a fair sample of the rest up to `most`."""
        rest = np.setdiff1d(self.ranked, self.front, assume_unique=True)
        size = min(max(most - len(self.front), 0), len(rest))
        return np.sort(np.append(self.front, np.random.default_rng(0).choice(rest, size, replace=False)))

    def _levels(self, boxes: Ints) -> tuple[Ints, ...]:
        return np.unravel_index(boxes, _shape(self.axes))


def every_box(problem: Problem, pool: Pool, axes: Sequence[Axis], base: Rule, min_samples: int) -> Cloud:
    """A row is inside a box whose every level is at least the row's own, so counts are cumulative sums."""
    shape = _shape(axes)
    if (size := math.prod(shape)) > MOST_BOXES:
        raise InputError(
            f"Brute force tries at most {MOST_BOXES:,} boxes, and these {len(axes)} features have more. "
            "Name two features, or ask for fewer cuts."
        )

    def inside_each_box(codes: Floats) -> Ints:
        codes = codes[base.mask(codes, problem.schema)]
        levels = [level for axis in axes for level in axis.levels(problem, codes)]
        counts = np.bincount(np.ravel_multi_index(levels, shape), minlength=size).reshape(shape)
        for wall in range(len(shape)):
            np.cumsum(counts, axis=wall, out=counts)
        return counts.ravel()

    hits, samples = inside_each_box(pool.codes[pool.agrees]), inside_each_box(pool.codes)
    rows = inside_each_box(problem.run.reference)
    precision = np.divide(hits, samples, out=np.full(size, np.nan), where=samples > 0)
    able = np.flatnonzero(samples >= min(min_samples, samples[-1]))[::-1]
    ranked = able[np.lexsort((-samples[able], -precision[able], -rows[able]))]
    best_so_far = np.maximum.accumulate(precision[ranked])
    front = ranked[np.diff(best_so_far, prepend=-1) > 0]
    return Cloud(tuple(axes), base, hits, samples, precision, rows / problem.rows, ranked, front)


def _shape(axes: Sequence[Axis]) -> tuple[int, ...]:
    return tuple(size for axis in axes for size in axis.shape)
