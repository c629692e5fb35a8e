"""Deletion curves (Petsiuk, Das and Saenko, 2018): take away first what an explanation ranks highest.

The sooner the model's output falls, the more faithful the ranking.
"""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.integrate import trapezoid

from ..arrays import Bools, Floats
from ..blackbox import BlackBox
from ..errors import InputError, require_number
from .box import ImageBox
from .layout import as_pixels
from .patchwork import Patchwork, require_seed


@dataclass(frozen=True, eq=False)
class Deletion:
    #: The share of the pixels deleted at each step, from 0 to 1, and the model's output there.
    shares: Floats
    outputs: Floats
    #: The pixels left at each step, shape (steps, H, W). For several random orders, the first one's.
    kept: Bools
    model_rows: int

    @property
    def area(self) -> float:
        """The mean output along the curve: lower is more faithful."""
        return float(trapezoid(self.outputs, self.shares))


def deletion_curve(
    box: BlackBox,
    image: Any,
    heatmap: Any,
    *,
    target: Hashable | None = None,
    fill: Any = "mean",
    steps: int = 40,
    seed: int = 0,
) -> Deletion:
    """Replace pixels by `fill` in `steps` equal lots, highest in the (H, W) `heatmap` first.

    Ties go in a random order, so a map over patches and one over pixels are held to the same test.
    """
    box = _of_images(box)
    require_number("steps", steps, 1, 1_000, whole=True)
    require_seed(seed)
    values, size = as_pixels(heatmap).astype(float), (box.layout.height, box.layout.width)
    if values.shape != size or not np.isfinite(values).all():
        raise InputError(f"The heatmap needs a finite number for each pixel, shape {size}: {values.shape}.")
    order = np.lexsort([np.random.default_rng(seed).random(values.size), -values.ravel()])
    steps = min(steps, values.size)
    lots = (order.argsort() * steps // values.size).reshape(size)
    patchwork = Patchwork(box, image, lots)
    explained = patchwork.run.target(patchwork.image, target)
    kept = np.arange(steps) >= np.arange(steps + 1)[:, None]
    outputs = patchwork.scores(kept, patchwork.fills.one(fill))[:, explained.index]
    shares = np.r_[0, patchwork.segments.sizes.cumsum()] / values.size
    return Deletion(shares, outputs, kept[:, lots], patchwork.run.model_rows)


def random_deletion(
    box: BlackBox,
    image: Any,
    *,
    segments: Any = "pixels",
    ahead: Any = 0,
    orders: int = 8,
    seed: int = 0,
    **options: Any,
) -> Deletion:
    """The yardstick: the mean curve when pixels, or whole `segments`, go in a random order.

    Pixels that are positive in the heatmap `ahead` go first, in its order: an anchor ranks only its own.
    """
    box = _of_images(box)
    require_number("orders", orders, 1, 1_000, whole=True)
    require_seed(seed)
    rng = np.random.default_rng(seed)
    # Not through `Segments`, which refuses as many as a photograph has pixels.
    if isinstance(segments, str) and segments == "pixels":
        labels = np.arange(box.layout.height * box.layout.width).reshape(box.layout.height, -1)
    else:
        labels = Patchwork(box, image, segments).segments.labels
    ranked = np.asarray(ahead) > 0
    maps = (np.where(ranked, ahead, rng.random(labels.max() + 1)[labels] - 1) for _ in range(orders))
    curves = (deletion_curve(box, image, each, seed=seed, **options) for each in maps)
    first = next(curves)
    outputs = np.mean([first.outputs, *(curve.outputs for curve in curves)], axis=0)
    return replace(first, outputs=outputs, model_rows=orders * first.model_rows)


def _of_images(box: BlackBox) -> ImageBox:
    if not isinstance(box, ImageBox):
        raise InputError("A deletion curve needs a BlackBox of images, but this one holds a table.")
    return box
