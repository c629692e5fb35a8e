"""Joins the browser's pictures of a story's steps into an animated GIF."""

import io
from collections.abc import Sequence
from typing import IO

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
    palette = _palette(files, size)
    first, *rest = (_read(file, size).quantize(palette=palette, dither=Image.Dither.NONE) for file in files)
    gif = io.BytesIO()
    first.save(gif, "GIF", save_all=True, append_images=rest, duration=list(milliseconds), loop=0)
    return gif.getvalue()


def _palette(files: Sequence[IO[bytes]], size: tuple[int, int]) -> Image.Image:
    """One for all frames, so that what stands still does not flicker."""
    samples = files[:: -max(1, len(files) // PALETTE_FRAMES)]
    sheet = Image.new("RGB", (size[0], size[1] * len(samples)))
    for number, file in enumerate(samples):
        sheet.paste(_read(file, size), (0, number * size[1]))
    return sheet.quantize(COLORS, Image.Quantize.FASTOCTREE)


def _read(file: IO[bytes], size: tuple[int, int] | None = None) -> Image.Image:
    try:
        picture = Image.open(file, formats=["PNG"])
        # Known from the header, before anything is unpacked.
        if max(picture.size) <= LONGEST_SIDE and size in (None, picture.size):
            return picture.convert("RGB")
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
        raise InputError("Every frame must be a whole PNG image.") from error
    raise InputError(f"The frames must be of one size, at most {LONGEST_SIDE:,} pixels a side.")
