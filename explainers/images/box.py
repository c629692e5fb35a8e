"""The black box of an image model. `BlackBox(model, images)` makes one."""

from collections.abc import Hashable
from dataclasses import replace
from functools import cached_property
from typing import Any

from scipy.special import softmax

from ..adapters import described
from ..arrays import Floats, Table
from ..blackbox import BlackBox
from ..errors import InputError, require_number
from ..estimator import Estimator
from ..models import ClassNames, Model, Task
from ..progress import report
from ..schema import Schema
from ..tables import is_tensor, restorer
from .layout import Channels, Layout, Pixels, as_pixels

#: A batch of small images stays within the processor's cache; large ones go 32 at a time, memory allowing.
BATCH_VALUES = 800_000
MOST_BATCH_VALUES = 16_000_000
#: Images with more pixels than this are costly to ask about, and get smaller default budgets.
SMALL_PIXELS = 32 * 32


class ImageBox(BlackBox):
    """A model, plus reference images that stand in for the parts of an image that are taken away.

    `data` is an array, a tensor or a list of images, each (H, W), (C, H, W) or (H, W, C), already scaled as
    the model wants them. The model gets batches of that shape and dtype. `channels` says "first" or "last"
    where the shape leaves it open. An estimator that was fitted on flattened images gets them flat.
    The other options are `BlackBox`'s.
    """

    def __init__(
        self,
        model: Any,
        data: Any,
        *,
        task: Task | None = None,
        class_names: ClassNames | None = None,
        output: Hashable | None = None,
        channels: Channels | None = None,
        batch_rows: int | None = None,
        thread_safe: bool = False,
    ) -> None:
        estimator = _estimator(model, data)
        self.model = estimator.source if model is estimator else model
        self._model = Model(estimator, task, class_names, output, thread_safe)
        images = as_pixels(data)
        self.layout = Layout.of(images, channels)
        self.reference = self.layout.encode(images)
        self._sent_shape = (
            (self.layout.values,) if estimator.width == self.layout.values else self.layout.shape
        )
        if batch_rows is None:
            values = self.layout.values
            batch_rows = max(1, BATCH_VALUES // values, min(32, MOST_BATCH_VALUES // values))
        require_number("batch_rows", batch_rows, 1, whole=True)
        self.batch_rows = batch_rows
        self.model_rows = 0
        self._memo = {}
        if output is not None:
            # A model that has no such output is refused now.
            self.fork().target(self.reference[0])

    def __repr__(self) -> str:
        return f"BlackBox({self.name}, {len(self.reference):,} images of shape {self.layout.shape})"

    @cached_property
    def schema(self) -> Schema:  # type: ignore[override]
        raise InputError("This works on tables. Images have find_anchor, fit_lime and shapley_values.")

    @property
    def is_small(self) -> bool:
        return self.layout.height * self.layout.width <= SMALL_PIXELS

    @property
    def images(self) -> Pixels:
        """The reference images, as the model takes them."""
        return self.reference.reshape(-1, *self.layout.shape)

    @property
    def mean_image(self) -> Pixels:
        mean: Pixels = self.memo("mean", lambda: self.layout.rounded(self.reference.mean(0, dtype=float)))
        return mean

    @property
    def extremes(self) -> tuple[Pixels, Pixels]:
        """Black and white: each channel's lowest and highest value in the data."""
        pictures = self.layout.picture(self.reference)
        ends: tuple[Pixels, Pixels] = self.memo(
            "extremes", lambda: (pictures.min(axis=(0, 1, 2)), pictures.max(axis=(0, 1, 2)))
        )
        return ends

    @property
    def black(self) -> Pixels:
        return self.layout.flattened(self.extremes[0])

    def with_softmax(self) -> "ImageBox":
        """This box with its scores, taken as logits, turned into probabilities."""
        if self.output.unit != "score":
            return self
        scores, box = self._model.scores, self.fork()
        assert isinstance(box, ImageBox)
        estimator = Estimator(self.model, self.name, lambda images: softmax(scores(images), axis=1))
        # `scores` takes its own turn at the model.
        box._model = Model(estimator, thread_safe=True)
        box._model.output = replace(self.output, unit="probability")
        return box

    def _send(self, batch: Floats) -> Table:
        report()
        self.model_rows += len(batch)
        # A model may write on its input. Mixed images are its to keep; the data is not.
        return (batch if batch.flags.writeable else batch.copy()).reshape(-1, *self._sent_shape)


def _estimator(model: Any, data: Any) -> Estimator:
    """A function is given the type that the data has, on the data's device."""
    estimator = described(model)
    first = data[0] if isinstance(data, list | tuple) and data else data
    if not (is_tensor(first) and estimator.predict is model):
        return estimator
    import torch

    # Gradients would keep every layer's output for a whole batch.
    function: Any = model
    return replace(estimator, predict=torch.no_grad()(function), convert=restorer(first))
