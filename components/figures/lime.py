"""The charts that say how far to trust a LIME explanation. What moves on them is drawn as marks."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from ...explainers.arrays import Bools, Floats, Ints
from ...explainers.formatting import format_number
from ..theme import FAINT, INK, MUTED, signed_color
from .base import Figure, axis, chart, literal

#: A label takes at most two lines of this many characters, each this many pixels high.
LONGEST_LINE, LINE_HEIGHT = 19, 15
#: The chart of weights by width is at least as high as this many lines.
FEWEST_LINES = 7


def padded(*values: Floats | float, share: float = 0.08) -> tuple[float, float]:
    every = np.hstack(values)
    pad = share * float(np.ptp(every)) or 0.5
    return float(every.min()) - pad, float(every.max()) + pad


def line_counts(names: Sequence[str]) -> Ints:
    return np.array([len(_lines(name)) for name in names])


def kernel_chart(reach: float) -> Figure:
    """Axes for the kernel's curve, and the samples' distances behind it."""
    x = axis("distance from the point (grey: the samples)", (0, reach), showgrid=False)
    y = axis("weight π", (0, 1.08), tickvals=[0, 1], showgrid=False)
    return chart([], x, y, (4, 8, 38, 36), hovermode=False)


def weights_by_width(
    zooms: Floats, weights: Floats, margins: Floats, names: Sequence[str], reliable: Bools
) -> Figure:
    """`weights` and `margins` have shape (widths, features). Unreliable widths may run off the chart."""
    usable = reliable if reliable.any() else ~reliable
    span = padded((weights + margins)[usable].ravel(), (weights - margins)[usable].ravel(), 0)
    traces = []
    for line, margin in zip(weights.T, margins.T, strict=True):
        color = signed_color(line[-1])
        band = {"x": np.r_[zooms, zooms[::-1]], "y": np.r_[line + margin, (line - margin)[::-1]]}
        traces.append({**band, "mode": "none", "fill": "toself", "fillcolor": color, "opacity": 0.15})
        traces.append({"x": zooms, "y": line, "mode": "lines", "line": {"color": color, "width": 1.8}})
    heights = _spread_out((weights[-1] - span[0]) / (span[1] - span[0]), line_counts(names))
    place = {"xref": "paper", "yref": "paper", "x": 1, "xanchor": "left", "yanchor": "middle"}
    labels = [
        {
            **place,
            "y": height,
            "text": _wrapped(name),
            "showarrow": False,
            "align": "left",
            "borderpad": 0,
            "xshift": 3,
            "font": {"color": signed_color(last)},
        }
        for name, height, last in zip(names, heights.tolist(), weights[-1].tolist(), strict=True)
    ]
    x = axis("", zooms[[0, -1]].tolist(), showticklabels=False, dtick=1)
    y = axis("weight", span, zeroline=True, zerolinecolor=FAINT, nticks=5)
    margin = (4, _room_for(names), 4, 58)
    return chart(traces, x, y, margin, annotations=labels, shapes=_shading(zooms, reliable), hovermode=False)


def fit_by_width(zooms: Floats, widths: Floats, r2: Floats, names: Sequence[str], reliable: Bools) -> Figure:
    """Lines up under `weights_by_width` with the same `names`."""
    whole = zooms % 1 == 0
    ticks = {"tickvals": zooms[whole], "ticktext": [format_number(width, 2) for width in widths[whole]]}
    line = {"x": zooms, "y": np.maximum(r2, 0), "mode": "lines", "line": {"color": INK, "width": 1.8}}
    x = axis("kernel width σ", zooms[[0, -1]].tolist(), tickangle=0, **ticks)
    y = axis("fit R²", (-0.05, 1.05), tickvals=[0, 0.5, 1])
    margin = (4, _room_for(names), 42, 58)
    return chart([line], x, y, margin, shapes=_shading(zooms, reliable), hovermode=False)


def agreement_chart(span: tuple[float, float]) -> Figure:
    """Axes for the model's answers against the surrogate's, with the line on which they would be equal."""
    equal = {"x": span, "y": span, "mode": "lines", "line": {"color": MUTED, "width": 1, "dash": "dot"}}
    x, y = axis("the surrogate says", span), axis("the model says", span)
    return chart([equal], x, y, (4, 8, 42, 50), hovermode=False)


def seeds_chart(names: Sequence[str], span: tuple[float, float]) -> Figure:
    """Axes for one row of dots a feature, the first at the top."""
    ticks = {"tickvals": [-row for row in range(len(names))], "ticktext": [_wrapped(name) for name in names]}
    x = axis("weight", span, zeroline=True, zerolinecolor=FAINT, showgrid=False)
    y = axis("", (0.5 - len(names), 0.5), **ticks)
    return chart([{"x": [], "y": []}], x, y, (4, 8, 42, _room_for(names)), hovermode=False)


def _shading(zooms: Floats, reliable: Bools) -> list[dict[str, Any]]:
    if reliable.all():
        return []
    ends = {"x0": zooms[0], "x1": zooms[~reliable].max(), "y0": 0, "y1": 1, "yref": "paper"}
    return [{"type": "rect", **ends, "fillcolor": FAINT, "opacity": 0.25, "line": {"width": 0}}]


def _lines(name: str) -> list[str]:
    """A term's two ends tell it from others, so a long one loses its middle."""
    lines = [""]
    for word in re.findall(rf"[^\s_]{{1,{LONGEST_LINE - 1}}}[\s_]?|[\s_]", name):
        if len(lines[-1] + word.rstrip()) > LONGEST_LINE:
            lines.append("")
        lines[-1] += word
    lines = [line.strip() for line in lines]
    return lines if len(lines) <= 2 else [lines[0], "…" + name[1 - LONGEST_LINE :].lstrip()]


def _wrapped(name: str) -> str:
    return "<br>".join(map(literal, _lines(name)))


def _room_for(names: Sequence[str]) -> int:
    return 14 + 6 * max(len(line) for name in names for line in _lines(name))


def _spread_out(heights: Floats, lines: Ints) -> Floats:
    """Heights from 0 to 1, moved in their order until each label has room for its `lines`."""
    order = np.argsort(heights)
    sizes = lines[order] / max(int(lines.sum()), FEWEST_LINES)
    lowest = sizes.cumsum() - sizes / 2
    moved = np.empty(len(heights))
    moved[order] = lowest + np.clip(np.maximum.accumulate(heights[order] - lowest), 0, 1 - sizes.sum())
    return moved
