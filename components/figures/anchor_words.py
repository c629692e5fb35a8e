"""An anchor in plain words."""

import math

from ...explainers.anchors import Anchor, Rule, result
from ...explainers.anchors.problem import Outcome
from ...explainers.anchors.steps import Count
from ..story import Text
from ..theme import GOOD, WARNING, class_color


def percent(share: float) -> str:
    """Rounded down, so that a near miss never reads as the target met. `box-rule.mjs` has its twin."""
    if math.isnan(share):
        return "–"
    return "<0.1%" if 0 < share < 0.001 else result.percent(share)


def tally(count: Count, things: str = "samples") -> str:
    if not count.samples:
        return f"No {things} inside"
    return f"{count.hits:,} of the {count.samples:,} {things} inside agree with this point"


def conclusion(outcome: Outcome) -> list[str | tuple[str, str]]:
    color = class_color(outcome.target.index) if outcome.band is None else "strong"
    return [" the model says ", (str(outcome), color)]


def rule_sentence(rule: Rule, outcome: Outcome) -> list[str | tuple[str, str]]:
    """ "If … and … then the model says …", for `View.text`."""
    pieces: list[str | tuple[str, str]] = []
    for condition in rule.conditions:
        pieces += [(" and " if pieces else "If ", "strong"), str(condition)]
    return [*pieces, (" then" if pieces else "With no condition,", "strong"), *conclusion(outcome)]


def anchor_sentence(anchor: Anchor) -> Text:
    """The whole result in one sentence, for `View.text`."""
    numbers = (
        f", {percent(anchor.precision)} of the time. That covers {percent(anchor.coverage)} of the rows. "
    )
    return [*rule_sentence(anchor.rule, anchor.outcome), numbers, *verdict(anchor)]


def verdict(anchor: Anchor) -> list[str | tuple[str, str]]:
    """How far the precision can be trusted; shorter than `Anchor.verdict`, as the count is on screen."""
    test, target = anchor.certificate, percent(anchor.settings.threshold)
    if not anchor.count.samples:
        return [("Unknown.", WARNING), " No sample falls inside this rule."]
    if not anchor.reached and not anchor.certified:
        if anchor.search == "own":
            return [("Not an anchor.", WARNING), f" Precision is short of the {target} target."]
        return [("Target missed.", WARNING), f" The search found no rule that is {target} precise."]
    if test.exact:
        return [("✓ Target met.", GOOD), f" This is an exact count of {test.samples:,}, not an estimate."]
    # The precision of the fresh samples is left out: beside the scorecard's, it would read as a rival.
    fresh, sure = f" {test.samples:,} fresh samples", percent(1 - anchor.settings.delta)
    if not anchor.certified:
        return [("Not certified.", WARNING), f"{fresh} vouch for only {percent(test.lower)}, not {target}."]
    return [("✓ Certified.", GOOD), f"{fresh} show that the {target} target is met, with {sure} confidence."]
