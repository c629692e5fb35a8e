"""The image that is being explained, and its model."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from ....datasets.image_scenario import ImageScenario
from ....datasets.mnist import MNIST_MODELS, mnist, scaled
from ....datasets.mnist_drawing import SIDE, Stroke, draw_digit, parse_strokes
from ....explainers.arrays import Floats
from ....explainers.images import ImageBox, Segments
from ....explainers.images.fills import Fills
from ....explainers.images.layout import Pixels
from ....explainers.progress import report
from ...figures.image_paint import Painter
from ...query import Param, Query, text_param, whole_param
from ...subject import SEED

OWN = "own"
#: In place of an image's number: an empty pad.
BLANK = -1
#: Ends the ink while a stroke is still being drawn, when only the prediction is wanted.
PEN_DOWN = "~"
MOST_CLASSES_SHOWN = 10

MODEL = text_param("image_model")
IMAGE = whole_param("image", BLANK, 10**9)
INK = Param("image_ink", lambda text: parse_strokes(text.removesuffix(PEN_DOWN)))
PATCHES = whole_param("image_patches", 4, 100)
CLASS = whole_param("image_class", 0, 10**6)
VERSUS = whole_param("image_versus", -1, 10**6)
OFF = text_param("image_off")

#: A 4 whose open top is all that keeps it from being a 9.
FIRST_DIGIT = 4
#: What belongs to one image, and is dropped when another is picked.
FRESH_IMAGE: dict[str, object] = dict.fromkeys([INK.name, CLASS.name, VERSUS.name, OFF.name])


@dataclass(frozen=True)
class ImageSubject:
    """Hashable, so that an explanation is kept while only its display changes."""

    scenario: ImageScenario
    number: int
    strokes: tuple[Stroke, ...]
    #: Roughly how many patches; None suits the image's size.
    patches: int | None
    seed: int

    @property
    def box(self) -> ImageBox:
        return self.scenario.box

    @cached_property
    def painter(self) -> Painter:
        return Painter(self.box.layout, *self.box.extremes)

    @cached_property
    def original(self) -> Pixels:
        """What lies under the strokes."""
        return self.box.black if self.number == BLANK else self.box.reference[self.number]

    @cached_property
    def image(self) -> Pixels:
        """As the model takes it."""
        if not self.strokes:
            return self.original.reshape(self.box.layout.shape)
        under = np.rint(127.5 * (self.original + 1)).astype(np.uint8).reshape(SIDE, SIDE)
        return scaled(draw_digit(self.strokes, under))[None]

    @property
    def is_blank(self) -> bool:
        return bool(np.ptp(self.image.astype(float)) == 0)

    @cached_property
    def fills(self) -> Fills:
        return Fills(self.scenario.probabilities, self.image.ravel())

    @cached_property
    def segments(self) -> Segments:
        return Segments.of(self.box, self.image.ravel(), self.patches)

    @cached_property
    def chances(self) -> Floats:
        chances: Floats = self.scenario.probabilities.scores(self.image.reshape(1, -1).copy())[0]
        return chances

    @cached_property
    def predicted(self) -> int:
        return self.box.target(self.image.flatten()).index

    @cached_property
    def shown_classes(self) -> list[int]:
        """Every class in order or, where there are many, the likeliest."""
        if len(self.chances) <= MOST_CLASSES_SHOWN:
            return list(range(len(self.chances)))
        likeliest = np.argsort(-self.chances, kind="stable").tolist()
        return list(dict.fromkeys([self.predicted, *likeliest]))[:MOST_CLASSES_SHOWN]

    def label(self, index: int) -> Hashable:
        return self.box.classes[index]

    def name(self, index: int) -> str:
        return str(self.box.classes[index])


#: One object for each subject, so that what it has worked out lasts from view to view.
subject_of = lru_cache(maxsize=32)(ImageSubject)


def model_options(query: Query) -> dict[str, str]:
    """Titles by key, the default first."""
    own = query.visitor.images
    if own is None:
        return MNIST_MODELS
    return {OWN: own.title} | {key: f"MNIST: {title.lower()}" for key, title in MNIST_MODELS.items()}


def read_model(query: Query) -> str:
    options = model_options(query)
    return query.read(MODEL, next(iter(options)), options)


def read_subject(query: Query) -> ImageSubject:
    model = read_model(query)
    report(None, "Loading the model")
    scenario = query.visitor.images if model == OWN else mnist(model)
    assert scenario is not None
    numbers = range(BLANK if scenario.drawable else 0, len(scenario.box.reference))
    number = query.read(IMAGE, FIRST_DIGIT if scenario.drawable else 0, numbers)
    strokes = query.read(INK, ()) if scenario.drawable else ()
    return subject_of(scenario, number, strokes, query.read(PATCHES, 0) or None, query.read(SEED, 0))


def pen_is_down(query: Query) -> bool:
    return query.values.get(INK.name, "").endswith(PEN_DOWN)


def read_class(query: Query, subject: ImageSubject, param: Param[int], default: int) -> int:
    """A class that a change of model or image has put out of sight gives way to the default."""
    chosen = query.read(param, default)
    return chosen if chosen in subject.shown_classes else default
