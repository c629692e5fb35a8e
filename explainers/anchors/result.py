"""What every search returns, and a user's own rule too."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

import numpy as np

from ..result import Explanation
from .forced import ForcedSampler
from .pools import DISTRIBUTIONS, Distribution, PoolSampler
from .problem import Outcome, Problem
from .rule import Rule
from .settings import Settings
from .steps import Certificate, Count, Started, Stopped

Search = Literal["beam", "brute", "greedy", "bandit", "own"]


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Anchor(Explanation):
    """A rule that the point meets, and how far the model's answer holds under it."""

    method: ClassVar[str] = "anchor"

    search: Search
    rule: Rule
    outcome: Outcome
    settings: Settings
    #: The count behind `precision`: a pool's samples inside the rule or, if "forced", the certificate's.
    count: Count
    #: The share of samples under the rule that get the point's answer; NaN if there are none.
    precision: float
    #: The certificate's lower bound, capped at `precision`: around the point the two come from different
    #: samples, and can cross by chance. On a finite distribution, the precision itself.
    precision_lower: float
    #: Whether fresh samples put the precision at τ or more, with confidence 1 − δ. Never on a finite
    #: distribution, where the count is exact: see `reached`.
    certified: bool
    #: Whether `precision` is at least τ.
    reached: bool
    certificate: Certificate
    #: The three coverages: the share of training rows inside, of samples inside, and of the data's volume.
    #: Forced samples start as training rows, so for them the first two are equal.
    coverage: float
    sample_coverage: float
    area: float
    #: The precision of the empty rule; None if it was not measured.
    base_rate: float | None

    @property
    def verdict(self) -> str:
        """In a sentence or two: how far the rule can be trusted."""
        test, target = self.certificate, f"{100 * self.settings.threshold:.10g}%"
        source = f"sampling: {DISTRIBUTIONS[self.settings.distribution]}"
        if not self.count.samples:
            return f"No sample falls inside this rule ({source}), so its precision is unknown."
        seen = f"{self.count.hits:,} of {self.count.samples:,} samples agree ({source})"
        if self.certified or (test.exact and self.reached):
            if not self.rule.conditions:
                seen = f"No condition is needed: the base rate is {percent(self.precision)}, as {seen}"
            if test.exact:
                return f"{seen}. That is an exact count, and meets the {target} target."
            confidence = f"{100 * (1 - self.settings.delta):.10g}% confidence"
            least = percent(self.precision_lower)
            return f"{seen}. Certified: precision is at least {least}, with {confidence}."
        if self.reached:
            bound = f"fresh samples show only that precision is at least {percent(self.precision_lower)}"
            return f"{seen}. Not certified: {bound}, short of the {target} target."
        if self.search == "own":
            return f"{seen}, short of the {target} target."
        spent = Stopped("budget") in self.trace
        within = f" within the budget of {self.settings.budget:,} model rows" * spent
        return f"No rule was found that reaches the {target} target{within}. Under the best one, {seen}."

    def __repr__(self) -> str:
        return (
            f"If {self.rule}\nthen the model says {self.outcome}.\n"
            f"Precision {percent(self.precision)}, coverage {percent(self.coverage)}. {self.verdict}"
        )


def sampler_for(problem: Problem, distribution: Distribution) -> ForcedSampler | PoolSampler:
    if distribution == "forced" and problem.pool is None:
        return ForcedSampler(problem, np.random.default_rng(problem.seed))
    return PoolSampler(problem, distribution)


def findings(
    problem: Problem, sampler: ForcedSampler | PoolSampler, settings: Settings, trace: Sequence[Any]
) -> dict[str, Any]:
    """The fields of an `Anchor` for the rule of the certificate that ends `trace`."""
    certificate: Certificate = trace[-1]
    rule, coverage = certificate.rule, problem.coverage(certificate.rule)
    if isinstance(sampler, PoolSampler):
        count, base_rate = sampler.pool.count(rule), sampler.pool.count().precision
        sample_coverage = count.samples / len(sampler.pool.codes)
    else:
        count, sample_coverage = Count(certificate.hits, certificate.samples), coverage
        first = certificate if not rule.conditions else trace[0]
        base_rate = first.precision if isinstance(first, Started) or not rule.conditions else math.nan
    reached = count.precision >= settings.threshold
    return {
        "point": problem.schema.values(problem.point),
        "target": problem.outcome.target,
        "seed": problem.seed,
        "model_rows": problem.run.model_rows,
        "trace": tuple(trace),
        "rule": rule,
        "outcome": problem.outcome,
        "settings": settings,
        "count": count,
        "precision": count.precision,
        "precision_lower": min(certificate.lower, count.precision),
        "certified": reached and certificate.passed and not certificate.exact,
        "reached": reached,
        "certificate": certificate,
        "coverage": coverage,
        "sample_coverage": sample_coverage,
        "area": problem.area(rule),
        "base_rate": None if math.isnan(base_rate) else base_rate,
    }


def percent(share: float) -> str:
    """Rounded down, so that a near miss never reads as the target met."""
    return "unknown" if math.isnan(share) else f"{math.floor(1000 * share + 1e-9) / 10:g}%"
