"""The three explanations of one point, each with the settings that its own page opens on."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cached_property, lru_cache

from ....explainers.anchors import Anchor
from ....explainers.anchors.problem import Problem
from ....explainers.errors import InputError, WhyboxError
from ....explainers.flip import Flip, nearest_flip
from ....explainers.lime import LimeExplanation
from ....explainers.progress import quietly, report
from ....explainers.shapley import ShapleyValues, shapley_values
from ...query import Query
from ...subject import Subject
from ..anchors.options import read_options, read_search, run_search
from ..lime.options import opening_settings
from ..lime.runs import explain

FLIP_BUDGET = 1_000_000
#: The search tries 40 rows for each feature, so its memory grows with the square of their number.
MOST_FLIP_FEATURES = 1000


@dataclass(frozen=True, eq=False)
class Trio:
    """Each method runs when it is first read, and raises its own errors."""

    subject: Subject
    #: The class that LIME and Shapley values explain; an anchor is always of the model's own answer.
    label: Hashable | None

    @cached_property
    def anchor(self) -> Anchor:
        report(0.1, "Searching for an anchor")
        subject, opening = self.subject, Query("")
        search = read_search(opening, subject)
        features = () if search == "beam" else tuple(subject.box.schema.names)
        with quietly():
            return run_search(subject, read_options(opening, subject), search, features)

    @cached_property
    def lime(self) -> LimeExplanation:
        report(0.5, "Fitting LIME")
        with quietly():
            return explain(self.subject, opening_settings(self.subject), self.label)

    @cached_property
    def shapley(self) -> ShapleyValues:
        report(0.6, "Computing Shapley values")
        subject = self.subject
        with quietly():
            return shapley_values(subject.box, subject.frame, target=self.label, seed=subject.seed)


class Results:
    """A trio's results. Where a method refuses or fails, its result is None and `errors` says why."""

    def __init__(self, trio: Trio) -> None:
        self.subject = trio.subject
        self.errors: dict[str, str] = {}
        self.anchor = self._attempt("anchor", lambda: trio.anchor)
        self.lime = self._attempt("lime", lambda: trio.lime)
        self.shapley = self._attempt("shap", lambda: trio.shapley)

    def _attempt[T](self, method: str, run: Callable[[], T]) -> T | None:
        try:
            return run()
        except WhyboxError as error:
            self.errors[method] = str(error)
            return None


@lru_cache(maxsize=16)
def trio_of(subject: Subject, label: Hashable | None) -> Trio:
    return Trio(subject, label)


@lru_cache(maxsize=16)
def flip_of(subject: Subject) -> Flip | None:
    """A change of answer is what it is to the anchor: for a regression, leaving the band."""
    if len(subject.point) > MOST_FLIP_FEATURES:
        raise InputError(f"It is searched for among at most {MOST_FLIP_FEATURES:,} features.")
    band = read_options(Query(""), subject).band
    problem = Problem(subject.box, subject.frame, band, FLIP_BUDGET, subject.seed)
    return nearest_flip(
        subject.box, subject.point, lambda codes: ~problem.outcome.met_by(problem.answers(codes))
    )
