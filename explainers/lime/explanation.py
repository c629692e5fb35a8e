"""LIME on one row of a table, and the record that it leaves."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Floats, Row, Table
from ..blackbox import BlackBox, Target, also_for_images
from ..errors import InputError, require_choice, require_number
from ..progress import report
from ..result import INTERNAL
from ..schema import Schema
from .findings import LimeFindings, findings_of
from .settings import FitSettings, KernelWidth, LimeSettings, Sampler, Spread, Units
from .surrogate import Z95, fit_surrogate
from .table import TableNeighbourhood, require_affordable, sample_around


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class LimeExplanation(LimeFindings):
    """A linear surrogate of the model near one point. Every Series is by feature, in the table's order.

    A number's weight is the effect of one of its `steps`; a category's or bin's is that of being in it.
    """

    settings: LimeSettings
    #: In raw units: the standard deviation, or the spread at the point where a long tail dwarfs that.
    steps: "pd.Series[float]"
    #: Per raw unit, which for a date is a day; NaN for a category or bin.
    raw_weights: "pd.Series[float]"
    #: What each weight is the weight of, such as "age" or "28 < age ≤ 37".
    terms: "pd.Series[str]"

    neighbourhood: TableNeighbourhood = field(metadata=INTERNAL)
    schema: Schema = field(metadata=INTERNAL)

    def predict(self, rows: Table | Row) -> Floats:
        """The surrogate's answer for any rows. A blank number counts as the point's own value."""
        design = self.neighbourhood.encode(self.schema.admitting(rows).encode(rows))
        return self.surrogate.predict(np.nan_to_num(design))

    def refit(self, **changes: Any) -> "LimeExplanation":
        """The same samples with another `kernel_width` or any of `FitSettings`; no model call."""
        for name in changes:
            require_choice("A setting to refit", name, [each.name for each in fields(FitSettings)])
        return replace(self, **_findings(self.neighbourhood, replace(self.settings, **changes), self.point))

    def __repr__(self) -> str:
        strongest = self.weights.abs().sort_values(ascending=False, kind="stable").index[:10]
        tied = self.ranks.duplicated(keep=False) & (self.weights != 0)
        labels = dict(zip(self.weights.index, self.neighbourhood.labels, strict=True))
        pad = max(len(labels[name]) for name in strongest)
        lines = [
            *self._headlines(),
            *(
                f"  {labels[name]:<{pad}}  {self.format(self.weights[name], signed=True)}"
                f" ± {self.format(Z95 * self.stderr[name])}"
                + (f"  (tied at rank {self.ranks[name]})" if tied[name] else "")
                for name in strongest
            ),
        ]
        if more := len(self.weights) - len(strongest):
            lines.append(f"  and {more} more")
        return "\n".join(lines)


@also_for_images
def fit_lime(
    box: BlackBox,
    row: Row,
    sampler: Sampler = "gaussian",
    samples: int = 4096,
    target: Hashable | None = None,
    seed: int = 0,
    *,
    kernel_width: KernelWidth = None,
    ridge: float = 1.0,
    max_features: int | None = None,
    control_variates: bool = True,
    hard_labels: bool = False,
    noise: float = 1.0,
    spread: Spread = "sd",
    units: Units = "sd",
) -> LimeExplanation:
    """Explain one prediction by a linear model fitted to the model's answers nearby (Ribeiro et al., 2016).

    `sampler` "gaussian" adds noise to the row: `noise` times each column's `spread`: its range, or its
    standard deviation, which on a skewed or heavy-tailed column gives way to the spread of the rows around
    this one. Distances and the ridge are in `units` (of that spread, or raw). "quartile" draws each
    column's real values and asks only whether they fall in the row's quartile. `target` is the class to
    explain, by default the predicted one; `hard_labels` fits to "is that class predicted?" in place of its
    score. `kernel_width` is σ in π = exp(−D²/σ²), and `max_features` the most weights that may be non-zero.
    `control_variates` steadies the weights on wide tables; without it they are the plain weighted ridge's.
    """
    settings = LimeSettings(
        sampler=sampler,
        samples=samples,
        kernel_width=kernel_width,
        ridge=ridge,
        max_features=max_features,
        control_variates=control_variates,
        hard_labels=hard_labels,
        noise=noise,
        spread=spread,
        units=units,
    )
    require_number("seed", seed, 0, whole=True)
    require_affordable(box, settings)
    run = box.fork(row)
    if hard_labels and run.task == "regression":
        raise InputError("hard_labels needs a classifier, but the model is a regression.")
    x = run.schema.encode_row(row)
    near, explained = sample_around(run, x, target, settings, seed)
    model_value = _hard_label(run, x, explained, target) if hard_labels else explained.value
    report(0.9, "Fitting the surrogate")
    point = run.schema.values(x)
    return LimeExplanation(
        point=point,
        target=explained,
        seed=seed,
        model_rows=run.model_rows,
        model_value=model_value,
        neighbourhood=near,
        schema=run.schema,
        **_findings(near, settings, point),
    )


def _hard_label(box: BlackBox, x: Floats, target: Target, asked: Hashable | None) -> float:
    return float(asked is None or box.decisions(x[None])[0] == target.index)


def _findings(near: TableNeighbourhood, settings: LimeSettings, point: Mapping[str, Any]) -> dict[str, Any]:
    """The fields of an explanation that depend on the fit."""
    surrogate = fit_surrogate(near, settings, path=True)
    found = findings_of(near, surrogate, point, near.per_step)
    names = found["weights"].index
    return found | {
        "settings": settings,
        "steps": pd.Series(near.steps, names, name="step"),
        "raw_weights": pd.Series(surrogate.weights * near.per_raw_unit, names, name="raw weight"),
        "terms": pd.Series([term.label for term in near.terms], names, name="term"),
    }
