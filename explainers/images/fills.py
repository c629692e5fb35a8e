"""What shows where a part of an image is taken away. Never the image itself, which would hide nothing."""

from functools import cached_property
from typing import Any

import numpy as np

from ..arrays import Bools
from ..errors import InputError
from .box import ImageBox
from .layout import Pixels, as_pixels

PLAIN = "a plain colour"
#: An image that is less of the data than this does not show in its mean.
FAINT_SHARE = 0.01


class Fills:
    """For one flat `image`."""

    def __init__(self, box: ImageBox, image: Pixels) -> None:
        self._box, self._image = box, image

    @cached_property
    def differs(self) -> Bools:
        """Which of the data's images are not this one."""
        return np.asarray((self._box.reference != self._image).any(axis=1))

    @property
    def is_alone(self) -> bool:
        """Whether the data has no other image."""
        return not self.differs.any()

    def others(self) -> Pixels:
        """The data without this image; a plain one, if that leaves none."""
        if self.is_alone:
            return self._plain[None]
        return self._box.reference if self.differs.all() else self._box.reference[self.differs]

    def one(self, fill: Any) -> Pixels:
        """From "mean" (of the `others`), "black", a value, a value for each channel, or an image."""
        box, layout = self._box, self._box.layout
        if isinstance(fill, str):
            if fill not in ("mean", "black"):
                raise InputError(f"A fill is 'mean', 'black', a colour or an image, not {fill!r}.")
            return box.black if fill == "black" else self._mean()
        values = as_pixels(fill)
        if values.shape in ((), (layout.channels,)):
            values = layout.flattened(values).reshape(layout.shape)
        return layout.encode_one(values)

    def _mean(self) -> Pixels:
        if self.differs.mean() > 1 - FAINT_SHARE:
            return self._box.mean_image
        return self._box.layout.rounded(self.others().mean(axis=0, dtype=float))

    @cached_property
    def _plain(self) -> Pixels:
        """Its mean colour, grey, black or white: the first to change the class, else the most telling.

        In any fixed colour, some model would see just what it sees in the image.
        """
        box, layout = self._box, self._box.layout
        low, high = float(self._image.min()), float(self._image.max())
        colours = [layout.picture(self._image).mean(axis=(0, 1), dtype=float), (low + high) / 2, low, high]
        plain = layout.rounded(np.array([layout.flattened(np.asarray(each)) for each in colours]))
        scores = box.scores(np.vstack([self._image, plain]))
        changed = scores[1:].argmax(axis=1) != scores[0].argmax()
        moved = np.abs(scores[1:] - scores[0]).sum(axis=1)
        chosen: Pixels = plain[(changed if changed.any() else moved).argmax()]
        return chosen
