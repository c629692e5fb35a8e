"""One way to call an estimator, a torch module or a function, and to read what it returns."""

import sys
import threading
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

import numpy as np
import pandas as pd

from .arrays import Floats, Ints
from .errors import InputError, ModelError, require_choice
from .forests import is_plain_forest, mean_leaf

Task = Literal["classification", "regression"]
#: "score" is any number that is higher for a likelier class; "vote" is 1 for the predicted class, else 0.
Unit = Literal["probability", "score", "vote", "prediction"]


@dataclass(frozen=True)
class Output:
    """What the columns of a model's scores mean."""

    task: Task
    unit: Unit
    #: Empty for regression, whose scores are one column.
    classes: tuple[Hashable, ...] = ()


class Model:
    """A user's model. `output` is None until its first answer, unless the model itself declares it."""

    def __init__(self, model: Any, task: Task | None, class_names: Sequence[Hashable] | None) -> None:
        require_choice("task", task, ["classification", "regression", None])
        self._task = task
        self._names = None if class_names is None else tuple(pd.Index(list(class_names)).tolist())
        self._labels: list[Hashable] = []
        self._predict: Callable[[Any], Any] | None = None
        self.output: Output | None = None
        self._call: Callable[[Any], Any]
        if is_torch_module(model):
            self._call = _TorchCall(model)
        elif hasattr(model, "classes_") and hasattr(model, "predict") and task != "regression":
            self._adopt_classifier(model)
        elif hasattr(model, "predict"):
            self._call = model.predict
        elif callable(model):
            self._call = model
        else:
            raise InputError(
                f"The model must be an estimator, a torch module or a function, not {type(model).__name__}."
            )
        if is_plain_forest(model) and (self.output or not hasattr(model, "classes_")):
            # Its class is always its likeliest, so `predict` need not be asked either.
            self._call, self._predict = partial(mean_leaf, model), None

    def answer(self, rows: Any) -> np.ndarray[Any, Any]:
        """What the model returns, unread: shape (rows,) or (rows, several)."""
        return _answer(self._call, rows)

    def scores(self, rows: Any) -> Floats:
        """Shape (rows, classes), or (rows, 1) for regression."""
        answer = self.answer(rows)
        self.output = output = self.output or self._infer(answer)
        if output.unit == "vote":
            scores: Floats = np.eye(len(output.classes))[self._positions(answer)]
        else:
            scores = _numbers(answer)
        if output.classes and scores.shape[1] == 1 and len(output.classes) == 2:
            scores = _both_classes(scores, output.unit)
        if scores.shape[1] != (len(output.classes) or 1):
            expected = f"{len(output.classes)} classes" if output.classes else "regression"
            raise ModelError(f"The model returned {scores.shape[1]} numbers per row, for {expected}.")
        return scores

    @property
    def has_own_rule(self) -> bool:
        """Whether the model picks the class itself, so that it need not be the one with the top score."""
        return self._predict is not None

    def decisions(self, rows: Any) -> Ints:
        """Each row's class, as a position in `classes`."""
        if self._predict is None:
            return np.asarray(self.scores(rows).argmax(axis=1))
        # An estimator's `predict` need not be its likeliest class: its threshold may have been tuned.
        return self._positions(_answer(self._predict, rows))

    def _adopt_classifier(self, model: Any) -> None:
        if np.ndim(model.classes_[0]):
            raise InputError("The model predicts several targets. Pass a function that returns one of them.")
        self._labels = np.asarray(model.classes_).tolist()
        self._predict = model.predict
        # One-against-one scores have a column for each pair of classes, not for each class.
        by_pair = any(
            key.endswith("decision_function_shape") and value == "ovo"
            for key, value in getattr(model, "get_params", dict)().items()
        )
        unit: Unit
        if hasattr(model, "predict_proba"):
            self._call, unit = model.predict_proba, "probability"
        elif hasattr(model, "decision_function") and not by_pair:
            self._call, unit = model.decision_function, "score"
        else:
            self._call, unit = model.predict, "vote"
        self.output = Output("classification", unit, self._named(self._labels))

    def _infer(self, answer: np.ndarray[Any, Any]) -> Output:
        if answer.ndim == 2 and self._task != "regression":
            scores = _numbers(answer)
            is_probability = (scores >= 0).all() and np.allclose(scores.sum(axis=1), 1, atol=1e-4)
            classes = self._named(range(answer.shape[1]))
            return Output("classification", "probability" if is_probability else "score", classes)
        is_number = answer.dtype.kind in "fiu"
        if self._task == "regression" or (is_number and self._task is None and self._names is None):
            return Output("regression", "prediction")
        if answer.dtype.kind == "f" and len(self._names or (0, 1)) == 2:
            return Output("classification", "probability", self._named([0, 1]))
        if answer.dtype.kind == "b":
            self._labels = [False, True]
        elif is_number and not all(isinstance(name, int) for name in self._names or [""]):
            self._labels = list(range(len(self._names or (0, 1))))
        elif self._names:
            self._labels = list(self._names)
        else:
            raise ModelError(f"The model returns labels such as {answer[0]!r}. List them all in class_names.")
        return Output("classification", "vote", self._named(self._labels))

    def _named(self, labels: Sequence[Hashable]) -> tuple[Hashable, ...]:
        if self._names is not None and len(self._names) != len(labels):
            raise InputError(
                f"class_names has {len(self._names)} names, but the model {len(labels)} classes."
            )
        return self._names or tuple(labels)

    def _positions(self, answer: np.ndarray[Any, Any]) -> Ints:
        positions, labels = pd.factorize(answer, use_na_sentinel=False)
        for label in labels.tolist():
            if label not in self._labels:
                raise ModelError(
                    f"The model returned {label!r}, not one of its classes {self._labels}. Set class_names."
                )
        return np.array([self._labels.index(label) for label in labels.tolist()], dtype=np.intp)[positions]


def _answer(call: Callable[[Any], Any], rows: Any) -> np.ndarray[Any, Any]:
    """The model's answer, shape (rows,) or (rows, several)."""
    try:
        answer = np.asarray(call(rows))
    except Exception as error:
        raise ModelError(f"The model raised {type(error).__name__}: {error}") from error
    if answer.ndim not in (1, 2) or len(answer) != len(rows):
        raise ModelError(
            f"The model was given {len(rows):,} rows and returned shape {answer.shape}: "
            "the wrong length. It must return one number or one list of class scores for each row."
        )
    return answer[:, 0] if answer.shape[1:] == (1,) else answer


def _numbers(answer: np.ndarray[Any, Any]) -> Floats:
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


def is_torch_module(model: Any) -> bool:
    # Whoever holds a module has imported torch; nobody else should wait for it.
    return "torch" in sys.modules and isinstance(model, sys.modules["torch"].nn.Module)


class _TorchCall:
    """Runs a module for inference, on its own device and dtype, and leaves it as it was found."""

    # Two threads must not interleave switching a module's mode and restoring it.
    _mode_lock = threading.RLock()

    def __init__(self, module: Any) -> None:
        self._module = module

    def __call__(self, rows: Any) -> Any:
        import torch

        tensors = [*self._module.parameters(), *self._module.buffers()]
        like = next((tensor for tensor in tensors if tensor.is_floating_point()), torch.empty(0))
        values = rows.to_numpy(dtype=float, na_value=np.nan) if isinstance(rows, pd.DataFrame) else rows
        inputs = torch.tensor(values, dtype=like.dtype, device=like.device)
        with self._mode_lock, torch.no_grad():
            training = [part for part in self._module.modules() if part.training]
            try:
                for part in training:
                    part.training = False
                return self._module(inputs).cpu().double().numpy()
            finally:
                for part in training:
                    part.training = True
