"""The default estimator: every background row plays its own game, on its own coalitions.

φ is the weighted mean of the rows' Shapley values, so their sampling errors are independent and average
out. With one set of coalitions for all rows, as in KernelSHAP, they do not.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..errors import InputError
from ..progress import report
from .design import Design, fair_share
from .enumeration import MOST_TABLE_PLAYERS, by_differing, enumerate_rows, enumeration_cost
from .game import Game, pieces
from .surrogate import fit_rows
from .trace import KEPT_COALITIONS, Checkpoint, Enumerated, Estimate, checkpoint_counts

#: With fewer pairs than this a row's error cannot be judged.
LEAST_PAIRS = 2
#: A budget that would hold more values than this at once is spent in independent passes.
PASS_VALUES = 4_000_000


def paired_shapley(
    game: Game, budget: int, rng: np.random.Generator, *, checkpoints: int = 1, always_sample: bool = False
) -> Estimate:
    """Shapley values of all the game's outputs, from at most `budget` calls of a row's game.

    A row is enumerated if its share of the budget allows, unless `always_sample` is set.
    """
    costs = enumeration_cost(game)
    count, players = game.differs.shape
    least = int(count + np.minimum(costs, 2 * LEAST_PAIRS).sum())
    if budget < least:
        raise InputError(f"{count:,} background rows need a budget of at least {least:,}, not {budget:,}.")
    enumerated = costs <= (2 * LEAST_PAIRS if always_sample else fair_share(costs, budget - count))
    empty = game.row_outputs(np.zeros(players, dtype=bool))
    base = game.weights @ empty
    known = _Sums.zero(game)
    keep_table = enumerated.all() and players <= MOST_TABLE_PLAYERS
    table = np.zeros((1 << players, len(game.full))) if keep_table else None
    spent, total = count, min(budget, count + costs.sum())
    for rows, values in enumerate_rows(game, np.flatnonzero(enumerated), empty, table):
        known += _Sums.of(game.weights[rows], values, np.zeros_like(values))
        spent += int(costs[rows].sum())
        report(spent / total, "Evaluating every coalition")
    trace: list[Enumerated | Checkpoint] = []
    if enumerated.any():
        trace.append(Enumerated(int(enumerated.sum()), spent, table))
    sums = known
    if not enumerated.all():
        sampler = _Sampler(game, np.flatnonzero(~enumerated), empty, rng, spent, int(total))
        sums = sampler.run(known, checkpoints, trace)
    spread = np.sqrt(np.maximum(sums.squares - sums.values**2, 0))
    return Estimate(sums.values, np.sqrt(sums.variance), base, bool(enumerated.all()), tuple(trace), spread)


@dataclass(frozen=True)
class _Sums:
    """Some rows' part of φ, of its variance, and of the rows' mean square. Each has shape (M, K)."""

    values: Floats
    variance: Floats
    squares: Floats

    @classmethod
    def zero(cls, game: Game) -> "_Sums":
        return cls(*np.zeros((3, len(game.players), len(game.full))))

    @classmethod
    def of(cls, weights: Floats, values: Floats, variance: Floats) -> "_Sums":
        return cls(
            np.tensordot(weights, values, 1),
            np.tensordot(weights**2, variance, 1),
            np.tensordot(weights, values**2 - variance, 1),
        )

    def __add__(self, other: "_Sums") -> "_Sums":
        return _Sums(self.values + other.values, self.variance + other.variance, self.squares + other.squares)

    def __mul__(self, share: float) -> "_Sums":
        return _Sums(self.values * share, self.variance * share**2, self.squares * share)


@dataclass(frozen=True)
class _Cohort:
    """Rows in which d players differ. They share a design, each with its players shuffled its own way."""

    rows: Ints
    #: The player in each column of the design, shape (rows, d).
    seats: Ints
    offsets: Ints
    design: Design
    #: g_b(z) and g_b(not z) of the pairs played, shape (rows, pairs, 2, K).
    worth: Floats


class _Sampler:
    def __init__(
        self, game: Game, rows: Ints, empty: Floats, rng: np.random.Generator, spent: int, budget: int
    ) -> None:
        self.game, self.rows, self.empty, self.rng = game, rows, empty, rng
        self.spent, self.budget = spent, budget
        self.sizes = np.zeros(len(game.players) + 1, dtype=np.intp)
        self.kept: list[tuple[Bools, Ints, Floats]] = []

    def run(self, known: _Sums, checkpoints: int, trace: list[Enumerated | Checkpoint]) -> _Sums:
        game = self.game
        pairs = fair_share(enumeration_cost(game)[self.rows] / 2, (self.budget - self.spent) // 2)
        most = PASS_VALUES // max(len(game.players), len(self.rows) * len(game.full))
        passes = math.ceil(pairs / max(most, 2 * LEAST_PAIRS))
        each = pairs // passes
        stops = checkpoint_counts(LEAST_PAIRS, each * passes, checkpoints)
        finished = _Sums.zero(game)
        for number in range(passes):
            cohorts = self._cohorts(each)
            # Later passes are too short a part of the whole to be worth stopping inside.
            for stop in [*(stop for stop in stops if stop < each and not number), each]:
                cohorts = [self._played(cohort, stop) for cohort in cohorts]
                fitted = sum(map(self._fitted, cohorts), finished)
                sums = known + fitted * (1 / (number + 1))
                if not number or any(number * each < due <= (number + 1) * each for due in stops):
                    trace.append(self._checkpoint(sums))
            finished = fitted
        return sums

    def _cohorts(self, pairs: int) -> list[_Cohort]:
        return [
            _Cohort(
                rows,
                self.rng.permuted(active, axis=1),
                self.rng.integers(active.shape[1] // 2) + self.rng.permutation(len(rows)),
                Design.draw(active.shape[1], pairs, self.rng),
                np.empty((len(rows), 0, 2, len(self.game.full))),
            )
            for rows, active in by_differing(self.game, self.rows)
        ]

    def _played(self, cohort: _Cohort, stop: int) -> _Cohort:
        players, outputs = len(self.game.players), len(self.game.full)
        start, stop = cohort.worth.shape[1], min(stop, len(cohort.design.halves))
        if stop <= start:
            return cohort
        worth = np.empty((len(cohort.rows), stop - start, 2, outputs))
        for piece in pieces(len(cohort.rows), 2 * (stop - start) * (players + outputs)):
            rows = cohort.rows[piece]
            halves = cohort.design.halves[cohort.design.positions(cohort.offsets[piece], start, stop)]
            seated = np.zeros((len(rows), players, stop - start), dtype=bool)
            seated[np.arange(len(rows))[:, None], cohort.seats[piece]] = halves.mT
            both = np.stack([seated.mT, ~seated.mT & self.game.differs[rows, None]], axis=2)
            asked = self.game.outputs(rows.repeat(2 * (stop - start)), both.reshape(-1, players))
            worth[piece] = asked.reshape(len(rows), -1, 2, outputs)
            self._record(rows, both, worth[piece])
        return replace(cohort, worth=np.concatenate([cohort.worth, worth], axis=1))

    def _fitted(self, cohort: _Cohort) -> _Sums:
        game, design = self.game, cohort.design
        pairs, differing = cohort.worth.shape[1], cohort.seats.shape[1]
        weights, undrawn = design.weights(pairs)
        sums = _Sums.zero(game)
        for piece in pieces(len(cohort.rows), (pairs + differing) * differing + sums.values.size):
            report()
            rows, positions = cohort.rows[piece], design.positions(cohort.offsets[piece], 0, pairs)
            odd = (cohort.worth[piece, :, 0] - cohort.worth[piece, :, 1]) / 2
            strata = design.strata[positions]
            gain = game.full - self.empty[rows]
            own = fit_rows(design.halves[positions], odd, gain, weights[strata], undrawn[strata])
            seated = np.zeros((2, len(rows), *sums.values.shape))
            seated[:, np.arange(len(rows))[:, None], cohort.seats[piece]] = own
            sums += _Sums.of(game.weights[rows], *seated)
        return sums

    def _record(self, rows: Ints, both: Bools, worth: Floats) -> None:
        self.spent += 2 * both.shape[0] * both.shape[1]
        self.sizes += np.bincount(both.sum(axis=3).ravel(), minlength=len(self.sizes))
        if room := KEPT_COALITIONS // 2 - len(self.kept):
            for index in range(min(room, both.shape[0] * both.shape[1])):
                pair, row = divmod(index, len(rows))
                self.kept.append((both[row, pair].copy(), rows[[row, row]], worth[row, pair].copy()))
        report(self.spent / self.budget, "Sampling coalitions")

    def _checkpoint(self, sums: _Sums) -> Checkpoint:
        coalitions, rows, worth = map(np.concatenate, zip(*self.kept, strict=True))
        self.kept = []
        stderr = np.sqrt(sums.variance)
        return Checkpoint(self.spent, sums.values, stderr, self.sizes.copy(), coalitions, rows, worth)
