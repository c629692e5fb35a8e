"""Images, heat maps and patch outlines as a browser shows them. Pictures are the same in both schemes."""

import base64
import io
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageColor

from ...explainers.arrays import Bools, Floats, Ints
from ...explainers.images.layout import Layout, Pixels
from ..theme import PALETTE

#: The longest side, in pixels, of a large picture and of a thumbnail.
LARGE, THUMBNAIL = 320, 80
#: A picture no larger than this is shown with square pixels, and stored without loss.
CRISP_SIDE = 64

#: Pictures lie on black, so they take the dark scheme's colours.
FOR, AGAINST, HELD = (PALETTE[name][1] for name in ("positive", "negative", "accent"))


@dataclass(frozen=True, eq=False)
class Painter:
    layout: Layout
    #: Each channel's black and white, which undo any normalisation.
    black: Pixels
    white: Pixels

    @property
    def is_crisp(self) -> bool:
        return max(self.layout.height, self.layout.width) <= CRISP_SIDE

    def plain(self, image: Pixels, side: int = THUMBNAIL) -> str:
        return self._url(self._light(image, side))

    def heat(self, image: Pixels, heat: Floats, limit: float, side: int = THUMBNAIL, *, veil: bool) -> str:
        """An (H, W) map over the dimmed image, from −limit to +limit. A `veil` lets the image through."""
        grey = self._light(image, side).mean(axis=2, keepdims=True)
        signed = np.clip(self.thinned(heat, side) / (limit or 1), -1, 1)[..., None]
        color, strength = np.where(signed > 0, _rgb(FOR), _rgb(AGAINST)), np.abs(signed)
        under, shade = (0.5 * grey, 0.7 + 0.3 * grey) if veil else (0.2 * grey, 1)
        return self._url(under * (1 - strength) + color * shade * strength)

    def spotlight(self, image: Pixels, lit: Bools, side: int = THUMBNAIL) -> str:
        """Dim all but the `lit` pixels, and tint those, so that a lit patch of black shows too."""
        light = self._light(image, side)
        tinted = light + 0.45 * self.is_crisp * _rgb(HELD) * (1 - light)
        return self._url(np.where(self.thinned(lit, side)[..., None], tinted, 0.22 * light))

    def thinned(self, picture: NDArray[Any], side: int = LARGE) -> NDArray[Any]:
        stride = -(-max(picture.shape[:2]) // side)
        return picture[::stride, ::stride]

    def _light(self, image: Pixels, side: int) -> Floats:
        """Red, green and blue from 0 to 1, shape (h, w, 3)."""
        black, span = self.black.astype(float), self.white.astype(float) - self.black
        light = (self.thinned(self.layout.picture(image.ravel()), side) - black) / np.where(span > 0, span, 1)
        colors: Floats = light[..., :3] if light.shape[2] >= 3 else light[..., :1].repeat(3, axis=2)
        return colors.clip(0, 1)

    def _url(self, light: Floats) -> str:
        kind, file = "png" if self.is_crisp else "jpeg", io.BytesIO()
        Image.fromarray(np.rint(255 * light).astype(np.uint8)).save(file, kind, quality=85)
        return f"data:image/{kind};base64,{base64.b64encode(file.getvalue()).decode()}"


def color_limit(maps: Floats) -> float:
    """The end of a symmetric scale. The very largest values pass it, so that a few cannot dim the rest."""
    sizes = np.abs(maps)
    return float(np.quantile(sizes, 0.997) or sizes.max())


def borders(labels: NDArray[Any]) -> str:
    """An SVG path along every edge between pixels with different labels, one unit to a pixel."""
    across = (f"M{start} {row + 1}H{stop}" for row, start, stop in _runs(labels[1:] != labels[:-1]))
    down = (f"M{column + 1} {start}V{stop}" for column, start, stop in _runs(labels.T[1:] != labels.T[:-1]))
    return "".join([*across, *down])


def regions(labels: Ints, count: int) -> list[str]:
    """For each label, an SVG path that fills its pixels."""
    return [
        "".join(f"M{start} {row}H{stop}v1H{start}z" for row, start, stop in _runs(labels == label))
        for label in range(count)
    ]


def _runs(flags: Bools) -> list[tuple[int, int, int]]:
    """(row, start, stop) of each unbroken run of true flags."""
    rows, columns = np.nonzero(np.diff(flags, axis=1, prepend=False, append=False))
    return list(zip(rows[::2].tolist(), columns[::2].tolist(), columns[1::2].tolist(), strict=True))


def _rgb(color: str) -> Floats:
    return np.array([channel / 255 for channel in ImageColor.getrgb(color)])
