"""The wall bandit: grow a box from the tightest one, learning which walls pay to push."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from ..arrays import Bools, Floats, Ints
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
        self._slots = np.array([at for at in range(2 * len(axes)) if at % 2 or axes[at // 2].sets is None])
        self._walls = tuple(Wall(axes[at // 2].feature, "high" if at % 2 else "low") for at in self._slots)
        self._last = np.array([size - 1 for axis in axes for size in axis.shape])[self._slots]
        self._seen: dict[bytes, Box] = {}

    @property
    def best(self) -> Box:
        """The best-rewarded box so far. Ties go to the more precise, then the wider."""
        return max(
            self._seen.values(), key=lambda b: (b.reward, b.hits / (b.samples or 1), b.coverage, b.samples)
        )

    def play(self) -> Iterator[Any]:
        prior = np.zeros(len(self._walls))
        for game in range(1, self._settings.games + 1):
            report((game - 1) / self._settings.games, f"Playing game {game}")
            levels, means = np.zeros(len(self._walls), dtype=np.intp), np.zeros(len(self._walls))
            yield GameStarted(game, self._walls, tuple(prior.tolist()), self._box(levels))
            yield from self._warm_up(game, levels)
            if self._box(levels).reward > 0:
                pushes = list(self._rounds(game, levels, prior, means))
                yield from pushes
                yield GameEnded(
                    game, "rounds" if len(pushes) == self._settings.rounds else "stuck", self.best
                )
            else:
                yield GameEnded(game, "warm-up", self.best)
            prior += (means - prior) / game

    def _warm_up(self, game: int, levels: Ints) -> Iterator[WarmedUp]:
        for wall in list(range(len(self._walls))) * WARM_UP_TURNS:
            if self._box(levels).reward > 0:
                return
            if levels[wall] < self._last[wall]:
                levels[wall] += 1
                yield WarmedUp(game, wall, self._box(levels))

    def _rounds(self, game: int, levels: Ints, prior: Floats, means: Floats) -> Iterator[Pushed]:
        """Play on from `levels`, keeping each arm's mean reward Q in `means`."""
        pulls = np.zeros(len(levels), dtype=np.intp)
        blocked = np.zeros(len(levels), dtype=bool)
        for round in range(1, self._settings.rounds + 1):
            available = (levels < self._last) & ~blocked
            if not available.any():
                return
            values, bonuses = prior + means, np.zeros(len(levels))
            if self._settings.policy == "ucb":
                bonuses = np.where(pulls > 0, np.sqrt(2 * math.log(game) / pulls.clip(1)), math.inf)
            chances = self._chances(values + bonuses, available)
            wall = int(self._rng.choice(len(chances), p=chances))
            levels[wall] += 1
            box = self._box(levels)
            undone = box.reward == PENALTY
            before: list[Any] = [
                tuple(each.tolist()) for each in (values, bonuses, pulls, chances, available)
            ]
            yield Pushed(
                game, round, wall, before[0], before[1], before[2], before[3], before[4], box, undone
            )
            if undone:
                levels[wall] -= 1
                blocked[wall] = True
            else:
                pulls[wall] += 1
                means[wall] += (box.reward - means[wall]) / pulls[wall]
                blocked[:] = False

    def _chances(self, scores: Floats, available: Bools) -> Floats:
        scores = np.where(available, scores, -math.inf)
        if self._settings.policy == "softmax":
            weights: Floats = np.exp((scores - scores.max()) / self._settings.temperature)
            return weights / float(weights.sum())
        best = scores == scores.max()
        explore = self._settings.explore if self._settings.policy == "epsilon" else 0
        chances: Floats = (1 - explore) * best / best.sum() + explore * available / available.sum()
        return chances

    def _box(self, levels: Ints) -> Box:
        if (box := self._seen.get(levels.tobytes())) is None:
            report()
            problem, every = self._problem, np.zeros(2 * len(self._axes), dtype=np.intp)
            every[self._slots] = levels
            rule = box_rule(problem.empty_rule, self._axes, every.tolist())
            count, area = self._pool.count(rule), problem.area(rule)
            reward = count.precision + area**2 if count.precision >= self._settings.floor else PENALTY
            box = Box(count.hits, count.samples, rule, problem.coverage(rule), area, reward)
            self._seen[levels.tobytes()] = box
        return box
