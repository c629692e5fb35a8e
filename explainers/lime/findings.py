"""What a LIME result reports of its surrogate, for a table or an image."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from ..arrays import Floats
from ..formatting import format_number
from ..result import INTERNAL, Explanation
from . import trust
from .neighbourhood import Neighbourhood
from .surrogate import Z95, Surrogate
from .trace import trace_of


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class LimeFindings(Explanation):
    method: ClassVar[str] = "lime"

    weights: "pd.Series[float]"
    #: weight ± 1.96 × stderr is a 95% interval for the mean weight over all seeds.
    stderr: "pd.Series[float]"
    #: 1 is the strongest. Weights that their intervals cannot tell apart share a rank.
    ranks: "pd.Series[int]"
    intercept: float
    #: Weighted R² on samples left out of the fit.
    r2: float
    #: The surrogate's value at the point, and the model's (0 or 1 with hard labels).
    surrogate_value: float
    model_value: float
    kernel_width: float
    effective_samples: float
    #: Reasons to doubt the weights, in words.
    caveats: tuple[str, ...]
    surrogate: Surrogate = field(metadata=INTERNAL)

    @property
    def intervals(self) -> pd.DataFrame:
        """95% intervals, as columns `low` and `high`."""
        return pd.DataFrame(
            {"low": self.weights - Z95 * self.stderr, "high": self.weights + Z95 * self.stderr}
        )

    @cached_property
    def effect_size(self) -> float:
        """The strongest weight's size, which sets how many digits are written."""
        return float(np.abs(self.weights.to_numpy()).max())

    def format(self, value: float, *, signed: bool = False) -> str:
        """An answer or an effect, with the decimals that give the strongest weight three digits."""
        return format_number(value, 3 if self.effect_size else 6, scale=self.effect_size, signed=signed)

    def _headlines(self) -> list[str]:
        model, surrogate = (self.format(value) for value in (self.model_value, self.surrogate_value))
        return [
            f"LIME for {self.target}: model {model}, surrogate {surrogate}, "
            f"held-out R² {format_number(self.r2, 3, scale=1)}",
            *self.caveats,
        ]


def findings_of(
    near: Neighbourhood, surrogate: Surrogate, names: Iterable[str], scale: Floats | float = 1.0
) -> dict[str, Any]:
    """The fields that depend on the fit. `scale` turns the surrogate's weights into those reported."""
    index, weights, stderr = pd.Index(list(names)), surrogate.weights * scale, surrogate.stderr * scale
    return {
        "weights": pd.Series(weights, index, name="weight"),
        "stderr": pd.Series(stderr, index, name="stderr"),
        "ranks": pd.Series(trust.ranks(weights, stderr), index, name="rank"),
        "intercept": surrogate.intercept,
        "r2": surrogate.r2,
        "surrogate_value": float(surrogate.predict(near.origin)),
        "kernel_width": surrogate.width,
        "effective_samples": surrogate.effective_samples,
        "caveats": trust.caveats(near, surrogate),
        "surrogate": surrogate,
        "trace": trace_of(near, surrogate),
    }
