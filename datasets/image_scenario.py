"""Images with a classifier to explain: the shipped digits, or a user's own."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..explainers.arrays import Ints
from ..explainers.cached import cached_property
from ..explainers.errors import InputError, quoted
from ..explainers.images import ImageBox
from ..explainers.images.layout import as_array, is_tensor


@dataclass(frozen=True, eq=False)
class ImageScenario:
    box: ImageBox
    #: Each image's true class, as a position in the box's classes; None if they are not known.
    truth: Ints | None = None
    #: Whether these are MNIST's digits, to which a drawing can be compared.
    drawable: bool = False
    title: str = ""

    @classmethod
    def fitted(
        cls, model: Any, images: Any, labels: Any = None, title: str = "", **options: Any
    ) -> "ImageScenario":
        """`labels` are class names or class positions, one for each image. `options` are `ImageBox`'s."""
        box = ImageBox(model, images, **options)
        title = title or f"Yours: {getattr(model, '__name__', type(model).__name__)}"
        if box.task != "classification":
            raise InputError("The Images page explains classifiers, but this model returns one number.")
        if labels is None:
            return cls(box, title=title)
        given = as_array(labels) if is_tensor(labels) else np.asarray(labels)
        if given.shape != (len(box.reference),):
            raise InputError(f"{len(box.reference):,} images need as many labels; got shape {given.shape}.")
        truth = pd.Index(box.classes).get_indexer(pd.Index(given))
        if (truth < 0).any() and given.dtype.kind in "iu":
            truth = np.where(given < len(box.classes), given, -1)
        if (truth < 0).any():
            stranger = given[truth < 0].tolist()[0]
            raise InputError(f"The label {stranger!r} is not among the classes {quoted(box.classes)}.")
        return cls(box, truth.astype(np.intp), title=title)

    @cached_property
    def predicted(self) -> Ints:
        return self.box.fork().decisions(self.box.reference)

    @cached_property
    def probabilities(self) -> ImageBox:
        return self.box.with_softmax()
