"""How one column of a table is perturbed, and what the surrogate sees of it.

A term turns uniform numbers into codes (`draw`), and codes into the surrogate's feature (`encode`).
`origin` is that feature at the point; `level` is a code on a standard scale, for `curvature`.
"""

from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np
from scipy.special import ndtr, ndtri

from ..arrays import Floats
from ..domain import Domain
from ..features import Feature
from ..formatting import format_number
from .column import Column
from .settings import LimeSettings

#: Both "as at the point" and "otherwise" get at least this share of the samples, however rare in the data.
#: Without it a rare category would get a weight of 0 merely because no sample had it.
MIN_SHARE = 0.02
#: A slope is reported per standard deviation, unless that is more than this many times the samples' spread.
MOST_EXTRAPOLATION = 5


@dataclass(frozen=True, eq=False)
class Slope:
    """Gaussian noise around the point, in values that the column can hold; seen as (z − x) / unit.

    The Gaussian is cut off at an end of the range, unless real values pile up there: then its tail does too.
    """

    origin: ClassVar[float] = 0.0

    label: str
    centre: float
    #: The column's spread at the point.
    spread: float
    #: The change that a weight is the effect of, and whether that is the column's standard deviation.
    step: float
    is_sd: bool
    is_date: bool
    unit: float
    noise: float
    #: The column's, widened to hold the point.
    domain: Domain
    piled: tuple[bool, bool]

    @property
    def step_text(self) -> str:
        days = " day" if self.step == 1 else " days"
        return format_number(self.step, 3) + days * self.is_date

    def draw(self, uniform: Floats) -> Floats:
        margin = 0.5 * self.domain.whole
        ends = ndtr(
            (np.array([self.domain.low - margin, self.domain.high + margin]) - self.centre) / self.noise
        )
        first, last = np.where(self.piled, (0, 1), ends)
        return self.domain.nearest(self.centre + self.noise * ndtri(first + uniform * (last - first)))

    def encode(self, codes: Floats) -> Floats:
        return (codes - self.centre) / self.unit

    def level(self, codes: Floats) -> Floats:
        return (codes - self.centre) / self.spread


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
            start, stop = int(np.searchsorted(ordered, np.nan)), rows
        else:
            start, stop = np.searchsorted(ordered, [self.low, self.high], side="right").tolist()
        alike = stop - start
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
    return _slope(feature, column, code, settings)


def _slope(feature: Feature, column: Column, code: float, settings: LimeSettings) -> Slope:
    domain, spread = column.domain, column.spread(code) if settings.spread == "sd" else column.sd
    # Rounding to what the column holds would undo noise much smaller than the gap to the next value.
    half_gap = 0.5 * domain.whole
    if domain.levels is not None:
        half_gap = float(np.abs(domain.levels[domain.levels != code] - code).min()) / 2
        # The kernel must reach that value too.
        spread, domain = max(spread, half_gap), replace(domain, levels=np.union1d(domain.levels, code))
    noise = settings.noise * (spread if settings.spread == "sd" else domain.high - domain.low)
    low, high = min(domain.low, code), max(domain.high, code)
    ends = (np.ceil(low), np.floor(high)) if domain.whole else (low, high)
    is_sd = column.sd <= MOST_EXTRAPOLATION * spread
    return Slope(
        label=feature.name,
        centre=code,
        spread=spread,
        step=column.sd if is_sd else spread,
        is_sd=is_sd,
        is_date=feature.is_date,
        unit=spread if settings.units == "sd" else 1.0,
        noise=max(noise, half_gap),
        domain=replace(domain, low=ends[0], high=ends[1]),
        piled=(column.is_piled_at(low), column.is_piled_at(high)),
    )


def _bin_label(feature: Feature, low: float, code: float, high: float) -> str:
    if feature.is_date:
        # Whole days up to a cut are those up to its day.
        cuts = np.floor([low, high]) if feature.kind == "integer" else np.array([low, high])
        first, last = (feature.text(cut) if np.isfinite(cut) else "" for cut in cuts.tolist())
    else:
        # The fewest digits with which the point still lies inside the bin.
        for digits in range(int(np.clip(len(f"{abs(code):.0f}"), 4, 17)), 18):
            if float(f"{low:.{digits}g}") < code <= float(f"{high:.{digits}g}"):
                break
        first, last = (
            feature.text(cut)
            if feature.kind == "integer" and cut.is_integer()
            else format_number(cut, digits)
            for cut in (low, high)
        )
    if np.isinf(high):
        return f"{feature.name} > {first}"
    return f"{feature.name} ≤ {last}" if np.isinf(low) else f"{first} < {feature.name} ≤ {last}"
