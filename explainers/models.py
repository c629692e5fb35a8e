"""Reads a model's answers as scores, one column for each class."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral, Number
from typing import Any, cast

import numpy as np
import pandas as pd

from .adapters import described
from .answers import Answer, ModelLock, ask, one_output
from .arrays import Floats, Ints
from .errors import InputError, ModelError, quoted, require_choice
from .estimator import Call, Task, Unit

__all__ = ["ClassNames", "Model", "Output", "Task", "Unit"]

#: In the model's order, or by the model's own label.
ClassNames = Sequence[Hashable] | Mapping[Any, Hashable]


@dataclass(frozen=True)
class Output:
    """What the columns of a model's scores mean."""

    task: Task
    unit: Unit
    #: Empty for regression, whose scores are one column.
    classes: tuple[Hashable, ...] = ()
    #: What the model itself calls them.
    labels: tuple[Hashable, ...] = ()

    def position(self, label: Hashable) -> int:
        """Of a class given by its name, by the model's own label or, if neither are numbers, by position."""
        if not self.classes:
            raise InputError(f"target={label!r} names a class, but the model is a regression.")
        for known in (self.classes, self.labels):
            if label in known:
                return known.index(label)
        is_numbered = any(isinstance(each, Number) for each in self.classes + self.labels)
        if not is_numbered and isinstance(label, Integral) and 0 <= int(label) < len(self.classes):
            return int(label)
        raise InputError(f"The model has no class {label!r}. Its classes are {quoted(self.classes)}.")


class Model:
    """A user's model. `output` is None until its first answer, unless the model itself declares it."""

    def __init__(
        self,
        model: Any,
        task: Task | None = None,
        class_names: ClassNames | None = None,
        output: Hashable | None = None,
        thread_safe: bool = False,
    ) -> None:
        require_choice("task", task, ["classification", "regression", None])
        self.estimator = estimator = described(model)
        self._task, self._chosen = task or estimator.task, output
        self._lock = None if thread_safe else ModelLock.of(estimator.source)
        self._names = class_names
        if class_names is not None and not isinstance(class_names, Mapping):
            self._names = pd.Index(list(class_names)).tolist()
        self._predict: Call | None = None
        self.output: Output | None = None
        scores, predict = estimator.scores, estimator.predict
        call = predict or scores if self._task == "regression" else scores or predict
        assert call is not None
        self._call = call
        if self._task != "regression" and estimator.labels is not None:
            self._predict = predict if estimator.has_own_rule else None
            unit = estimator.unit if estimator.scores else "vote"
            self.output = self._classification(unit, self._own_labels(estimator.labels), declared=True)

    def answer(self, rows: Any) -> Answer:
        """What the model returns, unread: shape (rows,) or (rows, several)."""
        return self._ask(self._call, rows)

    def scores(self, rows: Any) -> Floats:
        """Shape (rows, classes), or (rows, 1) for regression."""
        answer = self.answer(rows)
        output = self.output or self._infer(answer)
        if output.unit == "vote":
            scores: Floats = np.eye(len(output.classes))[_positions(answer, output)]
        else:
            scores = _numbers(answer)
        if scores.shape[1] == 1 and len(output.classes) == 2:
            scores = _both_classes(scores, output.unit)
        if not output.classes and scores.shape[1] > 1:
            raise _several_targets(scores.shape[1])
        if scores.shape[1] != (len(output.classes) or 1):
            raise ModelError(
                f"The model returned {scores.shape[1]} numbers per row, for {len(output.classes)} classes."
            )
        # Only now, so that one bad answer does not decide how later ones are read.
        self.output = output
        return scores

    @property
    def has_own_rule(self) -> bool:
        """Whether the model picks the class itself, so that it need not be the one with the top score."""
        return self._predict is not None

    def decisions(self, rows: Any) -> Ints:
        """Each row's class, as a position in `classes`."""
        if self._predict is None or self.output is None:
            return np.asarray(self.scores(rows).argmax(axis=1))
        # An estimator's `predict` need not be its likeliest class: its threshold may have been tuned.
        return _positions(self._ask(self._predict, rows), self.output)

    def _ask(self, call: Call, rows: Any) -> Answer:
        return one_output(ask(call, rows, self._lock, self.estimator.convert), self._chosen, len(rows))

    def _own_labels(self, labels: Sequence[Any]) -> list[Hashable]:
        if np.ndim(labels[0]):
            if self._chosen not in range(len(labels)):
                raise _several_targets(len(labels))
            return list(np.asarray(labels[cast(int, self._chosen)]).tolist())
        # A multi-label classifier lists its targets as classes, and says 0 or 1 for each.
        return pd.Index(labels).tolist() if self._chosen is None else [0, 1]

    def _infer(self, answer: Answer) -> Output:
        is_number = answer.dtype.kind in "fiu"
        is_silent = self._task is None and self._names is None
        if self._task == "regression" or (is_silent and is_number and answer.ndim == 1):
            return Output("regression", "prediction")
        if answer.ndim == 2:
            scores = _numbers(answer)
            is_probability = (scores >= 0).all() and np.allclose(scores.sum(axis=1), 1, atol=1e-4)
            return self._classification("probability" if is_probability else "score", range(answer.shape[1]))
        names = list(self._names or ())
        if answer.dtype.kind == "f" and len(names) in (0, 2):
            return self._classification(self.estimator.unit, [0, 1])
        if answer.dtype.kind == "b":
            return self._classification("vote", [False, True], declared=True)
        if is_number and not all(isinstance(name, int) for name in names or [""]):
            return self._classification("vote", range(len(names) or 2))
        if not names:
            raise ModelError(f"The model returns labels such as {answer[0]!r}. List them all in class_names.")
        return self._classification("vote", names)

    def _classification(self, unit: Unit, labels: Sequence[Hashable], declared: bool = False) -> Output:
        """`declared` labels are the model's own words, not the positions of its scores."""
        names = labels if self._names is None else self._names
        if len(names) != len(labels):
            raise InputError(f"class_names has {len(names)} names, but the model {len(labels)} classes.")
        if isinstance(names, Mapping):
            if set(names) != set(labels):
                raise InputError(f"class_names must name each of the model's classes: {quoted(labels)}.")
            names = [names[label] for label in labels]
        elif declared:
            names = _in_model_order(names, labels)
        if len(set(names)) < len(names):
            raise InputError(f"class_names gives two classes one name: {quoted(names)}.")
        return Output("classification", unit, tuple(names), tuple(labels))


def _in_model_order(names: Sequence[Hashable], labels: Sequence[Hashable]) -> Sequence[Hashable]:
    """Names that are the model's own labels belong to those labels, in whatever order they were listed."""

    def plain(label: Hashable) -> Hashable:
        text = str(label).strip().casefold()
        return {"false": "0", "true": "1"}.get(text, text.removesuffix(".0"))

    own, given = [plain(label) for label in labels], {plain(name): name for name in names}
    if len(given) == len(names) and set(given) == set(own):
        return [given[label] for label in own]
    for name, label in zip(names, labels, strict=True):
        if isinstance(name, str) and plain(name) != plain(label) and plain(name) in own:
            raise InputError(
                f"class_names calls the class {label!r} {name!r}, which is another of the model's classes. "
                f"List the names in the model's order: {quoted(labels)}."
            )
    return names


def _several_targets(count: int) -> InputError:
    return InputError(
        f"The model predicts {count} targets. Choose the one to explain with output=, from 0 to {count - 1}."
    )


def _positions(answer: Answer, output: Output) -> Ints:
    if answer.ndim == 2:
        raise _several_targets(answer.shape[1])
    positions, labels = pd.factorize(answer, use_na_sentinel=False)
    for label in labels.tolist():
        if label not in output.labels:
            raise ModelError(
                f"The model returned {label!r}, not one of its classes {quoted(output.labels)}. "
                "Set class_names."
            )
    return np.array([output.labels.index(label) for label in labels.tolist()], dtype=np.intp)[positions]


def _numbers(answer: Answer) -> Floats:
    try:
        scores = answer.astype(float).reshape(len(answer), -1)
    except (TypeError, ValueError) as error:
        raise ModelError(f"The model must return numbers, but: {error}.") from error
    if not np.isfinite(scores).all():
        bad = (~np.isfinite(scores)).any(axis=1).sum()
        raise ModelError(f"The model returned NaN or infinity for {bad:,} of {len(scores):,} rows.")
    return scores


def _both_classes(second: Floats, unit: Unit) -> Floats:
    if unit == "score":
        return np.hstack([-second, second])
    if second.min() < 0 or second.max() > 1:
        raise ModelError(
            "A classifier that returns one number must return the second class's probability, but this gave "
            f"{second.flat[np.abs(second - 0.5).argmax()]:.4g}. Apply a sigmoid, or return a score per class."
        )
    return np.hstack([1 - second, second])
