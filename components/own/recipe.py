"""The way from an uploaded file to a trained model, with each stage kept in memory for the next view."""

import gc
import json
import sys
import threading
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import cached_property, lru_cache
from typing import Any
from weakref import WeakValueDictionary

import pandas as pd

from ...datasets.reading.columns import Column, ColumnType, guess_target, likely_types, retyped, survey
from ...datasets.reading.options import ReadOptions
from ...datasets.reading.own import Plan, Prepared, prepare, trained_scenario
from ...datasets.reading.table import Reading, parse_table
from ...datasets.scenario import Scenario
from ...explainers.models import Task
from ...explainers.progress import holding, report
from ..view import digest
from .uploads import Upload

UPLOAD_PREFIX = "upload-"

#: (column, type) for each type that the user corrected.
Types = tuple[tuple[str, ColumnType], ...]


@dataclass(frozen=True)
class Recipe:
    upload: Upload
    reading: ReadOptions
    types: Types
    target: str
    features: tuple[str, ...]
    task: Task

    @classmethod
    def of(cls, upload: Upload, record: Mapping[str, Any]) -> "Recipe":
        reading, types = ReadOptions(**record["reading"]), tuple(record["types"].items())
        return cls(upload, reading, types, record["target"], tuple(record["features"]), record["task"])

    def record(self) -> dict[str, Any]:
        reading = {name: value for name, value in asdict(self.reading).items() if value is not None}
        plan = {"target": self.target, "features": self.features, "task": self.task}
        return {"reading": reading, "types": dict(self.types), **plan}

    @property
    def id(self) -> str:
        return digest(json.dumps([self.upload.id, self.record()], sort_keys=True).encode())

    @property
    def key(self) -> str:
        """The dataset's key in a URL. It names these very choices, so a link never changes its meaning."""
        return UPLOAD_PREFIX + self.id

    def scenario(self, model_key: str) -> Scenario:
        with holding(_turn(self, model_key)):
            return _trained(self, model_key)


_locks: "WeakValueDictionary[Any, Any]" = WeakValueDictionary()
_locks_lock = threading.Lock()
_in_memory: set[Upload] = set()


def _turn(*work: Any) -> Any:
    """Views that need the same slow thing wait for the first, rather than each holding a copy."""
    with _locks_lock:
        return _locks.setdefault(work, threading.Lock())


class Sheet:
    """An upload as it was read, and what is known of its columns."""

    def __init__(self, reading: Reading) -> None:
        self.table, self.notes = reading.table, reading.notes
        self._as_likely = retyped(self.table, likely_types(self.table))
        self._retyped: dict[tuple[str, ColumnType], Column] = {}

    @cached_property
    def columns(self) -> dict[str, Column]:
        return {column.name: column for column in survey(self._as_likely)}

    @cached_property
    def likely_target(self) -> str:
        return guess_target(self._as_likely)

    def column_as(self, name: str, kind: ColumnType) -> Column:
        if (name, kind) not in self._retyped:
            self._retyped[name, kind] = survey(self.table[[name]], {name: kind})[0]
        return self._retyped[name, kind]

    def values(self, name: str, types: Mapping[str, ColumnType]) -> "pd.Series[Any]":
        return (retyped(self.table[[name]], {name: types[name]}) if name in types else self._as_likely)[name]


def read_upload(upload: Upload, options: ReadOptions) -> Sheet:
    with holding(_turn(upload, options)):
        return _parsed(upload, options)


@lru_cache(maxsize=2)
def _parsed(upload: Upload, options: ReadOptions) -> Sheet:
    report(None, f"Reading {upload.name}")
    _in_memory.add(upload)
    return Sheet(parse_table(upload.content(), upload.name, upload.settled(options)))


@lru_cache(maxsize=2)
def prepared(recipe: Recipe) -> Prepared:
    plan = Plan(recipe.target, recipe.features, recipe.task, dict(recipe.types))
    return prepare(read_upload(recipe.upload, recipe.reading).table, plan, recipe.key, recipe.upload.name)


@lru_cache(maxsize=4)
def _trained(recipe: Recipe, model_key: str) -> Scenario:
    return trained_scenario(prepared(recipe).dataset, model_key)


def holds_removed_upload() -> bool:
    return not all(upload.folder.exists() for upload in _in_memory.copy())


def forget_tables() -> None:
    """Empties every bounded cache of the pages and explainers too: their keys and results hold the table."""
    _in_memory.clear()
    package = __name__.partition(".")[0]
    for name, module in list(sys.modules.items()):
        if name.startswith((f"{package}.components.", f"{package}.explainers.")):
            for each in list(vars(module).values()):
                if isinstance(each, type(_parsed)) and each.__module__ == name and each.cache_info().maxsize:
                    each.cache_clear()
    gc.collect()
