"""A small neural network with an estimator's methods."""

from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from ..explainers.arrays import Floats
from ..explainers.progress import report

HIDDEN = (32, 32)
STEPS = 600
BATCH_ROWS = 256
LEARNING_RATE = 0.02
#: Rows answered at once: few enough to stay in the processor's cache.
BLOCK_ROWS = 1024
#: The penalty on squared weights, against the loss summed over all rows: small tables feel it most.
PENALTY = {"classification": 0.1, "regression": 10.0}


class Network:
    """Two hidden ReLU layers, trained by Adam. `classes` is 0 for regression.

    scikit-learn's perceptron counts epochs, where a count of steps gives any table the same training time.
    """

    def __init__(self, classes: int) -> None:
        self._classes = classes

    def fit(self, inputs: Floats, targets: NDArray[Any]) -> "Network":
        rng = np.random.default_rng(0)
        sizes = (inputs.shape[1], *HIDDEN, self._classes or 1)
        self.weights = [rng.normal(0, fan_in**-0.5, (fan_in, width)) for fan_in, width in pairwise(sizes)]
        self.biases = [np.zeros(width) for width in sizes[1:]]
        parameters = [*self.weights, *self.biases]
        means, squares = ([np.zeros_like(each) for each in parameters] for _ in range(2))
        decay = PENALTY["classification" if self._classes else "regression"] / len(inputs)
        for step in range(STEPS):
            if step % 100 == 0:
                report()
            batch = rng.integers(len(inputs), size=BATCH_ROWS)
            gradients = self.gradients(inputs[batch], targets[batch])
            rate = (
                LEARNING_RATE
                * (1 - step / STEPS)
                * (1 - 0.999 ** (step + 1)) ** 0.5
                / (1 - 0.9 ** (step + 1))
            )
            for parameter, gradient, mean, square in zip(parameters, gradients, means, squares, strict=True):
                gradient += decay * parameter
                mean += 0.1 * (gradient - mean)
                square += 0.001 * (gradient**2 - square)
                parameter -= rate * mean / (np.sqrt(square) + 1e-8)
        return self

    def gradients(self, inputs: Floats, targets: NDArray[Any]) -> list[Floats]:
        """Of the mean cross-entropy or squared error: by each layer's weights, then by each one's biases."""
        *layers, outputs = self._layers(inputs)
        if self._classes:
            error = softmax(outputs, axis=1) - np.eye(self._classes)[targets]
        else:
            error = 2 * (outputs - targets[:, None])
        errors = [error / len(inputs)]
        for layer, weight in zip(layers[:0:-1], self.weights[:0:-1], strict=True):
            errors.insert(0, errors[0] @ weight.T * (layer > 0))
        by_weights = [layer.T @ error for layer, error in zip(layers, errors, strict=True)]
        return [*by_weights, *(error.sum(axis=0) for error in errors)]

    def predict_proba(self, inputs: Floats) -> Floats:
        # With the classes as rows, each reduction runs along contiguous memory: several times faster.
        probabilities: Floats = softmax(self._outputs(inputs).T.copy(), axis=0).T
        return probabilities

    def predict(self, inputs: Floats) -> Floats:
        return self._outputs(inputs)[:, 0]

    def _outputs(self, inputs: Floats) -> Floats:
        blocks = np.array_split(inputs, 1 + len(inputs) // BLOCK_ROWS)
        return np.concatenate([self._layers(block)[-1] for block in blocks])

    def _layers(self, inputs: Floats) -> list[Floats]:
        """The inputs, each hidden layer's activations, and the outputs."""
        layers = [inputs]
        for weight, bias in zip(self.weights, self.biases, strict=True):
            sums = layers[-1] @ weight
            sums += bias
            layers.append(sums if weight is self.weights[-1] else np.maximum(sums, 0, out=sums))
        return layers
