"""Confidence bounds on a share: KL bounds to steer the search, exact binomial ones to certify."""

import math

from scipy.special import betaincinv


def exploration_rate(arms: int, round: int, delta: float) -> float:
    """β = u + ln u, with u = ln(405.5 K t^1.1 / δ) (Kaufmann and Kalyanakrishnan, 2013)."""
    u = math.log(405.5 * arms * round**1.1 / delta)
    return u + math.log(u)


def kl_lower(hits: int, samples: int, beta: float) -> float:
    """The least q with n·KL(mean, q) ≤ β."""
    if hits == 0:
        return 0.0
    mean, level = hits / samples, beta / samples
    if hits == samples:
        return math.exp(-level)
    # KL is convex in ln q, so Newton's method climbs to the root from any point below it.
    entropy = -mean * math.log(mean) - (1 - mean) * math.log1p(-mean)
    log_q = -(entropy + level) / mean
    if (pinsker := mean - math.sqrt(level / 2)) > 0:
        log_q = max(log_q, math.log(pinsker))
    while True:
        q = math.exp(log_q)
        excess = -mean * log_q - (1 - mean) * math.log1p(-q) - entropy - level
        if excess < 1e-9:
            return q
        log_q += excess * (1 - q) / (mean - q)


def kl_upper(hits: int, samples: int, beta: float) -> float:
    """The greatest q with n·KL(mean, q) ≤ β."""
    return 1 - kl_lower(samples - hits, samples, beta)


def binomial_lower(hits: int, samples: int, delta: float) -> float:
    """The Clopper–Pearson bound: the true share is below it with probability at most δ."""
    return float(betaincinv(hits, samples - hits + 1, delta)) if hits else 0.0
