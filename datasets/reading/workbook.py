"""The records of one sheet of an Excel workbook."""

import datetime
import io
import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from typing import IO

from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from ...explainers.errors import InputError
from .header import Record
from .limits import Limits
from .options import ReadOptions
from .wording import counted, names, shown

FILLED_CELL = re.compile(rb""" r=["']([A-Z]{1,7})(\d{1,10})["'][^>/]*>""")
BYTES_PER_CELL = 32


def sheet_records(data: bytes, options: ReadOptions, limits: Limits, notes: list[str]) -> Iterator[Record]:
    """Cells as text, so that a sheet is laid out and typed by the same rules as a text file."""
    try:
        if data.startswith(b"PK"):
            _check_size(zipfile.ZipFile(io.BytesIO(data)), limits)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        chosen = book.get_sheet_by_name(_choose(book, options.sheet, notes), load_merged_cells=True)
        limits.check_shape(chosen.height - 1, chosen.width)
        merged = sorted(chosen.merged_cell_ranges, reverse=True)
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InputError(f"The workbook is damaged, locked or not a workbook: {error}.") from error
    if merged:
        notes.append(
            f"Repeated the values of {counted(len(merged), 'merged cell')} in the rows that they span."
        )
    margin = chosen.start[1] if chosen.start else 0
    #: The last row, the columns and the value of each merged cell that reaches this row.
    spans: list[tuple[int, range, object]] = []
    rows: Iterator[Sequence[object]] = chosen.iter_rows(preserve_errors=True)
    for number, row in enumerate(rows):
        cells = list(row)
        spans = [span for span in spans if span[0] >= number]
        while merged and merged[-1][0][0] <= number:
            (_, left), (last, right) = merged.pop()
            if 0 <= left - margin < len(cells):
                spans.append(
                    (last, range(len(cells))[left - margin : right - margin + 1], cells[left - margin])
                )
        for _, columns, value in spans:
            # Across only among numbers: a title repeated in every column would pass for the header.
            for column in columns if float in map(type, row) else columns[:1]:
                cells[column] = value
        yield number + 1, [_text(cell) for cell in cells]


def _check_size(archive: zipfile.ZipFile, limits: Limits) -> None:
    limits.check_unpacked(sum(part.file_size for part in archive.infolist()))
    if "xl/workbook.xml" not in archive.namelist():
        raise InputError("This is an archive, or a workbook of another kind. Save the table as .xlsx or CSV.")
    for name in archive.namelist():
        if name.startswith("xl/"):
            with archive.open(name) as part:
                _check_extent(part, limits)


def _check_extent(sheet: IO[bytes], limits: Limits) -> None:
    """A sheet is loaded as a full rectangle, so one stray cell in a far corner would take all memory."""
    last_row, last_column, tail = 0, b"", b""
    while block := sheet.read(1 << 22):
        if cells := FILLED_CELL.findall(tail + block):
            letters, digits = map(set, zip(*cells, strict=True))
            last_column = max(last_column, *letters, key=lambda each: (len(each), each))
            last_row = max(last_row, *map(int, digits))
        tail = block[-200:]
        width = sum((letter - 64) * 26**place for place, letter in enumerate(last_column[::-1]))
        if last_row * width * BYTES_PER_CELL > limits.unpacked_bytes:
            raise InputError(
                f"A sheet reaches to cell {last_column.decode()}{last_row}, past the limit of "
                f"{limits.unpacked_bytes // BYTES_PER_CELL:,} cells. Clear stray cells, or save it as CSV."
            )


def _choose(book: CalamineWorkbook, wanted: str | None, notes: list[str]) -> str:
    if wanted is not None:
        if wanted not in book.sheet_names:
            raise InputError(f"There is no sheet {shown(wanted)}. The sheets are {names(book.sheet_names)}.")
        return wanted
    visible = [
        each.name
        for each in book.sheets_metadata
        if each.typ == SheetTypeEnum.WorkSheet and each.visible == SheetVisibleEnum.Visible
    ]
    if not visible:
        raise InputError("The workbook has no visible sheet of cells.")
    if len(book.sheet_names) == 1:
        return visible[0]
    # A first sheet is often a cover or a legend.
    largest = max(visible, key=lambda name: _cells(book, name))
    others = [name for name in book.sheet_names if name != largest]
    notes.append(f"Read the largest sheet, {shown(largest)}, and not {names(others)}.")
    return largest


def _cells(book: CalamineWorkbook, name: str) -> int:
    sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    return sheet.height * sheet.width


def _text(cell: object) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    if isinstance(cell, datetime.date):
        return cell.isoformat()
    return cell.value if isinstance(cell, CellError) else str(cell)
