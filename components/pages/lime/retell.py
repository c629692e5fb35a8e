"""A LIME trace as frames for the player."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from ....explainers.formatting import format_number
from ....explainers.lime.surrogate import Line
from ....explainers.lime.trace import Asked, Perturbed, Scored, Steadied, Step, Weighed
from ...figures.lime_plane import Plane, surrogate_marks
from ...figures.lime_result import answer_text, quantity
from ...marks import Mark
from ...story import Frame, Story, Text
from .readouts import weight_bars
from .runs import Runs
from .scene import answer_colors, colour_key, proximity_look

PSEUDOCODE = (
    "Perturb: draw samples z around the point x",
    "Ask the model for its answer f(z) to each",
    "Weigh by closeness: π(z) = exp(−D² / σ²)",
    "Fit a line g to minimise Σ π·(f − g)² + α‖w‖²",
    "Read off g's weights w; check its fit",
)
_NO_RESULT: dict[str, Text] = {
    "fit": "–",
    "at-point": "The surrogate is not fitted yet.",
    "finding": "The explanation comes at the last step.",
    "caveat": "",
    "ties": "No intervals yet.",
    "colour-key": "samples",
}
_SOLID = {"alpha": 1, "hollow": False, "outline": True}

Overrides = dict[str, dict[str, Any]]


def retell(runs: Runs, plane: Plane, declared: Mapping[str, Mark]) -> Story:
    """`declared` holds the marks of the resting view, by name."""
    return Story(PSEUDOCODE, list(_Teller(runs, plane, declared).frames()))


class _Teller:
    def __init__(self, runs: Runs, plane: Plane, declared: Mapping[str, Mark]) -> None:
        self.runs, self.plane, self.result = runs, plane, runs.result
        self.names = list(declared)
        self.total = self.result.settings.samples
        self.no_bars = {"weights": weight_bars(runs, np.zeros(len(runs.order)))}
        self.no_fit: Overrides = {"point-label": {"alpha": 0}} | self._fade(
            0, "boundary", "cell", "fan", "agreement", "other-seeds", "this-seed"
        )
        self.no_kernel = self.no_fit | self._fade(0, "ring", "kernel-", "width-on")
        self.by_answer = answer_colors(runs, plane)

    def frames(self) -> Iterator[Frame]:
        caption = (
            f"We want to know what drives {self.result.target} at this point. LIME cannot look inside "
            "the model; it can only ask it about other points."
        )
        marks = self.no_kernel | {"samples": self._blank(0), "data": _SOLID, "point-label": {}}
        marks |= self._fade(0, "own-", "distances")
        yield self._early(caption, None, "the point", marks, 3.0)
        yield from map(self._frame, self.result.trace)

    def _frame(self, step: Step) -> Frame:
        match step:
            case Perturbed(samples):
                marks = self.no_kernel | {"samples": self._blank(samples)}
                seconds = 2.2 if step is self.result.trace[0] else 0.8
                return self._early(self._perturbing(samples), 0, "perturb", marks, seconds)
            case Asked(samples, lowest, highest):
                low, high = (answer_text(self.result, end) for end in (lowest, highest))
                caption = f"The model answers all {samples:,} samples. " + (
                    f"Each is marked 1 if it says {self.result.target.label}, and 0 if not."
                    if self.result.settings.hard_labels
                    else f"Among them {self.result.target} runs from {low} to {high}."
                )
                marks = self.no_kernel | {"samples": {"size": 2.4, **self.by_answer}}
                return self._early(caption, 1, "ask", marks, 3.0)
            case Weighed():
                return self._weighing(step)
            case Line():
                return self._fitting(step)
            case Steadied():
                caption = (
                    "With many features, the model's curvature shakes the weights. Its share of the noise "
                    "can be worked out and is taken off, with no new question to the model."
                )
                return Frame(caption, 3, "steady", text=_NO_RESULT, seconds=3.0)
            case Scored():
                # No number: this caption stays while the kernel is dragged.
                caption = (
                    "The surrogate's weights are the explanation. R² is the share of the model's variation "
                    "here that it accounts for, on samples left out of its fit."
                )
                flat = "The model's answer never changed, so there is nothing for a surrogate to explain."
                return Frame(caption if self.runs.near.variation else flat, 4, "explain")

    def _perturbing(self, samples: int) -> str:
        how = (
            "Add random noise to the point; a category is redrawn by how common it is."
            if self.plane.near.origin.any()
            else "Add random noise to the point, again and again."
        )
        if self.result.settings.sampler == "quartile":
            how = "Draw each feature from its column, and note only if it falls in the point's own quartile."
        drawn = self._count(samples)
        return f"{how} That makes {samples:,} samples{f' ({drawn:,} shown)' * (drawn < samples)}."

    def _weighing(self, step: Weighed) -> Frame:
        caption = (
            f"Near samples get more weight: 1 at the point, 0.37 at distance σ = "
            f"{format_number(step.kernel_width, 3)}. Together the {self.total:,} count as much as "
            f"{step.effective_samples:,.0f} equal ones."
        )
        shade = proximity_look(self.runs, step.kernel_width)[1]
        marks = self.no_fit | self._fade(1, "guide") | {"samples": {"shade": shade, "scale": "weight"}}
        text = _NO_RESULT | {"colour-key": colour_key(self.runs, "proximity")}
        return Frame(caption, 2, "weigh", marks, self.no_bars, text, 4.0)

    def _fitting(self, step: Line) -> Frame:
        drawn = surrogate_marks(self.plane, step)
        marks = self.no_fit | {name: vars(mark) for name, mark in drawn.items()}
        marks["samples"] = {"count": self._count(step.samples), **self.by_answer}
        which = "all" if step.samples == self.total else "the first"
        caption = (
            f"Fit the surrogate to {which} {step.samples:,} samples, so that it follows "
            f"{quantity(self.result)} where they weigh most. More samples settle it."
        )
        value = answer_text(self.result, self.plane.at_point(step))
        text = _NO_RESULT | {"at-point": f"So far the surrogate says {value} at the point."}
        bars = {"weights": weight_bars(self.runs, step.weights)}
        return Frame(caption, 3, f"fit {step.samples:,}", marks, bars, text, 0.6)

    def _early(self, caption: str, line: int | None, label: str, marks: Overrides, seconds: float) -> Frame:
        return Frame(caption, line, label, marks, self.no_bars, _NO_RESULT | {"effective": "–"}, seconds)

    def _blank(self, samples: int) -> dict[str, Any]:
        """Samples that the model has not answered. On a line they wait on the axis."""
        fields: dict[str, Any] = {"count": self._count(samples), "size": 2.4, "group": None, "shade": None}
        if self.plane.y is None:
            axis = self.plane.stage.y
            fields["y"] = np.full(len(self.runs.shown), axis.low + 0.02 * (axis.high - axis.low))
        return fields

    def _count(self, samples: int) -> int:
        return int(np.searchsorted(self.runs.shown, samples))

    def _fade(self, alpha: float, *prefixes: str) -> Overrides:
        return {name: {"alpha": alpha} for name in self.names if name.startswith(prefixes)}
