"""The three box searches. Each counts one pool of samples, on one set of cuts, and returns an `Anchor`.

They share these options:

- `features`: the features whose walls move, by default all. The others stay unconstrained.
- `distribution`: "grid", "around" or "rows"; by default the first of them that suits the data.
- `cuts`: the most cuts on a feature; by default 200 on a line, else 40.
- `delta`, `band`, `budget` and `pool`, as in `find_anchor`.

They aim at τ itself, so on "around" the widest box often reaches τ on the pool yet fails its certificate.
"""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np

from ..arrays import Row
from ..blackbox import BlackBox
from .bandit import WallBandit
from .boxes import Axis, axis_of, chosen_features
from .budget import DEFAULT_BUDGET
from .certificate import certify
from .cloud import Cloud, every_box
from .pools import MIN_SAMPLES, Distribution, DrawnPool, PoolSampler, default_distribution
from .problem import Problem
from .result import Anchor, Search, findings
from .rule import Rule
from .settings import BanditSettings, BoxSettings, Pick, Policy, SweepSettings
from .sweep import sweep


def brute_force(
    box: BlackBox,
    row: Row,
    threshold: float = 0.95,
    seed: int = 0,
    *,
    features: Sequence[str] | None = None,
    distribution: Distribution | None = None,
    cuts: int | None = None,
    pick: Pick = "widest",
    min_samples: int = MIN_SAMPLES,
    delta: float = 0.05,
    band: float | None = None,
    budget: int = DEFAULT_BUDGET,
    pool: DrawnPool | None = None,
) -> Anchor:
    """The optimum: of every box around the row, the widest at `threshold`, or failing that the most precise.

    `pick="precise"` asks for the latter. On a wide table, name two `features`.
    The trace is `Swept` (which holds the `Cloud`), an `OnFront` for each box of the Pareto front, `Fixed`,
    and a `Certificate`.
    """
    problem = Problem(box, row, band, budget, seed, pool=pool)
    shared = _shared(problem, threshold, delta, distribution, features, cuts)
    return _swept("brute", problem, SweepSettings(**shared, pick=pick, min_samples=min_samples))


def sequential_greedy(
    box: BlackBox,
    row: Row,
    threshold: float = 0.95,
    seed: int = 0,
    *,
    features: Sequence[str] | None = None,
    distribution: Distribution | None = None,
    cuts: int | None = None,
    pick: Pick = "precise",
    min_samples: int = MIN_SAMPLES,
    delta: float = 0.05,
    band: float | None = None,
    budget: int = DEFAULT_BUDGET,
    pool: DrawnPool | None = None,
) -> Anchor:
    """Brute force on each of `features` in turn, fixing its most precise interval, or its "widest" at τ.

    The trace is `Swept`, `OnFront`s and `Fixed` for each feature, then a `Certificate`.
    """
    problem = Problem(box, row, band, budget, seed, pool=pool)
    shared = _shared(problem, threshold, delta, distribution, features, cuts)
    return _swept("greedy", problem, SweepSettings(**shared, pick=pick, min_samples=min_samples))


def wall_bandit(
    box: BlackBox,
    row: Row,
    threshold: float = 0.95,
    seed: int = 0,
    *,
    features: Sequence[str] | None = None,
    distribution: Distribution | None = None,
    cuts: int | None = None,
    policy: Policy = "ucb",
    games: int = 5,
    rounds: int = 100,
    floor: float = 0.6,
    explore: float = 0.2,
    temperature: float = 0.5,
    delta: float = 0.05,
    band: float | None = None,
    budget: int = DEFAULT_BUDGET,
    pool: DrawnPool | None = None,
) -> Anchor:
    """The best-rewarded box of a bandit whose arms each push one wall out by a cut.

    The reward is precision + area², or a penalty under the precision `floor`; `threshold` only judges the
    result. `policy` is "ucb", "epsilon" (ε-greedy, with ε = `explore`) or "softmax" (at `temperature`).
    The trace is `GameStarted`, any `WarmedUp`, a `Pushed` for each round and `GameEnded`, for each game;
    then a `Certificate`.
    """
    problem = Problem(box, row, band, budget, seed, pool=pool)
    settings = BanditSettings(
        **_shared(problem, threshold, delta, distribution, features, cuts),
        policy=policy,
        games=games,
        rounds=rounds,
        floor=floor,
        explore=explore,
        temperature=temperature,
    )
    sampler, axes = _set_out(problem, settings)
    bandit = WallBandit(problem, sampler.pool, axes, settings, np.random.default_rng([seed, 1]))
    trace = list(bandit.play())
    return _concluded("bandit", problem, sampler, settings, trace, bandit.best.rule)


def box_cloud(box: BlackBox, row: Row, pool: DrawnPool, features: Sequence[str], cuts: int) -> Cloud:
    """The cloud that `brute_force` chooses from, without the choice or its certificate."""
    problem = Problem(box, row, None, DEFAULT_BUDGET, pool.seed, pool=pool)
    axes = [axis_of(problem, pool, name, cuts) for name in chosen_features(problem, features)]
    return every_box(problem, pool, axes, problem.empty_rule, MIN_SAMPLES)


def _shared(
    problem: Problem,
    threshold: float,
    delta: float,
    distribution: Distribution | None,
    features: Sequence[str] | None,
    cuts: int | None,
) -> dict[str, Any]:
    names = chosen_features(problem, features)
    return {
        "threshold": threshold,
        "delta": delta,
        "distribution": distribution or default_distribution(problem.run, pooled=True),
        "budget": problem.budget.limit,
        "features": names,
        "cuts": (200 if len(names) == 1 else 40) if cuts is None else cuts,
    }


def _set_out(problem: Problem, settings: BoxSettings) -> tuple[PoolSampler, list[Axis]]:
    sampler = PoolSampler(problem, settings.distribution)
    return sampler, [axis_of(problem, sampler.pool, name, settings.cuts) for name in settings.features]


def _swept(search: Literal["brute", "greedy"], problem: Problem, settings: SweepSettings) -> Anchor:
    sampler, axes = _set_out(problem, settings)
    groups = [axes] if search == "brute" else [[axis] for axis in axes]
    trace = list(sweep(problem, sampler.pool, groups, settings))
    return _concluded(search, problem, sampler, settings, trace, trace[-1].rule)


def _concluded(
    search: Search,
    problem: Problem,
    sampler: PoolSampler,
    settings: BoxSettings,
    trace: list[Any],
    rule: Rule,
) -> Anchor:
    certificate = certify(sampler, rule, settings, problem.budget)
    return Anchor(**findings(search, problem, sampler, settings, [*trace, certificate]))
