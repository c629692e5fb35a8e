"""What is being explained: the dataset, model and point that every page shares."""

import math
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, cast

import numpy as np
import pandas as pd

from ..datasets.reading.fitted import OWN_MODEL
from ..datasets.scenario import Scenario
from ..explainers.arrays import Floats
from ..explainers.blackbox import BlackBox, Target
from ..explainers.dates import date_text
from ..explainers.domain import Domain
from ..explainers.errors import InputError
from ..explainers.features import Feature
from ..explainers.formatting import format_number
from .controls import Rules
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
#: What pandas' dates in nanoseconds can hold, as text and as codes.
DATES = ("1678-01-01", "2262-01-01")
DAYS = np.array(DATES, dtype="M8[D]").astype(float)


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
            continue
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


def link_form(feature: Feature, code: float) -> Any:
    """A value as a link holds it."""
    value = feature.value(code)
    if value is None or not (feature.is_categorical or feature.is_date):
        return value
    return link_date(value) if feature.is_date else feature.text(code)


def link_date(moment: pd.Timestamp) -> str:
    """With its time zone, in which an hour may come twice."""
    return moment.isoformat() if moment.tz else date_text(moment)


def read_ordered(feature: Feature, value: Any) -> float:
    """The code of a link's number or date. A date may be given by its code."""
    if not feature.is_date:
        if isinstance(value, int | float) and abs(value) <= LARGEST_VALUE:
            return float(value)
        raise ValueError(f"must give {feature.name} a number within ±{format_number(LARGEST_VALUE)}")
    with suppress(InputError):
        code = feature.code(value) if isinstance(value, str) else value
        if isinstance(code, int | float) and DAYS[0] <= code <= DAYS[1]:
            return float(code)
    raise ValueError(f"must give {feature.name} a date from {DATES[0]} to {DATES[1]}")


def value_rules(chosen: Scenario, index: int) -> Rules:
    """What may be typed as a point's value: what its column can hold, going by every row, held out or not."""
    feature = chosen.box.features[index]
    whole = feature.kind == "integer"

    def find() -> Rules:
        domain = Domain.of(chosen.codes[:, index], whole)
        low, high = (typed_value(feature, end) for end in (domain.low, domain.high))
        rules: Rules = {"min": low, "max": high, "whole": whole, "date": feature.is_date}
        if domain.levels is None:
            return {**rules, "why": "the data goes no further"}
        levels = [typed_value(feature, level) for level in domain.levels]
        return {**rules, "levels": levels, "why": "the data has no others"}

    return cast(Rules, chosen.box.memo(("typing", index), find))


def typed_value(feature: Feature, code: float) -> Any:
    """A value as its field shows it."""
    return feature.text(code) if feature.is_date and not math.isnan(code) else feature.value(code)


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
    code = read_ordered(feature, value)
    if feature.kind == "integer" and code != int(code):
        raise ValueError(f"must give {feature.name} a whole {'day' if feature.is_date else 'number'}")
    return code
