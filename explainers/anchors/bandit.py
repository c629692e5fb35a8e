"""The wall bandit: grow a box from the tightest one, learning which walls pay to push."""

import math
from bisect import bisect
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any, Literal

import numpy as np

from ..progress import report
from .boxes import Axis, box_rule
from .pools import Pool
from .problem import Problem
from .rule import Rule
from .settings import BanditSettings
from .steps import Count

PENALTY = -9999.0
#: The warm-up goes round the walls at most this many times.
WARM_UP_TURNS = 20


@dataclass(frozen=True)
class Wall:
    """An arm. On a plane, "low" is the west or south wall and "high" the east or north."""

    feature: str
    side: Literal["low", "high"]


@dataclass(frozen=True)
class Box(Count):
    rule: Rule
    coverage: float
    area: float
    #: precision + area², or `PENALTY` if there is no sample or precision is under the floor.
    reward: float


@dataclass(frozen=True)
class GameStarted:
    game: int
    #: The arms, in the order of every later step's tuples.
    walls: tuple[Wall, ...]
    #: Q*: each arm's mean Q over the earlier games.
    prior: tuple[float, ...]
    box: Box


@dataclass(frozen=True)
class WarmedUp:
    """A push of the warm-up, which is never undone and teaches nothing. `wall` is a position in `walls`."""

    game: int
    wall: int
    box: Box


@dataclass(frozen=True)
class Pushed:
    """One round. The tuples hold what the policy saw before it chose `wall`, a position in `walls`."""

    game: int
    round: int
    wall: int
    #: Q* + Q.
    values: tuple[float, ...]
    #: UCB's √(2 ln g / N), infinite for an arm not yet pulled in this game. Zero under other policies.
    bonuses: tuple[float, ...]
    #: N.
    pulls: tuple[int, ...]
    #: The probability that the policy gave each arm.
    chances: tuple[float, ...]
    #: False for a wall out of cuts, or one whose push was undone since the box last changed.
    available: tuple[bool, ...]
    #: The box after the push. If `undone`, the game goes on from the one before.
    box: Box
    undone: bool


@dataclass(frozen=True)
class GameEnded:
    game: int
    #: "stuck": every wall is blocked or out of cuts. "warm-up": no box earned a positive reward.
    reason: Literal["rounds", "stuck", "warm-up"]
    #: The best-rewarded box of all games so far.
    best: Box


class WallBandit:
    def __init__(
        self,
        problem: Problem,
        pool: Pool,
        axes: Sequence[Axis],
        settings: BanditSettings,
        rng: np.random.Generator,
    ) -> None:
        self._problem = problem
        self._pool = pool
        self._axes = axes
        self._settings = settings
        self._rng = rng
        # Each arm's position among a box's levels. A feature without an order has no low wall.
        self._slots = [at for at in range(2 * len(axes)) if at % 2 or axes[at // 2].sets is None]
        self._walls = tuple(Wall(axes[at // 2].feature, "high" if at % 2 else "low") for at in self._slots)
        self._last = [axes[at // 2].shape[at % 2] - 1 for at in self._slots]
        self._seen: dict[tuple[int, ...], Box] = {}

    @property
    def best(self) -> Box:
        """The best-rewarded box so far. Ties go to the more precise, then the wider.

        As in the other searches, a box with too few samples cannot beat one that has enough.
        """

        def merit(box: Box) -> tuple[float, ...]:
            enough = box.samples >= self._pool.fewest
            return enough, box.reward, box.hits / (box.samples or 1), box.coverage, box.samples

        return max(self._seen.values(), key=merit)

    def play(self) -> Iterator[Any]:
        prior = [0.0] * len(self._walls)
        for game in range(1, self._settings.games + 1):
            report((game - 1) / self._settings.games, f"Playing game {game}")
            levels, means = [0] * len(self._walls), [0.0] * len(self._walls)
            yield GameStarted(game, self._walls, tuple(prior), self._box(levels))
            yield from self._warm_up(game, levels)
            if self._box(levels).reward > 0:
                pushes = list(self._rounds(game, levels, prior, means))
                yield from pushes
                yield GameEnded(
                    game, "rounds" if len(pushes) == self._settings.rounds else "stuck", self.best
                )
            else:
                yield GameEnded(game, "warm-up", self.best)
            prior = [old + (new - old) / game for old, new in zip(prior, means, strict=True)]

    def _warm_up(self, game: int, levels: list[int]) -> Iterator[WarmedUp]:
        for wall in list(range(len(self._walls))) * WARM_UP_TURNS:
            if self._box(levels).reward > 0:
                return
            if levels[wall] < self._last[wall]:
                levels[wall] += 1
                yield WarmedUp(game, wall, self._box(levels))

    def _rounds(
        self, game: int, levels: list[int], prior: list[float], means: list[float]
    ) -> Iterator[Pushed]:
        """Play on from `levels`, keeping each arm's mean reward Q in `means`."""
        arms, pulls, blocked = range(len(levels)), [0] * len(levels), set[int]()
        for round in range(1, self._settings.rounds + 1):
            available = tuple(levels[arm] < self._last[arm] and arm not in blocked for arm in arms)
            if not any(available):
                return
            values = tuple(prior[arm] + means[arm] for arm in arms)
            bonuses = tuple(self._bonus(game, count) for count in pulls)
            chances = self._chances(
                [values[arm] + bonuses[arm] if available[arm] else -math.inf for arm in arms]
            )
            ends = list(accumulate(chances))
            wall = bisect(ends, self._rng.random() * ends[-1])
            levels[wall] += 1
            box = self._box(levels)
            undone = box.reward == PENALTY
            yield Pushed(game, round, wall, values, bonuses, tuple(pulls), chances, available, box, undone)
            if undone:
                levels[wall] -= 1
                blocked.add(wall)
            else:
                pulls[wall] += 1
                means[wall] += (box.reward - means[wall]) / pulls[wall]
                blocked.clear()

    def _bonus(self, game: int, pulls: int) -> float:
        if self._settings.policy != "ucb":
            return 0.0
        return math.sqrt(2 * math.log(game) / pulls) if pulls else math.inf

    def _chances(self, scores: list[float]) -> tuple[float, ...]:
        """A wall that cannot be pushed scores −∞."""
        best = max(scores)
        if self._settings.policy == "softmax":
            weights = [math.exp((score - best) / self._settings.temperature) for score in scores]
            return tuple(weight / sum(weights) for weight in weights)
        explore = self._settings.explore if self._settings.policy == "epsilon" else 0
        greedy, random = (1 - explore) / scores.count(best), explore / (len(scores) - scores.count(-math.inf))
        return tuple(greedy * (score == best) + random * (score > -math.inf) for score in scores)

    def _box(self, levels: list[int]) -> Box:
        if (box := self._seen.get(tuple(levels))) is None:
            report()
            problem, every = self._problem, [0] * (2 * len(self._axes))
            for slot, level in zip(self._slots, levels, strict=True):
                every[slot] = level
            rule = box_rule(problem.empty_rule, self._axes, every)
            count, area = self._pool.count(rule), problem.area(rule)
            reward = count.precision + area**2 if count.precision >= self._settings.floor else PENALTY
            box = Box(count.hits, count.samples, rule, problem.coverage(rule), area, reward)
            self._seen[tuple(levels)] = box
        return box
