"""A small torch network with an estimator's methods. Importing this module imports torch."""

from itertools import pairwise
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn import functional
from torch.optim.adam import adam

from ..explainers.arrays import Floats
from ..explainers.progress import report

HIDDEN = (32, 32)
STEPS = 600
BATCH_ROWS = 256
LEARNING_RATE = 0.02
ADAM: dict[str, Any] = {
    "beta1": 0.9,
    "beta2": 0.999,
    "eps": 1e-8,
    "amsgrad": False,
    "maximize": False,
    "fused": True,
}
#: The penalty on squared weights, against the loss summed over all rows: small tables feel it most.
PENALTY = {"classification": 0.1, "regression": 10.0}


class Network:
    """Two hidden ReLU layers, trained by Adam. `classes` is 0 for regression."""

    def __init__(self, classes: int) -> None:
        self._classes = classes

    def fit(self, inputs: Floats, targets: NDArray[Any]) -> "Network":
        generator = torch.Generator().manual_seed(0)
        sizes = (inputs.shape[1], *HIDDEN, self._classes or 1)
        # Bare tensors, because torch's own layers draw their first weights from the global generator.
        self._weights = [
            torch.randn(outputs, fan_in, generator=generator) / fan_in**0.5
            for fan_in, outputs in pairwise(sizes)
        ]
        self._biases = [torch.zeros(outputs) for outputs in sizes[1:]]
        parameters = [tensor.requires_grad_() for tensor in (*self._weights, *self._biases)]
        decay = PENALTY["classification" if self._classes else "regression"] / len(inputs)
        # Adam as a function, with its state kept here: the class takes a second to import torch's compiler.
        means, squares = ([torch.zeros_like(tensor) for tensor in parameters] for _ in range(2))
        counts = [torch.zeros(()) for _ in parameters]
        x = torch.from_numpy(np.ascontiguousarray(inputs, dtype=np.float32))
        y = torch.tensor(targets, dtype=torch.long if self._classes else torch.float32)
        for step in range(STEPS):
            if step % 100 == 0:
                report()
            batch = torch.randint(len(x), (BATCH_ROWS,), generator=generator)
            outputs = self._forward(x[batch])
            if self._classes:
                loss = functional.cross_entropy(outputs, y[batch])
            else:
                loss = functional.mse_loss(outputs[:, 0], y[batch])
            gradients = list(torch.autograd.grad(loss, parameters))
            rate = LEARNING_RATE * (1 - step / STEPS)
            with torch.no_grad():
                adam(parameters, gradients, means, squares, [], counts, lr=rate, weight_decay=decay, **ADAM)
        # In double precision a row's answer does not depend on the batch that it came in.
        self._weights = [tensor.detach().double() for tensor in self._weights]
        self._biases = [tensor.detach().double() for tensor in self._biases]
        return self

    def predict_proba(self, inputs: Floats) -> Floats:
        return self._forward(torch.from_numpy(inputs)).softmax(dim=1).numpy()

    def predict(self, inputs: Floats) -> Floats:
        return self._forward(torch.from_numpy(inputs))[:, 0].numpy()

    def _forward(self, x: torch.Tensor) -> torch.Tensor:
        for weight, bias in zip(self._weights[:-1], self._biases[:-1], strict=True):
            x = functional.linear(x, weight, bias).relu_()
        return functional.linear(x, self._weights[-1], self._biases[-1])
