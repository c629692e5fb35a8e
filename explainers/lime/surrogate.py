"""The weighted ridge regression at the heart of LIME, and how far it can be trusted.

    g = argmin Σ π(z)·(f(z) − g(z′))² + α·‖w‖²,   g(z′) = intercept + w·z′

A run of samples enters only through its *moments*: Σ π·v·vᵀ with v = (1, z′, f(z)), shape
(features + 2, features + 2). Moments add, so one pass over the samples yields the fit as samples
arrive, the fit to all, and the fits that each leave one block out.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.special import ndtri, stdtrit

from ..arrays import Floats, Ints
from ..progress import report
from .neighbourhood import Neighbourhood
from .settings import FitSettings

#: A 95% interval is a weight ± this many standard errors.
Z95 = float(ndtri(0.975))
_FIRST_COUNTS = np.array([4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192, 256, 384, 512, 768])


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
    #: About what share of the weights the ridge takes off: α / (α + Σπ·(z′ − mean)²), averaged by effect.
    shrinkage: float
    #: How many control variates steadied the weights.
    controls: int
    #: The plain fit as samples were added, if asked for. With no controls the last is the surrogate itself.
    path: tuple[Line, ...]

    def predict(self, design: Floats) -> Floats:
        return np.asarray(self.intercept + design @ self.weights)


def fit_surrogate(near: Neighbourhood, settings: FitSettings, *, path: bool = False) -> Surrogate:
    return fit_at_widths(near, settings, [near.width(settings.kernel_width)], path=path)[0]


def fit_at_widths(
    near: Neighbourhood, settings: FitSettings, widths: Sequence[float], *, path: bool = False
) -> list[Surrogate]:
    """A surrogate for each σ. They are solved as one stack: small systems cost mostly their calls."""
    ends = near.block_ends
    counts = np.union1d(_FIRST_COUNTS[ends[0] > _FIRST_COUNTS], ends) if path else ends
    weighed = [_weigh(near, settings, width, counts) for width in widths]
    plain, steadied = (
        np.stack([each.plain for each in weighed]),
        np.stack([each.steadied for each in weighed]),
    )
    ridge = np.array([each.ridge for each in weighed])[:, None, None]
    finals = _solve(steadied.sum(axis=1, keepdims=True), ridge)[:, 0]
    paths = _solve(plain.cumsum(axis=1), ridge) if path else np.empty((len(weighed), 0))
    firsts = np.searchsorted(counts, [0, *ends[:-1]], side="right")
    blocks, steadied = (np.add.reduceat(each, firsts, axis=1) for each in (plain, steadied))
    stderrs, r2s = _leave_blocks_out(blocks, steadied, ridge)
    surrogates = []
    for width, each, fit, lines, stderr, r2 in zip(widths, weighed, finals, paths, stderrs, r2s, strict=True):
        final = each.line(int(ends[-1]), fit)
        surrogates.append(
            Surrogate(
                width=width,
                intercept=final.intercept,
                weights=final.weights,
                stderr=each.by_feature(stderr),
                kept=each.kept,
                r2=float(r2),
                effective_samples=each.effective_samples,
                shrinkage=each.shrinkage(fit[1:]),
                controls=each.controls,
                path=tuple(map(each.line, counts.tolist(), lines)),
            )
        )
    return surrogates


@dataclass(frozen=True, eq=False)
class _Weighed:
    """The samples under one kernel, reduced to the moments of the features kept."""

    #: For each run of samples: as they are, and with f less what the controls explain of it.
    plain: Floats
    steadied: Floats
    #: The weighted mean of (z′, f), about which the moments are taken.
    centre: Floats
    ridge: float
    kept: Ints
    features: int
    effective_samples: float
    controls: int

    def by_feature(self, values: Floats) -> Floats:
        spread = np.zeros(self.features)
        spread[self.kept] = values
        return spread

    def shrinkage(self, weights: Floats) -> float:
        spread = self.plain.sum(axis=0).diagonal()[1:-1]
        effects = spread * weights**2
        return float(effects @ (self.ridge / (self.ridge + spread + 1e-200)) / (effects.sum() or 1.0))

    def line(self, samples: int, fit: Floats) -> Line:
        intercept = fit[0] + self.centre[-1] - self.centre[:-1] @ fit[1:]
        return Line(samples, float(intercept), self.by_feature(fit[1:]))


def _weigh(near: Neighbourhood, settings: FitSettings, width: float, counts: Ints) -> _Weighed:
    report()
    proximity, ridge = _relative_proximity(near.distances, width, settings.ridge)
    effective = float(proximity.sum() ** 2 / (proximity @ proximity))
    controls = near.controls(width, effective) if settings.control_variates else np.empty((0, len(proximity)))
    moments, centre = _moments(near, controls, proximity, counts)
    kept = near.varied
    plain, steadied = _without_controls(moments, len(kept))
    if settings.max_features is not None and settings.max_features < len(kept):
        chosen = _select(steadied.sum(axis=0), ridge, settings.max_features)
        kept, centre, columns = kept[chosen], centre[np.r_[chosen, -1]], np.r_[0, chosen + 1, -1]
        plain, steadied = (each[:, columns[:, None], columns] for each in (plain, steadied))
    return _Weighed(plain, steadied, centre, ridge, kept, near.design.shape[1], effective, len(controls))


def _relative_proximity(distances: Floats, width: float, ridge: float) -> tuple[Floats, float]:
    """π and α, both divided by the largest π: the same fit, but a narrow kernel cannot underflow to 0."""
    exponent = np.square(distances / width)
    least = float(exponent.min())
    return np.exp(-np.minimum(exponent - least, 200)), ridge * float(np.exp(min(least, 200)))


def _moments(near: Neighbourhood, controls: Floats, proximity: Floats, ends: Ints) -> tuple[Floats, Floats]:
    """The moments of (1, z′, f, controls) in each run of samples, and the weighted mean of (z′, f).

    They are taken about that mean, so as to lose no digits.
    """
    rows = np.concatenate([near.variables, controls])
    centred = rows[1 : len(rows) - len(controls)]
    centre = centred @ proximity / proximity.sum()
    centred -= centre[:, None]
    rows *= np.sqrt(proximity)
    centre[-1] += near.answers[0]
    runs = (rows[:, start:end] for start, end in pairwise([0, *ends.tolist()]))
    return np.array([run @ run.T for run in runs]), centre


def _without_controls(moments: Floats, features: int) -> tuple[Floats, Floats]:
    """The moments of (1, z′, f), and those with f less what the controls explain of it."""
    answer = features + 1
    plain = moments[:, : answer + 1, : answer + 1]
    if plain.shape == moments.shape:
        return plain, plain
    total = moments.sum(axis=0)
    others = np.delete(np.arange(len(total)), answer)
    # The waves overlap, so they need a little ridge of their own.
    penalty = np.where(others > answer, 1e-4 * total[0, 0], 1e-12 * total.diagonal()[others])
    explained = np.linalg.solve(total[others[:, None], others] + np.diag(penalty), total[others, answer])
    change = np.eye(answer + 1, len(total))
    change[answer, answer + 1 :] = -explained[answer:]
    return plain, change @ moments @ change.T


def _normal_equations(moments: Floats, ridge: Floats | float) -> Floats:
    """Weighted covariances of (z′, f) with α on the features' diagonal; the intercept goes unpenalised."""
    sums = moments[..., 0, 1:]
    scatter: Floats = moments[..., 1:, 1:] - sums[..., :, None] * sums[..., None, :] / moments[..., :1, :1]
    diagonal = np.arange(scatter.shape[-1] - 1)
    # A trace of ridge keeps α = 0 solvable when there are fewer samples than features.
    scatter[..., diagonal, diagonal] += ridge + 1e-12 * moments[..., diagonal + 1, diagonal + 1] + 1e-200
    return scatter


def _solve(moments: Floats, ridge: Floats) -> Floats:
    """(intercept, weights…) for each of a stack of moments."""
    scatter = _normal_equations(moments, ridge)
    weights = np.linalg.solve(scatter[..., :-1, :-1], scatter[..., :-1, -1:])[..., 0]
    intercept = (moments[..., 0, -1] - (moments[..., 0, 1:-1] * weights).sum(axis=-1)) / moments[..., 0, 0]
    return np.concatenate([intercept[..., None], weights], axis=-1)


def _select(moments: Floats, ridge: float, most: int) -> Ints:
    """Forward selection: again and again, take the feature that lowers the loss most."""
    scatter = _normal_equations(moments, ridge)
    chosen: list[int] = []
    for _ in range(most):
        gain = np.square(scatter[:-1, -1]) / np.maximum(scatter.diagonal()[:-1], 1e-200)
        gain[chosen] = -1
        best = int(gain.argmax())
        chosen.append(best)
        scatter -= np.outer(scatter[best], scatter[best] / max(scatter[best, best], 1e-200))
    return np.array(chosen)


def _leave_blocks_out(blocks: Floats, steadied: Floats, ridge: Floats) -> tuple[Floats, Floats]:
    """Jackknife standard errors and held-out R², from moments by width and block.

    Sobol points are not independent, so the regression's own formula would be wrong; scrambles are.
    With so few of them the errors are widened by Student's t, so that ± 1.96 of them covers 95%.
    """
    count = blocks.shape[1]
    others = np.einsum("ab,wbij->waij", 1 - np.eye(count), steadied)
    fits = _solve(others, ridge * (count - 1) / count)
    stderr = np.sqrt((count - 1) * fits[..., 1:].var(axis=1)) * stdtrit(count - 1, 0.975) / Z95
    residual = np.concatenate([fits, -np.ones_like(fits[..., :1])], axis=-1)
    error = (residual * np.matmul(blocks, residual[..., None])[..., 0]).sum(axis=(1, 2))
    variation = blocks[..., -1, -1].sum(axis=1)
    unexplained = np.divide(error, variation, out=np.zeros_like(error), where=variation > 0)
    return stderr, np.minimum(1.0, 1 - unexplained)
