"""`find_anchor`: grow a rule by beam search, loosen it, and certify it on fresh samples."""

from typing import Any

from ..arrays import Row
from ..blackbox import BlackBox, also_for_images
from ..progress import report
from .beam import BeamSearch
from .budget import DEFAULT_BUDGET, Budget, BudgetSpent
from .certificate import certificate_size, certify, margin
from .forced import ForcedSampler
from .loosen import Census, Gauge, Panel, loosen
from .pools import Distribution, DrawnPool, PoolSampler
from .problem import Problem
from .result import Anchor, findings, sampler_for
from .rule import Rule
from .sampler import Leanings, Sampler, Vocabulary
from .settings import BeamSettings
from .steps import Stopped
from .vocabulary import TableVocabulary

#: Each attempt's share of δ.
ATTEMPTS = (1 / 2, 1 / 4, 1 / 4)
#: After a failed test, the aim rises by this share of the margin, or of the miss if that is more.
RAISE = 0.75
STRIDE = 4


@also_for_images
def find_anchor(
    box: BlackBox,
    row: Row,
    threshold: float = 0.95,
    seed: int = 0,
    *,
    delta: float = 0.05,
    distribution: Distribution = "forced",
    band: float | None = None,
    budget: int = DEFAULT_BUDGET,
    beam: int = 1,
    epsilon: float = 0.15,
    batched: bool = True,
    batch: int = 100,
    shortlist: int | None = 4,
    stride: int | None = None,
    loosen: bool = True,
    max_conditions: int | None = None,
    pool: DrawnPool | None = None,
) -> Anchor:
    """A wide rule that `row` meets, under which the model keeps its answer `threshold` of the time.

    The result `holds` if fresh samples confirm that with confidence 1 − `delta`, and the rule covers real
    rows. Otherwise it has the best rule found, and its `verdict` says why that is no anchor. For a
    regression, the same answer is one within `band` of the row's: by default half a standard deviation of
    the model's predictions.

    `beam` rules are kept at each level, chosen by KL-LUCB to within `epsilon` from a `shortlist` of the
    candidates (None races them all). A round pulls every contested arm in one call; with `batched=False` it
    pulls two arms by `batch` samples each, as the paper does. The best `stride` conditions of a screening
    are also raced together, so that a level can add several: 4 by default, and the paper's 1 if not
    `batched`. `loosen=False` skips dropping and widening. A `pool` from `sample_pool`, of the same box,
    row, seed and distribution, is not labelled again.

    The trace is `Started`; for each level `Proposed`, any `Screened` and `Combined`, a `Pulled` for each
    round, and `Kept`; then any `Loosened`, a `Stopped` if cut short, and a `Certificate`. If that fails,
    the search starts again from the rule as it was before loosening, and aims higher.
    """
    settings = BeamSettings(
        threshold=threshold,
        delta=delta,
        distribution=distribution,
        budget=budget,
        beam=beam,
        epsilon=epsilon,
        batched=batched,
        batch=batch,
        shortlist=shortlist,
        stride=(STRIDE if batched else 1) if stride is None else stride,
        loosen=loosen,
        max_conditions=max_conditions,
    )
    problem = Problem(box, row, band, budget, seed, pool=pool)
    sampler = sampler_for(problem, distribution)
    leanings = sampler.leanings if isinstance(sampler, ForcedSampler) else None
    trace = search(sampler, TableVocabulary(problem), problem.empty_rule, settings, problem.budget, leanings)
    return Anchor(**findings("beam", problem, sampler, settings, trace))


def search(
    sampler: Sampler,
    vocabulary: Vocabulary,
    rule: Rule,
    settings: BeamSettings,
    budget: Budget,
    leanings: Leanings | None = None,
) -> list[Any]:
    """The trace of a search from `rule`. It ends with the certificate, passed or not, of the rule to show."""
    trace: list[Any] = []
    beam = BeamSearch(sampler, vocabulary, settings, trace, leanings)
    size, spare = certificate_size(settings), margin(settings)
    goal = settings.threshold + spare
    for share in ATTEMPTS:
        budget.reserved = min(size, budget.left)
        found, stopped = None, None
        try:
            if anchor := beam.grow(rule, goal):
                if settings.loosen:
                    report(None, "Loosening the rule")
                    gauge: Gauge = Panel(sampler, anchor.samples[: beam.panel])
                    if isinstance(sampler, PoolSampler):
                        gauge = Census(sampler)
                    # An exact count needs no margin.
                    floor = settings.threshold if sampler.finite else goal
                    for step in loosen(gauge, vocabulary, anchor.candidate.rule, floor):
                        trace.append(step)
                        found = step.rule
            else:
                stopped = Stopped("no candidates")
        except BudgetSpent:
            stopped = Stopped("budget")
        rule = found or (beam.anchor and beam.anchor.candidate.rule) or beam.most_precise or rule
        report(None, "Testing the rule on fresh samples")
        budget.reserved = 0
        certificate = certify(sampler, rule, settings, budget, share)
        trace += filter(None, [stopped, certificate])
        # No finite sample certifies a precision of 1, so a flawless one is as good as it gets.
        if certificate.passed or stopped or certificate.hits == certificate.samples or budget.left < 2 * size:
            break
        rule = beam.anchor.candidate.rule if beam.anchor else rule
        goal += max(spare, settings.threshold + spare - certificate.precision) * RAISE
        goal = min(goal, 1)
    return trace
