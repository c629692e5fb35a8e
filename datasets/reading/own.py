"""From a user's table to a dataset, and from that to a scenario with a model trained on it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types as dtypes

from ...explainers.arrays import Bools
from ...explainers.errors import InputError, require_choice, require_columns
from ...explainers.models import Task
from ...explainers.progress import report
from ..dataset import Dataset
from ..encoding import own_categories
from ..models import model_title, train
from ..scenario import Scenario, build_scenario
from .columns import ColumnType, guess_task, likely_types, retyped, survey
from .wording import counted, listed, names, shown

#: It needs no tuning, takes any mix of columns, and gives probabilities that vary smoothly enough to explain.
DEFAULT_MODEL = "forest"
HELD_OUT_SHARE = 0.2
#: Enough for a score within about a point; more would only be taken from training.
MOST_HELD_OUT = 20_000


@dataclass(frozen=True)
class Plan:
    """What to learn from a table."""

    target: str
    #: None for every column that `survey` does not leave out.
    features: Sequence[str] | None = None
    #: None for `guess_task`'s.
    task: Task | None = None
    types: Mapping[str, ColumnType] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Prepared:
    dataset: Dataset
    notes: tuple[str, ...]


def prepare(table: pd.DataFrame, plan: Plan, key: str = "own", title: str = "Your data") -> Prepared:
    """Every row keeps its place. One without a target can be explained, but is neither learnt nor scored."""
    require_choice("task", plan.task, ["classification", "regression", None])
    require_target(table, plan.target)
    table = table.reset_index(drop=True)
    notes: list[str] = []
    wanted = [name for name in table if plan.features is None or name in (*plan.features, plan.target)]
    likely = likely_types(table[[name for name in wanted if name not in plan.types]])
    typed = corrected(table, {**likely, **plan.types}, notes)
    features = _features(typed[_chosen(typed, plan, notes)], notes)
    if dtypes.is_datetime64_any_dtype(typed[plan.target]):
        raise InputError(f"The target {shown(plan.target)} holds dates. Choose numbers or classes.")
    labels = finite(typed[[plan.target]], notes)[plan.target]
    task = plan.task or guess_task(labels)
    if task == "classification":
        labels = as_classes(labels)
    if plan.task is None:
        reason = f"{shown(plan.target)} has {counted(labels.nunique(), 'different value')}"
        notes.append(f"The task is taken to be {task}: {reason}.")
    notes += unlabelled_note(labels, "neither trained on nor scored")
    held_out = _held_out(labels, task)
    notes += merged_notes(features[~held_out & labels.notna()])
    return Prepared(Dataset(key, title, features, labels, task, held_out), tuple(notes))


def merged_notes(training: pd.DataFrame) -> list[str]:
    notes = []
    for name, values in training.select_dtypes("category").items():
        rare = values[values.notna() & ~values.isin(own_categories(values))]
        if rare.nunique() > 1:
            notes.append(
                f"The model takes the {rare.nunique():,} rarest values of {shown(name)} as one: "
                f"{len(rare):,} of its {len(values):,} training rows."
            )
    return notes


def trained_scenario(dataset: Dataset, model_key: str | None = None) -> Scenario:
    """The dataset with a model of this kind, trained on the rows that are not held out."""
    model_key = model_key or DEFAULT_MODEL
    assert dataset.labels is not None
    report(None, f"Training the {model_title(model_key, dataset.task).lower()} on {dataset.title}")
    model = train(
        model_key, dataset.table[~dataset.held_out], dataset.labels[~dataset.held_out], dataset.task
    )
    report(None, "Predicting every row")
    return build_scenario(dataset, model, model_key, model.note)


def corrected(table: pd.DataFrame, types: Mapping[str, ColumnType], notes: list[str]) -> pd.DataFrame:
    typed = retyped(table, types)
    for name, kind in types.items():
        if lost := int(table[name].count() - typed[name].count()):
            notes.append(f"Not a {kind}, and so missing: {counted(lost, 'value')} of {shown(name)}.")
    return typed


def require_target(table: pd.DataFrame, target: str) -> None:
    if target not in table.columns:
        columns = [str(name) for name in table.columns]
        by_case = {name.lower(): name for name in columns}
        close = get_close_matches(str(target).lower(), by_case, 1)
        hint = f"Did you mean {shown(by_case[close[0]])}?" if close else f"The columns are {names(columns)}."
        raise InputError(f"The table has no column {shown(target)}. {hint}")


def unlabelled_note(labels: "pd.Series[Any]", fate: str) -> list[str]:
    rows = np.flatnonzero(labels.isna()).tolist()
    note = f"No target in {counted(len(rows), 'row')} (row {listed(rows)}): explainable, but {fate}."
    return [note] if rows else []


def as_classes(labels: "pd.Series[Any]") -> "pd.Series[Any]":
    """One blank makes pandas store 0 and 1 as floats; the classes should not be called 0.0 and 1.0."""
    return labels.convert_dtypes() if dtypes.is_float_dtype(labels) else labels


def finite(table: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    table = table.copy(deep=False)
    for name, values in table.items():
        if dtypes.is_float_dtype(values) and (endless := values.abs() == np.inf).any():
            notes.append(f"{counted(int(endless.sum()), 'infinite value')} of {shown(name)} became missing.")
            table[name] = values.mask(endless)
    return table


def _chosen(table: pd.DataFrame, plan: Plan, notes: list[str]) -> list[str]:
    if plan.features is None:
        columns = survey(table.drop(columns=plan.target), {})
        kept = {name for name, kind in plan.types.items() if kind != "text"}
        reasons = {each.name: each.left_out for each in columns if each.left_out and each.name not in kept}
        reasons |= {name: "it is free text" for name, kind in plan.types.items() if kind == "text"}
        notes += [f"Left out {shown(name)}: {reason}." for name, reason in reasons.items()]
        chosen = [each.name for each in columns if each.name not in reasons]
    else:
        require_columns(list(table.columns), list(plan.features), "The features include")
        if plan.target in plan.features:
            raise InputError(f"{shown(plan.target)} is the target, so it cannot be a feature too.")
        chosen = list(dict.fromkeys(plan.features))
    if not chosen:
        raise InputError(" ".join(["No column is left to learn from.", *notes[:5]]))
    return chosen


def _features(table: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """Text becomes a categorical, which is rebuilt from its codes for free each time the model is asked."""
    table = finite(table, notes)
    ordered = (dtypes.is_numeric_dtype, dtypes.is_datetime64_any_dtype)
    texts = [name for name, values in table.items() if not any(test(values) for test in ordered)]
    return table.astype(dict.fromkeys(texts, "category"))


def _held_out(labels: "pd.Series[Any]", task: Task) -> Bools:
    """A random fifth of the labelled rows; of each class, rounded down, so that training sees them all."""
    rows = np.random.default_rng(0).permutation(np.flatnonzero(labels.notna()))
    share = min(HELD_OUT_SHARE, MOST_HELD_OUT / max(1, len(rows)))
    classes = labels.factorize()[0][rows] if task == "classification" else np.zeros(len(rows), dtype=int)
    rank = pd.Series(rows).groupby(classes).cumcount().to_numpy()
    held_out = np.zeros(len(labels), dtype=bool)
    held_out[rows] = rank + 1 <= np.bincount(classes)[classes] * share + 1e-9
    held_out.flags.writeable = False
    return held_out
