"""Calls a model, one call at a time, and takes one array from whatever it returns."""

import threading
import weakref
from collections.abc import Hashable, Mapping, MutableMapping
from contextlib import nullcontext
from typing import Any, ClassVar, cast

import numpy as np
import pandas as pd

from .errors import InputError, ModelError, quoted
from .estimator import Call
from .progress import holding
from .tables import plain_table

Answer = np.ndarray[Any, Any]


class ModelLock:
    """One for each model, however many boxes hold it. A model may reuse a buffer or keep state."""

    _by_model: ClassVar[MutableMapping[int, "ModelLock"]] = weakref.WeakValueDictionary()
    _making = threading.Lock()

    def __init__(self, model: Any) -> None:
        # Holding the model keeps its id from being reused.
        self._model, self.lock = model, threading.RLock()

    @classmethod
    def of(cls, model: Any) -> "ModelLock":
        with cls._making:
            return cls._by_model.setdefault(id(model), cls(model))

    def __reduce__(self) -> tuple[Any, ...]:
        return ModelLock.of, (self._model,)


def ask(call: Call, rows: Any, lock: ModelLock | None, convert: Call) -> dict[Hashable, Answer]:
    """Copies of the arrays in a model's answer, by name or position. A bare array has the key None."""
    with holding(lock.lock) if lock else nullcontext():
        try:
            return parts_of(call(convert(rows)), rows.shape[0])
        except Exception as error:
            raise ModelError(f"The model raised {type(error).__name__}: {error}") from error


def one_output(parts: Mapping[Hashable, Answer], output: Hashable | None, rows: int) -> Answer:
    """Shape (rows,) or (rows, several). `output` picks a part or, where there is but one, a column."""
    if output is not None and output in parts:
        key, output = output, None
    elif "logits" in parts or len(parts) == 1:
        key = "logits" if "logits" in parts else next(iter(parts))
    else:
        raise InputError(f"The model has the outputs {quoted(list(parts))}. Choose one with output=.")
    answer = parts[key]
    # A model that ends in `squeeze()` drops the axis of a single row.
    if rows == 1 and answer.shape[:1] != (1,):
        answer = answer[None]
    if answer.shape[:1] != (rows,) or sum(size != 1 for size in answer.shape[1:]) > 1:
        raise ModelError(
            f"The model was given {rows:,} rows and returned shape {parts[key].shape}: "
            "the wrong length. It must return one number or one list of class scores for each row."
        )
    answer = answer.reshape(rows, -1)
    if output is None:
        return answer[:, 0] if answer.shape[1] == 1 else answer
    if output not in range(answer.shape[1]):
        raise InputError(f"The model has no output {output!r}, only {quoted(range(answer.shape[1]))}.")
    return answer.take(cast(int, output), axis=1)


def parts_of(answer: Any, rows: int) -> dict[Hashable, Answer]:
    parts: Mapping[Hashable, Any] = {None: answer}
    if isinstance(answer, Mapping):
        parts = answer
    elif hasattr(answer, "logits") and not isinstance(answer, pd.DataFrame):
        parts = {"logits": answer.logits}
    elif isinstance(answer, list | tuple) and _holds_outputs(answer, rows):
        parts = dict(zip(getattr(answer, "_fields", range(len(answer))), answer, strict=True))
    # Beside its scores a network may return its loss, or its layers' states.
    kept = {key: part for key, part in parts.items() if key is None or _is_array(part)}
    return {key: np.array(plain_table(part)) for key, part in kept.items()}


def _holds_outputs(items: list[Any] | tuple[Any, ...], rows: int) -> bool:
    """As against one item for each row. scikit-learn lists a table of probabilities for each target."""
    least = 2 if isinstance(items, list) else 1
    return bool(items) and getattr(items[0], "ndim", 0) >= least and len(items[0]) == rows


def _is_array(part: Any) -> bool:
    return hasattr(part, "shape") or (isinstance(part, list) and not hasattr(next(iter(part), None), "grad"))
