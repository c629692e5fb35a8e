"""Evenly spread random numbers, in independent blocks whose disagreement measures the error."""

import numpy as np
from scipy.stats import qmc

from ..arrays import Floats, Ints

SCRAMBLES = 8
_BITS = 20


def scrambled_points(samples: int, dimensions: int, seed: int) -> tuple[Floats, Ints]:
    """Points strictly inside the unit cube, (samples, dimensions), and the row where each scramble ends."""
    ends = np.arange(1, SCRAMBLES + 1) * samples // SCRAMBLES
    rng = np.random.default_rng(seed)
    # Samplers read one column at a time.
    points = np.empty((samples, dimensions), order="F")
    for block in np.split(points, ends[:-1]):
        sobol = qmc.Sobol(dimensions, bits=_BITS, rng=rng)
        block[:] = sobol.random_base2((len(block) - 1).bit_length())[: len(block)]
    points += 0.5**_BITS / 2
    return points, ends
