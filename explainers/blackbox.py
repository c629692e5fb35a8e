"""A model with its reference data: all that an explainer may know of either."""

import copy
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import wraps
from typing import Any, cast

import numpy as np

from .adapters import adapted, fitted_table, require_same_answers
from .arrays import Floats, Ints, Row, Table
from .domain import Domain
from .errors import require_number
from .features import Feature
from .models import ClassNames, Model, Output, Task, Unit
from .progress import report
from .schema import Schema
from .tables import plain_table

#: A batch holds at most this many values (32 MB as floats), however wide the table.
BATCH_VALUES = 4_000_000
BATCH_ROWS = 50_000


@dataclass(frozen=True)
class Target:
    """The one column of a model's scores that is being explained."""

    index: int
    #: The class; None for regression.
    label: Hashable | None
    unit: Unit
    #: The model's answer at the point.
    value: float

    def __str__(self) -> str:
        return "the prediction" if self.label is None else f"the {self.unit} of {self.label}"


class BlackBox:
    """Any model, plus the reference data (usually its training rows) that says what inputs look like.

    `model` is a fitted estimator or Pipeline, a torch module, or a function. A function is given the type
    that `data` has, and returns (rows, classes) scores or, for regression, (rows,) numbers. `task` and
    `class_names` override what is inferred. `output` picks one of several targets. `one_hot` maps a
    feature's name to its dummy columns, which then count as one feature. `batch_rows` caps the rows in one
    call. The model gets one call at a time, unless it is `thread_safe`. A row without column names is read
    in the order of `data`.

    Explainers work on codes (see `features`): `reference` holds the data's, shape (rows, features).

    Given a stack of images as `data`, this makes an `images.ImageBox`.
    """

    def __new__(cls, model: Any = None, data: Any = None, **options: Any) -> "BlackBox":
        if cls is BlackBox and holds_images(data):
            from .images import ImageBox

            return super().__new__(ImageBox)
        return super().__new__(cls)

    def __init__(
        self,
        model: Any,
        data: Table,
        *,
        task: Task | None = None,
        class_names: ClassNames | None = None,
        output: Hashable | None = None,
        one_hot: Mapping[str, Sequence[str]] | None = None,
        batch_rows: int | None = None,
        thread_safe: bool = False,
    ) -> None:
        estimator = adapted(model, data)
        self.model = estimator.source if model is estimator else model
        self._model = Model(estimator, task, class_names, output, thread_safe)
        data = plain_table(data)
        table = fitted_table(estimator, data)
        schema = Schema.of(table, one_hot, [str(name) for name in estimator.levels])
        self.schema = replace(schema, data_columns=tuple(map(str, getattr(data, "columns", ()))))
        self.reference = self.schema.encode(table)
        require_same_answers(estimator, table, self.schema, self.reference)
        self.reference.flags.writeable = False
        if batch_rows is None:
            batch_rows = max(1, min(BATCH_ROWS, BATCH_VALUES // len(self.schema.dtypes)))
        require_number("batch_rows", batch_rows, 1, whole=True)
        self.batch_rows = batch_rows
        #: Rows sent to the model through this object. Each explanation counts its own, on a `fork`.
        self.model_rows = 0
        self._memo: dict[Hashable, Any] = {}
        if output is not None:
            # A model that has no such output is refused now.
            self.fork().target(self.reference[0])

    def __repr__(self) -> str:
        return f"BlackBox({self.name}, {len(self.reference):,} rows × {len(self.features)} features)"

    @property
    def name(self) -> str:
        """The model's class, function or library."""
        return self._model.estimator.name

    @property
    def features(self) -> tuple[Feature, ...]:
        return self.schema.features

    @property
    def output(self) -> Output:
        """The task, classes and unit. A model that has never answered is asked about one row."""
        if self._model.output is None:
            self.scores(self.reference[:1])
        assert self._model.output is not None
        return self._model.output

    @property
    def task(self) -> Task:
        return self.output.task

    @property
    def classes(self) -> tuple[Hashable, ...]:
        return self.output.classes

    def fork(self, *rows: Table | Row) -> "BlackBox":
        """A cheap copy for one explanation: it counts from 0, and knows any category new in `rows`."""
        fork = copy.copy(self)
        fork.model_rows = 0
        for each in rows:
            fork.schema = fork.schema.admitting(each)
        return fork

    def memo(self, key: Hashable, compute: Callable[[], Any]) -> Any:
        """Keep a statistic of `reference`, such as its sorted columns, for this box and all its forks."""
        if key not in self._memo:
            self._memo[key] = compute()
        return self._memo[key]

    def domain(self, index: int) -> Domain:
        """What a feature can hold. No made-up row may have another value there, but for the point's own."""
        whole = self.features[index].kind != "numeric"
        domain: Domain = self.memo(("domain", index), lambda: Domain.of(self.reference[:, index], whole))
        return domain

    def scores(self, codes: Floats) -> Floats:
        """The model's scores, shape (rows, classes); for regression (rows, 1)."""
        if not len(codes):
            return np.empty((0, len(self.classes) or 1))
        return np.concatenate([self._model.scores(self._send(batch)) for batch in self._batches(codes)])

    def decisions(self, codes: Floats) -> Ints:
        """The class that the model predicts for each row, as a position in `classes`."""
        if not len(codes):
            return np.empty(0, dtype=np.intp)
        return np.concatenate([self._model.decisions(self._send(batch)) for batch in self._batches(codes)])

    def target(self, point: Floats, label: Hashable | None = None, scores: Floats | None = None) -> Target:
        """What to explain at a point: the class named, else the one predicted.

        Costs at most two rows; one fewer given the point's `scores`.
        """
        scores = self.scores(point[None])[0] if scores is None else scores
        if label is not None:
            index = self.output.position(label)
        elif self.task == "regression":
            return Target(0, None, "prediction", float(scores[0]))
        else:
            index = int(self.decisions(point[None])[0] if self._model.has_own_rule else scores.argmax())
        return Target(index, self.classes[index], self.output.unit, float(scores[index]))

    def _batches(self, codes: Floats) -> list[Floats]:
        return [codes[start : start + self.batch_rows] for start in range(0, len(codes), self.batch_rows)]

    def _send(self, batch: Floats) -> Table:
        report()
        self.model_rows += len(batch)
        return self.schema.decode(batch)


def holds_images(data: Any) -> bool:
    """Whether each item of `data` has a height and a width, where a table's row has only a length."""
    if isinstance(data, list | tuple) and data:
        first = data[0] if hasattr(data[0], "ndim") else np.asarray(data[0], dtype=object)
        return bool(first.ndim >= 2)
    return bool(getattr(data, "ndim", 0) >= 3)


def also_for_images[**P, R](explain: Callable[P, R]) -> Callable[P, R]:
    """Hands a call whose box holds images to that function's adapter, which has options of its own."""

    @wraps(explain)
    def dispatch(box: BlackBox, row: Row, *args: Any, **options: Any) -> Any:
        # Imported late, since the adapters import the algorithms.
        from .images import ADAPTERS, ImageBox

        chosen: Any = ADAPTERS[explain.__name__] if isinstance(box, ImageBox) else explain
        return chosen(box, row, *args, **options)

    return cast(Callable[P, R], dispatch)
