"""What the samplers need to know of one column of the reference data, and how far "near" reaches in it."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, ndtri

from ..arrays import Floats
from ..domain import Domain

#: A value is *piled* when it is this common, as 0 is among capital gains.
PILE_SHARE = 0.05
#: The middle 95% of a normal column reach 1.96 standard deviations to either side of its median. The
#: standard deviation starts to measure a tail where one side is this short, and then measures nothing else.
SHORT_SIDE, SHORTEST_SIDE = 0.8, 0.3
#: Where a quarter of the distinct values lie within this many standard deviations, they are a cluster apart.
CLUSTER_WIDTH = 0.1
#: A spread reaches at least this share of the rows with another value, or it would vanish at the ends.
LEAST_REACH = 0.1
_MOST_QUANTILES = 512
_SCORES = np.array([-2.0, -1.0, 1.0, 2.0])


@dataclass(frozen=True, eq=False)
class Column:
    #: Every code in order, blanks last.
    ordered: Floats
    distinct: Floats
    has_blanks: bool
    domain: Domain
    sd: float
    cuts: Floats
    #: Evenly spaced, with the commonest value counted only as often as the next.
    quantiles: Floats
    #: From 0, where the standard deviation is a fair measure of the bulk, to 1, where it is none.
    unevenness: float

    @classmethod
    def of(cls, codes: Floats, domain: Domain) -> "Column":
        ordered = np.sort(codes)
        present = ordered[: np.searchsorted(ordered, np.nan)]
        firsts = np.flatnonzero(np.diff(present, prepend=np.nan) != 0)
        distinct, has_blanks = present[firsts], len(present) < len(ordered)
        if len(distinct) < 2:
            return cls(ordered, distinct, has_blanks, domain, 0.0, np.empty(0), distinct, 0.0)
        # A cut at the maximum would split nothing off, and hide a column that is mostly its maximum.
        quartiles = np.interp(np.arange(1, 4) / 4 * (len(present) - 1), np.arange(len(present)), present)
        cuts = np.unique(np.where(quartiles < distinct[-1], quartiles, distinct[-2]))
        # A pile of zeros says nothing of how the other values lie.
        counts = np.diff(firsts, append=len(present))
        values = np.repeat(distinct, np.minimum(counts, np.partition(counts, -2)[-2]))
        places = np.linspace(0, len(values) - 1, min(len(values), _MOST_QUANTILES)).round().astype(np.intp)
        sd = float(present.std())
        unevenness = _unevenness(values, distinct, max(sd, float(values.std())))
        return cls(ordered, distinct, has_blanks, domain, sd, cuts, values[places], unevenness)

    def is_piled_at(self, value: float) -> bool:
        count = np.searchsorted(self.ordered, value, side="right") - np.searchsorted(self.ordered, value)
        return bool(count > max(2, PILE_SHARE * len(self.ordered)))

    def spread(self, code: float) -> float:
        """How far near reaches from `code`: the standard deviation, or less where a tail sets that."""
        if not self.unevenness:
            return self.sd
        # Half, since on a long tail even the nearby rows differ by a factor, over which a model is lopsided.
        spread = self.sd * (self._local_sd(code) / 2 / self.sd) ** self.unevenness
        others = np.sort(np.abs(self.quantiles[self.quantiles != code] - code))
        # A pile is a state of its own, and to leave it is to take a typical other value.
        least = others[int((0.5 if self.is_piled_at(code) else LEAST_REACH) * len(others))]
        # Two digits, so that a sentence can state it exactly.
        return min(self.sd, float(f"{max(spread, least):.2g}"))

    def _local_sd(self, code: float) -> float:
        """The most that, taken once or twice either way, moves `code` by at most as many normal scores."""
        values, count = self.quantiles, len(self.quantiles)
        rank = (np.searchsorted(values, code) + np.searchsorted(values, code, side="right") + 1) / 2
        shares = ndtr(ndtri(rank / (count + 1)) + _SCORES)
        reached = np.interp(shares * (count + 1), np.arange(1, count + 1), values)
        return float(np.abs((reached - code) / _SCORES).min())


def _unevenness(values: Floats, distinct: Floats, sd: float) -> float:
    quarter = len(distinct) // 4
    if quarter >= 5 and (distinct[quarter:] - distinct[:-quarter]).min() < CLUSTER_WIDTH * sd:
        return 1.0
    low, median, high = values[(np.array([0.025, 0.5, 0.975]) * len(values)).astype(np.intp)]
    return float(np.interp(min(median - low, high - median) / sd, [SHORTEST_SIDE, SHORT_SIDE], [1, 0]))
