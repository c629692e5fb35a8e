"""Spend a rule's spare precision on coverage: drop conditions, move cuts out, widen sets of categories."""

import math
from collections.abc import Iterator

from .rule import Condition, Rule
from .sampler import Sampler, Samples, Vocabulary
from .steps import Loosened

ROUNDS = 3
#: Being one condition shorter is worth as much as this gain in log coverage.
BREVITY = 0.1
#: A smaller gain in log coverage is not worth a less tidy rule.
LEAST_GAIN = 0.01


def loosen(
    sampler: Sampler, vocabulary: Vocabulary, rule: Rule, samples: Samples, goal: float
) -> Iterator[Loosened]:
    """Yield ever wider rules whose precision on `samples`, adapted to each, still reaches `goal`.

    A round takes two calls to the model: one prices every single move, and one checks a chain of the best.
    """
    (agrees,) = sampler.agree([samples])
    hits, size = int(agrees.sum()), len(agrees)
    for _ in range(ROUNDS):
        moves = [
            move
            for condition in rule.conditions
            for move in (Condition(condition.feature, missing=True), *vocabulary.looser(condition))
            if _worth(vocabulary, rule.where(move)) - _worth(vocabulary, rule) >= LEAST_GAIN
        ]
        if not moves:
            return
        verdicts = sampler.agree([sampler.adapt(samples, rule.where(move)) for move in moves])
        costs = {move: hits - int(each.sum()) for move, each in zip(moves, verdicts, strict=True)}
        chain = list(_plan(vocabulary, rule, costs, spare=hits - goal * size))
        if not chain:
            return
        adapted = [samples]
        for _, wider in chain:
            adapted.append(sampler.adapt(adapted[-1], wider))
        totals = [int(each.sum()) for each in sampler.agree(adapted[1:])]
        taken = max((index + 1 for index, total in enumerate(totals) if total >= goal * size), default=0)
        for (feature, wider), hits in zip(chain[:taken], totals, strict=False):
            yield _step(rule.on(feature), wider, hits, size, vocabulary.coverage(wider))
            rule = wider
        samples = adapted[taken]


def _worth(vocabulary: Vocabulary, rule: Rule) -> float:
    return math.log(vocabulary.width(rule)) - BREVITY * len(rule.conditions)


def _plan(
    vocabulary: Vocabulary, rule: Rule, costs: dict[Condition, int], spare: float
) -> Iterator[tuple[str, Rule]]:
    """Take moves by gain per hit lost until `spare` is spent, as if their costs added up."""
    paid: dict[Condition, int] = {}
    while True:
        worth, options = _worth(vocabulary, rule), []
        for move, cost in costs.items():
            # A move that goes on from an earlier one costs only the difference.
            earlier = [price for taken, price in paid.items() if _extends(move, taken)]
            extra = max(cost - max(earlier, default=0), 0)
            wider = rule.where(rule.on(move.feature).union(move))
            if extra <= spare and (gain := _worth(vocabulary, wider) - worth) >= LEAST_GAIN:
                options.append((gain / (extra + 1), extra, move, wider))
        if not options:
            return
        _, extra, move, rule = max(options, key=lambda option: option[0])
        spare -= extra
        paid[move] = max(costs[move], 0)
        yield move.feature, rule


def _extends(move: Condition, other: Condition) -> bool:
    return move.feature == other.feature and move.union(other) == move


def _step(before: Condition, rule: Rule, hits: int, samples: int, coverage: float) -> Loosened:
    after = rule.on(before.feature)
    if after not in rule.conditions:
        return Loosened(hits, samples, "drop", before, None, rule, coverage)
    moved = (after.low, after.high) != (before.low, before.high)
    return Loosened(hits, samples, "loosen" if moved else "widen", before, after, rule, coverage)
