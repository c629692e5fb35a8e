"""How one column of a table is perturbed, and what the surrogate sees of it.

A term turns uniform numbers into codes (`draw`), and codes into the surrogate's feature (`encode`).
`origin` is that feature at the point; `level` is a code on a standard scale, for `curvature`.
"""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy.special import ndtr, ndtri

from ..arrays import Floats
from ..features import Feature
from ..formatting import format_number
from .settings import LimeSettings

#: Both "as at the point" and "otherwise" get at least this share of the samples, however rare in the data.
#: Without it a rare category would get a weight of 0 merely because no sample had it.
MIN_SHARE = 0.02
#: An end of a column's range is *piled* when it is this common, as 0 is among capital gains.
PILE_SHARE = 0.05


@dataclass(frozen=True, eq=False)
class Column:
    """What the samplers need to know of one column of the reference data."""

    #: Every code in order, blanks last.
    ordered: Floats
    #: The first and last of these are the column's range.
    distinct: Floats
    has_blanks: bool
    sd: float
    cuts: Floats

    @classmethod
    def of(cls, codes: Floats) -> "Column":
        ordered = np.sort(codes)
        present = ordered[: np.searchsorted(ordered, np.nan)]
        distinct = present[np.diff(present, prepend=np.nan) != 0]
        sd, cuts = 0.0, np.empty(0)
        if len(distinct) > 1:
            sd = float(present.std())
            # A cut at the maximum would split nothing off, and hide a column that is mostly its maximum.
            quartiles = np.interp(np.arange(1, 4) / 4 * (len(present) - 1), np.arange(len(present)), present)
            cuts = np.unique(np.where(quartiles < distinct[-1], quartiles, distinct[-2]))
        return cls(ordered, distinct, len(present) < len(ordered), sd, cuts)

    def is_piled_at(self, value: float) -> bool:
        count = np.searchsorted(self.ordered, value, side="right") - np.searchsorted(self.ordered, value)
        return bool(count > max(2, PILE_SHARE * len(self.ordered)))


@dataclass(frozen=True, eq=False)
class Slope:
    """Gaussian noise around the point, within the column's range; seen as (z − x) / unit.

    The Gaussian is cut off at an end of the range, unless real values pile up there: then its tail does too.
    """

    origin: ClassVar[float] = 0.0

    label: str
    centre: float
    sd: float
    unit: float
    noise: float
    low: float
    high: float
    whole: bool
    piled: tuple[bool, bool]

    def draw(self, uniform: Floats) -> Floats:
        margin = 0.5 * self.whole
        ends = ndtr((np.array([self.low - margin, self.high + margin]) - self.centre) / self.noise)
        first, last = np.where(self.piled, (0, 1), ends)
        codes: Floats = self.centre + self.noise * ndtri(first + uniform * (last - first))
        if self.whole:
            return np.clip(codes.round(), np.ceil(self.low), np.floor(self.high))
        return np.clip(codes, self.low, self.high)

    def encode(self, codes: Floats) -> Floats:
        return (codes - self.centre) / self.unit

    def level(self, codes: Floats) -> Floats:
        return (codes - self.centre) / self.sd


@dataclass(frozen=True, eq=False)
class Match:
    """Real values drawn by frequency; seen as 1 when like the point's (low < z ≤ high, or blank), else 0."""

    origin: ClassVar[float] = 1.0

    label: str
    centre: float
    low: float
    high: float
    column: Column
    is_bin: bool = False

    def draw(self, uniform: Floats) -> Floats:
        ordered, rows = self.column.ordered, len(self.column.ordered)
        if np.isnan(self.centre):
            start, stop = np.searchsorted(ordered, np.nan), rows
        else:
            start, stop = np.searchsorted(ordered, [self.low, self.high], side="right")
        alike = int(stop - start)
        share = 1.0 if alike == rows else min(max(alike / rows, MIN_SHARE), 1 - MIN_SHARE)
        # The matching rows come first, then the rest in a circle: quartiles stay on Sobol's strata.
        as_in_data = share == alike / rows
        positions = uniform * rows if as_in_data else np.interp(uniform, [0, share, 1], [0, alike, rows])
        codes: Floats = ordered.take(start + positions.astype(np.intp), mode="wrap")
        return codes if alike else np.where(uniform < share, self.centre, codes)

    def encode(self, codes: Floats) -> Floats:
        if np.isnan(self.centre):
            return np.isnan(codes).astype(float)
        return ((self.low < codes) & (codes <= self.high)).astype(float)

    def level(self, codes: Floats) -> Floats:
        if not self.is_bin:
            return self.encode(codes)
        levels = (codes - self.centre) / self.column.sd
        return np.nan_to_num(levels) if self.column.has_blanks else levels


Term = Slope | Match


def term_for(feature: Feature, column: Column, code: float, settings: LimeSettings) -> Term:
    # A column of two values is a switch, whatever its dtype: nothing lies between them.
    switch = len(column.distinct) + column.has_blanks <= 2 and code in column.distinct
    if feature.is_categorical or np.isnan(code) or switch or not column.sd:
        label = f"{feature.name} is missing" if np.isnan(code) else f"{feature.name} = {feature.text(code)}"
        return Match(label, code, float(np.nextafter(code, -np.inf)), code, column)
    if settings.sampler == "quartile":
        position = int(np.searchsorted(column.cuts, code))
        low, high = np.r_[-np.inf, column.cuts, np.inf][position : position + 2].tolist()
        return Match(_bin_label(feature, low, code, high), code, low, high, column, is_bin=True)
    low, high = float(column.distinct[0]), float(column.distinct[-1])
    noise = settings.noise * (column.sd if settings.spread == "sd" else high - low)
    whole = feature.kind == "integer"
    return Slope(
        label=feature.name,
        centre=code,
        sd=column.sd,
        unit=column.sd if settings.units == "sd" else 1.0,
        # Rounding would undo noise much smaller than one step.
        noise=max(noise, 0.5) if whole else noise,
        low=min(low, code),
        high=max(high, code),
        whole=whole,
        piled=(column.is_piled_at(min(low, code)), column.is_piled_at(max(high, code))),
    )


def _bin_label(feature: Feature, low: float, code: float, high: float) -> str:
    """The bin in the fewest digits with which the point still lies inside it."""
    for digits in range(4, 18):
        if float(f"{low:.{digits}g}") < code <= float(f"{high:.{digits}g}"):
            break
    first, last = format_number(low, digits), format_number(high, digits)
    if np.isinf(high):
        return f"{feature.name} > {first}"
    return f"{feature.name} ≤ {last}" if np.isinf(low) else f"{first} < {feature.name} ≤ {last}"
