"""From v to φ along one ordering, for games whose lattice is too large to draw."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import groupby

import numpy as np
from dash import html

from ....explainers.shapley import Edge, ShapleyValues, along_ordering
from ...figures.shap_result import Digits, Pieces, Step, cascade, player_label
from ...query import whole_param
from ...story import Frame, Story
from ...theme import ACCENT, signed_color
from ...view import View
from ...widgets import action, algorithm_card, bar_list, note
from .formula import formula_box, fraction
from .players import follow_chips, set_name
from .result import Panel, panel_head, result_card
from .settings import Setup, explain
from .terms import explained

LAST_ORDERING = 9_999
ORDERING = whole_param("ordering", 1, LAST_ORDERING, "dataset")

MOST_STEPS = 13

PSEUDOCODE = (
    "Put the features in a random order",
    "Let them join one by one, noting each change in v",
    "φ = a feature's average change over all orders",
)


def draw(view: View, setup: Setup, followed: str) -> Panel:
    result = explain(setup)
    number = view.query.read(ORDERING, 1)
    edges, background = _walk(setup, number)
    view.story(_story(result, edges, followed))
    moves = [
        action("‹", {ORDERING.name: number - 1} if number > 1 else {}, "The ordering before"),
        action("Another ordering ›", {ORDERING.name: number % LAST_ORDERING + 1}),
    ]
    title = [explained("Ordering"), f" {number:,}"]
    sampled = None if background == result.background.name else note(f"Over {background}")
    cover = [
        panel_head(title, sampled, html.Div(moves, className="shortcuts")),
        html.Div(bar_list("walk"), className="walk"),
        formula_box(),
    ]
    hint = "What a feature adds depends on who joined before it. Here is one path through the coalitions."
    return Panel(hint, follow_chips(result, followed), [result_card(view, result), algorithm_card()], cover)


@lru_cache(maxsize=64)
def _walk(setup: Setup, number: int) -> tuple[list[Edge], str]:
    """The edges of a random ordering, and the name of as much of the background as the budget covers."""
    result, seed = explain(setup), setup.subject.seed
    players = len(result.values)
    background = result.background.at_most(max(1, setup.budget // (players + 1)), seed)
    order = np.random.default_rng([seed, number]).permutation(players).tolist()
    return along_ordering(setup.game(background), order), background.name


def _runs(edges: Sequence[Edge], followed: int) -> list[list[Edge]]:
    """The edges in order: the one followed and the largest each alone, and those between them together."""
    alone = {followed}
    runs: list[list[Edge]] = []
    for edge in sorted(edges, key=lambda edge: (edge.player != followed, -abs(edge.contribution))):
        alone.add(edge.player)
        finer = [
            list(run) for _, run in groupby(edges, lambda each: each.player if each.player in alone else -1)
        ]
        if len(finer) > MOST_STEPS:
            break
        runs = finer
    return runs


def _story(result: ShapleyValues, edges: Sequence[Edge], followed: str) -> Story:
    names, digits, base = list(result.values.index), Digits.of(result), edges[0].before
    runs = _runs(edges, names.index(followed))
    labels = [names[run[0].player] if len(run) == 1 else f"{len(run)} others" for run in runs]
    steps = [
        Step(player_label(result, label) if len(run) == 1 else label, run[-1].after - run[0].before)
        for label, run in zip(labels, runs, strict=True)
    ]

    def frame(caption: str, line: int, upto: int | None, formula: Pieces) -> Frame:
        bars = replace(cascade(base, steps, digits, upto), label_share=0.35)
        return Frame(caption, line, bars={"walk": bars}, text={"formula": formula}, seconds=2.0)

    start = (
        f"The {len(names)} features stand in a random order. With none of them, v(∅) = {digits.plain(base)}."
    )
    frames = [frame(start, 0, 0, ["This ordering gives one term of each feature's sum."])]
    for number, (label, run) in enumerate(zip(labels, runs, strict=True), 1):
        before = set_name(result, [names[each] for each in run[0].coalition])
        moved = f"v goes from {digits.plain(run[0].before)} to {digits.plain(run[-1].after)}"
        caption = f"{label} join{'s' * (len(run) == 1)} {before}: {moved}."
        frames.append(frame(caption, 1, number, _term(names[run[-1].player], run[-1], digits)))

    own, value = (
        next(edge for edge in edges if names[edge.player] == followed),
        float(result.values[followed]),
    )
    closing = (
        f"In this ordering {followed} adds {digits.signed(own.contribution)}. Its Shapley value, "
        f"{'about ' * (not result.exact)}{digits.signed(value)}, is the average over all orderings."
    )
    total: Pieces = [f" {'=' if result.exact else '≈'} ", (digits.signed(value), signed_color(value))]
    last = frame(closing, 2, None, [*_term(followed, own, digits), *total])
    place = 1 + next(number for number, run in enumerate(runs) if own in run)
    rows = [
        replace(bar, state="lit") if at == place else bar for at, bar in enumerate(last.bars["walk"].rows)
    ]
    return Story(PSEUDOCODE, [*frames, replace(last, bars={"walk": replace(last.bars["walk"], rows=rows)})])


def _term(name: str, edge: Edge, digits: Digits) -> Pieces:
    term = f"{fraction(edge.weight)} × ({digits.difference(edge.after, edge.before)})"
    return [(f"φ({name})", "strong"), " = … + ", (term, ACCENT), " + …"]
