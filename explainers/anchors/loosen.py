"""Spend a rule's spare precision on coverage: drop conditions, move cuts out, widen sets of categories."""

import math
from collections.abc import Iterator

from .rule import Condition, Rule
from .sampler import Sampler, Samples, Vocabulary
from .steps import Loosened

#: The share of the samples on which each round prices its moves. The first only weeds them.
PRICING_SHARES = (0.25, 1, 1, 1, 1, 1)
#: A move that loses this many times the misses that the goal allows is not tried again, nor any beyond it.
RUIN = 1.2
#: A full round that gains less than this in log coverage is the last.
LAST_ROUND_GAIN = 0.15
#: Being one condition shorter is worth as much as this gain in log coverage.
BREVITY = 0.4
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
        some = samples[: math.ceil(share * size)]
        before, *verdicts = sampler.agree([some, *(sampler.adapt(some, rule.where(move)) for move in moves)])
        lost = [int(before.sum() - each.sum()) for each in verdicts]
        costs = {move: each / share for move, each in zip(moves, lost, strict=True)}
        ruinous += [move for move, cost in costs.items() if cost > RUIN * (1 - goal) * size]
        chain = list(_plan(vocabulary, rule, costs, spare=hits - goal * size))
        if not chain and share == 1:
            return
        adapted = [samples]
        for _, wider in chain:
            adapted.append(sampler.adapt(adapted[-1], wider))
        totals = [int(each.sum()) for each in sampler.agree(adapted)[1:]]
        taken = max((index + 1 for index, total in enumerate(totals) if total >= goal * size), default=0)
        for (feature, wider), hits in zip(chain[:taken], totals, strict=False):
            yield _step(rule.on(feature), wider, hits, size, vocabulary.coverage(wider))
            rule = wider
        samples = adapted[taken]
        if share == 1 and taken == len(chain) and _worth(vocabulary, rule) - worth < LAST_ROUND_GAIN:
            return


def _worth(vocabulary: Vocabulary, rule: Rule) -> float:
    return math.log(vocabulary.width(rule)) - BREVITY * len(rule.conditions)


def _plan(
    vocabulary: Vocabulary, rule: Rule, costs: dict[Condition, float], spare: float
) -> Iterator[tuple[str, Rule]]:
    """Take moves by gain per hit lost until `spare` is spent, as if their costs added up."""
    paid: dict[Condition, float] = {}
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
