"""Exact Shapley values of background rows' games, by evaluating every coalition."""

from collections.abc import Iterator

import numpy as np

from ..arrays import Floats, Ints
from ..progress import report
from .game import Game, coalition_sizes, members_of, pieces
from .lattice import joining_weights, weighted_gains

#: The table of v(S) is kept for games of up to this many players.
MOST_TABLE_PLAYERS = 8
#: Coalitions are evaluated in blocks that run through this many players, with the others held fixed.
BLOCK_PLAYERS = 14


def enumeration_cost(game: Game) -> Floats:
    """Model rows for each background row, beyond its empty coalition: 2^d − 2 where d players differ."""
    # The cap keeps the sum finite, and is beyond any budget.
    cost: Floats = np.maximum(2.0 ** np.minimum(game.differs.sum(axis=1), 200) - 2, 0)
    return cost


def by_differing(game: Game, rows: Ints) -> Iterator[tuple[Ints, Ints]]:
    """The rows in sets with the same number d of differing players, and those players: (n,), (n, d)."""
    counts = game.differs.sum(axis=1)[rows]
    for count in np.unique(counts):
        alike = rows[counts == count]
        yield alike, np.nonzero(game.differs[alike])[1].reshape(len(alike), count)


def enumerate_rows(
    game: Game, rows: Ints, empty: Floats, table: Floats | None = None
) -> Iterator[tuple[Ints, Floats]]:
    """Yield some of `rows` at a time with their Shapley values, shape (n, M, K).

    `empty` is every row's g_b(∅). The rows' share of each v(S) is added to `table`, if one is given.
    """
    players, outputs = len(game.players), len(game.full)
    for alike, active in by_differing(game, rows):
        width = (1 << min(active.shape[1], BLOCK_PLAYERS)) * (players + outputs) + players * outputs
        for piece in pieces(len(alike), width if table is None else max(width, table.size)):
            some = alike[piece]
            values = np.zeros((len(some), players, outputs))
            own = _own_values(game, some, active[piece], empty[some], table)
            values[np.arange(len(some))[:, None], active[piece]] = own
            yield some, values


def _own_values(game: Game, rows: Ints, active: Ints, empty: Floats, table: Floats | None) -> Floats:
    """The values of the d players that differ in each row, shape (n, d, K)."""
    differing = active.shape[1]
    inner = min(differing, BLOCK_PLAYERS)
    weights = joining_weights(differing)
    sizes = coalition_sizes(inner)
    # An outer player's two sides meet the same terms in the same order, so a null player's cancel exactly.
    joined, apart = np.zeros((2, len(rows), differing, len(game.full)))
    for outer in range(1 << (differing - inner)):
        report()
        block = _block(game, rows, active, (outer << inner) + np.arange(1 << inner), empty)
        if table is not None:
            bits = members_of(np.arange(len(table)), len(game.players)).T[active]
            numbers = (1 << np.arange(differing)) @ bits
            table += np.tensordot(game.weights[rows], block[np.arange(len(rows))[:, None], numbers], 1)
        joined[:, :inner] += weighted_gains(block, weights[outer.bit_count() :])
        for player in range(inner, differing):
            member = outer >> (player - inner) & 1
            side = joined if member else apart
            side[:, player] += weights[outer.bit_count() - member :][sizes] @ (block - empty[:, None])
    values: Floats = joined - apart
    return values


def _block(game: Game, rows: Ints, active: Ints, numbers: Ints, empty: Floats) -> Floats:
    """g_b of the numbered coalitions of each row's differing players, shape (rows, numbers, K)."""
    everyone = (1 << active.shape[1]) - 1
    unknown = (numbers > 0) & (numbers < everyone)
    coalitions = np.zeros((len(rows), len(game.players), unknown.sum()), dtype=bool)
    coalitions[np.arange(len(rows))[:, None], active] = members_of(numbers[unknown], active.shape[1]).T
    asked = game.outputs(rows.repeat(unknown.sum()), coalitions.swapaxes(1, 2).reshape(-1, len(game.players)))
    block = np.empty((len(rows), len(numbers), len(game.full)))
    block[:, unknown] = asked.reshape(len(rows), -1, len(game.full))
    block[:, numbers == 0] = empty[:, None]
    block[:, numbers == everyone] = game.full
    return block
