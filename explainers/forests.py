"""A scikit-learn forest's answers, without the milliseconds that each call spends dispatching its trees."""

import sys
from typing import Any

import numpy as np
import pandas as pd

from .tables import as_array

_KINDS = ("RandomForestClassifier", "RandomForestRegressor", "ExtraTreesClassifier", "ExtraTreesRegressor")


def is_plain_forest(model: Any) -> bool:
    """Fitted, for one target, on one core, and neither subclassed nor patched to answer otherwise."""
    ensemble = sys.modules.get("sklearn.ensemble")
    is_forest = ensemble is not None and type(model) in [getattr(ensemble, kind) for kind in _KINDS]
    is_plain = is_forest and not {"predict", "predict_proba"} & set(vars(model))
    return is_plain and getattr(model, "n_outputs_", 0) == 1 and model.n_jobs in (None, 1)


def mean_leaf(forest: Any, rows: Any) -> Any:
    """What `predict_proba` gives; for a regression, what `predict` gives."""
    is_classifier = hasattr(forest, "classes_")
    values = as_array(rows) if isinstance(rows, pd.DataFrame) else rows
    # A tree checks nothing, so the forest itself answers, or refuses, anything but a full row of numbers.
    if (
        not isinstance(values, np.ndarray)
        or values.shape[1] != forest.n_features_in_
        or values.dtype.kind not in "fiub"
    ):
        return forest.predict_proba(rows) if is_classifier else forest.predict(rows)
    inputs = np.ascontiguousarray(values, dtype=np.float32)
    if not np.isfinite(inputs).all():
        # Raises where this kind of tree takes no blanks.
        forest.estimators_[0].predict(inputs)
    total = sum(each.tree_.predict(inputs) for each in forest.estimators_)
    mean = np.asarray(total) / len(forest.estimators_)
    return mean.reshape(len(inputs), -1) if is_classifier else mean.reshape(-1)
