"""All that the surrogate's fit may know: the one input that tables and images have in common."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Floats, Ints
from .settings import KernelWidth


@dataclass(frozen=True, kw_only=True, eq=False)
class Neighbourhood:
    """Samples z around a point x, with the model's answers."""

    #: The interpretable features z′, shape (samples, features).
    design: Floats
    #: z′ at x itself.
    origin: Floats
    #: D(x, z) for each sample.
    distances: Floats
    #: f(z) for each sample.
    answers: Floats
    #: The samples come in independent blocks, at least two; this is the row where each ends.
    block_ends: Ints
    default_width: float

    @cached_property
    def varied(self) -> Ints:
        """The features that differ between samples. No other can have a weight."""
        return np.flatnonzero(np.ptp(self.design, axis=0) > 0)

    @cached_property
    def variables(self) -> Floats:
        """A row of ones, one for each varied feature, and the answers less the first of them."""
        return np.vstack(
            [np.ones(len(self.answers)), self.design.T[self.varied], self.answers - self.answers[0]]
        )

    @cached_property
    def variation(self) -> float:
        """The range of the answers."""
        return float(np.ptp(self.answers))

    def controls(self, width: float, effective_samples: float) -> Floats:
        """Control variates, (controls, samples): under the kernel, mean 0 and uncorrelated with z′."""
        return np.empty((0, len(self.answers)))

    def width(self, asked: KernelWidth) -> float:
        """The σ that a setting stands for."""
        if asked == "distances":
            return float(self.distances.std()) or self.default_width
        return self.default_width if asked is None else float(asked)

    def proximity(self, width: float) -> Floats:
        """π(z) = exp(−D(x, z)² / σ²)."""
        weights: Floats = np.exp(-np.square(self.distances / width))
        return weights
