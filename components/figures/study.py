"""Charts of many explanations at once."""

import warnings
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from ...explainers.arrays import Floats
from ...explainers.features import Feature
from ...explainers.study import User
from ..axes import Axis, shortened
from ..marks import Dots
from ..theme import ACCENT, FAINT, MUTED, NEGATIVE
from .base import Figure, axis, chart, literal
from .lime import padded

USER_NAMES = {"anchor": "Anchor", "naive": "Naive LIME", "threshold": "Threshold LIME"}
USER_COLORS = {"anchor": ACCENT, "naive": MUTED, "threshold": NEGATIVE}
USER_SYMBOLS = {"anchor": "circle", "naive": "square", "threshold": "diamond"}

SWARM_BINS = 70


def growth_chart(curves: Mapping[User, Floats]) -> Figure:
    """Each curve has shape (orders, explanations seen), with NaN where an order has answered nothing yet."""
    traces = []
    for user, orders in curves.items():
        seen, color = np.arange(1.0, orders.shape[1] + 1), USER_COLORS[user]
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
            mean, (low, high) = np.nanmean(orders, axis=0), np.nanquantile(orders, [0.1, 0.9], axis=0)
        band = {"x": np.r_[seen, seen[::-1]], "y": np.r_[high, low[::-1]], "hoverinfo": "skip"}
        traces.append({**band, "mode": "none", "fill": "toself", "fillcolor": color, "opacity": 0.13})
        style = {
            "line": {"color": color},
            "marker": {"color": color, "symbol": USER_SYMBOLS[user], "size": 7},
        }
        hover = f"{USER_NAMES[user]}, %{{x}} seen: %{{y:.1%}}<extra></extra>"
        traces.append({"x": seen, "y": mean, "mode": "lines+markers", "hovertemplate": hover, **style})
    x = axis("Explanations seen", (0.7, len(seen) + 0.3), dtick=1, showgrid=False)
    return chart(traces, x, axis(tickformat=".0%"), (6, 8, 36, 44), hovermode="closest")


def beeswarm(
    features: Sequence[Feature], codes: Floats, values: Floats, also: Floats, quantity: str
) -> tuple[Figure, Dots]:
    """A line of dots for each column of `values`, the first on top, coloured by the value's rank."""
    span = padded(values.ravel(), also, 0.0, share=0.04)
    bins = pd.DataFrame(np.floor((values - span[0]) / (span[1] - span[0]) * SWARM_BINS))
    # Dots that share a bin pile up, alternately above and below the line.
    place = np.column_stack([column.groupby(column).cumcount() for _, column in bins.items()])
    offset = np.ceil(place / 2) * np.where(place % 2, 1, -1)
    y = offset * np.minimum(0.09, 0.38 / np.maximum(np.abs(offset).max(axis=0), 1)) - np.arange(len(features))
    # Stretched, because tied values share their mean rank, which is middling where most rows tie.
    ranks = pd.DataFrame(codes).rank()
    ranks = (ranks - ranks.min()) / (ranks.max() - ranks.min())
    shade = np.where([feature.is_categorical for feature in features], np.nan, ranks.to_numpy())
    names = [shortened(feature.name, 22) for feature in features]
    ticks = {"tickvals": [-at for at in range(len(names))], "ticktext": [literal(name) for name in names]}
    x = axis(f"Effect on {quantity}", span, zeroline=True, zerolinecolor=FAINT, showgrid=False)
    margin = (2, 8, 36, 14 + int(6.2 * max(map(len, names))))
    figure = chart([], x, axis("", (0.5 - len(names), 0.5), **ticks), margin)
    return figure, Dots(values.T.ravel(), y.T.ravel(), 2.8, shade=shade.T.ravel())


def dependence(across: Axis, values: Floats) -> Figure:
    y = axis("Shapley value", padded(values, 0.0), zeroline=True, zerolinecolor=FAINT)
    slant, room = across.slant()
    return chart([], across.plotly(tickangle=slant), y, (4, 8, 40 + room, 54))
