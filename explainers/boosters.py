"""XGBoost, LightGBM and CatBoost: what a booster records of its task, its columns and their categories."""

import json
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types

from .errors import InputError, quoted
from .estimator import Call, Estimator, Levels, read_estimator
from .xgboost_levels import xgboost_levels

TITLES = {"xgboost": "XGBoost", "lightgbm": "LightGBM", "catboost": "CatBoost"}


def library_of(model: Any) -> str | None:
    """None for any other model, and for an unfitted booster, which says so itself when it is asked."""
    packages = [kind.__module__.partition(".")[0] for kind in type(model).__mro__]
    library = next((each for each in packages if each in TITLES), None)
    is_fitted = getattr(model, "is_fitted", getattr(model, "__sklearn_is_fitted__", lambda: True))
    return library if library and is_fitted() else None


def read_booster(model: Any, library: str) -> Estimator:
    read = {"xgboost": _read_xgboost, "lightgbm": _read_lightgbm, "catboost": _read_catboost}[library]
    return replace(read(model), name=TITLES[library])


def booster_levels(model: Any, library: str, table: pd.DataFrame) -> Levels:
    """`table` has the booster's columns, in its order."""
    if library == "xgboost":
        return xgboost_levels(model, table)
    if library == "lightgbm":
        return _lightgbm_levels(getattr(model, "booster_", model), table)
    # CatBoost keeps only the hashes of its categories.
    return {table.columns[position]: () for position in model.get_cat_feature_indices()}


def with_levels(library: str, levels: Levels, rows: pd.DataFrame) -> Any:
    """Rows as the booster was fitted on them. A level that it never saw is missing to it."""
    rows = rows.copy(deep=False)
    for name, known in levels.items():
        if library == "catboost":
            # A table that was read from a file may hold whole numbers as floats, which it refuses.
            if rows[name].dtype.kind == "f" and not (rows[name] % 1 != 0).any():
                rows[name] = rows[name].astype(np.int64)
        elif known:
            positions, values = rows[name].factorize()
            code_of = {level: code for code, level in enumerate(known)}
            codes = np.array([*(code_of.get(value, -1) for value in values.tolist()), -1])[positions]
            if library == "xgboost":
                rows[name] = np.where(codes < 0, np.nan, codes)
            else:
                rows[name] = pd.Categorical.from_codes(codes, dtype=pd.CategoricalDtype(list(known)))
    # Given codes, XGBoost does not match categories by their names, which it may have garbled.
    return (
        rows.to_numpy(dtype=float, na_value=np.nan) if library == "xgboost" and any(levels.values()) else rows
    )


def _raw(booster: Any, predict: Call, classes: int | None) -> Estimator:
    """A booster outside its scikit-learn wrapper. Of two classes, `predict` scores only the second."""
    if classes is None:
        return Estimator(booster, "", predict, task="regression")
    return Estimator(booster, "", None, predict, task="classification", labels=range(max(2, classes)))


def _read_xgboost(model: Any) -> Estimator:
    booster = model.get_booster() if hasattr(model, "get_booster") else model
    estimator = _raw_xgboost(booster) if booster is model else read_estimator(model)
    return replace(estimator, columns=booster.feature_names, width=booster.num_features())


def _raw_xgboost(booster: Any) -> Estimator:
    learner = json.loads(booster.save_config())["learner"]
    objective, classes = learner["objective"]["name"], int(learner["learner_model_param"]["num_class"])
    # A file saved by the scikit-learn wrapper predicts as that does: up to where training stopped early.
    best = booster.attr("best_iteration") if booster.attr("scikit_learn") else None
    predict = partial(booster.inplace_predict, iteration_range=(0, int(best) + 1 if best else 0))
    if objective in ("multi:softmax", "binary:logitraw"):
        return _raw(booster, partial(_from_margins, predict), classes)
    targets = int(learner["learner_model_param"].get("num_target", 1))
    estimator = _raw(booster, predict, classes if objective.startswith(("binary:", "multi:")) else None)
    return replace(estimator, labels=[[0, 1]] * targets) if estimator.labels and targets > 1 else estimator


def _from_margins(predict: Any, rows: Any) -> Any:
    from scipy.special import expit, softmax

    margins = predict(rows, predict_type="margin")
    return expit(margins) if margins.ndim == 1 else softmax(margins, axis=1)


def _read_lightgbm(model: Any) -> Estimator:
    booster = getattr(model, "booster_", model)
    if booster is model:
        about = booster.dump_model(num_iteration=1)
        is_classifier = about.get("objective", "").startswith(("binary", "multiclass"))
        estimator = _raw(booster, booster.predict, about["num_class"] if is_classifier else None)
    else:
        estimator = read_estimator(model)
    names = booster.feature_name()
    is_named = names != [f"Column_{position}" for position in range(len(names))]
    return replace(estimator, columns=names if is_named else None, width=len(names))


def _lightgbm_levels(booster: Any, table: pd.DataFrame) -> Levels:
    """LightGBM lists the levels of each column that had the category dtype, without saying which those were.

    It does declare the positions that it splits as categories, but an ordered category is not among them,
    and a column of plain integers may be.
    """
    lists = booster.pandas_categorical or []
    about = booster.dump_model(num_iteration=1)["feature_infos"]
    declared = booster.params.get("categorical_column") or booster.params.get("categorical_feature") or []
    columns = [
        (table.iloc[:, at], about.get(name), at in declared) for at, name in enumerate(booster.feature_name())
    ]
    levels: dict[Hashable, Sequence[Any]] = {
        column.name: () for column, _, is_declared in columns if is_declared
    }
    readings = list(islice(_assignments(columns, lists), 100))
    if not readings:
        raise InputError(
            f"The model has {len(lists)} category columns, which the data's columns do not match. "
            f"Their first categories are {quoted([each[:3] for each in lists])}."
        )
    best = max(sum(name in levels for name in reading) for reading in readings)
    readings = [reading for reading in readings if sum(name in levels for name in reading) == best]
    # Levels 0, 1, 2, … are their own codes, so it does not matter which column is given them.
    coded = [
        {name for name, each in reading.items() if each != list(range(len(each)))} for reading in readings
    ]
    if doubtful := sorted({str(name) for each in coded for name in each ^ coded[0]}):
        raise InputError(
            f"The model does not say which of {quoted(doubtful)} were categories. "
            "Give the columns the dtypes that they had in training."
        )
    return levels | readings[0]


def _assignments(columns: list[Any], lists: list[list[Any]]) -> Iterator[dict[Hashable, list[Any]]]:
    """Each way to hand the lists of levels, in order, to columns that they could have come from."""
    for at, (column, trained_on, is_declared) in enumerate(columns):
        is_number = types.is_numeric_dtype(column.dtype)
        if lists and (not is_number or _could_hold(column, lists[0], trained_on, is_declared)):
            for rest in _assignments(columns[at + 1 :], lists[1:]):
                yield {column.name: lists[0], **rest}
        if not is_number:
            return
    if not lists:
        yield {}


def _could_hold(column: "pd.Series[Any]", levels: list[Any], trained_on: Any, is_declared: bool) -> bool:
    # A category was trained on as its codes. Nothing is recorded of a column that was constant.
    if trained_on and not -1 <= trained_on["min_value"] <= trained_on["max_value"] < len(levels):
        return False
    is_level = column.dropna().isin(levels)
    return bool(is_level.all() or (is_declared and is_level.any()))


def _read_catboost(model: Any) -> Estimator:
    estimator, names = read_estimator(model), model.feature_names_
    if not hasattr(model, "predict_proba") and len(model.classes_):
        # The general class, which a file is loaded into, predicts raw scores unless it is told otherwise.
        classes, shares = (partial(model.predict, prediction_type=kind) for kind in ("Class", "Probability"))
        estimator = replace(estimator, predict=classes, scores=shares)
    elif estimator.task is None:
        estimator = replace(estimator, task="regression")
    is_named = names != [str(position) for position in range(len(names))]
    return replace(estimator, columns=names if is_named else None, width=len(names))
