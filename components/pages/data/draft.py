"""The user's choices about one upload, laid over what whybox would choose."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from ....datasets.models import MODELS
from ....datasets.reading.columns import COLUMN_TYPES, Column, ColumnType, guess_task
from ....datasets.reading.options import AmbiguityError, ReadOptions
from ....datasets.reading.own import DEFAULT_MODEL
from ....explainers.errors import InputError
from ....explainers.models import Task
from ...own.recipe import Recipe, Sheet, read_upload
from ...own.uploads import Upload
from ...query import Query
from ...subject import DATASET, MODEL
from .params import PLAN, TASKS, TYPES, USE, entry

TASK_TITLES: dict[Task, str] = {"classification": "Classification", "regression": "Regression"}


@dataclass(frozen=True)
class Draft:
    sheet: Sheet
    #: With their types corrected.
    columns: dict[str, Column]
    recipe: Recipe
    model: str

    def values(self, name: str) -> "pd.Series[Any]":
        return self.sheet.values(name, dict(self.recipe.types))


def read_draft(query: Query, upload: Upload, options: ReadOptions) -> Draft:
    sheet = read_upload(upload, options)
    columns = dict(sheet.columns)
    types: dict[str, ColumnType] = {}
    for name in (name for name in query.read(TYPES, {}) if name in columns):
        kind = entry(query, TYPES, name, columns[name].type, COLUMN_TYPES)
        if kind == columns[name].type:
            continue
        try:
            columns[name], types[name] = sheet.column_as(name, kind), kind
        except AmbiguityError:
            raise
        except InputError as error:
            query.complain(str(error))
    target = entry(query, PLAN, "target", sheet.likely_target, columns)
    task = entry(query, TASKS, target, guess_task(sheet.values(target, types)), TASK_TITLES)
    use = query.read(USE, {})
    features = [name for name, each in columns.items() if name != target and use.get(name, not each.left_out)]
    recipe = Recipe(upload, options, tuple(sorted(types.items())), target, tuple(features), task)
    in_use = query.values.get(MODEL.name, "") if query.values.get(DATASET.name) == recipe.key else ""
    model = entry(query, PLAN, "model", in_use if in_use in MODELS else DEFAULT_MODEL, MODELS)
    return Draft(sheet, columns, recipe, model)
