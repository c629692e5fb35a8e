"""What is being explained: the dataset, model and point that every page shares."""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from ..datasets.reading.fitted import OWN_MODEL
from ..datasets.scenario import Scenario
from ..explainers.arrays import Floats
from ..explainers.blackbox import BlackBox, Target
from ..explainers.cached import cached_property
from ..explainers.features import Feature
from .own.offers import OWN, Offer, offers
from .own.recipe import UPLOAD_PREFIX
from .own.uploads import GONE
from .query import Query, mapping_param, text_param, whole_param

DATASET = text_param("dataset")
MODEL = text_param("model", "dataset")
ROW = whole_param("row", 0, 10**9, "dataset")
#: Values that replace the row's own, by feature.
POINT = mapping_param("point", "dataset")
SEED = whole_param("seed", 0, 2**32 - 1)

DEFAULT_DATASET = "moons"
#: Trees work in float32, and a polynomial of anything larger overflows it.
LARGEST_VALUE = 1e15


@dataclass(frozen=True)
class Subject:
    """Hashable, so that a page can keep an explanation with `lru_cache` while only its display changes."""

    scenario: Scenario
    row: int
    #: (feature position, code or None for missing) for each value that differs from the row's.
    edits: tuple[tuple[int, float | None], ...]
    seed: int
    #: The point's codes.
    point: Floats = field(compare=False)

    @property
    def box(self) -> BlackBox:
        return self.scenario.box

    @cached_property
    def frame(self) -> pd.DataFrame:
        """The point as the explainers' `row`."""
        return self.box.schema.to_frame(self.point[None])

    @cached_property
    def target(self) -> Target:
        """The predicted class, or the predicted value."""
        return self.box.target(self.point)


def read_offers(query: Query) -> dict[str, Offer]:
    return offers(query, query.read(DATASET, ""))


def read_choice(query: Query) -> tuple[str, str]:
    """The keys of the dataset and the model, which need no training to know."""
    offered, asked = read_offers(query), query.read(DATASET, "")
    dataset = OWN if OWN in offered else DEFAULT_DATASET
    if asked.startswith(UPLOAD_PREFIX) and asked not in offered:
        query.complain(f"{GONE} {offered[dataset].title} is shown instead.")
        # The link's model, row and point were the upload's.
        query.drop("dataset", "point")
    else:
        dataset = query.read(DATASET, dataset, offered)
    models = list(offered[dataset].models)
    return dataset, query.read(MODEL, models[0], models)


def read_subject(query: Query) -> Subject:
    dataset, model = read_choice(query)
    chosen = read_offers(query)[dataset].open(model)
    row = query.read(ROW, chosen.default_row, range(len(chosen.codes)))
    point = chosen.codes[row].copy()
    edits: dict[int, float | None] = {}
    for name, value in query.read(POINT, {}).items():
        try:
            if name not in chosen.box.schema.names:
                raise ValueError(f"names “{name[:40]}”, which is not a feature of this dataset")
            index = chosen.box.schema.index(name)
            code = _code(chosen.box.features[index], value, has_blanks(chosen, index))
        except ValueError as error:
            query.reject(POINT, str(error))
            point, edits = chosen.codes[row].copy(), {}
            break
        if not np.array_equal(code, point[index], equal_nan=True):
            point[index], edits[index] = code, None if math.isnan(code) else code
    return Subject(chosen, row, tuple(sorted(edits.items())), query.read(SEED, 0), point)


def split_name(chosen: Scenario, row: int) -> str:
    """Empty for a user's own model, since nobody here knows which rows it was fitted on."""
    if chosen.model_key == OWN_MODEL:
        return ""
    return "held out" if chosen.dataset.held_out[row] else "training"


def has_blanks(chosen: Scenario, index: int) -> bool:
    return bool(np.isnan(chosen.codes[:, index]).any())


def _code(feature: Feature, value: Any, may_be_blank: bool) -> float:
    if value is None:
        if not may_be_blank:
            raise ValueError(f"leaves {feature.name} blank, which no row of this dataset does")
        return math.nan
    if feature.is_categorical:
        labels = [str(category) for category in feature.categories]
        if str(value) not in labels:
            raise ValueError(f"gives {feature.name} a category that it does not have")
        return labels.index(str(value))
    if not isinstance(value, int | float) or not abs(value) <= LARGEST_VALUE:
        raise ValueError(f"must give {feature.name} a number within ±{LARGEST_VALUE:g}")
    if feature.kind == "integer" and value != int(value):
        raise ValueError(f"must give {feature.name} a whole number")
    return float(value)
