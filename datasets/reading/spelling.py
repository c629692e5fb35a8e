"""Spells a table's names and values as a fitted model learnt them.

A model fitted on ' Private' takes 'Private' for a category that it never saw, and most say nothing of it.
"""

from collections.abc import Hashable, Sequence
from typing import Any

import pandas as pd

from ...explainers.estimator import Levels
from .cells import MISSING
from .wording import counted, names, shown


def with_model_names(table: pd.DataFrame, model: Any) -> pd.DataFrame:
    """Column names with any padding that they had when the model was fitted."""
    fitted = [name for name in getattr(model, "feature_names_in_", []) if name not in table.columns]
    return table.rename(columns={" ".join(str(name).strip().splitlines()): name for name in fitted})


def with_model_levels(table: pd.DataFrame, known: Levels, notes: list[str]) -> pd.DataFrame:
    table = table.copy(deep=False)
    for name, levels in known.items():
        if not levels:
            continue
        values = table[name]
        spelt = _respelt(values, levels)
        if spelt is not values:
            table[name] = spelt
            notes.append(f"The values of {shown(name)} are spelt as the model learnt them.")
        if len(new := spelt[spelt.notna() & ~spelt.isin(levels)]):
            notes.append(
                f"The model never saw {names(new.unique().tolist())} in {shown(name)} "
                f"({counted(len(new), 'row')})."
            )
    return table


def _respelt(values: "pd.Series[Any]", levels: Sequence[Any]) -> "pd.Series[Any]":
    learnt, level_of = set(levels), {_plain(level): level for level in levels}
    present = values.dropna().unique().tolist()
    spelling = {value: value if value in learnt else level_of.get(_plain(value), value) for value in present}
    # pandas keeps '?' as a category, where the reader here took it for a blank.
    marks = [level for level in levels if isinstance(level, str) and level.strip() in MISSING]
    fills = len(marks) == 1 and values.hasnans and not any(pd.isna(level) for level in levels)
    # And it takes 'None' for a blank, which the reader kept.
    if "None" in spelling and "None" not in learnt:
        spelling["None"] = None
    if not fills and all(value is spelt for value, spelt in spelling.items()):
        return values
    spelt = values.astype(object).map(spelling)
    return (spelt.astype(object).where(spelt.notna(), marks[0]) if fills else spelt).infer_objects()


def _plain(value: Any) -> Hashable:
    text = str(value).strip()
    try:
        return float(text)
    except ValueError:
        return text.lower() if text.lower() in ("true", "false") else text
