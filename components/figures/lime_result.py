"""A LIME explanation in words and bars. A `fit` is its surrogate, or a refit to the same samples."""

import math
from collections.abc import Sequence

import numpy as np

from ...explainers.arrays import Floats, Ints
from ...explainers.formatting import format_number
from ...explainers.lime import LimeExplanation, trust
from ...explainers.lime.surrogate import Z95, Surrogate
from ...explainers.lime.terms import Slope
from ..bars import Bar, Bars, Span
from ..story import Text
from ..theme import signed_color


def lime_sentence(result: LimeExplanation) -> Text:
    """The strongest effect, or else why it cannot be believed."""
    return result.caveats[0] if result.caveats else finding(result, result.surrogate)


def lime_bars(result: LimeExplanation, most: int = 8) -> Bars:
    top = strongest_first(result, result.surrogate)[:most]
    weights, stderr = (np.asarray(each, dtype=float)[top] for each in (result.weights, result.stderr))
    return signed_bars(list(result.terms.iloc[top]), weights, stderr, weights, doubtful=bool(result.caveats))


def strongest_first(result: LimeExplanation, fit: Surrogate) -> Ints:
    return (-np.abs(fit.weights * result.neighbourhood.per_sd)).argsort(kind="stable")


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
    return (f"{value:z.2f}" if threshold(result) else format_number(value)).replace("-", "−")


def finding(result: LimeExplanation, fit: Surrogate) -> Text:
    near, feature = result.neighbourhood, strongest_first(result, fit)[0]
    term, weight = near.terms[feature], float(fit.weights[feature] * near.per_sd[feature])
    name, effect = (term.label, "strong"), ("raises" if weight > 0 else "lowers", signed_color(weight))
    size = f" {quantity(result)} by {format_number(abs(weight), 2)}"
    if isinstance(term, Slope):
        return ["Near this point, more ", name, " ", effect, f"{size} per standard deviation."]
    return ["Having ", name, " ", effect, f"{size}, on average."]


def tie(result: LimeExplanation, fit: Surrogate) -> str:
    """The highest tie among the first three places, if there is one."""
    per_sd = result.neighbourhood.per_sd
    ranks = trust.ranks(fit.weights * per_sd, fit.stderr * per_sd).tolist()
    order = [feature for feature in strongest_first(result, fit).tolist() if fit.weights[feature]]
    names = list(result.point)
    for rank, place in enumerate(["first", "second", "third"], start=1):
        tied = [names[feature] for feature in order if ranks[feature] == rank]
        if len(tied) > 1:
            return f"Tied for {place} place: {', '.join(tied[:-1])} and {tied[-1]}."
    return ""


def signed_bars(
    labels: Sequence[str], weights: Floats, stderr: Floats, settled: Floats, *, doubtful: bool = False
) -> Bars:
    """The scale also holds `settled`, so that it stays still while the weights move towards those."""
    margins, largest = Z95 * stderr, max(map(abs, [*settled.tolist(), *weights.tolist()]))
    rows, ends = [], [-0.1 * largest, 0.1 * largest, *(1.15 * settled).tolist()]
    for label, weight, margin in zip(labels, weights.tolist(), margins.tolist(), strict=True):
        text = _signed(weight, largest)
        ends += weight - margin, weight + margin
        rows.append(
            Bar(
                label,
                [Span(0, weight, signed_color(weight))] if weight else [],
                text,
                (weight - margin, weight + margin) if margin else None,
                state="muted" if doubtful or not weight else "",
                hint=f"{label}: {text} ± {margin:.2g}" if margin else "",
            )
        )
    return Bars(rows, guides=[0], low=min(ends), high=max(ends), label_share=0.56)


def _signed(value: float, largest: float) -> str:
    """With as many decimals as give `largest` three digits, so that a column of them lines up."""
    if not value:
        return "0"
    if not 1e-4 < largest < 1e6:
        return f"{value:+.1e}".replace("-", "−")
    return f"{value:+,.{max(0, 2 - math.floor(math.log10(largest)))}f}".replace("-", "−")
