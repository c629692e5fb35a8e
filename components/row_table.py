"""The paged table in which any row can be picked."""

import json
import math
from itertools import compress
from typing import Any

import dash_mantine_components as dmc
from dash import Dash, Input, Output, State, ctx, dcc, html, no_update

from ..explainers.formatting import format_number
from .own.visitor import current_visitor
from .query import Query
from .subject import ROW, Subject, read_subject, split_name
from .widgets import action, attributes, class_name, note

PAGE_ROWS = 12
MOST_COLUMNS = 40


def row_table() -> Any:
    go_to = dmc.NumberInput(
        id="row-number",
        placeholder="Go to row",
        debounce=True,
        hideControls=True,
        thousandSeparator=",",
        w=160,
    )
    return html.Div(
        [
            dcc.Store(id="row-table-query"),
            dmc.Modal(
                [
                    html.Div(id="row-table-body", className="table-scroll"),
                    dmc.Group(
                        [dmc.Pagination(id="row-page", total=1, withControls=False), go_to],
                        justify="space-between",
                        mt="md",
                    ),
                ],
                id="row-table",
                title="Pick a row",
                size="min(1200px, 94vw)",
                closeButtonProps=attributes(aria_label="Close"),
            ),
        ]
    )


def register_row_table(app: Dash) -> None:
    @app.callback(
        Output("row-table-body", "children"),
        Output("row-page", "total"),
        Output("row-page", "value"),
        Output("row-number", "error"),
        Input("row-table-query", "data"),
        Input("row-page", "value"),
        Input("row-number", "value"),
        State("row-table", "opened"),
        prevent_initial_call=True,
    )
    def turn_page(opened_on: dict[str, Any] | None, page: int | None, sought: Any, opened: bool) -> Any:
        if not opened_on or not opened:
            return no_update
        subject = read_subject(Query(opened_on["search"], current_visitor()))
        count = len(subject.scenario.codes)
        marked = subject.row
        if ctx.triggered_id == "row-number" and sought not in (None, ""):
            if not (isinstance(sought, int) and 0 <= sought < count):
                return no_update, no_update, no_update, f"Enter a row from 0 to {count - 1:,}."
            marked = sought
        if ctx.triggered_id != "row-page" or not page:
            page = marked // PAGE_ROWS + 1
        rows = range(count)[(page - 1) * PAGE_ROWS : page * PAGE_ROWS]
        return _table(subject, rows, marked), math.ceil(count / PAGE_ROWS), page, None


def _table(subject: Subject, rows: range, marked: int) -> list[Any]:
    chosen, features = subject.scenario, subject.box.features[:MOST_COLUMNS]

    def outcome(code: float) -> Any:
        if not subject.box.classes:
            return format_number(float(code), 3, scale=chosen.spread)
        return class_name(int(code), subject.box.classes[int(code)]) if code >= 0 else ""

    def line(row: int) -> html.Tr:
        cells = [
            action(f"{row:,}", {ROW.name: row}, look="link"),
            split_name(chosen, row),
            outcome(chosen.answers[row]),
            "" if chosen.truth is None else outcome(chosen.truth[row]),
            *(feature.text(code) for feature, code in zip(features, chosen.codes[row], strict=False)),
        ]
        pick = attributes(data_set=json.dumps({ROW.name: row}))
        return html.Tr([*map(html.Td, compress(cells, kept))], className="lit" * (row == marked), **pick)

    names = ["Row", "Split", "Model says", "Truth", *(feature.name for feature in features)]
    kept = [True, bool(split_name(chosen, 0)), True, chosen.truth is not None, *[True] * len(features)]
    head = html.Thead(html.Tr([html.Th(name) for name in compress(names, kept)]))
    table = html.Table([head, html.Tbody([line(row) for row in rows])], className="table")
    hidden = len(subject.box.features) - len(features)
    return [table, note(f"{hidden:,} more columns are not shown.")] if hidden else [table]
