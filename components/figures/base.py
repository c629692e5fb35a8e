"""The look that all figures share. A figure is a plain dict: Plotly's classes cost 20 ms to validate one."""

import html
from collections.abc import Mapping, Sequence
from typing import Any

from ..theme import CARD, FONT, INK, LINE, MUTED

Figure = dict[str, Any]

CLEAR = "rgba(0,0,0,0)"


def literal(text: object) -> str:
    """Users' text for a Plotly label, which would otherwise read tags and entities in it."""
    return html.escape(str(text), quote=False)


def axis(title: str = "", span: Sequence[float] | None = None, **options: Any) -> dict[str, Any]:
    """Marks can be drawn over a chart whose two axes are linear and have a `span`."""
    return {
        "title": {"text": literal(title), "standoff": 6, "font": {"size": 12, "color": MUTED}},
        "fixedrange": True,
        "gridcolor": LINE,
        "zeroline": False,
        "tickcolor": LINE,
        "automargin": False,
        **({"range": [float(end) for end in span]} if span is not None else {}),
        **options,
    }


def chart(
    traces: Sequence[Mapping[str, Any]],
    x: Mapping[str, Any],
    y: Mapping[str, Any],
    margin: tuple[int, int, int, int] = (6, 8, 36, 44),
    **layout: Any,
) -> Figure:
    """`margin` is (top, right, bottom, left), and fixed, so that the overlay knows where the plot is."""
    return {
        "data": list(traces),
        "layout": {
            "xaxis": x,
            "yaxis": y,
            "margin": {**dict(zip("trbl", margin, strict=True)), "autoexpand": False},
            "font": {"family": FONT, "size": 11, "color": MUTED},
            "hoverlabel": {"bgcolor": CARD, "bordercolor": LINE, "font": {"family": FONT, "color": INK}},
            "paper_bgcolor": CLEAR,
            "plot_bgcolor": CLEAR,
            "showlegend": False,
            "dragmode": False,
            **layout,
        },
    }
