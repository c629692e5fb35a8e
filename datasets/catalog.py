"""The built-in datasets. Reading this list loads no data and does not import scikit-learn."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Literal

from ..explainers.models import Task
from . import real, toys
from .dataset import Dataset, Examples
from .models import EXACT, MODELS

Group = Literal["Presets", "Shapes", "Real data"]


@dataclass(frozen=True)
class Entry:
    key: str
    title: str
    group: Group
    about: str
    task: Task
    #: The keys of the models offered, the default first.
    models: tuple[str, ...]
    source: Callable[[], Examples]

    def load(self) -> Dataset:
        return _load(self)


@cache
def _load(entry: Entry) -> Dataset:
    return entry.source().named(entry.key, entry.title, entry.task)


def _entry(
    source: Callable[[], Examples],
    title: str,
    group: Group,
    default_model: str,
    about: str,
    task: Task = "classification",
) -> Entry:
    models = (default_model, *(key for key in MODELS if key != default_model))
    return Entry(source.__name__, title, group, about, task, models, source)


_ENTRIES = (
    _entry(
        toys.sine,
        "Sine",
        "Presets",
        "forest",
        "One feature, classed by the sign of a sine wave, of which the model sees only a sample.",
    ),
    _entry(
        toys.step,
        "Step",
        "Presets",
        EXACT,
        "One feature and a function that jumps from 0 to 1 at zero.",
        "regression",
    ),
    _entry(toys.wiggly, "Wiggly", "Presets", "forest", "Two classes in a square, split by a wavy curve."),
    _entry(toys.blobs, "Blobs", "Presets", "polynomial", "Two overlapping classes, each made of two blobs."),
    _entry(toys.moons, "Moons", "Presets", "svm", "Two noisy half-moons that hook into each other."),
    _entry(
        toys.xor, "XOR", "Shapes", "network", "Four quadrants, where neither feature tells anything alone."
    ),
    _entry(toys.circles, "Circles", "Shapes", "svm", "One class in a ring around the other."),
    _entry(toys.spiral, "Spiral", "Shapes", "network", "Two arms that wind around each other."),
    _entry(real.iris, "Iris", "Real data", "linear", "Three species of iris, from four flower measurements."),
    _entry(
        real.wine, "Wine", "Real data", "forest", "Three cultivars of Italian wine, from their chemistry."
    ),
    _entry(
        real.cancer,
        "Breast cancer",
        "Real data",
        "boosting",
        "Whether a breast mass is malignant, from 30 measurements of its cell nuclei.",
    ),
    _entry(
        real.penguins,
        "Penguins",
        "Real data",
        "forest",
        "Three species of Antarctic penguin, from their size, sex and island.",
    ),
    _entry(
        real.adult,
        "Adult income",
        "Real data",
        "boosting",
        "Whether a person in the 1994 US census earned over 50,000 dollars a year.",
    ),
    _entry(
        real.diabetes,
        "Diabetes",
        "Real data",
        "forest",
        "How far a patient's diabetes advances in a year, from ten measurements at its start.",
        "regression",
    ),
)

DATASETS: dict[str, Entry] = {entry.key: entry for entry in _ENTRIES}
