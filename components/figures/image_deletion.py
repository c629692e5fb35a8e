"""Deletion curves, each beside a random order."""

from collections.abc import Mapping

from ...explainers.images import Deletion
from ..theme import MUTED
from .base import Figure, axis, chart, literal

RANDOM = "Random"


def deletion_chart(curves: Mapping[str, tuple[Deletion, str]], title: str = "") -> Figure:
    """`curves` has a curve and its colour by name."""
    traces = [
        {
            "type": "scatter",
            "mode": "lines",
            "name": literal(name),
            "x": curve.shares.round(4).tolist(),
            "y": curve.outputs.round(4).tolist(),
            "line": {"color": color, "width": 2.2, "dash": "dot" if name == RANDOM else "solid"},
            "hovertemplate": "%{y:.0%}",
        }
        for name, (curve, color) in curves.items()
    ]
    return chart(
        traces,
        axis("pixels deleted", (0, 1), tickformat=".0%", showgrid=False, dtick=0.25),
        axis(title, (-0.03, 1.03), tickformat=".0%", dtick=0.25 if title else 0.5),
        margin=(22, 18, 36, 56 if title else 38),
        hovermode="x unified",
        # The large chart stands under pictures whose captions have the colours.
        showlegend=not title,
        legend={
            "orientation": "h",
            "x": 1,
            "xanchor": "right",
            "y": 1,
            "yanchor": "bottom",
            "itemclick": False,
            "itemdoubleclick": False,
            "font": {"color": MUTED},
        },
    )
