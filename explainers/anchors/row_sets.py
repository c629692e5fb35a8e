"""Which rows of a table meet a rule, as one bit a row, so that counting them takes microseconds."""

import numpy as np

from ..arrays import Bools, Floats
from ..schema import Schema
from .rule import Condition, Rule

#: A pool may outlive many searches, so what it remembers is bounded.
MOST_REMEMBERED = 4096


class RowSets:
    def __init__(self, codes: Floats, schema: Schema) -> None:
        self._codes, self._schema = codes, schema
        self._all = bits_of(np.ones(len(codes), dtype=bool))
        self._known: dict[Condition, int] = {}

    def meeting(self, *conditions: Condition) -> int:
        inside = self._all
        for condition in conditions:
            if (bits := self._known.get(condition)) is None:
                if len(self._known) >= MOST_REMEMBERED:
                    self._known.clear()
                bits = self._known[condition] = bits_of(Rule((condition,)).mask(self._codes, self._schema))
            inside &= bits
        return inside

    def mask(self, rule: Rule) -> Bools:
        packed = self.meeting(*rule.conditions).to_bytes(-(-len(self._codes) // 8))
        return np.unpackbits(np.frombuffer(packed, np.uint8), count=len(self._codes)).view(np.bool_)


def bits_of(mask: Bools) -> int:
    return int.from_bytes(np.packbits(mask).tobytes())
