"""A first guess at each row's Shapley values, borrowed from the other rows.

Rows with a like value of a feature give it a like Shapley value. So noisy per-row estimates are smoothed
along the feature, each row's guess leaving that row out. A guess only sets what the row's own pairs have left
to explain: a poor one costs accuracy, and the standard errors show it.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from ..arrays import Bools, Floats
from .design import Pairs

#: A feature's effect is smoothed as a broken line with this many pieces, cut at quantiles.
RAMPS = 6
TRAITS = RAMPS + 2
#: A row with this many times the mean noise has an outsize part in the error.
NOISY = 2


@dataclass(frozen=True, eq=False)
class Guess:
    #: Each row's values as the other rows predict them, shape (rows, M, K).
    values: Floats
    #: How large each player's effect in each row may be, on any scale. Shape (rows, M).
    reach: Floats
    #: The same from the other rows alone.
    pooled_reach: Floats
    #: The rows that carry most of the error where outputs are heavy-tailed. Shape (rows,).
    noisy: Bools


def traits_of(gaps: Floats, differs: Bools) -> Floats:
    """What a player's value in a row is regressed on, shape (M, rows, TRAITS). All are 0 where it agrees."""
    gaps = np.vstack([np.zeros(gaps.shape[1]), gaps]).T
    knots = np.sort(gaps, axis=1)[:, np.linspace(0, gaps.shape[1] - 1, RAMPS + 1).round().astype(int)]
    ramps = _ratio(gaps[:, None] - knots[:, :-1, None], np.diff(knots)[..., None]).clip(0, 1)
    parts = [ramps[..., 1:] - ramps[..., :1], gaps[:, None, 1:], differs.T[:, None].astype(np.float64)]
    scaled = [_ratio(part, np.sqrt((part**2).sum(axis=1).mean(axis=1))[:, None, None]) for part in parts]
    return np.concatenate(scaled, axis=1).swapaxes(1, 2)


def pooled_guess(played: Callable[[], Iterable[Pairs]], traits: Floats, outputs: int, rounds: int) -> Guess:
    """Alternate between estimating every row on what the guess leaves, and smoothing across rows."""
    players, count, _ = traits.shape
    values: Floats = np.zeros((count, players, outputs))
    size = np.zeros(players)
    own, noise, trust = np.zeros_like(values), np.zeros(count), np.zeros((count, 1))
    for number in range(rounds):
        for pairs in played():
            _, drawn, differing = pairs.halves.shape
            start = efficient(values[pairs.places], pairs.gain, proportions(size[pairs.seats]))
            misfit = pairs.misfit(start)
            own[pairs.places] = start + pairs.shapley(misfit)
            noise[pairs.rows] = ((pairs.weights * misfit) ** 2 * pairs.share * (1 - pairs.share)).sum((1, 2))
            trust[pairs.rows] = drawn / (drawn + 8 * differing)
        typical = noise.mean() or 1.0
        # Noisy rows count for less, but a row that happens to look clean must not count for everything.
        precision = typical / (noise + typical)
        if number:
            signal = 2 * size**2 + 20 * typical / count
        else:
            excess = precision @ ((own**2).sum(axis=2) - noise[:, None]) / precision.sum()
            signal = np.maximum(excess, 0) + typical / np.sqrt(count)
        values = _from_the_others(traits, own, precision, typical / signal)
        size = np.sqrt((values**2).sum(axis=2).mean(axis=0))
    # A row with many pairs knows its own important players better than the others do.
    blend = values + trust[..., None] * (own - values)
    reach, pooled_reach = (np.linalg.norm(each, axis=2) + size for each in (blend, values))
    return Guess(values, reach, pooled_reach, noise > NOISY * noise.mean())


def proportions(reach: Floats) -> Floats:
    """Each player's share of a row's uncertainty, shape (rows, d, 1). None is ruled out."""
    shares = _ratio(reach, reach.sum(axis=1, keepdims=True)) + 0.05 / reach.shape[1]
    normalised: Floats = shares / shares.sum(axis=1, keepdims=True)
    return normalised[..., None]


def efficient(values: Floats, gain: Floats, shares: Floats) -> Floats:
    """The values, with what they lack of `gain` dealt out in `shares`."""
    mended: Floats = values + shares * (gain - values.sum(axis=1, keepdims=True))
    return mended


def _from_the_others(traits: Floats, own: Floats, precision: Floats, ridge: Floats) -> Floats:
    """For each player, a ridge regression across rows and its leave-one-out predictions."""
    weighted = traits * precision[:, None]
    gram = weighted.swapaxes(1, 2) @ traits + np.maximum(ridge, 1e-6)[:, None, None] * np.eye(TRAITS)
    pull = traits @ np.linalg.inv(gram)
    leverage = np.einsum("mrt,mrt->mr", pull, weighted)[..., None]
    targets = own.swapaxes(0, 1)
    predicted: Floats = (pull @ (weighted.swapaxes(1, 2) @ targets) - leverage * targets) / (1 - leverage)
    return predicted.swapaxes(0, 1)


def _ratio(top: Floats, bottom: Floats) -> Floats:
    """top / bottom, and 0 where that is undefined."""
    return top / np.where(bottom > 0, bottom, np.inf)
