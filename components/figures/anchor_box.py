"""A rule as a box on the stage. `assets/modules/tools/box-shape.mjs` does the same during a drag."""

import itertools
import math
from dataclasses import replace
from typing import Any

import numpy as np

from ...explainers.anchors import Rule
from ..axes import Axis
from ..marks import Handle, Line, Mark, Rect
from ..stage import Stage
from ..theme import ACCENT

Span = tuple[float, float]

#: By element id: the end of the x span and of the y span that it moves (0 low, 1 high), and its cursor.
HANDLES = {
    "wall-west": (0, None, "ew-resize"),
    "wall-east": (1, None, "ew-resize"),
    "wall-south": (None, 0, "ns-resize"),
    "wall-north": (None, 1, "ns-resize"),
    "corner-southwest": (0, 0, "nesw-resize"),
    "corner-southeast": (1, 0, "nwse-resize"),
    "corner-northwest": (0, 1, "nwse-resize"),
    "corner-northeast": (1, 1, "nesw-resize"),
}
WAYS = {0: -1, None: 0, 1: 1}
#: How far the point's label reaches from it, as shares of the stage's width and height.
LABEL_REACH = (0.25, 0.11)


def spans(rule: Rule, axis: Axis, point: float) -> list[Span]:
    """The stretches of an axis that a rule lets in, the point's first. Categories and blanks make several."""
    if axis.index is None:
        return [(axis.low, axis.high)]
    condition = rule.on(axis.feature.name)
    found = [(axis.low, axis.start)] if condition.missing and axis.blank is not None else []
    if axis.feature.is_categorical:
        passing = condition.mask(np.arange(len(axis.feature.categories), dtype=float), axis.feature)
        found += [(code - 0.5, code + 0.5) for code in np.flatnonzero(passing).tolist()]
    elif condition.categories is None:
        low, high = condition.codes(axis.feature)
        found.append((_wall(axis, low), _wall(axis, high)))
    merged: list[Span] = []
    for start, end in found:
        merged.append((merged.pop()[0] if merged and merged[-1][1] >= start else start, end))
    return sorted(merged, key=lambda span: not span[0] <= point <= span[1])


def box_shape(stage: Stage, rule: Rule, name: str = "box") -> dict[str, dict[str, Any]]:
    """Where `box_marks` lie, as a frame's overrides."""
    across, up = spans(rule, stage.x, stage.point[0]), spans(rule, stage.y, stage.point[1])
    ((x0, x1), (y0, y1)), *rest = itertools.product(across, up)
    x = [at for (a, b), _ in rest for at in (a, b, b, a, a, None)]
    y = [at for _, (a, b) in rest for at in (a, a, b, b, a, None)]
    return {name: {"x0": x0, "x1": x1, "y0": y0, "y1": y1}, f"{name}-more": {"x": x, "y": y}}


def box_marks(stage: Stage, rule: Rule, name: str = "box", **style: Any) -> dict[str, Mark]:
    """The marks of a rule, by name: the box around the point, and any parts of it that lie apart."""
    style = {"color": ACCENT, "z": 3, "fill": 0.07, **style}
    box, more = box_shape(stage, rule, name).values()
    return {name: Rect(**box, **style), f"{name}-more": replace(Line(**more, **style), width=1)}


def handles_of(stage: Stage) -> dict[str, tuple[int | None, int | None, str]]:
    return {name: moves for name, moves in HANDLES.items() if moves[1] is None or not stage.is_line}


def handle_marks(stage: Stage, rule: Rule) -> dict[str, Handle]:
    across, up = spans(rule, stage.x, stage.point[0])[0], spans(rule, stage.y, stage.point[1])[0]
    marks = {}
    for name, (x_end, y_end, cursor) in handles_of(stage).items():
        x, y = (sum(span) / 2 if end is None else span[end] for span, end in ((across, x_end), (up, y_end)))
        kind, side = name.split("-")
        label = f"The box's {side} {kind}. Arrow keys move it."
        way = WAYS[x_end], WAYS[y_end]
        z = 7 if kind == "wall" else 6
        marks[name] = Handle(x, y, label, cursor, outline="box", side=way, color=ACCENT, z=z)
    return marks


def label_place(stage: Stage, rule: Rule) -> dict[str, Any]:
    """Overrides that turn the point's label to a side that is free of handles, or else hide it."""

    def share(axis: Axis, position: float) -> float:
        return (position - axis.low) / (axis.high - axis.low)

    x, y = share(stage.x, stage.point[0]), share(stage.y, stage.point[1])
    grips = [
        (share(stage.x, each.x) - x, share(stage.y, each.y) - y)
        for each in handle_marks(stage, rule).values()
    ]
    for up, across in itertools.product((1, -1), repeat=2):
        fits = 0 < x + across * LABEL_REACH[0] < 1 and 0 < y + up * LABEL_REACH[1] < 1
        if fits and not any(
            0 < across * dx < LABEL_REACH[0] and 0 < up * dy < LABEL_REACH[1] for dx, dy in grips
        ):
            return {"dx": 16 * across, "dy": -24 * up, "align": "left" if across > 0 else "right"}
    return {"alpha": 0}


def _wall(axis: Axis, bound: float) -> float:
    """Whole numbers fill a cell, so their wall stands between two cells."""
    if axis.is_discrete and math.isfinite(bound):
        bound = math.floor(bound) + 0.5
    return min(max(bound, axis.start), axis.high)
