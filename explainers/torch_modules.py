"""Runs a user's torch module for inference, on its own device and dtype, and leaves it as it was found."""

import sys
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from .tables import as_array, is_tensor

#: The calls under way on each layer that was found training. Two modules may share layers.
_evaluating: Counter[int] = Counter()
_switching = threading.Lock()


def is_torch_module(model: Any) -> bool:
    # Whoever holds a module has imported torch; nobody else should wait for it.
    return "torch" in sys.modules and isinstance(model, sys.modules["torch"].nn.Module)


class TorchCall:
    def __init__(self, module: Any) -> None:
        self._module = module
        #: Nothing but a call tells whether a module takes indices, as an embedding does.
        self._takes_integers: bool | None = None

    def __call__(self, rows: Any) -> Any:
        import torch

        tensors = [*self._module.parameters(), *self._module.buffers()]
        like = next((tensor for tensor in tensors if tensor.is_floating_point()), torch.empty(0))
        if not is_tensor(rows):
            values = as_array(rows)
            rows = torch.tensor(
                values.astype(float) if values.dtype == object else np.ascontiguousarray(values)
            )
        with _evaluation_mode(self._module), torch.no_grad():
            if not self._takes_integers:
                try:
                    answer = self._module(rows.to(like.device, like.dtype))
                except (RuntimeError, IndexError, TypeError):
                    if self._takes_integers is not None or not rows.long().equal(rows):
                        raise
                else:
                    self._takes_integers = False
                    return answer
            if not rows.long().equal(rows):
                raise ValueError("it takes whole numbers, but a row holds a fraction or a blank")
            answer = self._module(rows.to(like.device, torch.long))
            self._takes_integers = True
            return answer


@contextmanager
def _evaluation_mode(module: Any) -> Iterator[None]:
    with _switching:
        parts = [part for part in module.modules() if part.training or id(part) in _evaluating]
        for part in parts:
            _evaluating[id(part)] += 1
            part.training = False
    try:
        yield
    finally:
        with _switching:
            for part in parts:
                _evaluating[id(part)] -= 1
                if not _evaluating[id(part)]:
                    del _evaluating[id(part)]
                    part.training = True
