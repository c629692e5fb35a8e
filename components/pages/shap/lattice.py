"""From v to φ on the lattice of all coalitions."""

import json
from collections.abc import Sequence
from string import ascii_uppercase
from typing import Any

from dash import html

from ....explainers.shapley import Edge, ShapleyValues, lattice_edges
from ...figures.shap_lattice import HEAD, Lattice, Members, blank_square, joined, position
from ...figures.shap_result import Digits
from ...marks import Label, Line
from ...story import Frame, Story, Text
from ...theme import ACCENT, FAINT, MUTED, NEGATIVE, POSITIVE, signed_color
from ...view import View
from ...widgets import algorithm_card, attributes, surface
from . import ordering
from .formula import filled, formula_box, fraction
from .players import as_param, follow_chips, lit, read_player, set_name
from .published import published_card
from .result import TAB, Panel, result_card
from .settings import Setup, explain

MOST_PLAYERS = 5
#: Up to this many players there is room to label every edge, and not only those of the one followed.
MOST_LABELLED = 3

PSEUDOCODE = (
    "Find v(S) for every coalition S",
    "Follow each edge on which the feature joins",
    "Weigh its contribution by how often it occurs",
    "φ = the sum over those edges",
)


def draw(view: View, setup: Setup) -> Panel:
    result = explain(setup)
    followed = read_player(view, result)
    if result.table is None or len(result.values) > MOST_PLAYERS:
        return ordering.draw(view, setup, followed)
    names, digits = list(result.values.index), Digits.of(result)
    lattice, edges = Lattice.of(len(names)), lattice_edges(result.table)
    own = [edge for edge in edges if names[edge.player] == followed]
    _draw_edges(view, lattice, edges, own)

    fits = len(", ".join(names)) <= 12 and len(names) <= MOST_LABELLED
    symbols = dict(zip(names, names if fits else ascii_uppercase, strict=False))
    node_names = {
        members: (", " if fits else "").join(symbols[names[each]] for each in members) or "∅"
        for members in lattice.centres
    }
    if len(names) > MOST_LABELLED:
        node_names[tuple(range(len(names)))] = "all"
    view.story(_story(result, followed, lattice, own, node_names))
    worth = {edge.coalition: edge.before for edge in edges} | {joined(edge): edge.after for edge in edges}
    nodes: list[Any] = [
        _node(result, lattice, members, digits.plain(worth[members])) for members in lattice.centres
    ]
    labelled = edges if len(names) <= MOST_LABELLED else own
    nodes += [_contribution(result, lattice, edge, edge in own) for edge in labelled]
    drawing = html.Div(
        [surface("lattice", label="Coalitions, joined by an edge wherever one feature is added"), *nodes],
        className="lattice" + " crowded" * (len(names) > MOST_LABELLED),
    )
    hint = "Each box is a coalition with its v(S): click it to see why. Along an edge, one feature joins."
    cards = [result_card(view, result), published_card(setup, result), algorithm_card()]
    return Panel(hint, follow_chips(result, followed, symbols), cards, [drawing, formula_box()])


def _node_id(members: Members) -> str:
    return "node-" + "".join(map(str, members))


def _node(result: ShapleyValues, lattice: Lattice, members: Members, worth: str) -> html.Button:
    names = [result.values.index[each] for each in members]
    link = json.dumps({TAB.name: None, **as_param(names)})
    return html.Button(
        [html.Span(id=_node_id(members)), html.B(worth)],
        className="node",
        style=lattice.node_style(members),
        **attributes(data_set=link, data_tip=f"v({{{', '.join(names)}}}) = {worth}"),
    )


def _contribution(result: ShapleyValues, lattice: Lattice, edge: Edge, followed: bool) -> html.Span:
    names, digits = result.values.index, Digits.of(result)
    # Of three players' edges, two cross at their middles.
    x, y = lattice.along(edge, 0.75 if len(names) == 3 and len(edge.coalition) == 1 else 0.5)
    color = signed_color(edge.contribution) if followed else MUTED
    tip = f"{_joining(result, edge)} Weight {fraction(edge.weight)}."
    style = {**position(x, y), "color": color}
    return html.Span(
        digits.signed(edge.contribution), className="gain", style=style, **attributes(data_tip=tip)
    )


def _joining(result: ShapleyValues, edge: Edge) -> str:
    names, digits = result.values.index, Digits.of(result)
    others = set_name(result, [names[each] for each in edge.coalition])
    moved = f"{digits.plain(edge.before)} to {digits.plain(edge.after)}"
    return f"{names[edge.player]} joins {others}: v goes from {moved}, by {digits.signed(edge.contribution)}."


def _draw_edges(view: View, lattice: Lattice, edges: list[Edge], own: list[Edge]) -> None:
    view.figure("lattice", blank_square())
    view.mark("edges", Line(**lattice.segments(edges), width=1, color=FAINT, alpha=0.7), "lattice")
    for color in (POSITIVE, NEGATIVE):
        alike = [edge for edge in own if signed_color(edge.contribution) == color]
        view.mark(f"edges-{color}", Line(**lattice.segments(alike), color=color, z=2), "lattice")
    view.mark("edge-lit", Line(**lattice.segments(own[:1]), width=9, color=ACCENT, alpha=0), "lattice")
    for size, weight in {len(edge.coalition): edge.weight for edge in own}.items():
        x = lattice.node_width / 2 + (size + 0.5) * lattice.pitch
        label = Label(x, 1 - HEAD / 2, f"weight {fraction(weight)}", align="center", color=MUTED)
        view.mark(f"weight-{size}", label, "lattice")


def _story(
    result: ShapleyValues, name: str, lattice: Lattice, own: Sequence[Edge], node_names: dict[Members, str]
) -> Story:
    digits, value = Digits.of(result), float(result.values[name])

    def texts(upto: int | None, *ends: Members) -> dict[str, Text]:
        nodes = {_node_id(members): lit(text, members in ends) for members, text in node_names.items()}
        return {**nodes, "formula": filled(name, own, digits, value, upto)}

    opening = f"Each of the {len(node_names)} coalitions has its v(S). {name} is missing from {len(own)}"
    frames = [Frame(f"{opening} of them, and can join {'each' if len(own) > 1 else 'it'}.", 0, text=texts(0))]
    for number, edge in enumerate(own, 1):
        caption = _joining(result, edge)
        weighed = f"{caption} That happens in {fraction(edge.weight)} of all orderings, which is its weight."
        marks: dict[str, Any] = {"edge-lit": {**lattice.segments([edge]), "alpha": 0.3}}
        shown = texts(number, edge.coalition, joined(edge))
        if number == 1 or edge.weight == 1:
            frames.append(Frame(caption, 1, marks=marks, text=shown, seconds=2.4))
        if edge.weight < 1:
            frames.append(Frame(weighed, 2, marks=marks, text=shown, seconds=2.8 if len(own) <= 4 else 1.6))
    closing = f"The weighted contributions add up to {digits.signed(value)}: the Shapley value of {name}."
    return Story(PSEUDOCODE, [*frames, Frame(closing, 3, text=texts(None))])
