"""The models that the presets prescribe, each in place of the general model of the same key."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures

from ..explainers.arrays import Floats, Ints
from .estimators import calibrated_svc
from .quick import QuickForestClassifier
from .trained import Classifier


@dataclass(frozen=True)
class Preset:
    note: str
    #: Given the training rows' class positions.
    estimator: Callable[[Ints], Any]

    def train(self, table: pd.DataFrame, labels: "pd.Series[Any]") -> Classifier:
        model = Classifier(sorted(labels.unique()))
        targets = model.targets(labels)
        model.fit(self.estimator(targets), _unscaled, table, targets)
        model.note = self.note
        return model


def _unscaled(table: pd.DataFrame) -> Floats:
    return table.to_numpy(dtype=float)


#: By dataset key and model key.
PRESETS = {
    ("sine", "forest"): Preset("A forest of 10 trees.", lambda _: QuickForestClassifier(10, random_state=0)),
    ("wiggly", "forest"): Preset("A forest of 5 trees.", lambda _: QuickForestClassifier(5, random_state=0)),
    ("blobs", "polynomial"): Preset(
        "Degree 5, unscaled, stopped at 100 iterations.",
        lambda _: make_pipeline(PolynomialFeatures(5), LogisticRegression(max_iter=100)),
    ),
    ("moons", "svm"): Preset("", lambda classes: calibrated_svc(classes, penalty=1)),
}
