"""The boxes around a point that brute force, sequential greedy and the wall bandit all choose from.

A box is a tuple of *levels*, two a feature: how many cuts its low and its high wall are out from the point.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints
from ..errors import InputError
from ..features import Feature
from .cuts import box_cuts, grain
from .pools import Pool
from .problem import Problem
from .rule import Condition, Rule

#: A rarer category comes in only when its feature is wide open, or a column of ids would fit any labels.
FEWEST_OF_A_CATEGORY = 3


@dataclass(frozen=True, eq=False)
class Axis:
    """The places that one feature's two walls can take, from the tightest to wide open.

    Categories have no order, so theirs is a high wall alone: it takes in the point's category, then the
    others from the most agreeable down. So is a blank's: "is missing", then anything.
    """

    column: Feature
    index: int
    lows: Floats
    highs: Floats
    #: For a feature without an order, the condition at each level but the last.
    sets: tuple[Condition, ...] | None = None

    @property
    def feature(self) -> str:
        return self.column.name

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.lows), len(self.highs)

    def condition(self, down: int, up: int) -> Condition:
        if (down + 1, up + 1) == self.shape:
            return Condition(self.feature, missing=True)
        if self.sets is not None:
            return self.sets[up]
        return Condition.of_codes(self.column, float(self.lows[down]), float(self.highs[up]))

    def levels(self, problem: Problem, codes: Floats) -> Ints:
        """For each row, the least levels at which the two walls let it in. Shape (2, rows)."""
        values = codes[:, self.index]
        levels = np.zeros((2, len(values)), dtype=np.intp)
        if self.sets is not None:
            for condition in self.sets:
                levels[1] += ~problem.passes(condition, values)
            return levels
        # NaN sorts last, so a blank is let in only when both walls are wide open.
        levels[0] = (-self.lows[:-1]).searchsorted(-values, "right")
        levels[1] = self.highs[:-1].searchsorted(values, "left")
        return levels


def axis_of(problem: Problem, pool: Pool, name: str, cuts: int) -> Axis:
    index = problem.position[name]
    feature, value = problem.schema.features[index], problem.point[index]
    if not (feature.is_categorical or np.isnan(value)):
        places = problem.run.memo(
            ("box cuts", index, cuts),
            lambda: box_cuts(problem.present(index), cuts, *grain(feature)),
        )
        lows, highs = places[places < value][::-1], places[places >= value]
        return Axis(feature, index, np.append(lows, -math.inf), np.append(highs, math.inf))
    own = () if np.isnan(value) else (feature.value(value),)
    sets = [Condition(name, categories=own, missing=not own)]
    if feature.is_categorical:
        column = pool.codes[:, index]
        others = ~np.isnan(column) & (column != value)
        codes = column[others].astype(np.intp)
        samples = np.bincount(codes)
        agreement = np.bincount(codes, pool.agrees[others]) / samples.clip(1)
        order = np.lexsort((-samples, -agreement))
        for code in order[samples[order] >= FEWEST_OF_A_CATEGORY][:cuts]:
            sets.append(sets[-1].union(Condition(name, categories=(feature.categories[code],))))
    if problem.share(sets[-1]) == 1:
        sets.pop()
    return Axis(feature, index, np.array([-math.inf]), np.full(len(sets) + 1, math.inf), tuple(sets))


def chosen_features(problem: Problem, features: Sequence[str] | None) -> tuple[str, ...]:
    if features is None:
        return tuple(problem.position)
    names = (features,) if isinstance(features, str) else tuple(features)
    for name in names:
        problem.schema.index(name)
    if not names or len(set(names)) < len(names):
        raise InputError(f"features must name one or more different features, not {features!r}.")
    return names


def box_rule(base: Rule, axes: Sequence[Axis], levels: Sequence[int]) -> Rule:
    for axis, down, up in zip(axes, levels[::2], levels[1::2], strict=True):
        base = base.where(axis.condition(down, up))
    return base
