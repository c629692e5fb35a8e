"""The one input of every Shapley estimator: coalitions in, values out.

Shapes throughout this package: M players, B background rows, K outputs. A coalition is M booleans.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..errors import InputError, quoted

#: Work is cut into pieces of about this many values, so that memory does not grow with the budget.
PIECE_VALUES = 2_000_000


class Game(ABC):
    """v(S) = Σ_b weight_b · g_b(S): a weighted mean of one game per background row b.

    An adapter sets the four attributes and writes `outputs`.
    """

    #: The players' names.
    players: tuple[str, ...]
    #: Shape (B,), summing to 1.
    weights: Floats
    #: Shape (B, M). False where the point and the row agree, so that the player drops out of that row's game.
    differs: Bools
    #: v(all players), which is the same in every row's game. Shape (K,).
    full: Floats

    @abstractmethod
    def outputs(self, rows: Ints, coalitions: Bools) -> Floats:
        """g_b(S) for n pairs of a background row and a coalition: (n,), (n, M) → (n, K). Costs n rows."""

    def gaps(self, rows: Ints) -> Floats:
        """How far each player's value at the point is from its value in these rows, shape (n, M).

        Only a hint: the estimator expects rows with like gaps to have like Shapley values.
        """
        return self.differs[rows].astype(float)

    def coalition(self, members: Sequence[str]) -> Bools:
        """The coalition of the players named."""
        if unknown := [name for name in members if name not in self.players]:
            raise InputError(f"No player is named {quoted(unknown)}. They are {quoted(self.players)}.")
        return np.array([name in members for name in self.players])

    def row_outputs(self, coalition: Bools) -> Floats:
        """g_b(S) of one coalition for every background row, shape (B, K). `weights @` it is v(S)."""
        rows = np.arange(len(self.weights))
        return self.outputs(rows, np.broadcast_to(self._checked(coalition)[0], self.differs.shape))

    def values(self, coalitions: Bools) -> Floats:
        """v(S) for each coalition: (n, M) → (n, K). Costs n × B rows."""
        coalitions = self._checked(coalitions)
        values = np.zeros((len(coalitions), len(self.full)))
        for piece in pieces(len(coalitions) * len(self.weights), len(self.players) + len(self.full)):
            which, rows = np.divmod(np.arange(piece.start, piece.stop), len(self.weights))
            np.add.at(values, which, self.weights[rows, None] * self.outputs(rows, coalitions[which]))
        return values

    def _checked(self, coalitions: Bools) -> Bools:
        coalitions = np.atleast_2d(np.asarray(coalitions, dtype=bool))
        if coalitions.shape[1:] != (len(self.players),):
            raise InputError(
                f"A coalition has one flag for each of {len(self.players)} players; got {coalitions.shape}."
            )
        return coalitions


def pieces(count: int, width: int) -> Iterator[slice]:
    """Slices that cover `count` items of `width` values each, a bounded number of values at a time."""
    step = max(1, PIECE_VALUES // max(width, 1))
    return (slice(start, min(start + step, count)) for start in range(0, count, step))


def members_of(indices: Ints, players: int) -> Bools:
    """Coalitions from their numbers: player i is a member where bit i is set. (n,) → (n, players)."""
    members: Bools = (indices[:, None] >> np.arange(players)) & 1 == 1
    return members


def coalition_sizes(players: int) -> Ints:
    """How many members each coalition has, in the order of their numbers. Shape (2^players,)."""
    sizes = np.zeros(1, dtype=np.intp)
    for _ in range(players):
        sizes = np.concatenate([sizes, sizes + 1])
    return sizes
