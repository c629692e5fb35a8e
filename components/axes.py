"""A feature laid along an axis. Categories sit at 0, 1, 2, …; blanks get a lane of their own at the start."""

import datetime
import os
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from ..explainers.arrays import Floats
from ..explainers.domain import Domain
from ..explainers.features import Feature
from ..explainers.formatting import format_number
from .figures.base import axis, literal

PADDING = 0.05
LONGEST_TICK = 18
#: Ticks on dates: the days between two, pandas' name for that, and how they are written.
DATE_STEPS = (
    (1 / 96, "min", "%H:%M"),
    (1 / 3, "h", "%d %b %H:%M"),
    (14, "D", "%d %b %Y"),
    (150, "MS", "%b %Y"),
    (365, "YS", "%Y"),
)


def shortened(text: str, most: int) -> str:
    """In the middle, since names that begin alike often differ at the end."""
    tail = (most - 1) // 2
    return text if len(text) <= most else text[: most - 1 - tail] + "…" + text[len(text) - tail :]


def distinctly_shortened(texts: list[str], most: int) -> list[str]:
    """Where two would read the same, each keeps instead the place at which it parts from the others."""
    short = [shortened(text, most) for text in texts]
    alike: dict[str, list[int]] = {}
    for at, name in enumerate(short):
        alike.setdefault(name, []).append(at)
    for group in (each for each in alike.values() if len(each) > 1):
        shared = os.path.commonprefix([texts[at] for at in group])  # noqa: RUF071 (texts, not paths)
        start = max(0, len(shared) - 3)
        for at in group:
            short[at] = "…" + shortened(texts[at][start:], most - 1)
    return short


def _zone_name(zone: datetime.tzinfo | None) -> str | None:
    """As a browser knows it: "Asia/Kolkata", or else its offset. zoneinfo has a `key`, and pytz a `zone`."""
    if zone is None:
        return None
    offset = datetime.datetime(2000, 1, 1, tzinfo=zone).isoformat()[19:25]
    return getattr(zone, "key", None) or getattr(zone, "zone", None) or offset


@dataclass(frozen=True)
class Axis:
    feature: Feature
    #: The feature's position; None for the model's output, which is the y axis of a line.
    index: int | None
    low: float
    high: float
    #: Where blanks are drawn, if there are any. Their lane ends at `start`.
    blank: float | None = None
    #: What a position may stand for. The padding at each end stands for the last value before it.
    domain: Domain = field(default=Domain(-np.inf, np.inf, whole=False), compare=False)

    @classmethod
    def of(
        cls,
        feature: Feature,
        index: int | None,
        codes: Floats,
        holding: float = np.nan,
        levels: Floats | None = None,
    ) -> "Axis":
        """Wide enough for `codes` and for `holding`, which stretches it only from outside the padding."""
        known = codes[~np.isnan(codes)]
        least, most = (float(known.min()), float(known.max())) if len(known) else (0.0, 0.0)
        pad = PADDING * (most - least) or 0.5
        if feature.is_categorical:
            least, most, pad, levels = 0, len(feature.categories) - 1, 0.5, None
        elif feature.kind == "integer":
            pad = max(pad, 0.5)
        if holding < least - pad or holding > most + pad:
            levels = None if levels is None else np.union1d(levels, holding)
            return cls.of(feature, index, np.append(codes, holding), levels=levels)
        low, high, domain = least - pad, most + pad, Domain(least, most, feature.kind != "numeric", levels)
        if len(known) == len(codes):
            return cls(feature, index, low, high, None, domain)
        lane = 1.0 if feature.is_categorical else 0.08 * (high - low)
        return cls(feature, index, low - lane, high, low - lane / 2, domain)

    @property
    def start(self) -> float:
        """Where real values begin."""
        return self.low if self.blank is None else 2 * self.blank - self.low

    @property
    def is_discrete(self) -> bool:
        return self.feature.kind != "numeric"

    def position(self, codes: Any) -> Any:
        """Where values are drawn: at their code, or in the lane for blanks."""
        return np.where(np.isnan(codes), self.low if self.blank is None else self.blank, codes)[()]

    def scatter(self, codes: Floats) -> Floats:
        """Positions for dots: spread within a whole number's cell, so that they do not hide each other."""
        spread = np.where(np.isnan(codes), 0.35 * (self.start - self.low), 0.35 * self.is_discrete)
        noise = np.random.default_rng(self.index or 0).uniform(-1, 1, len(codes))
        return np.asarray(self.position(codes) + spread * noise)

    def code(self, positions: Floats) -> Floats:
        """The values that positions stand for."""
        return np.where(positions < self.start, np.nan, self.domain.nearest(positions))

    def for_browser(self) -> dict[str, Any]:
        labels = (
            [str(category) for category in self.feature.categories] if self.feature.is_categorical else None
        )
        name = None if self.index is None else self.feature.name
        ends = {"low": self.low, "high": self.high, "start": self.start, "blank": self.blank}
        levels = None if self.domain.levels is None else self.domain.levels.tolist()
        held = {"least": self.domain.low, "most": self.domain.high, "levels": levels}
        kind = {"discrete": self.is_discrete, "labels": labels, "date": self.feature.is_date}
        return {"name": name, **kind, **ends, **held, "zone": _zone_name(self.feature.timezone)}

    def ticks(self) -> dict[float, str]:
        if self.feature.is_categorical:
            codes = range(0, len(self.feature.categories), len(self.feature.categories) // 25 + 1)
            short = distinctly_shortened([self.feature.text(code) for code in codes], LONGEST_TICK)
            ticks = dict(zip(map(float, codes), short, strict=True))
        elif self.feature.is_date:
            ticks = self._date_ticks()
        else:
            rough = (self.high - self.start) / 8
            steps = 10.0 ** np.floor(np.log10(rough)) * np.array([1, 2, 5, 10])
            step = max(float(steps[steps >= rough][0]), float(self.is_discrete))
            values = np.arange(np.ceil(self.start / step), np.floor(self.high / step) + 1) * step
            digits = max(4, int(np.log10(max(abs(self.low), abs(self.high)) / step)) + 2)
            write = self.feature.text if self.is_discrete else lambda value: format_number(value, digits)
            ticks = {float(value): write(value) for value in values}
        return ticks if self.blank is None else {self.blank: "missing", **ticks}

    def _date_ticks(self) -> dict[float, str]:
        rough = (self.high - self.start) / 6
        _, step, pattern = next((each for each in DATE_STEPS if each[0] >= rough), DATE_STEPS[-1])
        first, last = self.feature.dates(np.array([self.start, self.high])).tz_localize(None)
        dates = pd.date_range(first.normalize(), last, freq=step)
        dates = dates[dates >= first]
        return {self.feature.code(date): date.strftime(pattern) for date in dates[:: len(dates) // 7 + 1]}

    def slant(self) -> tuple[int, int]:
        """As an x axis: the angle at which its labels fit, and the pixels more that they then need."""
        lengths = [len(text) for text in self.ticks().values()] or [0]
        return (-30, int(3.2 * max(lengths))) if max(lengths) * len(lengths) > 95 else (0, 0)

    def plotly(self, **options: Any) -> dict[str, Any]:
        ticks = self.ticks()
        labels = {"tickvals": list(ticks), "ticktext": [literal(text) for text in ticks.values()]}
        span = (self.low, self.high)
        return axis(self.feature.name, span, showgrid=False, ticks="outside", ticklen=4, **labels, **options)
