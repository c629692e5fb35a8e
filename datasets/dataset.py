"""A table of examples, with its labels and its split."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..explainers.arrays import Bools
from ..explainers.models import Task


@dataclass(frozen=True, eq=False)
class Dataset:
    key: str
    title: str
    #: The features in raw units, with a RangeIndex: a row's number is its position.
    table: pd.DataFrame
    #: Named for the target.
    labels: "pd.Series[Any] | None"
    task: Task
    #: The rows that a model must not be trained on.
    held_out: Bools
    #: The row that a preset explains.
    default_row: int | None = None
    #: All the rows that `table` was sampled from, where they are known: its columns, then the labels.
    population: pd.DataFrame | None = None


@dataclass(frozen=True, eq=False)
class Examples:
    """What a built-in dataset's source gives: labelled rows, the first `held_out` of them held out."""

    table: pd.DataFrame
    labels: "pd.Series[Any]"
    held_out: int
    default_row: int | None = None
    population: pd.DataFrame | None = None

    def named(self, key: str, title: str, task: Task) -> Dataset:
        held_out = np.arange(len(self.table)) < self.held_out
        held_out.flags.writeable = False
        return Dataset(key, title, self.table, self.labels, task, held_out, self.default_row, self.population)


def split(
    rows: pd.DataFrame,
    target: str,
    share: float,
    *,
    seed: int = 0,
    stratify: bool = False,
    default_row: int | None = None,
    population: pd.DataFrame | None = None,
) -> Examples:
    """Hold out `share` of the rows and put them first, so that row n is the split's test row n."""
    from sklearn.model_selection import train_test_split

    strata = rows[target] if stratify else None
    training, held_out = train_test_split(rows, test_size=share, random_state=seed, stratify=strata)
    rows = pd.concat([held_out, training], ignore_index=True)
    return Examples(rows.drop(columns=target), rows[target], len(held_out), default_row, population)
