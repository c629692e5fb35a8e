"""The Shapley kernel, and KernelSHAP as Lundberg and Lee (2017) describe it."""

import math

import numpy as np
from scipy.special import gammaln

from ..arrays import Bools, Floats
from ..errors import InputError, require_number
from ..progress import report
from .enumeration import MOST_TABLE_PLAYERS
from .game import PIECE_VALUES, Game, members_of, pieces
from .trace import KEPT_COALITIONS, Checkpoint, Enumerated, Estimate, checkpoint_counts

MOST_KERNEL_PLAYERS = 1_000_000


def log10_kernel(players: int) -> Floats:
    """log₁₀ of one coalition's weight (M − 1) / (C(M, s) · s · (M − s)), for sizes s = 1 … M − 1.

    Sizes 0 and M have infinite weight: they are constraints. Beyond about 1,020 players the middle weights
    are too small for a float, hence the logs.
    """
    mass = kernel_mass(players)
    sizes = np.arange(1, players)
    log_count = gammaln(players + 1) - gammaln(sizes + 1) - gammaln(players - sizes + 1)
    logs: Floats = np.log10(mass) - log_count / math.log(10)
    return logs


def log10_lime_kernel(players: int) -> Floats:
    """For comparison, log₁₀ of LIME's default weight exp(−D² / σ²) for the same sizes.

    D² = M − s counts the absent features, and σ = √2 · 0.75√M.
    """
    require_number("players", players, 1, MOST_KERNEL_PLAYERS, whole=True)
    return np.arange(1 - players, 0, dtype=np.float64) / (2 * 0.75**2 * players * math.log(10))


def kernel_mass(players: int) -> Floats:
    """The weight of all coalitions of a size together, (M − 1) / (s · (M − s)), for s = 1 … M − 1."""
    require_number("players", players, 1, MOST_KERNEL_PLAYERS, whole=True)
    sizes = np.arange(1, players, dtype=np.float64)
    return (players - 1) / (sizes * (players - sizes))


def least_coalitions(players: int) -> int:
    """The fewest that KernelSHAP runs on, v(∅) included: twice its unknowns, so that errors can be judged."""
    return int(min(2 * players + 5, 2**players - 1))


def kernel_shapley(
    game: Game, budget: int, rng: np.random.Generator, *, checkpoints: int = 1, always_sample: bool = False
) -> Estimate:
    """Fit g(z) = φ₀ + Σ φᵢzᵢ to v by least squares under the Shapley kernel, with Σ φᵢ = v(all) − v(∅).

    Every coalition meets every background row, so each costs B of the `budget`. If all fit, each is weighted
    by the kernel and the result is exact. Otherwise they are drawn in proportion to it, and weigh the same.
    """
    count, players = game.differs.shape
    if budget < (least := count * least_coalitions(players)):
        raise InputError(
            f"KernelSHAP on {players} features and {count:,} background rows needs a budget of at least "
            f"{least:,}, not {budget:,}."
        )
    fit = _Regression(game)
    affordable = budget // count - 1
    if affordable >= 2**players - 2 and not (always_sample and affordable > 2 * players > 2):
        return _enumerate(game, fit)
    mass = kernel_mass(players)
    sizes, drawn = np.zeros(players + 1, dtype=np.intp), 0
    # Errors are judged on the first coalitions alone, so that memory stays bounded.
    judged: list[tuple[Bools, Floats]] = []
    trace = []
    # A stream for each purpose, so that the draws do not depend on where the checkpoints fall.
    for_sizes, for_members = rng.spawn(2)
    for stop in checkpoint_counts(least_coalitions(players) - 1, affordable, checkpoints):
        for piece in pieces(stop - drawn, players + count):
            size = 1 + for_sizes.choice(players - 1, piece.stop - piece.start, p=mass / mass.sum())
            coalitions = for_members.permuted(np.arange(players) < size[:, None], axis=1)
            worth = game.values(coalitions)
            fit.add(coalitions, worth, np.ones(len(size)))
            if drawn * players < PIECE_VALUES:
                judged.append((coalitions, worth))
            sizes += np.bincount(size, minlength=players + 1)
            drawn += len(size)
            report(drawn / affordable, "Sampling coalitions")
        values = fit.values()
        stderr = fit.stderr(drawn, *map(np.concatenate, zip(*judged, strict=True)))
        kept, kept_worth = coalitions[:KEPT_COALITIONS].copy(), worth[:KEPT_COALITIONS].copy()
        trace.append(Checkpoint((drawn + 1) * count, values, stderr, sizes.copy(), kept, None, kept_worth))
    return Estimate(values, stderr, fit.base, False, tuple(trace))


def _enumerate(game: Game, fit: "_Regression") -> Estimate:
    count, players = game.differs.shape
    weights, proper = 10 ** log10_kernel(players), 2**players - 2
    table = [fit.base[None]]
    for piece in pieces(proper, players + count):
        coalitions = members_of(1 + np.arange(piece.start, piece.stop), players)
        worth = game.values(coalitions)
        fit.add(coalitions, worth, weights[coalitions.sum(axis=1) - 1])
        if players <= MOST_TABLE_PLAYERS:
            table.append(worth)
        report(piece.stop / proper, "Evaluating every coalition")
    whole = np.vstack([*table, game.full]) if players <= MOST_TABLE_PLAYERS else None
    values = fit.values()
    step = Enumerated(count, (proper + 1) * count, whole)
    return Estimate(values, np.zeros_like(values), fit.base, True, (step,))


class _Regression:
    """The normal equations for θ = φ − (v(all) − v(∅)) / M. Centred inputs keep Σ θ = 0: efficiency."""

    def __init__(self, game: Game) -> None:
        players = len(game.players)
        self.base = game.values(np.zeros(players, dtype=bool))[0]
        self.gain = game.full - self.base
        self.gram = np.zeros((players, players))
        self.moments = np.zeros((players, len(self.gain)))

    def add(self, coalitions: Bools, worth: Floats, weights: Floats) -> None:
        inputs, targets = self._centred(coalitions, worth)
        self.gram += (inputs.T * weights) @ inputs
        self.moments += (inputs.T * weights) @ targets

    def values(self) -> Floats:
        values: Floats = self.gain / len(self.gram) + self._inverse() @ self.moments
        return values

    def stderr(self, drawn: int, coalitions: Bools, worth: Floats) -> Floats:
        """The jackknife's: how far the fit moves when each of these, out of all `drawn`, is left out."""
        inputs, targets = self._centred(coalitions, worth)
        inverse = self._inverse()
        pull = inputs @ inverse
        leverage = (pull * inputs).sum(axis=1, keepdims=True)
        left_out = (targets - pull @ self.moments) / np.maximum(1 - leverage, 1e-3)
        variance = (pull**2).T @ left_out**2 * drawn / len(inputs)
        # Players that no coalition has told apart yet could differ by as much as the values do.
        unresolved = np.maximum(1 - 1 / len(self.gram) - np.diag(inverse @ self.gram) - 1e-9, 0)
        stderr: Floats = np.sqrt(variance + unresolved[:, None] * (targets**2).max(axis=0))
        return stderr

    def _inverse(self) -> Floats:
        return np.asarray(np.linalg.pinv(self.gram, rcond=1e-10, hermitian=True), dtype=float)

    def _centred(self, coalitions: Bools, worth: Floats) -> tuple[Floats, Floats]:
        share = coalitions.mean(axis=1, keepdims=True)
        return coalitions - share, worth - self.base - share * self.gain
