"""The certificate: an exact binomial bound, on samples that played no part in choosing the rule."""

import hashlib

import numpy as np

from .bounds import binomial_lower
from .rule import Rule
from .steps import Certificate, Count


def certify(rule: Rule, seen: Count, threshold: float, delta: float, exact: bool) -> Certificate:
    """A rule whose precision is under τ passes with probability at most δ."""
    lower = seen.precision if exact and seen.samples else binomial_lower(seen.hits, seen.samples, delta)
    return Certificate(seen.hits, seen.samples, rule, lower, delta, lower >= threshold, exact)


def fresh_generator(seed: int, rule: Rule) -> np.random.Generator:
    """A stream of the rule's own: no search draws from it, and a rule scores alike wherever it is tested."""
    digest = hashlib.sha256("\n".join(sorted(map(str, rule.conditions))).encode()).digest()
    return np.random.default_rng([seed, int.from_bytes(digest)])


def margin(threshold: float) -> float:
    """How far above τ a search aims. At τ itself, half of its winners would fail the certificate."""
    return min(0.3 * (1 - threshold), 0.03)


def certificate_size(threshold: float, budget: int) -> int:
    """Enough samples to pass a rule with just over half the margin, within a quarter of the budget."""
    needed = 4 * threshold * (1 - threshold) / (0.6 * margin(threshold)) ** 2 if threshold < 1 else 0
    return min(int(np.clip(round(needed, -2), 2_000, 50_000)), budget // 4)
