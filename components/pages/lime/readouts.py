"""A surrogate in numbers, bars and words."""

import numpy as np

from ....explainers.arrays import Floats, Ints
from ....explainers.features import short_number
from ....explainers.lime import LimeExplanation, trust
from ....explainers.lime.surrogate import Z95, Surrogate
from ....explainers.lime.terms import Slope
from ...bars import Bar, Bars, Span
from ...story import Text
from ...theme import WARNING, signed_color
from .runs import Runs

MOST_BARS = 15


def quantity(result: LimeExplanation) -> str:
    """What the surrogate imitates."""
    if result.settings.hard_labels:
        return f"the chance that the model says {result.target.label}"
    return str(result.target)


def threshold(result: LimeExplanation) -> float | None:
    if result.target.label is None:
        return None
    return 0.0 if result.target.unit == "score" and not result.settings.hard_labels else 0.5


def answer_text(result: LimeExplanation, value: float) -> str:
    return f"{value:.2f}".replace("-", "−") if threshold(result) else short_number(value, 3)


def signed(value: float, largest: float) -> str:
    """With as many decimals as give `largest` three digits, so that a column of them lines up."""
    if not value:
        return "0"
    if not 1e-4 < largest < 1e6:
        return f"{value:+.1e}".replace("-", "−")
    return f"{value:+,.{max(0, 2 - int(np.floor(np.log10(largest))))}f}".replace("-", "−")


def weight_bars(runs: Runs, weights: Floats, stderr: Floats | None = None, *, doubtful: bool = False) -> Bars:
    """On the scale of the result's own weights, unless these need more room."""
    features = runs.order[:MOST_BARS]
    values = (weights * runs.scale)[features]
    margins = np.zeros(len(features)) if stderr is None else Z95 * (stderr * runs.scale)[features]
    settled = np.abs(runs.now.own.weights * runs.scale)[features].max()
    largest = float(max(settled, np.abs(values).max()))
    reach = float(max(1.1 * settled, (np.abs(values) + margins).max())) or 1.0
    rows = []
    for feature, value, margin in zip(features.tolist(), values.tolist(), margins.tolist(), strict=True):
        label, text = runs.near.terms[feature].label, signed(value, largest)
        rows.append(
            Bar(
                label,
                [Span(0, value, signed_color(value))] if value else [],
                text,
                (value - margin, value + margin) if margin else None,
                state="muted" if doubtful or not value else "",
                hint=f"{label}: {text} ± {margin:.2g}" if margin else "",
            )
        )
    return Bars(rows, guides=[0], low=-reach, high=reach, label_share=0.5)


def texts(runs: Runs, fit: Surrogate) -> dict[str, Text]:
    result = runs.result
    surrogate, model = (
        answer_text(result, each) for each in (float(fit.predict(runs.near.origin)), result.model_value)
    )
    fit_text = "< 0" if fit.r2 < 0 else f"{fit.r2:.2f}"
    effective = f"{fit.effective_samples:,.0f}"
    caveats = trust.caveats(runs.near, fit)
    return {
        "kernel-value": short_number(fit.width, 3),
        "fit": "–"
        if trust.is_flat(runs.near)
        else [(fit_text, WARNING)]
        if fit.r2 < trust.POOR_FIT
        else fit_text,
        "effective": [(effective, WARNING)] if trust.has_few_samples(fit) else effective,
        "at-point": [
            "At the point the surrogate says ",
            (surrogate, "strong"),
            ", the model ",
            (model, "strong"),
        ],
        "finding": "" if caveats else _finding(runs, fit),
        "caveat": caveats[0] if caveats else "",
        "ties": _ties(runs, fit),
    }


def _strongest_first(runs: Runs, fit: Surrogate) -> Ints:
    return np.argsort(-np.abs(fit.weights * runs.near.per_sd), kind="stable")


def _finding(runs: Runs, fit: Surrogate) -> Text:
    feature = _strongest_first(runs, fit)[0]
    term, weight = runs.near.terms[feature], float(fit.weights[feature] * runs.near.per_sd[feature])
    effect = (f"{'raises' if weight > 0 else 'lowers'}", signed_color(weight))
    size = f" {quantity(runs.result)} by {short_number(abs(weight), 2)}"
    if isinstance(term, Slope):
        return [
            "Near this point, more ",
            (term.label, "strong"),
            " ",
            effect,
            f"{size} per standard deviation.",
        ]
    return ["Having ", (term.label, "strong"), " ", effect, f"{size}, on average."]


def _ties(runs: Runs, fit: Surrogate) -> str:
    """The highest tie among the first three places."""
    per_sd = runs.near.per_sd
    order = [feature for feature in _strongest_first(runs, fit) if fit.weights[feature]]
    ranks = trust.ranks(fit.weights * per_sd, fit.stderr * per_sd)
    for rank, place in enumerate(["first", "second", "third"], start=1):
        tied = [runs.result.weights.index[feature] for feature in order if ranks[feature] == rank]
        if len(tied) > 1:
            who = " and ".join(tied) if len(tied) == 2 else f"{len(tied)} features"
            return f"Tied for {place} place: {who}."
    return ""
