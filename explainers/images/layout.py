"""How a user's images lie in memory. Explainers hold each as one flat row, in its own dtype and order."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError, require_choice
from ..tables import plain_table

Channels = Literal["first", "last"]
#: Flat images, shape (images, values), or one of them.
Pixels = NDArray[Any]

#: Grey, colour, and colour with opacity.
CHANNEL_COUNTS = (1, 3, 4)
LEAST_SIDE = 2


@dataclass(frozen=True)
class Layout:
    #: One image as the model takes it: (H, W), (C, H, W) or (H, W, C).
    shape: tuple[int, ...]
    channels_first: bool
    dtype: np.dtype[Any]

    @classmethod
    def of(cls, images: NDArray[Any], channels: Channels | None) -> "Layout":
        require_choice("channels", channels, ["first", "last", None])
        if images.ndim not in (3, 4) or not images.size:
            raise InputError(
                f"Images must have shape (n, H, W), (n, C, H, W) or (n, H, W, C), not {images.shape}."
            )
        shape = images.shape[1:]
        if len(shape) == 2 and min(images.shape) in (3, 4) and min(shape) in (3, 4) and max(shape) > 16:
            raise InputError(f"Shape {images.shape} looks like one colour image. Pass a stack: image[None].")
        if len(shape) == 3 and channels is None:
            first, last = shape[0] in CHANNEL_COUNTS, shape[2] in CHANNEL_COUNTS
            if first == last:
                raise InputError(
                    f"Images of shape {shape} could have their channels first or last. "
                    "Say which with channels='first' or channels='last'."
                )
            channels = "first" if first else "last"
        layout = cls(shape, len(shape) == 3 and channels == "first", images.dtype)
        if min(layout.height, layout.width) < LEAST_SIDE:
            raise InputError(f"An image must be at least 2 pixels high and wide, not of shape {shape}.")
        return layout

    @property
    def height(self) -> int:
        return self.shape[self.channels_first]

    @property
    def width(self) -> int:
        return self.shape[self.channels_first + 1]

    @property
    def values(self) -> int:
        return int(np.prod(self.shape))

    @property
    def channels(self) -> int:
        return self.values // (self.height * self.width)

    def encode(self, images: Any) -> Pixels:
        """A read-only copy of one image or several, shape (images, values)."""
        given = as_pixels(images)
        if self.channels == 1 and given.shape == (self.height, self.width):
            given = given.reshape(self.shape)
        if self.shape not in (given.shape, given.shape[1:]) or not given.size:
            raise InputError(f"An image must have shape {self.shape}, as the data's do; got {given.shape}.")
        if not np.isfinite(given).all():
            raise InputError("An image holds NaN or infinity. Replace those pixels.")
        with np.errstate(invalid="ignore"):
            flat = given.astype(self.dtype, order="C").reshape(-1, self.values)
        if self.dtype.kind != "f" and (flat != given.reshape(flat.shape)).any():
            raise InputError(f"The data's pixels are {self.dtype}, but these have values that do not fit it.")
        flat.flags.writeable = False
        return flat

    def encode_one(self, image: Any) -> Pixels:
        flat = self.encode(image)
        if len(flat) != 1:
            raise InputError(f"One image is explained at a time, but {len(flat):,} were given.")
        return flat.reshape(-1)

    def rounded(self, values: NDArray[Any]) -> Pixels:
        """Computed values, such as a mean, as pixels that the model can take."""
        return (values if self.dtype.kind == "f" else np.rint(values)).astype(self.dtype)

    def picture(self, flat: Pixels) -> NDArray[Any]:
        """A view of flat images as (…, H, W, C)."""
        if self.channels_first:
            return np.moveaxis(flat.reshape(*flat.shape[:-1], *self.shape), -3, -1)
        return flat.reshape(*flat.shape[:-1], self.height, self.width, self.channels)

    def flattened(self, picture: NDArray[Any]) -> NDArray[Any]:
        """Whatever broadcasts to (H, W, C), with one entry for each of an image's values."""
        whole = np.broadcast_to(picture, (self.height, self.width, self.channels))
        return (np.moveaxis(whole, -1, 0) if self.channels_first else whole).ravel()


def as_pixels(images: Any) -> NDArray[Any]:
    """From an array, a tensor on any device, a Pillow image, or a list of them."""
    is_list = isinstance(images, list | tuple)
    try:
        array = np.asarray([*map(plain_table, images)] if is_list else plain_table(images))
    except ValueError as error:
        raise InputError("The images differ in size. Resize them all to what the model takes.") from error
    if array.dtype.kind not in "fiub" or array.dtype.itemsize > 8:
        raise InputError(f"Pixels must be numbers, not {array.dtype}.")
    return array
