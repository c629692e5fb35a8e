"""Which coalitions to evaluate in a game of d players: complementary pairs, sizes uniform, none twice.

A pair is written as its smaller half, so there is one stratum for each size k = 1 … d/2. Exactly,

    φ = (v(all) − v(∅)) / d + Σ_k mass_k · mean over the stratum of (z − k/d) · (v(z) − v(not z)) / 2

with mass_k = 2d / (k (d − k)), halved for k = d/2: in proportion to the stratum's Shapley kernel weight.
"""

import math
from dataclasses import dataclass, fields
from functools import cached_property, lru_cache

import numpy as np

from ..arrays import Bools, Floats, Ints

#: In a stratum with more pairs than this a repeat is too unlikely to be worth preventing.
COUNTLESS = 10**9


@dataclass(frozen=True, eq=False)
class Design:
    """A sequence of pairs that goes round the sizes, so that any start of it is a stratified sample."""

    #: Shape (pairs, d).
    halves: Bools
    #: Each pair's size, less 1.
    strata: Ints

    @classmethod
    def draw(cls, players: int, pairs: int, rng: np.random.Generator) -> "Design":
        """At least `pairs` pairs, and at least one of each size."""
        populations = _populations(players)
        pairs = max(pairs, len(populations))
        turns = np.arange(fair_share(populations, pairs) + 1)
        order = rng.permutation(len(populations))
        strata = order[np.nonzero(turns[:, None] < populations[order])[1][:pairs]]
        halves = rng.permuted(np.arange(players) <= strata[:, None], axis=1)
        for stratum in np.flatnonzero(populations < COUNTLESS):
            drawn = np.flatnonzero(strata == stratum)
            ranks = rng.choice(int(populations[stratum]), len(drawn), replace=False)
            halves[drawn] = _unranked(ranks, players, int(stratum) + 1)
        return cls(halves, strata)

    def positions(self, offsets: Ints, start: int, stop: int) -> Ints:
        """Where each row's pairs `start` to `stop` lie in the sequence, shape (rows, stop − start).

        Rows enter the first round at different sizes: with few pairs each, they still meet all sizes.
        """
        turns, strata = np.arange(start, stop), self.halves.shape[1] // 2
        return np.where(turns < strata, (turns + offsets[:, None]) % strata, turns)

    def weights(self, pairs: int) -> tuple[Floats, Floats]:
        """For a row with this many pairs: each stratum's weight per pair, and the share of it not drawn."""
        players = self.halves.shape[1]
        sizes = np.arange(1, players // 2 + 1)
        mass = np.where(2 * sizes == players, 1, 2) * players / (sizes * (players - sizes))
        if pairs < len(sizes):
            return mass * len(sizes) / pairs, np.ones(len(sizes))
        counts = np.bincount(self.strata[:pairs])
        return mass / counts, 1 - counts / _populations(players)


@dataclass(frozen=True, eq=False)
class Pairs:
    """What some rows' games gave on n pairs each. Players are in the design's order, not the game's."""

    #: The rows, as positions among those being pooled, and the player in each column: (rows,), (rows, d).
    rows: Ints
    seats: Ints
    #: z as 0 and 1, shape (rows, n, d).
    halves: Floats
    #: (g(z) − g(not z)) / 2, shape (rows, n, K). The even part of a game has no effect on φ.
    odd: Floats
    #: g(all) − g(∅), shape (rows, 1, K).
    gain: Floats
    #: From `Design.weights`, shape (rows, n, 1).
    weights: Floats
    undrawn: Floats

    @property
    def places(self) -> tuple[Ints, Ints]:
        """The index that takes these rows' players, in seat order, from an array by row and player."""
        return self.rows[:, None], self.seats

    def of_rows(self, chosen: Ints) -> "Pairs":
        return Pairs(*(getattr(self, each.name)[chosen] for each in fields(self)))

    @cached_property
    def share(self) -> Floats:
        """k/d, shape (rows, n, 1)."""
        players = self.halves.shape[2]
        share: Floats = self.halves @ np.full((players, 1), 1 / players)
        return share

    def misfit(self, values: Floats) -> Floats:
        """What an additive game with these efficient values, shape (rows, d, K), leaves unexplained."""
        return np.asarray(self.odd + self.gain / 2 - self.halves @ values)

    def shapley(self, misfit: Floats) -> Floats:
        """The sample's estimate of the formula above for a game with no gain, shape (rows, d, K)."""
        sums = self.halves.swapaxes(1, 2) @ (self.weights * misfit)
        centred: Floats = sums - sums.mean(axis=1, keepdims=True)
        return centred

    def spread(self, misfit: Floats, power: int) -> Floats:
        """Σ of an even power of each pair's part in the error of `shapley`. Power 2 gives its variance."""
        parts = (self.undrawn * (self.weights * misfit) ** 2) ** (power // 2)
        present, absent = ((1 - self.share) ** 2) ** (power // 2), (self.share**2) ** (power // 2)
        sums: Floats = (
            self.halves.swapaxes(1, 2) @ ((present - absent) * parts) + absent.swapaxes(1, 2) @ parts
        )
        return np.maximum(sums, 0)


def fair_share(needs: Floats, total: float) -> int:
    """The highest whole level for which Σ min(need, level) is at most `total`; the top need if all fit."""
    needs = np.sort(needs)
    levels = (total - (np.cumsum(needs) - needs)) / np.arange(len(needs), 0, -1)
    short = levels < needs
    return int(levels[short.argmax()] if short.any() else needs[-1])


@lru_cache(maxsize=256)
def _populations(players: int) -> Floats:
    """How many pairs each stratum has."""
    sizes = range(1, players // 2 + 1)
    return np.array([min(math.comb(players - (2 * k == players), k), COUNTLESS) for k in sizes], dtype=float)


def _unranked(ranks: Ints, players: int, size: int) -> Bools:
    """Coalitions from their places in the combinatorial number system.

    Those without the last player come first, which gives the pairs of equal halves one name each.
    """
    coalitions = np.zeros((len(ranks), players), dtype=bool)
    for remaining in range(size, 0, -1):
        counts = _binomials(players, remaining)
        member = counts.searchsorted(ranks, side="right") - 1
        coalitions[np.arange(len(ranks)), member] = True
        ranks = ranks - counts[member]
    return coalitions


@lru_cache(maxsize=1024)
def _binomials(players: int, size: int) -> Ints:
    return np.array([math.comb(among, size) for among in range(players)])
