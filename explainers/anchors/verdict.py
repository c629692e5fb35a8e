"""Whether a rule is an anchor, and the words for that. Print, notebooks and pages all take them from here."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from ..result import INTERNAL
from .settings import Settings
from .steps import Certificate, Count, Stopped

Status = Literal["certified", "counted", "uncertain", "missed", "too few", "too narrow", "unknown"]
#: A stretch of a sentence, and what it is there, so that a page can style it.
Piece = tuple[str, Literal["text", "keyword", "answer"]]

HOLDING = ("certified", "counted")
MISSED = "Target missed."


@dataclass(frozen=True)
class Verdict:
    status: Status
    headline: str
    reason: str

    def __str__(self) -> str:
        return self.reason if self.headline == MISSED else f"{self.headline} {self.reason}"


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Judged:
    """What an anchor of a row and one of an image have alike."""

    status: Status
    judgement: Verdict = field(metadata=INTERNAL)

    @property
    def holds(self) -> bool:
        """Whether this is an anchor: the one test of success."""
        return self.status in HOLDING

    @property
    def pieces(self) -> list[Piece]:
        raise NotImplementedError

    @property
    def verdict(self) -> str:
        raise NotImplementedError

    @property
    def claim(self) -> str:
        """The rule and the model's answer under it, worded as far as the evidence goes."""
        return "".join(text for text, _ in self.pieces) + "."


def judge(
    settings: Settings,
    trace: Sequence[Any],
    count: Count,
    *,
    searched: bool = True,
    fewest: int = 1,
    lone_rows: int | None = None,
) -> Verdict:
    """The verdict on the rule of the certificate that ends `trace`, whose precision is `count`.

    An exact count needs `fewest` samples. `lone_rows` is the number of real rows inside, if that is too few.
    """
    test: Certificate = trace[-1]
    target = f"the {100 * settings.threshold:.10g}% target"
    if not count.samples:
        return Verdict("unknown", "Unknown.", "No sample falls inside this rule.")
    if count.precision < settings.threshold:
        if not searched:
            return Verdict("missed", "Not an anchor.", f"Precision is short of {target}.")
        spent = f" within the budget of {settings.budget:,} model rows" * (Stopped("budget") in trace)
        return Verdict("missed", MISSED, f"No rule was found that reaches {target}{spent}.")
    if test.exact and count.samples < fewest:
        reason = f"A count of {count.samples} says little: an anchor needs {fewest} or more inside."
        return Verdict("too few", "Too few to tell.", reason)
    # The precision of the fresh samples is left out: beside the rule's own, it would read as a rival.
    fresh = f"{test.samples:,} fresh samples"
    if not test.passed:
        reason = f"{fresh} vouch for only {percent(test.lower)}, short of {target}."
        return Verdict("uncertain", "Not certified.", reason)
    if lone_rows is not None:
        covers = "just one real row" if lone_rows else "no real row"
        return Verdict("too narrow", "Too narrow.", f"It covers {covers}: only made-up ones bear it out.")
    if test.exact:
        return Verdict(
            "counted", "Target met.", f"This is an exact count of {test.samples:,}, not an estimate."
        )
    sure = f"{100 * (1 - settings.delta):.10g}% confidence"
    return Verdict("certified", "Certified.", f"{fresh} show that {target} is met, with {sure}.")


def claim(
    conditions: Sequence[str], answer: str, status: Status | None, count: Count, things: str = "samples"
) -> list[Piece]:
    """Only an anchor reads "If … then". Any other rule, or one not yet judged, reads as what was counted."""
    holds = status in HOLDING
    pieces: list[Piece] = []
    for condition in conditions:
        pieces += [(" and " if pieces else "If " if holds else "Where ", "keyword"), (condition, "text")]
    pieces += [(" then" if holds else ",", "keyword")] if pieces else [("With no condition,", "keyword")]
    if not holds and not count.samples:
        return [*pieces, (f" there are no {things} to count", "text")]
    pieces += [(" the model says ", "text"), (answer, "answer")]
    if holds:
        return pieces
    share = (
        f"{count.hits} of {count.samples}" if status == "too few" else f"{percent(count.precision)} of the"
    )
    return [*pieces, (f" for {'only ' * (status == 'missed')}{share} {things}", "text")]


def percent(share: float) -> str:
    """Rounded down, so that a near miss never reads as the target met. `box-rule.mjs` has its twin."""
    if math.isnan(share):
        return "–"
    return "<0.1%" if 0 < share < 0.001 else f"{math.floor(1000 * share + 1e-9) / 10:g}%"
