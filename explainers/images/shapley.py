"""Shapley values of an image: the players are its segments, and an absent one shows a background image."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from ..arrays import Bools, Floats, Ints
from ..blackbox import Target
from ..errors import InputError, require_choice, require_number
from ..formatting import format_number
from ..result import INTERNAL
from ..shapley import Checkpoint, Enumerated, Game
from ..shapley.explain import ESTIMATORS, MOST_CHECKPOINTS, Estimator, _of_output
from .box import ImageBox
from .fills import PLAIN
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


@dataclass(frozen=True)
class _Background:
    fills: Pixels
    name: str
    #: How many images the fills are a sample of; 0 if they are no sample.
    population: int = 0

    def stderr(self, row_spread: Floats | None) -> Floats | float:
        """Of a mean over fills that were drawn without replacement."""
        count = len(self.fills)
        if not self.population:
            return 0.0
        if count == 1 or row_spread is None:
            return np.nan
        return row_spread * float(np.sqrt((1 - count / self.population) / (count - 1)))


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
    #: The further error from the background being a sample; 0 when it is not, NaN where it cannot be known.
    background_stderr: "pd.Series[float]"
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
        return self.segments.spread(np.asarray(self.values) / self.segments.sizes)

    @property
    def checkpoints(self) -> list[Checkpoint]:
        return [step for step in self.trace if isinstance(step, Checkpoint)]

    def __repr__(self) -> str:
        less = "" if self.settings.versus is None else f" less that of {self.settings.versus}"
        scale = self.values.abs().max()
        base, full = (format_number(each, 3, scale=scale) for each in (self.base_value, self.prediction))
        return "\n".join(
            [
                f"Shapley values of {self.target}{less}: {base} → {full}",
                f"Compared with {self.background}; {'exact' if self.exact else 'estimated'}, "
                f"{self.model_rows:,} model rows",
                *strongest_lines(self.segments.names, np.asarray(self.values), np.asarray(self.stderr)),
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
    under = _background(patchwork, background, budget, seed)
    game = ImageGame(patchwork, under.fills, [target.index for target in targets], rival)
    left, rng = budget - patchwork.run.model_rows, np.random.default_rng([seed, 1])
    estimate = ESTIMATORS[estimator](game, left, rng, checkpoints=checkpoints)
    spread = np.broadcast_to(under.stderr(estimate.row_spread), estimate.values.shape)
    players = pd.Index(game.players)
    return {
        target.label: ImageShapley(
            **patchwork.record(seed),
            target=target,
            trace=tuple(_of_output(step, output) for step in estimate.trace),
            values=pd.Series(estimate.values[:, output], players),
            stderr=pd.Series(estimate.stderr[:, output], players),
            background_stderr=pd.Series(spread[:, output], players),
            base_value=float(estimate.base[output]),
            prediction=float(game.full[output]),
            exact=estimate.exact,
            background=under.name,
            fills=under.fills,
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


def _background(patchwork: Patchwork, background: Any, budget: int, seed: int) -> _Background:
    box, fill = patchwork.run, patchwork.fills.one
    if background is None or (isinstance(background, str) and background == "mean"):
        if patchwork.fills.is_alone:
            return _Background(patchwork.fills.others(), PLAIN)
        return (
            _Background(box.mean_image[None], "the mean image")
            if background
            else _sample(patchwork, budget, seed)
        )
    if isinstance(background, str):
        return _Background(fill(background)[None], "a black image")
    if np.isscalar(background) or (
        isinstance(background, tuple | list) and all(map(np.isscalar, background))
    ):
        return _Background(fill(background)[None], PLAIN)
    fills = box.layout.encode(background)
    return _Background(fills, f"the {len(fills):,} images given" if len(fills) > 1 else "the image given")


def _sample(patchwork: Patchwork, budget: int, seed: int) -> _Background:
    """As many of the box's images as leave each one enough coalitions to fit its regression."""
    images = patchwork.run.reference
    total = len(images)
    # The image itself, as one of a small sample, would shrink every value.
    order = np.random.default_rng(seed).permutation(total)
    drawn = images[order[patchwork.fills.differs[order]][:MOST_DEFAULT_BACKGROUND]]
    costs = (4 * patchwork.differing(drawn).sum(axis=1) + 1).cumsum()
    if total == 1 or (total <= MOST_DEFAULT_BACKGROUND and costs[-1] <= budget):
        return _Background(images, f"all {total:,} images" if total > 1 else "the only image")
    fills = drawn[: max(costs.searchsorted(budget), 1)]
    return _Background(fills, f"a sample of {len(fills)} of the {total:,} images", total)
