"""Hands a model its rows in the form that it was fitted on: a plain array, or a booster's own categories."""

import json
from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import partial
from operator import methodcaller
from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types

from .arrays import Table
from .errors import InputError
from .schema import require_columns

Levels = Mapping[Hashable, Sequence[Any]]


class Adapted:
    """A model whose every call passes through `convert` first."""

    classes_: Any
    feature_names_in_: Any
    n_features_in_: int

    def __init__(self, model: Any, convert: Callable[[Any], Any]) -> None:
        self.__name__ = getattr(model, "__name__", type(model).__name__)
        #: The categories that it knows, by column.
        self.levels: Levels = model.levels if isinstance(model, Adapted) else {}
        #: Whether the model itself says that its one number is a quantity.
        self.is_regressor = is_regressor(model)
        self.predict = partial(_call, getattr(model, "predict", model), convert)
        for method in ("predict_proba", "decision_function"):
            if hasattr(model, method):
                setattr(self, method, partial(_call, getattr(model, method), convert))
        for attribute in ("classes_", "get_params", "n_features_in_"):
            if hasattr(model, attribute):
                setattr(self, attribute, getattr(model, attribute))


def adapted(model: Any, data: Table) -> Any:
    """The model, made to take rows like `data`'s. Most are returned as they are."""
    if isinstance(model, Adapted) or _is_unfitted_booster(model):
        return model
    if _is_from(model, "xgboost"):
        return _xgboost(model, data)
    if _is_from(model, "lightgbm"):
        return _lightgbm(model, data)
    is_named = isinstance(data, pd.DataFrame) and any(isinstance(name, str) for name in data.columns)
    if is_named and hasattr(model, "n_features_in_") and not hasattr(model, "feature_names_in_"):
        return Adapted(model, np.asarray)
    return _around_booster(model, data) if isinstance(data, pd.DataFrame) else model


def is_regressor(model: Any) -> bool:
    if hasattr(model, "__sklearn_tags__"):
        return bool(model.__sklearn_tags__().estimator_type == "regressor")
    return isinstance(model, Adapted) and model.is_regressor


def _call(method: Callable[[Any], Any], convert: Callable[[Any], Any], rows: Any) -> Any:
    return method(convert(rows))


def _is_from(model: Any, package: str) -> bool:
    return any(kind.__module__.partition(".")[0] == package for kind in type(model).__mro__)


def _is_booster(model: Any) -> bool:
    return _is_from(model, "xgboost") or _is_from(model, "lightgbm")


def _is_unfitted_booster(model: Any) -> bool:
    """It has nothing to adapt to, and says so itself when it is asked."""
    return _is_booster(model) and not getattr(model, "__sklearn_is_fitted__", lambda: True)()


def _around_booster(model: Any, data: pd.DataFrame) -> Any:
    """A Pipeline or a search may hand text straight to a booster, which takes it only as categories.

    Nothing records whether it does, so it is tried on a row. The booster matches the levels by name.
    """
    if not any(map(_is_booster, getattr(model, "get_params", dict)().values())):
        return model
    text = {name: "category" for name, dtype in data.dtypes.items() if types.is_string_dtype(dtype)}
    names = getattr(model, "feature_names_in_", None)
    if not text or names is None or not set(names) <= set(data.columns):
        return model
    try:
        model.predict(data[list(names)].iloc[:1])
    except (TypeError, ValueError):
        model = Adapted(model, methodcaller("astype", {name: text[name] for name in names if name in text}))
        model.feature_names_in_ = names
    return model


class _RawRegressor:
    """A booster outside its scikit-learn wrapper."""

    def __init__(self, predict: Callable[[Any], Any]) -> None:
        self.predict = predict


class _RawClassifier:
    """Likewise. For two classes, `probabilities` gives only the second's."""

    def __init__(self, probabilities: Callable[[Any], Any], classes: int) -> None:
        self._probabilities = probabilities
        self.classes_ = np.arange(max(2, classes))

    def predict_proba(self, rows: Any) -> Any:
        answer = np.asarray(self._probabilities(rows), dtype=float)
        return np.column_stack([1 - answer, answer]) if answer.ndim == 1 else answer

    def predict(self, rows: Any) -> Any:
        return self.predict_proba(rows).argmax(axis=1)


def _xgboost(model: Any, data: Table) -> Adapted:
    booster = model.get_booster() if hasattr(model, "get_booster") else model
    names = booster.feature_names
    levels: dict[Hashable, Sequence[Any]] = {}
    if names and isinstance(data, pd.DataFrame):
        names = _columns_named(names, data, str.strip)
        kinds = booster.feature_types or []
        lists_levels = "c" in kinds and hasattr(booster, "get_categories")
        stored = booster.get_categories(export_to_arrow=True).to_arrow() if lists_levels else []
        levels = {
            name: each.to_pylist() for name, (_, each) in zip(names, stored, strict=False) if each is not None
        }
        for name, kind in zip(names, kinds, strict=False):
            if kind == "c" and name not in levels and types.is_string_dtype(data[name].dtype):
                raise InputError(
                    f"The model treats {name!r} as categories but does not list them, as before XGBoost 3.1. "
                    "Give that column the category dtype that it had in training."
                )
    raw = _raw_xgboost(booster) if booster is model else model
    return _booster(raw, names, booster.feature_names, levels, booster.num_features(), "XGBoost")


def _raw_xgboost(booster: Any) -> Any:
    learner = json.loads(booster.save_config())["learner"]
    objective, classes = learner["objective"]["name"], int(learner["learner_model_param"]["num_class"])
    # A file saved by the scikit-learn wrapper predicts as that does: up to where training stopped early.
    best = booster.attr("best_iteration") if booster.attr("scikit_learn") else None
    predict = partial(booster.inplace_predict, iteration_range=(0, int(best) + 1 if best else 0))
    if objective in ("multi:softmax", "binary:logitraw"):
        return _RawClassifier(partial(_call, _from_margins, partial(predict, predict_type="margin")), classes)
    is_classifier = objective.startswith(("binary:", "multi:"))
    return _RawClassifier(predict, classes) if is_classifier else _RawRegressor(predict)


def _from_margins(margins: Any) -> Any:
    from scipy.special import expit, softmax

    return expit(margins) if margins.ndim == 1 else softmax(margins, axis=1)


def _lightgbm(model: Any, data: Table) -> Adapted:
    booster = getattr(model, "booster_", model)
    names: Any = booster.feature_name()
    levels: Levels = {}
    if names == [f"Column_{position}" for position in range(len(names))]:
        names = None
    elif isinstance(data, pd.DataFrame):
        # LightGBM writes an underscore for each space.
        names = _columns_named(names, data, lambda name: name.replace(" ", "_").strip("_"))
        levels = _lightgbm_levels(booster, data[names])
    if booster is model:
        about = booster.dump_model(num_iteration=1)
        is_classifier = about.get("objective", "").startswith(("binary", "multiclass"))
        predict = booster.predict
        model = _RawClassifier(predict, about["num_class"]) if is_classifier else _RawRegressor(predict)
    return _booster(model, names, names, levels, booster.num_feature(), "LightGBM")


def _lightgbm_levels(booster: Any, table: pd.DataFrame) -> Levels:
    """LightGBM lists the levels of each category column in order, without saying which columns they are."""
    waiting = list(booster.pandas_categorical or [])
    declared = booster.params.get("categorical_column") or booster.params.get("categorical_feature") or []
    is_text = [not types.is_numeric_dtype(dtype) for dtype in table.dtypes]
    levels = {}
    for position, (name, values) in enumerate(table.items()):
        has_spare = len(waiting) > sum(is_text[position:])
        fits = has_spare and (position in declared or values.dropna().isin(waiting[0]).all())
        if waiting and (is_text[position] or fits):
            levels[name] = waiting.pop(0)
    if waiting:
        raise InputError(
            f"The model has a category column, of {waiting[0][:5]}, that none in the data matches."
        )
    return levels


def _columns_named(names: Sequence[str], data: pd.DataFrame, normal: Callable[[str], str]) -> list[Any]:
    present = {normal(str(column)): column for column in data.columns}
    found = [name if name in data.columns else present.get(normal(name), name) for name in names]
    require_columns(list(data.columns), found, "The model needs")
    return found


def _booster(model: Any, names: Any, own: Any, levels: Levels, width: int, title: str) -> Adapted:
    dtypes = {name: pd.CategoricalDtype(list(each)) for name, each in levels.items()}
    result = Adapted(model, partial(_restored, dtypes, own) if names else np.asarray)
    result.__name__, result.levels, result.n_features_in_ = title, levels, width
    result.is_regressor = not hasattr(model, "classes_")
    if names:
        result.feature_names_in_ = names
    return result


def _restored(dtypes: Mapping[Hashable, pd.CategoricalDtype], names: list[str], rows: pd.DataFrame) -> Any:
    """A level that the model never saw is missing to it."""
    rows = rows.copy(deep=False)
    for name, dtype in dtypes.items():
        positions, values = rows[name].factorize()
        codes = np.append(dtype.categories.get_indexer(pd.Index(values.tolist())), -1)[positions]
        rows[name] = pd.Categorical.from_codes(codes, dtype=dtype)
    return rows.set_axis(names, axis=1)
