"""The stage with labelled samples on it: shows any rule, and its numbers, without asking the model."""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from ....explainers.anchors import Distribution, Pool, Rule
from ....explainers.anchors.row_sets import RowSets
from ....explainers.anchors.steps import Count
from ....explainers.arrays import Bools, Floats
from ...figures.anchor_box import box_marks, box_shape, handle_marks, handles_of
from ...figures.anchor_words import conclusion, percent, rule_sentence, tally
from ...marks import Dots, Mark
from ...stage import Stage
from ...story import Frame, Text
from ...subject import Subject
from ...view import View
from ...widgets import term
from .link import entries_of, range_of
from .options import Options, pool_of

#: More samples than this would hide the regions behind them.
MOST_SAMPLE_DOTS = 2400
#: Of a longer table, a drag counts an even sample, and says that its numbers are estimates.
MOST_LIVE_ROWS = 50_000
FADED = 0.28


def labelled(subject: Subject, source: Distribution, band: float | None) -> tuple[Pool, Pool | None]:
    """The samples that a drag counts, and the held-out rows, whose answers the scenario has already."""
    chosen, pool = subject.scenario, pool_of(subject, source, band)
    held_out = chosen.dataset.held_out
    if held_out.all() or not held_out.any():
        return pool, None
    answers = chosen.answers[held_out]
    return pool, Pool(
        chosen.codes[held_out], answers, pool.outcome.met_by(answers), pool.schema, pool.outcome
    )


@dataclass(frozen=True)
class Board:
    """Equal to another for the same point, axes and settings, so that its story can be cached."""

    subject: Subject
    #: The features on the axes.
    features: tuple[str, ...]
    options: Options
    distribution: Distribution
    stage: Stage = field(compare=False)

    @classmethod
    def on(cls, stage: Stage, options: Options, distribution: Distribution) -> "Board":
        features = tuple(axis.feature.name for axis in (stage.x, stage.y) if axis.index is not None)
        return cls(stage.subject, features, options, distribution, stage)

    @property
    def is_forced(self) -> bool:
        return self.distribution == "forced"

    @cached_property
    def pools(self) -> tuple[Pool, Pool | None]:
        """Forced samples differ for every rule, so in their place a drag counts the real rows."""
        return labelled(self.subject, "rows" if self.is_forced else self.distribution, self.options.band)

    @property
    def things(self) -> str:
        return "real rows" if self.distribution in ("rows", "forced") else "samples"

    @property
    def shows_samples(self) -> bool:
        """Otherwise the real rows are the dots, and those outside the rule fade."""
        return self.things == "samples" and not self.stage.is_slice

    @cached_property
    def _shown_codes(self) -> Floats:
        return self.subject.scenario.codes[self.stage.rows]

    @cached_property
    def _training(self) -> RowSets:
        return RowSets(self.subject.box.reference, self.subject.box.schema)

    def coverage(self, rule: Rule) -> float:
        return self._training.meeting(*rule.conditions).bit_count() / len(self.subject.box.reference)

    def readings(self, rule: Rule, forced: float = np.nan, area: float = np.nan) -> dict[str, Text]:
        """The scorecard's text, by element id. `tools/box.mjs` writes the same during a drag."""
        pool, held_out = self.pools
        count, coverage = pool.count(rule), self.coverage(rule)
        unseen = held_out.count(rule) if held_out else Count(0, 0)
        return {
            "precision": percent(count.precision),
            "precision-forced": percent(forced),
            "coverage": percent(coverage),
            "tally": tally(count, self.things),
            "rule-text": rule_sentence(rule, pool.outcome, count, self.things),
            "held-out": f"{percent(unseen.precision)} of {unseen.samples:,}"
            if unseen.samples
            else "none inside",
            "sample-coverage": percent(count.samples / len(pool.codes)),
            "area": percent(area),
        }

    def frame(
        self,
        caption: str,
        line: int | None,
        rule: Rule,
        count: Count | None = None,
        *,
        area: float = np.nan,
        marks: dict[str, dict[str, Any]] | None = None,
        text: dict[str, Text] | None = None,
        **rest: Any,
    ) -> Frame:
        """A step that shows `rule`, whose precision the search had measured as `count`.

        `tools/box.mjs` draws the rule and counts its numbers, as it does in a drag, so a frame is small.
        It holds only the columns of the box at rest, so on a slice the counts are made here.
        """
        shown: dict[str, dict[str, Any]] = {"box": {"rule": entries_of(rule)}}
        known: dict[str, Text] = {} if math.isnan(area) else {"area": percent(area)}
        if self.stage.is_slice or self.is_forced:
            known = self.readings(rule, count.precision if count else np.nan, area)
            shown |= self._highlight(rule) | {"here": self.place(rule, count)}
        return Frame(caption, line, marks=shown | (marks or {}), text=known | (text or {}), **rest)

    def place(self, rule: Rule, count: Count | None = None) -> dict[str, Any]:
        """Where a rule's dot lies on the precision–coverage chart."""
        count = count if self.is_forced else self.pools[0].count(rule)
        if not count or not count.samples:
            return {"x": [1.0], "y": [0.0], "alpha": 0}
        return {"x": [count.precision], "y": [self.coverage(rule)], "alpha": 1}

    def draw(self, view: View, rule: Rule, dots: str) -> None:
        """The box, its handles, and the tool that drags them. `dots` says which real rows to show."""
        marks = (
            self._data(dots) | self._samples() | box_marks(self.stage, rule) | handle_marks(self.stage, rule)
        )
        for name, fields in self._highlight(rule).items():
            marks[name] = replace(marks[name], **fields)
        for name, mark in marks.items():
            view.mark(name, mark)
        names = list(dict.fromkeys([*self.features, *(each.feature for each in rule.conditions)]))
        pool, held_out = self.pools
        view.tool(
            "box",
            rule=entries_of(rule),
            features={name: self._feature(name) for name in names},
            axes=self.axes(),
            handles=handles_of(self.stage),
            samples=self._table(pool.codes, names, pool.agrees),
            training=self._table(self.subject.box.reference, names),
            held_out=held_out and self._table(held_out.codes, names, held_out.agrees),
            shown=None if self.shows_samples else self._table(self._shown_codes, names),
            things=self.things,
            forced=self.is_forced,
            conclusion=conclusion(pool.outcome),
        )

    def axes(self) -> list[dict[str, Any]]:
        pairs = zip((self.stage.x, self.stage.y), self.stage.point, strict=True)
        return [axis.for_browser() | {"point": point} for axis, point in pairs]

    def _highlight(self, rule: Rule) -> dict[str, dict[str, Any]]:
        if not self.shows_samples:
            return {"rows-inside": {"only": rule.mask(self._shown_codes, self.subject.box.schema)}}
        clip = tuple(box_shape(self.stage, rule)["box"].values())
        return {"samples-inside": {"clip": clip}}

    def _samples(self) -> dict[str, Mark]:
        if not self.shows_samples:
            return {}
        pool, stage = self.pools[0], self.stage
        is_grid = self.distribution == "grid"
        drawn = slice(None if is_grid else MOST_SAMPLE_DOTS)
        # On a line the samples are a strip along the foot.
        x, y = stage.place(pool.codes[drawn], stage.y.low + 0.015 * (stage.y.high - stage.y.low))
        size = 3.0 if stage.is_line else 0.9 if is_grid else 1.15
        samples = Dots(x, y, size, z=-1, **stage.colors(pool.answers[drawn]))
        return {"samples": replace(samples, alpha=0.16), "samples-inside": replace(samples, alpha=0.7)}

    def _data(self, dots: str) -> dict[str, Mark]:
        chosen, stage, target = self.subject.scenario, self.stage, self.subject.target
        data = stage.data
        if dots == "training":
            data = replace(data, size=np.where(chosen.dataset.held_out[stage.rows], 0, data.size))
        marks: dict[str, Mark] = {"data": data}
        if not self.shows_samples:
            marks = {"data": replace(data, alpha=FADED), "rows-inside": replace(data, link=None)}
        if dots == "population" and (everyone := chosen.dataset.population) is not None:
            classes = np.array([self.subject.box.classes.index(label) for label in everyone.iloc[:, -1]])
            places = stage.place(
                self.subject.box.schema.encode(everyone.iloc[:, :-1]), 1.0 * (classes == target.index)
            )
            marks["population"] = Dots(*places, 3.0, hollow=True, z=-1, **stage.colors(classes))
        return marks

    def _feature(self, name: str) -> dict[str, Any]:
        span = range_of(self.subject, name)
        limits = {"digits": span.digits, "ends": span.ends, "tightest": span.tightest}
        return span.axis.for_browser() | limits

    def _table(self, codes: Floats, names: list[str], agrees: Bools | None = None) -> dict[str, Any]:
        stride = math.ceil(len(codes) / MOST_LIVE_ROWS)
        codes = codes[::stride]
        indices = {name: self.subject.box.schema.index(name) for name in names}
        columns = {name: _compact(codes[:, at], self.subject.point[at]) for name, at in indices.items()}
        packed = None if agrees is None else np.packbits(agrees[::stride], bitorder="little")
        return {"size": len(codes), "columns": columns, "agrees": packed, "thinned": stride > 1}


def sample_legend(subject: Subject, distribution: Distribution) -> list[Any]:
    if distribution in ("rows", "forced") or len(subject.point) > 2:
        meaning = "A row can lie in the box and still break a condition on a feature that is not on an axis."
        return [term("faded: outside the rule", meaning)]
    meaning = "Made-up points, coloured by the model's answer. Precision counts all that are inside the box."
    return [term("strip: samples" if len(subject.point) == 1 else "small dots: samples", meaning)]


def _compact(column: Floats, point: float) -> dict[str, Any]:
    """The fewest bytes that keep every value exactly, so that the browser's counts are Python's.

    Samples around the point are drawn as single-precision offsets from it.
    """
    for dtype, origin in ((np.uint8, 0), (np.float32, 0), (np.float32, point)):
        with np.errstate(invalid="ignore", over="ignore"):
            small = (column - origin).astype(dtype)
        if np.array_equal(origin + small.astype(float), column, equal_nan=True):
            return {"origin": origin, "offsets": small}
    return {"origin": 0, "offsets": column}
