"""The cards of the results column. Their numbers are text that a frame or a drag replaces."""

from typing import Any

from dash import html

from ....explainers.anchors import DISTRIBUTIONS, Anchor
from ...widgets import algorithm_card, bar_list, card, note, sentence, stat, stats, surface, term
from .board import Board
from .terms import explained

#: About how many characters of a rule fit on a line.
LINE_LENGTH = 44
HOVER = html.Span("hover or click a dot", className="invitation")


def scorecard(board: Board, found: Anchor) -> list[Any]:
    """It keeps room for the rule that the search `found`, so that nothing jumps as that rule grows."""

    def minor(label: Any, element_id: str, kind: str = "") -> html.Div:
        return html.Div([html.Div(label), html.Strong(id=element_id, className=kind)])

    coverage = stat(term("Coverage"), "coverage")
    if board.is_forced:
        forced = stat(
            [html.Span([term("Precision"), ", ", explained("forced")])], "precision-forced", needs_model=True
        )
        numbers = stats(forced, stat(html.Span(["on ", explained("real rows")]), "precision"), coverage)
    else:
        label = html.Span(
            [term("Precision"), ", ", explained(DISTRIBUTIONS[board.distribution], "samples come from")]
        )
        numbers = stats(stat(label, "precision"), coverage)
    minors = [
        minor(explained("Held-out precision", "held-out"), "held-out") if board.pools[1] else None,
        minor(explained("Sample coverage"), "sample-coverage"),
        minor(explained("Area"), "area", "needs-model"),
    ]
    lines = (
        1 + len(f"Where {found.rule}, the model says {found.outcome} for 99.9% of the samples") // LINE_LENGTH
    )
    return [
        numbers,
        note(id="tally"),
        sentence(id="rule-text", style={"--lines": max(lines, 2)}),
        html.P(id="verdict", className="needs-model"),
        html.Div(minors, className="minor"),
    ]


def search_cards(board: Board, search: str) -> list[Any]:
    if search == "beam":
        arms = card(html.Span(id="arms-title"), html.Div(bar_list("arms"), className="arms"))
        if board.stage.is_slice:
            return [arms, algorithm_card()]
        title = term(
            "The tree of rules",
            "Filled: kept. Hollow: pruned. Hover on a dot to see its box; click to take it.",
        )
        return [arms, _chart_card(title, "trade-off", HOVER), algorithm_card()]
    title = term(
        "Precision against coverage",
        "A dot for each box, or for a fair sample of them. Those on the line are the Pareto front, which no "
        "other box beats on both counts. The large one is the box on the stage.",
    )
    chart = _chart_card(title, "trade-off", HOVER)
    return [*[_walls_card(board)] * (search == "bandit"), chart, algorithm_card()]


def detail_cards(board: Board, search: str) -> list[Any]:
    if search == "bandit":
        title = html.Span([explained("Reward"), " of every push"])
        return [_walls_card(board), _chart_card(title, "history", "a column a game"), algorithm_card()]
    about = note(
        "Each rule adds a condition to the one that it hangs from. Green: precise enough. Struck: pruned."
    )
    return [card("The beam as a tree", about, html.Div(bar_list("tree"), className="tree"))]


def _walls_card(board: Board) -> html.Section:
    bonus = [" + ", explained("bonus")] * (board.options.policy == "ucb")
    return card(_heading("Which wall next?", ["mean ", explained("reward"), *bonus]), bar_list("arms"))


def _chart_card(title: Any, element_id: str, aside: Any) -> html.Section:
    return card(_heading(title, [aside]), surface(element_id, label="A chart of the search"))


def _heading(title: Any, aside: list[Any]) -> html.Span:
    return html.Span([html.Span(title), html.Span(aside, className="note")], className="heading")
