"""The decimals that one explanation's numbers share."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ..formatting import format_number

if TYPE_CHECKING:
    from .explain import ShapleyValues

#: The largest effect is written to this many significant digits.
SIGNIFICANT = 3
#: An effect below this share of the output is a float's rounding.
ROUNDING = 1e-13


@dataclass(frozen=True)
class Digits:
    """Writes numbers that are added to each other, and so must share their decimals."""

    decimals: int

    @classmethod
    def fitting(cls, *effects: float) -> "Digits":
        power = math.floor(math.log10(max(map(abs, effects)) or 1))
        return cls(max(SIGNIFICANT - 1 - power, 0))

    @classmethod
    def of(cls, result: "ShapleyValues") -> "Digits":
        """Set by the effects, however large the output: 1,014.530 beside +0.280."""
        effect, output = max(map(abs, result.values.tolist())), abs(result.prediction)
        return cls.fitting(effect if effect > ROUNDING * output else output)

    @property
    def unit(self) -> float:
        """The step of the last digit."""
        return 10.0**-self.decimals

    def plain(self, value: float) -> str:
        return self._written(value, False)

    def signed(self, value: float) -> str:
        return self._written(value, True)

    def error(self, value: float) -> str:
        """Never 0, which would claim that an estimate is exact."""
        return self.plain(max(value, self.unit))

    def difference(self, value: float, less: float) -> str:
        """The subtraction written out, kept on one line."""
        operand = f"({self.plain(less)})" if round(less, self.decimals) < 0 else self.plain(less)
        return f"{self.plain(value)}\u00a0−\u00a0{operand}"

    def _written(self, value: float, signed: bool) -> str:
        scale = self.unit * 10 ** (SIGNIFICANT - 1)
        return format_number(round(float(value), self.decimals), SIGNIFICANT, scale=scale, signed=signed)
