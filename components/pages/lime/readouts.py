"""The numbers, sentences and bars of the results column, for any fit to the view's samples."""

import numpy as np

from ....explainers.arrays import Floats
from ....explainers.formatting import format_number
from ....explainers.lime import trust
from ....explainers.lime.surrogate import Surrogate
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
    return signed_bars([runs.near.terms[feature].label for feature in top], *scaled, doubtful=doubtful)


def texts(runs: Runs, fit: Surrogate) -> dict[str, Text]:
    result, caveats = runs.result, trust.caveats(runs.near, fit)
    surrogate = answer_text(result, float(fit.predict(runs.near.origin))), "strong"
    model = answer_text(result, result.model_value), "strong"
    r2 = "–" if trust.is_flat(runs.near) else "< 0" if fit.r2 < 0 else f"{fit.r2:.2f}"
    return {
        "kernel-value": format_number(fit.width, 3),
        "fit": _flagged(r2, fit.r2 < trust.POOR_FIT),
        "effective": _flagged(f"{fit.effective_samples:,.0f}", trust.has_few_samples(fit)),
        "at-point": ["At the point the surrogate says ", surrogate, ", the model ", model],
        "finding": "" if caveats else finding(result, fit),
        "caveat": caveats[0] if caveats else "",
        "ties": tie(result, fit) or "Whiskers are 95% intervals.",
    }


def _flagged(text: str, worrying: bool) -> Text:
    return [(text, WARNING)] if worrying else text
