"""Generated data of one or two features: a course's presets, and shapes that defeat a straight line."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..explainers.arrays import Floats
from .dataset import Examples, split

#: The seed of the published `blobs` and `moons` results.
PUBLISHED_SEED = 999


def sine() -> Examples:
    x = np.arange(101) / 100
    population = _labelled(x[:, None], np.sin(15 * x) > 0)
    observed = population.groupby("class").sample(frac=0.5, random_state=0)
    return split(observed, "class", 0.3, stratify=True, population=population)


def step_function(rows: pd.DataFrame) -> Floats:
    return np.where(rows["x"] > 0, 1.0, 0.0)


def step() -> Examples:
    # The preset's 500 points are all background, so the held-out rows are extra.
    held_out = 100
    table = pd.DataFrame({"x": np.random.default_rng(0).uniform(-10, 10, held_out + 500)})
    return Examples(table, pd.Series(step_function(table), name="f"), held_out, default_row=0)


def wiggly() -> Examples:
    points = np.random.default_rng(0).random((200, 2))
    x1, x2 = points.T
    curve = 0.5 + 0.2 * np.sin(3 * np.pi * x1) + 0.06 * np.sin(7 * np.pi * x1)
    return split(_labelled(points, x2 > curve), "class", 0.2, default_row=11)


def blobs() -> Examples:
    from sklearn.datasets import make_classification

    made = make_classification(
        1000, n_features=2, n_informative=2, n_redundant=0, random_state=PUBLISHED_SEED
    )
    return split(_labelled(*made), "class", 0.3, seed=PUBLISHED_SEED, default_row=52)


def moons() -> Examples:
    from sklearn.datasets import make_moons

    made = make_moons(5000, noise=0.2, random_state=PUBLISHED_SEED)
    return split(_labelled(*made), "class", 0.3, seed=PUBLISHED_SEED, default_row=10)


def xor() -> Examples:
    points = np.random.default_rng(0).uniform(-1, 1, (800, 2))
    return split(_labelled(points, points.prod(axis=1) < 0), "class", 0.25)


def circles() -> Examples:
    from sklearn.datasets import make_circles

    return split(_labelled(*make_circles(800, noise=0.13, factor=0.45, random_state=0)), "class", 0.25)


def spiral() -> Examples:
    rng = np.random.default_rng(0)
    arm = np.arange(800) % 2
    # The root spreads the points evenly along an arm, whose outer turns are longer.
    radius = np.sqrt(rng.uniform(0.01, 1, len(arm)))
    angle = 3 * np.pi * radius + np.pi * arm
    points = radius[:, None] * np.column_stack([np.cos(angle), np.sin(angle)])
    return split(_labelled(points + rng.normal(0, 0.05, points.shape), arm), "class", 0.25)


def _labelled(points: Floats, is_positive: NDArray[Any]) -> pd.DataFrame:
    rows = pd.DataFrame(points, columns=["x"] if points.shape[1] == 1 else ["x1", "x2"])
    rows["class"] = np.where(is_positive, "Positive", "Negative")
    return rows
