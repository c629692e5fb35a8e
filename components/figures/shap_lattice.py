"""Where the lattice of coalitions is drawn: left to right by size, on a unit square."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np

from ...explainers.shapley import Edge
from .base import Figure, axis, chart

Members = tuple[int, ...]

#: The share of the height that is left above the nodes, for each column's weight.
HEAD = 0.07


@dataclass(frozen=True)
class Lattice:
    #: The centre of each coalition's node.
    centres: dict[Members, tuple[float, float]]
    node_width: float
    #: Between the centres of two columns.
    pitch: float

    @classmethod
    def of(cls, players: int) -> "Lattice":
        width = {1: 0.2, 2: 0.19, 3: 0.15, 4: 0.125}.get(players, 0.108)
        pitch = (1 - width) / players
        centres = {}
        for size in range(players + 1):
            column = list(combinations(range(players), size))
            for place, members in enumerate(column):
                centres[members] = (width / 2 + size * pitch, (1 - HEAD) * (1 - (place + 0.5) / len(column)))
        return cls(centres, width, pitch)

    def along(self, edge: Edge, share: float) -> tuple[float, float]:
        """A place on an edge, which runs from the right side of one node to the left side of the next."""
        (x0, y0), (x1, y1) = self.centres[edge.coalition], self.centres[joined(edge)]
        x0, x1 = x0 + self.node_width / 2, x1 - self.node_width / 2
        return x0 + share * (x1 - x0), y0 + share * (y1 - y0)

    def segments(self, edges: Iterable[Edge]) -> dict[str, Any]:
        """x and y of one `Line` that draws these edges."""
        ends = [[self.along(edge, 0), self.along(edge, 1), (np.nan, np.nan)] for edge in edges]
        x, y = np.reshape(ends, (-1, 2)).T
        return {"x": x.tolist(), "y": y.tolist()}

    def node_style(self, members: Members) -> dict[str, str]:
        return {**position(*self.centres[members]), "width": f"{self.node_width:.2%}"}


def position(x: float, y: float) -> dict[str, str]:
    """The style that puts an element's anchor there."""
    return {"left": f"{x:.2%}", "top": f"{1 - y:.2%}"}


def joined(edge: Edge) -> Members:
    return tuple(sorted((*edge.coalition, edge.player)))


def blank_square() -> Figure:
    return chart([], axis("", (0, 1), visible=False), axis("", (0, 1), visible=False), (0, 0, 0, 0))
