"""A scenario from a model that the user has fitted, and a table of the rows that it takes."""

from typing import Any

import numpy as np
import pandas as pd

from ...explainers.arrays import Table
from ...explainers.blackbox import BlackBox
from ...explainers.models import Task
from ...explainers.schema import as_frame
from ..dataset import Dataset
from ..scenario import Scenario, build_scenario

OWN_MODEL = "own"


def fitted_scenario(
    model: Any,
    data: Table,
    labels: Any = None,
    key: str = "own",
    title: str = "Your data",
    task: Task | None = None,
    **options: Any,
) -> Scenario:
    table = as_frame(data).reset_index(drop=True)
    if isinstance(labels, str):
        table, labels = table.drop(columns=labels), table[labels]
    elif labels is not None:
        labels = pd.Series(np.asarray(labels), name=getattr(labels, "name", "target"))
    task = BlackBox(model, data if table.shape == np.shape(data) else table, task=task, **options).task
    dataset = Dataset(key, title, table, labels, task, np.ones(len(table), dtype=bool))
    return build_scenario(dataset, model, OWN_MODEL, **options)
