"""Samples around the point: a Gaussian centred on it, with the training covariance."""

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

from ..arrays import Floats
from .problem import Problem
from .rule import Rule

#: The bits of a float64 that a float32 has too.
SINGLE_PRECISION = np.int64(-1 << 29)


class Gaussian:
    """Whole-number features are rounded.

    Categories, and features where the point is blank, have no "around": they come from a training row.
    """

    def __init__(self, problem: Problem) -> None:
        self._problem, features = problem, problem.schema.features
        numeric = ~np.isnan(problem.point) & [not feature.is_categorical for feature in features]
        self._numeric = np.flatnonzero(numeric)
        self._whole = np.flatnonzero(numeric & [feature.kind == "integer" for feature in features])
        self._root: Floats = problem.run.memo(
            ("covariance root", numeric.tobytes()), lambda: _root(problem.run.reference[:, numeric])
        )

    def draw(self, rng: np.random.Generator, count: int, rule: Rule | None = None) -> Floats:
        """Given a `rule`, fewer fall outside it. Those inside are distributed as they would be without."""
        problem, reference = self._problem, self._problem.run.reference
        offsets: Floats = rng.standard_normal((count, len(self._root))) @ self._root
        if rule is not None and len(self._root):
            offsets = self._confined(offsets, rule, rng)
        if len(self._numeric) == len(problem.point):
            codes = np.empty(offsets.shape, order="F")
        else:
            codes = np.asfortranarray(reference[rng.integers(len(reference), size=count)])
        # The offsets are the same for every point, so a browser is sent them once, in half the bytes.
        offsets = (offsets.view(np.int64) & SINGLE_PRECISION).view(np.float64)
        for index, column in zip(self._numeric, offsets.T, strict=True):
            codes[:, index] = problem.point[index] + column
        codes[:, self._whole] = codes[:, self._whole].round()
        return codes

    def _confined(self, offsets: Floats, rule: Rule, rng: np.random.Generator) -> Floats:
        """Redraw the most confined feature within its bounds; the others follow by regression on it."""
        problem, covariance = self._problem, self._root.T @ self._root
        conditions = [rule.on(problem.schema.features[index].name) for index in self._numeric]
        bounds = np.array([(each.low, each.high) for each in conditions]) - problem.point[self._numeric, None]
        # Rounding brings in values from just outside.
        bounds += np.outer(np.isin(self._numeric, self._whole), (-1, 1))
        spread = np.sqrt(covariance.diagonal())
        shares = ndtr(bounds / np.where(spread > 0, spread, 1)[:, None])
        at = int(np.where(spread > 0, shares[:, 1] - shares[:, 0], 1).argmin())
        if not spread[at]:
            return offsets
        redrawn = spread[at] * ndtri(rng.uniform(shares[at, 0], shares[at, 1], len(offsets)))
        return np.asarray(offsets + np.outer(redrawn - offsets[:, at], covariance[at] / covariance[at, at]))


def _root(values: Floats) -> Floats:
    """R with RᵀR the covariance of the columns."""
    # Pair by pair, so that blanks cost no other value; 0 where fewer than two rows have both.
    covariance = np.nan_to_num(pd.DataFrame(values).cov(min_periods=2).to_numpy())
    # Factored as a correlation, or a column of tiny values would drown in the rounding of a large one.
    spread = np.sqrt(covariance.diagonal())
    scale = np.where(spread > 0, spread, 1)
    variances, directions = np.linalg.eigh(covariance / np.outer(scale, scale))
    return np.asarray((directions * np.sqrt(variances.clip(0))).T * spread)
