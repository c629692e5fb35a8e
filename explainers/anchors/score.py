"""Scoring a rule that the user brings, and the labelled samples that let a screen score one by itself."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..arrays import Bools, Row, Table
from ..blackbox import BlackBox
from ..errors import InputError, require_choice, require_number
from .budget import DEFAULT_BUDGET
from .certificate import certify
from .pools import Distribution, DrawnPool, Pool, PoolSampler, default_distribution, label
from .problem import Problem
from .result import Anchor, findings, sampler_for
from .rule import Rule
from .settings import Settings
from .steps import Count


@dataclass(frozen=True)
class Example:
    #: In raw units, by feature.
    values: dict[str, Any]
    #: The model's class for it, or its number.
    answer: Any


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class ScoredRule(Anchor):
    #: The held-out rows inside the rule, and their share of all. None if none were given.
    held_out: Count | None
    held_out_coverage: float | None
    #: A few samples inside the rule that get the point's answer, and a few that do not.
    agreeing: tuple[Example, ...]
    disagreeing: tuple[Example, ...]


def score_rule(
    box: BlackBox,
    row: Row,
    rule: Rule,
    threshold: float = 0.95,
    seed: int = 0,
    *,
    distribution: Distribution | None = None,
    held_out: Table | None = None,
    examples: int = 3,
    delta: float = 0.05,
    band: float | None = None,
    budget: int = DEFAULT_BUDGET,
    pool: DrawnPool | None = None,
) -> ScoredRule:
    """Measure and certify any rule that `row` meets, under `distribution` and on `held_out` real rows.

    The distribution defaults to `default_distribution(box)`. With the same settings, a rule that a search
    returned gets the precision that the search gave it. The trace is the `Certificate` alone.
    """
    settings = Settings(
        threshold=threshold,
        delta=delta,
        distribution=distribution or default_distribution(box),
        budget=budget,
    )
    require_number("examples", examples, 0, 100, whole=True)
    problem = Problem(box, row, band, budget, seed, *([] if held_out is None else [held_out]), pool=pool)
    rule = _checked(problem, rule)
    sampler = sampler_for(problem, settings.distribution)
    real, real_coverage = None, None
    if held_out is not None:
        codes = problem.schema.encode(held_out)
        covered = codes[rule.mask(codes, problem.schema)]
        real = label(problem, covered, "Scoring the held-out rows").count()
        real_coverage = len(covered) / len(codes) if len(codes) else None
    certificate = certify(sampler, rule, settings, problem.budget)
    inside = sampler.pool.within(rule) if isinstance(sampler, PoolSampler) else sampler.tested
    assert inside is not None
    return ScoredRule(
        **findings("own", problem, sampler, settings, [certificate]),
        held_out=real,
        held_out_coverage=real_coverage,
        agreeing=_examples(problem, inside, inside.agrees, examples),
        disagreeing=_examples(problem, inside, ~inside.agrees, examples),
    )


def sample_pool(
    box: BlackBox,
    row: Row,
    distribution: Distribution | None = None,
    seed: int = 0,
    *,
    band: float | None = None,
    budget: int = DEFAULT_BUDGET,
) -> DrawnPool:
    """The labelled samples of "grid", "around" or "rows" that every search and score with this seed counts.

    A rule's precision is the share of `agrees` among the `codes` inside it, and its `sample_coverage` the
    share of `codes` inside. Its `coverage` and `area` come from `box.reference`.
    """
    distribution = distribution or default_distribution(box, pooled=True)
    require_choice("A pool's distribution", distribution, ["grid", "around", "rows"])
    return PoolSampler(Problem(box, row, band, budget, seed), distribution).pool


def label_rows(
    box: BlackBox, row: Row, rows: Table, *, band: float | None = None, budget: int = DEFAULT_BUDGET
) -> Pool:
    """Any table, such as the held-out rows, as a pool: which of them get the same answer as `row`."""
    problem = Problem(box, row, band, budget, 0, rows)
    return label(problem, problem.schema.encode(rows), "Labelling the rows")


def _checked(problem: Problem, rule: Rule) -> Rule:
    if not isinstance(rule, Rule):
        raise InputError(f"rule must be a Rule, not {type(rule).__name__}.")
    rule = Rule.from_dict(rule.to_dict(), problem.schema)
    for condition in rule.conditions:
        if not problem.holds(condition):
            index = problem.position[condition.feature]
            value = problem.schema.features[index].text(problem.point[index])
            raise InputError(
                f"A rule must hold for the point that it explains, but “{condition}” does not: "
                f"the point's value is {value}."
            )
    return rule


def _examples(problem: Problem, pool: Pool, chosen: Bools, most: int) -> tuple[Example, ...]:
    """Up to `most` of the chosen samples, evenly spread, as a grid's first few all sit in one corner."""
    rows, classes = np.flatnonzero(chosen), problem.run.classes
    most = min(most, len(rows))
    rows = rows[((np.arange(most) + 0.5) * len(rows) / max(most, 1)).astype(np.intp)]
    return tuple(
        Example(problem.schema.values(codes), classes[answer] if classes else answer)
        for codes, answer in zip(pool.codes[rows], pool.answers[rows].tolist(), strict=True)
    )
