"""The distributions that are one pool of labelled samples, of which a rule takes those inside it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from ..arrays import Bools, Floats, Ints
from ..errors import InputError
from ..schema import Schema
from .problem import Problem
from .rule import Rule
from .steps import Count

Distribution = Literal["grid", "around", "forced", "rows"]
#: Each distribution's name on screen.
DISTRIBUTIONS: dict[Distribution, str] = {
    "grid": "grid",
    "around": "around the point",
    "forced": "forced",
    "rows": "real rows",
}
AROUND_SAMPLES = 10_000
#: Values along each feature of a grid, by the number of features.
GRID_STEPS = {1: 1001, 2: 101, 3: 21}
#: A rule with fewer of a pool's samples inside cannot win a search.
MIN_SAMPLES = 10
#: A certificate around the point draws at most this many values in search of samples inside the rule.
MOST_VALUES_DRAWN = 8_000_000


@dataclass(frozen=True, eq=False)
class Pool:
    """Samples that the model has labelled, so that any rule can be scored by counting."""

    #: Shape (samples, features).
    codes: Floats
    #: Whether each got the point's answer.
    agrees: Bools
    schema: Schema

    def count(self, rule: Rule) -> Count:
        inside = self.agrees[rule.mask(self.codes, self.schema)]
        return Count(int(inside.sum()), len(inside))


@dataclass(frozen=True)
class PoolSamples:
    rule: Rule
    members: Ints

    def __getitem__(self, chosen: slice | Ints) -> "PoolSamples":
        return PoolSamples(self.rule, self.members[chosen])


class PoolSampler:
    """A pool as the beam search sees it: drawn from with replacement, at no further cost in model rows."""

    def __init__(self, problem: Problem, distribution: Distribution, rng: np.random.Generator) -> None:
        self._problem = problem
        self._rng = rng
        self._fresh = _gaussian(problem, rng) if distribution == "around" else None
        self.finite = self._fresh is None
        if self._fresh:
            codes = self._fresh(AROUND_SAMPLES)
        else:
            codes = _grid(problem) if distribution == "grid" else problem.run.reference
        self.pool = label(problem, np.asfortranarray(codes), f"Sampling by {DISTRIBUTIONS[distribution]!r}")

    def supports(self, rule: Rule) -> bool:
        return int(self._inside(rule).sum()) >= min(MIN_SAMPLES, len(self.pool.codes))

    def draw(self, rule: Rule, count: int) -> PoolSamples:
        return PoolSamples(rule, self._rng.choice(np.flatnonzero(self._inside(rule)), count))

    def adapt(self, samples: PoolSamples, rule: Rule) -> PoolSamples:
        redrawn = self.draw(rule, len(samples.members)).members
        either = self._inside(rule)[samples.members] & self._inside(samples.rule)[redrawn]
        return PoolSamples(rule, np.where(either, samples.members, redrawn))

    def agree(self, batches: Sequence[PoolSamples]) -> list[Bools]:
        return [self.pool.agrees[batch.members] for batch in batches]

    def test(self, rule: Rule, count: int) -> Count:
        if self._fresh is None:
            return self.pool.count(rule)
        inside: list[Floats] = []
        for _ in range(max(1, MOST_VALUES_DRAWN // (AROUND_SAMPLES * len(self._problem.point)))):
            codes = self._fresh(AROUND_SAMPLES)
            inside.append(codes[rule.mask(codes, self.pool.schema)])
            if sum(map(len, inside)) >= count:
                break
        agrees = self._problem.agrees(np.concatenate(inside)[:count])
        return Count(int(agrees.sum()), len(agrees))

    def _inside(self, rule: Rule) -> Bools:
        return rule.mask(self.pool.codes, self.pool.schema)


def label(problem: Problem, codes: Floats, doing: str) -> Pool:
    if len(codes) > problem.budget.left:
        raise InputError(
            f"{doing} needs {len(codes):,} model rows; the budget leaves {problem.budget.left:,}."
        )
    return Pool(codes, problem.agrees(codes), problem.schema)


def _grid(problem: Problem) -> Floats:
    """Evenly spaced values from the least to the greatest of the training rows and the point."""
    features = problem.schema.features
    if len(features) not in GRID_STEPS:
        raise InputError(
            f"A grid covers at most {max(GRID_STEPS)} features, but the data has {len(features)}. "
            "Sample around the point or from real rows."
        )
    axes = []
    for index, feature in enumerate(features):
        values = np.unique(np.append(problem.present(index), problem.point[index]))
        numbers = values[~np.isnan(values)]
        if not feature.is_categorical and len(numbers):
            spaced = np.linspace(numbers[0], numbers[-1], GRID_STEPS[len(features)])
            values = np.append(
                spaced.round() if feature.kind == "integer" else spaced, values[len(numbers) :]
            )
        axes.append(np.unique(values))
    if (size := np.prod([len(axis) for axis in axes], dtype=float)) > problem.budget.left:
        raise InputError(f"The grid has {size:,.0f} points, but the budget leaves {problem.budget.left:,}.")
    return np.column_stack([axis.ravel() for axis in np.meshgrid(*axes, indexing="ij")])


def _gaussian(problem: Problem, rng: np.random.Generator) -> Callable[[int], Floats]:
    """Draws of a Gaussian at the point with the training covariance; whole-number features are rounded.

    Categories, and features where the point is blank, have no "around": they come from a training row.
    """
    features, reference = problem.schema.features, problem.run.reference
    numeric = ~np.isnan(problem.point) & [not feature.is_categorical for feature in features]
    whole = numeric & [feature.kind == "integer" for feature in features]
    covariance = np.nan_to_num(pd.DataFrame(reference[:, numeric]).cov().to_numpy())
    # Factored as a correlation, or a column of tiny values would drown in the rounding of a large one.
    spread = np.sqrt(covariance.diagonal())
    scale = np.where(spread > 0, spread, 1)
    variances, directions = np.linalg.eigh(covariance / np.outer(scale, scale))
    root = (directions * np.sqrt(variances.clip(0))).T * spread

    def draw(count: int) -> Floats:
        codes = reference[rng.integers(len(reference), size=count)]
        codes[:, numeric] = problem.point[numeric] + rng.standard_normal((count, len(root))) @ root
        codes[:, whole] = codes[:, whole].round()
        return codes

    return draw
