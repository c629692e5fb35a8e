"""The numbers, sentences and bars of the results column, for any fit to the view's samples."""

import numpy as np

from ....explainers.arrays import Floats
from ....explainers.formatting import format_number
from ....explainers.lime import trust
from ....explainers.lime.surrogate import Surrogate
from ....explainers.lime.terms import Slope
from ...bars import Bars
from ...figures.lime_result import answer_text, finding, signed_bars, tie
from ...story import Text
from ...theme import WARNING
from .runs import Runs

MOST_BARS = 15


def weight_bars(runs: Runs, weights: Floats, stderr: Floats | None = None, *, doubtful: bool = False) -> Bars:
    top = runs.order[:MOST_BARS]
    errors = np.zeros_like(weights) if stderr is None else stderr
    scaled = ((each * runs.scale)[top] for each in (weights, errors, runs.now.own.weights))
    units = runs.units and [runs.units[feature] for feature in top]
    return signed_bars([runs.labels[feature] for feature in top], *scaled, doubtful=doubtful, units=units)


def texts(runs: Runs, fit: Surrogate) -> dict[str, Text]:
    result, caveats = runs.result, trust.caveats(runs.near, fit)
    surrogate = answer_text(result, float(fit.predict(runs.near.origin))), "strong"
    model = answer_text(result, result.model_value), "strong"
    r2 = "–" if trust.is_flat(runs.near) else "< 0" if fit.r2 < 0 else format_number(fit.r2, 3, scale=1)
    return {
        "kernel-value": format_number(fit.width, 3),
        "fit": _flagged(r2, fit.r2 < trust.POOR_FIT),
        "effective": _flagged(format_number(round(fit.effective_samples)), trust.has_few_samples(fit)),
        "at-point": ["At the point the surrogate says ", surrogate, ", the model ", model],
        "finding": "" if caveats else finding(result, fit),
        "caveat": caveats[0] if caveats else "",
        "ties": _unit_note(runs) + (tie(result, fit) or "Whiskers are 95% intervals."),
    }


def _unit_note(runs: Runs) -> str:
    slopes = [term for term in runs.near.terms if isinstance(term, Slope)]
    count = len(runs.order)
    top = f"Top {MOST_BARS} of {count:,}. " * (count > MOST_BARS)
    if runs.units and slopes:
        return f"{top}Per raw unit of each column. "
    in_sd = [term.is_sd for term in slopes]
    return top + f"Per standard deviation{', or as labelled' * (not all(in_sd))}. " * any(in_sd)


def _flagged(text: str, worrying: bool) -> Text:
    return [(text, WARNING)] if worrying else text
