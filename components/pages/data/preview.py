"""An upload as a list of its columns, or as its first rows."""

from typing import Any

import numpy as np
import pandas as pd
from dash import html

from ....datasets.reading.columns import COLUMN_TYPES, Column
from ....explainers.formatting import format_number
from ... import controls
from ...view import View
from ...widgets import action, attributes, note, term
from .draft import Draft
from .params import FIRST_COLUMN, PREVIEW, TYPES

PREVIEWS = {"columns": "Columns", "rows": "First rows"}
#: Each has a control, and hundreds would slow every redraw.
PAGE_COLUMNS = 30
FIRST_ROWS = 22
SHAPE_BARS = 14
#: A column's outline is drawn from at most this many evenly spaced rows.
SHAPE_ROWS = 20_000
LONGEST_VALUE = 60


def draw_preview(view: View, draft: Draft) -> None:
    preview = view.query.read(PREVIEW, "columns", PREVIEWS)
    first = view.query.read(FIRST_COLUMN, 0, range(len(draft.columns)))
    shown = list(draft.columns.values())[first : first + PAGE_COLUMNS]
    view.slot("stage-tabs", controls.segmented(PREVIEW, None, preview, PREVIEWS))
    view.slot("stage-cover", (_column_table if preview == "columns" else _first_rows)(draft, shown))
    view.slot("columns-foot", *_pager(first, len(draft.columns)))


def _column_table(draft: Draft, shown: list[Column]) -> html.Table:
    shape = term("Shape", "How the values are spread: low to high, or the commonest categories first.")
    head = html.Thead(
        html.Tr([html.Th(each) for each in ("Use", "Column", "Type", shape, "Values", "Blank")])
    )
    return html.Table([head, html.Tbody([_line(draft, each) for each in shown])], className="table columns")


def _line(draft: Draft, column: Column) -> html.Tr:
    name, values = column.name, draft.values(column.name).dropna()
    is_target, is_used = name == draft.recipe.target, name in draft.recipe.features
    mark: Any = html.Span(className="target-mark", **attributes(data_tip="The target: what is predicted"))
    if not is_target:
        state = attributes(aria_checked=str(is_used).lower(), aria_label=f"Use {name}", data_column=name)
        mark = html.Button(className="tick", role="checkbox", **state)
    types = {str(kind): kind.capitalize() for kind in COLUMN_TYPES}
    summary = _summary(column, values)
    content = html.Td(summary, title=summary)
    if column.left_out and not is_target:
        verdict = "Used, although" if is_used else "Left out:"
        content = html.Td(f"{verdict} {column.left_out}.", className="reason", title=summary)
    kind = controls.select(
        TYPES, None, column.type, types, name, size="xs", **controls.named(f"Type of {name}")
    )
    cells = [
        html.Td(mark),
        html.Td(name, title=name),
        html.Td(kind),
        html.Td(_shape(column, values)),
        content,
        html.Td(f"{column.missing:,}" if column.missing else ""),
    ]
    return html.Tr(cells, className=_look(draft, name))


def _look(draft: Draft, name: str) -> str:
    return "lit" if name == draft.recipe.target else "" if name in draft.recipe.features else "unused"


def _summary(column: Column, values: "pd.Series[Any]") -> str:
    if not len(values):
        return ""
    if column.type in ("number", "date"):
        return f"{_text(values.min(), 6)} to {_text(values.max(), 6)}"
    commonest = ", ".join(map(_text, values.value_counts().index[:4]))
    return commonest if column.distinct <= 4 else f"{column.distinct:,} different: {commonest}, …"


def _shape(column: Column, values: "pd.Series[Any]") -> html.Span | None:
    values = values.iloc[:: len(values) // SHAPE_ROWS + 1]
    if column.type in ("number", "date"):
        numbers = (values.astype("int64") if column.type == "date" else values).to_numpy(dtype=float)
        numbers = numbers[np.isfinite(numbers)]
        if not len(numbers):
            return None
        # Halved, so that the span of any two floats is finite.
        places = (numbers / 2 - numbers.min() / 2) / (np.ptp(numbers / 2) or 1)
        # Hours or grades in fewer bars would show a comb that is not in the data.
        bins = column.distinct if column.distinct <= 2 * SHAPE_BARS else SHAPE_BARS
        counts = np.histogram(places, bins, (0, 1))[0]
    else:
        counts = values.value_counts().to_numpy()[:SHAPE_BARS]
    if not counts.any():
        return None
    width = 100 / max(len(counts), 5)
    corners = []
    for place, count in enumerate(counts):
        left, right = f"{place * width:.1f}%", f"calc({(place + 1) * width:.1f}% - 1px)"
        top = f"{min(100 - 100 * count / counts.max(), 95) if count else 100:.0f}%"
        corners += [f"{left} 100%", f"{left} {top}", f"{right} {top}", f"{right} 100%"]
    return html.Span(className="shape", style={"clipPath": f"polygon({','.join(corners)})"})


def _first_rows(draft: Draft, shown: list[Column]) -> html.Table:
    looks = [_look(draft, each.name) + " number" * (each.type == "number") for each in shown]
    names = [
        html.Th([each.name, html.Div(each.type, className="note")], className=look, title=each.name)
        for each, look in zip(shown, looks, strict=True)
    ]
    rows = zip(*(draft.values(each.name).iloc[:FIRST_ROWS] for each in shown), strict=True)
    body = [
        html.Tr(
            [html.Td(number, className="unused")]
            + [html.Td(_text(value), className=look) for value, look in zip(row, looks, strict=True)]
        )
        for number, row in enumerate(rows)
    ]
    head = html.Thead(html.Tr([html.Th("Row"), *names]))
    return html.Table([head, html.Tbody(body)], className="table first-rows")


def _text(value: Any, digits: int = 10) -> str:
    if pd.isna(value):
        return ""
    text = format_number(value, digits) if isinstance(value, float) else str(value)
    text = text.removesuffix(" 00:00:00") if isinstance(value, pd.Timestamp) else text
    return text if len(text) <= LONGEST_VALUE else text[:LONGEST_VALUE] + "…"


def _pager(first: int, count: int) -> list[Any]:
    if count <= PAGE_COLUMNS:
        return []
    end = min(first + PAGE_COLUMNS, count)
    return [
        action("‹ Earlier", {FIRST_COLUMN.name: max(first - PAGE_COLUMNS, 0)} if first else {}),
        note(f"Columns {first + 1:,} to {end:,} of {count:,}"),
        action("Later ›", {FIRST_COLUMN.name: end} if end < count else {}),
    ]
