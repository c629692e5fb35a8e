"""The records of a text file with separated values."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import chain, islice

import chardet

from ...explainers.errors import InputError
from .header import Record
from .options import ReadOptions

#: A table has too few letters to tell one 8-bit code page from another, so any other has to be named.
ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars", " ": "spaces"}
SNIFFED_LINES = 60
SNIFFED_CHARACTERS = 20_000


def text_records(data: bytes, options: ReadOptions, notes: list[str]) -> tuple[Iterator[Record], str]:
    """The records, and the separator between their cells."""
    lines = _lines(data, options.encoding, notes)
    head = list(islice(lines, SNIFFED_LINES))
    # Excel reads such a first line as an instruction.
    declared = re.fullmatch(r'"?sep=(.)"?\s*', head[0]) if head else None
    separator = options.separator or (declared[1] if declared else _sniff(head))
    if separator != "," and not options.separator:
        notes.append(f"Cells are separated by {SEPARATORS.get(separator, repr(separator))}.")
    return _records(chain(head, lines), separator, skip=bool(declared)), separator


def _lines(data: bytes, encoding: str | None, notes: list[str]) -> Iterator[str]:
    found = encoding or chardet.detect(data, max_bytes=len(data), include_encodings=ENCODINGS)["encoding"]
    if found is None:
        raise InputError("This is not a table: the file is neither text, nor a workbook, nor Parquet.")
    if not encoding and not found.lower().startswith(("ascii", "utf-8")):
        notes.append(f"The text is read as {found}. If its letters look wrong, name the encoding.")
    try:
        text = io.TextIOWrapper(io.BytesIO(data), found, errors="surrogateescape")
    except LookupError as error:
        raise InputError(f"There is no text encoding named {found!r}.") from error
    number = 0
    try:
        for line in text:
            number += 1
            if not line.isascii():
                # Bytes that did not decode are lone surrogates by now, which this refuses.
                line.encode()
            if "\0" in line:
                raise InputError(f"This is not a table of text: line {number:,} has a NUL character.")
            yield line.removeprefix("\ufeff")
    except UnicodeError as error:
        raise InputError(
            f"Line {max(number, 1):,} is not {found} text. Name the encoding, or save the file as UTF-8."
        ) from error


def _sniff(head: list[str]) -> str:
    sample = ""
    for line in head:
        if len(sample) < SNIFFED_CHARACTERS and line.strip():
            sample += line[:SNIFFED_CHARACTERS]
    present = [mark for mark in ",;\t|" if mark in sample]
    if len(present) == 1:
        return present[0]
    # Imported only where there is a choice: that takes longer than reading most files.
    from clevercsv import Detector

    dialect = Detector().detect(sample, delimiters=present or [" "])
    return str(dialect.delimiter if dialect and dialect.delimiter else [*present, ","][0])


def _records(lines: Iterator[str], separator: str, skip: bool) -> Iterator[Record]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    start = 1
    try:
        for cells in reader:
            if start > skip:
                yield start, cells
            start = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"Line {start:,} has a quotation mark that is not closed properly, or a cell of more than "
            f"{csv.field_size_limit():,} characters ({error})."
        ) from error
