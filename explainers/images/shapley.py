"""Shapley values of an image: the players are its segments, and an absent one shows a background image."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from ..arrays import Bools, Floats, Ints
from ..blackbox import Target
from ..errors import InputError, require_choice, require_number
from ..result import INTERNAL
from ..shapley import Checkpoint, Enumerated, Game
from ..shapley.explain import ESTIMATORS, MOST_CHECKPOINTS, Estimator, _of_output
from .box import ImageBox
from .layout import Pixels
from .patchwork import ImageExplanation, Patchwork, require_seed, strongest_lines

SMALL_BUDGET, LARGE_BUDGET = 50_000, 2_000
MOST_DEFAULT_BACKGROUND = 50
MOST_CLASSES = 50


class ImageGame(Game):
    """Output k is the score of class `columns[k]`, less that of `versus` if there is one."""

    def __init__(self, patchwork: Patchwork, fills: Pixels, columns: list[int], versus: int | None) -> None:
        self.patchwork, self.fills = patchwork, fills
        self._columns, self._versus = columns, versus
        self.players = patchwork.segments.names
        self.weights = np.full(len(fills), 1 / len(fills))
        self.differs = patchwork.differing(fills)
        self.full = self._chosen(patchwork.run.scores(patchwork.image[None]))[0]

    def outputs(self, rows: Ints, coalitions: Bools) -> Floats:
        return self._chosen(self.patchwork.scores(coalitions, self.fills, rows))

    def _chosen(self, scores: Floats) -> Floats:
        chosen = scores[:, self._columns]
        return chosen if self._versus is None else chosen - scores[:, [self._versus]]


@dataclass(frozen=True, kw_only=True)
class ImageShapleySettings:
    budget: int
    estimator: Estimator
    #: The class whose score is subtracted from the target's, if any.
    versus: Hashable | None


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class ImageShapley(ImageExplanation):
    """`base_value + values.sum() == prediction`. Each Series is by segment."""

    method: ClassVar[str] = "shap"

    values: "pd.Series[float]"
    #: The error from sampling coalitions, against this background. 0 when `exact`.
    stderr: "pd.Series[float]"
    base_value: float
    prediction: float
    exact: bool
    #: A phrase that fits "compared with …".
    background: str
    fills: Pixels = field(metadata=INTERNAL)
    settings: ImageShapleySettings
    trace: Sequence[Enumerated | Checkpoint]

    @property
    def heatmap(self) -> Floats:
        """Shape (H, W). A patch's value is shared among its pixels, so the map sums as `values` does."""
        return self.segments.spread(self.values.to_numpy() / self.segments.sizes)

    @property
    def checkpoints(self) -> list[Checkpoint]:
        return [step for step in self.trace if isinstance(step, Checkpoint)]

    def __repr__(self) -> str:
        less = "" if self.settings.versus is None else f" less that of {self.settings.versus}"
        return "\n".join(
            [
                f"Shapley values of {self.target}{less}: {self.base_value:.4g} → {self.prediction:.4g}",
                f"Compared with {self.background}; {'exact' if self.exact else 'estimated'}, "
                f"{self.model_rows:,} model rows",
                *strongest_lines(self.segments.names, self.values.to_numpy(), self.stderr.to_numpy()),
            ]
        )


def image_shapley(
    box: ImageBox,
    image: Any,
    background: Any = None,
    budget: int | None = None,
    target: Hashable | None = None,
    seed: int = 0,
    *,
    segments: Any = None,
    versus: Hashable | None = None,
    estimator: Estimator = "paired",
    checkpoints: int = 1,
) -> ImageShapley:
    """Share out, among an image's segments, the gap between the model's output and its mean on a background.

    `background` is images, one fill ("mean", "black" or a colour), or by default a sample of the box's
    images. `segments` defaults to single pixels up to 32 × 32, and to patches beyond. With `versus`, the
    output is the target's score less that class's: why this and not that.
    """
    return image_shapley_by_class(
        box,
        image,
        background,
        budget,
        seed,
        classes=[target],
        segments=segments,
        versus=versus,
        estimator=estimator,
        checkpoints=checkpoints,
    ).popitem()[1]


def image_shapley_by_class(
    box: ImageBox,
    image: Any,
    background: Any = None,
    budget: int | None = None,
    seed: int = 0,
    *,
    classes: Sequence[Hashable | None] | None = None,
    segments: Any = None,
    versus: Hashable | None = None,
    estimator: Estimator = "paired",
    checkpoints: int = 1,
) -> dict[Hashable, ImageShapley]:
    """`image_shapley` for several `classes`, by default all, from one run: they share their `model_rows`."""
    budget = (SMALL_BUDGET if box.is_small else LARGE_BUDGET) if budget is None else budget
    require_number("budget", budget, 8, whole=True)
    require_choice("estimator", estimator, ESTIMATORS)
    require_number("checkpoints", checkpoints, 1, MOST_CHECKPOINTS, whole=True)
    require_seed(seed)
    patchwork = Patchwork(box, image, "pixels" if segments is None and box.is_small else segments)
    targets = _targets(patchwork, classes)
    rival = None if versus is None else _targets(patchwork, [versus])[0].index
    fills, name = _background(patchwork, background, budget, seed)
    game = ImageGame(patchwork, fills, [target.index for target in targets], rival)
    left, rng = budget - patchwork.run.model_rows, np.random.default_rng([seed, 1])
    estimate = ESTIMATORS[estimator](game, left, rng, checkpoints=checkpoints)
    players = pd.Index(game.players)
    return {
        target.label: ImageShapley(
            **patchwork.record(seed),
            target=target,
            trace=tuple(_of_output(step, output) for step in estimate.trace),
            values=pd.Series(estimate.values[:, output], players),
            stderr=pd.Series(estimate.stderr[:, output], players),
            base_value=float(estimate.base[output]),
            prediction=float(game.full[output]),
            exact=estimate.exact,
            background=name,
            fills=fills,
            settings=ImageShapleySettings(budget=budget, estimator=estimator, versus=versus),
        )
        for output, target in enumerate(targets)
    }


def _targets(patchwork: Patchwork, labels: Sequence[Hashable | None] | None) -> list[Target]:
    run = patchwork.run
    scores = run.scores(patchwork.image[None])[0]
    labels = (run.classes or [None]) if labels is None else labels
    if not 1 <= len(labels) <= MOST_CLASSES:
        raise InputError(
            f"One run explains 1 to {MOST_CLASSES} classes, not {len(labels):,}. Name them with classes=[…]."
        )
    return [run.target(patchwork.image, label, scores) for label in labels]


def _background(patchwork: Patchwork, background: Any, budget: int, seed: int) -> tuple[Pixels, str]:
    box = patchwork.run
    if background is None:
        total = len(box.reference)
        # As many as leave each one enough coalitions to fit its regression.
        count = min(max(1, budget // (4 * len(patchwork.segments) + 1)), MOST_DEFAULT_BACKGROUND)
        if count >= total:
            return box.reference, f"all {total:,} images" if total > 1 else "the only image"
        chosen = np.random.default_rng(seed).choice(total, count, replace=False)
        return box.reference[chosen], f"a sample of {count} of the {total:,} images"
    if isinstance(background, str):
        return box.fill(background)[None], "the mean image" if background == "mean" else "a black image"
    if np.isscalar(background) or (
        isinstance(background, tuple | list) and all(map(np.isscalar, background))
    ):
        return box.fill(background)[None], "a plain colour"
    fills = box.layout.encode(background)
    return fills, f"the {len(fills):,} images given" if len(fills) > 1 else "the image given"
