"""The records of one sheet of an Excel or OpenDocument workbook."""

import datetime
import io
import zipfile
from collections.abc import Iterator, Sequence

from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from ...explainers.errors import InputError
from .header import Record
from .limits import Limits
from .wording import names, shown


def sheet_records(data: bytes, sheet: str | None, limits: Limits, notes: list[str]) -> Iterator[Record]:
    """Cells as text, so that a sheet is laid out and typed by the same rules as a text file."""
    try:
        if data.startswith(b"PK"):
            _check_size(zipfile.ZipFile(io.BytesIO(data)), limits)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        chosen = book.get_sheet_by_name(_choose(book, sheet, notes))
        limits.check_shape(chosen.height - 1, chosen.width)
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(f"The workbook is damaged, locked or not a workbook: {error}.") from error
    rows: Iterator[Sequence[object]] = chosen.iter_rows(preserve_errors=True)
    for number, cells in enumerate(rows, 1):
        yield number, [_text(cell) for cell in cells]


def _check_size(archive: zipfile.ZipFile, limits: Limits) -> None:
    limits.check_unpacked(sum(part.file_size for part in archive.infolist()))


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
    sheet = book.get_sheet_by_name(name)
    return sheet.height * sheet.width


def _text(cell: object) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    if isinstance(cell, datetime.date):
        return cell.isoformat()
    return cell.value if isinstance(cell, CellError) else str(cell)
