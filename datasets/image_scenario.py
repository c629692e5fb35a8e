"""Images with a classifier to explain: the shipped digits, or a user's own."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ..explainers.arrays import Ints
from ..explainers.errors import InputError
from ..explainers.images import ImageBox
from ..explainers.tables import plain_table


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
        """`labels` are classes as `Output.position` takes them, one an image. `options` are `ImageBox`'s."""
        box = ImageBox(model, images, **options)
        title = title or f"Yours: {box.name}"
        if box.task != "classification":
            raise InputError("The Images page explains classifiers, but this model returns one number.")
        if labels is None:
            return cls(box, title=title)
        given = np.asarray(plain_table(labels))
        if given.shape != (len(box.reference),):
            raise InputError(f"{len(box.reference):,} images need as many labels; got shape {given.shape}.")
        which, distinct = pd.factorize(given, use_na_sentinel=False)
        positions = np.array([box.output.position(label) for label in distinct.tolist()], dtype=np.intp)
        return cls(box, positions[which], title=title)

    @cached_property
    def predicted(self) -> Ints:
        return self.box.fork().decisions(self.box.reference)

    @cached_property
    def probabilities(self) -> ImageBox:
        return self.box.with_softmax()
