"""The weighted ridge regression at the heart of LIME, and how far it can be trusted.

    g = argmin Σ π(z)·(f(z) − g(z′))² + α·‖w‖²,   g(z′) = intercept + w·z′

A run of samples enters only through its *moments*: Σ π·v·vᵀ with v = (1, z′, f(z)), shape
(features + 2, features + 2). Moments add, so one pass over the samples yields the fit as samples
arrive, the fit to all, and the fits that each leave one block out.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.special import ndtri, stdtrit

from ..arrays import Floats, Ints
from .neighbourhood import Neighbourhood
from .settings import FitSettings

#: A 95% interval is a weight ± this many standard errors.
Z95 = float(ndtri(0.975))
_FIRST_COUNTS = np.array([4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192, 256, 384])


@dataclass(frozen=True, eq=False)
class Line:
    """The surrogate as fitted to the first `samples` samples."""

    samples: int
    intercept: float
    weights: Floats


@dataclass(frozen=True, kw_only=True, eq=False)
class Surrogate:
    width: float
    intercept: float
    weights: Floats
    stderr: Floats
    #: The features that may have a weight, best first when they were selected.
    kept: Ints
    #: Weighted R², each block of samples scored by a fit to the others.
    r2: float
    #: (Σπ)² / Σπ²: how many equally weighted samples these are worth.
    effective_samples: float
    #: The fit as samples were added, if asked for; the last is the surrogate itself.
    path: tuple[Line, ...]

    def predict(self, design: Floats) -> Floats:
        return self.intercept + design @ self.weights


def fit_surrogate(near: Neighbourhood, settings: FitSettings, *, path: bool = False) -> Surrogate:
    width = near.width(settings.kernel_width)
    proximity, ridge = _relative_proximity(near.distances, width, settings.ridge)
    varied = np.flatnonzero(np.ptp(near.design, axis=0) > 0)
    ends = near.block_ends
    counts = np.union1d(_FIRST_COUNTS[ends[0] > _FIRST_COUNTS], ends) if path else ends
    moments, centre = _moments(near, varied, proximity, counts)
    blocks = np.add.reduceat(moments, np.searchsorted(counts, [0, *ends[:-1]], side="right"))

    chosen = _select(blocks.sum(axis=0), ridge, settings.max_features)
    kept, columns = varied[chosen], np.r_[0, chosen + 1, -1]
    if len(kept) < len(varied):
        moments, blocks = (each[:, columns[:, None], columns] for each in (moments, blocks))
        centre = centre[columns]

    def spread_out(values: Floats) -> Floats:
        by_feature = np.zeros(near.design.shape[1])
        by_feature[kept] = values
        return by_feature

    so_far = moments.cumsum(axis=0) if path else moments.sum(axis=0, keepdims=True)
    fits = _solve(so_far, ridge)
    lines = [
        Line(int(count), float(fit[0] + centre[-1] - centre[1:-1] @ fit[1:]), spread_out(fit[1:]))
        for count, fit in zip(counts[-len(fits) :], fits, strict=True)
    ]
    stderr, r2 = _leave_blocks_out(blocks, ridge)
    return Surrogate(
        width=width,
        intercept=lines[-1].intercept,
        weights=lines[-1].weights,
        stderr=spread_out(stderr),
        kept=kept,
        r2=r2,
        effective_samples=float(proximity.sum() ** 2 / (proximity @ proximity)),
        path=tuple(lines) if path else (),
    )


def _relative_proximity(distances: Floats, width: float, ridge: float) -> tuple[Floats, float]:
    """π and α, both divided by the largest π: the same fit, but a narrow kernel cannot underflow to 0."""
    exponent = np.square(distances / width)
    least = float(exponent.min())
    return np.exp(-np.minimum(exponent - least, 200)), ridge * float(np.exp(min(least, 200)))


def _moments(near: Neighbourhood, varied: Ints, proximity: Floats, ends: Ints) -> tuple[Floats, Floats]:
    """The moments of each run of samples, about the weighted mean (also returned) so as to lose no digits."""
    rows = np.vstack([np.ones(len(proximity)), near.design.T[varied], near.answers - near.answers[0]])
    centre = rows @ proximity / proximity.sum()
    rows[1:] -= centre[1:, None]
    rows *= np.sqrt(proximity)
    centre[-1] += near.answers[0]
    runs = (rows[:, start:end] for start, end in pairwise([0, *ends]))
    return np.stack([run @ run.T for run in runs]), centre


def _normal_equations(moments: Floats, ridge: float) -> Floats:
    """Weighted covariances of (z′, f) with α on the features' diagonal; the intercept goes unpenalised."""
    sums = moments[..., 0, 1:]
    scatter: Floats = moments[..., 1:, 1:] - sums[..., :, None] * sums[..., None, :] / moments[..., :1, :1]
    diagonal = np.arange(scatter.shape[-1] - 1)
    # A trace of ridge keeps α = 0 solvable when there are fewer samples than features.
    scatter[..., diagonal, diagonal] += ridge + 1e-12 * moments[..., diagonal + 1, diagonal + 1] + 1e-200
    return scatter


def _solve(moments: Floats, ridge: float) -> Floats:
    """(intercept, weights…) for each of a stack of moments."""
    scatter = _normal_equations(moments, ridge)
    weights = np.linalg.solve(scatter[:, :-1, :-1], scatter[:, :-1, -1:])[..., 0]
    intercept = (moments[:, 0, -1] - (moments[:, 0, 1:-1] * weights).sum(axis=1)) / moments[:, 0, 0]
    return np.column_stack([intercept, weights])


def _select(moments: Floats, ridge: float, most: int | None) -> Ints:
    """Forward selection: again and again, take the feature that lowers the loss most."""
    features = len(moments) - 2
    if most is None or most >= features:
        return np.arange(features)
    scatter = _normal_equations(moments, ridge)
    chosen: list[int] = []
    for _ in range(most):
        gain = np.square(scatter[:-1, -1]) / np.maximum(scatter.diagonal()[:-1], 1e-200)
        gain[chosen] = -1
        best = int(gain.argmax())
        chosen.append(best)
        scatter -= np.outer(scatter[best], scatter[best] / max(scatter[best, best], 1e-200))
    return np.array(chosen)


def _leave_blocks_out(blocks: Floats, ridge: float) -> tuple[Floats, float]:
    """Jackknife standard errors and held-out R².

    Sobol points are not independent, so the regression's own formula would be wrong; scrambles are.
    With so few of them the errors are widened by Student's t, so that ± 1.96 of them covers 95%.
    """
    count = len(blocks)
    others = np.tensordot(1 - np.eye(count), blocks, axes=1)
    fits = _solve(others, ridge * (count - 1) / count)
    stderr = np.sqrt((count - 1) * fits[:, 1:].var(axis=0)) * stdtrit(count - 1, 0.975) / Z95
    residual = np.column_stack([fits, -np.ones(count)])
    error = float((residual[:, None] @ blocks @ residual[..., None]).sum())
    variation = float(blocks[:, -1, -1].sum())
    return stderr, min(1.0, 1 - error / variation) if variation > 0 else 1.0
