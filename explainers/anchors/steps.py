"""The steps that the searches record. A precision is always `hits` of `samples`."""

import math
from dataclasses import dataclass
from typing import Literal

from .rule import Condition, Rule


@dataclass(frozen=True)
class Count:
    """`hits` of `samples` got the same answer from the model as the point did."""

    hits: int
    samples: int

    @property
    def precision(self) -> float:
        """NaN when there is no sample."""
        return self.hits / self.samples if self.samples else math.nan


@dataclass(frozen=True)
class Certificate(Count):
    """A test of a rule on samples that played no part in choosing it. Every trace ends with one."""

    rule: Rule
    #: The exact binomial lower bound; the precision itself when `exact`.
    lower: float
    #: This attempt's share of δ.
    delta: float
    #: Whether `lower` reaches τ.
    passed: bool
    #: The distribution is finite and all of it was counted, so there is nothing statistical to certify.
    exact: bool


@dataclass(frozen=True)
class Candidate:
    """A node of the beam's tree. Later steps name it by `id`; a root has no parent."""

    id: int
    parent: int | None
    rule: Rule
    #: The condition that it adds to its parent, or tightens.
    added: Condition | None
    coverage: float


@dataclass(frozen=True)
class Started(Count):
    """A root was measured: the empty rule (its precision is the base rate), or where a retry starts."""

    root: Candidate
    #: The precision that the search aims at, a margin above τ.
    goal: float


@dataclass(frozen=True)
class Proposed:
    """Each kept rule was extended by one condition."""

    depth: int
    candidates: tuple[Candidate, ...]
    #: The ids dropped at once, as they cover no more than an anchor already found.
    too_narrow: tuple[int, ...]


@dataclass(frozen=True)
class Combined(Proposed):
    """The best-screened conditions were also tried together: each candidate adds one to the one before."""


@dataclass(frozen=True)
class Screened:
    """Candidates were tried on samples that their parent got wrong."""

    depth: int
    #: By id: how many of those samples the candidate put right.
    mended: dict[int, Count]
    kept: tuple[int, ...]
    #: By id: how far it moved the model's score towards the point's answer, on average. This ranks them.
    gains: dict[int, float]


@dataclass(frozen=True)
class Arm(Count):
    """What KL-LUCB knows of one candidate."""

    id: int
    lower: float
    upper: float


@dataclass(frozen=True)
class Pulled:
    """One round of KL-LUCB: the `pulled` ids got more samples, which left the intervals in `arms`."""

    depth: int
    round: int
    pulled: tuple[int, ...]
    arms: tuple[Arm, ...]
    #: The contested pair after this round: the weakest of the top B and its strongest challenger.
    #: With no more arms than the beam holds there is no challenger.
    weakest: int
    challenger: int | None
    #: The challenger's upper bound less the weakest's lower one. The race ends when it is at most ε.
    overlap: float


@dataclass(frozen=True)
class Kept:
    """The end of a level: which of the raced candidates stay in the beam, and which reach the goal."""

    depth: int
    kept: dict[int, Count]
    pruned: tuple[int, ...]
    anchors: tuple[int, ...]


@dataclass(frozen=True)
class Loosened(Count):
    """One condition was dropped, had a cut moved out, or took in more categories, which left `rule`."""

    kind: Literal["drop", "loosen", "widen"]
    before: Condition
    #: None when dropped.
    after: Condition | None
    rule: Rule
    coverage: float


@dataclass(frozen=True)
class Stopped:
    """The search ended short of its goal, or before it had finished loosening."""

    reason: Literal["budget", "no candidates"]
