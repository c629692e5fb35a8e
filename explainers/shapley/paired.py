"""The default estimator: every background row plays its own game, on its own coalitions.

φ is the weighted mean of the rows' Shapley values, so their sampling errors are independent and average
out. With one set of coalitions for all rows, as in KernelSHAP, they do not.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..errors import InputError
from ..progress import report
from .cohort import Cohort
from .design import Pairs, fair_share
from .enumeration import MOST_TABLE_PLAYERS, by_differing, enumerate_rows, enumeration_cost
from .game import PIECE_VALUES, Game, pieces
from .pooling import TRAITS, pooled_guess, traits_of
from .surrogate import MOST_EXTRA_TERMS, fit_rows
from .tally import Tally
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
    known = Tally.zero(game)
    keep_table = enumerated.all() and players <= MOST_TABLE_PLAYERS
    table = np.zeros((1 << players, len(game.full))) if keep_table else None
    spent, total = count, int(min(budget, count + costs.sum()))
    for rows, values in enumerate_rows(game, np.flatnonzero(enumerated), empty, table):
        known += Tally.of(game.weights[rows], values, *np.zeros((2, *values.shape)))
        spent += int(costs[rows].sum())
        report(spent / total, "Evaluating every coalition")
    trace: list[Enumerated | Checkpoint] = []
    if enumerated.any():
        trace.append(Enumerated(int(enumerated.sum()), spent, table))
    tally = known
    if not enumerated.all():
        sampler = _Sampler(game, np.flatnonzero(~enumerated), empty, rng, spent, total)
        tally = sampler.run(known, checkpoints, trace)
    exact = bool(enumerated.all())
    return Estimate(tally.values, tally.stderr, base, exact, tuple(trace), tally.row_spread(count))


@dataclass(frozen=True)
class _Pool:
    """Rows that lend each other a first guess: all that are sampled, unless that would take much memory."""

    rows: Ints
    cohorts: list[Cohort]

    def pairs(self) -> Iterator[Pairs]:
        for cohort in self.cohorts:
            for pairs in cohort.pairs():
                report()
                yield pairs


@dataclass(frozen=True)
class _Request:
    """Pairs waiting for the model, shape (rows, pairs, 2, M), and where their odd parts are to go."""

    rows: Ints
    coalitions: Bools
    odd: Floats


class _Sampler:
    """Spends the budget that is left on some of a game's rows."""

    def __init__(
        self, game: Game, rows: Ints, empty: Floats, rng: np.random.Generator, spent: int, budget: int
    ) -> None:
        self.game, self.rows, self.gain, self.rng = game, rows, game.full - empty, rng
        self.spent, self.budget = spent, budget
        self.sizes = np.zeros(len(game.players) + 1, dtype=np.intp)
        self.kept: tuple[Bools, Ints, Floats] | None = None

    def run(self, known: Tally, checkpoints: int, trace: list[Enumerated | Checkpoint]) -> Tally:
        game = self.game
        pairs = fair_share(enumeration_cost(game)[self.rows] / 2, (self.budget - self.spent) // 2)
        terms = int(game.differs.sum(axis=1).max()) + MOST_EXTRA_TERMS
        most = PASS_VALUES // max(terms, len(self.rows) * len(game.full))
        passes = math.ceil(pairs / max(most, 2 * LEAST_PAIRS))
        each = pairs // passes
        stops = checkpoint_counts(LEAST_PAIRS, each * passes, checkpoints)
        finished = Tally.zero(game)
        for number in range(passes):
            width = len(game.players) * (TRAITS + len(game.full))
            pools = [self._pool(self.rows[piece], each) for piece in pieces(len(self.rows), width)]
            # Later passes add too little to be worth stopping inside.
            for stop in [*(stop for stop in stops if stop < each and not number), each]:
                self._play(pools, stop)
                fitted = sum((self._fit(pool, stop) for pool in pools), finished)
                tally = known + fitted * (1 / (number + 1))
                reached = number * each + stop
                if stops[0] <= reached:
                    stops = [due for due in stops if due > reached]
                    trace.append(self._checkpoint(tally))
            finished = fitted
        return tally

    def _pool(self, rows: Ints, pairs: int) -> _Pool:
        cohorts = [
            Cohort.draw(rows.searchsorted(alike), active, self.gain[alike], pairs, self.rng)
            for alike, active in by_differing(self.game, rows)
        ]
        return _Pool(rows, cohorts)

    def _play(self, pools: list[_Pool], stop: int) -> None:
        """Bring every row up to `stop` pairs, in few calls: even a tiny one costs a forest milliseconds."""
        waiting: list[_Request] = []
        for request in self._requests(pools, stop):
            waiting.append(request)
            if sum(each.coalitions.size + each.odd.size for each in waiting) >= PIECE_VALUES // 2:
                self._ask(waiting)
                waiting = []
        if waiting:
            self._ask(waiting)

    def _requests(self, pools: list[_Pool], stop: int) -> Iterator[_Request]:
        players, outputs = len(self.game.players), len(self.game.full)
        for pool in pools:
            for cohort in pool.cohorts:
                start, end = cohort.played, min(stop, cohort.odd.shape[1])
                for piece in pieces(
                    len(cohort.rows) * (end > start), 2 * (end - start) * (players + outputs)
                ):
                    coalitions = cohort.coalitions(piece, end, players)
                    yield _Request(pool.rows[cohort.rows[piece]], coalitions, cohort.odd[piece, start:end])
                cohort.played = end

    def _ask(self, requests: list[_Request]) -> None:
        rows = np.concatenate([each.rows.repeat(2 * each.odd.shape[1]) for each in requests])
        coalitions = np.concatenate(
            [each.coalitions.reshape(-1, len(self.game.players)) for each in requests]
        )
        worth = self.game.outputs(rows, coalitions)
        ends = np.cumsum([each.odd.size for each in requests])
        for each, odd in zip(requests, np.split((worth[::2] - worth[1::2]).ravel(), ends[:-1]), strict=True):
            each.odd[:] = odd.reshape(each.odd.shape) / 2
        self.spent += len(rows)
        self.sizes += np.bincount(coalitions.sum(axis=1), minlength=len(self.sizes))
        if self.kept is None:
            count = len(rows) // 2
            firsts = 2 * np.linspace(0, count - 1, min(count, KEPT_COALITIONS // 2), dtype=np.intp)
            kept = np.column_stack([firsts, firsts + 1]).ravel()
            self.kept = (coalitions[kept], rows[kept], worth[kept])
        report(self.spent / self.budget, "Sampling coalitions")

    def _fit(self, pool: _Pool, pairs: int) -> Tally:
        game = self.game
        traits = traits_of(game.gaps(pool.rows), game.differs[pool.rows])
        # Further rounds pay only while a row's own pairs cannot settle its regression.
        rounds = 3 if pairs < 2 * len(game.players) else 1
        guess = pooled_guess(pool.pairs, traits, len(game.full), rounds)
        fits = np.zeros((3, *guess.values.shape))
        for played in pool.pairs():
            fits[:, *played.places] = fit_rows(played, guess)
        return Tally.of(game.weights[pool.rows], *fits)

    def _checkpoint(self, tally: Tally) -> Checkpoint:
        assert self.kept is not None
        kept, self.kept = self.kept, None
        return Checkpoint(self.spent, tally.values, tally.stderr, self.sizes.copy(), *kept)
