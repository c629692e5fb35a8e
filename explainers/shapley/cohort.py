"""Background rows that sample alike, kept together so that their work is done in arrays."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..arrays import Bools, Floats, Ints
from .design import Design, Pairs
from .game import pieces
from .surrogate import MOST_EXTRA_TERMS

#: Fits work on pieces this many times smaller than other work: they then stay in the processor's cache.
FIT_THRIFT = 8


@dataclass(eq=False)
class Cohort:
    """Rows in which d players differ. They share a design, each with its players shuffled its own way."""

    #: Positions among the rows that are pooled together.
    rows: Ints
    #: The player in each column of the design, shape (rows, d).
    seats: Ints
    offsets: Ints
    design: Design
    #: g(all) − g(∅), shape (rows, 1, K).
    gain: Floats
    #: (g(z) − g(not z)) / 2, shape (rows, pairs, K). The first `played` pairs are filled in.
    odd: Floats
    played: int = 0

    @classmethod
    def draw(cls, rows: Ints, active: Ints, gain: Floats, pairs: int, rng: np.random.Generator) -> "Cohort":
        differing = active.shape[1]
        design = Design.draw(differing, pairs, rng)
        offsets = rng.integers(differing // 2) + rng.permutation(len(rows))
        odd = np.empty((len(rows), min(pairs, len(design.halves)), gain.shape[1]))
        return cls(rows, rng.permuted(active, axis=1), offsets, design, gain[:, None], odd)

    def coalitions(self, piece: slice, stop: int, players: int) -> Bools:
        """Some rows' next pairs in the game's order of players, shape (rows, pairs, 2, M)."""
        halves = self.design.halves[self.design.positions(self.offsets[piece], self.played, stop)].swapaxes(
            1, 2
        )
        seated = np.zeros((2, len(halves), players, halves.shape[2]), dtype=bool)
        places = np.arange(len(halves))[:, None], self.seats[piece]
        seated[0][places], seated[1][places] = halves, ~halves
        return np.ascontiguousarray(seated.transpose(1, 3, 0, 2))

    def pairs(self) -> Iterator[Pairs]:
        """All that has been played, a few rows at a time."""
        weights, undrawn = self.design.weights(self.played)
        width = self.seats.shape[1] + min(MOST_EXTRA_TERMS, self.played) + self.odd.shape[2]
        for piece in pieces(len(self.rows), FIT_THRIFT * self.played * width):
            positions = self.design.positions(self.offsets[piece], 0, self.played)
            strata = self.design.strata[positions, None]
            yield Pairs(
                self.rows[piece],
                self.seats[piece],
                self.design.halves[positions].astype(float),
                self.odd[piece, : self.played],
                self.gain[piece],
                weights[strata],
                undrawn[strata],
            )
