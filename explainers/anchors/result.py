"""What every search returns, and a user's own rule too."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

import numpy as np

from ..result import Explanation
from .forced import ForcedSampler
from .pools import DISTRIBUTIONS, MIN_SAMPLES, Distribution, PoolSampler
from .problem import Outcome, Problem
from .rule import Rule
from .settings import Settings, SweepSettings
from .steps import Certificate, Count, Started
from .verdict import Judged, Piece, claim, judge, percent

Search = Literal["beam", "brute", "greedy", "bandit", "own"]


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Anchor(Explanation, Judged):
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
    #: distribution, where the count is exact. `holds` is the test of success.
    certified: bool
    #: Whether `precision` is at least τ, on enough samples for the rule to win a search.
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
    def pieces(self) -> list[Piece]:
        things = "real rows" if self.settings.distribution == "rows" else "samples"
        return claim(self.rule.texts(), str(self.outcome), self.status, self.count, things)

    @property
    def verdict(self) -> str:
        """How far the rule can be trusted, and the count behind that."""
        source = f"sampling: {DISTRIBUTIONS[self.settings.distribution]}"
        seen = f"{self.count.hits:,} of {self.count.samples:,} samples agree ({source})"
        if self.holds and not self.rule.conditions:
            seen = f"No condition is needed: the base rate is {percent(self.precision)}, as {seen}"
        return f"{self.judgement} {seen}."

    def __repr__(self) -> str:
        numbers = f"Precision {percent(self.precision)}, coverage {percent(self.coverage)}."
        return f"{self.claim}\n{numbers} {self.verdict}"


def sampler_for(problem: Problem, distribution: Distribution) -> ForcedSampler | PoolSampler:
    if distribution == "forced" and problem.pool is None:
        return ForcedSampler(problem, np.random.default_rng(problem.seed))
    return PoolSampler(problem, distribution)


def findings(
    search: Search,
    problem: Problem,
    sampler: ForcedSampler | PoolSampler,
    settings: Settings,
    trace: Sequence[Any],
) -> dict[str, Any]:
    """The fields of an `Anchor` for the rule of the certificate that ends `trace`."""
    certificate: Certificate = trace[-1]
    rule, coverage = certificate.rule, problem.coverage(certificate.rule)
    if isinstance(sampler, PoolSampler):
        count, base_rate = sampler.pool.count(rule), sampler.pool.count().precision
        sample_coverage = count.samples / len(sampler.pool.codes)
        fewest = 1 if sampler.pool.is_complete else MIN_SAMPLES
    else:
        count, sample_coverage, fewest = Count(certificate.hits, certificate.samples), coverage, 1
        first = certificate if not rule.conditions else trace[0]
        base_rate = first.precision if isinstance(first, Started) or not rule.conditions else math.nan
    rows, precise = round(coverage * problem.rows), count.precision >= settings.threshold
    # One row is mostly the point itself. In a table of ten, it is a fair share all the same.
    lone_rows = rows if rows < 2 and (coverage < 0.1 or problem.rows == 1) else None
    verdict = judge(settings, trace, count, searched=search != "own", fewest=fewest, lone_rows=lone_rows)
    to_win = min(fewest, settings.min_samples) if isinstance(settings, SweepSettings) else fewest
    return {
        "search": search,
        "status": verdict.status,
        "judgement": verdict,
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
        "certified": precise and certificate.passed and not certificate.exact,
        "reached": precise and count.samples >= to_win,
        "certificate": certificate,
        "coverage": coverage,
        "sample_coverage": sample_coverage,
        "area": problem.area(rule),
        "base_rate": None if math.isnan(base_rate) else base_rate,
    }
