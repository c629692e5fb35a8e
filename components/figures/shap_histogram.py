"""Histograms as marks, so that their bars can glide from one coalition to the next."""

from typing import Any

import numpy as np

from ...explainers.arrays import Floats
from .base import Figure, axis, chart

#: The tallest bar is 1; the rest is room for a label.
HEADROOM = 1.4


def bin_edges(low: float, high: float, bins: int = 32) -> Floats:
    half = 0.5 * (high == low)
    return np.linspace(low - half, high + half, bins + 1)


def histogram_axes(edges: Floats, title: str = "", **options: Any) -> Figure:
    pad = 0.015 * (edges[-1] - edges[0])
    x = axis(title, (edges[0] - pad, edges[-1] + pad), showgrid=False, ticks="outside", ticklen=3, **options)
    return chart([], x, axis("", (0, HEADROOM), visible=False), (0, 8, 36 if title else 20, 8))


def shares(values: Floats, edges: Floats, weights: Floats | None = None) -> Floats:
    """The share of the weight in each bin. Values beyond the ends count in the outer bins."""
    counts = np.histogram(np.clip(values, edges[0], edges[-1]), edges, weights=weights)[0]
    return np.asarray(counts / counts.sum())


def columns(edges: Floats, heights: Floats, gap: float = 0.08, least: float = 0.025) -> dict[str, Any]:
    """x and y of a filled `Line` with a column for each bin, at `least` so high unless the bin is empty."""
    inset = gap * np.diff(edges)
    x = np.column_stack([edges[:-1] + inset, edges[1:] - inset]).repeat(2, axis=1)
    seen = np.where(heights > 0, np.maximum(heights, least), 0)
    return {"x": x.ravel(), "y": np.outer(seen, [0, 1, 1, 0]).ravel().astype(np.float32)}
