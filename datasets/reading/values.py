"""Gives each column of text its type, and records whatever that changes."""

from collections import Counter, defaultdict
from typing import Any

import pandas as pd

from ...explainers.arrays import Ints
from ...explainers.progress import report
from .cells import plain_text, without_blank_figures, without_blank_words
from .conventions import Conventions, agreed_dates, place
from .numbers import CODE, GROUPERS, PLAIN, UNIT, fit, parse_numbers, with_plain_digits
from .wording import counted, listed, names, shown

#: When this share of a column is numbers or dates, the rest are likely to be slips, and are pointed out.
MOSTLY = 0.8
SAMPLE = 200


class Typist:
    """`lines` holds each row's line in the file."""

    def __init__(self, lines: Ints, conventions: Conventions, notes: list[str]) -> None:
        self._lines, self._file, self._notes = pd.Index(lines, name="Line"), conventions, notes
        self._changes: dict[str, list[str]] = defaultdict(list)
        self._blanks: Counter[str] = Counter()

    def typed(self, columns: dict[str, "pd.Series[str]"]) -> pd.DataFrame:
        """Empties `columns` as it goes, so that the text and the values are never both held in full."""
        order = list(columns)
        typed, undecided, marks_seen = {}, {}, set[str]()
        for position, name in enumerate(order):
            report(position / len(order), "Reading the columns")
            cells = with_plain_digits(columns.pop(name).set_axis(self._lines).rename(name))
            if (mark := self._plain_mark(cells)) is not None:
                typed[name] = parse_numbers(cells.mask(cells == ""), ".")
                marks_seen.update(mark)
                continue
            marks = self._decimal_marks(name, cells)
            if len(marks) == 2:
                undecided[name] = cells
            elif marks:
                typed[name] = self._numbers(name, cells, marks[0])
                marks_seen.update(marks if cells.str.contains(r"\d[.,]\d").any() else "")
            else:
                typed[name] = self._other(name, cells)
        self._file.marks_seen = "".join(sorted(marks_seen))
        for name, cells in undecided.items():
            typed[name] = self._numbers(name, cells, self._file.decimal_mark(cells))
        self._notes += [change.format(names(where)) for change, where in self._changes.items()]
        if self._blanks:
            marks_read = listed([f"{shown(mark)} ({count:,})" for mark, count in self._blanks.most_common()])
            self._notes.append(f"Read as missing: {marks_read}.")
        table = pd.DataFrame({name: plain_text(typed[name]) for name in order}, copy=False)
        table.index = pd.RangeIndex(len(table))
        return self._file.attached(table)

    def _plain_mark(self, cells: "pd.Series[str]") -> str | None:
        """A short cut for most columns: "." or "" for numbers that leave nothing to settle or to say."""
        sample = cells.iloc[:SAMPLE]
        if not (sample.str.fullmatch(PLAIN).all() and cells.str.fullmatch(PLAIN).all()):
            return None
        if not cells.str.contains(".", regex=False).any():
            return ""
        return None if self._file.decimal == "," or fit(sample[sample != ""], ",").all() else "."

    def _decimal_marks(self, name: str, cells: "pd.Series[str]") -> str:
        """The marks with which every cell is a number; both only where they would give different numbers."""
        sample = without_blank_figures(cells.iloc[:: len(cells) // SAMPLE + 1]).dropna()
        allowed = self._file.decimal or ".,"
        if len(sample) and max(fit(sample, mark).mean() for mark in allowed) < MOSTLY / 2:
            return ""
        known = without_blank_figures(cells).dropna()
        if known.empty:
            return "" if without_blank_words(cells).notna().any() else "."
        if not known.str.contains("[.,]").any():
            allowed = allowed[0]
        fits = {mark: fit(known, mark) for mark in allowed if fit(sample, mark).mean() > 0 or sample.empty}
        marks = "".join(mark for mark, fitting in fits.items() if fitting.all())
        if not marks and fits:
            self._point_out(known, max(fits.values(), key=lambda fitting: fitting.sum()), "number")
        elif known.str.fullmatch(CODE).any():
            self._changes["Kept {} as text: as numbers, the values would lose digits."].append(name)
            return ""
        return marks

    def _numbers(self, name: str, cells: "pd.Series[str]", decimal: str) -> "pd.Series[Any]":
        known = self._counted(cells, without_blank_figures(cells))
        if decimal == "," or known.str.contains(r"[^-\d.]|-$").any():
            group = "." if decimal == "," else ","
            for pattern, change in [
                ("," if decimal == "," else "$^", "Read decimal commas in {}."),
                (rf"\d[{group}{GROUPERS}]\d", "Removed the marks between thousands in {}."),
                (UNIT, "Removed currency and per cent signs in {}: 5% is 5."),
                (r"\(|-$", "Read (5) or 5- as -5 in {}."),
            ]:
                if known.str.contains(pattern).any():
                    self._changes[change].append(name)
        return parse_numbers(known, decimal)

    def _other(self, name: str, cells: "pd.Series[str]") -> "pd.Series[Any]":
        words = without_blank_words(cells)
        distinct = words.dropna().drop_duplicates()
        if distinct.str.lower().isin(["true", "false"]).all():
            truths = self._counted(cells, words).str.lower() == "true"
            return truths.astype("boolean").mask(words.isna()) if words.hasnans else truths
        if self._file.dates or self._file.separator is None:
            dates = self._dates(name, cells) if distinct.iloc[:SAMPLE].str.contains(r"\d").any() else None
            if dates is not None:
                return dates
        if len(distinct) <= SAMPLE:
            self._point_out_twins(distinct)
        return self._counted(cells, words)

    def _point_out_twins(self, distinct: "pd.Series[str]") -> None:
        """'Yes' and 'yes.' may be a slip, but 'CO' and 'Co' are not, so they are never merged."""
        plain = distinct.str.normalize("NFKC").str.lower().str.rstrip(".")
        if len(twins := distinct[plain.duplicated()]):
            first = distinct[plain == plain[twins.index[0]]].iloc[0]
            self._notes.append(f"{place(twins)}, which is kept apart from {shown(first)}.")

    def _dates(self, name: str, cells: "pd.Series[str]") -> "pd.Series[Any] | None":
        known = without_blank_figures(cells)
        readings = self._file.date_readings(known)
        order, best = next(iter(readings.items()))
        if best.count() < known.count():
            self._point_out(known.dropna(), best[known.notna()].notna(), "date")
            return None
        dates = agreed_dates(known, readings)
        how = "" if len(readings) == 2 else ", day first" if order else ", month first"
        how += ", moved to UTC" * bool(known.str.contains(r":\d\d(?:\.\d+)? ?[-+]\d\d").any())
        self._changes["Read {} as dates" + how + "."].append(name)
        self._counted(cells, known)
        return dates

    def _point_out(self, known: "pd.Series[str]", fitting: "pd.Series[bool]", kind: str) -> None:
        if fitting.mean() >= MOSTLY:
            odd = known[~fitting]
            others = f", and {counted(len(odd) - 1, 'other value')} too" * (len(odd) > 1)
            fate = f"That stays in a column of text, and is missing in one of {kind}s."
            self._notes.append(f"{place(odd)}, which is no {kind}{others}. {fate}")

    def _counted(self, cells: "pd.Series[str]", known: "pd.Series[str]") -> "pd.Series[str]":
        if known.hasnans:
            marks = cells[known.isna() & (cells != "")]
            self._blanks.update({str(mark): count for mark, count in marks.value_counts().items()})
        return known
