"""What the tabs share: the card with the Shapley values, and the shape of a tab."""

from dataclasses import dataclass
from typing import Any

from dash import html

from ....explainers.shapley import ShapleyValues
from ...figures.shap_result import accuracy_sentence, sentence_pieces, waterfall
from ...query import text_param
from ...view import View
from ...widgets import bar_list, card, note, sentence, term

TAB = text_param("shap_tab")

#: As many bars as leave room for the other cards.
WATERFALL_STEPS = 6


@dataclass(frozen=True)
class Panel:
    """What a tab puts around the stage."""

    hint: str
    #: A row of controls under the hint.
    tools: Any
    results: list[Any]
    #: Takes the stage's place, unless it is empty.
    cover: list[Any]


def panel_head(title: Any, *beside: Any) -> html.Div:
    return html.Div([html.H2(title), *beside], className="panel-head")


def result_card(view: View, result: ShapleyValues) -> html.Section:
    view.text("shap-sentence", sentence_pieces(result))
    view.bars("waterfall", waterfall(result, WATERFALL_STEPS))
    view.text("shap-accuracy", f"{accuracy_sentence(result)} · {result.model_rows:,} ")
    clipped = None
    if result.clipped_rows:
        limit = f"{result.settings.clip:f}"
        clipped = note(f"{result.clipped_rows:,} probabilities were held {limit} away from 0 or 1.")
    return card(
        term("Shapley values"),
        sentence(id="shap-sentence"),
        bar_list("waterfall"),
        note(html.Span(id="shap-accuracy"), term("model rows")),
        clipped,
    )
