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
from .wording import shown

#: Figures and punctuation become spaces, as do Ctrl-Z and Escape, which among few words would look binary.
ONLY_LETTERS = bytes.maketrans(bytes(range(26, 65)), b" " * 39)
#: Before any other separator, two numbers with only spaces between them that are not the thousands of one.
ALIGNED = re.compile(r"""[-+\w.?"' ]*?(?<!\S)[-+]?(\d*[.,]?\d+ {2,}|\d*\.\d+ )[-+]?\d*[.,]?\d+(?!\S)""")
SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars", " ": "spaces"}
SNIFFED_LINES = 60
SNIFFED_CHARACTERS = 20_000


def text_records(data: bytes, options: ReadOptions, notes: list[str]) -> tuple[Iterator[Record], str]:
    """The records, and the separator between their cells."""
    encoding = options.encoding or _encoding(data)
    lines = _lines(data, encoding)
    head = list(islice(lines, SNIFFED_LINES))
    if not options.encoding and not encoding.lower().startswith(("ascii", "utf-8")):
        word = re.search(r"\w{0,20}[^\0-\x7f]\w{0,20}", "".join(head)[:SNIFFED_CHARACTERS])
        example = f", as in {shown(word[0])}" if word else ""
        notes.append(f"The text is read as {encoding}{example}. If that looks wrong, name the encoding.")
    # Excel reads such a first line as an instruction.
    declared = re.fullmatch(r'"?sep=(.)"?\s*', head[0]) if head else None
    separator = options.separator or (declared[1] if declared else _sniff(head))
    if separator != "," and not options.separator:
        notes.append(f"Cells are separated by {SEPARATORS.get(separator, repr(separator))}.")
    lines = chain(head, lines)
    if separator == " ":
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    return _records(lines, separator, skip=bool(declared)), separator


def _encoding(data: bytes) -> str:
    """chardet knows prose and weighs only the first 16 kB, so it is shown each word once, and no figures."""
    words = chain.from_iterable(line.translate(ONLY_LETTERS).split() for line in io.BytesIO(data))
    # With NULs in it, a byte is no character, and cannot be taken out alone.
    text = data if b"\0" in data else b" ".join(dict.fromkeys(words))
    found = chardet.detect(text, max_bytes=len(data))["encoding"]
    if found is None:
        raise InputError("This is not a table: the file is neither text, nor a workbook, nor Parquet.")
    return found


def _lines(data: bytes, encoding: str) -> Iterator[str]:
    try:
        text = io.TextIOWrapper(io.BytesIO(data), encoding, errors="surrogateescape")
    except LookupError as error:
        raise InputError(f"There is no text encoding named {encoding!r}.") from error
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
            f"Line {max(number, 1):,} is not {encoding} text. Name the encoding, or save the file as UTF-8."
        ) from error


def _sniff(head: list[str]) -> str:
    aligned = sum(bool(ALIGNED.match(line[:500])) for line in head)
    if 2 * aligned > len(head) and " " in head[0]:
        return " "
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
