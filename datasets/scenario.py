"""A dataset with a fitted model: what every page starts from."""

import threading
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..explainers.arrays import Floats, Ints
from ..explainers.blackbox import BlackBox
from ..explainers.errors import require_choice
from ..explainers.progress import holding, report
from .catalog import DATASETS
from .dataset import Dataset
from .encoding import class_positions
from .models import EXACT, model_title, train
from .toys import step_function
from .trained import quantities

CACHED_SCENARIOS = 32
#: The gap between the top two probabilities at a good first row: about 0.75 against 0.25.
INTERESTING_MARGIN = 0.5


@dataclass(frozen=True, eq=False, repr=False)
class Scenario:
    """Where a dataset holds no row out, all of its rows stand in for the held-out ones, but score nothing."""

    dataset: Dataset
    model_key: str
    #: Its reference is the training rows; its schema knows every category in the table.
    box: BlackBox
    #: Every row of the table, encoded.
    codes: Floats
    #: For each row, the predicted class as a position in `box.classes`, or the predicted value.
    answers: NDArray[Any]
    #: The labels, coded as `answers` is. A blank, or a class that the model lacks, is -1; a blank value NaN.
    truth: NDArray[Any] | None
    #: On the held-out rows; None when their labels cannot give one.
    score: float | None
    score_name: str
    note: str
    default_row: int
    #: Held-out rows, the closest call first; for regression, the nearest to the median prediction first.
    near_boundary: Ints
    #: Held-out rows that the model gets wrong, the surest first; for regression, the largest error first.
    misclassified: Ints

    @cached_property
    def spread(self) -> float:
        """Of a regression's answers: the `scale` to write one with."""
        return float(self.answers.std())

    def __repr__(self) -> str:
        return f"Scenario({self.dataset.key!r}, {self.model_key!r})"


_training_locks = {
    (key, model): threading.Lock() for key, entry in DATASETS.items() for model in entry.models
}


def scenario(dataset_key: str, model_key: str | None = None) -> Scenario:
    """A built-in dataset with one of its models, by default its first. Trained once, however many ask."""
    require_choice("dataset", dataset_key, DATASETS)
    offered = DATASETS[dataset_key].models
    model_key = offered[0] if model_key is None else model_key
    require_choice("model", model_key, offered)
    with holding(_training_locks[dataset_key, model_key]):
        return _built_in(dataset_key, model_key)


@lru_cache(CACHED_SCENARIOS)
def _built_in(dataset_key: str, model_key: str) -> Scenario:
    entry = DATASETS[dataset_key]
    if model_key == EXACT:
        return build_scenario(
            entry.load(),
            step_function,
            model_key,
            "The function itself: nothing is trained.",
            thread_safe=True,
        )
    report(None, f"Training the {model_title(model_key, entry.task).lower()} on {entry.title}")
    from .presets import PRESETS

    dataset = entry.load()
    assert dataset.labels is not None
    table, labels = dataset.table[~dataset.held_out], dataset.labels[~dataset.held_out]
    preset = PRESETS.get((dataset_key, model_key))
    model = preset.train(table, labels) if preset else train(model_key, table, labels, dataset.task)
    return build_scenario(dataset, model, model_key, model.note, thread_safe=True)


def build_scenario(dataset: Dataset, model: Any, model_key: str, note: str = "", **options: Any) -> Scenario:
    """Any dataset with any fitted model. `options` go to `BlackBox`, as `class_names` does."""
    table, held_out = dataset.table, dataset.held_out
    box = BlackBox(model, table if held_out.all() else table[~held_out], task=dataset.task, **options)
    box.schema = box.schema.admitting(table)
    run, codes = box.fork(), box.schema.encode(table)
    rows = np.flatnonzero(held_out) if held_out.any() else np.arange(len(table))
    read = _read_regression if dataset.task == "regression" else _read_classification
    reading = read(run, codes, dataset.labels, rows)
    # A first row should be easy to draw and to talk about, so one with a blank comes last.
    interesting = rows[np.lexsort((reading.dullness, np.isnan(codes[rows]).any(axis=1)))[0]]
    for shared in (codes, reading.answers):
        shared.flags.writeable = False
    return Scenario(
        dataset=dataset,
        model_key=model_key,
        box=box,
        codes=codes,
        answers=reading.answers,
        truth=reading.truth,
        score=reading.score if held_out.any() else None,
        score_name="R²" if dataset.task == "regression" else "accuracy",
        note=note,
        default_row=int(interesting) if dataset.default_row is None else dataset.default_row,
        near_boundary=rows[np.argsort(reading.distance, kind="stable")],
        misclassified=rows[np.argsort(-reading.blunder, kind="stable")[: np.isfinite(reading.blunder).sum()]],
    )


@dataclass(frozen=True)
class _Reading:
    """How a model does on a dataset. The last three have one value for each held-out row."""

    answers: NDArray[Any]
    truth: NDArray[Any] | None
    score: float | None
    #: From the boundary.
    distance: Floats
    #: How badly the model is wrong; NaN where it is right or nobody knows.
    blunder: Floats
    #: Lowest for the best row to show first.
    dullness: Floats


def _read_classification(
    run: BlackBox, codes: Floats, labels: "pd.Series[Any] | None", rows: Ints
) -> _Reading:
    answers = run.decisions(codes)
    top_two = np.sort(run.scores(codes[rows]), axis=1)[:, -2:]
    margin = top_two[:, -1] - top_two[:, 0]
    truth, score, wrong = None, None, np.zeros(len(rows), dtype=bool)
    if labels is not None:
        truth = class_positions(labels, run.classes)
        labelled = labels.notna().to_numpy()[rows]
        wrong = labelled & (answers[rows] != truth[rows])
        score = float(1 - wrong.sum() / labelled.sum()) if labelled.any() else None
    ideal = INTERESTING_MARGIN if run.output.unit == "probability" else np.quantile(margin, 0.15)
    # "Why this rarer class?" is the better question, and a mistake is a confusing place to start.
    class_share = np.bincount(answers)[answers[rows]] / len(answers)
    dullness = np.abs(margin - ideal) + 0.2 * class_share + wrong
    return _Reading(answers, truth, score, margin, np.where(wrong, margin, np.nan), dullness)


def _read_regression(run: BlackBox, codes: Floats, labels: "pd.Series[Any] | None", rows: Ints) -> _Reading:
    answers = run.scores(codes)[:, 0]
    predicted = answers[rows]
    truth, score, errors = None, None, np.full(len(rows), np.nan)
    if labels is not None:
        truth = quantities(labels)
        errors = np.abs(predicted - truth[rows])
        known = truth[rows][~np.isnan(errors)]
        if len(known) and np.ptp(known):
            score = float(1 - np.nanmean(errors**2) / known.var())
    distance = np.abs(predicted - np.median(predicted))
    # Well above the average there is something to explain.
    dullness = np.abs(predicted - np.quantile(predicted, 0.85))
    return _Reading(answers, truth, score, distance, np.where(errors > 0, errors, np.nan), dullness)
