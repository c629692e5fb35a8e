"""What a search's story brings to the page, and the cloud that several of them draw."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ....explainers.anchors import Cloud, Condition, Rule
from ....explainers.arrays import Ints
from ...bars import Bars
from ...figures.base import Figure
from ...marks import Dots, Line, Mark
from ...story import Frame, Text
from ...theme import FAINT, INK, MUTED
from .link import entries_of

CLOUD_DOTS = 1000


@dataclass
class Telling:
    #: Four lines. The fifth, the test of the result, is the same for all.
    pseudocode: list[str]
    frames: list[Frame] = field(default_factory=list)
    #: The marks of the precision–coverage chart, and the rule behind each dot of those that can be clicked.
    marks: dict[str, Mark] = field(default_factory=dict)
    picks: dict[str, dict[str, Any]] = field(default_factory=dict)
    #: The bar lists and text at rest.
    bars: dict[str, Bars] = field(default_factory=dict)
    text: dict[str, Text] = field(default_factory=dict)
    #: The bandit's chart of rewards, and its marks.
    history: tuple[Figure, dict[str, Mark]] | None = None

    def add_cloud(self, cloud: Cloud, name: str = "cloud", alpha: float = 1.0) -> Ints:
        """Declare the marks `name`, `name-front` and `name-line`. Returns the boxes drawn, in order."""
        shown = cloud.shown(CLOUD_DOTS)
        x, y = cloud.precision, cloud.coverage
        front = x[cloud.front], y[cloud.front]
        place = x[shown].astype(np.float32), y[shown].astype(np.float32)
        self.marks[name] = Dots(*place, 1.5, color=FAINT, alpha=0.75 * alpha, z=0)
        self.marks[f"{name}-line"] = Line(*front, 1, color=MUTED, alpha=alpha)
        self.marks[f"{name}-front"] = Dots(*front, 1.6, color=INK, alpha=0.8 * alpha)
        self.picks = {f"{name}-front": _boxes(cloud, cloud.front), name: _boxes(cloud, shown), **self.picks}
        return shown

    @property
    def lowest_precision(self) -> float:
        """Where the chart must start. A few stray boxes of a cloud may fall off it."""
        dots = [np.asarray(mark.x) for mark in self.marks.values() if isinstance(mark, Dots)]
        return min(float(np.quantile(x, 0.01 * (len(x) > 200))) for x in [*dots, np.ones(1)] if len(x))


def _boxes(cloud: Cloud, boxes: Ints) -> dict[str, Any]:
    """What `tools/box-cloud.mjs` needs to rebuild each one's rule, at a byte a wall."""
    levels = cloud.levels(boxes)
    walls = [
        {
            "name": axis.feature,
            "lows": axis.lows.tolist(),
            "highs": axis.highs.tolist(),
            "down": down,
            "up": up,
        }
        | {"sets": None if axis.sets is None else [entries_of(Rule((each,))) for each in axis.sets]}
        for axis, down, up in zip(cloud.axes, levels[::2], levels[1::2], strict=True)
    ]
    return {"base": entries_of(cloud.base), "walls": walls}


def quoted(rule: Rule | Condition) -> str:
    """A rule or a condition, short enough for a caption."""
    text = f"{rule:,}"
    return f"“{text if len(text) <= 60 else text[:59] + '…'}”"
