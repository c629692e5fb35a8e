"""A game for the screen, which shows the very hybrids that the explanation is made of."""

from functools import lru_cache

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..blackbox import BlackBox
from .background import Background
from .game import members_of
from .hybrids import HybridGame

#: Up to this many players, the scores of every coalition are kept.
MOST_RECALLED_PLAYERS = 3


class RecallingGame(HybridGame):
    """With few players, the model sees each hybrid once, and the background once for all points.

    `run.model_rows` counts what an estimator asks for all the same, so results equal a `HybridGame`'s.
    """

    #: The scores of each coalition between none and all, once asked for. Shape (2^M − 2, B, classes).
    _between: Floats | None

    def coalition_scores(self, coalition: Bools) -> Floats:
        """The model's scores for all classes on one coalition's hybrids, shape (B, classes)."""
        if coalition.all():
            return np.broadcast_to(self.point_scores, (self.background.rows, len(self.point_scores)))
        if not coalition.any():
            return _background_scores(self.box, self.background.codes.tobytes())
        if len(self.players) > MOST_RECALLED_PLAYERS:
            return self.run.fork().scores(self.hybrids(coalition))
        if self._between is None:
            # In one call, since a call costs many models more than thousands of rows do.
            between = members_of(np.arange(1, 2 ** len(self.players) - 1), len(self.players))
            scores = self.run.fork().scores(np.vstack([self.hybrids(each) for each in between]))
            self._between = scores.reshape(len(between), self.background.rows, -1)
        recalled: Floats = self._between[_numbers(coalition) - 1]
        return recalled

    def _adopt(self, background: Background) -> None:
        super()._adopt(background)
        self._between = None

    def _scores(self, rows: Ints, coalitions: Bools) -> Floats:
        if len(self.players) > MOST_RECALLED_PLAYERS:
            return super()._scores(rows, coalitions)
        self.run.model_rows += len(rows)
        every = members_of(np.arange(2 ** len(self.players)), len(self.players))
        table = np.stack([self.coalition_scores(each) for each in every])
        scores: Floats = table[_numbers(coalitions), rows]
        return scores


def _numbers(coalitions: Bools) -> Ints:
    numbers: Ints = coalitions @ (1 << np.arange(coalitions.shape[-1]))
    return numbers


@lru_cache(maxsize=16)
def _background_scores(box: BlackBox, codes: bytes) -> Floats:
    return box.fork().scores(np.frombuffer(codes).reshape(-1, len(box.features)))
