"""A program saved by `torch.export.save`, as a model of rows."""

import io
import zipfile
from collections.abc import Hashable
from typing import Any

import numpy as np
import torch

from ...explainers.answers import Answer, parts_of
from ...explainers.errors import InputError


class ExportedModel:
    """Takes any number of rows, whatever batch size the program was exported for."""

    def __init__(self, archive: bytes) -> None:
        # torch would log a traceback before it raised.
        zipfile.ZipFile(io.BytesIO(archive))
        program = torch.export.load(io.BytesIO(archive))
        inputs = [
            node.meta["val"]
            for node in program.graph.nodes
            if node.name in program.graph_signature.user_inputs
        ]
        if len(inputs) != 1 or inputs[0].ndim != 2:
            raise InputError("The torch program must take one tensor, of rows by columns.")
        rows, columns = inputs[0].shape
        self._archive, self._dtype = archive, inputs[0].dtype
        self._module = _for_inference(program.module())
        if isinstance(columns, int):
            self.n_features_in_ = columns
        if isinstance(rows, int):
            self._fewest, self._most = rows, rows
        else:
            allowed = program.range_constraints[rows.node.expr]
            self._fewest, self._most = max(2, int(allowed.lower)), int(min(allowed.upper, 1 << 30))

    def __reduce__(self) -> tuple[Any, ...]:
        return ExportedModel, (self._archive,)

    def predict(self, rows: Any) -> dict[Hashable, Answer]:
        inputs = torch.tensor(np.asarray(rows, dtype=float), dtype=self._dtype)
        answers = []
        with torch.no_grad():
            for batch in torch.split(inputs, self._most):
                padding = batch[:1].expand(max(0, self._fewest - len(batch)), -1)
                parts = parts_of(self._module(torch.cat([batch, padding])), len(batch) + len(padding))
                answers.append({key: _rows(part, len(batch), len(padding)) for key, part in parts.items()})
        return {key: np.concatenate([each[key] for each in answers]) for key in answers[0]}


def _rows(answer: Answer, count: int, padding: int) -> Answer:
    return answer.reshape(count + padding, -1)[:count]


def _for_inference(module: Any) -> Any:
    """Export writes the mode into each dropout and batch norm call, out of the reach of `eval()`."""
    for node in module.graph.nodes:
        for position, argument in enumerate(getattr(getattr(node.target, "_schema", None), "arguments", [])):
            if argument.name in ("train", "training") and position < len(node.args):
                node.update_arg(position, False)
    module.recompile()
    return module
