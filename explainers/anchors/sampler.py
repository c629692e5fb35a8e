"""All that the beam search knows of the data and the model. A table and an image differ only in these two."""

from collections.abc import Sequence
from typing import Any, Protocol, Self

from ..arrays import Bools, Ints
from .bounds import binomial_lower
from .rule import Condition, Rule
from .steps import Certificate, Count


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


class Vocabulary(Protocol):
    """The conditions that a rule about the point may use."""

    def tighter(self, rule: Rule) -> Sequence[Condition]:
        """Conditions to add to the rule, or to put in place of a looser one."""

    def looser(self, condition: Condition) -> Sequence[Condition]:
        """Conditions that pass more, short of passing anything."""

    def coverage(self, rule: Rule) -> float: ...

    def width(self, rule: Rule) -> float:
        """What loosening maximises: coverage, made positive and strictly rising as a rule loosens."""


def certify(sampler: Sampler, rule: Rule, threshold: float, delta: float, count: int) -> Certificate:
    """Test a rule on fresh samples. One whose precision is under τ passes with probability at most δ."""
    seen = sampler.test(rule, count)
    lower = (
        seen.precision if sampler.finite and seen.samples else binomial_lower(seen.hits, seen.samples, delta)
    )
    return Certificate(seen.hits, seen.samples, rule, lower, delta, lower >= threshold, sampler.finite)


def margin(threshold: float) -> float:
    """How far above τ a search aims. At τ itself, half of its winners would fail the certificate."""
    return min(0.3 * (1 - threshold), 0.03)


def certificate_size(threshold: float, budget: int) -> int:
    """Enough samples to pass a rule with just over half the margin, within a quarter of the budget."""
    needed = 4 * threshold * (1 - threshold) / (0.6 * margin(threshold)) ** 2 if threshold < 1 else 0
    return min(int(min(max(round(needed, -2), 2_000), 50_000)), budget // 4)
