"""Reads a CSV, TSV, Excel or Parquet file into a DataFrame, and says all that it did to get there."""

import gzip
import io
import logging
import os
import zlib
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import Any

import pandas as pd

from ...explainers.errors import InputError
from .conventions import Conventions
from .delimited import text_records
from .header import unique_names
from .layout import Grid, find_grid
from .limits import LIMITS, Limits
from .options import ReadOptions
from .values import Typist
from .wording import counted

WORKBOOKS = (".xlsx", ".xlsm", ".xls")
SUFFIXES = (".csv", ".tsv", ".txt", ".data", ".gz", *WORKBOOKS, ".parquet")
#: Text that would pass for a strange table.
OTHER_FORMATS = (".json", ".jsonl", ".xml", ".html", ".htm", ".pdf", ".ipynb", ".arff", ".yaml", ".yml")


@dataclass(frozen=True, eq=False)
class Reading:
    #: The file's rows in the file's order, numbered from 0.
    table: pd.DataFrame
    #: A sentence for each thing that was skipped, renamed or read as something other than it was written.
    notes: tuple[str, ...]


def read_table(path: str | os.PathLike[str], **options: Any) -> pd.DataFrame:
    """A CSV, TSV, Excel or Parquet file, however it was saved. What that took goes to the `whybox` log.

    `options` settle what is otherwise worked out: separator, decimal, encoding, header, sheet, day_first
    and dates.
    """
    reading = read_file(path, ReadOptions(**options))
    for note in reading.notes:
        logging.getLogger("whybox").warning("%s: %s", Path(path).name, note)
    return reading.table


def read_file(path: str | os.PathLike[str], options: ReadOptions, limits: Limits = LIMITS) -> Reading:
    file = Path(path).expanduser()
    try:
        limits.check_file(file.stat().st_size)
        data = file.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    return parse_table(data, file.name, options, limits)


def parse_table(
    data: bytes, name: str, options: ReadOptions | None = None, limits: Limits = LIMITS
) -> Reading:
    """The table in a file's bytes. `name` is only looked at, never opened."""
    options = options or ReadOptions()
    limits.check_file(len(data))
    suffix = PurePath(name).suffix.lower()
    if suffix in OTHER_FORMATS:
        raise InputError(f"A {suffix} file cannot be read. Save the table as CSV, TSV, Excel or Parquet.")
    data = unpacked(data, limits)
    if not data:
        raise InputError("The file is empty.")
    notes: list[str] = []
    if suffix == ".parquet" or data[:4] == data[-4:] == b"PAR1":
        from .parquet import parquet_table

        table = parquet_table(data, limits, notes)
        if table.empty:
            raise InputError(f"The table is empty: {len(table)} rows by {table.shape[1]} columns.")
        table = table.set_axis(unique_names(list(table.columns), notes), axis=1)
        return Reading(Conventions.of(options, ",").attached(table), tuple(notes))
    # By content, as a file named .xls is often text, and one named .csv at times a workbook.
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        from .workbook import sheet_records

        records, separator = sheet_records(data, options, limits, notes), None
    else:
        records, separator = text_records(data, options, notes)
    grid = find_grid(records, options, limits, notes)
    table = Typist(grid.lines, Conventions.of(options, separator), notes).typed(_take_columns(grid, notes))
    return Reading(table, tuple(notes))


def unpacked(data: bytes, limits: Limits = LIMITS) -> bytes:
    if not data.startswith(b"\x1f\x8b"):
        return data
    plain = io.BytesIO()
    try:
        with gzip.open(io.BytesIO(data)) as file:
            while block := file.read(1 << 24):
                plain.write(block)
                limits.check_unpacked(plain.tell())
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"The gzip file is damaged or cut short: {error}.") from error
    return plain.getvalue()


def _take_columns(grid: Grid, notes: list[str]) -> dict[str, "pd.Series[str]"]:
    """Moves the grid's columns out, by name, but for empty margins and a saved index."""
    pairs = zip(grid.names, grid.columns, strict=True)
    kept = [(name, cells) for name, cells in pairs if name or (cells != "").any()]
    if empty := len(grid.names) - len(kept):
        notes.append(f"Left out {counted(empty, 'empty column')} without a name.")
    grid.columns.clear()
    name, cells = kept[0]
    is_unnamed = name in ("", "Unnamed: 0") and any(other for other, _ in kept[1:])
    if is_unnamed and cells.str.fullmatch(r"\d+").all() and cells.is_unique:
        notes.append("Left out the first column: it has no name, and only numbers the rows.")
        del kept[0]
    names = unique_names([name for name, _ in kept], notes)
    return {name: cells for name, (_, cells) in zip(names, kept, strict=True)}
