"""The three explanations of one point, each with the settings that its own page opens on."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import lru_cache

from ....explainers.anchors import Anchor
from ....explainers.anchors.problem import Problem
from ....explainers.flip import Flip, nearest_flip
from ....explainers.lime import LimeExplanation
from ....explainers.progress import quietly, report
from ....explainers.shapley import ShapleyValues, shapley_values
from ...query import Query
from ...subject import Subject
from ..anchors.options import read_options, run_search
from ..lime.options import opening_settings
from ..lime.runs import explain

FLIP_BUDGET = 1_000_000


@dataclass(frozen=True, eq=False)
class Trio:
    subject: Subject
    anchor: Anchor
    lime: LimeExplanation
    shapley: ShapleyValues


@lru_cache(maxsize=16)
def trio_of(subject: Subject, label: Hashable | None) -> Trio:
    """LIME and Shapley explain the class `label`; an anchor is always of the model's own answer."""
    report(0.1, "Searching for an anchor")
    with quietly():
        search = ("brute", tuple(subject.box.schema.names)) if len(subject.point) == 1 else ("beam", ())
        anchor = run_search(subject, read_options(Query(""), subject), *search)
    report(0.5, "Fitting LIME")
    with quietly():
        lime = explain(subject, opening_settings(subject), label)
    report(0.6, "Computing Shapley values")
    with quietly():
        shapley = shapley_values(subject.box, subject.frame, target=label, seed=subject.seed)
    return Trio(subject, anchor, lime, shapley)


@lru_cache(maxsize=16)
def flip_of(subject: Subject, band: float | None) -> Flip | None:
    """A change of answer is what it is to the anchor: for a regression, leaving the band."""
    problem = Problem(subject.box, subject.frame, band, FLIP_BUDGET, subject.seed)
    return nearest_flip(
        subject.box, subject.point, lambda codes: ~problem.outcome.met_by(problem.answers(codes))
    )
