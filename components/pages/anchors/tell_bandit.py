"""The story of the wall bandit."""

import math
from functools import lru_cache
from typing import Any, Literal

import numpy as np

from ....explainers.anchors import Anchor
from ....explainers.anchors.bandit import PENALTY, Box, GameEnded, GameStarted, Pushed, Wall, WarmedUp
from ...bars import Bar, Bars, Span
from ...figures.anchor_box import box_shape
from ...figures.anchor_charts import reward_chart, undone_height
from ...figures.anchor_words import percent
from ...figures.base import Figure
from ...marks import Dots, Line, Mark
from ...theme import ACCENT, ACCENT_SOFT, FAINT, LINE, WARNING
from .board import Board
from .telling import Telling

PSEUDOCODE = [
    "Start each game from the tightest box",
    "Push the best-scoring wall out by a cut",
    "Undo the push if precision is too low",
    "Keep the box with the best reward",
]
ENDINGS = {
    "rounds": "its rounds are used up",
    "stuck": "no wall can move any further",
    "warm-up": "no box reached the precision floor",
}
#: A round's length: in the first few, which can be read; in the rest of game 1; in later games.
SLOW_ROUNDS, SECONDS = 6, (2.0, 0.2, 0.07)
#: How much of an arm's bar an infinite bonus fills.
UNTRIED = 4.0
#: Q* and Q are each about 1, and a bonus at most about 2.
HIGHEST = 4.0


def tell_bandit(board: Board, anchor: Anchor, panel: str) -> Telling:
    telling = Telling(PSEUDOCODE)
    pushes = [step for step in anchor.trace if isinstance(step, WarmedUp | Pushed)]
    telling.history = _history(pushes, board.options.floor) if panel == "detail" else None
    names: list[str] = []
    done, before = 0, None
    for step in anchor.trace[:-1]:
        marks: dict[str, dict[str, Any]] = {}
        seconds, label = 2.2, f"game {step.game}"
        if isinstance(step, GameStarted):
            names = [_wall_name(board, wall) for wall in step.walls]
            box, line, arms = step.box, 0, _idle_arms(names, step.prior)
            learnt = " Each wall keeps what it earned in earlier games." * (step.game > 1)
            caption = f"Game {step.game} starts from the tightest box around the point.{learnt}"
        elif isinstance(step, WarmedUp):
            box, line, seconds, label = step.box, 0, 0.4, f"{label} · warm-up"
            caption = (
                f"The box has earned nothing yet, so the walls go out in turn, with nothing undone: "
                f"now the {names[step.wall].lower()} one."
            )
        elif isinstance(step, Pushed):
            line, arms = 1 + step.undone, _arms(names, step)
            caption, label = _pushed(board, names[step.wall], step), f"{label} · round {step.round}"
            seconds = SECONDS[0 if step.round <= SLOW_ROUNDS else 1] if step.game == 1 else SECONDS[2]
            if step.undone:
                marks = _tried(board, step.box)
            else:
                box = step.box
            before = step
        else:
            assert isinstance(step, GameEnded)
            box, line = step.best, 3
            caption = f"Game {step.game} ends, as {ENDINGS[step.reason]}. {_best(step.best)}"
        done += isinstance(step, WarmedUp | Pushed)
        if telling.history:
            marks |= {"rewards": {"count": done}, "rewards-undone": {"count": done}}
        bars = {"arms": arms} if panel in ("search", "detail") else {}
        details: dict[str, Any] = {"marks": marks, "bars": bars, "label": label, "seconds": seconds}
        telling.frames.append(board.frame(caption, line, box.rule, area=box.area, **details))
    telling.bars["arms"] = _arms(names, before, chosen=False) if before else arms
    return telling


def _tried(board: Board, box: Box) -> dict[str, dict[str, Any]]:
    """An undone push, in the dashed outline that otherwise shows the search's result."""
    return {"found": box_shape(board.stage, box.rule)["box"] | {"alpha": 1, "color": WARNING}}


def _wall_name(board: Board, wall: Wall) -> str:
    sides = ("West", "East") if wall.feature == board.features[0] else ("South", "North")
    index = board.subject.box.schema.index(wall.feature)
    if board.subject.box.features[index].is_categorical or np.isnan(board.subject.point[index]):
        return wall.feature
    return sides[wall.side == "high"]


def _pushed(board: Board, name: str, step: Pushed) -> str:
    scores = [value + bonus for value, bonus in zip(step.values, step.bonuses, strict=True)]
    best = max(score for score, free in zip(scores, step.available, strict=True) if free)
    if sum(step.available) == 1:
        why = "is the only one left to push"
    elif math.isinf(scores[step.wall]):
        why = "is untried in this game, so it goes first"
    elif board.options.policy == "softmax":
        why = f"was drawn, with a chance of {step.chances[step.wall]:.0%}"
    else:
        why = "has the best score" if scores[step.wall] == best else "was picked at random, to explore"
    box, said = step.box, f"The {name.lower()} wall {why}."
    if step.undone:
        floor = percent(board.options.floor)
        return f"{said} Precision would be {percent(box.precision)}, under the {floor} floor. Undone."
    return f"{said} Its push is kept: precision {percent(box.precision)}, reward {box.reward:.2f}."


def _best(box: Box) -> str:
    if box.reward == PENALTY:
        return "No box has earned a reward so far."
    return (
        f"The best box so far earned {box.reward:.2f}: precision {box.precision:.2f} + area {box.area:.2f}²."
    )


def _idle_arms(names: list[str], values: tuple[float, ...]) -> Bars:
    rows = [
        Bar(name, [Span(0, value, FAINT)], f"{value:.2f}") for name, value in zip(names, values, strict=True)
    ]
    return Bars(rows, low=0, high=HIGHEST)


def _arms(names: list[str], step: Pushed, chosen: bool = True) -> Bars:
    states = [
        "strong" if at == step.wall else "" if free else "muted" for at, free in enumerate(step.available)
    ]
    arms = zip(names, step.values, step.bonuses, states, strict=True)
    rows = [
        _arm(name, round(value, 2), round(bonus, 2), state * chosen) for name, value, bonus, state in arms
    ]
    return Bars(rows, low=0, high=HIGHEST)


@lru_cache(maxsize=4096)
def _arm(name: str, value: float, bonus: float, state: Literal["strong", "muted", ""]) -> Bar:
    dark, light = (ACCENT, ACCENT_SOFT) if state == "strong" else (FAINT, LINE)
    spans = [Span(0, value, dark), *[Span(value, round(value + min(bonus, UNTRIED), 2), light)] * (bonus > 0)]
    extra = " + ∞" if math.isinf(bonus) else f" + {bonus:.2f}" * (bonus > 0)
    return Bar(name, spans, "blocked" if state == "muted" else f"{value:.2f}{extra}", state=state)


def _history(pushes: list[WarmedUp | Pushed], floor: float) -> tuple[Figure, dict[str, Mark]]:
    rewards = np.array([step.box.reward for step in pushes])
    highest, failed = float(rewards.max(initial=floor + 0.1)), rewards == PENALTY
    x, y = np.arange(1.0, len(pushes) + 1), np.where(failed, undone_height(floor, highest), rewards)
    starts = np.flatnonzero(np.diff([step.game for step in pushes])) + 1.5
    dividers = Line(np.repeat(starts, 3), np.tile([-9, 9, np.nan], len(starts)), 1, color=FAINT, z=0)
    marks: dict[str, Mark] = {
        "games": dividers,
        "rewards": Dots(x, y, 1.7, only=~failed, color=ACCENT),
        "rewards-undone": Dots(x, y, 2.2, only=failed, color=WARNING),
    }
    return reward_chart(len(pushes), floor, highest), marks
