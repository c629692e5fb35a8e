"""Labelled images with a model to explain: the shipped MNIST digits, or a user's own."""

from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..explainers.arrays import Ints
from ..explainers.errors import InputError
from ..explainers.images import ImageBox
from ..explainers.images.layout import Pixels, as_array, is_tensor
from ..explainers.schema import quoted
from .threads import one_core

MNIST_MODELS = {"dense": "Dense network", "conv": "Convolutional network"}


@dataclass(frozen=True, eq=False)
class ImageScenario:
    box: ImageBox
    #: Each image's true class, as a position in the box's classes; None if they are not known.
    truth: Ints | None = None
    #: Whether these are MNIST's digits, to which a drawing can be compared.
    drawable: bool = False

    @classmethod
    def labelled(cls, box: ImageBox, labels: Any = None) -> "ImageScenario":
        """`labels` are class names or class positions, one for each image."""
        if box.task != "classification":
            raise InputError("The Images page explains classifiers, but this model returns one number.")
        if labels is None:
            return cls(box)
        given = as_array(labels) if is_tensor(labels) else np.asarray(labels)
        if given.shape != (len(box.reference),):
            raise InputError(f"{len(box.reference):,} images need as many labels; got shape {given.shape}.")
        truth = pd.Index(box.classes).get_indexer(pd.Index(given))
        if (truth < 0).any() and given.dtype.kind in "iu":
            truth = np.where(given < len(box.classes), given, -1)
        if (truth < 0).any():
            stranger = given[truth < 0].tolist()[0]
            raise InputError(f"The label {stranger!r} is not among the classes {quoted(box.classes)}.")
        return cls(box, truth.astype(np.intp))

    @cached_property
    def predicted(self) -> Ints:
        return self.box.fork().decisions(self.box.reference)

    @cached_property
    def probabilities(self) -> ImageBox:
        return self.box.with_softmax()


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
