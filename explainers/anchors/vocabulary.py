"""The conditions that the beam search may put on a table's features. The point meets every one."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from .cuts import cut_between, cut_near, grain
from .problem import Problem
from .rule import Condition, Rule

#: Past the quartiles, a tighter cut keeps these shares of the values between the present one and the point.
TIGHTENINGS = (1 / 2, 1 / 8)
#: A looser cut lets in these multiples of the values that already pass.
LOOSENINGS = (1 / 16, 1 / 8, 1 / 4, 1 / 2, 1, 2, 4, 16)
#: A set of categories is offered only the most frequent of the others.
WIDENINGS = 8


class TableVocabulary:
    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        self._tighter: dict[Condition, list[Condition]] = {}
        self.coverage = problem.coverage

    def width(self, rule: Rule) -> float:
        # A narrow rule may cover no real row. What it would cover of independent columns still ranks it.
        row = 1 / self._problem.rows
        independent = math.prod(max(self._problem.share(each), row / 2) for each in rule.conditions)
        return self.coverage(rule) + row * independent ** (1 / 4)

    def tighter(self, rule: Rule) -> list[Condition]:
        found = []
        for name in self._problem.position:
            current = rule.on(name)
            if current not in self._tighter:
                # One condition for each set of rows, and none that turns no row away.
                by_share = {self._problem.share(each): each for each in self._tightenings(current)}
                by_share.pop(self._problem.share(current), None)
                self._tighter[current] = list(by_share.values())
            found += self._tighter[current]
        return found

    def looser(self, condition: Condition) -> list[Condition]:
        problem, index = self._problem, self._problem.position[condition.feature]
        feature, values = problem.schema.features[index], problem.present(index)
        found = [replace(condition, missing=True)] if len(values) < problem.rows else []
        if condition.categories is None:
            lower, upper = condition.codes(feature)
            start, stop = map(int, values.searchsorted([lower, upper], "right"))
            for step in {math.ceil(factor * max(stop - start, 1)) for factor in LOOSENINGS} | {len(values)}:
                low, high = (self._cut(index, rank, step // 3) for rank in (start - step, stop + step))
                if low >= lower and start > step:
                    # The step ended inside the run of equal values next to the cut: take in all of it.
                    low = self._cut(index, int(values.searchsorted(values[start - 1])), 0)
                found += [Condition.of_codes(feature, min(low, lower), upper, condition.missing)]
                found += [Condition.of_codes(feature, lower, max(high, upper), condition.missing)]
        elif feature.is_categorical:
            counts = np.bincount(values.astype(np.intp))
            others = [feature.categories[code] for code in np.argsort(-counts, kind="stable") if counts[code]]
            others = [each for each in others if each not in condition.categories][:WIDENINGS]
            found += [condition.union(Condition(feature.name, categories=(each,))) for each in others]
        return [each for each in dict.fromkeys(found) if problem.share(condition) < problem.share(each) < 1]

    def _tightenings(self, current: Condition) -> Iterator[Condition]:
        problem, index = self._problem, self._problem.position[current.feature]
        feature, value, values = problem.schema.features[index], problem.point[index], problem.present(index)
        if np.isnan(value):
            yield Condition(feature.name, categories=(), missing=True)
        elif feature.is_categorical:
            yield Condition(feature.name, categories=(feature.value(value),))
        else:
            yield replace(current, missing=False)
            lower, upper = current.codes(feature)
            quartiles = problem.run.memo(("anchor quartiles", index), lambda: self._quartiles(index))
            lows = [cut for cut in quartiles if lower < cut < value]
            highs = [cut for cut in quartiles if value <= cut < upper]
            start, stop = map(int, values.searchsorted([lower, upper], "right"))
            lows = lows or self._cuts_towards(index, int(values.searchsorted(value)), start)
            highs = highs or self._cuts_towards(index, int(values.searchsorted(value, "right")), stop)
            if len(values) and not values[0] <= value <= values[-1]:
                # Past every training value, only a cut in the gap brings samples to the point.
                gap = (values[-1], value) if value > values[-1] else (value, values[0])
                cut = cut_between(float(gap[0]), float(gap[1]), *grain(feature))
                lows, highs = [*lows, cut], [*highs, cut]
            for cut in lows:
                if lower < cut < value:
                    yield Condition.of_codes(feature, cut, upper)
            for cut in highs:
                if value <= cut < upper:
                    yield Condition.of_codes(feature, lower, cut)

    def _quartiles(self, index: int) -> list[float]:
        count = len(self._problem.present(index))
        return sorted({self._cut(index, round(count * share), count // 40) for share in (0.25, 0.5, 0.75)})

    def _cuts_towards(self, index: int, point_rank: int, cut_rank: int) -> list[float]:
        steps = [int((cut_rank - point_rank) * share) for share in TIGHTENINGS]
        cuts = [self._cut(index, point_rank + step, abs(step) // 3) for step in steps]
        ranks = self._problem.present(index).searchsorted(cuts, "right")
        # Runs of equal values can leave every step where the cut already is.
        return cuts if (ranks != cut_rank).any() else [self._cut(index, point_rank, 0)]

    def _cut(self, index: int, rank: int, leeway: int) -> float:
        feature = self._problem.schema.features[index]
        return cut_near(self._problem.present(index), rank, leeway, *grain(feature))
