"""Evenly spread random numbers, in independent blocks whose disagreement measures the error."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats, Ints

#: Fewer, larger scrambles give steadier weights but a rougher estimate of their error.
SCRAMBLES = 4
#: The search for good dimensions looks at no more than this many values.
_SEARCH_VALUES = 2**19


def scrambled_points(samples: int, dimensions: int, seed: int) -> tuple[Floats, Ints]:
    """Points strictly inside the unit cube, (samples, dimensions), and the row where each scramble ends."""
    ends = np.arange(1, SCRAMBLES + 1) * samples // SCRAMBLES
    rng = np.random.default_rng(seed)
    bits = (-(-samples // SCRAMBLES) - 1).bit_length()
    cells = _sobol_cells(bits, dimensions)
    points = rng.uniform(1e-9, 1 - 1e-9, (dimensions, samples))
    for block in np.split(points, ends[:-1], axis=1):
        # Flipping binary digits (a digital shift) keeps the points even, and makes each of them uniform.
        flips = rng.integers(2**bits, size=(dimensions, 1), dtype=np.int32)
        block += cells[rng.permutation(dimensions), : block.shape[1]] ^ flips
    points /= 2**bits
    return points.T, ends


@lru_cache(8)
def _sobol_cells(bits: int, dimensions: int) -> NDArray[np.int32]:
    """For each dimension, which of 2**bits equal cells each of the first 2**bits Sobol points lies in."""
    # scipy.stats would double the time that `import whybox` takes.
    from scipy.stats import qmc

    offered = max(dimensions, min(_SEARCH_VALUES >> bits, 16 * dimensions))
    points = qmc.Sobol(offered, scramble=False).random_base2(bits)
    cells = np.ascontiguousarray(points.T * 2**bits, dtype=np.int32)
    return cells[_most_even(cells, bits, dimensions)] if offered > dimensions else cells


def _most_even(cells: NDArray[np.int32], bits: int, count: int) -> list[int]:
    """Choose dimensions that are even together, as Sobol's first thirty are not in a thousand points.

    Each in turn minimises Σ over points of Π over dimensions of (1 + γ·ω), a weighted count of the
    patterns of binary digits that the points confuse with a constant. Leading digits count most.
    """
    gamma, importance = 0.04, 0.4 ** np.arange(bits)
    importance /= importance.sum()
    by_leading_zeros = np.r_[0, importance.cumsum()] - np.r_[importance, 0]
    omega = by_leading_zeros[bits - np.frexp(cells)[1]]
    product = np.ones(cells.shape[1])
    chosen: list[int] = []
    for _ in range(count):
        # Rounded, so that every machine breaks ties alike.
        confusion = (omega @ (product / product.sum())).round(10)
        confusion[chosen] = np.inf
        chosen.append(int(confusion.argmin()))
        product *= 1 + gamma * omega[chosen[-1]]
    return chosen
