"""The two networks for MNIST, run with NumPy. `mnist_training` defines and trains them, with torch."""

from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..explainers.images.layout import Pixels
from .threads import one_core

DATA = Path(__file__).parent / "data"
#: Images answered at once: few enough to stay in the processor's cache.
BLOCK_IMAGES = 256


class Network:
    """Takes (images, 1, 28, 28) in [−1, 1] and returns ten logits. A ReLU follows each layer but the last."""

    def __init__(self, key: str) -> None:
        with np.load(DATA / f"mnist-{key}.npz", allow_pickle=False) as saved:
            arrays = [saved[name].astype(np.float32) for name in saved]
        self._layers = list(zip(arrays[::2], arrays[1::2], strict=True))

    def __call__(self, images: Pixels) -> Pixels:
        blocks = np.array_split(images, 1 + len(images) // BLOCK_IMAGES)
        with one_core(self):
            return np.concatenate([self._logits(block) for block in blocks])

    def _logits(self, images: Pixels) -> Pixels:
        # The images run along the last axis, so that a convolution's windows are copied in long runs.
        values = np.moveaxis(images, 0, -1)
        for depth, (weight, bias) in enumerate(self._layers):
            if depth:
                np.maximum(values, 0, out=values)
            shape: tuple[int, ...] = ()
            if weight.ndim == 4:
                padded = values if depth else np.pad(values, [(0, 0), (1, 1), (1, 1), (0, 0)])
                values = _windows(padded, weight.shape[-1])
                shape = values.shape[3:5]
            flat = weight.reshape(len(weight), -1)
            values = flat @ values.reshape(flat.shape[1], -1)
            values += bias[:, None]
            values = values.reshape(len(weight), *shape, len(images))
        return values.T


def _windows(values: Pixels, side: int) -> Pixels:
    """(channels, side, side, rows, columns, images) at stride 2, from (channels, height, width, images)."""
    every = sliding_window_view(values, (side, side), axis=(1, 2))
    return every[:, ::2, ::2].transpose(0, 4, 5, 1, 2, 3)
