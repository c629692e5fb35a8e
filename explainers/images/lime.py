"""LIME on an image: switch its patches on and off, and hand the fit that neighbourhood."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..arrays import Floats, Ints
from ..errors import InputError, require_number
from ..lime.findings import LimeFindings, findings_of
from ..lime.neighbourhood import Neighbourhood
from ..lime.settings import MAX_SAMPLES, MIN_SAMPLES, FitSettings, KernelWidth
from ..lime.sobol import scrambled_points
from ..lime.surrogate import Z95, fit_surrogate
from ..lime.table import MAX_FEATURES, MAX_VALUES
from ..progress import report
from ..result import INTERNAL
from .box import ImageBox
from .layout import Pixels
from .patchwork import ImageExplanation, Patchwork, require_seed, strongest_lines

SMALL_SAMPLES, LARGE_SAMPLES = 4_096, 1_024
#: The lime package's width of 0.25, as σ in exp(−D²/σ²).
KERNEL_WIDTH = 0.25 * 2**0.5


@dataclass(frozen=True, kw_only=True)
class ImageLimeSettings(FitSettings):
    samples: int

    def __post_init__(self) -> None:
        super().__post_init__()
        require_number("samples", self.samples, MIN_SAMPLES, MAX_SAMPLES, whole=True)


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class ImageLime(ImageExplanation, LimeFindings):
    """A linear surrogate over which patches are on. Each Series is by patch.

    A weight is what the output gains when a patch is on: exactly 0 if the patch is the same as the fill.
    """

    settings: ImageLimeSettings
    fill: Pixels = field(metadata=INTERNAL)
    neighbourhood: Neighbourhood = field(metadata=INTERNAL)

    @property
    def heatmap(self) -> Floats:
        """Shape (H, W): every pixel has its patch's weight."""
        return self.segments.spread(self.weights)

    def samples(self, chosen: Ints) -> Pixels:
        """Some of the perturbed images, as the model got them."""
        images = self.patchwork.images(self.neighbourhood.design[chosen] > 0, self.fill)
        return images.reshape(-1, *self.patchwork.run.layout.shape)

    def __repr__(self) -> str:
        return "\n".join(
            [
                *self._headlines(),
                *strongest_lines(
                    self.segments.names, np.asarray(self.weights), Z95 * np.asarray(self.stderr)
                ),
            ]
        )


def image_lime(
    box: ImageBox,
    image: Any,
    *,
    samples: int | None = None,
    target: Hashable | None = None,
    seed: int = 0,
    segments: Any = None,
    fill: Any = "mean",
    kernel_width: KernelWidth = None,
    ridge: float = 1.0,
    max_features: int | None = None,
) -> ImageLime:
    """Fit a linear model to the model's answers as each patch is switched off with probability ½.

    An "off" patch shows `fill`: "mean" (of the data's other images), "black", a colour or an image. A
    sample's distance is the cosine distance between its flags and the image's, which are all on.
    """
    samples = (SMALL_SAMPLES if box.is_small else LARGE_SAMPLES) if samples is None else samples
    settings = ImageLimeSettings(
        samples=samples, kernel_width=kernel_width, ridge=ridge, max_features=max_features
    )
    require_seed(seed)
    patchwork = Patchwork(box, image, segments)
    count, under = len(patchwork.segments), patchwork.fills.one(fill)
    if count > MAX_FEATURES or samples * count > MAX_VALUES:
        raise InputError(
            f"LIME takes at most {MAX_FEATURES:,} segments, and {MAX_VALUES:,} segments × samples; "
            f"this is {count:,} × {samples:,}."
        )
    explained = patchwork.run.target(patchwork.image, target)
    points, block_ends = scrambled_points(samples, count, seed)
    on = np.ascontiguousarray(points < 0.5)
    distances = 1 - np.sqrt(on.mean(axis=1))
    # Switching off a patch that equals the fill changes nothing, so it can have no weight.
    on |= ~patchwork.differing(under[None])
    answers = np.empty(samples)
    for block in np.split(np.arange(samples), block_ends[:-1]):
        report(block[0] / samples, "Asking the model")
        answers[block] = patchwork.scores(on[block], under)[:, explained.index]
    near = Neighbourhood(
        design=on.astype(float),
        origin=np.ones(count),
        distances=distances,
        answers=answers,
        block_ends=block_ends,
        default_width=KERNEL_WIDTH,
    )
    return ImageLime(
        **patchwork.record(seed),
        **findings_of(near, fit_surrogate(near, settings, path=True), patchwork.segments.names),
        target=explained,
        settings=settings,
        model_value=explained.value,
        fill=under,
        neighbourhood=near,
    )
