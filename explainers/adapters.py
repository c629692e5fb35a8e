"""Matches a model to a table, and checks that what whybox asks is the user's model on the user's rows.

A model is given its data as it came, but for the order of its columns. Another form is used only where the
model refuses that one, or is seen to answer the same.
"""

import warnings
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from operator import methodcaller
from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types

from .answers import Answer, ModelLock, ask
from .arrays import Floats, Ints, Table
from .boosters import booster_levels, library_of, read_booster, with_levels
from .errors import InputError, ModelError, quoted, require_columns
from .estimator import Call, Estimator, encoded_levels, final_step, only_method, owner_of, read_estimator
from .schema import Schema
from .tables import as_array, as_frame, other_frame, plain_table, restorer, rows_of, unchanged
from .xgboost_levels import StoredNames, stored_categories

#: Rows on which two ways to ask a model are compared, besides one for each of the first categories.
CHECKED_ROWS, CHECKED_CATEGORIES = 100, 500

Answers = Mapping[Hashable, Answer]


def described(model: Any) -> Estimator:
    """What a model says of itself, before any table is matched to it."""
    if isinstance(model, Estimator):
        return model
    owner = owner_of(model)
    library = library_of(owner)
    estimator = read_booster(owner, library) if library else read_estimator(owner)
    is_raw_booster = library and not hasattr(owner, "fit")
    return estimator if owner is model or is_raw_booster else only_method(estimator, model)


def adapted(model: Any, data: Any) -> Estimator:
    """The model, made to take rows of `fitted_table`. Its `columns` are spelt as the data's are."""
    if isinstance(model, Estimator):
        return model
    estimator, table = described(model), plain_table(data)
    own_names, is_frame = estimator.columns, isinstance(table, pd.DataFrame)
    if own_names and is_frame:
        estimator = replace(estimator, columns=_columns_named(own_names, table))
    fitted = fitted_table(estimator, table)
    frame, restore = as_frame(fitted), restorer(data)
    as_given = replace(
        estimator, levels=encoded_levels(estimator.source, list(frame.columns)), convert=restore
    )
    if restore is unchanged and as_given.columns == own_names and not _may_need_more(estimator, frame):
        return as_given
    positions = _checked_rows(frame)
    untouched, rows = rows_of(data, positions, estimator.columns), rows_of(fitted, positions)
    try:
        rebuilt = _rebuilt(as_given, own_names, frame, is_frame)
    except InputError:
        if _answers(estimator, untouched) is None:
            raise
        rebuilt = None
    if rebuilt is None and _is_same(restore(rows), untouched):
        return as_given
    expected = _answers(estimator, untouched)
    if expected is None:
        return rebuilt or as_given
    for route in filter(None, (rebuilt, as_given)):
        if _agree(expected, _answers(route, rows)):
            return route
    _refuse_unless_random(estimator, untouched, expected, f"a {type(data).__name__} that whybox has rebuilt")
    return rebuilt or as_given


def fitted_table(estimator: Estimator, data: Any) -> Table:
    """The data with the columns that the model was fitted on, in that order."""
    table, names = plain_table(data), estimator.columns
    if names is None:
        return table if isinstance(table, pd.DataFrame) else np.asarray(table)
    if isinstance(table, pd.DataFrame):
        return table[list(names)]
    if np.shape(table)[1:] != (len(names),):
        raise InputError(
            f"The model was fitted on {len(names)} columns; the data has shape {np.shape(table)}."
        )
    return pd.DataFrame(table, columns=list(names))


def require_same_answers(estimator: Estimator, table: Table, schema: Schema, codes: Floats) -> None:
    """Refuses a model that tells rows which have been through their codes from the rows themselves."""
    frame = as_frame(table)
    # Whole numbers without a name are mere positions.
    has_labels = frame.index.name is not None or frame.index.dtype.kind not in "iu"
    if not has_labels and all(dtype in (np.float64, np.float32) for dtype in set(frame.dtypes)):
        return
    positions = _checked_rows(frame)
    given, decoded = rows_of(table, positions), schema.decode(codes[positions])
    before, after = as_frame(given).reset_index(drop=True), as_frame(decoded)
    changed = (
        [] if before.equals(after) else [name for name in before if not before[name].equals(after[name])]
    )
    expected = _answers(estimator, given) if changed or has_labels else None
    if expected is not None and not _agree(expected, _answers(estimator, decoded)):
        what = f"a rebuilt {quoted(changed)}, whose values need a plainer dtype" if changed else NO_INDEX
        _refuse_unless_random(estimator, given, expected, what)


NO_INDEX = "rows without their index, which a made-up row lacks. Make it a column, with reset_index()"


def _may_need_more(estimator: Estimator, frame: pd.DataFrame) -> bool:
    source = estimator.source
    is_unnamed = estimator.width is not None and estimator.columns is None
    return is_unnamed or any(map(library_of, (source, final_step(source))))


def _rebuilt(
    estimator: Estimator, own_names: Sequence[Any] | None, frame: pd.DataFrame, is_frame: bool
) -> Estimator | None:
    """The model, given rows in the form that it was fitted on; None if nothing says that it is another."""
    library = library_of(estimator.source)
    convert: Call = unchanged
    if library and frame.shape[1] == estimator.width:
        levels = booster_levels(estimator.source, library, frame)
        estimator = replace(estimator, levels=levels)
        if any(levels.values()) or own_names or library == "catboost":
            convert = partial(with_levels, library, levels)
            return replace(estimator, convert=partial(_framed, list(frame.columns), own_names, convert))
    if own_names:
        dtypes = _text_as_categories(estimator, frame)
        if dtypes or own_names != estimator.columns or not is_frame:
            convert = methodcaller("astype", dtypes)
            return replace(estimator, convert=partial(_framed, list(frame.columns), own_names, convert))
    elif estimator.width is not None and is_frame:
        return replace(estimator, convert=as_array)
    return None


def _framed(names: list[Any], own_names: Sequence[Any] | None, convert: Call, rows: Table) -> Any:
    converted = convert(rows if isinstance(rows, pd.DataFrame) else pd.DataFrame(rows, columns=names))
    is_renamed = isinstance(converted, pd.DataFrame) and own_names and own_names != names
    return converted.set_axis(own_names, axis=1) if is_renamed else converted


def _text_as_categories(estimator: Estimator, frame: pd.DataFrame) -> dict[Hashable, Any]:
    """A Pipeline or a search may hand text straight to a booster, which takes it only as categories.

    Nothing records whether it does, so it is tried on a row. The booster matches the levels by name.
    """
    booster = final_step(estimator.source)
    text = [name for name, dtype in frame.dtypes.items() if types.is_string_dtype(dtype)]
    if not text or not library_of(booster) or _answers(estimator, frame.iloc[:1]) is not None:
        return {}
    dtypes: dict[Hashable, Any] = {name: frame[name].astype("category").dtype for name in text}
    stored = stored_categories(booster.get_booster()).values() if hasattr(booster, "get_booster") else []
    ours = [StoredNames.of([str(level) for level in dtype.categories]) for dtype in dtypes.values()]
    if any(isinstance(each, StoredNames) and not each.text.isascii() and each not in ours for each in stored):
        raise InputError(
            "XGBoost matches names beyond ASCII only if a column has all the categories that it had in "
            f"training, in their order. Give {quoted(text)} the category dtypes that they had then."
        )
    return dtypes


def _columns_named(names: Sequence[Any], table: pd.DataFrame) -> list[Any]:
    def plain(name: Any) -> str:
        """Boosters store names as text, and LightGBM writes an underscore for each space."""
        text = " ".join(map(str, name)) if isinstance(name, tuple) else str(name)
        return text.replace(" ", "_").strip("_")

    present = {plain(column): column for column in table.columns}
    found = [name if name in table.columns else present.get(plain(name), name) for name in names]
    require_columns(list(table.columns), found, "The model needs")
    return found


def _checked_rows(frame: pd.DataFrame) -> Ints:
    """Evenly spread, with the first of each category and the first blank of each column of text."""
    spread = np.linspace(0, len(frame) - 1, CHECKED_ROWS).astype(np.intp)
    firsts = [spread]
    for at, dtype in enumerate(frame.dtypes):
        if dtype.kind == "O" and isinstance(frame.iat[0, at], Hashable):
            firsts.append(np.flatnonzero(~frame.iloc[:50_000, at].duplicated())[:CHECKED_CATEGORIES])
    return np.unique(np.concatenate(firsts))


def _is_same(ours: Any, theirs: Any) -> bool:
    if isinstance(ours, np.ndarray) or isinstance(theirs, pd.DataFrame):
        return True
    if other_frame(theirs) is not None:
        return bool(ours.equals(theirs))
    # A sparse matrix may store a zero, which XGBoost tells from one that is left out.
    return bool(getattr(ours, "nnz", 0) == getattr(theirs, "nnz", 0))


def _answers(estimator: Estimator, rows: Any) -> Answers | None:
    """None if the model does not take these rows."""
    call = estimator.scores or estimator.predict
    assert call is not None
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            return ask(call, rows, ModelLock.of(estimator.source), estimator.convert)
        except ModelError:
            return None


def _agree(first: Answers, second: Answers | None) -> bool:
    def close(one: Answer, other: Answer) -> bool:
        if one.shape != other.shape or not {one.dtype.kind, other.dtype.kind} <= set("fiu"):
            return bool(np.array_equal(one, other))
        # Single precision, in another order of sums.
        margin = 1e-6 * np.nan_to_num(np.abs(one)).max(initial=0)
        return bool(np.allclose(one, other, rtol=0, atol=margin, equal_nan=True))

    return (
        second is not None
        and first.keys() == second.keys()
        and all(close(first[key], second[key]) for key in first)
    )


def _refuse_unless_random(estimator: Estimator, rows: Any, expected: Answers, what: str) -> None:
    """A model that does not agree with itself cannot be held to anything."""
    if _agree(expected, _answers(estimator, rows)):
        raise InputError(f"The model cannot be explained faithfully: it answers otherwise on {what}.")
