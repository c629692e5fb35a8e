"""From the pairs that a row has played to its Shapley values, with a surrogate as control variate.

    φ(game) = φ(surrogate) + φ(game − surrogate)

The surrogate is KernelSHAP's weighted regression, shrunk towards the pooled guess, with a few three-way
terms. Its Shapley values are known. The second part is estimated from leave-one-out residuals, which undoes
the shrinkage's bias and gives the variance. What the pairs leave unsettled in the surrogate adds to that.
"""

import math
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations

import numpy as np

from ..arrays import Floats, Ints
from .design import Pairs
from .pooling import Guess, efficient, proportions

#: Each triple of a row's leading players gets a term; this many lead at most.
MOST_LEADERS = 9
#: So many outputs at most get a term for the curvature along their guess.
MOST_CUBICS = 10
MOST_EXTRA_TERMS = math.comb(MOST_LEADERS, 3) + MOST_CUBICS
#: With this many more pairs than terms, a row's noise can be measured.
SPARE_PAIRS = 4
#: The prior size of the three-way terms beside the additive ones, and the ridge when pairs equal players.
#: Halving or doubling any of them moves the error by a few percent.
TRIPLE_SCALE, CUBIC_SCALE, RIDGE = 0.3, 0.4, 0.2
#: A ridge that is there only because terms can be collinear.
FLOOR = 1e-10
#: A fit that leaves less than this share of the squares unexplained is exact.
NO_NOISE = 1e-9
#: A pair whose leverage is within this of 1 is fitted whatever its value.
LEAST_SLACK = 1e-4
#: Terms chosen by a noisy row's own pairs must cut its variance to this share. Chance alone does less.
CLEAR_GAIN = 0.5


@dataclass(frozen=True, eq=False)
class _Regression:
    """Each row's fit of n pairs by T terms."""

    #: Shape (rows, T, K).
    coefficients: Floats
    #: Plain and leave-one-out, shape (rows, n, K).
    residuals: Floats
    left_out: Floats
    #: As `left_out`, but also for a pair that alone settles a coefficient, and so is always fitted.
    surprises: Floats
    #: How the coefficients move with each pair's value, shape (rows, T, n), and the projection on to the
    #: directions that no pair settles, shape (rows, T, T). None where few pairs leave that to the ridge.
    sensitivity: tuple[Floats, Floats] | None = None


def fit_rows(pairs: Pairs, guess: Guess) -> Floats:
    """Each row's Shapley values, and `Pairs.spread` at powers 2 and 4. Shape (3, rows, d, K)."""
    fits = _fit(pairs, guess.values, guess.reach)
    # Terms chosen by a row's own pairs fit its few huge ones too well, which biases φ and hides the error.
    if len(noisy := np.flatnonzero(guess.noisy[pairs.rows])):
        unbiased = _fit(pairs.of_rows(noisy), guess.values, guess.pooled_reach)
        unclear = fits[1, noisy].sum(axis=(1, 2)) > CLEAR_GAIN * unbiased[1].sum(axis=(1, 2))
        fits[:, noisy[unclear]] = unbiased[:, unclear]
    return fits


def _fit(pairs: Pairs, guessed: Floats, reach: Floats) -> Floats:
    _, drawn, players = pairs.halves.shape
    guessed, reach = guessed[pairs.places], reach[pairs.places]
    shares = proportions(reach)
    start = efficient(guessed, pairs.gain, shares)
    # A term's own Shapley values are taken out of it, so only the additive coefficients move φ. Taking the
    # shares out of the additive terms makes efficiency exact, whatever the coefficients.
    members = np.ascontiguousarray(pairs.halves.swapaxes(1, 2))
    additive = (members - shares.swapaxes(1, 2) @ members) * np.sqrt(shares)
    signs = 2 * members - 1
    cubics = _cubics(signs, guessed)
    # Triples must not use up the pairs that let an additive game be solved exactly.
    spare = drawn - players - cubics.shape[1] - SPARE_PAIRS
    triples = _triples(signs, reach, drawn // 3 if spare < 0 else min(drawn // 3, spare // 2))
    terms = np.concatenate([additive, cubics, triples], axis=1)
    root = np.sqrt(pairs.weights)
    terms *= root.swapaxes(1, 2)
    fit = _ridge(terms, pairs.misfit(start) * root, RIDGE / drawn, players)
    fitted = efficient(start + fit.coefficients[:, :players] * np.sqrt(shares), pairs.gain, shares)
    # Where most of a size's pairs were drawn, little is left to predict and the plain residuals hold.
    misfit = (pairs.undrawn * fit.left_out + (1 - pairs.undrawn) * fit.residuals) / root
    return np.array([fitted + pairs.shapley(misfit), *_spreads(pairs, fit, shares)])


def _spreads(pairs: Pairs, fit: _Regression, shares: Floats) -> tuple[Floats, Floats]:
    """The residuals' spreads at powers 2 and 4, raised where the surrogate itself is the less sure part."""
    surprises = fit.surprises / np.sqrt(pairs.weights)
    variance, fourths = pairs.spread(surprises, 2), pairs.spread(surprises, 4)
    if fit.sensitivity is None:
        return variance, fourths
    players = shares.shape[1]
    to_values = (np.eye(players) - shares) * np.sqrt(shares).swapaxes(1, 2)
    by_pair, unsettled = (to_values @ each[:, :players] for each in fit.sensitivity)
    jackknife = np.einsum("rdn,rdn->rn", by_pair, by_pair)[:, None] @ (pairs.undrawn * fit.surprises**2)
    total = variance.sum(axis=1, keepdims=True)
    factor = np.maximum(jackknife / np.where(total > 0, total, np.inf), 1)
    # Two sets of terms may both fit every pair, and give different φ.
    exposure = (unsettled**2).sum(axis=2, keepdims=True)
    unknown = exposure * (exposure > FLOOR) * (fit.coefficients**2).mean(axis=1, keepdims=True)
    return variance * factor + unknown, fourths * factor**2 + unknown**2


def _cubics(signs: Floats, guessed: Floats) -> Floats:
    """Σ over all triples of aᵢaⱼaₖ, where aᵢ = ±guessᵢ: the way a probability levels off near 0 and 1."""
    strongest = np.argsort(-(guessed**2).sum(axis=(0, 1)))[:MOST_CUBICS]
    guessed = guessed[..., strongest].swapaxes(1, 2)
    length = np.linalg.norm(guessed, axis=2, keepdims=True)
    unit = guessed / np.where(length > 0, length, 1)
    square = unit * unit
    values = unit * ((unit.sum(axis=2, keepdims=True) - unit) ** 2 - (1 - square)) / 3
    index = unit @ signs
    cubics: Floats = index * (index * index - 3) / 6 + (square * unit / 3 - values / 2) @ signs
    return CUBIC_SCALE * cubics


def _triples(signs: Floats, reach: Floats, most: int) -> Floats:
    """sᵢsⱼsₖ for the triples of each row's leading players, `most` triples at most."""
    count, players, _ = signs.shape
    affordable = [n for n in range(min(players, MOST_LEADERS) + 1) if math.comb(n, 3) <= most]
    rows, leaders = np.arange(count)[:, None], np.argsort(-reach, axis=1)[:, : affordable[-1]]
    triples = _triples_among(affordable[-1])
    scale = np.sqrt(proportions(reach)[rows, leaders][:, triples].prod(axis=2))
    scale = TRIPLE_SCALE * scale / np.linalg.norm(scale, axis=1, keepdims=True)
    # sᵢsⱼsₖ − (sᵢ + sⱼ + sₖ)/3 depends only on that sum: it is 0 at ±3 and ∓4/3 at ±1.
    total = signs[rows, leaders].astype(np.int8)[:, triples].sum(axis=2, dtype=np.int8)
    terms: Floats = total * (np.abs(total) == 1) * (-4 / 3 * scale)
    return terms


@lru_cache
def _triples_among(leaders: int) -> Ints:
    return np.array(list(combinations(range(leaders), 3)), dtype=np.intp).reshape(-1, 3)


def _ridge(terms: Floats, targets: Floats, ridge: float, additive: int) -> _Regression:
    """`terms` has shape (rows, T, n), the `additive` ones first."""
    _, width, drawn = terms.shape
    if drawn < width + SPARE_PAIRS:
        inverse = np.linalg.inv(terms.swapaxes(1, 2) @ terms + ridge * np.eye(drawn))
        dual = inverse @ targets
        left_out = dual / np.diagonal(inverse, axis1=1, axis2=2)[..., None]
        return _Regression(terms @ dual, ridge * dual, left_out, left_out)
    gram, moments = terms @ terms.swapaxes(1, 2), terms @ targets
    # With pairs to spare the noise can be measured. A game that the terms describe exactly is not shrunk.
    noise = _unexplained(terms, targets, gram, moments) * drawn / (drawn - width)
    if (noise < NO_NOISE).any():
        # On a sample, other terms can mimic the additive ones, and would take a share of an additive game.
        part = np.s_[:, :additive]
        plain = _unexplained(terms[part], targets, gram[part][..., :additive], moments[part]) < NO_NOISE
        terms = terms * ~(plain[:, None, None] & (np.arange(width) >= additive)[:, None])
        gram, moments = terms @ terms.swapaxes(1, 2), terms @ targets
    gram += ridge * np.minimum(10 * noise, 1)[:, None, None] * np.eye(width)
    inverse = np.linalg.inv(gram + FLOOR * np.eye(width))
    coefficients = inverse @ moments
    # One step of refinement undoes the floor.
    coefficients += inverse @ (moments - gram @ coefficients)
    residuals = targets - terms.swapaxes(1, 2) @ coefficients
    pull = inverse @ terms
    slack = 1 - np.einsum("rtn,rtn->rn", pull, terms)[..., None]
    left_out = residuals / np.maximum(slack, LEAST_SLACK)
    # Without a pair that alone settles a direction, the fit would lose its coefficient in that direction.
    rows, alone = np.nonzero(slack[..., 0] < LEAST_SLACK)
    lost, surprises = pull[rows, :, alone], left_out.copy()
    surprises[rows, alone] += (lost[..., None] * coefficients[rows]).sum(axis=1) / (lost**2).sum(1)[:, None]
    return _Regression(coefficients, residuals, left_out, surprises, (pull, FLOOR * inverse))


def _unexplained(terms: Floats, targets: Floats, gram: Floats, moments: Floats) -> Floats:
    """The share of each row's squared targets that least squares leaves."""
    fitted = terms.swapaxes(1, 2) @ np.linalg.solve(gram + FLOOR * np.eye(gram.shape[1]), moments)
    total = (targets**2).sum(axis=(1, 2))
    share: Floats = ((targets - fitted) ** 2).sum(axis=(1, 2)) / np.where(total > 0, total, 1)
    return share
