"""How far rows lie from the real ones: the cost of assuming that features are independent."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Bools, Floats
from ..blackbox import BlackBox
from .game import pieces

#: Larger data is stood for by this many evenly spaced rows.
MOST_REAL_ROWS = 5_000
#: A feature's commonest categories are told apart; the rarer ones count as one.
MOST_CATEGORIES = 32
#: A row is far when it is further from real data than this share of real rows are from each other.
FAR_QUANTILE = 0.99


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


def remoteness(box: BlackBox, codes: Floats) -> Remoteness:
    """How far each of these rows, such as `game.hybrids(coalition)`, is from the data. Calls no model."""
    real = box.memo("shapley real rows", lambda: np.unique(embedded(box, thinned(box.reference)), axis=0))
    apart = box.memo("shapley real distances", lambda: _distances(real, real, min(1, len(real) - 1)))
    # Rounding must not make a row far that lies exactly as far out as the real ones.
    limit = float(np.quantile(apart, FAR_QUANTILE)) + 1e-6
    parts = [_distances(embedded(box, codes[piece]), real, 0) for piece in pieces(len(codes), real.shape[1])]
    return Remoteness(np.concatenate([np.empty(0), *parts]), apart, limit)


def thinned(rows: Floats) -> Floats:
    return rows[np.linspace(0, len(rows) - 1, min(len(rows), MOST_REAL_ROWS), dtype=np.intp)]


def embedded(box: BlackBox, codes: Floats) -> Floats:
    """Coordinates in which Euclidean distance is the distance of `Remoteness`."""
    columns = []
    for feature, real, values in zip(box.features, thinned(box.reference).T, codes.T, strict=True):
        if feature.is_categorical:
            levels, counts = np.unique(np.nan_to_num(real, nan=-1), return_counts=True)
            common = levels[np.argsort(-counts, kind="stable")[:MOST_CATEGORIES]]
            flags = np.nan_to_num(values, nan=-1)[:, None] == common
            columns.append(np.column_stack([flags, ~flags.any(axis=1)]) * np.sqrt(0.5))
            continue
        present = real[~np.isnan(real)]
        centre, spread = (present.mean(), present.std()) if len(present) else (0, 1)
        columns.append(np.nan_to_num((values - centre) / (spread or 1)))
        if len(present) < len(real):
            columns.append(np.isnan(values))
    return np.column_stack(columns)


def squared_distances(points: Floats, others: Floats) -> Floats:
    squares: Floats = (points**2).sum(axis=1)[:, None] - 2 * points @ others.T + (others**2).sum(axis=1)
    return np.maximum(squares, 0)


def _distances(points: Floats, real: Floats, rank: int) -> Floats:
    """To the nearest real row, or for `rank` 1 the second nearest."""
    nearest = np.empty(len(points))
    for piece in pieces(len(points), len(real)):
        nearest[piece] = np.partition(squared_distances(points[piece], real), rank, axis=1)[:, rank]
    return np.sqrt(nearest)
