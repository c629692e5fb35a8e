"""What follows the kernel's width. Python draws it at every stop of the slider; the browser only picks."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ....explainers.lime import trust
from ...bars import Bars
from ...figures.lime_plane import Plane, surrogate_marks
from ...marks import Dots, Mark
from ...story import Text
from ...view import View
from . import readouts, scene
from .options import ZOOM, ZOOM_SPAN
from .panels import Moving
from .runs import Fits, Runs


@dataclass(frozen=True)
class Moment:
    """The screen at one kernel width."""

    #: By surface, then by name.
    marks: dict[str, dict[str, Mark]]
    bars: Bars
    text: dict[str, Text]

    @property
    def by_name(self) -> dict[str, Mark]:
        return {name: mark for marks in self.marks.values() for name, mark in marks.items()}


def draw_live(view: View, runs: Runs, plane: Plane, panel: Moving, colouring: str) -> dict[str, Mark]:
    """Draw the present width, and give the tool all the others. Returns the marks drawn."""
    samples = scene.sample_dots(runs, plane, colouring)

    def moment(fits: Fits) -> Moment:
        fit = fits.own
        stage = scene.kernel_marks(plane, fit.width) | surrogate_marks(plane, fit)
        stage |= scene.fan(plane, fits) | {"samples": _recoloured(samples, runs, fits)}
        bars = readouts.weight_bars(
            runs, fit.weights, fit.stderr, doubtful=bool(trust.caveats(runs.near, fit))
        )
        return Moment({"stage": stage, **panel(fits)}, bars, readouts.texts(runs, fit))

    now, stops = moment(runs.now), [moment(fits) for fits in runs.sweep]
    for surface, marks in now.marks.items():
        for name, mark in marks.items():
            view.mark(name, mark, surface)
    view.bars("weights", now.bars)
    for element_id, text in now.text.items():
        view.text(element_id, text)

    drawn = now.by_name
    # To the three digits that the field shows, so that either end can be typed.
    least, most = (float(f"{runs.base_width * 2**end:.3g}") for end in ZOOM_SPAN[:2])
    view.tool(
        "kernel",
        param=ZOOM.name,
        span=ZOOM_SPAN,
        zoom=runs.now.zoom,
        base=runs.base_width,
        limits={"min": least, "max": most},
        direction=plane.grip_direction,
        distances=runs.near.distances[runs.shown].astype(np.float32),
        look=scene.LOOK,
        sized=[name for name in ("samples", "agreement") if name in drawn],
        shaded=["samples"] * (colouring == "proximity"),
        stops=[
            {"marks": marks, "bars": {"weights": stop.bars}, "text": stop.text}
            for stop, marks in zip(stops, _changing([now, *stops])[1:], strict=True)
        ],
    )
    return drawn


def _recoloured(samples: Dots, runs: Runs, fits: Fits) -> Dots:
    return replace(samples, shade=scene.error_shade(runs, fits.own)) if samples.scale == "signed" else samples


def _changing(moments: list[Moment]) -> list[dict[str, dict[str, Any]]]:
    """For each moment, the fields of its marks that are not the same in all."""
    every = [moment.by_name for moment in moments]
    changing: list[dict[str, dict[str, Any]]] = [{} for _ in moments]
    for name, first in every[0].items():
        versions = [vars(marks[name]) for marks in every]
        for field, value in vars(first).items():
            values = [version[field] for version in versions]
            if not _all_same(value, values):
                for marks, each in zip(changing, values, strict=True):
                    marks.setdefault(name, {})[field] = each
    return changing


def _all_same(first: Any, values: list[Any]) -> bool:
    if isinstance(first, np.ndarray):
        return all(each is first for each in values)
    return values.count(first) == len(values)
