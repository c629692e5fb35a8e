"""From the pairs that rows have played to those rows' Shapley values, with variances."""

import numpy as np

from ..arrays import Bools, Floats


def fit_rows(
    halves: Bools, odd: Floats, gain: Floats, weights: Floats, undrawn: Floats
) -> tuple[Floats, Floats]:
    """A weighted regression per row, with efficiency exact, plus the mean of what it fails to predict."""
    _, pairs, players = halves.shape
    share = halves.mean(axis=2, keepdims=True)
    root = np.sqrt(weights)[..., None]
    inputs = (halves - share) * root
    targets = (odd - (share - 0.5) * gain[:, None]) * root
    ridge = 1e-12 if pairs >= 2 * players else 1.0
    smoother = np.linalg.solve(inputs.mT @ inputs + ridge * np.eye(players) + 1 / players, inputs.mT)
    fitted = smoother @ targets
    residuals = targets - inputs @ fitted
    left_out = residuals / np.maximum(1 - (inputs * smoother.mT).sum(axis=2, keepdims=True), 1e-6)
    undrawn = undrawn[..., None]
    values = fitted + inputs.mT @ (undrawn * left_out + (1 - undrawn) * residuals)
    return gain[:, None] / players + values, (inputs**2).mT @ (undrawn * left_out**2)
