"""The stage: a line for one feature, a plane for two, a slice through the point for more."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from dash import html

from ..explainers.arrays import Floats, Ints
from ..explainers.blackbox import Target
from ..explainers.errors import ModelError
from ..explainers.features import Feature
from ..explainers.formatting import format_number
from . import controls
from .axes import Axis
from .figures.base import Figure, chart
from .marks import Dots, Handle, Label, Line
from .query import text_param
from .regions import answers_across, regions_picture, value_shade, value_span
from .subject import ROW, Subject
from .theme import INK, class_color
from .view import View
from .widgets import class_name, ramp, term

X_FEATURE = text_param("x", "dataset")
Y_FEATURE = text_param("y", "dataset")

MOST_DOTS = 600


@dataclass(frozen=True, eq=False)
class Stage:
    """On a line, `y` is the model's output, and its `index` is None."""

    subject: Subject
    x: Axis
    y: Axis
    #: Where the point is drawn.
    point: tuple[float, float]
    #: The table's rows that are drawn; the label of each; and, on a line, its height.
    rows: Ints
    outcomes: Floats | Ints
    heights: Floats | Ints

    @property
    def data(self) -> Dots:
        """The mark "data"."""
        place = self.place(self.subject.scenario.codes[self.rows], self.heights)
        size = 4.2 if len(self.rows) <= 350 else 3.4
        link, colors = (ROW.name, self.rows), self.colors(self.outcomes)
        return Dots(*place, size, outline=True, link=link, z=0, goes_stale=False, **colors)

    @property
    def is_line(self) -> bool:
        return self.y.index is None

    @property
    def is_slice(self) -> bool:
        return len(self.subject.point) > 2

    def place(self, codes: Floats, heights: Any = 0.0) -> tuple[Any, Any]:
        """x and y for dots of these rows. On a line they stand at `heights`."""
        y = np.broadcast_to(heights, len(codes)) if self.is_line else self.y.scatter(codes[:, self.y.index])
        return _compact(self.x, self.x.scatter(codes[:, self.x.index])), _compact(self.y, y)

    def colors(self, answers: Floats | Ints) -> dict[str, Any]:
        """The `Dots` fields that colour rows by class position or, for regression, by value."""
        if self.subject.box.classes:
            return {"group": answers.astype(np.uint8)}
        return {"shade": value_shade(self.subject.scenario, answers.astype(float)).astype(np.float32)}


def draw_stage(
    view: View,
    subject: Subject,
    ranking: Sequence[str] = (),
    *,
    legend: Sequence[Any] = (),
    target: Target | None = None,
    line_span: tuple[float, float] | None = None,
    follow: bool = False,
) -> Stage:
    """Draw the regions, the marks "data", "point", "point-label" and (on a line) "curve", and the legend.

    A slice's axes default to the first two features of `ranking`. A line shows `target`'s curve, over at
    least `line_span`. With `follow`, the view is redrawn all through a drag of the point.
    """
    chosen, target = subject.scenario, target or subject.target
    x, y = _axes(view, subject, ranking)
    rest = subject.point.copy()
    rest[[each.index for each in (x, y) if each and each.index is not None]] = 0
    try:
        picture, failure = regions_picture(chosen, x, y, rest.tobytes()), []
    except ModelError as error:
        # The shading asks about corners that no explanation may need.
        picture, failure = None, [term("No shading", f"Some points of this stage have no answer. {error}")]
    rows = _shown_rows(len(chosen.codes))
    outcomes = (chosen.answers if chosen.truth is None else chosen.truth)[rows]
    heights = outcomes if target.label is None else (outcomes == target.index).astype(float)
    if y is None:
        positions, curve = x.position(subject.point[:1]), np.array([target.value])
        if picture:
            positions, scores = answers_across(chosen, x, None, rest.tobytes())
            curve = scores[0, :, target.index]
        output = Feature(str(target).removeprefix("the "), "numeric")
        y = Axis.of(output, None, np.concatenate([curve, heights[~np.isnan(heights)], line_span or ()]))
        view.mark("curve", Line(positions, curve, z=0, goes_stale=False))
    height = target.value if y.index is None else y.position(subject.point[y.index])
    point = (float(x.position(subject.point[x.index])), float(height))
    stage = Stage(subject, x, y, point, rows, outcomes, heights)

    view.figure("stage", _figure(x, y, picture))
    view.mark("data", stage.data)
    _draw_point(view, stage, follow)
    view.slot("legend", *_legend(subject, len(rows)), *failure, *legend)
    view.slot("slice", *(_slice_controls(stage) if stage.is_slice else ()))
    return stage


def legend_item(symbol: str, text: Any, color: str = INK) -> html.Span:
    return html.Span([html.Span(f"{symbol} ", style={"color": color}), text])


def _axes(view: View, subject: Subject, ranking: Sequence[str]) -> tuple[Axis, Axis | None]:
    box, codes, names = subject.box, subject.scenario.codes, subject.box.schema.names
    picked = names
    if len(names) > 2:
        order = list(dict.fromkeys([*(name for name in ranking if name in names), *names]))
        asked_y = view.query.read(Y_FEATURE, "", names)
        x = view.query.read(X_FEATURE, next(name for name in order if name != asked_y), names)
        picked = [x, asked_y if asked_y not in ("", x) else next(name for name in order if name != x)]
    axes = [
        Axis.of(box.features[index], index, codes[:, index], subject.point[index], box.domain(index).levels)
        for index in map(names.index, picked)
    ]
    return axes[0], axes[1] if len(axes) > 1 else None


def _shown_rows(count: int) -> Ints:
    if count <= MOST_DOTS:
        return np.arange(count)
    return np.sort(np.random.default_rng(0).choice(count, MOST_DOTS, replace=False))


def _compact(axis: Axis, positions: Floats) -> Any:
    """Half the bytes, unless the axis is so far from zero that float32 would move the dots."""
    far = max(abs(axis.low), abs(axis.high)) > 1000 * (axis.high - axis.low)
    return positions.astype(np.float64 if far else np.float32)


def _figure(x: Axis, y: Axis, picture: str | None) -> Figure:
    slant, room = x.slant()
    margin = (2, 2, 42 + room, 32 + int(6.2 * max(map(len, y.ticks().values()), default=1)))
    image = {"source": picture, "xref": "paper", "yref": "paper", "x": 0, "y": 1, "sizex": 1, "sizey": 1}
    images = [{**image, "sizing": "stretch", "layer": "below"}] if picture else []
    return chart([], x.plotly(tickangle=slant), y.plotly(), margin, images=images, hovermode=False)


def _draw_point(view: View, stage: Stage, follow: bool) -> None:
    target = stage.subject.target
    color = INK if target.label is None else class_color(target.index)
    label = "The point being explained. Arrow keys move it."
    view.mark("point", Handle(*stage.point, label, "grab", "point", color=color, z=9, goes_stale=False))
    name = Label(
        *stage.point, "this point", 16, -24, pill=True, hint="drag me", z=8, alpha=not stage.subject.edits
    )
    view.mark("point-label", name)
    pins = {X_FEATURE.name: stage.x.feature.name, Y_FEATURE.name: stage.y.feature.name}
    axes = {"x": stage.x.for_browser(), "y": stage.y.for_browser()}
    view.tool("point", **axes, pins=pins if stage.is_slice else {}, follow=follow and not stage.is_slice)


def _legend(subject: Subject, shown: int) -> list[Any]:
    total = len(subject.scenario.codes)
    by = "the model's answer" if subject.scenario.truth is None else "their true label"
    meaning = f"Real rows, coloured by {by}; click one to explain it. Behind them is the model's answer."
    rows = term(f"{shown:,} of {total:,} rows" if shown < total else f"{total:,} rows", meaning)
    if subject.box.classes:
        return [*(class_name(index, label) for index, label in enumerate(subject.box.classes[:10])), rows]
    ends = value_span(subject.scenario)
    low, high = (format_number(end, 2, scale=ends[1] - ends[0]) for end in ends)
    return [html.Span([low, ramp(), high]), rows]


def _slice_controls(stage: Stage) -> list[Any]:
    names = stage.subject.box.schema.names
    x, y = stage.x.feature.name, stage.y.feature.name

    def choice(param: Any, label: str, value: str, taken: str) -> Any:
        options = {name: name for name in names if name != taken}
        return controls.select(param, None, value, options, size="xs", **controls.named(label))

    return [
        html.Span(["A ", term("slice"), " through the point along"]),
        choice(X_FEATURE, "Feature across", x, y),
        html.Span("and"),
        choice(Y_FEATURE, "Feature up", y, x),
    ]
