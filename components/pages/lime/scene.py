"""The marks that LIME lays over the stage."""

from typing import Any

import numpy as np

from ....explainers.arrays import Floats
from ....explainers.formatting import format_number
from ....explainers.lime.surrogate import Surrogate
from ....explainers.lime.terms import Slope
from ...figures.lime_plane import Plane
from ...marks import Dots, Ellipse, Handle, Label, Line, Mark, Rect
from ...story import Text
from ...theme import ACCENT, FAINT, INK, MUTED, NEGATIVE, POSITIVE, WEIGHT_SCALE
from .runs import Fits, Runs

#: A sample's radius in pixels with no weight and with the most, and the powers of ten on the colour scale.
#: `assets/modules/tools/kernel.mjs` is given these, to restyle the samples during a drag.
LOOK = {"smallest": 0.8, "largest": 3.4, "decades": 4}
#: The rings of the weighing step, by the weight on them.
RING_WEIGHTS = (0.37, 0.05, 0.001)


def proximity_look(runs: Runs, width: float) -> tuple[Any, Any]:
    """Each drawn sample's radius (its area grows with π, up to the nearest's) and place on the log scale."""
    exponent = np.square(runs.near.distances[runs.shown] / width)
    size = LOOK["smallest"] + (LOOK["largest"] - LOOK["smallest"]) * np.exp((exponent.min() - exponent) / 2)
    shade = 1 - exponent / (LOOK["decades"] * np.log(10))
    return size.astype(np.float32), np.maximum(shade, 0).astype(np.float32)


def answer_colors(runs: Runs, plane: Plane) -> dict[str, Any]:
    answers = runs.near.classes if plane.stage.subject.box.classes else runs.near.answers
    return {"group": None, "shade": None, "scale": "value"} | plane.stage.colors(answers[runs.shown])


def guesses(runs: Runs, fit: Surrogate) -> Floats:
    return fit.predict(runs.near.design)[runs.shown]


def error_shade(runs: Runs, fit: Surrogate) -> Any:
    errors = runs.near.answers[runs.shown] - guesses(runs, fit)
    return np.clip(0.5 + errors / (2 * runs.error_limit), 0, 1).astype(np.float32)


def colour_key(runs: Runs, colouring: str) -> Text:
    if colouring == "proximity":
        ramp = [("■", color) for color in WEIGHT_SCALE]
        return [f"samples' weight, log scale: {10.0 ** -LOOK['decades']:g} ", *ramp, " 1"]
    if colouring == "errors":
        ramp = [("■", color) for color in (NEGATIVE, FAINT, POSITIVE)]
        limit = format_number(runs.error_limit)
        return [f"model − surrogate: −{limit} ", *ramp, f" +{limit}"]
    return "samples: colour is the model's answer, size is weight"


def sample_dots(runs: Runs, plane: Plane, colouring: str) -> Dots:
    size, shade = proximity_look(runs, runs.now.own.width)
    colors = {
        "answers": answer_colors(runs, plane),
        "proximity": {"shade": shade, "scale": "weight"},
        "errors": {"shade": error_shade(runs, runs.now.own), "scale": "signed"},
    }[colouring]
    places = plane.stage.place(runs.near.codes[runs.shown], runs.near.answers[runs.shown])
    return Dots(*places, size, count=len(runs.shown), color=MUTED, alpha=0.8, z=2, **colors)


def own_stretches(plane: Plane) -> dict[str, Mark]:
    """The point's own category or bin, along each axis that has one."""
    x, y = plane.stage.x, plane.stage.y
    marks: dict[str, Mark] = {}
    if not isinstance(plane.x.term, Slope):
        marks["own-x"] = Rect(*plane.x.own, y.low, y.high, width=0, fill=0.08, color=ACCENT)
    if plane.y and not isinstance(plane.y.term, Slope):
        marks["own-y"] = Rect(x.low, x.high, *plane.y.own, width=0, fill=0.08, color=ACCENT)
    return marks


def guide_rings(plane: Plane, width: float) -> dict[str, Mark]:
    """Contours of the kernel, hidden until the weighing step."""
    marks: dict[str, Mark] = {}
    if direction := plane.grip_direction:
        for number, weight in enumerate(RING_WEIGHTS):
            reach = width * float(np.sqrt(-np.log(weight)))
            marks[f"guide-{number}"] = Ellipse(**plane.ring(reach), width=1, color=ACCENT, alpha=0, z=4)
            x, y = np.subtract(plane.stage.point, np.multiply(direction, reach)).tolist()
            marks[f"guide-label-{number}"] = Label(
                x, y, f"{weight:g}", align="center", color=ACCENT, alpha=0, z=6
            )
    return marks


def kernel_marks(plane: Plane, width: float) -> dict[str, Mark]:
    if plane.grip_direction is None:
        return {}
    x, y = np.add(plane.stage.point, np.multiply(plane.grip_direction, width)).tolist()
    across = bool(plane.grip_direction[0])
    label = "The kernel's width. Arrow keys change it."
    return {
        "ring": Ellipse(**plane.ring(width), width=2, fill=0.05, color=ACCENT, z=4),
        "kernel-ring": Handle(
            x, y, label, "ew-resize" if across else "ns-resize", outline="ring", color=ACCENT, z=7
        ),
    }


def fan(plane: Plane, fits: Fits) -> dict[str, Mark]:
    """Other seeds' surrogates, at the level that this seed's is drawn."""
    level = plane.level(fits.own)
    return {
        f"fan-{number}": Line(*plane.outline(other, level), width=1.2, color=INK, alpha=0.5, z=5)
        for number, other in enumerate(fits.others)
    }
