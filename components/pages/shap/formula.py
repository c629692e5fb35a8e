"""The Shapley formula, in symbols and with a player's own numbers."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

from dash import html

from ....explainers.shapley import Edge
from ...figures.shap_result import Digits, Pieces
from ...theme import ACCENT, signed_color
from .terms import explained

#: With more edges than this, a term shows its contribution and not the two values that make it.
MOST_SPELLED_OUT = 4


def formula_box() -> html.Div:
    """The definition, over a line that the text "formula" fills."""
    fraction = html.Span([html.Span("|S|! (M − |S| − 1)!"), html.Span("M!")], className="fraction")
    parts: list[Any] = [
        html.Span(["φ", html.Sub("i"), " ="]),
        html.Span([html.Span("Σ", className="sigma"), html.Sub("S without i")]),
        html.Span([fraction, explained("weight")], className="named"),
        html.Span("×"),
        html.Span([html.Span("( v(S ∪ {i}) − v(S) )"), explained("contribution")], className="named"),
    ]
    return html.Div([html.Div(parts, className="definition"), html.P(id="formula")], className="formula")


def fraction(weight: float) -> str:
    """Every weight is one over a whole number."""
    ways = 1 / weight
    return "1" if weight == 1 else f"1/{ways:,.0f}" if ways < 1e9 else f"1/({ways:.2g})"


def filled(name: str, edges: Sequence[Edge], digits: Digits, value: float, upto: int | None = None) -> Pieces:
    """One player's sum. With `upto`, only so many terms are known yet, and the last of them is lit."""
    pieces: Pieces = [(f"φ({name})", "strong"), " = "]
    spelled = len(edges) <= MOST_SPELLED_OUT
    numbered = list(enumerate(edges, 1))
    for _, alike in groupby(numbered, key=lambda each: each[0] if spelled else len(each[1].coalition)):
        terms = list(alike)
        pieces += [" + "] * (terms[0][0] > 1) + [f"{fraction(terms[0][1].weight)}\u00a0×\u00a0("]
        for number, edge in terms:
            text = digits.difference(edge.after, edge.before) if spelled else digits.signed(edge.contribution)
            pieces += [" "] * (number > terms[0][0])
            pieces.append(
                "?" if upto is not None and number > upto else (text, ACCENT) if number == upto else text
            )
        pieces.append(")")
    return pieces if upto is not None else [*pieces, " =\u00a0", (digits.signed(value), signed_color(value))]
