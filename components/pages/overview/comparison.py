"""Where the three methods agree, and why they need not."""

from typing import Any

import numpy as np
import pandas as pd

from ....explainers.lime import trust
from ....explainers.lime.surrogate import Z95
from ...figures.shap_result import margins
from ...story import Text
from .trio import Results

#: A feature this close to the strongest shares the lead.
NEARLY = 0.9


def leaders(effects: "pd.Series[float]", margin: Any) -> list[str]:
    """The strongest features, the strongest first; none if no effect can be told from zero."""
    sizes = np.abs(effects.to_numpy())
    sizes = np.where(sizes > np.asarray(margin) + 1e-12, sizes, 0)
    order = np.argsort(-sizes, kind="stable").tolist()
    return [effects.index[at] for at in order if sizes[at] and sizes[at] >= NEARLY * sizes.max()]


def agreement(results: Results) -> Text:
    """Only a result that can be believed has a say: not a rule that is no anchor, nor a doubtful line."""
    fit, values = results.lime, results.shapley
    if len(results.subject.point) == 1:
        return (
            "With one feature there is nothing to rank, and the three questions stand out: how far the "
            "answer holds (anchor), how steeply it changes here (LIME), and how far it is from the average "
            "(Shapley)."
        )
    lime = leaders(fit.weights, Z95 * fit.stderr.to_numpy()) if fit and not fit.caveats else []
    shapley = leaders(values.values, list(margins(values).values())) if values else []
    if values and not shapley:
        return "This prediction is close to the average, so Shapley values have nothing to share out."
    if not fit or not values or (fit.caveats and not trust.is_flat(fit.neighbourhood)):
        return _incomplete(results, lime[:1], shapley[:1])
    if not lime:
        return [
            ("They differ. ", "strong"),
            f"The model is flat around this point, so LIME finds no slope. Shapley values compare with the "
            f"whole data, and credit {_named(results, shapley[0])} with bringing the point here.",
        ]
    shared = next((name for name in shapley if name in lime), None)
    if shared is None:
        return [
            ("They differ, as they answer different questions. ", "strong"),
            "LIME asks what a change from here would do, and finds ",
            (_named(results, lime[0]), "strong"),
            ". Shapley values ask what set this point apart from the average, and find ",
            (_named(results, shapley[0]), "strong"),
            f". {_anchor_says(results, [lime[0], shapley[0]])}",
        ]
    name = _named(results, shared)
    strongest = "the largest weight" if np.isnan(fit.steps[shared]) else "the steepest slope"
    both = f"It has {strongest} here (LIME) and did most to move the answer from the average (Shapley). "
    who = "All three" if shared in (_held(results) or ()) else "LIME and Shapley values"
    return [(f"{who} point to {name}. ", "strong"), both, _anchor_says(results, [shared])]


def _incomplete(results: Results, lime: list[str], shapley: list[str]) -> Text:
    doubt = "cannot be trusted here" if results.lime and results.lime.caveats else "has no result here"
    said = [
        f"LIME points to {_named(results, lime[0])}." if lime else f"LIME {doubt}.",
        f"Shapley values point to {_named(results, shapley[0])}."
        if shapley
        else "There are no Shapley values.",
        _anchor_says(results, lime + shapley),
    ]
    return [("Not all can be compared. ", "strong"), " ".join(said)]


def _named(results: Results, feature: str) -> str:
    subject = results.subject
    return (
        f"{feature} being missing" if np.isnan(subject.point[subject.box.schema.index(feature)]) else feature
    )


def _held(results: Results) -> list[str] | None:
    anchor = results.anchor
    return [each.feature for each in anchor.rule.conditions] if anchor and anchor.holds else None


def _anchor_says(results: Results, features: list[str]) -> str:
    """Of the one or two features that the other methods point to."""
    held = _held(results)
    if held is None:
        return "No anchor was found."
    kept = [name for name in features if name in held]
    if len(features) == 2:
        which = ["neither", f"{''.join(kept)} but not the other", "both"][len(kept)]
        return f"The anchor asks what must stay put, and holds {which}."
    if not features:
        return "Only the anchor remains."
    return "The anchor holds it." if kept else "The anchor leaves it free, as it asks only what is enough."
