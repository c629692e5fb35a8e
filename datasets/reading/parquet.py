"""Parquet files, which carry their own names and types."""

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from ...explainers.errors import InputError
from .limits import Limits
from .wording import names

BATCH_ROWS = 8192


def parquet_table(data: bytes, limits: Limits, notes: list[str]) -> pd.DataFrame:
    try:
        table = _plain_types(_unpack(pq.ParquetFile(pa.BufferReader(data)), limits), notes)
        frame: pd.DataFrame = table.to_pandas(date_as_object=False)
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"The Parquet file is damaged or cut short: {error}") from error
    if any(frame.index.names):
        notes.append(f"The index {names(frame.index.names)} became a column.")
        frame = frame.reset_index(allow_duplicates=True)
    elif not frame.index.equals(pd.RangeIndex(len(frame))):
        notes.append("The unnamed index is left out: rows are numbered by their position.")
    return frame.reset_index(drop=True).rename(columns=str)


def _unpack(file: pq.ParquetFile, limits: Limits) -> pa.Table:
    about = file.metadata
    limits.check_shape(about.num_rows, about.num_columns)
    limits.check_unpacked(sum(about.row_group(each).total_byte_size for each in range(about.num_row_groups)))
    # That size counts a repeated value once, so the true one is watched as it grows.
    batches, size = [], 0
    for batch in file.iter_batches(BATCH_ROWS):
        size += batch.nbytes
        limits.check_unpacked(size)
        batches.append(batch)
    return pa.Table.from_batches(batches, file.schema_arrow)


def _plain_types(table: pa.Table, notes: list[str]) -> pa.Table:
    if nested := [field.name for field in table.schema if pa.types.is_nested(field.type)]:
        notes.append(f"Left out {names(nested)}: lists and records cannot be features.")
        table = table.drop_columns(nested)
    for position, field in enumerate(table.schema):
        if pa.types.is_decimal(field.type):
            notes.append(f"The decimals of {names([field.name])} are read as floating-point numbers.")
            table = table.set_column(position, field.name, table[position].cast(pa.float64(), safe=False))
    return table
