"""The models that bench_shapley.py explains, and their true Shapley values."""

import math
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import shap
from sklearn.datasets import load_breast_cancer, load_wine, make_classification
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import train_test_split
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import whybox

MODELS = ("forest", "boosting", "network")
WIDTHS = (13, 30, 100)
BACKGROUND_ROWS = 100
#: The network has no exact method but enumeration, which this many rows cover at 13 features. Beyond, its
#: truth is whybox's estimate from as many, on a seed of its own: that error counts against every explainer.
REFERENCE_BUDGET = 2_000_000


@dataclass
class Case:
    kind: str
    model: object
    #: Rows in, one number each out. Every explainer is given this same function.
    predict: Callable
    background: np.ndarray
    points: np.ndarray

    @property
    def width(self):
        return self.background.shape[1]

    def truth(self, point):
        """The true values, and the seconds that TreeSHAP took (None for the network)."""
        if self.kind == "network":
            box = whybox.BlackBox(self.predict, self.background)
            return whybox.shapley_values(
                box, point, budget=REFERENCE_BUDGET, seed=999
            ).values.to_numpy(), None
        start = time.process_time()
        explainer = shap.TreeExplainer(self.model, self.background, feature_perturbation="interventional")
        # shap rounds each split to the nearest single, which can move it past a value. Round down instead.
        splits = explainer.model.thresholds
        single = splits.astype(np.float32)
        splits[:] = np.where(single > splits, np.nextafter(single, np.float32(-np.inf)), single)
        values = explainer.shap_values(point[None])[0]
        return values[:, 1] if values.ndim == 2 else values, time.process_time() - start

    def by_definition(self, point):
        """Shapley's sum over every coalition, written out with none of whybox's code."""
        numbers, players = np.arange(2**self.width), np.arange(self.width)
        members = (numbers[:, None] >> players) % 2 == 1
        worth = np.mean([self.predict(np.where(members, point, row)) for row in self.background], axis=0)
        weights = np.array([1 / (self.width * math.comb(self.width - 1, size)) for size in players])
        values = []
        for player in players:
            without = numbers[~members[:, player]]
            values.append(
                weights[members[without].sum(axis=1)] @ (worth[without + 2**player] - worth[without])
            )
        return np.array(values)


def make_case(kind, width):
    """The forest's and the network's probability; the boosted trees' log-odds, where TreeSHAP is exact."""
    table, labels = _data(width)
    # Single precision, so that TreeSHAP and the model put a value on the same side of every split.
    table = table.astype(np.float32).astype(float)
    train, test, labels, _ = train_test_split(table, labels, test_size=0.25, random_state=0)
    model = {
        "forest": RandomForestClassifier(100, random_state=0),
        "boosting": HistGradientBoostingClassifier(random_state=0),
        "network": make_pipeline(StandardScaler(), MLPClassifier((64, 32), max_iter=300, random_state=0)),
    }[kind]
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        model.fit(train, labels)
    predict = model.decision_function if kind == "boosting" else lambda rows: model.predict_proba(rows)[:, 1]
    return Case(kind, model, predict, train[:BACKGROUND_ROWS], test)


def _data(width):
    if width == 13:
        table, cultivar = load_wine(return_X_y=True)
        return table, cultivar == 1
    if width == 30:
        return load_breast_cancer(return_X_y=True)
    return make_classification(1500, width, n_informative=20, n_redundant=10, random_state=0)
