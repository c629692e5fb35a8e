"""The features of an image: single pixels, or patches of similar ones (superpixels)."""

from dataclasses import dataclass, field
from functools import cached_property
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..arrays import Floats, Ints
from ..errors import InputError, require_number
from .box import ImageBox
from .layout import Pixels, as_pixels

#: Every estimator solves a regression with an unknown for each segment.
MOST_SEGMENTS = 2_500
MOST_DEFAULT_PATCHES = 36


@dataclass(frozen=True, eq=False)
class Segments:
    #: Each pixel's segment, from 0 with none skipped. Shape (H, W).
    labels: Ints = field(repr=False)

    @classmethod
    def of(cls, box: ImageBox, image: Pixels, segments: Any) -> "Segments":
        """From "pixels", a rough number of patches (None suits the image's size), or a label per pixel."""
        size = (box.layout.height, box.layout.width)
        if isinstance(segments, Segments):
            labels = segments.labels
        elif isinstance(segments, str):
            if segments != "pixels":
                raise InputError(f"segments is 'pixels', a number or a label per pixel, not {segments!r}.")
            labels = np.arange(size[0] * size[1]).reshape(size)
        elif segments is None or isinstance(segments, Integral | float):
            count: Any = default_patches(box) if segments is None else segments
            require_number("segments", count, 2, MOST_SEGMENTS, whole=True)
            labels = _superpixels(box.layout.picture(image), count)
        else:
            labels = as_pixels(segments)
        if labels.shape != size or labels.dtype.kind not in "iub":
            raise InputError(
                f"segments needs a whole number for each pixel, shape {size}; "
                f"got {labels.dtype} of shape {labels.shape}."
            )
        distinct, numbered = np.unique(labels, return_inverse=True)
        if len(distinct) > MOST_SEGMENTS:
            raise InputError(
                f"At most {MOST_SEGMENTS:,} segments can be explained, not {len(distinct):,}. "
                "Ask for a number of patches, such as segments=100."
            )
        return cls(numbered.reshape(size))

    @cached_property
    def sizes(self) -> Ints:
        """Pixels in each segment."""
        return np.bincount(self.labels.ravel())

    def __len__(self) -> int:
        return len(self.sizes)

    @property
    def are_pixels(self) -> bool:
        return len(self) == self.labels.size

    @cached_property
    def names(self) -> tuple[str, ...]:
        if self.are_pixels:
            places = (divmod(at, self.labels.shape[1]) for at in self.labels.argsort(axis=None).tolist())
            return tuple(f"pixel {row},{column}" for row, column in places)
        return tuple(f"patch {number}" for number in range(len(self)))

    def spread(self, values: ArrayLike) -> Floats:
        """A value for each segment as an (H, W) map in which every pixel has its segment's."""
        spread: Floats = np.asarray(values, dtype=float)[self.labels]
        return spread


def default_patches(box: ImageBox) -> int:
    """Patches of about 5 × 5 pixels on a digit, and few enough on a photograph for a modest budget."""
    return int(np.clip(np.sqrt(box.layout.height * box.layout.width), 4, MOST_DEFAULT_PATCHES))


def _superpixels(picture: NDArray[Any], count: int) -> Ints:
    """SLIC (Achanta et al., 2012), on the image rescaled to 0…1. A flat image gets a grid."""
    from skimage.segmentation import slic

    labels: Ints = slic(
        picture.astype(float),
        count,
        compactness=0.3,
        # Texture would fray the patches of a photograph; a digit has no pixels to spare.
        sigma=max(picture.shape[:2]) // 100,
        convert2lab=False,
        min_size_factor=0.25,
        start_label=0,
    )
    return labels
