"""A list of labelled bars on one scale: weights, a waterfall, arms, intervals, a tree of rules.

It is drawn as HTML by `assets/modules/bars.mjs`, so that it can change with every step of a story.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from .theme import ACCENT


@dataclass(frozen=True)
class Span:
    start: float
    end: float
    color: str = ACCENT


@dataclass(frozen=True)
class Bar:
    label: str
    spans: Sequence[Span] = ()
    #: The number at the right, already formatted.
    value: str = ""
    #: An error bar or confidence interval, (low, high).
    whisker: tuple[float, float] | None = None
    dot: float | None = None
    state: Literal["", "lit", "strong", "muted", "struck"] = ""
    indent: int = 0
    #: The tooltip; the label by default.
    hint: str = ""


@dataclass(frozen=True)
class Bars:
    rows: Sequence[Bar]
    #: Vertical lines, such as zero or the target.
    guides: Sequence[float] = ()
    #: The scale's ends; by default whatever holds every span, whisker and guide.
    low: float | None = None
    high: float | None = None
    #: The share of the width that labels may take.
    label_share: float = 0.45
