"""One point to anchor: what counts as the same answer, and what the training rows say of a rule."""

import math
import re
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ..arrays import Bools, Floats, Row, Table
from ..blackbox import BlackBox, Target
from ..errors import InputError, require_number
from ..formatting import format_number
from .budget import Budget
from .row_sets import RowSets
from .rule import Condition, Rule

if TYPE_CHECKING:
    from .pools import DrawnPool

#: A regression's default band is this many standard deviations of its predictions, on this many rows.
BAND_SPREAD, BAND_ROWS = 0.5, 250


@dataclass(frozen=True)
class Outcome:
    """The answer that a rule promises: the point's class, or a value within `band` of its prediction."""

    target: Target
    band: float | None

    def __str__(self) -> str:
        if self.band is None:
            return str(self.target.label)
        return f"{self.number(self.target.value)} ± {format_number(self.band)}"

    def number(self, prediction: float) -> str:
        """The band sets the decimals, and zeros that would only pad them are left off."""
        return re.sub(r"\.0+$", "", format_number(prediction, 2 if self.band else 6, scale=self.band))

    def met_by(self, answers: NDArray[Any]) -> Bools:
        if self.band is None:
            return np.asarray(answers == self.target.index)
        # A model's last digits can depend on the size of the batch, which must not fail a band of 0.
        value = self.target.value
        return np.asarray(np.abs(answers - value) <= self.band + 1e-12 * abs(value))


class Problem:
    """A black box, forked for one run, and the point. `others` are tables whose categories it must know.

    Given the `pool` of an earlier run on this point, the model is not asked again about either.
    """

    def __init__(
        self,
        box: BlackBox,
        row: Row,
        band: float | None,
        budget: int,
        seed: int,
        *others: Table,
        pool: "DrawnPool | None" = None,
    ) -> None:
        require_number("seed", seed, 0, whole=True)
        self.seed = seed
        if band is not None:
            require_number("band", band, 0)
        self.run = run = box.fork(row, *others)
        self.schema = run.schema
        self.point = run.schema.encode_row(row)
        self.position = {name: index for index, name in enumerate(run.schema.names)}
        self.budget = Budget(run, budget)
        self.pool = pool
        if pool is not None:
            self._require_own(pool, band)
        self.outcome: Outcome = _outcome(run, self.point, band) if pool is None else pool.outcome
        self.empty_rule = Rule((), run.schema)
        #: The training codes, shape (features, rows), and each column sorted with its blanks last.
        self.columns: Floats = box.memo("columns", lambda: np.ascontiguousarray(box.reference.T))
        self.sorted: Floats = box.memo("sorted columns", lambda: np.sort(self.columns, axis=1))
        self._present = box.memo("values present", lambda: (~np.isnan(self.columns)).sum(axis=1))
        self._training = RowSets(self.columns.T, self.schema)
        self._shares: dict[Condition, float] = {}

    @property
    def rows(self) -> int:
        return len(self.run.reference)

    def present(self, index: int) -> Floats:
        """A column's values in order, without its blanks."""
        return self.sorted[index, : self._present[index]]

    def nearest(self, index: int, codes: Floats) -> Floats:
        """The closest value to each that the column can hold, the point's own among them."""
        held, own = self.run.domain(index).nearest(codes), self.point[index]
        return np.where(np.abs(codes - own) < np.abs(codes - held), own, held)

    def answers(self, codes: Floats) -> NDArray[Any]:
        """The model's class for each row, as a position in its classes; for a regression, its number."""
        self.budget.require(len(codes))
        return self.run.decisions(codes) if self.outcome.band is None else self.run.scores(codes)[:, 0]

    def leanings(self, codes: Floats) -> Floats:
        """The lead of the point's class over the next, or how far inside the band a prediction is."""
        self.budget.require(len(codes))
        scores, target = self.run.scores(codes), self.outcome.target
        if self.outcome.band is not None:
            room: Floats = self.outcome.band - np.abs(scores[:, 0] - target.value)
            return room
        others: Floats = np.delete(scores, target.index, axis=1).max(axis=1, initial=scores.min(initial=0))
        return scores[:, target.index] - others

    def passes(self, condition: Condition, codes: Floats) -> Bools:
        return condition.mask(codes, self.schema.features[self.position[condition.feature]])

    def holds(self, condition: Condition) -> bool:
        """Whether the point meets a condition."""
        return bool(self.passes(condition, self.point[[self.position[condition.feature]]])[0])

    def coverage(self, rule: Rule) -> float:
        """The share of training rows that meet the rule: an exact count."""
        return self._training.meeting(*rule.conditions).bit_count() / self.rows

    def share(self, condition: Condition) -> float:
        if (share := self._shares.get(condition)) is None:
            share = self._shares[condition] = self._training.meeting(condition).bit_count() / self.rows
        return share

    def area(self, rule: Rule) -> float:
        """The volume of the bounding box of the training rows inside, over that of all training rows.

        A categorical feature's extent is the number of its categories that occur.
        """
        inside = self.columns.compress(self._training.mask(rule), axis=1)
        if not inside.size:
            return 0.0
        whole = self.run.memo("extents", lambda: self._extents(self.columns))
        return math.prod(part / full for part, full in zip(self._extents(inside), whole, strict=True) if full)

    def _require_own(self, pool: "DrawnPool", band: float | None) -> None:
        """A pool holds one model's answers, as codes of one table, held against one row's."""
        if not hasattr(pool, "reference"):
            raise InputError(f"pool must come from sample_pool; a {type(pool).__name__} will not do.")
        differences = {
            "BlackBox": pool.reference is not self.run.reference,
            "row": pool.schema.values(pool.point) != self.schema.values(self.point),
            "set of categories": pool.schema.features != self.schema.features,
            "seed": pool.seed != self.seed,
            "band": pool.outcome.band is not None and band not in (None, pool.outcome.band),
        }
        for name, differs in differences.items():
            if differs:
                raise InputError(f"The pool was drawn for another {name}. Draw a new one with sample_pool.")

    def _extents(self, columns: Floats) -> list[float]:
        # fmax passes over NaN, so a column of blanks has no extent.
        extents = np.fmax(np.fmax.reduce(columns, axis=1) - np.fmin.reduce(columns, axis=1), 0)
        for index, feature in enumerate(self.schema.features):
            if feature.is_categorical:
                codes = np.fmin(columns[index], len(feature.categories)).astype(np.intp)
                extents[index] = np.count_nonzero(np.bincount(codes))
        return list(extents.tolist())


def _outcome(run: BlackBox, point: Floats, band: float | None) -> Outcome:
    target = run.target(point)
    if run.task != "regression":
        return Outcome(target, None)
    if band is None:
        spread = run.scores(run.reference[:: -(-len(run.reference) // BAND_ROWS)]).std()
        band = float(f"{BAND_SPREAD * spread:.2g}")
    return Outcome(target, band)
