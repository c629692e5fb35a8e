"""Control variates that take the model's curvature out of the noise, and leave the weights' mean alone.

Most of what a line misses is a bend along one direction S = Σⱼ gⱼ(zⱼ), as a sigmoid's is. Over all possible
samples the missed part is uncorrelated with every feature; in a few thousand it is not, and that is the
noise in the weights. Waves exp(iωS) can follow the bend. A table's features are drawn independently and the
kernel is a product over them, so each wave's true linear part is a product of one-dimensional integrals.
What remains of the waves has no linear part, and can be subtracted from the answers without a model call.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats
from .terms import Term

#: With fewer features, Sobol points alone leave little noise.
MIN_FEATURES = 5
#: With fewer effective samples than this for each feature, S would follow the noise.
SAMPLES_PER_FEATURE = 20
_GRID = (np.arange(512) + 0.5) / 512
#: The waves are the first few multiples of this frequency, per standard deviation of S.
_FREQUENCY = 0.7
_WAVES = 4


@dataclass(frozen=True, eq=False)
class Curvature:
    #: z′ − x′ for the samples, (samples, features), and on each feature's own grid, (features, grid).
    offsets: Floats
    grid_offsets: Floats
    #: exp(iωS), (waves, samples), and each feature's factor of it, (waves, features, grid).
    waves: NDArray[np.complex128]
    grid_waves: NDArray[np.complex128]

    @classmethod
    def of(cls, terms: tuple[Term, ...], codes: Floats, offsets: Floats, answers: Floats) -> "Curvature":
        grid = [term.draw(_GRID) for term in terms]
        levels = np.stack([term.level(column) for term, column in zip(terms, codes.T, strict=True)])
        centre = levels.mean(axis=1, keepdims=True)
        levels -= centre
        slopes = np.linalg.solve(levels @ levels.T + np.eye(len(terms)), levels @ answers)
        direction = slopes @ levels
        scale = _FREQUENCY / (direction.std() or 1.0)
        grid_levels = np.stack([term.level(column) for term, column in zip(terms, grid, strict=True)])
        return cls(
            offsets,
            np.stack([term.encode(column) - term.origin for term, column in zip(terms, grid, strict=True)]),
            _waves(scale * direction),
            _waves(scale * slopes[:, None] * (grid_levels - centre)),
        )

    def controls(self, width: float) -> Floats:
        """Shape (controls, samples). Under the kernel each has mean 0 and no covariance with any feature."""
        exponent = np.square(self.grid_offsets / width)
        chance = np.exp(exponent.min(axis=1, keepdims=True) - exponent)
        chance /= chance.sum(axis=1, keepdims=True)
        mean = (chance * self.grid_offsets).sum(axis=1)
        centred = self.grid_offsets - mean[:, None]
        variance = (chance * centred**2).sum(axis=1)
        factors = self._summed(chance)
        wave_mean = factors.prod(axis=1, keepdims=True)
        covariance = self._summed(chance * centred) * wave_mean / factors
        slopes = covariance / np.where(variance > 1e-20, variance, np.inf)
        at_point = wave_mean - slopes @ mean[:, None]
        return np.asarray(_parts(self.waves - at_point) - _parts(slopes) @ self.offsets.T)

    def _summed(self, weights: Floats) -> NDArray[np.complex128]:
        """Each wave's factors, weighted and summed over each feature's grid: (waves, features)."""
        return np.asarray(np.matmul(self.grid_waves[:, :, None], weights[:, :, None])[..., 0, 0])


def _waves(angle: Floats) -> NDArray[np.complex128]:
    waves = [np.exp(1j * angle)]
    while len(waves) < _WAVES:
        waves.append(waves[-1] * waves[0])
    return np.stack(waves)


def _parts(values: NDArray[np.complex128]) -> Floats:
    return np.vstack([values.real, values.imag])
