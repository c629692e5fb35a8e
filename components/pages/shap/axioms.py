"""The four axioms, on two games of three players that the user can edit."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import combinations, permutations
from typing import Any

import numpy as np
from dash import html

from ....explainers.arrays import Floats
from ....explainers.formatting import format_number
from ....explainers.shapley import exact_values, lattice_edges
from ... import controls
from ...bars import Bar, Bars, Span
from ...query import mapping_param
from ...story import Frame, Story, Text
from ...theme import GOOD, WARNING, signed_color
from ...view import View
from ...widgets import action, algorithm_card, bar_list, card, note, sentence, term
from .players import chip_row, lit
from .result import Panel
from .settings import Setup

PLAYERS = "ABC"
#: In the order of a table: player i is in coalition c where bit i of c is set.
COALITIONS = ("∅", "A", "B", "AB", "C", "AC", "BC", "ABC")
BY_SIZE = sorted(range(len(COALITIONS)), key=int.bit_count)
LARGEST_WORTH = 9_999

PARAMS = {"v": mapping_param("game_v", "session"), "w": mapping_param("game_w", "session")}
#: A and B are interchangeable in v, and C adds nothing in w.
DEFAULTS = {"v": (0, 6, 6, 18, 12, 24, 24, 42), "w": (0, 4, 10, 8, 0, 4, 10, 8)}

#: No two players are alike in these, and none is idle.
UNEVEN = {"v": (0, 6, 12, 30, 0, 18, 12, 48), "w": (0, 4, 10, 8, 2, 4, 16, 14)}

PSEUDOCODE = (
    "Take each order in which the players can join",
    "Note what each one adds to v as it joins",
    "φ = a player's average over the orders",
)


@dataclass(frozen=True)
class Demonstration:
    axiom: str
    promise: str
    #: A small table, its heading first.
    rows: Sequence[Sequence[str]]
    verdict: str
    #: Whether the numbers bear the promise out; None where the game does not meet its condition.
    holds: bool | None


def draw(view: View, setup: Setup) -> Panel:
    games = read_games(view)
    v, w = games.values()
    view.story(_story(v))
    view.text("game-sentence", _summary(v))
    panels = [
        _panel(view, each) for each in (_efficiency(v), _null_player(w), _symmetry(v), _linearity(v, w))
    ]
    hint = (
        "Type what each team of players A, B and C earns. Only Shapley's split always meets all four axioms."
    )
    cards = [
        card("Shapley values of game v", sentence(id="game-sentence"), bar_list("game-values")),
        card("What each player adds to v", _orders_table()),
        algorithm_card(),
    ]
    return Panel(hint, _shortcuts(v, w), cards, [_editor(games), html.Div(panels, className="axioms")])


def _shortcuts(v: Floats, w: Floats) -> html.Div:
    def copying(label: str, name: str, table: Floats, source: Callable[[str], str]) -> html.Button:
        worth = {team: table[COALITIONS.index(source(team))] for team in COALITIONS}
        changes = {} if list(worth.values()) == table.tolist() else {PARAMS[name].name: worth}
        return action(label, changes, look="chip")

    return chip_row(
        "Try",
        action(
            "An uneven game",
            {param.name: dict(zip(COALITIONS, UNEVEN[name], strict=True)) for name, param in PARAMS.items()},
            look="chip",
        ),
        copying("Make B like A in v", "v", v, lambda team: team if "A" in team else team.replace("B", "A")),
        copying("Make C idle in w", "w", w, lambda team: team.replace("C", "") or "∅"),
        action("Reset", dict.fromkeys(param.name for param in PARAMS.values()), look="link"),
    )


def read_games(view: View) -> dict[str, Floats]:
    return {name: _read(view, name) for name in PARAMS}


def _read(view: View, name: str) -> Floats:
    param, table = PARAMS[name], np.array(DEFAULTS[name], dtype=float)
    edits = {}
    for coalition, worth in view.query.read(param, {}).items():
        # A field left blank goes back to its default.
        if coalition in COALITIONS and isinstance(worth, int | float) and abs(worth) <= LARGEST_WORTH:
            table[COALITIONS.index(coalition)] = edits[coalition] = round(float(worth), 2)
        elif worth is not None:
            view.query.reject(param, f"must give teams of A, B and C a number within ±{LARGEST_WORTH:,}")
    view.base(param, edits)
    return table


def _editor(games: dict[str, Floats]) -> html.Div:
    cells: list[Any] = [html.Span("Team"), *(html.Span(COALITIONS[number]) for number in BY_SIZE)]
    for name, table in games.items():
        cells.append(html.Span(f"Game {name}"))
        for number in BY_SIZE:
            team = COALITIONS[number]
            limits: dict[str, Any] = {"min": -LARGEST_WORTH, "max": LARGEST_WORTH, "decimalScale": 2}
            label = controls.named(f"{name}({team})")
            cells.append(controls.number(PARAMS[name], None, table[number], team, **limits, **label))
    return html.Div(cells, className="game")


def _number(value: float) -> str:
    return format_number(round(float(value), 2), 7)


def _gains(table: Floats, player: int, without: int | None = None) -> dict[str, float]:
    """What a player adds to each team that lacks it, and lacks `without` too."""
    return {
        "".join(PLAYERS[each] for each in edge.coalition) or "∅": round(edge.contribution, 9)
        for edge in lattice_edges(table)
        if edge.player == player and without not in edge.coalition
    }


def _panel(view: View, shown: Demonstration) -> html.Div:
    """Its numbers are text, so that an edit does not rebuild the fields beside it."""
    key = shown.axiom.lower().replace(" ", "-")
    rows = []
    for row, cells in enumerate(shown.rows):
        ids = [f"{key}-{row}-{column}" for column in range(len(cells))]
        rows.append(html.Tr([(html.Td if row else html.Th)(id=each) for each in ids]))
        for each, text in zip(ids, cells, strict=True):
            view.text(each, text)
    mark = ("✓", GOOD) if shown.holds else ("✗", WARNING)
    view.text(
        f"{key}-verdict", shown.verdict if shown.holds is None else [(f"{mark[0]} {shown.verdict}", mark[1])]
    )
    table = html.Table([html.Thead(rows[0]), html.Tbody(rows[1:])], className="table numbers")
    verdict = html.P(id=f"{key}-verdict", className="verdict")
    return html.Div([html.H2(shown.axiom), note(shown.promise), table, verdict], className="axiom", id=key)


def _efficiency(v: Floats) -> Demonstration:
    values, gain = exact_values(v), v[-1] - v[0]
    rows = [["In v", *PLAYERS, "Sum"], ["φ", *map(_number, [*values, values.sum()])]]
    verdict = f"v(ABC) − v(∅) = {_number(gain)}: nothing is left over"
    promise = "The values add up to what the whole team gains."
    return Demonstration("Efficiency", promise, rows, verdict, bool(np.isclose(values.sum(), gain)))


def _symmetry(v: Floats) -> Demonstration:
    twins = [(i, j) for i, j in combinations(range(len(PLAYERS)), 2) if _gains(v, i, j) == _gains(v, j, i)]
    (i, j), values = twins[0] if twins else (0, 1), exact_values(v)
    rows = [["In v, adds to", *_gains(v, i, j), "φ"]] + [
        [PLAYERS[one], *map(_number, [*_gains(v, one, other).values(), values[one]])]
        for one, other in [(i, j), (j, i)]
    ]
    promise = "Players who always add the same get the same."
    if not twins:
        return Demonstration("Symmetry", promise, rows, "No two are alike, so nothing is promised", None)
    verdict = f"{PLAYERS[i]} and {PLAYERS[j]} are alike, and each gets {_number(values[i])}"
    return Demonstration("Symmetry", promise, rows, verdict, bool(np.isclose(values[i], values[j])))


def _null_player(w: Floats) -> Demonstration:
    idle = [player for player in range(len(PLAYERS)) if not any(_gains(w, player).values())]
    player = idle[-1] if idle else 2
    value, gains = exact_values(w)[player], _gains(w, player)
    rows = [["In w, adds to", *gains, "φ"], [PLAYERS[player], *map(_number, [*gains.values(), value])]]
    promise = "A player who never adds anything gets nothing."
    if not idle:
        return Demonstration("Null player", promise, rows, "No one is idle, so nothing is promised", None)
    verdict = f"{PLAYERS[player]} is idle, and gets {_number(value)}"
    return Demonstration("Null player", promise, rows, verdict, bool(np.isclose(value, 0)))


def _linearity(v: Floats, w: Floats) -> Demonstration:
    values = {"v": exact_values(v), "w": exact_values(w), "v + w": exact_values(v + w)}
    rows = [["φ in game", *PLAYERS], *([name, *map(_number, each)] for name, each in values.items())]
    holds = bool(np.allclose(values["v"] + values["w"], values["v + w"]))
    promise = "Play two games as one, and the values add up too."
    return Demonstration("Linearity", promise, rows, "The last row is the sum of the other two", holds)


def _summary(v: Floats) -> str:
    a, b, c = map(_number, exact_values(v))
    return f"Together the three gain {_number(v[-1] - v[0])}. The fair split gives A {a}, B {b} and C {c}."


def _orders_table() -> html.Table:
    order = term(
        "Order", "Each row is one order in which the three can join, with what each adds as it does."
    )
    head = html.Tr([html.Th(order), *map(html.Th, PLAYERS)])
    rows = [
        html.Tr([html.Td(id=f"order-{row}-{column}") for column in range(1 + len(PLAYERS))], className=look)
        for row, look in enumerate(["order"] * 6 + ["total"])
    ]
    return html.Table([html.Thead(head), html.Tbody(rows)], className="table numbers")


def _story(v: Floats) -> Story:
    orders = list(permutations(range(len(PLAYERS))))
    gain = {(edge.player, edge.coalition): edge.contribution for edge in lattice_edges(v)}
    added = np.array(
        [
            [gain[each, tuple(sorted(order[: order.index(each)]))] for each in sorted(order)]
            for order in orders
        ]
    )

    def frame(caption: str, line: int, seen: int, values: Floats, current: int | None) -> Frame:
        texts: dict[str, Text] = {"order-6-0": "Average so far" if seen < len(orders) else "Average, φ"}
        for row, order in enumerate(orders):
            texts[f"order-{row}-0"] = lit(" → ".join(PLAYERS[each] for each in order), row == current)
        for row, column in np.ndindex(added.shape):
            texts[f"order-{row}-{column + 1}"] = _number(float(added[row, column])) if row < seen else "?"
        texts |= {f"order-6-{column}": _number(value) for column, value in enumerate(values, 1)}
        rows = [
            Bar(name, [Span(0, value, signed_color(value))], _number(value))
            for name, value in zip(PLAYERS, values, strict=True)
        ]
        bars = Bars(rows, [0], min(added.min(), 0), max(added.max(), 0))
        return Frame(caption, line, text=texts, bars={"game-values": bars}, seconds=2.4)

    frames = []
    for row, order in enumerate(orders):
        joins = ", then ".join(f"{PLAYERS[each]} adds {_number(added[row, each])}" for each in order)
        caption = f"In this order {joins}. The bars show the average so far."
        frames.append(frame(caption, 1, row + 1, added[: row + 1].mean(axis=0), row))
    closing = (
        "The averages over all six orders are the Shapley values. Edit any number, and the axioms still hold."
    )
    return Story(PSEUDOCODE, [*frames, frame(closing, 2, len(orders), exact_values(v), None)])
