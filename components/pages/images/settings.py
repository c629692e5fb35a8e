"""Settings that are one of a few options, each with its control."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ....explainers.images import ImageBox
from ....explainers.images.segments import default_patches
from ... import controls
from ...query import Param, Query, text_param
from ...subject import SEED
from ...widgets import term
from .subject import CLASS, PATCHES, ImageSubject, read_class


@dataclass(frozen=True)
class Choice:
    param: Param[str]
    label: str
    meaning: str
    #: Labels by value, the default first.
    options: Mapping[str, str]

    def read(self, query: Query, default: str | None = None) -> str:
        return query.read(self.param, default or next(iter(self.options)), self.options)

    def select(self, value: str) -> Any:
        return controls.select(self.param, term(self.label, self.meaning), value, self.options)

    def segmented(self, value: str) -> Any:
        return controls.segmented(self.param, term(self.label, self.meaning), value, self.options)


FILL = Choice(
    text_param("image_fill"),
    "A patch that is off shows",
    "What LIME, the deletion curves and your own clicks put in place of a patch.",
    {"mean": "Mean image", "black": "Black"},
)
OUTPUT = Choice(
    text_param("image_output"),
    "Explain the",
    "The model's raw score for a class (its logit), or the probability that a softmax makes of the scores.",
    {"score": "Score", "probability": "Probability"},
)


def read_output(query: Query, subject: ImageSubject, default: str) -> tuple[ImageBox, Any]:
    """The box whose output is explained, and the control that chooses it where there is a choice."""
    if subject.box.output.unit != "score":
        return subject.box, None
    output = OUTPUT.read(query, default)
    return subject.box if output == "score" else subject.scenario.probabilities, OUTPUT.segmented(output)


def read_effort(
    query: Query, param: Param[int], label: Any, default: int, steps: tuple[int, ...]
) -> tuple[int, Any]:
    """A count of model rows, never more than the last of `steps`, and its control."""
    value = min(query.read(param, default), steps[-1])
    options = {str(step): f"{step:,}" for step in sorted({*steps, value})}
    return value, controls.select(param, label, str(value), options)


def read_target(query: Query, subject: ImageSubject) -> tuple[int, Any]:
    target = read_class(query, subject, CLASS, subject.predicted)
    return target, controls.select(CLASS, "Why", str(target), class_options(subject))


def class_options(subject: ImageSubject) -> dict[str, str]:
    return {str(index): subject.name(index) for index in subject.shown_classes}


def patches_control(subject: ImageSubject) -> Any:
    label = term("Patches", "Superpixels: groups of neighbouring pixels that look alike, found by SLIC.")
    asked = subject.patches or default_patches(subject.box)
    return controls.slider(PATCHES, label, asked, (4, 100, 1), shown=str(len(subject.segments)))


def seed_control(subject: ImageSubject) -> Any:
    return controls.number(SEED, term("Seed"), subject.seed)
