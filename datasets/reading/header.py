"""Tells a title, a header and the first row of data apart, and names the columns."""

import re
from collections import Counter
from itertools import pairwise

from .cells import is_blank
from .wording import counted, shown

#: The line on which it starts, and its cells.
Record = tuple[int, list[str]]

#: A number or a date, in any spelling.
FIGURE = re.compile(r"[-+−($€£]*\s*[.,]?\d[\d\s.,:/'’TZ+-]*([eE][-+]?\d+)?[\s%$€£)]*")
#: At most this many lines may come before the table.
PREAMBLE = 50


def filled(cells: list[str]) -> int:
    return sum(1 for cell in cells if cell.strip())


def find_head(records: list[Record], header: bool | None, notes: list[str]) -> tuple[list[str], int]:
    """The columns' names, empty where there is none, and the position in `records` where the data starts."""
    positions = [position for position, (_, cells) in enumerate(records) if filled(cells)]
    lines = [records[position][0] for position in positions]
    rows = [[cell.strip() for cell in records[position][1]] for position in positions]
    width = Counter(len(row) for row in rows[len(rows) // 3 :]).most_common(1)[0][0]
    figures = _figure_columns([row for row in rows[max(1, len(rows) // 4) :] if len(row) == width], width)
    top = _top(rows, positions, width, figures)
    if top:
        title = next(cell for cell in rows[0] if cell)
        notes.append(f"Skipped {counted(top, 'line')} above the table, starting with {shown(title)}.")
    names, below = rows[top], rows[top + 1 :]
    if not (_is_header(names, below, figures) if header is None else header):
        if header is None:
            notes.append(f"Line {lines[top]:,} looks like data, so the file is read as having no header.")
        return [""] * width, positions[top]
    if names != records[positions[top]][1]:
        notes.append("Removed the spaces around column names.")
    if len(names) == width - 1 and any(row[-1] for row in below if len(row) == width):
        # R writes no name above its row names.
        names = ["", *names]
    while len(names) > width and not names[-1]:
        names = names[:-1]
    if len(below) > 2 and len(figures) > 1 and _is_units(below[0], figures) and below[0] != names:
        top += 1
        notes.append(f"Skipped line {lines[top]:,}, a second header: it has no number where numbers belong.")
    return names, positions[top] + 1


def _figure_columns(rows: list[list[str]], width: int) -> list[int]:
    """The columns that hold mostly numbers or dates."""
    columns = []
    for column in range(width):
        known = [row[column] for row in rows[:40] if not is_blank(row[column])]
        if known and sum(bool(FIGURE.fullmatch(cell)) for cell in known) > 0.7 * len(known):
            columns.append(column)
    return columns


def _words(row: list[str], figures: list[int]) -> int:
    """How many of the row's cells are words where figures belong."""
    cells = [row[column] for column in figures if column < len(row)]
    return sum(not is_blank(cell) and not FIGURE.fullmatch(cell) for cell in cells)


def _has_figure(row: list[str], figures: list[int]) -> bool:
    return any(FIGURE.fullmatch(row[column]) for column in figures if column < len(row))


def _is_units(row: list[str], figures: list[int]) -> bool:
    """A dash stands for a number that has no unit, and a column of words has none."""
    if _has_figure(row, figures):
        return False
    is_bare = all(cell in ("", "-") or (at in figures and not is_blank(cell)) for at, cell in enumerate(row))
    return is_bare or 2 * _words(row, figures) >= len(figures)


def _top(rows: list[list[str]], positions: list[int], width: int, figures: list[int]) -> int:
    """The first row that belongs to the table."""
    used = len({column for row in rows for column, cell in enumerate(row[:width]) if cell})
    for index, row in enumerate(rows[: min(PREAMBLE, len(rows) - 1)]):
        following = rows[index + 1]
        is_data = len(row) == width and _has_figure(row, figures) and not _words(row, figures)
        gap = positions[index + 1] > positions[index] + 1
        named_below = _words(following, figures) > 0 and not _has_figure(following, figures)
        spans = len(row) >= width - 1 and (2 * filled(row) > used or (not row[0] and used == 2))
        outdone = named_below and (gap or is_data or filled(following) > filled(row) + (not row[0]))
        if (spans or is_data) and not outdone:
            return index
    return 0 if len(rows[-1]) != width or len(rows) > PREAMBLE else max(0, len(rows) - 2)


def _is_header(first: list[str], below: list[list[str]], figures: list[int]) -> bool:
    if _words(first, figures):
        return True
    if figures:
        # Years, wavelengths and pandas' default names count up in even steps.
        counts = [int(cell) for cell in first if cell.isascii() and cell.isdigit() and len(cell) < 10]
        steps = {later - earlier for earlier, later in pairwise(counts)}
        starts_well = bool(counts) and (counts[0] == 0 or counts[0] > 100)
        return len(counts) >= max(3, len(figures) - 1) and len(steps) == 1 and min(steps) > 0 and starts_well
    if not below:
        return not all(FIGURE.fullmatch(cell) for cell in first)
    # In a table of words, a value comes again further down its column, and a name does not.
    again = [any(row[column : column + 1] == [cell] for row in below) for column, cell in enumerate(first)]
    return 2 * sum(again) <= len(first)


def unique_names(names: list[str], notes: list[str]) -> list[str]:
    """An unnamed column is called x0, x1, … by its position, as an array's are. A repeat gets .1, .2, …"""
    given = [" ".join(name.splitlines()) or f"x{position}" for position, name in enumerate(names)]
    taken, seen, unique = set(given), Counter[str](), []
    for name in given:
        new = name
        while seen[name] and new in taken:
            new = f"{name}.{seen[name]}"
            seen[name] += 1
        if new != name:
            notes.append(f"A second column named {shown(name)} is renamed {shown(new)}.")
        seen[name] = seen[name] or 1
        taken.add(new)
        unique.append(new)
    if any(names) and not all(names):
        made = [new for name, new in zip(names, unique, strict=True) if not name]
        notes.append(f"Named {counted(len(made), 'column')} without a name: {', '.join(made[:8])}.")
    return unique
