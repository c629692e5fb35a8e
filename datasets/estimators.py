"""The estimator behind each model key. It takes an encoded matrix, and class positions or standard scores."""

from math import comb
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import GradientBoostingClassifier, GradientBoostingRegressor
from sklearn.linear_model import LogisticRegression, Ridge, RidgeCV
from sklearn.multiclass import OneVsRestClassifier
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from ..explainers.arrays import Floats
from ..explainers.errors import InputError
from ..explainers.models import Task
from .network import Network
from .quick import QuickCalibrated, QuickForestClassifier, QuickForestRegressor, QuickSVC, QuickSVR


def estimator_for(key: str, task: Task, targets: NDArray[Any]) -> Any:
    classifies = task == "classification"
    rows = len(targets)
    # Bigger leaves on bigger tables: they generalise better, and shallower trees answer sooner.
    leaf = max(1 if classifies else min(5, 1 + rows // 50), rows // 2000)
    match key:
        case "linear":
            return LogisticRegression(max_iter=200) if classifies else Ridge()
        case "polynomial":
            last = LogisticRegression(max_iter=100) if classifies else RidgeCV(np.logspace(-2, 3, 6))
            return make_pipeline(Products(), StandardScaler(copy=False), last)
        case "tree":
            tree = DecisionTreeClassifier if classifies else DecisionTreeRegressor
            return tree(max_depth=10 if classifies else 3, min_samples_leaf=leaf, random_state=0)
        case "forest":
            forest = QuickForestClassifier if classifies else QuickForestRegressor
            return forest(100, max_depth=12, min_samples_leaf=leaf, max_features="sqrt", random_state=0)
        case "boosting":
            boosting = GradientBoostingClassifier if classifies else GradientBoostingRegressor
            rate = 0.2 if rows > 5000 else 0.1 if classifies else 0.04
            depth = 4 if classifies or rows > 5000 else 2
            return boosting(learning_rate=rate, max_depth=depth, max_features="sqrt", random_state=0)
        case "svm":
            return calibrated_svc(targets, penalty=3) if classifies else QuickSVR()
        case "neighbours":
            neighbours = KNeighborsClassifier if classifies else KNeighborsRegressor
            return neighbours(int(np.clip(np.sqrt(rows) / 2, 1, 15)))
        case _:
            return Network(int(targets.max()) + 1 if classifies else 0)


def calibrated_svc(classes: NDArray[Any], penalty: float) -> Any:
    """An RBF support vector classifier whose scores a cross-validated sigmoid turns into probabilities."""
    counts = np.bincount(classes)
    if counts.min() < 2:
        raise InputError(
            "A support vector machine needs at least 2 training rows of each class to estimate "
            "probabilities, and one class has only 1. Choose another model."
        )
    svc = QuickSVC(C=penalty, random_state=0)
    folds = min(5, int(counts.min()))
    if len(counts) == 2:
        return QuickCalibrated(svc, cv=folds, ensemble=False)
    return CalibratedClassifierCV(OneVsRestClassifier(svc), cv=folds, ensemble=False)


class Products(BaseEstimator):  # type: ignore[misc]
    """Adds the products of the many-valued columns, up to the highest degree that the rows can support."""

    MOST_COLUMNS = 15
    MOST_TERMS = 140

    def fit(self, inputs: Floats, targets: NDArray[Any]) -> "Products":
        candidates = np.flatnonzero([len(np.unique(column)) > 2 for column in inputs.T])
        # The columns are standardised, so this orders them by their correlation with the target.
        relevance = np.abs((targets - targets.mean()) @ inputs)[candidates]
        self.columns_ = candidates[np.argsort(-relevance, kind="stable")[: self.MOST_COLUMNS]]
        most = min(self.MOST_TERMS, len(inputs) // 4)
        degree = max((d for d in (3, 4, 5) if comb(len(self.columns_) + d, d) <= most), default=2)
        self.products_ = PolynomialFeatures((2, degree), include_bias=False, order="F")
        if len(self.columns_):
            self.products_.fit(inputs[:, self.columns_])
        return self

    def transform(self, inputs: Floats) -> Floats:
        if not len(self.columns_):
            return inputs
        return np.hstack([inputs, self.products_.transform(inputs[:, self.columns_])])
