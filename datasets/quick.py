"""scikit-learn's forests and RBF support vector machines, giving the same answers several times sooner.

A forest spends milliseconds of each call dispatching its trees as jobs, and libsvm works out the kernel one
pair of rows at a time. Explainers make many calls and send many rows, so both matter here.
"""

from typing import Any

import numpy as np
from scipy.special import expit
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.svm import SVC, SVR

from ..explainers.arrays import Floats
from ..explainers.forests import mean_leaf

#: Kernel values worked out at once: few enough to stay in the processor's cache.
KERNEL_BLOCK = 65_536


class QuickForestClassifier(RandomForestClassifier):  # type: ignore[misc]
    def predict_proba(self, inputs: Floats) -> Floats:
        return np.asarray(mean_leaf(self, inputs))


class QuickForestRegressor(RandomForestRegressor):  # type: ignore[misc]
    def predict(self, inputs: Floats) -> Floats:
        return np.asarray(mean_leaf(self, inputs))


class QuickSVC(SVC):  # type: ignore[misc]
    """For two classes."""

    def decision_function(self, inputs: Floats) -> Floats:
        return _kernel_sum(self, inputs)


class QuickCalibrated(CalibratedClassifierCV):  # type: ignore[misc]
    """For two classes, a sigmoid and `ensemble=False`. Checking its input is most of a call's time."""

    def predict_proba(self, inputs: Floats) -> Floats:
        (fitted,) = self.calibrated_classifiers_
        sigmoid = fitted.calibrators[0]
        positive = expit(-(sigmoid.a_ * fitted.estimator.decision_function(inputs) + sigmoid.b_))
        return np.column_stack([1 - positive, positive])


class QuickSVR(SVR):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        # SVR takes no seed, yet without one its fit draws from NumPy's global generator.
        self.random_state = 0

    def predict(self, inputs: Floats) -> Floats:
        return _kernel_sum(self, inputs)


def _kernel_sum(svm: Any, inputs: Floats) -> Floats:
    """b + Σ αᵢ·exp(−γ‖x − sᵢ‖²), with the exponent as one product: (x, ‖x‖², 1) · γ(2sᵢ, −1, −‖sᵢ‖²)."""
    support = svm.support_vectors_
    right = svm._gamma * np.vstack([2 * support.T, -np.ones(len(support)), -(support**2).sum(axis=1)])
    left = np.column_stack([inputs, np.einsum("ij,ij->i", inputs, inputs), np.ones(len(inputs))])
    sums = np.full(len(inputs), svm.intercept_[0])
    step = max(1, KERNEL_BLOCK // max(1, len(support)))
    for start in range(0, len(inputs), step):
        exponents = left[start : start + step] @ right
        sums[start : start + step] += np.exp(exponents, out=exponents) @ svm.dual_coef_[0]
    return sums
