"""Spend a rule's spare precision on coverage: drop conditions, move cuts out, widen sets of categories."""

import math
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import Protocol

from .pools import PoolSampler
from .rule import Condition, Rule
from .sampler import Sampler, Samples, Vocabulary
from .steps import Count, Loosened

#: The share of the samples on which each round prices its moves. The first only weeds them.
PRICING_SHARES = (0.25, 1, 1, 1, 1, 1)
#: A move that loses this many times the misses that the goal allows is not tried again, nor any beyond it.
RUIN = 1.2
#: A full round that gains less than this in log coverage is the last.
LAST_ROUND_GAIN = 0.1
#: Being one condition shorter is worth as much as this gain in log coverage.
BREVITY = 0.4
#: A smaller gain in log coverage is not worth a less tidy rule.
LEAST_GAIN = 0.01
#: A move that seems free may cost this much precision unseen.
LEAST_COST = 0.0015


class Gauge(Protocol):
    """Measures the rules that loosening tries, each method in one call to the model."""

    def alternatives(self, rules: Sequence[Rule], share: float) -> list[Count]:
        """Rules that each differ a little from the present one, on a share of the samples."""

    def chain(self, rules: Sequence[Rule], goal: float) -> list[Count]:
        """Ever wider rules, as far as the last that reaches `goal`, which becomes the present one."""


class Panel:
    """One set of samples, adapted to each rule, so that the difference between two is hardly noisy."""

    def __init__(self, sampler: Sampler, samples: Samples) -> None:
        self._sampler, self._samples = sampler, samples
        self._size = len(sampler.agree([samples])[0])

    def alternatives(self, rules: Sequence[Rule], share: float) -> list[Count]:
        some = self._samples[: math.ceil(share * self._size)]
        return self._counts([self._sampler.adapt(some, rule) for rule in rules])

    def chain(self, rules: Sequence[Rule], goal: float) -> list[Count]:
        adapted = list(accumulate(rules, self._sampler.adapt, initial=self._samples))
        counts = _as_far_as(self._counts(adapted)[1:], goal)
        self._samples = adapted[len(counts)]
        return counts

    def _counts(self, batches: Sequence[Samples]) -> list[Count]:
        return [Count(int(each.sum()), len(each)) for each in self._sampler.agree(batches)]


class Census:
    """All of a pool's samples inside each rule: they are labelled already."""

    def __init__(self, sampler: PoolSampler) -> None:
        self._pool = sampler.pool

    def alternatives(self, rules: Sequence[Rule], share: float) -> list[Count]:
        return [self._pool.count(rule) for rule in rules]

    def chain(self, rules: Sequence[Rule], goal: float) -> list[Count]:
        return _as_far_as(self.alternatives(rules, 1), goal)


def loosen(gauge: Gauge, vocabulary: Vocabulary, rule: Rule, goal: float) -> Iterator[Loosened]:
    """Yield ever wider rules whose measured precision still reaches `goal`.

    A round takes two calls to the model: one prices every single move, and one checks a chain of the best.
    """
    (count,) = gauge.alternatives([rule], 1)
    ruinous: list[Condition] = []
    for share in PRICING_SHARES:
        worth = _worth(vocabulary, rule)
        moves = [
            move
            for condition in rule.conditions
            for move in (Condition(condition.feature, missing=True), *vocabulary.looser(condition))
            if _worth(vocabulary, rule.where(move)) - worth >= LEAST_GAIN
            and not any(_extends(move, each) for each in ruinous)
        ]
        if not moves:
            return
        before, *after = gauge.alternatives([rule, *map(rule.where, moves)], share)
        costs = {move: before.precision - each.precision for move, each in zip(moves, after, strict=True)}
        ruinous += [move for move, cost in costs.items() if cost > RUIN * (1 - goal)]
        chain = list(_plan(vocabulary, rule, costs, spare=count.precision - goal))
        if not chain and share == 1:
            return
        counts = gauge.chain([wider for _, wider in chain], goal)
        for (feature, wider), count in zip(chain, counts, strict=False):
            yield _step(rule.on(feature), wider, count, vocabulary.coverage(wider))
            rule = wider
        if share == 1 and len(counts) == len(chain) and _worth(vocabulary, rule) - worth < LAST_ROUND_GAIN:
            return


def _as_far_as(counts: list[Count], goal: float) -> list[Count]:
    return counts[: max((at + 1 for at, each in enumerate(counts) if each.precision >= goal), default=0)]


def _worth(vocabulary: Vocabulary, rule: Rule) -> float:
    return math.log(vocabulary.width(rule)) - BREVITY * len(rule.conditions)


def _plan(
    vocabulary: Vocabulary, rule: Rule, costs: dict[Condition, float], spare: float
) -> Iterator[tuple[str, Rule]]:
    """Take moves by gain per precision lost until `spare` is spent, as if their costs added up."""
    paid: dict[Condition, float] = {}
    while True:
        worth, options = _worth(vocabulary, rule), []
        for move, cost in costs.items():
            # A move that goes on from an earlier one costs only the difference.
            earlier = [price for taken, price in paid.items() if _extends(move, taken)]
            extra = max(cost - max(earlier, default=0), 0)
            wider = rule.where(rule.on(move.feature).union(move))
            if extra <= spare and (gain := _worth(vocabulary, wider) - worth) >= LEAST_GAIN:
                options.append((gain / (extra + LEAST_COST), extra, move, wider))
        if not options:
            return
        _, extra, move, rule = max(options, key=lambda option: option[0])
        spare -= extra
        paid[move] = max(costs[move], 0)
        yield move.feature, rule


def _extends(move: Condition, other: Condition) -> bool:
    return move.feature == other.feature and move.union(other) == move


def _step(before: Condition, rule: Rule, count: Count, coverage: float) -> Loosened:
    after = rule.on(before.feature)
    if after not in rule.conditions:
        return Loosened(count.hits, count.samples, "drop", before, None, rule, coverage)
    moved = (after.low, after.high) != (before.low, before.high)
    return Loosened(count.hits, count.samples, "loosen" if moved else "widen", before, after, rule, coverage)
