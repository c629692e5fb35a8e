"""Brute force, and sequential greedy: brute force on one feature at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from ..progress import report
from ..result import INTERNAL
from .boxes import Axis
from .cloud import Cloud, every_box
from .pools import Pool
from .problem import Problem
from .rule import Rule
from .settings import SweepSettings
from .steps import Count


@dataclass(frozen=True)
class Swept:
    """Every box on `features` was counted, with the intervals fixed so far kept."""

    features: tuple[str, ...]
    boxes: int
    cloud: Cloud = field(metadata=INTERNAL)


@dataclass(frozen=True)
class OnFront(Count):
    """Going from the widest box down, this one is more precise than all before it."""

    #: Its position in the arrays of the latest cloud.
    box: int
    rule: Rule
    coverage: float


@dataclass(frozen=True)
class Fixed(Count):
    """The box picked from the latest cloud: its widest at τ, or else its most precise."""

    box: int
    rule: Rule
    coverage: float
    widest: bool


def sweep(
    problem: Problem, pool: Pool, groups: Sequence[Sequence[Axis]], settings: SweepSettings
) -> Iterator[Any]:
    """Try every box on each group of axes in turn, and fix the best before going on."""
    rule = problem.empty_rule
    for done, axes in enumerate(groups):
        names = tuple(axis.feature for axis in axes)
        report(done / len(groups), f"Trying every box on {', '.join(names)}")
        cloud = every_box(problem, pool, axes, rule, settings.min_samples)
        yield Swept(names, len(cloud), cloud)
        for box in cloud.front.tolist():
            yield OnFront(*_described(cloud, box))
        widest = cloud.widest(settings.threshold) if settings.pick == "widest" else None
        fixed = Fixed(
            *_described(cloud, cloud.most_precise if widest is None else widest), widest is not None
        )
        rule = fixed.rule
        yield fixed


def _described(cloud: Cloud, box: int) -> tuple[int, int, int, Rule, float]:
    return int(cloud.hits[box]), int(cloud.samples[box]), box, cloud.rule(box), float(cloud.coverage[box])
