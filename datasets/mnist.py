"""The MNIST digits that ship, with either of the two networks."""

from functools import cache

import numpy as np

from ..explainers.images import ImageBox
from ..explainers.images.layout import Pixels
from .image_scenario import ImageScenario
from .mnist_networks import DATA, Network

MNIST_MODELS = {"dense": "Dense network", "conv": "Convolutional network"}


@cache
def mnist(model: str = "dense") -> ImageScenario:
    """The first 2,000 test digits, with pixels in [−1, 1], and a shipped network that returns logits."""
    with np.load(DATA / "mnist.npz", allow_pickle=False) as saved:
        images, labels = scaled(saved["images"])[:, None], saved["labels"]
    box = ImageBox(Network(model), images, thread_safe=True)
    return ImageScenario(box, labels.astype(np.intp), drawable=True)


def scaled(ink: Pixels) -> Pixels:
    """From 0…255 to what the networks take."""
    return np.asarray(ink / np.float32(127.5) - 1, np.float32)
