"""Shapley values straight from the definition, for games small enough to write down.

A *table* lists v(S) for all 2^M coalitions. Player i is in coalition number c where bit i of c is set, so two
players give [v(∅), v({0}), v({1}), v({0, 1})].
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Floats
from ..errors import InputError
from .game import Game, coalition_sizes

#: A lattice has M · 2^(M−1) edges: 24,576 at this many players.
MOST_LATTICE_PLAYERS = 12


@dataclass(frozen=True)
class Edge:
    """One player joining one coalition."""

    player: int
    #: The members before it joins, in rising order.
    coalition: tuple[int, ...]
    #: v(S) and v(S ∪ i).
    before: float
    after: float
    #: |S|! (M − |S| − 1)! / M!: the share of orderings in which the player joins exactly S.
    weight: float

    @property
    def contribution(self) -> float:
        return self.after - self.before


def joining_weights(players: int) -> Floats:
    """|S|! (M − |S| − 1)! / M! for |S| = 0 … M − 1."""
    return np.array([1 / (players * math.comb(players - 1, size)) for size in range(players)])


def exact_values(table: ArrayLike) -> Floats:
    """φᵢ = Σ over S without i of |S|! (M − |S| − 1)! / M! · (v(S ∪ i) − v(S)). (2^M,) → (M,)."""
    values, players = _checked(table)
    return weighted_gains(values[None, :, None], joining_weights(players))[0, :, 0]


def weighted_gains(tables: Floats, weight_of_size: Floats) -> Floats:
    """Σ_S weight(|S|) · (v(S ∪ i) − v(S)) for many tables at once: (n, 2^M, K) → (n, M, K).

    Differences come first, so a player that never changes v gets exactly 0.
    """
    count, coalitions, outputs = tables.shape
    players = coalitions.bit_length() - 1
    weights = weight_of_size[coalition_sizes(players)[: coalitions // 2]]
    gains = np.empty((count, players, outputs))
    for player in range(players):
        split = tables.reshape(count, -1, 2, 1 << player, outputs)
        gains[:, player] = weights @ (split[:, :, 1] - split[:, :, 0]).reshape(count, -1, outputs)
    return gains


def lattice_edges(table: ArrayLike) -> list[Edge]:
    """Every edge, by player and then by coalition size. A player's Σ weight · contribution is its φ."""
    values, players = _checked(table)
    if players > MOST_LATTICE_PLAYERS:
        raise InputError(f"A lattice is listed for at most {MOST_LATTICE_PLAYERS} players, not {players}.")
    weights = joining_weights(players)
    return [
        Edge(
            player,
            tuple(member for member in range(players) if number >> member & 1),
            float(values[number]),
            float(values[number | 1 << player]),
            float(weights[number.bit_count()]),
        )
        for player in range(players)
        for number in sorted(range(len(values)), key=int.bit_count)
        if not number >> player & 1
    ]


def along_ordering(game: Game, order: Sequence[int], output: int = 0) -> list[Edge]:
    """The M edges walked when the players join in `order`. Costs (M + 1) × B model rows.

    The contributions add up to v(all) − v(∅). Their mean over all orderings is φ.
    """
    players = len(game.players)
    if sorted(order) != list(range(players)):
        raise InputError(f"An ordering lists each of the players 0 to {players - 1} once.")
    values = game.values(np.argsort(order) < np.arange(players + 1)[:, None])[:, output].tolist()
    weights = joining_weights(players).tolist()
    joining = [int(player) for player in order]
    return [
        Edge(player, tuple(sorted(joining[:size])), values[size], values[size + 1], weights[size])
        for size, player in enumerate(joining)
    ]


def _checked(table: ArrayLike) -> tuple[Floats, int]:
    try:
        values = np.asarray(table, dtype=float)
    except (TypeError, ValueError) as error:
        raise InputError(f"A game's values must be numbers, but: {error}.") from error
    if values.ndim != 1 or len(values) < 2 or len(values).bit_count() != 1:
        raise InputError(f"A game lists one value per coalition (2, 4, 8, …); got shape {values.shape}.")
    if not np.isfinite(values).all():
        raise InputError("Every coalition needs a finite value.")
    return values, len(values).bit_length() - 1
