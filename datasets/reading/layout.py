"""Finds the table among a file's records: past any title, under its header, short of any footnote."""

import re
from array import array
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ...explainers.arrays import Ints
from ...explainers.errors import InputError
from ...explainers.progress import report
from .cells import TEXT
from .header import Record, filled, find_head
from .limits import Limits
from .numbers import fit, parse_numbers
from .options import ReadOptions
from .wording import counted, listed, shown

#: Records looked at to find the header.
HEAD = 200
#: Cells held as Python strings at a time.
BLOCK_CELLS = 200_000
#: These are also names and values, so alone they are data.
EXTREMES = "min|max|minimum|maximum|count|n|anzahl"
SUMMARY = re.compile(
    rf"(grand |sub-?|overall )?(totals?|sum|{EXTREMES}|averages?|avg|mean|median|std|sd|std?\.? ?dev|"
    "standard deviation|variance|overall|summe|gesamt(summe|ergebnis)?|insgesamt|mittelwert|durchschnitt|"
    "somme|moyenne|totale|"
    "suma|soma|media|média|promedio|totaal|gemiddelde|razem|итого|всего|среднее|合计|总计|合計|平均)"
    r"(?P<more> \S.*)?[ .:]*",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Grid:
    #: As the header has them: any may be empty or repeated.
    names: list[str]
    #: Text without padding.
    columns: list["pd.Series[str]"]
    #: The line of the file on which each row starts.
    lines: Ints


def find_grid(records: Iterator[Record], options: ReadOptions, limits: Limits, notes: list[str]) -> Grid:
    start: list[Record] = []
    kept = 0
    for record in records:
        limits.check_shape(0, len(record[1]))
        limits.check_shape(len(start) // 2, 1)
        start.append(record)
        kept += filled(record[1]) > 0
        if kept == HEAD:
            break
    if not kept:
        raise InputError("The file is empty.")
    names, first = find_head(start, options.header, notes)
    body = _Body(names, limits)
    for line, cells in chain(start[first:], records):
        body.add(line, cells)
    return body.finish(notes)


class _Body:
    """Collects the rows under the header. A doubtful row waits: what follows tells a footnote from data."""

    def __init__(self, names: list[str], limits: Limits) -> None:
        self._names, self._width, self._limits = names, len(names), limits
        self._blocks: list[list[pa.Array]] = [[] for _ in names]
        self._cells: list[str] = []
        self._lines = array("q")
        self._waiting: list[Record] = []
        self._skipped: dict[str, list[int]] = {"empty line": [], "comment": [], "repeated header": []}
        self._after_gap = False
        self._seen = 0
        self._padded = False

    def add(self, line: int, cells: list[str]) -> None:
        self._seen += 1
        if not self._seen % 1024:
            self._limits.check_shape(self._seen - 1024, self._width)
        width = self._width
        lead = cells[0].strip() if cells else ""
        if not lead and not filled(cells):
            self._skipped["empty line"].append(line)
            self._after_gap = True
        elif lead == self._names[0] and width > 1 and [cell.strip() for cell in cells] == self._names:
            self._skipped["repeated header"].append(line)
        elif len(cells) < width and lead.startswith("#"):
            self._skipped["comment"].append(line)
        elif self._is_doubtful(lead, cells):
            self._waiting.append((line, cells))
            if len(self._waiting) > HEAD:
                self._keep(*self._waiting.pop(0))
        else:
            while self._waiting:
                self._keep(*self._waiting.pop(0))
            self._after_gap = False
            self._keep(line, cells)

    def _is_doubtful(self, lead: str, cells: list[str]) -> bool:
        if self._width == 1 or not self._lines or lead[:1].isdigit() or lead[:1] == "-":
            return False
        if len(cells) == self._width and SUMMARY.fullmatch(_label(cells)):
            return True
        if not lead:
            return False
        if len(cells) < self._width or (self._after_gap and 2 * filled(cells) <= self._width):
            return self._after_gap or filled(cells) == 1
        return self._width > 2 and " " in lead and not any(cells[1:])

    def _is_data(self, cells: list[str]) -> bool:
        """Whether a last row only seems a summary: "Average" is a rating where rows above have it too."""
        label = _label(cells)
        if len(cells) != self._width or not (summary := SUMMARY.fullmatch(label)):
            return False
        # "Total sales" leaves cells blank or adds up, where "Total Recall" is a row like any other.
        if summary["more"] and filled(cells) == self._width:
            return not self._ends_in_sum()
        if len(self._waiting) == 1 and not self._after_gap and re.fullmatch(EXTREMES, label, re.IGNORECASE):
            return True
        above = self._blocks[[cell.strip() for cell in cells].index(label)]
        return any(pc.any(pc.equal(block, label)).as_py() for block in above)

    def _ends_in_sum(self) -> bool:
        """Whether a waiting row holds the sum of a column above it."""
        for at, blocks in enumerate(self._blocks):
            below = pd.Series(
                [cells[at].strip() for _, cells in self._waiting if at < len(cells)], dtype=TEXT
            )
            above = pd.Series(pa.chunked_array(blocks), dtype=TEXT)
            for mark in ".,":
                terms, sums = (parse_numbers(each[fit(each, mark)], mark) for each in (above, below))
                # A sum of one or two terms may match by chance.
                if np.count_nonzero(terms) > 2 and np.isclose(sums, terms.sum()).any():
                    return True
        return False

    def _keep(self, line: int, cells: list[str]) -> None:
        if len(cells) != self._width:
            if len(cells) < self._width or filled(cells[self._width :]):
                cause = (
                    "A cell is missing, or the file is cut short."
                    if len(cells) < self._width
                    else "A value that holds the separator needs quotation marks."
                )
                raise InputError(
                    f"Line {line:,} has {counted(len(cells), 'cell')}, but the table has "
                    f"{counted(self._width, 'column')}. {cause}"
                )
            cells = cells[: self._width]
        self._cells += cells
        self._lines.append(line)
        if len(self._cells) >= BLOCK_CELLS:
            self._pack()

    def _pack(self) -> None:
        report(None, f"Read {len(self._lines):,} rows")
        padded = pa.array(self._cells, pa.large_string())
        cells = pc.utf8_trim_whitespace(padded)
        self._padded |= not cells.equals(padded)
        for column, blocks in enumerate(self._blocks):
            blocks.append(cells.take(np.arange(column, len(cells), self._width)))
        self._cells = []

    def finish(self, notes: list[str]) -> Grid:
        if not self._lines:
            raise InputError("The file has a header but no rows.")
        self._pack()
        while self._waiting and self._is_data(self._waiting[0][1]):
            self._keep(*self._waiting.pop(0))
            self._pack()
        self._limits.check_shape(len(self._lines), self._width)
        for kind, lines in self._skipped.items():
            if inside := [line for line in lines if kind != "empty line" or line < self._lines[-1]]:
                notes.append(f"Skipped {counted(len(inside), kind)}: line {listed(inside)}.")
        if self._waiting:
            line, cells = self._waiting[0]
            notes.append(
                f"Skipped {counted(len(self._waiting), 'line')} of totals or notes under the table, "
                f"from line {line:,}: {shown(_label(cells))}."
            )
        if self._padded:
            notes.append("Removed the spaces around values.")
        columns = [pd.Series(pa.chunked_array(blocks), dtype=TEXT) for blocks in self._blocks]
        return Grid(self._names, columns, np.asarray(self._lines, dtype=np.intp))


def _label(cells: list[str]) -> str:
    return next(filter(None, map(str.strip, cells)), "")
