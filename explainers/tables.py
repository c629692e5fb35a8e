"""Users' tables of any type as a pandas frame or a numpy array, and back."""

import math
import sys
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types

from .arrays import Table
from .errors import InputError

#: A sparse matrix is explained as a dense one, of at most 2 GB.
MOST_SPARSE_VALUES = 250_000_000


def plain_table(data: Any) -> Any:
    """A frame of any library as pandas', a sparse matrix or a tensor as an array. Anything else as it is."""
    if _is_sparse(data):
        if math.prod(data.shape) > MOST_SPARSE_VALUES:
            raise InputError(
                f"The sparse matrix of shape {data.shape} is too large: it is explained as a dense one, of "
                f"at most {MOST_SPARSE_VALUES:,} values. Pass a sample of its rows."
            )
        return data.toarray()
    if is_tensor(data):
        # numpy has no bfloat16.
        return (data.float() if "bfloat" in str(data.dtype) else data).detach().cpu().numpy()
    frame = other_frame(data)
    return data if frame is None else frame.to_pandas()


def restorer(data: Any) -> Callable[[Table], Any]:
    """The reverse of `plain_table`: what gives rows the type that `data` has."""
    if isinstance(data, pd.DataFrame):
        return unchanged
    if _is_sparse(data):
        return partial(_to_sparse, type(data))
    if is_tensor(data):
        return partial(_to_tensor, data.dtype, data.device)
    frame = other_frame(data)
    if frame is None:
        return as_array
    # pandas has one blank, where Arrow tells null from NaN.
    keep_nan = {
        name for name, dtype in frame.schema.items() if dtype.is_float() and not frame[name].null_count()
    }
    return partial(_to_other_frame, frame.implementation, dict(frame.schema), keep_nan)


def rows_of(data: Any, positions: Any, columns: Sequence[Any] | None = None) -> Any:
    """Some of a table, in its own type. `columns` apply only where it has names."""
    if isinstance(data, pd.DataFrame):
        return data.iloc[positions] if columns is None else data.iloc[positions][list(columns)]
    if _is_sparse(data):
        return data.tocsr()[positions].asformat(data.format)
    frame = other_frame(data)
    if frame is None:
        return (data if is_tensor(data) else np.asarray(data))[positions]
    return frame[positions].select(columns or frame.columns).to_native()


def without_columns(data: Any, names: list[Any]) -> Any:
    """In its own type, if that has names."""
    frame = other_frame(data)
    return as_frame(data).drop(columns=names) if frame is None else frame.drop(names).to_native()


def as_frame(data: Any) -> pd.DataFrame:
    """The reference data as a frame; an array's columns are named x0, x1, …"""
    table = plain_table(data)
    if not isinstance(table, pd.DataFrame):
        values = np.asarray(table)
        if values.ndim != 2:
            raise InputError(f"The data must be a table of rows by columns, not of shape {values.shape}.")
        table = pd.DataFrame(values, columns=[f"x{index}" for index in range(values.shape[1])], copy=False)
    if table.empty:
        raise InputError(f"The data is empty: {table.shape[0]} rows by {table.shape[1]} columns.")
    return table


def as_array(rows: Table) -> np.ndarray[Any, Any]:
    """Nullable numbers become floats with NaN, where numpy would make them objects."""
    if not isinstance(rows, pd.DataFrame):
        return rows
    dtypes = set(rows.dtypes)
    if all(map(types.is_numeric_dtype, dtypes)) and any(map(types.is_extension_array_dtype, dtypes)):
        return rows.to_numpy(dtype=float, na_value=np.nan, copy=True)
    return rows.to_numpy(copy=True)


def other_frame(data: Any) -> Any:
    """A polars or Arrow table, through narwhals; None for anything else."""
    if isinstance(data, pd.DataFrame | pd.Series | np.ndarray | Mapping | list | tuple):
        return None
    import narwhals

    frame = narwhals.from_native(data, pass_through=True)
    if isinstance(frame, narwhals.LazyFrame):
        raise InputError(f"The data is a lazy {type(data).__name__}. Collect or compute its rows first.")
    return frame if isinstance(frame, narwhals.DataFrame) else None


def is_tensor(value: Any) -> bool:
    return "torch" in sys.modules and isinstance(value, sys.modules["torch"].Tensor)


def unchanged(rows: Any) -> Any:
    return rows


def _is_sparse(data: Any) -> bool:
    return "scipy.sparse" in sys.modules and sys.modules["scipy.sparse"].issparse(data)


def _to_sparse(kind: type, rows: Table) -> Any:
    return kind(as_array(rows))


def _to_tensor(dtype: Any, device: Any, rows: Table) -> Any:
    import torch

    values = torch.from_numpy(as_array(rows))
    # A fraction in a column of integers stays a fraction.
    return values.to(device, dtype if dtype.is_floating_point or not values.is_floating_point() else None)


def _to_other_frame(library: Any, schema: Mapping[str, Any], keep_nan: set[str], rows: Any) -> Any:
    import narwhals
    import pyarrow

    arrow = pyarrow.table(
        {name: pyarrow.array(column, from_pandas=name not in keep_nan) for name, column in rows.items()}
    )
    frame = narwhals.from_arrow(arrow, backend=library)
    casts = [
        narwhals.col(name).cast(schema[name])
        for name, dtype in frame.schema.items()
        if dtype != schema[name]
        and not (dtype.is_float() and schema[name].is_integer() and (rows[name] % 1).any())
    ]
    return (frame.with_columns(casts) if casts else frame).to_native()
