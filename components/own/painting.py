"""Points painted on a blank plane. They live in the URL, so a painting can be shared as a link.

A point is three base64url digits: 2 bits of class, 8 of x and 8 of y. `tools/paint.mjs` writes them.
"""

import string
from functools import lru_cache

import numpy as np
import pandas as pd

from ...datasets.dataset import Dataset
from ...datasets.models import train
from ...datasets.scenario import Scenario, build_scenario
from ...datasets.trained import Classifier
from ...explainers.arrays import Floats, Ints
from ...explainers.errors import InputError
from ..query import Param

PAINTED = "painted"
CLASSES = ("A", "B", "C")
DIGITS = string.ascii_uppercase + string.ascii_lowercase + string.digits + "-_"
#: The plane runs from 0 to this, in 250 steps.
SIDE, STEPS = 10, 250
#: As many as the stage shows, and a link that every server accepts.
MOST_POINTS = 600
FEWEST_OF_A_CLASS = 5
NEED_MORE = f"Paint at least {FEWEST_OF_A_CLASS} points of each class that you use, and use two or three."


def decode(text: str) -> tuple[Floats, Floats, Ints]:
    """x, y and class position."""
    if len(text) % 3 or len(text) > 3 * MOST_POINTS or not set(text) <= set(DIGITS):
        raise ValueError(f"must be a painting of at most {MOST_POINTS} points")
    digits = np.array([DIGITS.index(digit) for digit in text], np.intp)
    bits = digits[0::3] << 12 | digits[1::3] << 6 | digits[2::3]
    classes, x, y = bits >> 16, (bits >> 8) & 255, bits & 255
    if (classes >= len(CLASSES)).any() or (np.maximum(x, y) > STEPS).any():
        raise ValueError("has a point off the plane, or of an unknown class")
    return x * SIDE / STEPS, y * SIDE / STEPS, classes


def _checked(text: str) -> str:
    decode(text)
    return text


PAINT = Param("paint", _checked)


def class_counts(text: str) -> Ints:
    return np.bincount(decode(text)[2], minlength=len(CLASSES))


def can_train(text: str) -> bool:
    used = class_counts(text)[class_counts(text) > 0]
    return len(used) >= 2 and bool(used.min() >= FEWEST_OF_A_CLASS)


@lru_cache(maxsize=16)
def painted_scenario(text: str, model_key: str) -> Scenario:
    if not can_train(text):
        raise InputError(NEED_MORE)
    x, y, classes = decode(text)
    # Every fifth of a class, so that a new stroke does not move earlier points in or out of training.
    held_out = pd.Series(classes).groupby(classes).cumcount().to_numpy() % FEWEST_OF_A_CLASS == 2
    table, labels = pd.DataFrame({"x": x, "y": y}), pd.Series(np.array(CLASSES)[classes], name="class")
    model = train(model_key, table[~held_out], labels[~held_out], "classification")
    assert isinstance(model, Classifier)
    dataset = Dataset(PAINTED, "Your painting", table, labels, "classification", held_out)
    used = np.unique(classes)
    if len(used) > used[-1]:
        return build_scenario(dataset, model, model_key, model.note)

    def with_unused_class(rows: pd.DataFrame) -> Floats:
        """A class's colour goes by its position, so one that is skipped keeps its place, and never wins."""
        scores = np.zeros((len(rows), len(CLASSES)))
        scores[:, used] = model.predict_proba(rows)
        return scores

    return build_scenario(dataset, with_unused_class, model_key, model.note, class_names=CLASSES)
