"""What an estimator returns, and the steps that it records on the way."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Bools, Floats, Ints

#: A checkpoint keeps this many of the coalitions drawn since the one before; `sizes` counts them all.
KEPT_COALITIONS = 24


@dataclass(frozen=True, eq=False)
class Enumerated:
    """Every coalition was evaluated for some background rows, or for all."""

    background_rows: int
    #: Rows sent to the model so far, not counting the one or two that asked about the point itself.
    model_rows: int
    #: v(S) of the whole game, shape (2^M, K), numbered as in `lattice`. None for more than
    #: `enumeration.MOST_TABLE_PLAYERS` players, and where only some rows were enumerated.
    table: Floats | None


@dataclass(frozen=True, eq=False)
class Checkpoint:
    """The estimate as it stood when part of the budget had been spent. The last one is the result."""

    #: Rows sent to the model so far, not counting the one or two that asked about the point itself.
    model_rows: int
    #: Shape (M, K).
    values: Floats
    stderr: Floats
    #: How many of the coalitions drawn so far have 0, 1, … M members. Shape (M + 1,).
    sizes: Ints
    #: A few of the coalitions drawn since the last checkpoint, shape (n, M). The default estimator draws
    #: pairs: each even one is followed by its complement among the players that differ from its row.
    coalitions: Bools
    #: The background row that each was played against, shape (n,). None where each met all of them.
    rows: Ints | None
    #: What each was worth, shape (n, K).
    worth: Floats


@dataclass(frozen=True, eq=False)
class Estimate:
    """Shapley values of a game, for all of its K outputs."""

    #: Shape (M, K).
    values: Floats
    stderr: Floats
    #: v(∅), shape (K,).
    base: Floats
    exact: bool
    trace: tuple[Enumerated | Checkpoint, ...]
    #: `Tally.row_spread`, shape (M, K). None where it is not known.
    row_spread: Floats | None = None


def checkpoint_counts(first: int, last: int, checkpoints: int) -> list[int]:
    """At most `checkpoints` counts that grow geometrically and end at `last`."""
    counts = np.geomspace(last, min(first, last), checkpoints).round().astype(int)
    return sorted({last, *counts[1:].tolist()})
