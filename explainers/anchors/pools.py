"""The distributions that are one pool of labelled samples, of which a rule takes those inside it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..arrays import Bools, Floats, Ints
from ..blackbox import BlackBox
from ..errors import InputError
from ..schema import Schema
from .certificate import fresh_generator
from .problem import Outcome, Problem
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
    #: The model's class for each, as a position in its classes; for a regression, its number.
    answers: NDArray[Any]
    #: Whether each got the point's answer.
    agrees: Bools
    schema: Schema
    outcome: Outcome

    def count(self, rule: Rule | None = None) -> Count:
        """The samples inside a rule, or all of them."""
        inside = self.agrees[rule.mask(self.codes, self.schema)] if rule else self.agrees
        return Count(int(inside.sum()), len(inside))

    def within(self, rule: Rule) -> "Pool":
        inside = rule.mask(self.codes, self.schema)
        return Pool(self.codes[inside], self.answers[inside], self.agrees[inside], self.schema, self.outcome)


def default_distribution(box: BlackBox, pooled: bool = False) -> Distribution:
    """A grid for one feature, around the point for two numeric ones, else forced; if `pooled`, real rows."""
    if len(box.features) == 1:
        return "grid"
    if len(box.features) == 2 and not any(feature.is_categorical for feature in box.features):
        return "around"
    return "rows" if pooled else "forced"


@dataclass(frozen=True)
class PoolSamples:
    rule: Rule
    members: Ints

    def __getitem__(self, chosen: slice | Ints) -> "PoolSamples":
        return PoolSamples(self.rule, self.members[chosen])


class PoolSampler:
    """A pool as the beam search sees it: drawn from with replacement, at no further cost in model rows."""

    def __init__(self, problem: Problem, distribution: Distribution) -> None:
        self._problem = problem
        self._rng = np.random.default_rng(problem.seed)
        self._gaussian = _gaussian(problem) if distribution == "around" else None
        self.finite = self._gaussian is None
        if self._gaussian:
            codes = self._gaussian(self._rng)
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
        return self.fresh(rule, count).count()

    def fresh(self, rule: Rule, count: int) -> Pool:
        """New samples inside the rule: up to `count`, and fewer if it is tiny. If finite, all there are."""
        if self._gaussian is None:
            return self.pool.within(rule)
        rng, inside = fresh_generator(self._problem.seed, rule), []
        for _ in range(max(1, MOST_VALUES_DRAWN // self.pool.codes.size)):
            codes = self._gaussian(rng)
            inside.append(codes[rule.mask(codes, self.pool.schema)])
            if sum(map(len, inside)) >= count:
                break
        return label(self._problem, np.concatenate(inside)[:count], "The certificate")

    def _inside(self, rule: Rule) -> Bools:
        return rule.mask(self.pool.codes, self.pool.schema)


def label(problem: Problem, codes: Floats, doing: str) -> Pool:
    if len(codes) > problem.budget.left:
        raise InputError(
            f"{doing} needs {len(codes):,} model rows; the budget leaves {problem.budget.left:,}."
        )
    answers = problem.answers(codes)
    return Pool(codes, answers, problem.outcome.met_by(answers), problem.schema, problem.outcome)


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


def _gaussian(problem: Problem) -> Callable[[np.random.Generator], Floats]:
    """Draws of a Gaussian at the point with the training covariance; whole-number features are rounded.

    Categories, and features where the point is blank, have no "around": they come from a training row.
    """
    features, reference = problem.schema.features, problem.run.reference
    numeric = ~np.isnan(problem.point) & [not feature.is_categorical for feature in features]
    whole = numeric & [feature.kind == "integer" for feature in features]
    # Pair by pair, so that blanks cost no other value; 0 where fewer than two rows have both.
    covariance = np.nan_to_num(pd.DataFrame(reference[:, numeric]).cov(min_periods=2).to_numpy())
    # Factored as a correlation, or a column of tiny values would drown in the rounding of a large one.
    spread = np.sqrt(covariance.diagonal())
    scale = np.where(spread > 0, spread, 1)
    variances, directions = np.linalg.eigh(covariance / np.outer(scale, scale))
    root = (directions * np.sqrt(variances.clip(0))).T * spread

    def draw(rng: np.random.Generator) -> Floats:
        codes = reference[rng.integers(len(reference), size=AROUND_SAMPLES)]
        codes[:, numeric] = problem.point[numeric] + rng.standard_normal((AROUND_SAMPLES, len(root))) @ root
        codes[:, whole] = codes[:, whole].round()
        return codes

    return draw
