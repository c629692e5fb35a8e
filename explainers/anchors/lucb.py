"""KL-LUCB (Kaufmann and Kalyanakrishnan, 2013): find the B most precise of K rules with few samples."""

import math
from collections.abc import Iterator, Mapping

from .bounds import exploration_rate, kl_lower, kl_upper
from .sampler import Sampler, Samples
from .settings import BeamSettings
from .steps import Arm, Count, Pulled

#: However small ε is, an arm gets no more samples than this.
MOST_PULLS = 20_000
#: A batched round multiplies an arm's samples by at most this.
MOST_GROWTH = 4


def most_pulls(settings: BeamSettings) -> int:
    """Samples that close any race: by Pinsker's inequality a bound is within √(β / 2n) of its mean."""
    beta = exploration_rate(1_000, 1_000, settings.delta)
    return min(math.ceil(2 * beta / settings.epsilon**2), MOST_PULLS)


def race(
    sampler: Sampler, streams: Mapping[int, Samples], settings: BeamSettings, depth: int
) -> Iterator[Pulled]:
    """Pull arms until the weakest of the top B and its strongest challenger overlap by at most ε.

    `streams` holds each arm's samples, by id; a pull asks the model about the next few. Yields each round,
    with the arms from most to least precise.
    """
    limit = most_pulls(settings)
    counts: dict[int, Count] = {}
    sizes = dict.fromkeys(streams, min(settings.batch, limit))
    round = 0
    while sizes:
        round += 1
        verdicts = sampler.agree([streams[id][:size] for id, size in sizes.items()])
        counts |= {id: Count(int(each.sum()), len(each)) for id, each in zip(sizes, verdicts, strict=True)}
        beta = exploration_rate(len(counts), round, settings.delta)
        arms = sorted((_arm(id, count, beta) for id, count in counts.items()), key=lambda arm: -arm.precision)
        top, rest = arms[: settings.beam], arms[settings.beam :]
        weakest = min(top, key=lambda arm: arm.lower)
        challenger = max(rest, key=lambda arm: arm.upper, default=None)
        overlap = challenger.upper - weakest.lower if challenger else 0.0
        rival = challenger.id if challenger else None
        yield Pulled(depth, round, tuple(sizes), tuple(arms), weakest.id, rival, overlap)
        if challenger is None or overlap <= settings.epsilon:
            return
        if settings.batched:
            wanted = {arm.id: _to_settle(arm, arm, challenger, settings) for arm in top}
            wanted |= {arm.id: _to_settle(arm, weakest, arm, settings) for arm in rest}
        else:
            wanted = {arm.id: arm.samples + settings.batch for arm in (weakest, challenger)}
        sizes = {id: min(size, limit) for id, size in wanted.items() if min(size, limit) > counts[id].samples}


def _arm(id: int, count: Count, beta: float) -> Arm:
    hits, samples = count.hits, count.samples
    return Arm(hits, samples, id, kl_lower(hits, samples, beta), kl_upper(hits, samples, beta))


def _to_settle(arm: Arm, leader: Arm, rival: Arm, settings: BeamSettings) -> int:
    """The samples at which `arm`, one of the pair, should have settled it: widths shrink as 1/√n."""
    if rival.upper - leader.lower <= settings.epsilon:
        return 0
    widths = leader.precision - leader.lower + rival.upper - rival.precision
    growth = (widths / (settings.epsilon + leader.precision - rival.precision)) ** 2
    return arm.samples + max(settings.batch, int(arm.samples * (min(1.25 * growth, MOST_GROWTH) - 1)))
