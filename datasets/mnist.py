"""The MNIST digits that ship, with either of the two networks."""

from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from ..explainers.images import ImageBox
from ..explainers.images.layout import Pixels
from .image_scenario import ImageScenario
from .threads import one_core

MNIST_MODELS = {"dense": "Dense network", "conv": "Convolutional network"}


@cache
def mnist(model: str = "dense") -> ImageScenario:
    """The first 2,000 test digits, with pixels in [−1, 1], and a shipped network that returns logits."""
    # Only here is torch imported, so that no other page waits for it.
    import torch

    from .mnist_networks import trained

    network = trained(model)

    def logits(images: Pixels) -> Any:
        with one_core(network), torch.inference_mode():
            return network(torch.from_numpy(images)).numpy()

    with np.load(Path(__file__).parent / "data" / "mnist.npz", allow_pickle=False) as saved:
        images, labels = scaled(saved["images"])[:, None], saved["labels"]
    return ImageScenario(ImageBox(logits, images), labels.astype(np.intp), drawable=True)


def scaled(ink: Pixels) -> Pixels:
    """From 0…255 to what the networks take."""
    return (ink / np.float32(127.5) - 1).astype(np.float32)
