"""The frames of the Anchors page's charts. What is drawn in them moves, so it is marks."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from .base import Figure, axis, chart

MARGIN = (5, 12, 34, 50)


def trade_off_chart(lowest_precision: float) -> Figure:
    """Precision across, from a round share at or under `lowest_precision`; coverage up."""
    low = min(float(np.floor(10 * lowest_precision) / 10), 0.7)
    pad = 0.04 * (1 - low)
    ticks = np.arange(10, 10 * low - 0.5, -1 if low >= 0.5 else -2) / 10
    across = axis("Precision", (low - pad, 1 + pad), showgrid=False, **_percent_ticks(ticks.tolist()))
    return chart([], across, axis("Coverage", (-0.06, 1.08), **_percent_ticks([0, 0.5, 1])), MARGIN)


def reward_chart(pushes: int, floor: float, highest: float) -> Figure:
    """Undone pushes have no place on the scale, so they get a row of their own at `undone_height`."""
    bottom, pad = undone_height(floor, highest), 0.08 * (highest - floor) + 0.01
    digits = 1 if highest - floor > 0.3 else 2
    ticks = sorted({round(float(value), digits) for value in np.linspace(floor, highest, 3)})
    ticks = [tick for tick in ticks if tick >= floor - pad]
    labels = {"tickvals": [bottom, *ticks], "ticktext": ["undone", *(f"{tick:g}" for tick in ticks)]}
    up = axis("", (bottom - pad, highest + 2 * pad), **labels)
    return chart([], axis("Push", (0, pushes + 1), showgrid=False), up, MARGIN)


def undone_height(floor: float, highest: float) -> float:
    return floor - 0.2 * (highest - floor) - 0.03


def _percent_ticks(shares: Sequence[float]) -> dict[str, Any]:
    return {"tickvals": list(shares), "ticktext": [f"{share:.0%}" for share in shares]}
