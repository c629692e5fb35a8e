"""A scenario from a model that the user has fitted, and a table of the rows that it takes."""

from collections.abc import Hashable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from ...explainers.adapters import Adapted, adapted, is_regressor
from ...explainers.arrays import Table
from ...explainers.blackbox import BlackBox
from ...explainers.errors import InputError
from ...explainers.models import Model, Task, is_torch_module
from ...explainers.schema import as_frame, require_columns
from ..dataset import Dataset
from ..scenario import Scenario, build_scenario
from .columns import guess_task, survey
from .own import as_classes, finite, require_target, unlabelled_note
from .spelling import with_model_levels, with_model_names
from .wording import listed, names, shown

OWN_MODEL = "own"
#: Rows on which a model that does not declare its task is tried, to see what it returns.
TRIED_ROWS = 500


def fitted_scenario(
    model: Any,
    data: Table,
    labels: Any = None,
    key: str = "own",
    title: str = "Your data",
    task: Task | None = None,
    **options: Any,
) -> Scenario:
    """`labels` is a column's name, or a value for each row, or None. `options` go to `BlackBox`.

    Nobody here knows which rows the model was fitted on, so none counts as held out. The scenario's `note`
    says how the table was matched to the model.
    """
    notes: list[str] = []
    table, labels = _split(as_frame(data), labels)
    if not isinstance(data, pd.DataFrame):
        model, table = _for_array(model, table, np.asarray(data).dtype)
    model = adapted(model, table)
    table = _model_columns(with_model_names(table, model), model, notes)
    table = finite(with_model_levels(table, model, notes), notes)
    options = {"class_names": None, "task": task, **options}
    if labels is not None:
        labels = finite(labels.to_frame(), notes).iloc[:, 0]
        notes += unlabelled_note(labels, "not scored")
        is_silent = not hasattr(model, "classes_") and not is_regressor(model)
        if is_silent and (task or guess_task(labels)) == "classification":
            classes = _sorted_classes(as_classes(labels))
            model = _as_classifier(model, table.iloc[:TRIED_ROWS], classes, options, notes)
    output = BlackBox(model, table.iloc[:TRIED_ROWS], **options).output
    del options["task"]
    if labels is not None and output.task == "classification":
        labels = _as_model_classes(as_classes(labels), output.classes, options, notes)
    dataset = Dataset(key, title, table, labels, output.task, np.zeros(len(table), dtype=bool))
    scenario = build_scenario(dataset, model, OWN_MODEL, **options)
    return replace(scenario, note=" ".join([*notes, *_agreement(scenario)]))


def _split(table: pd.DataFrame, labels: Any) -> tuple[pd.DataFrame, "pd.Series[Any] | None"]:
    if isinstance(labels, str):
        require_target(table, labels)
        table, labels = table.drop(columns=labels), table[labels]
    if labels is None:
        return table.reset_index(drop=True), None
    if isinstance(labels, pd.DataFrame) and labels.shape[1] == 1:
        labels = labels.iloc[:, 0]
    if not isinstance(labels, pd.Series):
        values = np.asarray(labels)
        if values.shape[1:] not in ((), (1,)):
            raise InputError(f"The labels must be one value for each row, not of shape {values.shape}.")
        labels = pd.Series(values.ravel())
    if len(labels) != len(table):
        raise InputError(f"The table has {len(table):,} rows, but there are {len(labels):,} labels.")
    name = "target" if labels.name is None else labels.name
    return table.reset_index(drop=True), labels.reset_index(drop=True).rename(name)


def _for_array(model: Any, table: pd.DataFrame, dtype: np.dtype[Any]) -> tuple[Any, pd.DataFrame]:
    """A scenario holds a frame, but the model was promised the type that its data has."""
    fitted = getattr(adapted(model, np.empty((0, 0))), "feature_names_in_", None)
    if fitted is not None and len(fitted) == table.shape[1]:
        return model, table.set_axis(list(fitted), axis=1)
    if fitted is not None or is_torch_module(model) or hasattr(model, "n_features_in_"):
        return model, table
    ready = adapted(model, table)
    is_model = callable(model) or hasattr(model, "predict")
    return (Adapted(model, partial(_array, dtype)) if ready is model and is_model else ready), table


def _array(dtype: np.dtype[Any], rows: pd.DataFrame) -> Any:
    return rows.to_numpy(dtype=object if dtype.kind == "O" else None, copy=True)


def _model_columns(table: pd.DataFrame, model: Any, notes: list[str]) -> pd.DataFrame:
    fitted = getattr(model, "feature_names_in_", None)
    if fitted is not None:
        require_columns(list(table.columns), list(fitted), "The model needs")
        if unused := table.columns.difference(list(fitted), sort=False).tolist():
            notes.append(f"The model does not take {names(unused)}.")
        return table[list(fitted)]
    width = getattr(model, "n_features_in_", table.shape[1])
    if width == table.shape[1]:
        return table
    spare = [each for each in survey(table) if each.left_out]
    if width != table.shape[1] - len(spare):
        raise InputError(
            f"The model takes {width:,} columns and does not know their names, but the table has "
            f"{table.shape[1]:,}: {names(list(table.columns))}. Name the target, or the features in order."
        )
    notes += [f"Left out {shown(each.name)}: {each.left_out}." for each in spare]
    return table.drop(columns=[each.name for each in spare])


def _as_classifier(
    model: Any, rows: pd.DataFrame, classes: list[Any], options: dict[str, Any], notes: list[str]
) -> Any:
    """Reads a bare function's one value a row in the light of labels that are classes."""
    call = Model(model, None, None).answer
    answers = call(rows)
    if answers.ndim == 2:
        return model
    is_number = answers.dtype.kind in "fiub"
    if is_number and len(classes) == 2 and answers.min() >= 0 and answers.max() <= 1:
        options["task"] = "classification"
    elif not is_number or set(answers.tolist()) <= set(classes):
        seen = sorted({*classes, *answers.tolist()}, key=None if is_number else str)
        options.update(task="classification", class_names=options["class_names"] or seen)
    elif len(classes) == 2:
        notes.append("The model's one number is read as the log-odds of the second class.")
        options["task"] = "classification"
        return Adapted(expit, call)
    return model


def _sorted_classes(labels: "pd.Series[Any]") -> list[Any]:
    classes = labels.dropna().unique().tolist()
    return sorted(classes, key=str if any(isinstance(each, str) for each in classes) else None)


def _as_model_classes(
    labels: "pd.Series[Any]", classes: tuple[Hashable, ...], options: dict[str, Any], notes: list[str]
) -> "pd.Series[Any]":
    """The labels in the model's words or, where it only numbers its classes, the model in theirs."""
    found = _sorted_classes(labels)
    if set(found) <= set(classes):
        return labels
    spelling = {str(each).strip().lower(): each for each in classes}
    if all(str(label).strip().lower() in spelling for label in found):
        return labels.astype(object).map({label: spelling[str(label).strip().lower()] for label in found})
    numbered = list(range(len(classes)))
    if options["class_names"] is not None and set(found) <= set(numbered):
        return labels.astype(object).map(dict(enumerate(classes)))
    if list(classes) == numbered and len(found) == len(classes):
        options["class_names"] = found
        pairs = listed([f"{number} is {shown(label)}" for number, label in enumerate(found)])
        notes.append(f"The model numbers its classes, so they are named in sorted order: {pairs}.")
    else:
        unknown = [label for label in found if label not in classes]
        notes.append(f"The target has {names(unknown)}, but the model's classes are {names(classes)}.")
    return labels


def _agreement(scenario: Scenario) -> list[str]:
    """A poor figure here is the first sign that the table is not what the model expects."""
    labels = scenario.dataset.labels
    if labels is None or scenario.truth is None or not labels.count():
        return []
    known = labels.notna().to_numpy()
    answers, truth = scenario.answers[known], scenario.truth[known]
    if scenario.dataset.task == "classification":
        score = f"Accuracy is {np.mean(answers == truth):.1%}"
    elif np.ptp(truth):
        score = f"R² is {1 - np.mean((answers - truth) ** 2) / truth.var():.3f}"
    else:
        return []
    return [f"{score} on these rows, which may include those that the model was fitted on."]
