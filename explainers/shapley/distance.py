"""How far rows lie from the real ones: the cost of assuming that features are independent."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..blackbox import BlackBox
from ..features import Feature
from .game import pieces

#: Larger data is stood for by this many evenly spaced rows.
MOST_REAL_ROWS = 5_000
#: A feature's commonest categories are told apart; the rarer ones count as one.
MOST_CATEGORIES = 32
#: A row is far when it is further from real data than this share of real rows are from each other.
FAR_QUANTILE = 0.99
#: In more dimensions a k-d tree is slower than comparing with every row.
MOST_TREE_DIMENSIONS = 8


@dataclass(frozen=True, eq=False)
class Remoteness:
    """Distances to the nearest real row, in standard deviations. Another category, or a blank, counts 1."""

    #: For each row asked about.
    distances: Floats
    #: The yardstick: for each distinct real row, the distance to the nearest other one.
    real: Floats
    #: The `FAR_QUANTILE` of `real`.
    limit: float

    @property
    def far(self) -> Bools:
        return self.distances > self.limit


def remoteness(box: BlackBox, codes: Floats, sources: Ints | None = None) -> Remoteness:
    """How far each of these rows, such as `game.hybrids(coalition)`, is from the data. Calls no model.

    `sources` are the positions of the real rows that they were made from, which thinning may have left out.
    """
    real: _RealRows = box.memo("shapley real rows", lambda: _RealRows(embedded(box, thinned(box.reference))))
    distances = np.empty(len(codes))
    for piece in pieces(len(codes), real.rows.shape[1]):
        points = embedded(box, codes[piece])
        distances[piece] = real.distances(points)
        if sources is not None and len(box.reference) > MOST_REAL_ROWS:
            moved = np.linalg.norm(points - embedded(box, box.reference[sources[piece]]), axis=1)
            distances[piece] = np.minimum(distances[piece], moved)
    return Remoteness(distances, real.apart, real.limit)


def thinned(rows: Floats) -> Floats:
    return rows[np.linspace(0, len(rows) - 1, min(len(rows), MOST_REAL_ROWS), dtype=np.intp)]


def embedded(box: BlackBox, codes: Floats) -> Floats:
    """Coordinates in which Euclidean distance is the distance of `Remoteness`."""
    embeddings = box.memo(
        "shapley embeddings", lambda: list(map(_embedding, box.features, thinned(box.reference).T))
    )
    return np.column_stack([embed(values) for embed, values in zip(embeddings, codes.T, strict=True)])


def squared_distances(points: Floats, others: Floats) -> Floats:
    squares: Floats = (points**2).sum(axis=1)[:, None] - 2 * points @ others.T + (others**2).sum(axis=1)
    return np.maximum(squares, 0)


def _embedding(feature: Feature, real: Floats) -> Callable[[Floats], Floats]:
    """From a feature's codes to its one or more coordinates."""
    if feature.is_categorical:
        levels, counts = np.unique(np.nan_to_num(real, nan=-1), return_counts=True)
        return partial(_flags, levels[np.argsort(-counts, kind="stable")[:MOST_CATEGORIES]])
    present = real[~np.isnan(real)]
    centre, spread = (present.mean(), present.std()) if len(present) else (0, 1)
    return partial(_standardised, centre, spread or 1, len(present) < len(real))


def _flags(common: Floats, values: Floats) -> Floats:
    flags = np.nan_to_num(values, nan=-1)[:, None] == common
    scaled: Floats = np.column_stack([flags, ~flags.any(axis=1)]) * np.sqrt(0.5)
    return scaled


def _standardised(centre: float, spread: float, has_blanks: bool, values: Floats) -> Floats:
    blank = np.isnan(values)
    scores = np.where(blank, 0, (values - centre) / spread)
    return np.column_stack([scores, blank]) if has_blanks else scores


class _RealRows:
    """All that does not depend on the rows asked about."""

    def __init__(self, rows: Floats) -> None:
        # Slow to import, and only the dashboard needs it.
        from scipy.spatial import KDTree

        self.rows = np.unique(rows, axis=0)
        self._tree = KDTree(self.rows) if rows.shape[1] <= MOST_TREE_DIMENSIONS else None
        self.apart = self.distances(self.rows, skip_own=len(self.rows) > 1)
        # Rounding must not make a row far that lies exactly as far out as the real ones.
        self.limit = float(np.quantile(self.apart, FAR_QUANTILE)) + 1e-6

    def distances(self, points: Floats, skip_own: bool = False) -> Floats:
        """To the nearest real row. With `skip_own` the points are the real rows: to the nearest other."""
        if self._tree is not None:
            return np.asarray(self._tree.query(points, [1 + skip_own])[0])[:, 0]
        nearest, halves = np.empty(len(points), np.intp), (self.rows**2).sum(axis=1) / 2
        for piece in pieces(len(points), 8 * len(self.rows)):
            closeness = points[piece] @ self.rows.T
            closeness -= halves
            if skip_own:
                np.fill_diagonal(closeness[:, piece], -np.inf)
            nearest[piece] = closeness.argmax(axis=1)
        distances: Floats = np.linalg.norm(points - self.rows[nearest], axis=1)
        return distances
