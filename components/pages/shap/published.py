"""The published worked example on `moons`, to hold the computed numbers against."""

from dash import html

from ....explainers.shapley import ShapleyValues
from ...figures.shap_result import Digits
from ...widgets import card, note
from .settings import Setup

PUBLISHED = {
    "v(∅)": 0.49622315331,
    "v({x1})": 0.29960897746,
    "v({x2})": 0.81710454612,
    "φ(x1)": -0.05289198605,
    "φ(x2)": 0.46460358262,
}


def published_card(setup: Setup, result: ShapleyValues) -> html.Section | None:
    """None unless every choice is the example's."""
    subject, chosen = setup.subject, setup.subject.scenario
    if (
        (chosen.dataset.key, chosen.model_key, subject.row, subject.edits) != ("moons", "svm", 10, ())
        or (result.target.index, setup.scale) != (1, "output")
        or result.background.rows != len(chosen.box.reference)
        or result.table is None
    ):
        return None
    digits, computed = Digits(4), [*result.table[:3], *result.values]
    head = html.Tr([html.Th(), html.Th("Computed here"), html.Th("Published")])
    rows = [
        html.Tr([html.Td(name), html.Td(digits.plain(here)), html.Td(digits.plain(there))])
        for (name, there), here in zip(PUBLISHED.items(), computed, strict=True)
    ]
    return card(
        "The published example",
        html.Table([html.Thead(head), html.Tbody(rows)], className="table numbers", id="published"),
        note("Its SVM was calibrated a little differently."),
    )
