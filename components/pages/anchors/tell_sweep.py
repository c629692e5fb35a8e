"""The story of brute force, and of sequential greedy."""

from typing import Any

import numpy as np

from ....explainers.anchors import Anchor, Cloud
from ....explainers.anchors.sweep import Fixed, OnFront, Swept
from ....explainers.arrays import Ints
from ...figures.anchor_words import percent
from ...marks import Dots, Label, Mark
from ...theme import INK
from .board import Board
from .telling import Telling, quoted

BRUTE = [
    "Have the model label the samples, once",
    "Count them in every box around the point",
    "Keep the boxes that no other beats",
    "Take the widest that meets the target",
]
GREEDY = [
    "Take the next feature",
    "Count the samples in each of its intervals",
    "Keep the intervals that no other beats",
    "Fix the best one, and go on",
]
#: How many of a cloud's boxes the sweep stops at, and how long the walk along its front may take.
SWEEP_STOPS, FRONT_SECONDS = 40, 6.0
#: At rest, the clouds of earlier features stay faintly behind the last.
EARLIER = 0.35


def tell_sweep(board: Board, anchor: Anchor) -> Telling:
    is_greedy = anchor.search == "greedy"
    pseudocode = list(GREEDY if is_greedy else BRUTE)
    if not is_greedy and board.options.pick == "precise":
        pseudocode[3] = "Take the most precise"
    telling = Telling(pseudocode)
    sweeps = [step for step in anchor.trace if isinstance(step, Swept)]
    drawn = [
        telling.add_cloud(step.cloud, f"cloud-{number}", alpha=1 if step is sweeps[-1] else EARLIER)
        for number, step in enumerate(sweeps)
    ]
    if not is_greedy:
        telling.marks |= _landmarks(sweeps[0].cloud, board.options.tau)
    unit = "interval" if is_greedy or board.stage.is_line else "box"
    number, on_front = -1, 0
    for step in anchor.trace:
        if isinstance(step, Swept):
            number, on_front, cloud = number + 1, 0, step.cloud
            _tell_counting(telling, board, step, drawn, number, is_greedy, unit)
        elif isinstance(step, OnFront):
            on_front += 1
            caption = (
                f"Going from wide to narrow, this {unit} is more precise ({percent(step.precision)}) than "
                f"any before it, so it is on the Pareto front."
            )
            marks = _clouds(len(sweeps), number, len(drawn[number]), on_front)
            label, seconds = (
                f"front {on_front} of {len(cloud.front)}",
                min(0.8, FRONT_SECONDS / len(cloud.front)),
            )
            telling.frames.append(
                board.frame(caption, 2, step.rule, marks=marks, label=label, seconds=seconds)
            )
        elif isinstance(step, Fixed):
            marks = _clouds(len(sweeps), number, len(drawn[number]), on_front, line=True)
            caption = _fixed(board, step, cloud, unit, is_greedy)
            telling.frames.append(board.frame(caption, 3, step.rule, marks=marks, label="picked", seconds=3))
    return telling


def _landmarks(cloud: Cloud, tau: float) -> dict[str, Mark]:
    """Rings on the two boxes that brute force can pick. They stay when the user's box moves away."""
    widest = cloud.widest(tau)
    boxes = {"precise": cloud.most_precise} | (
        {} if widest in (None, cloud.most_precise) else {"widest": widest}
    )
    marks: dict[str, Mark] = {}
    for name, box in boxes.items():
        x, y = float(cloud.precision[box]), float(cloud.coverage[box])
        text, dx, dy = ("most precise", 8, 17) if name == "precise" else ("widest on target", -10, 0)
        marks[f"{name}-ring"] = Dots([x], [y], 8, hollow=True, color=INK, z=6)
        marks[f"{name}-name"] = Label(x, y, text, dx, dy, "right", z=7)
    return marks


def _tell_counting(
    telling: Telling, board: Board, step: Swept, drawn: list[Ints], number: int, is_greedy: bool, unit: str
) -> None:
    cloud, shown, names = step.cloud, drawn[number], " and ".join(step.features)
    if is_greedy:
        kept = f", keeping {quoted(cloud.base)}" * bool(cloud.base.conditions)
        caption = f"Now {names} alone{kept}. It has {step.boxes:,} intervals that hold the point."
    else:
        caption = (
            f"The model labels {len(board.pools[0].codes):,} {board.things} once. Scoring any of the "
            f"{step.boxes:,} {unit}{'es' if unit == 'box' else 's'} on {names} is then only counting."
        )
    marks = _clouds(len(drawn), number, 0, 0)
    telling.frames.append(board.frame(caption, 0, cloud.base, marks=marks, label="start", seconds=3))
    for at in np.unique(np.linspace(0, len(shown) - 1, SWEEP_STOPS).astype(int)).tolist():
        box = int(shown[at])
        caption = (
            f"Each {unit} becomes a dot on the chart. This one is {percent(cloud.precision[box])} precise "
            f"and covers {percent(cloud.coverage[box])} of the rows."
        )
        marks, label = _clouds(len(drawn), number, at + 1, 0), f"{box + 1:,} of {step.boxes:,}"
        telling.frames.append(board.frame(caption, 1, cloud.rule(box), marks=marks, label=label, seconds=0.2))


def _fixed(board: Board, step: Fixed, cloud: Cloud, unit: str, is_greedy: bool) -> str:
    target = percent(board.options.tau)
    if step.widest:
        why = f"This is the widest {unit} that meets the {target} target"
    elif cloud.widest(board.options.tau) is None:
        why = f"No {unit} with enough {board.things} meets the {target} target, so the most precise is taken"
    else:
        why = f"This is the most precise {unit}, and of equals the widest"
    after = " It is fixed, and never looked at again." * is_greedy
    return f"{why}: precision {percent(step.precision)}, coverage {percent(step.coverage)}.{after}"


def _clouds(total: int, number: int, dots: int, front: int, line: bool = False) -> dict[str, dict[str, Any]]:
    """Show only cloud `number`, as far as it has been counted."""
    parts = ("", "-front", "-line")
    hidden = {f"cloud-{other}{part}": {"alpha": 0.0} for other in range(total) for part in parts}
    hidden |= {
        f"{name}-{part}": {"alpha": 0.0}
        for name in ("precise", "widest")
        for part in ("ring", "name")
        if not line
    }
    return hidden | {
        f"cloud-{number}": {"alpha": 0.75, "count": dots},
        f"cloud-{number}-front": {"alpha": 0.8, "count": front},
        f"cloud-{number}-line": {"alpha": float(line)},
    }
