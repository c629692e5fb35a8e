"""What can be drawn over a chart, in its data coordinates. `assets/modules/marks.mjs` draws them.

Sizes and widths are pixels. A frame of a story, or a tool, may override any field; numbers then glide.
"""

from dataclasses import dataclass
from typing import Any, Literal

from numpy.typing import ArrayLike

from .theme import INK


@dataclass(frozen=True, kw_only=True)
class Mark:
    color: str = INK
    #: 0 hides the mark, until a frame or a tool fades it in.
    alpha: float = 1.0
    #: Higher is drawn later. The data is at 0.
    z: int = 1
    #: Whether it dims while a newer view is on its way.
    goes_stale: bool = True


@dataclass(frozen=True)
class Dots(Mark):
    x: ArrayLike
    y: ArrayLike
    #: Radius: one for all, or one each.
    size: ArrayLike = 2.0
    #: Class positions, which give each dot its class's colour and shape.
    group: ArrayLike | None = None
    #: Values from 0 to 1, which colour each dot on `scale`; "signed" has zero at 0.5.
    shade: ArrayLike | None = None
    scale: Literal["value", "weight", "signed"] = "value"
    outline: bool = False
    hollow: bool = False
    #: Draw only the first so many.
    count: int | None = None
    #: Draw only those where this is true.
    only: ArrayLike | None = None
    #: Draw only inside (x0, x1, y0, y1). Moving it is nearly free, however many dots there are.
    clip: tuple[float, float, float, float] | None = None
    #: (param, one value each): a click on a dot sets that param.
    link: tuple[str, ArrayLike] | None = None


@dataclass(frozen=True)
class Line(Mark):
    """A polyline. NaN lifts the pen. `fill` is the opacity of the polygon that it encloses."""

    x: ArrayLike
    y: ArrayLike
    width: float = 2.0
    dash: bool = False
    fill: float = 0.0


@dataclass(frozen=True)
class Rect(Mark):
    x0: float
    x1: float
    y0: float
    y1: float
    width: float = 2.0
    dash: bool = False
    fill: float = 0.1


@dataclass(frozen=True)
class Ellipse(Mark):
    x: float
    y: float
    rx: float
    ry: float
    width: float = 1.5
    dash: bool = False
    fill: float = 0.0


@dataclass(frozen=True)
class Label(Mark):
    """Text, offset by (dx, dy) pixels and kept inside the chart. A `pill` is filled with `color`."""

    x: float
    y: float
    text: str
    dx: float = 0.0
    dy: float = 0.0
    align: Literal["left", "center", "right"] = "left"
    pill: bool = False
    #: What the user can do here. It follows the text on screen, and is left out of exported pictures.
    hint: str = ""


@dataclass(frozen=True)
class Handle(Mark):
    """Something to drag, by pointer or arrow keys. The mark's name is its element id; a tool moves it.

    Where two would overlap, the one of lower `z` is drawn aside.
    """

    x: float
    y: float
    #: What a screen reader calls it.
    label: str
    cursor: str = "move"
    look: Literal["grip", "point"] = "grip"
    #: The name of the `Ellipse` or `Rect` that it sizes, whose line then drags it too.
    outline: str | None = None
    #: On a `Rect`, its wall or corner as a direction: (-1, 0) is west and (1, 1) northeast.
    side: tuple[int, int] | None = None


def describe(mark: Mark, surface: str) -> dict[str, Any]:
    return {"kind": type(mark).__name__, "surface": surface, **vars(mark)}
