"""A small change to a point that changes the model's answer."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from .arrays import Bools, Floats
from .blackbox import BlackBox

#: Values tried for each number on its own, and real rows tried whole.
VALUES, REAL_ROWS = 40, 1500
#: The nearest flips so far are pulled toward the point, until they gain under 1% or the rounds end.
KEPT, ROUNDS = 8, 12
SHARES = np.array([0.0, 0.25, 0.5, 0.75, 0.9, 0.97])


@dataclass(frozen=True, eq=False)
class Flip:
    #: The changed point. The model was asked about exactly these codes.
    codes: Floats
    #: Positions of the features that differ from the point's.
    changed: tuple[int, ...]
    #: Σ |change| in standard deviations; another category, or a blank, counts 1.
    distance: float


def nearest_flip(
    box: BlackBox, point: Floats, differs: Callable[[Floats], Bools], seed: int = 0
) -> Flip | None:
    """The nearest point found for which `differs` holds, or None. A nearer one may exist.

    Starts from each feature changed alone and from real rows, then pulls the best back toward the point.
    """
    space = _Space(box, point)
    rng = np.random.default_rng(seed)
    real = box.reference[rng.choice(len(box.reference), min(REAL_ROWS, len(box.reference)), replace=False)]
    tried, best = np.vstack([space.single_changes(), real]), np.empty((0, len(point)))
    reach = np.inf
    for _ in range(ROUNDS):
        tried = space.rounded(tried)
        pool = np.vstack([best, tried[differs(tried)]])
        if not len(pool):
            return None
        distances, first = np.unique(space.distance(pool), return_index=True)
        best, before, reach = pool[first[:KEPT]], reach, distances[:KEPT].mean()
        if before * 0.99 <= reach <= before:
            break
        tried = np.vstack([space.pulled_back(each, rng) for each in best])
    return Flip(best[0], tuple(np.flatnonzero(space.changed(best[0])).tolist()), float(distances[0]))


class _Space:
    def __init__(self, box: BlackBox, point: Floats) -> None:
        self._point, self._reference = point, box.reference
        self._domains = [box.domain(index) for index in range(len(point))]
        self._categorical = np.array([feature.is_categorical for feature in box.features])
        spread = box.memo("flip spreads", lambda: np.ma.masked_invalid(box.reference).std(axis=0).filled(0))
        self._spread = np.where(spread > 0, spread, 1.0)
        whole = np.array([feature.kind != "numeric" for feature in box.features])
        # A change is rounded before the model sees it, so that what is printed is what was checked.
        self._scale = np.where(whole, 1.0, 10.0 ** (2 - np.floor(np.log10(self._spread))))

    def changed(self, codes: Floats) -> Bools:
        return np.asarray((codes != self._point) & ~(np.isnan(codes) & np.isnan(self._point)))

    def distance(self, codes: Floats) -> Floats:
        gaps = np.abs(codes - self._point) / self._spread
        return np.asarray(np.where(self._categorical | np.isnan(gaps), self.changed(codes), gaps).sum(axis=1))

    def rounded(self, codes: Floats) -> Floats:
        rounded = np.round(codes * self._scale) / self._scale
        held = np.column_stack([domain.nearest(rounded[:, at]) for at, domain in enumerate(self._domains)])
        return np.where(self.changed(codes), held, codes)

    def single_changes(self) -> Floats:
        blocks = []
        for index, column in enumerate(self._reference.T):
            values = np.unique(column[~np.isnan(column)])
            if len(values) > VALUES and not self._categorical[index]:
                values = np.linspace(values[0], values[-1], VALUES)
            block = np.tile(self._point, (len(values), 1))
            block[:, index] = values
            blocks.append(block)
        return np.vstack(blocks)

    def pulled_back(self, flip: Floats, rng: np.random.Generator) -> Floats:
        """`flip` with its changes shrunk: all together, each alone, and random halves undone."""
        moved = np.eye(len(flip), dtype=bool)[self.changed(flip)]
        alone = np.where(moved[:, None], SHARES[:, None], 1.0).reshape(-1, len(flip))
        together = np.repeat(SHARES[:, None], len(flip), axis=1)
        shares = np.vstack([alone, together, rng.random((4 * len(moved), len(flip))) < 0.5])
        between = self._point + shares * (flip - self._point)
        either = np.where(shares > 0, flip, self._point)
        return np.where(self._categorical | np.isnan(between), either, between)
