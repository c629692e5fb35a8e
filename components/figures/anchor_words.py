"""An anchor in plain words."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from ...explainers.anchors import Anchor, Condition, Rule
from ...explainers.anchors.problem import Outcome
from ...explainers.anchors.steps import Count
from ...explainers.anchors.verdict import Judged, Piece, Status, claim, percent
from ..bars import Bar
from ..theme import GOOD, WARNING, class_color

__all__ = [
    "anchor_claim",
    "conclusion",
    "percent",
    "rule_sentence",
    "styled",
    "tally",
    "told_apart",
    "verdict",
]

Pieces = list[str | tuple[str, str]]


def tally(count: Count, things: str = "samples") -> str:
    if not count.samples:
        return f"No {things} inside"
    return f"{count.hits:,} of the {count.samples:,} {things} inside agree with this point"


def styled(pieces: Sequence[Piece], answer_color: str) -> Pieces:
    looks = {"keyword": "strong", "answer": answer_color}
    return [text if role == "text" else (text, looks[role]) for text, role in pieces]


def conclusion(outcome: Outcome) -> Pieces:
    return [" the model says ", (str(outcome), _color(outcome))]


def anchor_claim(anchor: Anchor) -> Pieces:
    """`Anchor.claim` for `View.text`, without its full stop."""
    return styled(anchor.pieces, _color(anchor.outcome))


def rule_sentence(rule: Rule, outcome: Outcome, count: Count | None = None, things: str = "") -> Pieces:
    """A rule that has been counted, but not judged."""
    status: Status | None = "counted" if count is None else None
    return styled(claim(rule.texts(), str(outcome), status, count or Count(0, 0), things), _color(outcome))


def verdict(anchor: Judged) -> Pieces:
    """`Anchor.verdict` without the count, which is on screen."""
    headline, reason = anchor.judgement.headline, anchor.judgement.reason
    return [(f"✓ {headline}", GOOD) if anchor.holds else (headline, WARNING), f" {reason}"]


def told_apart(rows: Sequence[Bar], rules: Sequence[Rule], write: Callable[[Condition], str]) -> list[Bar]:
    """Rules that add the same to different parents share a label, so each also says what only it has."""
    told = []
    for row, rule in zip(rows, rules, strict=True):
        alike = [other.conditions for each, other in zip(rows, rules, strict=True) if each.label == row.label]
        own = [write(each) for each in rule.conditions if not all(each in other for other in alike)]
        told.append(replace(row, label=f"{row.label}, after {' and '.join(own)}") if own else row)
    return told


def _color(outcome: Outcome) -> str:
    return class_color(outcome.target.index) if outcome.band is None else "strong"
