"""The values that a column can hold. A model may fail on any other, or answer nonsense."""

from dataclasses import dataclass

import numpy as np

from .arrays import Floats

MOST_LEVELS = 1000
#: By Good and Turing, the share of rows whose value is seen once is the chance that a new row has a new one.
MOST_SEEN_ONCE = 0.01


@dataclass(frozen=True, eq=False)
class Domain:
    """Codes from `low` to `high`, both included."""

    low: float
    high: float
    whole: bool
    #: In order, where the data shows that nothing lies between them, as with terms of 12, 36 and 60 months.
    levels: Floats | None = None

    @classmethod
    def of(cls, codes: Floats, whole: bool) -> "Domain":
        values, counts = np.unique(codes[~np.isnan(codes)], return_counts=True)
        if not len(values):
            return cls(0.0, 0.0, whole)
        low, high = float(values[0]), float(values[-1])
        is_complete = len(values) <= MOST_LEVELS and (counts == 1).sum() <= MOST_SEEN_ONCE * counts.sum()
        has_gaps = not whole or len(values) <= high - low
        return cls(low, high, whole, values if len(values) > 1 and is_complete and has_gaps else None)

    def nearest(self, codes: Floats) -> Floats:
        """The closest value to each that the column can hold. A blank stays blank."""
        if self.levels is None:
            return np.clip(np.round(codes) if self.whole else codes, self.low, self.high)
        midpoints = (self.levels[:-1] + self.levels[1:]) / 2
        return np.where(np.isnan(codes), np.nan, self.levels[np.searchsorted(midpoints, codes)])
