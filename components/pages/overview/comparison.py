"""Where the three methods agree, and why they need not."""

from typing import Any

import numpy as np
import pandas as pd

from ....explainers.lime.surrogate import Z95
from ...figures.shap_result import margins
from ...story import Text
from .trio import Trio

#: A feature this close to the strongest shares the lead.
NEARLY = 0.9


def leaders(effects: "pd.Series[float]", margin: Any) -> list[str]:
    """The strongest features, the strongest first; none if no effect can be told from zero."""
    sizes = np.abs(effects.to_numpy())
    sizes = np.where(sizes > np.asarray(margin) + 1e-12, sizes, 0)
    order = np.argsort(-sizes, kind="stable").tolist()
    return [effects.index[at] for at in order if sizes[at] and sizes[at] >= NEARLY * sizes.max()]


def agreement(trio: Trio) -> Text:
    lime = leaders(trio.lime.weights, Z95 * trio.lime.stderr.to_numpy())
    shapley = leaders(trio.shapley.values, list(margins(trio.shapley).values()))
    held = [condition.feature for condition in trio.anchor.rule.conditions]
    if len(trio.subject.point) == 1:
        return (
            "With one feature there is nothing to rank, and the three questions stand out: how far the "
            "answer holds (anchor), how steeply it changes here (LIME), and how far it is from the average "
            "(Shapley)."
        )
    if not shapley:
        return "This prediction is close to the average, so Shapley values have nothing to share out."
    if not lime:
        return [
            ("They differ. ", "strong"),
            f"The model is flat around this point, so LIME finds no slope. Shapley values compare with the "
            f"whole data, and credit {shapley[0]} with bringing the point here.",
        ]
    shared = next((name for name in shapley if name in lime), None)
    if shared is None:
        kept = [name for name in (lime[0], shapley[0]) if name in held]
        holds = {0: "neither", 1: f"{''.join(kept)} but not the other", 2: "both"}[len(kept)]
        return [
            ("They differ, as they answer different questions. ", "strong"),
            "LIME asks what a change from here would do, and finds ",
            (lime[0], "strong"),
            ". Shapley values ask what set this point apart from the average, and find ",
            (shapley[0], "strong"),
            f". The anchor asks what must stay put, and holds {holds}.",
        ]
    both = f"{shared} has the steepest slope here (LIME) and did most to move the answer from the average"
    if shared in held:
        return [(f"All three point to {shared}. ", "strong"), f"The anchor holds it, and {both} (Shapley)."]
    return [
        (f"LIME and Shapley values point to {shared}. ", "strong"),
        f"The anchor leaves it free, as it asks only what is enough to keep the answer; but {both}.",
    ]
