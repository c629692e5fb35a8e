"""A scikit-learn forest's answers, without the milliseconds that each call spends dispatching its trees."""

import sys
from typing import Any

import numpy as np

from .arrays import Floats, Table

_KINDS = ("RandomForestClassifier", "RandomForestRegressor", "ExtraTreesClassifier", "ExtraTreesRegressor")


def is_plain_forest(model: Any) -> bool:
    """Fitted, for one target, on one core, and not a subclass, which might answer otherwise."""
    ensemble = sys.modules.get("sklearn.ensemble")
    is_forest = ensemble is not None and type(model) in [getattr(ensemble, kind) for kind in _KINDS]
    return is_forest and getattr(model, "n_outputs_", 0) == 1 and model.n_jobs in (None, 1)


def mean_leaf(forest: Any, rows: Table) -> Floats:
    """What `predict_proba` gives; for a regression, what `predict` gives."""
    inputs = np.ascontiguousarray(rows, dtype=np.float32)
    # A tree does not check this, and would read past the end of a row.
    if inputs.shape[1] != forest.n_features_in_:
        raise ValueError(f"the data has {inputs.shape[1]} features, but it expects {forest.n_features_in_}")
    total = sum(each.tree_.predict(inputs) for each in forest.estimators_)
    mean: Floats = np.asarray(total / len(forest.estimators_))
    return mean.reshape(len(inputs), -1) if hasattr(forest, "classes_") else mean.reshape(-1)
