"""The black box of an image model. `BlackBox(model, images)` makes one."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any

from scipy.special import softmax

from ..arrays import Floats, Table
from ..blackbox import BlackBox
from ..cached import cached_property
from ..errors import InputError, require_number
from ..models import Model, Task
from ..progress import report
from ..schema import Schema
from .layout import Channels, Layout, Pixels, as_array, is_tensor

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
    """

    def __init__(
        self,
        model: Any,
        data: Any,
        *,
        task: Task | None = None,
        class_names: Sequence[Hashable] | None = None,
        channels: Channels | None = None,
        batch_rows: int | None = None,
    ) -> None:
        self.model = model
        first = data[0] if isinstance(data, list | tuple) and data else data
        takes_tensors = is_tensor(first) and callable(model) and not hasattr(model, "modules")
        self._model = Model(_on_tensors(model, first) if takes_tensors else model, task, class_names)
        images = as_array(data)
        self.layout = Layout.of(images, channels)
        self.reference = self.layout.encode(images)
        is_flat = getattr(model, "n_features_in_", None) == self.layout.values
        self._sent_shape = (self.layout.values,) if is_flat else self.layout.shape
        if batch_rows is None:
            values = self.layout.values
            batch_rows = max(1, BATCH_VALUES // values, min(32, MOST_BATCH_VALUES // values))
        require_number("batch_rows", batch_rows, 1, whole=True)
        self.batch_rows = batch_rows
        self.model_rows = 0
        self._memo = {}

    def __repr__(self) -> str:
        name = getattr(self.model, "__name__", type(self.model).__name__)
        return f"BlackBox({name}, {len(self.reference):,} images of shape {self.layout.shape})"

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

    def fill(self, fill: Any) -> Pixels:
        """One flat image from "mean", "black", a value, a value for each channel, or an image."""
        if isinstance(fill, str):
            if fill not in ("mean", "black"):
                raise InputError(f"A fill is 'mean', 'black', a colour or an image, not {fill!r}.")
            return self.mean_image if fill == "mean" else self.layout.flattened(self.extremes[0])
        values = as_array(fill)
        if values.shape in ((), (self.layout.channels,)):
            values = self.layout.flattened(values).reshape(self.layout.shape)
        return self.layout.encode_one(values)

    def with_softmax(self) -> "ImageBox":
        """This box with its scores, taken as logits, turned into probabilities."""
        if self.output.unit != "score":
            return self
        scores, box = self._model.scores, self.fork()
        assert isinstance(box, ImageBox)
        box._model = Model(lambda images: softmax(scores(images), axis=1), "classification", self.classes)
        return box

    def _send(self, batch: Floats) -> Table:
        report()
        self.model_rows += len(batch)
        # A model may write on its input. Mixed images are its to keep; the data is not.
        return (batch if batch.flags.writeable else batch.copy()).reshape(-1, *self._sent_shape)


def _on_tensors(function: Callable[[Any], Any], like: Any) -> Callable[[Pixels], Any]:
    """A function is given the type that the data has, on the data's device."""
    import torch

    dtype, device = like.dtype, like.device

    def call(images: Pixels) -> Any:
        with torch.no_grad():
            return as_array(function(torch.from_numpy(images).to(device, dtype)))

    return call
