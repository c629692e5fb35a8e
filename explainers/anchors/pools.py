"""The distributions that are one pool of labelled samples, of which a rule takes those inside it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from ..arrays import Bools, Floats, Ints
from ..blackbox import BlackBox
from ..errors import InputError
from ..schema import Schema
from .around import Gaussian
from .problem import Outcome, Problem
from .row_sets import RowSets, bits_of
from .rule import Rule
from .sampler import FreshStreams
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
    #: Whether it has every row that the columns can hold, so that even a few of them settle a rule.
    is_complete: bool = field(default=False, kw_only=True)

    @property
    def fewest(self) -> int:
        """The samples that a rule needs inside it to win a search."""
        return 1 if self.is_complete else min(MIN_SAMPLES, len(self.codes))

    def count(self, rule: Rule | None = None) -> Count:
        """The samples inside a rule, or all of them."""
        rows, agreeing = self._sets
        inside = rows.meeting(*rule.conditions if rule else ())
        return Count((inside & agreeing).bit_count(), inside.bit_count())

    def inside(self, rule: Rule) -> Bools:
        return self._sets[0].mask(rule)

    def within(self, rule: Rule) -> "Pool":
        inside = self.inside(rule)
        return Pool(self.codes[inside], self.answers[inside], self.agrees[inside], self.schema, self.outcome)

    @cached_property
    def _sets(self) -> tuple[RowSets, int]:
        return RowSets(self.codes, self.schema), bits_of(self.agrees)


@dataclass(frozen=True, eq=False)
class DrawnPool(Pool):
    """A whole distribution's pool, and what it was drawn for. Any search of that point can take it."""

    distribution: Distribution
    #: Its box's codes. Only the forks of a box share that very array, so it tells whose the pool is.
    reference: Floats = field(repr=False)
    point: Floats
    seed: int
    #: What it cost. A search that takes it counts these rows too, so its result is the same either way.
    model_rows: int

    @classmethod
    def of(cls, pool: Pool, problem: Problem, distribution: Distribution) -> "DrawnPool":
        run = problem.run
        origin: dict[str, Any] = {"reference": run.reference, "point": problem.point, "seed": problem.seed}
        return cls(**vars(pool), **origin, distribution=distribution, model_rows=run.model_rows)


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
        self._rng = np.random.default_rng([problem.seed, 2])
        self._gaussian = Gaussian(problem) if distribution == "around" else None
        self._fresh = FreshStreams(problem.seed)
        self.finite = self._gaussian is None
        self.pool = problem.pool or self._labelled(distribution)
        if self.pool.distribution != distribution:
            raise InputError(f"The pool's distribution is {self.pool.distribution!r}, not {distribution!r}.")
        if problem.pool:
            problem.run.model_rows += self.pool.model_rows - len(self.pool.codes)
            _afford(problem, len(self.pool.codes), _sampling(distribution))
            problem.run.model_rows += len(self.pool.codes)

    def supports(self, rule: Rule) -> bool:
        return self.pool.count(rule).samples >= self.pool.fewest

    def draw(self, rule: Rule, count: int) -> PoolSamples:
        return PoolSamples(rule, self._among(self.pool.inside(rule), count))

    def adapt(self, samples: PoolSamples, rule: Rule) -> PoolSamples:
        inside = self.pool.inside(rule)
        redrawn = self._among(inside, len(samples.members))
        either = inside[samples.members] & self.pool.inside(samples.rule)[redrawn]
        return PoolSamples(rule, np.where(either, samples.members, redrawn))

    def agree(self, batches: Sequence[PoolSamples]) -> list[Bools]:
        return [self.pool.agrees[batch.members] for batch in batches]

    def test(self, rule: Rule, count: int) -> Count:
        """New samples inside the rule: up to `count`, and fewer if it is tiny. If finite, all there are."""
        if self._gaussian is None:
            return self.pool.count(rule)
        rng, inside = self._fresh[rule], []
        batch = max(count, 1)
        for _ in range(max(1, MOST_VALUES_DRAWN // (batch * len(self._problem.point)))):
            codes = self._gaussian.draw(rng, batch, rule)
            inside.append(codes[rule.mask(codes, self.pool.schema)])
            if sum(map(len, inside)) >= count:
                break
        return label(self._problem, np.concatenate(inside)[:count], "The certificate").count()

    def _labelled(self, distribution: Distribution) -> DrawnPool:
        problem, is_complete = self._problem, False
        if self._gaussian:
            codes = self._gaussian.draw(np.random.default_rng(problem.seed), AROUND_SAMPLES)
        elif distribution == "grid":
            codes, is_complete = _grid(problem)
        else:
            codes = problem.columns.T
        pool = replace(
            label(problem, np.asfortranarray(codes), _sampling(distribution)), is_complete=is_complete
        )
        return DrawnPool.of(pool, problem, distribution)

    def _among(self, inside: Bools, count: int) -> Ints:
        members = np.flatnonzero(inside)
        return members[(self._rng.random(count) * len(members)).astype(np.intp)]


def _sampling(distribution: Distribution) -> str:
    return f"Sampling by {DISTRIBUTIONS[distribution]!r}"


def _afford(problem: Problem, rows: int, doing: str) -> None:
    if rows > problem.budget.left:
        raise InputError(f"{doing} needs {rows:,} model rows; the budget leaves {problem.budget.left:,}.")


def label(problem: Problem, codes: Floats, doing: str) -> Pool:
    _afford(problem, len(codes), doing)
    answers = problem.answers(codes)
    return Pool(codes, answers, problem.outcome.met_by(answers), problem.schema, problem.outcome)


def _grid(problem: Problem) -> tuple[Floats, bool]:
    """Evenly spaced values that each column can hold, and whether those are all that there are."""
    features = problem.schema.features
    if len(features) not in GRID_STEPS:
        raise InputError(
            f"A grid covers at most {max(GRID_STEPS)} features, but the data has {len(features)}. "
            "Sample around the point or from real rows."
        )
    axes, complete = zip(*(_grid_axis(problem, index) for index in range(len(features))), strict=True)
    if (size := np.prod([len(axis) for axis in axes], dtype=float)) > problem.budget.left:
        raise InputError(f"The grid has {size:,.0f} points, but the budget leaves {problem.budget.left:,}.")
    return np.column_stack([axis.ravel() for axis in np.meshgrid(*axes, indexing="ij")]), all(complete)


def _grid_axis(problem: Problem, index: int) -> tuple[Floats, bool]:
    own, present = problem.point[[index]], problem.present(index)
    if problem.schema.features[index].is_categorical or not len(present):
        return np.unique(np.append(present, own)), True
    domain, steps = problem.run.domain(index), GRID_STEPS[len(problem.point)]
    if domain.levels is not None and len(domain.levels) <= steps:
        values, is_complete = domain.levels, True
    else:
        values = domain.nearest(np.linspace(domain.low, domain.high, steps))
        is_complete = domain.high - domain.low < steps if domain.whole else domain.low == domain.high
    # A point beyond the data, or a blank one, has no other sample near it.
    return np.unique(values if domain.low <= own[0] <= domain.high else np.append(values, own)), is_complete
