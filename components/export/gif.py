"""Joins the browser's pictures of a story's steps into an animated GIF."""

import io
from collections.abc import Sequence
from typing import IO

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ...explainers.errors import InputError

MOST_FRAMES = 60
LONGEST_SIDE = 1100
MOST_UPLOAD_BYTES = 32 * 2**20
#: Browsers slow a shorter frame down to 100 ms.
SHORTEST_MS, LONGEST_MS = 20, 10_000
#: The last of the 256 is left for "as in the frame before", which is what keeps the file small.
COLORS = 255
PALETTE_FRAMES = 4


def animate(files: Sequence[IO[bytes]], milliseconds: Sequence[int]) -> bytes:
    """`files` are PNGs of one size. The GIF loops."""
    if not 1 <= len(files) <= MOST_FRAMES or len(milliseconds) != len(files):
        raise InputError(f"A GIF takes 1 to {MOST_FRAMES} frames, and a duration for each.")
    if not all(SHORTEST_MS <= each <= LONGEST_MS for each in milliseconds):
        raise InputError(f"A frame must last from {SHORTEST_MS} to {LONGEST_MS:,} milliseconds.")
    size = _read(files[0]).size
    palette = _Palette([_read(file, size) for file in files[:: -max(1, len(files) // PALETTE_FRAMES)]])
    first, *rest = (palette.apply(_read(file, size)) for file in files)
    gif = io.BytesIO()
    first.save(gif, "GIF", save_all=True, append_images=rest, duration=list(milliseconds), loop=0)
    return gif.getvalue()


class _Palette:
    """One for all frames, so that what stands still does not flicker.

    Pillow matches colours to a given palette at six bits a channel, which bands the pale regions.
    """

    def __init__(self, samples: Sequence[Image.Image]) -> None:
        codes, counts = np.unique(np.concatenate([_codes(each) for each in samples]), return_counts=True)
        # Half for the colours that cover most, as they are; the rest spread over all that occur.
        common = _colors(codes[np.argsort(-counts)[: COLORS // 2]])
        spread = Image.fromarray(_colors(codes)[None]).quantize(
            COLORS - len(common), Image.Quantize.FASTOCTREE
        )
        self._colors = np.concatenate([common, np.array(spread.getpalette(), np.uint8).reshape(-1, 3)])
        self._nearest = np.full(2**24, COLORS, np.uint8)

    def apply(self, picture: Image.Image) -> Image.Image:
        from scipy.spatial import KDTree

        codes = _codes(picture)
        new = np.unique(codes[self._nearest[codes] == COLORS])
        self._nearest[new] = KDTree(self._colors).query(_colors(new))[1]
        indexed = Image.fromarray(self._nearest[codes])
        indexed.putpalette(self._colors.tobytes())
        return indexed


def _codes(picture: Image.Image) -> NDArray[np.uint32]:
    """Each pixel's colour as one number."""
    codes: NDArray[np.uint32] = np.asarray(picture.convert("RGBX")).view("<u4")[..., 0]
    return codes & np.uint32(2**24 - 1)


def _colors(codes: NDArray[np.uint32]) -> NDArray[np.uint8]:
    return np.column_stack([(codes >> shift).astype(np.uint8) for shift in (0, 8, 16)])


def _read(file: IO[bytes], size: tuple[int, int] | None = None) -> Image.Image:
    try:
        picture = Image.open(file, formats=["PNG"])
        # Known from the header, before anything is unpacked.
        if max(picture.size) <= LONGEST_SIDE and size in (None, picture.size):
            return picture.convert("RGB")
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
        raise InputError("Every frame must be a whole PNG image.") from error
    raise InputError(f"The frames must be of one size, at most {LONGEST_SIDE:,} pixels a side.")
