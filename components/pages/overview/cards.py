"""A card for each method: its result in words and bars, or why it has none."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from dash import html

from ....explainers.anchors import Anchor
from ....explainers.arrays import Floats
from ....explainers.lime import LimeExplanation
from ....explainers.shapley import ShapleyValues
from ...bars import Bar, Bars, Span
from ...figures.anchor_words import anchor_claim, percent, verdict
from ...figures.lime_result import lime_sentence
from ...figures.shap_result import Digits, sentence_pieces
from ...isolation import get_relative_path
from ...stage import X_FEATURE, Y_FEATURE
from ...subject import DATASET, MODEL, POINT, ROW, SEED
from ...theme import WARNING, signed_color
from ...view import View
from ...widgets import attributes, bar_list, note, term
from .pin import PINNED
from .trio import Results

MOST_BARS = 4
#: A rule's conditions beyond this many characters are only counted, so that all three cards fit.
LONGEST_RULE = 110
#: All that a card's link takes along. A setting left from an earlier visit would open another result.
_KEPT = " ".join(param.name for param in (DATASET, MODEL, ROW, POINT, SEED, X_FEATURE, Y_FEATURE, PINNED))


def method_cards() -> list[html.Section]:
    return [
        _card("/anchors", "Anchor", "What is enough?", html.P(id="anchor-says"), note(id="anchor-trust")),
        _card("/lime", "LIME", "What would a change do?", html.P(id="lime-says"), bar_list("lime-bars")),
        _card("/shap", "Shapley values", "What set it apart?", html.P(id="shap-says"), bar_list("shap-bars")),
    ]


def _card(path: str, name: str, question: str, *children: Any) -> html.Section:
    link = html.A(
        f"{question} →", href=get_relative_path(path), **attributes(data_page=path, data_only=_KEPT)
    )
    head = html.Div([html.H2(term(name)), link], className="method-head")
    return html.Section([head, *children], className="card method")


def fill_cards(view: View, results: Results, pinned: Results | None) -> None:
    if results.anchor:
        _anchor(view, results.anchor, pinned.anchor if pinned else None)
    if results.lime:
        _lime(view, results.lime, pinned.lime if pinned else None)
    if results.shapley:
        _shapley(view, results.shapley, pinned.shapley if pinned else None)
    for method, error in results.errors.items():
        view.text(f"{method}-says", [(error, WARNING)])


def _anchor(view: View, anchor: Anchor, pinned: Anchor | None) -> None:
    pieces, lengths = anchor_claim(anchor), [len(text) + len(" and ") for text in anchor.rule.texts()]
    said = max(1, int((np.cumsum(lengths) <= LONGEST_RULE).sum()))
    if len(lengths) > said + 1:
        # The claim opens with a keyword and a text for each condition.
        pieces[2 * said + 1 : 2 * len(lengths)] = [f"{len(lengths) - said} more conditions"]
    view.text("anchor-says", [*pieces, "."])
    numbers = f"Precision {percent(anchor.precision)}, coverage {percent(anchor.coverage)}"
    if pinned:
        failed = ", not an anchor" * (not pinned.holds)
        numbers += f" (pinned: {percent(pinned.precision)}, {percent(pinned.coverage)}{failed})"
    view.text("anchor-trust", [f"{numbers}. ", *verdict(anchor)[: 1 if anchor.holds else None]])


def _lime(view: View, lime: LimeExplanation, pinned: LimeExplanation | None) -> None:
    view.text("lime-says", [*lime_sentence(lime), *((f" {each}", WARNING) for each in lime.caveats[:1])])
    others = None
    if pinned:
        # A category's weight is that of being as at the point, so two points' may be of different things.
        alike = pinned.terms.to_numpy() == lime.terms.to_numpy()
        others = np.where(alike, pinned.weights * (lime.steps / pinned.steps).fillna(1), np.nan)
    weights, write = np.asarray(lime.weights), partial(lime.format, signed=True)
    view.bars(
        "lime-bars", _effects(weights, lime.neighbourhood.labels, others, write, doubtful=bool(lime.caveats))
    )


def _shapley(view: View, shapley: ShapleyValues, pinned: ShapleyValues | None) -> None:
    view.text("shap-says", sentence_pieces(shapley))
    others = np.asarray(pinned.values) if pinned else None
    names = shapley.values.index.tolist()
    view.bars("shap-bars", _effects(np.asarray(shapley.values), names, others, Digits.of(shapley).signed))


def _effects(
    values: Floats,
    labels: Sequence[str],
    pinned: Floats | None,
    write: Callable[[float], str],
    *,
    doubtful: bool = False,
) -> Bars:
    others = values * np.nan if pinned is None else pinned
    sizes = np.fmax(np.abs(values), np.abs(others))
    reach = float(sizes.max()) or 1.0
    rows = []
    for at in np.argsort(-sizes, kind="stable")[:MOST_BARS].tolist():
        value, other = float(values[at]), float(others[at])
        hint = "" if np.isnan(other) else f"{labels[at]}; pinned: {write(other)}"
        span = Span(0, value, signed_color(value))
        rows.append(
            Bar(labels[at], [span], write(value), dot=other, state="muted" if doubtful else "", hint=hint)
        )
    return Bars(rows, [0], -reach, reach, label_share=0.5)
