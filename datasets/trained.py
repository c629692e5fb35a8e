"""A fitted estimator behind its encoder: it takes raw rows and answers in the labels' own terms."""

import warnings
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..explainers.arrays import Floats, Ints
from ..explainers.errors import InputError, require_columns
from ..explainers.features import Feature
from .encoding import class_positions
from .threads import one_core


class _TableModel:
    #: What a user should know of how it was trained, or "".
    note = ""

    def fit(
        self,
        estimator: Any,
        encoder: Callable[[pd.DataFrame], Floats],
        table: pd.DataFrame,
        targets: NDArray[Any],
    ) -> None:
        from sklearn.exceptions import ConvergenceWarning

        self.feature_names_in_ = table.columns.to_numpy(dtype=object)
        self._encoder = encoder
        # The cap on iterations is what bounds the training time; the held-out score shows what it cost.
        with one_core(estimator), warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            self.estimator = estimator.fit(encoder(table), targets)

    def _ask(self, method: Callable[[Floats], Any], rows: pd.DataFrame) -> Floats:
        names = self.feature_names_in_.tolist()
        if rows.columns.tolist() != names:
            require_columns(rows.columns.tolist(), names, "The model needs")
            rows = rows[names]
        with one_core(self.estimator):
            return np.asarray(method(self._encoder(rows)), dtype=float)


class Classifier(_TableModel):
    """Its estimator sees positions in `classes_`, so that a label can be of any type."""

    def __init__(self, classes: Sequence[Any]) -> None:
        self.classes_ = np.array(classes, dtype=object)

    def targets(self, labels: "pd.Series[Any]") -> Ints:
        return class_positions(labels, self.classes_)

    def predict_proba(self, rows: pd.DataFrame) -> Floats:
        return self._ask(self.estimator.predict_proba, rows)

    def predict(self, rows: pd.DataFrame) -> NDArray[Any]:
        return np.asarray(self.classes_[self.predict_proba(rows).argmax(axis=1)])


class Regressor(_TableModel):
    """Its estimator sees standardised labels, so that one set of settings suits any unit."""

    def __init__(self, labels: "pd.Series[Any]") -> None:
        values = quantities(labels)
        self._centre = float(values.mean())
        self._scale = float(values.std()) if np.ptp(values) else 1.0

    def targets(self, labels: "pd.Series[Any]") -> Floats:
        return (quantities(labels) - self._centre) / self._scale

    def predict(self, rows: pd.DataFrame) -> Floats:
        return self._ask(self.estimator.predict, rows) * self._scale + self._centre


Trained = Classifier | Regressor


def quantities(labels: "pd.Series[Any]") -> Floats:
    try:
        return Feature(str(labels.name), "numeric").encode(labels)
    except InputError as error:
        raise InputError(f"Regression needs a target of finite numbers. {error}") from error
