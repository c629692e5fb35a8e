"""All that the beam search knows of the data and the model. A table and an image differ only in these two."""

import hashlib
from collections.abc import Callable, Sequence
from typing import Any, Protocol, Self

import numpy as np

from ..arrays import Bools, Floats, Ints
from .rule import Condition, Rule
from .steps import Count


class Samples(Protocol):
    """Independent draws under one rule. Only their sampler looks inside."""

    def __getitem__(self, chosen: slice | Ints) -> Self: ...


class Sampler(Protocol):
    """A distribution of inputs under a rule, and the model's verdict on them."""

    #: Whether `test` counts the whole distribution.
    finite: bool

    def draw(self, rule: Rule, count: int) -> Any:
        """New `Samples` under the rule. The model is not asked yet."""

    def adapt(self, samples: Any, rule: Rule) -> Any:
        """`Samples` under a tighter or looser rule, with as few as possible changed.

        They follow that rule's own distribution. The unchanged ones need no second verdict, and make the
        difference between two rules far less noisy than either's precision.
        """

    def agree(self, batches: Sequence[Any]) -> list[Bools]:
        """Which samples get the point's answer, from one call to the model. May raise `BudgetSpent`."""

    def test(self, rule: Rule, count: int) -> Count:
        """The verdicts on up to `count` samples that nothing else has seen."""

    def supports(self, rule: Rule) -> bool:
        """Whether there are enough samples under the rule to judge it."""


class FreshStreams(dict[Rule, np.random.Generator]):
    """A stream for each rule's tests. No search draws from it, so a rule scores alike wherever it is met."""

    def __init__(self, seed: int) -> None:
        self._seed = seed

    def __missing__(self, rule: Rule) -> np.random.Generator:
        digest = hashlib.sha256("\n".join(sorted(map(str, rule.conditions))).encode()).digest()
        return self.setdefault(rule, np.random.default_rng([self._seed, int.from_bytes(digest)]))


#: For each sample, how strongly the model leans to the point's answer: positive if it agrees. One call.
Leanings = Callable[[Sequence[Any]], list[Floats]]


class Vocabulary(Protocol):
    """The conditions that a rule about the point may use."""

    def tighter(self, rule: Rule) -> Sequence[Condition]:
        """Conditions to add to the rule, or to put in place of a looser one."""

    def looser(self, condition: Condition) -> Sequence[Condition]:
        """Conditions that pass more, short of passing anything."""

    def coverage(self, rule: Rule) -> float: ...

    def width(self, rule: Rule) -> float:
        """What loosening maximises: coverage, made positive and strictly rising as a rule loosens."""
