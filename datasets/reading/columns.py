"""What each column of a user's table is, whether a model should see it, and what the target asks for."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, get_args

import numpy as np
import pandas as pd
from pandas.api import types as dtypes

from ...explainers.errors import InputError, require_choice, require_columns
from ...explainers.models import Task
from ..models import MOST_CLASSES
from .cells import TEXT, plain_text, without_blank_figures
from .conventions import Conventions, agreed_dates
from .numbers import CODE, fit, parse_numbers
from .values import MOSTLY
from .wording import shown

ColumnType = Literal["number", "category", "date", "text"]
COLUMN_TYPES: tuple[ColumnType, ...] = get_args(ColumnType)

#: In fewer rows than this, values that never repeat may be chance.
ENOUGH_ROWS = 20
#: A target of whole numbers with more values than this is a quantity.
MOST_NUMBERED_CLASSES = 10
ID_NAME = re.compile(r"(?i:(^|[\W_])(id|uuid|guid)$|^id[\W_]|^(index|key|row|no\.?|nr\.?|#)$)|[a-z]I[dD]$")
NUMBERED_NAME = re.compile(
    r"(?i:[\W_](no|nr)\.?$|#$|nummer$|(employee|staff|customer|client|account|order|invoice|serial|ticket|"
    r"policy|case|record|row|member|patient|student|phone)[\W_]?(no|nr|num|number|code|key)$)|[a-z]N[or]$"
)
YEARS = range(1500, 2201)
#: Words among numbers or dates are slips if they are at most this share, or few different ones.
STRAY_SHARE, STRAY_WORDS = 0.05, 3
TARGET_NAME = re.compile(r"target|label|class|outcome|response|species|y( .*)?", re.IGNORECASE)


@dataclass(frozen=True)
class Column:
    name: str
    type: ColumnType
    missing: int
    distinct: int
    #: Why it is no feature unless asked for, as in "Left out: …"; empty for one that is.
    left_out: str


def survey(table: pd.DataFrame, types: Mapping[str, ColumnType] | None = None) -> tuple[Column, ...]:
    """Each column, after the corrections in `types`."""
    types = types or {}
    columns = retyped(table, types).items()
    return tuple(_column(str(name), values, types.get(str(name))) for name, values in columns)


def _column(name: str, values: "pd.Series[Any]", chosen: ColumnType | None) -> Column:
    known, distinct = int(values.count()), int(values.nunique())
    kind = chosen or _type(values, known, distinct)
    reason = ""
    if not known:
        reason = "it is empty"
    elif distinct == 1 and known == len(values):
        reason = "it has the same value in every row"
    elif kind != "date" and not chosen and _is_id(name, values, known, distinct):
        reason = "it is an id, which names a row and says nothing about it"
    elif kind == "text":
        reason = "it is free text, whose values seldom repeat"
    return Column(name, kind, len(values) - known, distinct, reason)


def _type(values: "pd.Series[Any]", known: int, distinct: int) -> ColumnType:
    if dtypes.is_datetime64_any_dtype(values):
        return "date"
    if dtypes.is_numeric_dtype(values) and not dtypes.is_bool_dtype(values):
        return "number"
    if isinstance(values.dtype, pd.CategoricalDtype) or distinct <= 2:
        return "category"
    if known >= ENOUGH_ROWS and distinct > known / 2:
        return "text"
    # Remarks: sentences that most rows lack, or that vary too much to be the answers to one question.
    words = values.dropna().iloc[:1000].drop_duplicates().astype(TEXT).str.count(" ").mean() + 1
    return "text" if words > 4 and (known < len(values) / 2 or distinct > MOST_CLASSES) else "category"


def _is_id(name: str, values: "pd.Series[Any]", known: int, distinct: int) -> bool:
    if dtypes.is_float_dtype(values) and (values.dropna() % 1 != 0).any():
        return False
    if (ID_NAME.search(name) or NUMBERED_NAME.search(name)) and distinct > max(2, known / 2):
        return True
    if distinct < len(values) or distinct < ENOUGH_ROWS:
        return False
    if dtypes.is_numeric_dtype(values):
        first, last = int(values.min()), int(values.max())
        if first in (0, 1):
            return last - first == distinct - 1
        # A running number, perhaps with gaps. Years and ages run too, but are quantities.
        is_year = (first in YEARS and last in YEARS) or "year" in name.lower()
        return first >= 100 and last - first < 1.25 * distinct and not is_year
    return not values.iloc[:1000].astype(TEXT).str.contains(" ").any()


def is_padded_number(values: "pd.Series[Any]") -> bool:
    """Whether the column is text only for the sake of its leading zeros, as postcodes are."""
    if isinstance(values.dtype, pd.CategoricalDtype) or dtypes.infer_dtype(values) != "string":
        return False
    known = values.dropna()
    return bool(known.str.startswith("0").any() and known.str.fullmatch(r"[0-9]{1,18}").all())


def likely_types(table: pd.DataFrame) -> dict[str, ColumnType]:
    """The columns that are text only for a stray word among many different numbers or dates."""
    file = Conventions.behind(table)
    types: dict[str, ColumnType] = {}
    for name, values in table.items():
        if dtypes.infer_dtype(values) != "string":
            continue
        cells = without_blank_figures(values.iloc[:: len(values) // 1000 + 1].astype(TEXT)).dropna()
        if cells.nunique() <= MOST_NUMBERED_CLASSES or cells.str.contains(r"\d").mean() < MOSTLY:
            continue
        numbers = max((fit(cells, mark) for mark in file.decimal or ".,"), key=lambda each: each.sum())
        if _are_slips(cells, numbers) and not cells.str.fullmatch(CODE).any():
            types[str(name)] = "number"
        elif _are_slips(cells, next(iter(file.date_readings(cells).values())).notna()):
            types[str(name)] = "date"
    return types


def _are_slips(cells: "pd.Series[str]", fitting: "pd.Series[bool]") -> bool:
    share = fitting.mean()
    return bool(share >= 1 - STRAY_SHARE or (share >= MOSTLY and cells[~fitting].nunique() <= STRAY_WORDS))


def retyped(table: pd.DataFrame, types: Mapping[str, ColumnType]) -> pd.DataFrame:
    """A value that does not fit its column's new type becomes missing; if most do not, that is an error."""
    require_columns(list(table.columns), list(types), "A type is given for")
    table, file = table.copy(deep=False), Conventions.behind(table)
    for name, kind in types.items():
        require_choice(f"The type of {shown(name)}", kind, COLUMN_TYPES)
        values = table[name]
        table[name] = plain_text(_as_type(values, kind, file))
        lost = table[name].isna() & values.notna()
        lost[lost] = without_blank_figures(values[lost].astype(TEXT)).notna().to_numpy()
        if lost.sum() > values.count() / 2:
            row = int(np.argmax(lost))
            raise InputError(
                f"Column {shown(name)} cannot be a {kind}: row {row:,} has {shown(values.iloc[row])}, "
                f"and {lost.sum():,} of its {values.count():,} values do not fit."
            )
    return table


def _as_type(values: "pd.Series[Any]", kind: ColumnType, file: Conventions) -> "pd.Series[Any]":
    if dtypes.is_float_dtype(values) and kind != "number":
        values = values.convert_dtypes()
    if kind == "category":
        return values.astype(TEXT if dtypes.is_datetime64_any_dtype(values) else "category")
    if kind == "number" and dtypes.is_numeric_dtype(values):
        return values.astype("float64") if dtypes.is_bool_dtype(values) else values
    text = values.astype(TEXT)
    if kind == "number":
        fits = {mark: fit(text, mark) for mark in file.decimal or ".,"}
        mark = max(fits, key=lambda each: fits[each].sum())
        if len(fits) == 2 and fits["."].sum() == fits[","].sum():
            mark = file.decimal_mark(text[fits["."] & fits[","]])
        return parse_numbers(text.where(fits[mark]), mark)
    if kind == "date" and not dtypes.is_datetime64_any_dtype(values):
        text = text.str.replace(r"^(\d{4})(\d\d)(\d\d)$", r"\1-\2-\3", regex=True)
        return agreed_dates(text, file.date_readings(text))
    return values if kind == "date" else text


def guess_task(labels: "pd.Series[Any]") -> Task:
    """Words are classes, and so are two numbers, or a few whole numbers that each come several times."""
    if not dtypes.is_numeric_dtype(labels) or dtypes.is_bool_dtype(labels):
        return "classification"
    values = labels.dropna().unique()
    are_few = len(values) <= min(MOST_NUMBERED_CLASSES, labels.count() / 2) and (values % 1 == 0).all()
    return "classification" if len(values) <= 2 or are_few else "regression"


def guess_target(table: pd.DataFrame) -> str:
    """A column that is named as targets are, else the last that could be one."""
    usable = [each.name for each in survey(table) if not each.left_out and each.type != "date"]
    named = [name for name in usable if TARGET_NAME.fullmatch(name)]
    return (named or usable or [str(table.columns[-1])])[-1]
