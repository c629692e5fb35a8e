"""The categories that an XGBoost model was fitted on.

XGBoost 3.1 and 3.2 store a column's names as UTF-8, but count their lengths in characters. Beyond ASCII the
names are therefore cut at the wrong places, and the last are lost: Zürich is listed as "Züric". The data
supplies what is missing.
"""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Any

import pandas as pd
from pandas.api import types

from .errors import InputError
from .estimator import Levels


@dataclass(frozen=True)
class StoredNames:
    text: bytes
    ends: tuple[int, ...]

    @classmethod
    def of(cls, names: Sequence[str]) -> "StoredNames":
        """What those versions store of these names."""
        ends = tuple(accumulate(map(len, names)))
        return cls("".join(names).encode()[: sum(ends[-1:])], ends)


def xgboost_levels(model: Any, table: pd.DataFrame) -> Levels:
    booster = model.get_booster() if hasattr(model, "get_booster") else model
    levels: dict[Hashable, Sequence[Any]] = {}
    stored = stored_categories(booster)
    for at, kind in enumerate(booster.feature_types or []):
        column, known = table.iloc[:, at], stored.get(at, ())
        if kind != "c":
            continue
        if not known and types.is_string_dtype(column.dtype):
            raise InputError(
                f"The model treats {column.name!r} as categories but does not list them, as before XGBoost "
                "3.1. Give that column the category dtype that it had in training."
            )
        levels[column.name] = _names(known, column) if isinstance(known, StoredNames) else known
    return levels


def stored_categories(booster: Any) -> dict[int, StoredNames | list[Any]]:
    """By the column's position."""
    if "c" not in (booster.feature_types or []) or not hasattr(booster, "get_categories"):
        return {}
    stored: dict[int, StoredNames | list[Any]] = {}
    for at, (_, levels) in enumerate(booster.get_categories(export_to_arrow=True).to_arrow()):
        if levels is not None and levels.type == "string":
            pieces = levels.view("binary").to_pylist()
            stored[at] = StoredNames(b"".join(pieces), tuple(accumulate(map(len, pieces))))
        elif levels is not None:
            stored[at] = levels.to_pylist()
    return stored


def _names(stored: StoredNames, column: "pd.Series[Any]") -> list[Any]:
    spans = list(pairwise((0, *stored.ends)))
    by_bytes = [stored.text[start:end].decode(errors="replace") for start, end in spans]
    if stored.text.isascii():
        return by_bytes
    own = column.dtype.categories.tolist() if isinstance(column.dtype, pd.CategoricalDtype) else []
    present = {value for value in own or column.dropna().unique().tolist() if isinstance(value, str)}
    text = stored.text.decode(errors="ignore")
    begun, lengths = [text[start:end] for start, end in spans], [end - start for start, end in spans]
    whole = {name for name, length in zip(begun, lengths, strict=True) if len(name) == length}
    # A file does not say how its lengths were counted, so the way that finds more of the data's names wins.
    found = {name for each in zip(begun, lengths, strict=True) for name in _fitting(present, *each)[:1]}
    if "\N{REPLACEMENT CHARACTER}" not in "".join(by_bytes) and len(present & set(by_bytes)) >= len(found):
        return by_bytes
    # First the column's own order, then the one that `astype("category")` gives.
    for names in (list(map(str, own)), sorted(present | whole)):
        if StoredNames.of(names) == stored:
            return names
    return _completed(begun, lengths, present - whole, column.name)


def _fitting(names: set[str], start: str, length: int) -> list[str]:
    return sorted(name for name in names if len(name) == length and name.startswith(start))


def _completed(begun: list[str], lengths: list[int], spare: set[str], column: Hashable) -> list[Any]:
    """Each name that was cut short, from the one value in the data that fits it, if there is any."""
    names: list[Any] = []
    for start, length in zip(begun, lengths, strict=True):
        fitting = _fitting(spare, start, length)
        if len(start) < length and (len(fitting) > 1 or set(fitting) & set(names)):
            raise InputError(
                f"XGBoost has lost some names of the categories of {column!r}, as it does beyond ASCII. "
                "Give that column the category dtype that it had in training."
            )
        names.append(start if len(start) == length else next(iter(fitting), f"{start}…{len(names)}"))
    return names
