"""The adapter for tables: perturb a row, ask the model, and hand the fit a neighbourhood."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Floats, Ints
from ..blackbox import BlackBox, Target
from ..errors import InputError
from ..progress import report
from .column import Column
from .curvature import MIN_FEATURES, SAMPLES_PER_FEATURE, Curvature
from .neighbourhood import Neighbourhood
from .settings import LimeSettings
from .sobol import scrambled_points
from .terms import Slope, Term, term_for

MAX_FEATURES = 1000
#: Samples × features; the run holds a few arrays of this size.
MAX_VALUES = 30_000_000


@dataclass(frozen=True, kw_only=True, eq=False)
class TableNeighbourhood(Neighbourhood):
    terms: tuple[Term, ...]
    #: The samples as the model got them, shape (samples, features).
    codes: Floats
    #: The class that the model gave each sample; all 0 for regression.
    classes: Ints

    @cached_property
    def per_step(self) -> Floats:
        """What turns a weight on the design into one per step."""
        return np.array([term.step / term.unit if isinstance(term, Slope) else 1.0 for term in self.terms])

    @property
    def steps(self) -> Floats:
        """The change, in raw units, that each weight is the effect of; NaN where a feature has no unit."""
        return np.array([term.step if isinstance(term, Slope) else np.nan for term in self.terms])

    @property
    def per_raw_unit(self) -> Floats:
        """What turns a weight on the design into one per raw unit; NaN where a feature has no unit."""
        return np.array([1 / term.unit if isinstance(term, Slope) else np.nan for term in self.terms])

    @cached_property
    def labels(self) -> list[str]:
        """Each term, with its step where that is not the standard deviation."""
        return [
            f"{term.label}, per {term.step_text}"
            if isinstance(term, Slope) and not term.is_sd
            else term.label
            for term in self.terms
        ]

    def encode(self, codes: Floats) -> Floats:
        """Any rows as the surrogate sees them."""
        return _encode(self.terms, codes)

    def controls(self, width: float, effective_samples: float) -> Floats:
        if MIN_FEATURES <= len(self.terms) <= effective_samples / SAMPLES_PER_FEATURE:
            return self._curvature.controls(width)
        return super().controls(width, effective_samples)

    @cached_property
    def _curvature(self) -> Curvature:
        return Curvature.of(self.terms, self.codes, self.design - self.origin, self.answers)


def require_affordable(box: BlackBox, settings: LimeSettings) -> None:
    features = len(box.features)
    if features > MAX_FEATURES:
        raise InputError(f"LIME takes at most {MAX_FEATURES:,} features; this table has {features:,}.")
    if settings.samples * features > MAX_VALUES:
        raise InputError(
            f"With {features:,} features, samples must be at most {MAX_VALUES // features:,}, "
            f"not {settings.samples:,}."
        )


def sample_around(
    box: BlackBox, point: Floats, label: Hashable | None, settings: LimeSettings, seed: int
) -> tuple[TableNeighbourhood, Target]:
    """The samples with the model's answers, and what those are answers about."""
    columns = box.memo(
        "lime columns", lambda: [Column.of(codes, box.domain(at)) for at, codes in enumerate(box.reference.T)]
    )
    terms = tuple(
        term_for(feature, column, code, settings)
        for feature, column, code in zip(box.features, columns, point.tolist(), strict=True)
    )
    report(0.0, "Drawing samples")
    codes, block_ends = scrambled_points(settings.samples, len(terms), seed)
    for term, column in zip(terms, codes.T, strict=True):
        column[:] = term.draw(column)

    report(0.1, "Asking the model")
    if settings.hard_labels:
        target, classes = box.target(point, label), box.decisions(codes)
        answers = (classes == target.index).astype(float)
    else:
        # The point rides along: a call of its own would cost a forest as much as a thousand rows.
        scores = box.scores(np.vstack([point, codes]))
        target = box.target(point, label, scores[0])
        classes, answers = scores[1:].argmax(axis=1), scores[1:, target.index].copy()

    design = _encode(terms, codes)
    origin = np.array([term.origin for term in terms])
    near = TableNeighbourhood(
        design=design,
        origin=origin,
        distances=np.sqrt(np.square(design - origin).sum(axis=1)),
        answers=answers,
        block_ends=block_ends,
        default_width=_default_width(terms),
        terms=terms,
        codes=codes,
        classes=classes,
    )
    return near, target


def _encode(terms: tuple[Term, ...], codes: Floats) -> Floats:
    return np.stack([term.encode(column) for term, column in zip(terms, codes.T, strict=True)]).T


def _default_width(terms: tuple[Term, ...]) -> float:
    """√2 · 0.75√d, the lime package's kernel; in raw units a feature counts for its spread², not 1."""
    size = sum((term.spread / term.unit) ** 2 if isinstance(term, Slope) else 1.0 for term in terms)
    return 0.75 * float(np.sqrt(2 * size))
