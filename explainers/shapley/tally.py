"""Adding up background rows' Shapley values, and their errors."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri, stdtrit

from ..arrays import Floats
from .game import Game


@dataclass(frozen=True)
class Tally:
    """Some rows' part of φ. Each field has shape (M, K)."""

    values: Floats
    #: Σ e² and Σ e⁴ over the pairs, where e is a pair's part in the error.
    variance: Floats
    fourths: Floats
    #: The weighted sum of the rows' squared values, less their noise.
    squares: Floats

    @classmethod
    def zero(cls, game: Game) -> "Tally":
        return cls(*np.zeros((4, len(game.players), len(game.full))))

    @classmethod
    def of(cls, weights: Floats, values: Floats, variance: Floats, fourths: Floats) -> "Tally":
        """From the rows' own figures, each of shape (rows, M, K)."""
        return cls(
            np.tensordot(weights, values, 1),
            np.tensordot(weights**2, variance, 1),
            np.tensordot(weights**4, fourths, 1),
            np.tensordot(weights, values**2 - variance, 1),
        )

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(*map(np.add, vars(self).values(), vars(other).values()))

    def __mul__(self, share: float) -> "Tally":
        return Tally(
            self.values * share, self.variance * share**2, self.fourths * share**4, self.squares * share
        )

    @property
    def stderr(self) -> Floats:
        """Widened by Student's t where few pairs carry the variance, so that ±1.96 is always the 95% band."""
        carriers = self.variance**2 / np.where(self.fourths > 0, self.fourths, 1)
        stderr: Floats = np.sqrt(self.variance) * stdtrit(1 + carriers, 0.975) / ndtri(0.975)
        return stderr

    @property
    def row_spread(self) -> Floats:
        """The standard deviation of the rows' own values, once all rows are in."""
        return np.sqrt(np.maximum(self.squares - self.values**2, 0))
