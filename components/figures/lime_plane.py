"""Where a surrogate and its kernel lie on the stage, the other features staying as at the point."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ...explainers.arrays import Floats
from ...explainers.lime import LimeExplanation, surrogate
from ...explainers.lime.table import TableNeighbourhood
from ...explainers.lime.terms import Slope, Term
from ..axes import Axis
from ..marks import Label, Line, Mark
from ..stage import Stage
from .lime_result import answer_text, threshold

Fit = surrogate.Line | surrogate.Surrogate
#: In lengths of the stage: a line or ring this long has no end in sight.
FAR = 30
_CELLS = [(0.0, 0.0), (0.0, -1.0), (-1.0, 0.0), (-1.0, -1.0)]


@dataclass(frozen=True, eq=False)
class Along:
    """One axis of the stage as the surrogate sees it."""

    axis: Axis
    index: int
    term: Term

    @classmethod
    def of(cls, axis: Axis, near: TableNeighbourhood) -> "Along | None":
        return None if axis.index is None else cls(axis, axis.index, near.terms[axis.index])

    @property
    def length(self) -> float:
        return self.axis.high - self.axis.low

    @cached_property
    def own(self) -> tuple[float, float]:
        """The stretch that counts as the point's own category or bin."""
        axis, term = self.axis, self.term
        assert not isinstance(term, Slope)
        if np.isnan(term.centre):
            return axis.low, axis.start
        ends = np.array([term.low, term.high])
        low, high = np.clip(np.floor(ends) + 0.5 if axis.is_discrete else ends, axis.start, axis.high)
        return float(low), float(high)

    @cached_property
    def knots(self) -> tuple[Floats, Floats]:
        """Positions, and z′ − x′ at each. It is linear between them, and jumps where one is repeated."""
        if isinstance(self.term, Slope):
            ends = np.array([self.axis.start, self.axis.high])
            return ends, self.term.encode(ends)
        low, high = self.own
        return np.array([self.axis.low, low, low, high, high, self.axis.high]), -np.array(
            [1.0, 1, 0, 0, 1, 1]
        )

    @cached_property
    def cells(self) -> dict[float, float]:
        """For a category or bin: the middle of the own stretch, and of the widest other, by z′ − x′."""
        low, high = self.own
        other = max((self.axis.low, low), (high, self.axis.high), key=lambda ends: ends[1] - ends[0])
        return {0.0: (low + high) / 2} | ({-1.0: sum(other) / 2} if other[1] > other[0] else {})


@dataclass(frozen=True, eq=False)
class Plane:
    stage: Stage
    result: LimeExplanation
    x: Along
    #: None on a line.
    y: Along | None

    @classmethod
    def of(cls, stage: Stage, result: LimeExplanation) -> "Plane":
        near = result.neighbourhood
        x = Along.of(stage.x, near)
        assert x is not None
        return cls(stage, result, x, Along.of(stage.y, near))

    @property
    def near(self) -> TableNeighbourhood:
        return self.result.neighbourhood

    @cached_property
    def is_cells(self) -> bool:
        """Whether the surrogate is constant on rectangles."""
        return self.y is not None and not any(isinstance(each.term, Slope) for each in (self.x, self.y))

    def at_point(self, fit: Fit) -> float:
        return fit.intercept + float(fit.weights @ self.near.origin)

    def level(self, fit: Fit) -> float:
        """The threshold if the surrogate crosses it on the stage, else its value at the point."""
        value, divide = self.at_point(fit), threshold(self.result)
        if self.y is None or divide is None:
            return value
        rises = [(fit.weights[each.index] * each.knots[1]).tolist() for each in (self.x, self.y)]
        low, high = (value + sum(map(end, rises)) for end in (min, max))
        return divide if low < divide < high else value

    def outline(self, fit: Fit, level: float) -> tuple[Floats, Floats]:
        """The polyline on which the surrogate equals `level`; on a line, its graph."""
        x, y, gap = self.x, self.y, level - self.at_point(fit)
        if y is None:
            return x.knots[0], self.at_point(fit) + fit.weights[x.index] * x.knots[1]
        if self.is_cells:
            return _cell_edges(x, y, fit.weights, gap if gap else np.nan)
        if not isinstance(x.term, Slope):
            return _staircase(x, y, fit.weights, gap)
        if not isinstance(y.term, Slope):
            return _staircase(y, x, fit.weights, gap)[::-1]
        # In lengths of the stage, so that the line is as long whatever the axes' units.
        across = float(fit.weights[x.index]) / x.term.unit * x.length
        up = float(fit.weights[y.index]) / y.term.unit * y.length
        steepness = math.hypot(across, up)
        if steepness < 1e-100:
            return np.full(2, np.nan), np.full(2, np.nan)
        across, up, away = across / steepness, up / steepness, gap / steepness
        return (
            np.array([self.stage.point[0] + x.length * (away * across - end * up) for end in (-2, 2)]),
            np.array([self.stage.point[1] + y.length * (away * up + end * across) for end in (-2, 2)]),
        )

    def label_place(self, xs: Floats, ys: Floats) -> tuple[float, float] | None:
        """A place on a polyline that is inside the stage, and near one end of what shows."""
        steps, corners = np.arange(120 * len(xs) - 119) / 120, np.arange(len(xs))
        across, up = np.interp(steps, corners, xs), np.interp(steps, corners, ys)
        (inside,) = (_within(self.stage.x, across, 0.1) & _within(self.stage.y, up, 0.06)).nonzero()
        if not len(inside):
            return None
        ends = [(float(across[at]), float(up[at])) for at in (inside[0], inside[-1])]
        return max(ends, key=self._lengths_from_point)

    @cached_property
    def ring_units(self) -> tuple[float, float]:
        """The ring's radii at σ = 1; 0 along an axis that has no distances.

        A slice shows two of d features, which make up √(2/d) of a typical sample's distance.
        """
        share = min(1.0, np.sqrt(2 / len(self.near.terms)))
        across, up = (
            float(share * each.term.unit) if each and isinstance(each.term, Slope) else 0.0
            for each in (self.x, self.y)
        )
        return across, up

    def ring(self, width: float) -> dict[str, Any]:
        """The fields of an `Ellipse`. With distances along one axis only, it is a band."""
        rx, ry = (
            width * unit or FAR * (axis.high - axis.low)
            for unit, axis in zip(self.ring_units, (self.stage.x, self.stage.y), strict=True)
        )
        return {"x": self.stage.point[0], "y": self.stage.point[1], "rx": rx, "ry": ry}

    @cached_property
    def grip_direction(self) -> tuple[float, float] | None:
        """From the point to the ring's handle at σ = 1: whichever way has the most room."""
        ways = []
        sizes = np.divide(self.ring_units, [axis.high - axis.low for axis in (self.stage.x, self.stage.y)])
        for side, axis in enumerate((self.stage.x, self.stage.y)):
            unit, at = self.ring_units[side], self.stage.point[side]
            # Along a skewed column the ring may be too thin to take hold of.
            if sizes[side] > sizes.max() / 4:
                ways += [((axis.high - at) / unit, side, unit), ((at - axis.low) / unit, side, -unit)]
        if not ways:
            return None
        _, side, step = max(ways)
        return (0.0, step) if side else (step, 0.0)

    def _lengths_from_point(self, place: tuple[float, float]) -> float:
        x, y, point = self.stage.x, self.stage.y, self.stage.point
        return math.hypot((place[0] - point[0]) / (x.high - x.low), (place[1] - point[1]) / (y.high - y.low))


def surrogate_marks(plane: Plane, fit: Fit) -> dict[str, Mark]:
    """The dashed "boundary", and labels that give the surrogate's values."""
    level = plane.level(fit)
    xs, ys = plane.outline(fit, level)
    marks: dict[str, Mark] = {"boundary": Line(xs, ys, width=2.5, dash=True, z=5)}
    if plane.y and plane.is_cells:
        for number, (across, up) in enumerate(_CELLS):
            if across in plane.x.cells and up in plane.y.cells:
                value = plane.at_point(fit) + fit.weights[[plane.x.index, plane.y.index]] @ (across, up)
                text = f"surrogate {answer_text(plane.result, float(value))}"
                place = plane.stage.point if number == 0 else (plane.x.cells[across], plane.y.cells[up])
                marks[f"cell-{number}"] = Label(*place, text, dy=24 * (number == 0), align="center", z=6)
        return marks
    found = plane.label_place(xs, ys)
    text = "surrogate" if plane.y is None else f"surrogate = {answer_text(plane.result, level)}"
    label = Label(*(found or plane.stage.point), text, dy=-14, align="center", alpha=float(bool(found)), z=6)
    return marks | {"boundary-label": label}


def _within(axis: Axis, positions: Floats, margin: float) -> Any:
    pad = margin * (axis.high - axis.low)
    return (axis.low + pad <= positions) & (positions <= axis.high - pad)


def _staircase(stepped: Along, sloped: Along, weights: Floats, gap: float) -> tuple[Floats, Floats]:
    """Positions along both axes: for each category or bin, where the slope makes up the rest of `gap`."""
    assert isinstance(sloped.term, Slope)
    positions, offsets = stepped.knots
    distance = (gap - weights[stepped.index] * offsets) * sloped.term.unit / (weights[sloped.index] or 1e-100)
    inside = positions.copy()
    # A jump on the stage's edge leads to no other category.
    for first in (0, 4):
        if positions[first + 1] <= positions[first]:
            inside[first : first + 2] = np.nan
    return inside, sloped.term.centre + np.clip(distance, -1.1 * sloped.length, 1.1 * sloped.length)


def _cell_edges(x: Along, y: Along, weights: Floats, gap: float) -> tuple[Floats, Floats]:
    """The edges between rectangles on opposite sides of the level. The others are NaN, to keep the length."""
    xs, ys = (each.knots[0][[0, 1, 3, 5]] for each in (x, y))
    outside = np.array([-1, 0, -1])
    above = np.add.outer(weights[x.index] * outside, weights[y.index] * outside) > gap
    edges: list[tuple[float, float]] = []
    for cut in (1, 2):
        for cell in range(3):
            upright = xs[0] < xs[cut] < xs[3] and above[cut - 1, cell] != above[cut, cell]
            flat = ys[0] < ys[cut] < ys[3] and above[cell, cut - 1] != above[cell, cut]
            edges += [(xs[cut], ys[cell]), (xs[cut], ys[cell + 1])] if upright else [(np.nan, np.nan)] * 2
            edges += [(np.nan, np.nan)]
            edges += [(xs[cell], ys[cut]), (xs[cell + 1], ys[cut])] if flat else [(np.nan, np.nan)] * 2
            edges += [(np.nan, np.nan)]
    across, up = np.array(edges).T
    return across, up
