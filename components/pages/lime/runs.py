"""The runs and refits behind one view. They are cached, so that a new kernel width calls no model."""

from collections.abc import Hashable
from dataclasses import asdict, dataclass, replace
from functools import lru_cache

import numpy as np

from ....explainers.arrays import Floats, Ints
from ....explainers.lime import LimeExplanation, LimeSettings, fit_lime
from ....explainers.lime.surrogate import Surrogate, fit_at_widths
from ....explainers.lime.table import TableNeighbourhood
from ....explainers.lime.terms import Slope, Term
from ....explainers.progress import report
from ...figures.lime_result import strongest_first
from ...subject import Subject
from .options import ZOOM_SPAN, Options, opening_settings

#: The widths at which the browser is given the fit, as the slider's stops.
ZOOMS = np.arange(ZOOM_SPAN[0], ZOOM_SPAN[1] + ZOOM_SPAN[2] / 2, ZOOM_SPAN[2])
OTHER_SEEDS = 8
MOST_DOTS = 640
MOST_MOMENTS = 100_000


@dataclass(frozen=True)
class Fits:
    """The surrogates at one kernel width: this seed's, and other seeds' where they are on view."""

    zoom: float
    own: Surrogate
    others: tuple[Surrogate, ...]


@dataclass(frozen=True, eq=False)
class Runs:
    result: LimeExplanation
    now: Fits
    #: One for each of `ZOOMS`.
    sweep: tuple[Fits, ...]
    #: σ at zoom 0.
    base_width: float
    #: The features, strongest first at zoom 0, so that nothing changes places as the kernel does.
    order: Ints
    #: The samples that are drawn: an equal share of each block.
    shown: Ints
    #: What turns a surrogate's weights into those on screen.
    scale: Floats
    #: What each weight on screen is of; and what it is per, where they are in raw units.
    labels: list[str]
    units: list[str] | None
    #: The gap between model and surrogate at which the colour scale for errors ends.
    error_limit: float

    @property
    def near(self) -> TableNeighbourhood:
        return self.result.neighbourhood


@lru_cache(maxsize=8)
def explain(subject: Subject, settings: LimeSettings, label: Hashable | None = None) -> LimeExplanation:
    return _run(subject, settings, label)


def run_all(subject: Subject, options: Options) -> Runs:
    fit = options.settings
    drawn = explain(
        subject, replace(fit, ridge=opening_settings(subject).ridge, max_features=None), options.label
    )
    near, base = drawn.neighbourhood, drawn.kernel_width
    result = drawn
    if options.zoom or fit != drawn.settings:
        width = base * 2**options.zoom
        result = drawn.refit(kernel_width=width, ridge=fit.ridge, max_features=fit.max_features)
    own = _sweep(drawn, fit)
    others = _other_seeds(subject, fit, drawn.target.label, options.zoom) if options.trust == "seeds" else []
    starts = [0, *near.block_ends[:-1]]
    share = MOST_DOTS // len(starts)
    per_raw_unit = np.where(np.isnan(near.per_raw_unit), 1, near.per_raw_unit)
    opening = own[np.abs(ZOOMS).argmin()]
    errors = np.abs(near.answers - opening.predict(near.design))
    return Runs(
        result=result,
        now=Fits(options.zoom, result.surrogate, tuple(each[-1] for each in others)),
        sweep=tuple(
            Fits(zoom, own[stop], tuple(each[stop] for each in others))
            for stop, zoom in enumerate(ZOOMS.tolist())
        ),
        base_width=base,
        order=strongest_first(result, opening),
        shown=np.concatenate(
            [np.arange(*block)[:share] for block in zip(starts, near.block_ends, strict=True)]
        ),
        scale=per_raw_unit if options.per_raw_unit else near.per_step,
        labels=[term.label for term in near.terms] if options.per_raw_unit else near.labels,
        units=[_raw_unit(term) for term in near.terms] if options.per_raw_unit else None,
        error_limit=float(f"{np.quantile(errors, 0.85):.1g}") or 1.0,
    )


def _raw_unit(term: Term) -> str:
    if not isinstance(term, Slope):
        return ""
    return " / day" if term.is_date else " / unit"


def _run(
    subject: Subject, settings: LimeSettings, label: Hashable | None, seeds_on: int = 0
) -> LimeExplanation:
    return fit_lime(
        subject.box, subject.frame, target=label, seed=subject.seed + seeds_on, **asdict(settings)
    )


def _refits(drawn: LimeExplanation, settings: LimeSettings, zooms: Floats) -> list[Surrogate]:
    widths = drawn.kernel_width * 2**zooms
    # A few at a time on a very wide table, where each one's moments are large.
    lots = np.array_split(widths, min(len(widths), 1 + len(widths) * len(drawn.weights) ** 2 // MOST_MOMENTS))
    return [fit for lot in lots for fit in fit_at_widths(drawn.neighbourhood, settings, lot.tolist())]


@lru_cache(maxsize=8)
def _sweep(drawn: LimeExplanation, settings: LimeSettings) -> list[Surrogate]:
    report(None, "Fitting at other kernel widths")
    return _refits(drawn, settings, ZOOMS)


def _other_seeds(
    subject: Subject, settings: LimeSettings, label: Hashable | None, zoom: float
) -> list[list[Surrogate]]:
    """For each seed, its surrogate at every one of `ZOOMS`, and last at `zoom`."""
    stops = np.flatnonzero(zoom == ZOOMS)
    if len(stops):
        return [[*fits, fits[stops[0]]] for fits in _seed_sweeps(subject, settings, label, ())]
    return _seed_sweeps(subject, settings, label, (zoom,))


@lru_cache(maxsize=8)
def _seed_sweeps(
    subject: Subject, settings: LimeSettings, label: Hashable | None, extra: tuple[float, ...]
) -> list[list[Surrogate]]:
    sweeps = []
    for count in range(OTHER_SEEDS):
        drawn = _run(subject, settings, label, count + 1)
        report(count / OTHER_SEEDS, "Running again with other seeds")
        sweeps.append(_refits(drawn, settings, np.append(ZOOMS, extra)))
    return sweeps
