"""A scenario from a model that the user has fitted, and a table of the rows that it takes."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from ...explainers.adapters import adapted, described, fitted_table
from ...explainers.arrays import Table
from ...explainers.blackbox import BlackBox
from ...explainers.errors import InputError
from ...explainers.estimator import Estimator, Task
from ...explainers.features import Feature
from ...explainers.formatting import format_number
from ...explainers.models import Model, Output
from ...explainers.tables import as_frame, plain_table, without_columns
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
    data, labels = _split(data, labels, options.get("output"))
    estimator, table = _matched(model, data, notes)
    table = finite(with_model_levels(table, estimator.levels, notes), notes)
    options = {"class_names": None, "task": task, **options}
    if labels is not None and estimator.is_unsupervised:
        notes.append("The model finds groups of its own, so the labels do not score it.")
        labels = None
    if labels is not None:
        labels = finite(labels.to_frame(), notes).iloc[:, 0]
        notes += unlabelled_note(labels, "not scored")
        labelled = task or guess_task(labels)
        if estimator.task is None and labelled == "regression" and Feature.of("", labels).kind == "numeric":
            # Then several numbers a row are several targets, not classes.
            options["task"] = labelled
        elif estimator.task is None and labelled == "classification":
            classes = _sorted_classes(as_classes(labels))
            estimator = _as_classifier(estimator, table.iloc[:TRIED_ROWS], classes, options, notes)
    output = BlackBox(estimator, table.iloc[:TRIED_ROWS], **options).output
    del options["task"]
    if labels is not None and output.task == "classification":
        labels = _as_model_classes(as_classes(labels), output, options, notes)
    dataset = Dataset(
        key, title, table.reset_index(drop=True), labels, output.task, np.zeros(len(table), dtype=bool)
    )
    scenario = build_scenario(dataset, estimator, OWN_MODEL, **options)
    return replace(scenario, note=" ".join([*notes, *_agreement(scenario)]))


def _split(data: Any, labels: Any, output: Any) -> tuple[Any, "pd.Series[Any] | None"]:
    """The data less the labels' column, in its own type, and the labels."""
    table = as_frame(data)
    if isinstance(labels, str):
        require_target(table, labels)
        data, labels = without_columns(data, [labels]), table[labels]
    if labels is None:
        return data, None
    labels = plain_table(labels)
    if np.ndim(labels) == 2 and (np.shape(labels)[1] == 1 or output in range(np.shape(labels)[1])):
        column = pd.DataFrame(labels).iloc[:, 0 if np.shape(labels)[1] == 1 else output]
        labels = column if isinstance(labels, pd.DataFrame) else column.rename(None)
    if np.ndim(labels) != 1:
        raise InputError(
            f"The labels must be one value for each row, not of shape {np.shape(labels)}. "
            "For a model of several targets, choose one with output=."
        )
    if not isinstance(labels, pd.Series):
        labels = pd.Series(np.asarray(labels), name=getattr(labels, "name", None) or None)
    if len(labels) != len(table):
        raise InputError(f"The table has {len(table):,} rows, but there are {len(labels):,} labels.")
    return data, labels.reset_index(drop=True).rename("target" if labels.name is None else labels.name)


def _matched(model: Any, data: Any, notes: list[str]) -> tuple[Estimator, pd.DataFrame]:
    """The model, and a frame of the columns that it takes."""
    if isinstance(data, pd.DataFrame):
        data = with_model_names(data, model)
    said, table = described(model), as_frame(data)
    if said.columns is None and said.width not in (None, table.shape[1]):
        spare = [each for each in survey(table) if each.left_out]
        if said.width != table.shape[1] - len(spare):
            raise InputError(
                f"The model takes {said.width:,} columns and does not know their names, but the table has "
                f"{table.shape[1]:,}: {names(list(table))}. Name the target, or the features in order."
            )
        notes += [f"Left out {shown(each.name)}: {each.left_out}." for each in spare]
        data = without_columns(data, [each.name for each in spare])
    estimator = adapted(model, data)
    fitted = as_frame(fitted_table(estimator, data))
    if said.columns is not None and fitted.shape[1] < table.shape[1]:
        notes.append(f"The model does not take {names([name for name in table if name not in fitted])}.")
    return estimator, fitted


def _as_classifier(
    estimator: Estimator, rows: pd.DataFrame, classes: list[Any], options: dict[str, Any], notes: list[str]
) -> Estimator:
    """Reads a bare function's one value a row in the light of labels that are classes."""
    call = Model(estimator, output=options.get("output")).answer
    answers = call(rows)
    if answers.ndim == 2:
        return estimator
    is_number = answers.dtype.kind in "fiub"
    if is_number and len(classes) == 2 and answers.min() >= 0 and answers.max() <= 1:
        options["task"] = "classification"
    elif not is_number or set(answers.tolist()) <= set(classes):
        seen = sorted({*classes, *answers.tolist()}, key=None if is_number else str)
        options.update(task="classification", class_names=options["class_names"] or seen)
    elif len(classes) == 2:
        notes.append("The model's one number is read as the log-odds of the second class.")
        options.update(task="classification", output=None)
        return replace(estimator, predict=expit, convert=call)
    return estimator


def _sorted_classes(labels: "pd.Series[Any]") -> list[Any]:
    classes = labels.dropna().unique().tolist()
    return sorted(classes, key=str if any(isinstance(each, str) for each in classes) else None)


def _as_model_classes(
    labels: "pd.Series[Any]", output: Output, options: dict[str, Any], notes: list[str]
) -> "pd.Series[Any]":
    """The labels in the model's words or, where it only numbers its classes, the model in theirs."""
    found, classes = _sorted_classes(labels), output.classes
    if set(found) <= set(classes):
        return labels
    if set(found) <= set(output.labels):
        return labels.astype(object).map(dict(zip(output.labels, classes, strict=True)))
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
        score = f"R² is {format_number(1 - np.mean((answers - truth) ** 2) / truth.var(), scale=1)}"
    else:
        return []
    return [f"{score} on these rows, which may include those that the model was fitted on."]
