"""What a model says of itself, in one form whatever its library."""

import inspect
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Literal

import numpy as np

from .errors import InputError
from .forests import is_plain_forest, mean_leaf
from .tables import unchanged
from .torch_modules import TorchCall, is_torch_module

Task = Literal["classification", "regression"]
#: "score" is any number that is higher for a likelier class; "vote" is 1 for the predicted class, else 0.
Unit = Literal["probability", "score", "vote", "prediction"]
Call = Callable[[Any], Any]
#: The columns that a model treats as categories, each with those that it knows; empty if it does not say.
Levels = Mapping[Hashable, Sequence[Any]]

METHODS = ("predict", "predict_proba", "decision_function")
WRAPPED = ("best_estimator_", "estimator_", "regressor_")
UNSUPERVISED = ("clusterer", "outlier_detector", "density_estimator", "DensityEstimator")


@dataclass(frozen=True, eq=False)
class Estimator:
    """None stands for whatever the model leaves unsaid."""

    #: The user's own object.
    source: Any
    name: str
    #: Gives a class or a quantity for each row. For a function or a torch module: whatever that returns.
    predict: Call | None
    #: Gives a score for each class, in `unit`.
    scores: Call | None = None
    unit: Unit = "probability"
    #: Whether `predict` may pick another class than the one with the top score.
    has_own_rule: bool = True
    task: Task | None = None
    #: Its classes; for several targets, those of each.
    labels: Sequence[Any] | None = None
    #: Whether its classes are groups that it found by itself, which no label can name.
    is_unsupervised: bool = False
    #: The columns that it was fitted on, in order, and how many.
    columns: Sequence[Any] | None = None
    width: int | None = None
    levels: Levels = field(default_factory=dict)
    #: Makes of whybox's rows what `predict` and `scores` take.
    convert: Call = unchanged


def owner_of(model: Any) -> Any:
    """The estimator behind `estimator.predict_proba` and the like; any other model itself."""
    return model.__self__ if inspect.ismethod(model) and model.__name__ in METHODS else model


def only_method(estimator: Estimator, method: Any) -> Estimator:
    """What an estimator says of its classes and columns holds for each of its methods too."""
    if method.__name__ == "predict":
        return replace(estimator, predict=method, scores=None)
    if estimator.task != "classification" or _scores_pairs(method.__self__, method.__name__):
        return replace(estimator, predict=method, scores=None, task=None, labels=None)
    unit: Unit = "probability" if method.__name__ == "predict_proba" else "score"
    # The margin between two classes is one number, whose sign must not turn with the predicted class.
    if method.__name__ == "decision_function" and estimator.labels is not None and len(estimator.labels) == 2:
        return replace(estimator, predict=method, scores=None, task=None, labels=None, unit=unit)
    return replace(estimator, predict=None, scores=method, unit=unit)


def read_estimator(model: Any) -> Estimator:
    """A torch module, a function, or anything that follows scikit-learn's conventions."""
    name = getattr(model, "__name__", type(model).__name__)
    if is_torch_module(model):
        return Estimator(model, name, TorchCall(model))
    predict = getattr(model, "predict", model if callable(model) else None)
    if predict is None and not hasattr(model, "predict_proba"):
        raise InputError(
            f"The model must be an estimator that predicts, a torch module or a function, not {name}."
        )
    columns = getattr(model, "feature_names_in_", None)
    estimator = Estimator(
        model,
        name,
        predict,
        columns=None if columns is None else list(columns),
        width=getattr(model, "n_features_in_", None) or None,
    )
    kind = _estimator_type(model)
    if kind == "regressor":
        predict = partial(mean_leaf, model) if is_plain_forest(model) else predict
        return replace(estimator, predict=predict, task="regression")
    is_unsupervised = kind in UNSUPERVISED
    labels = _labels(model, kind)
    if (
        labels is None
        and kind != "classifier"
        and not is_unsupervised
        and not hasattr(model, "predict_proba")
    ):
        return estimator
    estimator = replace(estimator, task="classification", labels=labels, is_unsupervised=is_unsupervised)
    if is_plain_forest(model):
        return replace(estimator, scores=partial(mean_leaf, model), has_own_rule=False)
    if hasattr(model, "predict_proba"):
        return replace(estimator, scores=model.predict_proba)
    if hasattr(model, "decision_function") and not _scores_pairs(model, "decision_function"):
        return replace(estimator, scores=model.decision_function, unit="score")
    return estimator


def final_step(model: Any) -> Any:
    """What answers in the end, within Pipelines and searches."""
    if hasattr(model, "best_estimator_"):
        return final_step(model.best_estimator_)
    return final_step(model.steps[-1][1]) if isinstance(getattr(model, "steps", None), list) else model


def encoded_levels(model: Any, columns: list[Any]) -> Levels:
    """The categories of each scikit-learn encoder in the model that is given these columns as they are."""
    taken = list(getattr(model, "feature_names_in_", columns))
    if not set(taken) <= set(columns):
        return {}
    if hasattr(model, "categories_") and len(model.categories_) == len(taken):
        return {name: each.tolist() for name, each in zip(taken, model.categories_, strict=True)}
    parts: list[tuple[Any, list[Any]]] = []
    if isinstance(getattr(model, "steps", None), list):
        # An imputer passes values on unchanged; after any other step they are no longer the table's.
        parts = [(step, taken) for _, step in model.steps if not hasattr(step, "statistics_")][:1]
    elif hasattr(model, "transformers_") and getattr(model, "n_features_in_", None) == len(taken):
        parts = [(part, _selected(taken, chosen)) for _, part, chosen in model.transformers_]
    else:
        parts = [(part, taken) for part in _members(model)]
    return {name: levels for part, given in parts for name, levels in encoded_levels(part, given).items()}


def _members(model: Any) -> list[Any]:
    """The fitted models to which a search, a calibration, a vote or the like hands its rows unchanged."""
    return [
        *(getattr(model, name) for name in WRAPPED if hasattr(model, name)),
        *(each.estimator for each in getattr(model, "calibrated_classifiers_", ())),
        *getattr(model, "named_estimators_", {}).values(),
        *(part for _, part in getattr(model, "transformer_list", ())),
    ]


def _selected(columns: list[Any], chosen: Any) -> list[Any]:
    """A ColumnTransformer picks by position, or by names, which the part then knows by itself."""
    is_position = np.ndim(chosen) == 1 and np.asarray(chosen).dtype.kind in "iub"
    return list(np.array(columns, dtype=object)[chosen]) if is_position else columns


def _estimator_type(model: Any) -> str | None:
    try:
        kind = model.__sklearn_tags__().estimator_type
    # Before scikit-learn 1.6, and in estimators written for those versions, it is an attribute.
    except (AttributeError, TypeError):
        kind = None
    return kind or getattr(model, "_estimator_type", None)


def _labels(model: Any, kind: str | None) -> Sequence[Any] | None:
    last = final_step(model)
    if kind == "outlier_detector":
        return [-1, 1]
    centres = getattr(last, "cluster_centers_", getattr(last, "means_", None))
    if kind in UNSUPERVISED and centres is not None:
        return range(len(centres))
    labels = getattr(last, "labels_", None) if kind == "clusterer" else getattr(model, "classes_", None)
    if labels is None or not len(labels):
        return None
    return np.unique(labels).tolist() if kind == "clusterer" else list(labels)


def _scores_pairs(model: Any, method: str) -> bool:
    """One-against-one scores have a column for each pair of classes, not for each class."""
    settings: dict[str, Any] = getattr(model, "get_params", dict)() if method == "decision_function" else {}
    return any(key.endswith("decision_function_shape") and value == "ovo" for key, value in settings.items())
