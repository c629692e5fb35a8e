"""A LIME explanation in words and bars. A `fit` is its surrogate, or a refit to the same samples."""

from collections.abc import Sequence

import numpy as np

from ...explainers.arrays import Floats, Ints
from ...explainers.formatting import format_number
from ...explainers.lime import LimeExplanation, trust
from ...explainers.lime.surrogate import Z95, Surrogate
from ...explainers.lime.terms import Slope
from ..bars import Bar, Bars, Span
from ..theme import signed_color

Pieces = list[str | tuple[str, str]]


def lime_sentence(result: LimeExplanation) -> Pieces:
    """The strongest effect, or where `caveats` put that in doubt, only what the weights are of."""
    return [f"Weights on {quantity(result)}."] if result.caveats else finding(result, result.surrogate)


def lime_bars(result: LimeExplanation, most: int = 8) -> Bars:
    top = strongest_first(result, result.surrogate)[:most]
    weights, stderr = (np.asarray(each, dtype=float)[top] for each in (result.weights, result.stderr))
    labels = [result.neighbourhood.labels[feature] for feature in top]
    return signed_bars(labels, weights, stderr, weights, doubtful=bool(result.caveats))


def strongest_first(result: LimeExplanation, fit: Surrogate) -> Ints:
    return (-np.abs(fit.weights * result.neighbourhood.per_step)).argsort(kind="stable")


def quantity(result: LimeExplanation) -> str:
    """What the surrogate imitates."""
    if result.settings.hard_labels:
        return f"the chance that the model says {result.target.label}"
    return str(result.target)


def threshold(result: LimeExplanation) -> float | None:
    """The surrogate's value that divides the class from the rest; None for regression."""
    if result.target.label is None:
        return None
    return 0.0 if result.target.unit == "score" and not result.settings.hard_labels else 0.5


def answer_text(result: LimeExplanation, value: float) -> str:
    """With digits enough to show how the answers vary among the samples."""
    variation = result.neighbourhood.variation
    if threshold(result):
        return format_number(value, 2, scale=min(variation, 0.5) or 0.5)
    return format_number(value, 3, scale=variation) if variation else format_number(value, 6)


def finding(result: LimeExplanation, fit: Surrogate) -> Pieces:
    near, feature = result.neighbourhood, strongest_first(result, fit)[0]
    term, weight = near.terms[feature], float(fit.weights[feature] * near.per_step[feature])
    name, effect = (term.label, "strong"), ("raises" if weight > 0 else "lowers", signed_color(weight))
    size = f" {quantity(result)} by {format_number(abs(weight), 2)}"
    if isinstance(term, Slope):
        more, step = (
            "a later" if term.is_date else "more",
            "standard deviation" if term.is_sd else term.step_text,
        )
        return [f"Near this point, {more} ", name, " ", effect, f"{size} per {step}."]
    return ["Having ", name, " ", effect, f"{size}, on average."]


def tie(result: LimeExplanation, fit: Surrogate) -> str:
    """The highest tie among the first three places, if there is one."""
    per_step = result.neighbourhood.per_step
    ranks = trust.ranks(fit.weights * per_step, fit.stderr * per_step).tolist()
    order = [feature for feature in strongest_first(result, fit).tolist() if fit.weights[feature]]
    names = list(result.point)
    for rank, place in enumerate(["first", "second", "third"], start=1):
        tied = [names[feature] for feature in order if ranks[feature] == rank]
        if len(tied) > 2:
            return f"Tied for {place} place: {tied[0]} and {len(tied) - 1} others."
        if len(tied) > 1:
            return f"Tied for {place} place: {tied[0]} and {tied[1]}."
    return ""


def signed_bars(
    labels: Sequence[str],
    weights: Floats,
    stderr: Floats,
    settled: Floats,
    *,
    doubtful: bool = False,
    units: Sequence[str] | None = None,
) -> Bars:
    """The scale also holds `settled`, so that it stays still while the weights move towards those.

    Weights with `units` of their own have digits of their own; others share those of the largest.
    """
    margins, largest = Z95 * stderr, max(map(abs, [*settled.tolist(), *weights.tolist()]))
    rows, ends = [], [-0.1 * largest, 0.1 * largest, *(1.15 * settled).tolist()]
    for at, (label, weight, margin) in enumerate(
        zip(labels, weights.tolist(), margins.tolist(), strict=True)
    ):
        scale, unit = (weight, units[at]) if units else (largest, "")
        text = format_number(weight, 3, scale=scale, signed=True) if weight else "0"
        ends += weight - margin, weight + margin
        rows.append(
            Bar(
                label,
                [Span(0, weight, signed_color(weight))] if weight else [],
                text + unit,
                (weight - margin, weight + margin) if margin else None,
                state="muted" if doubtful or not weight else "",
                hint=f"{label}: {text} ± {format_number(margin, 2)}{unit}" if margin else "",
            )
        )
    return Bars(rows, guides=[0], low=min(ends), high=max(ends), label_share=0.56)
