"""Adding up background rows' Shapley values, and their errors."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri, stdtrit

from ..arrays import Floats
from .game import Game

#: Values whose variance is under this share of their mean square have no kurtosis to measure.
ALIKE = 1e-6


@dataclass(frozen=True)
class Tally:
    """Some rows' part of φ. Each field has shape (M, K), unless it says otherwise."""

    values: Floats
    #: Σ e² and Σ e⁴ over the pairs, where e is a pair's part in the error.
    variance: Floats
    fourths: Floats
    #: The weighted sum of the rows' squared values, less their noise.
    squares: Floats
    #: The weighted sums of the rows' values to the powers 2, 3 and 4. Shape (3, M, K).
    powers: Floats

    @classmethod
    def zero(cls, game: Game) -> "Tally":
        return cls.of(np.zeros(0), *np.zeros((3, 0, len(game.players), len(game.full))))

    @classmethod
    def of(cls, weights: Floats, values: Floats, variance: Floats, fourths: Floats) -> "Tally":
        """From the rows' own figures, each of shape (rows, M, K)."""
        squares = values**2
        return cls(
            np.tensordot(weights, values, 1),
            np.tensordot(weights**2, variance, 1),
            np.tensordot(weights**4, fourths, 1),
            np.tensordot(weights, squares - variance, 1),
            np.array([np.tensordot(weights, squares * each, 1) for each in (np.ones(1), values, squares)]),
        )

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(*map(np.add, vars(self).values(), vars(other).values()))

    def __mul__(self, share: float) -> "Tally":
        return Tally(
            self.values * share,
            self.variance * share**2,
            self.fourths * share**4,
            self.squares * share,
            self.powers * share,
        )

    @property
    def stderr(self) -> Floats:
        """Widened by Student's t where few pairs carry the variance, so that ±1.96 is always the 95% band."""
        carriers = self.variance**2 / np.where(self.fourths > 0, self.fourths, 1)
        return widened(np.sqrt(self.variance), carriers)

    def row_spread(self, rows: int) -> Floats:
        """The standard deviation of the rows' own values once all are in, widened where a few carry it."""
        mean, (second, third, fourth) = self.values, self.powers
        central = fourth - 4 * mean * third + 6 * mean**2 * second - 3 * mean**4
        # Where the rows all but agree, the subtractions leave only rounding.
        variance = np.where(second - mean**2 > ALIKE * second, second - mean**2, np.inf)
        excess = np.maximum(central / variance**2 - 3, ALIKE)
        return widened(np.sqrt(np.maximum(self.squares - mean**2, 0)), rows / excess)


def widened(deviation: Floats, carriers: Floats) -> Floats:
    """By Student's t, for a variance that rests on so many terms."""
    return np.asarray(deviation * stdtrit(1 + carriers, 0.975) / ndtri(0.975))
