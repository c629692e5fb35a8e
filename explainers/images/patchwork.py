"""One image with some of its segments replaced: the only thing that any method asks the model about."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..arrays import Bools, Floats, Ints
from ..errors import require_number
from ..formatting import format_number
from ..result import INTERNAL, Explanation
from .box import ImageBox
from .fills import Fills
from .layout import Pixels
from .segments import Segments


class Patchwork:
    """`kept` has a flag for each segment, shape (n, M). The others show `fills[rows]`, or the only fill."""

    def __init__(self, box: ImageBox, image: Any, segments: Any) -> None:
        run = box.fork()
        assert isinstance(run, ImageBox)
        self.run = run
        self.image = box.layout.encode_one(image)
        self.fills = Fills(run, self.image)
        self.segments = Segments.of(box, self.image, segments)
        self._owner = box.layout.flattened(self.segments.labels[..., None])
        self._one_each = np.array_equal(self._owner, np.arange(len(self._owner)))

    def images(self, kept: Bools, fills: Pixels, rows: Ints | None = None) -> Pixels:
        # On the bits, fill ^ (fill ^ image) · kept is exact for any dtype. np.where would branch on every
        # random flag, and take longer than a small network does.
        bits = f"u{self.image.itemsize}"
        under = (fills if rows is None else fills[rows]).view(bits)
        flags = kept if self._one_each else kept.take(self._owner, axis=1)
        mixed = np.multiply(under ^ self.image.view(bits), flags, order="C")
        mixed ^= under
        images: Pixels = mixed.view(self.image.dtype)
        return images

    def scores(self, kept: Bools, fills: Pixels, rows: Ints | None = None) -> Floats:
        return self._ask(self.run.scores, kept, fills, rows)

    def decisions(self, kept: Bools, fills: Pixels, rows: Ints | None = None) -> Ints:
        return self._ask(self.run.decisions, kept, fills, rows)

    def differing(self, fills: Pixels) -> Bools:
        """For each fill, the segments in which it is not the same as the image. Shape (fills, M)."""
        count = len(self.segments)
        return np.array([np.bincount(self._owner[fill != self.image], minlength=count) > 0 for fill in fills])

    def record(self, seed: int) -> dict[str, Any]:
        """The fields that every `ImageExplanation` has alike."""
        point = {"shape": self.run.layout.shape}
        cost = self.run.model_rows
        return {
            "point": point,
            "seed": seed,
            "model_rows": cost,
            "segments": self.segments,
            "patchwork": self,
        }

    def _ask(
        self, ask: Callable[[Pixels], NDArray[Any]], kept: Bools, fills: Pixels, rows: Ints | None
    ) -> NDArray[Any]:
        """Only one batch of images exists at a time."""
        step = self.run.batch_rows
        batches = (slice(start, start + step) for start in range(0, max(len(kept), 1), step))
        return np.concatenate(
            [ask(self.images(kept[each], fills, None if rows is None else rows[each])) for each in batches]
        )


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class ImageExplanation(Explanation):
    segments: Segments
    patchwork: Patchwork = field(metadata=INTERNAL)


def require_seed(seed: int) -> None:
    require_number("seed", seed, 0, whole=True)


def strongest_lines(names: tuple[str, ...], values: Floats, errors: Floats, most: int = 5) -> list[str]:
    order = np.argsort(-np.abs(values), kind="stable")[:most]
    scale = values[order[0]]
    lines = [
        f"  {names[at]:<12} {format_number(values[at], 3, scale=scale, signed=True)} "
        f"± {format_number(errors[at], 3, scale=scale)}"
        for at in order
    ]
    return lines + [f"  and {len(values) - most} more: see .heatmap"] * (len(values) > most)
