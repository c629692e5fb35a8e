"""Samples around the point: a Gaussian at it with the training covariance, cut off where the data ends."""

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

from ..arrays import Floats
from .problem import Problem
from .rule import Rule

#: The bits of a float64 that a float32 has too.
SINGLE_PRECISION = np.int64(-1 << 29)
#: Where this share of a column lies at one end, as zeros often do, the tail beyond lands on that value.
HEAP = 0.05


class Gaussian:
    """A feature's tails are cut off by rescaling its quantiles, so the features still move together.

    Its values then go to the nearest that the column can hold. Categories, and features where the point is
    blank, have no "around": they come from a training row.
    """

    def __init__(self, problem: Problem) -> None:
        self._problem, features = problem, problem.schema.features
        numeric = ~np.isnan(problem.point) & [not feature.is_categorical for feature in features]
        self._numeric: list[int] = np.flatnonzero(numeric).tolist()
        root: Floats = problem.run.memo(
            ("covariance root", numeric.tobytes()), lambda: _root(problem.run.reference[:, numeric])
        )
        self._spread = np.sqrt((root**2).sum(axis=0))
        #: Of the correlation.
        self._root = root / np.where(self._spread > 0, self._spread, 1)
        #: The quantiles of the whole Gaussian between which each feature is drawn.
        self._first, self._last = self._quantiles([self._ends(index) for index in self._numeric]).T

    def draw(self, rng: np.random.Generator, count: int, rule: Rule | None = None) -> Floats:
        """Given a `rule`, fewer fall outside it. Those inside are distributed as they would be without."""
        problem, reference = self._problem, self._problem.run.reference
        normal: Floats = rng.standard_normal((count, len(self._root))) @ self._root
        if rule is not None and len(self._root):
            normal = self._confined(normal, rule, rng)
        if len(self._numeric) == len(problem.point):
            codes = np.empty(normal.shape, order="F")
        else:
            codes = np.asfortranarray(reference[rng.integers(len(reference), size=count)])
        offsets = self._spread * _deviate(self._first + ndtr(normal) * (self._last - self._first))
        # So that a browser is sent them in half the bytes.
        offsets = (offsets.view(np.int64) & SINGLE_PRECISION).view(np.float64)
        for index, column in zip(self._numeric, offsets.T, strict=True):
            codes[:, index] = problem.nearest(index, problem.point[index] + column)
        return codes

    def _ends(self, index: int) -> tuple[float, float]:
        """Where a feature's tails are cut off: never at a heap, nor between the data and the point."""
        values, own = self._problem.present(index), self._problem.point[index]
        if not len(values):
            return -np.inf, np.inf
        heap, room = min(max(int(HEAP * len(values)), 1), len(values) - 1), self._step(index) / 2
        low = values[0] - room if own >= values[0] != values[heap] else -np.inf
        return low, values[-1] + room if own <= values[-1] != values[-1 - heap] else np.inf

    def _step(self, index: int) -> float:
        return float(self._problem.run.domain(index).whole)

    def _sources(self, index: int, rule: Rule) -> tuple[float, float]:
        """A range that holds every draw whose nearest value meets the rule."""
        problem, feature = self._problem, self._problem.schema.features[index]
        domain, (low, high) = problem.run.domain(index), rule.on(feature.name).codes(feature)
        reach = self._step(index) if domain.levels is None else np.diff(domain.levels).max()
        low = min(low, domain.high) - reach if low >= domain.low else -np.inf
        high = max(high, domain.low) + reach if high < domain.high else np.inf
        return low, high

    def _quantiles(self, ranges: list[tuple[float, float]]) -> Floats:
        offsets = np.reshape(ranges, (-1, 2)) - self._problem.point[self._numeric, None]
        varies = self._spread[:, None] > 0
        return np.where(varies, ndtr(offsets / np.where(varies, self._spread[:, None], 1)), (0, 1))

    def _confined(self, normal: Floats, rule: Rule, rng: np.random.Generator) -> Floats:
        """Redraw the most confined feature within its bounds; the others follow by regression on it."""
        quantiles = self._quantiles([self._sources(index, rule) for index in self._numeric])
        low, high = ((quantiles.T - self._first) / (self._last - self._first)).clip(0, 1)
        at = int((high - low).argmin())
        redrawn = _deviate(rng.uniform(low[at], high[at], len(normal)))
        return np.asarray(normal + np.outer(redrawn - normal[:, at], self._root[:, at] @ self._root))


def _deviate(quantiles: Floats) -> Floats:
    """Finite even for a quantile that was rounded to 0 or 1."""
    return np.asarray(ndtri(quantiles).clip(-40, 40))


def _root(values: Floats) -> Floats:
    """R with RᵀR the covariance of the columns."""
    # Pair by pair, so that blanks cost no other value; 0 where fewer than two rows have both.
    covariance = np.nan_to_num(pd.DataFrame(values).cov(min_periods=2).to_numpy())
    # Factored as a correlation, or a column of tiny values would drown in the rounding of a large one.
    spread = np.sqrt(covariance.diagonal())
    scale = np.where(spread > 0, spread, 1)
    variances, directions = np.linalg.eigh(covariance / np.outer(scale, scale))
    return np.asarray((directions * np.sqrt(variances.clip(0))).T * spread)
