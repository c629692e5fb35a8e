"""The paper's distribution: a training row, with each value that breaks the rule redrawn from its column."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..blackbox import BATCH_VALUES
from .pools import Pool, label
from .problem import Problem
from .rule import Condition, Rule
from .sampler import FreshStreams
from .steps import Count

UNKNOWN = -1


@dataclass(frozen=True)
class ForcedSamples:
    rule: Rule
    #: The training row that each sample starts from.
    origins: Ints
    #: The values of the rule's features, by column.
    values: dict[int, Floats]
    #: Samples with one id are the same row, and share one verdict. Ids up to `rows` are the training rows.
    ids: Ints

    def __getitem__(self, chosen: slice | Ints) -> "ForcedSamples":
        values = {index: column[chosen] for index, column in self.values.items()}
        return ForcedSamples(self.rule, self.origins[chosen], values, self.ids[chosen])


class ForcedSampler:
    finite = False

    def __init__(self, problem: Problem, rng: np.random.Generator) -> None:
        self._problem = problem
        self._rng = rng
        self._verdicts = np.full(problem.rows, UNKNOWN, dtype=np.int8)
        self._next_id = problem.rows
        self._fresh = FreshStreams(problem.seed)
        #: The samples of the latest test.
        self.tested: Pool | None = None
        self._complying: dict[Condition, Floats] = {}

    def supports(self, rule: Rule) -> bool:
        return True

    def draw(self, rule: Rule, count: int) -> ForcedSamples:
        origins = self._rng.integers(self._problem.rows, size=count)
        return self.adapt(ForcedSamples(Rule(), origins, {}, origins), rule)

    def adapt(self, samples: ForcedSamples, rule: Rule) -> ForcedSamples:
        problem, values = self._problem, dict(samples.values)
        changed = np.zeros(len(samples.ids), dtype=bool)
        differing = set(rule.conditions) ^ set(samples.rule.conditions)
        for name in sorted({condition.feature for condition in differing}):
            index, new = problem.position[name], rule.on(name)
            original = problem.columns[index][samples.origins]
            complying = self._values_passing(new)
            redrawn = complying[(self._rng.random(len(original)) * len(complying)).astype(np.intp)]
            current = values.get(index, original)
            if index in values:
                # Where both rules allow both values, one is as likely as the other: keep the known one.
                either = problem.passes(new, current) & problem.passes(samples.rule.on(name), redrawn)
                redrawn = np.where(either, current, redrawn)
            values[index] = np.where(problem.passes(new, original), original, redrawn)
            changed |= values[index].view(np.int64) != current.view(np.int64)  # As bits, NaN equals NaN.
        ids = np.where(changed, np.arange(self._next_id, self._next_id + len(changed)), samples.ids)
        self._next_id += len(changed)
        return ForcedSamples(rule, samples.origins, values, ids)

    def agree(self, batches: Sequence[ForcedSamples]) -> list[Bools]:
        if self._next_id > len(self._verdicts):
            more = np.full(2 * self._next_id - len(self._verdicts), UNKNOWN, dtype=np.int8)
            self._verdicts = np.concatenate([self._verdicts, more])
        ids = np.concatenate([batch.ids for batch in batches])
        unknown = np.flatnonzero(self._verdicts[ids] == UNKNOWN)
        asked = unknown[np.unique(ids[unknown], return_index=True)[1]]
        self._verdicts[ids[asked]] = self._problem.outcome.met_by(
            self._ask(self._problem.answers, batches, asked)
        )
        return np.split(self._verdicts[ids] == 1, _starts(batches)[1:-1])

    def leanings(self, batches: Sequence[ForcedSamples]) -> list[Floats]:
        ids = np.concatenate([batch.ids for batch in batches])
        _, asked, copies = np.unique(ids, return_index=True, return_inverse=True)
        return np.split(self._ask(self._problem.leanings, batches, asked)[copies], _starts(batches)[1:-1])

    def test(self, rule: Rule, count: int) -> Count:
        other = ForcedSampler(self._problem, self._fresh[rule])
        self.tested = label(self._problem, other.codes(other.draw(rule, count)), "The certificate")
        return self.tested.count()

    def codes(self, samples: ForcedSamples) -> Floats:
        codes = self._problem.run.reference[samples.origins]
        for index, column in samples.values.items():
            codes[:, index] = column
        return codes

    def _ask(self, model: Callable[[Floats], Any], batches: Sequence[ForcedSamples], asked: Ints) -> Floats:
        """The model on some positions in the batches laid end to end, building a few rows at a time."""
        self._problem.budget.require(len(asked))
        order, answers, starts = np.argsort(asked), np.empty(len(asked)), _starts(batches)
        step = max(1, BATCH_VALUES // len(self._problem.point))
        for chunk in (order[start : start + step] for start in range(0, len(asked), step)):
            rows = asked[chunk]
            parts = zip(batches, starts, pairwise(rows.searchsorted(starts)), strict=False)
            codes = [self.codes(batch[rows[a:b] - start]) for batch, start, (a, b) in parts if a < b]
            answers[chunk] = model(np.concatenate(codes))
        return answers

    def _values_passing(self, condition: Condition) -> Floats:
        """The column's complying values; the point's own, if it has none."""
        if (values := self._complying.get(condition)) is None:
            index = self._problem.position[condition.feature]
            column = self._problem.sorted[index]
            if condition.categories is None and not condition.missing:
                bounds = condition.codes(self._problem.schema.features[index])
                # A view: a wide table has thousands of these.
                values = column[slice(*column.searchsorted(bounds, "right"))]
            else:
                values = column[self._problem.passes(condition, column)]
            values = self._complying[condition] = values if len(values) else self._problem.point[[index]]
        return values


def _starts(batches: Sequence[ForcedSamples]) -> Ints:
    return np.cumsum([0, *(len(batch.ids) for batch in batches)])
