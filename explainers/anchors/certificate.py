"""The certificate: an exact binomial bound, on samples that played no part in choosing the rule."""

import numpy as np

from .bounds import binomial_lower
from .budget import Budget
from .rule import Rule
from .sampler import Sampler
from .settings import Settings
from .steps import Certificate, Count

#: The second look at a rule in doubt takes this many times the samples of the first.
SECOND_LOOK = 2
#: The least share of δ that any look has. Doubt is judged at this one, so that a rule is counted on the
#: same samples at whichever attempt it is tested.
LEAST_SHARE = 1 / 8


def certify(
    sampler: Sampler, rule: Rule, settings: Settings, budget: Budget, share: float = 1
) -> Certificate:
    """A rule whose precision is under τ passes with probability at most `share` × δ.

    One that is promising but in doubt after the first samples gets more. Each look has half of that risk.
    """
    threshold, delta = settings.threshold, share * settings.delta
    size = min(certificate_size(settings), budget.left)
    seen = sampler.test(rule, size)
    if sampler.finite:
        lower = seen.precision if seen.samples else 0.0
        return Certificate(seen.hits, seen.samples, rule, lower, delta, lower >= threshold, True)
    in_doubt = binomial_lower(seen.hits, seen.samples, LEAST_SHARE * settings.delta) < threshold
    promising = seen.precision > threshold + margin(settings) / 3
    if in_doubt and promising and budget.left >= SECOND_LOOK * size:
        more = sampler.test(rule, SECOND_LOOK * size)
        seen = Count(seen.hits + more.hits, seen.samples + more.samples)
    lower = binomial_lower(seen.hits, seen.samples, delta / 2)
    return Certificate(seen.hits, seen.samples, rule, lower, delta, lower >= threshold, False)


def margin(settings: Settings) -> float:
    """How far above τ a search aims. At τ itself, half of its winners would fail the certificate."""
    return min(0.3 * (1 - settings.threshold), 0.03)


def certificate_size(settings: Settings) -> int:
    """The first look's samples, within a quarter of the budget: the margin is three standard errors."""
    threshold = settings.threshold
    needed = 9 * threshold * (1 - threshold) / margin(settings) ** 2 if threshold < 1 else 0
    return min(int(np.clip(round(needed, -2), 2_000, 50_000)), settings.budget // 4)
