"""A bar list as a Plotly figure, for where the dashboard's own drawing code is not."""

import textwrap
from collections.abc import Sequence
from typing import Any

from ..bars import Bars
from ..theme import FAINT, INK, MUTED
from .base import Figure, axis, chart, literal

ROW_PIXELS, LINE_PIXELS, LETTER_PIXELS = 28, 19, 7
LINE_LETTERS, LONGEST_LABEL = 88, 44


def bar_chart(bars: Bars, sentences: Sequence[str] = ()) -> Figure:
    """The first row at the top, under `sentences`. Rows are placed by number, as labels may repeat."""
    rows, places = bars.rows, list(range(len(bars.rows)))
    spans = [(place, row, span) for place, row in enumerate(rows) for span in row.spans]
    boxes = {
        "type": "bar",
        "orientation": "h",
        "y": [place for place, _, _ in spans],
        "base": [span.start for _, _, span in spans],
        "x": [span.end - span.start for _, _, span in spans],
        "width": 0.62,
        "marker": {
            "color": [span.color for _, _, span in spans],
            "opacity": [0.4 if row.state in ("muted", "struck") else 1 for _, row, _ in spans],
        },
        "hovertext": [_label(row.hint or f"{row.label}: {row.value}") for _, row, _ in spans],
        "hoverinfo": "text",
    }
    whiskers = {place: row.whisker for place, row in enumerate(rows) if row.whisker}
    halves = [(high - low) / 2 for low, high in whiskers.values()]
    intervals = _points({place: sum(ends) / 2 for place, ends in whiskers.items()}, opacity=0)
    intervals["error_x"] = {"array": halves, "color": INK, "thickness": 1, "width": 3}
    dots = _points({place: row.dot for place, row in enumerate(rows) if row.dot is not None}, color=INK)

    labels = [row.label for row in rows]
    labels = [label if len(label) <= LONGEST_LABEL else label[: LONGEST_LABEL - 1] + "…" for label in labels]
    lines = [line for sentence in sentences for line in textwrap.wrap(sentence, LINE_LETTERS)]
    at_right = {"xref": "paper", "x": 1, "xanchor": "left", "xshift": 6, "showarrow": False}
    guide = {"type": "line", "yref": "paper", "y0": 0, "y1": 1, "layer": "below"}
    top, bottom = 26 + LINE_PIXELS * len(lines), 32
    right, left = (
        22 + LETTER_PIXELS * max(map(len, texts), default=0)
        for texts in ([row.value for row in rows], labels)
    )
    span = None if bars.low is None or bars.high is None else (bars.low, bars.high)
    ticks = {
        "tickvals": places,
        "ticktext": [_label(label) for label in labels],
        "ticklabelstandoff": 8,
        "ticks": "",
    }
    return chart(
        [boxes, intervals, dots],
        axis("", span, showgrid=False, ticks="outside", tickfont={"color": MUTED, "size": 11}),
        axis("", (len(rows) - 0.5, -0.5), showgrid=False, **ticks),
        (top, right, bottom, left),
        height=top + bottom + ROW_PIXELS * len(rows),
        barmode="overlay",
        annotations=[{**at_right, "y": place, "text": _label(row.value)} for place, row in enumerate(rows)],
        shapes=[{**guide, "x0": at, "x1": at, "line": {"color": FAINT, "width": 1}} for at in bars.guides],
        title=heading(lines),
    )


def heading(lines: Sequence[str]) -> dict[str, Any]:
    place = {"x": 0, "xanchor": "left", "y": 1, "yanchor": "top", "pad": {"t": 22, "l": 12}}
    return {"text": "<br>".join(map(_label, lines)), "font": {"size": 14, "color": INK}, **place}


def _points(places: dict[int, float], **marker: Any) -> dict[str, Any]:
    points = {"x": list(places.values()), "y": list(places), "marker": {"size": 8, **marker}}
    return {"type": "scatter", "mode": "markers", "hoverinfo": "skip", **points}


def _label(text: str) -> str:
    """A notebook has MathJax loaded, and Plotly then typesets what lies between two dollar signs."""
    return literal(text).replace("$", "&#36;")
