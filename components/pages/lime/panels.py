"""The views of how far to trust the explanation. Each draws its charts, and says which marks move on them."""

from collections.abc import Callable
from typing import Any

import numpy as np
from dash import html

from ....explainers.lime import trust
from ....explainers.lime.surrogate import Z95
from ...figures import lime as figures
from ...marks import Dots, Handle, Line, Mark
from ...theme import ACCENT, FAINT, MUTED
from ...view import View
from ...widgets import note, surface, term
from .runs import OTHER_SEEDS, ZOOMS, Fits, Runs
from .scene import error_shade, guesses, proximity_look

#: The marks at one kernel width, by surface and then by name.
Moving = Callable[[Fits], dict[str, dict[str, Mark]]]
#: A panel's layout, and its moving marks.
Panel = tuple[list[Any], Moving]

_CURVE_X = np.append(np.linspace(0, 3, 40), 100).astype(np.float32)
_CURVE_Y = np.exp(-np.square(_CURVE_X))
MOST_LINES, MOST_ROWS = 5, 8
#: Fewer rows show where their labels take two lines.
MOST_LABEL_LINES = 10


def kernel(view: View, runs: Runs) -> Panel:
    distances = runs.near.distances
    reach = max(1.05 * float(np.quantile(distances, 0.99)), 2 * runs.base_width, 1.2 * runs.now.own.width)
    view.figure("kernel-chart", figures.kernel_chart(reach))
    counts, edges = np.histogram(distances, 32, (0, reach))
    outline = np.repeat(edges, 2), np.r_[0, np.repeat(0.7 * counts / counts.max(), 2), 0]
    histogram = Line(*outline, width=0, fill=0.4, color=FAINT, z=0)

    def moving(fits: Fits) -> dict[str, dict[str, Mark]]:
        width, label = fits.own.width, "The kernel's width, on its curve. Arrow keys change it."
        curve = Line(width * _CURVE_X, _CURVE_Y, color=ACCENT)
        grip = Handle(width, float(np.exp(-1)), label, "ew-resize", color=ACCENT)
        return {"kernel-chart": {"distances": histogram, "kernel-curve": curve, "kernel-grip": grip}}

    return [surface("kernel-chart", 118, label="A sample's weight against its distance")], moving


def widths(view: View, runs: Runs) -> Panel:
    fits, features = [each.own for each in runs.sweep], runs.order[:MOST_LINES]
    weights = np.array([fit.weights * runs.scale for fit in fits])[:, features]
    margins = Z95 * np.array([fit.stderr * runs.scale for fit in fits])[:, features]
    reliable = np.array([not (trust.has_few_samples(fit) or trust.is_swamped(fit)) for fit in fits])
    names = [runs.labels[feature] for feature in features]
    sigmas, r2 = np.array([(fit.width, fit.r2) for fit in fits]).T
    upper = figures.weights_by_width(ZOOMS, weights, margins, names, reliable)
    view.figure("weights-chart", upper)
    view.figure("fit-chart", figures.fit_by_width(ZOOMS, sigmas, r2, names, reliable))

    def moving(fits: Fits) -> dict[str, dict[str, Mark]]:
        at = [fits.zoom, fits.zoom]
        return {
            "weights-chart": {"width-on-weights": Line(at, upper["layout"]["yaxis"]["range"], color=ACCENT)},
            "fit-chart": {"width-on-fit": Line(at, [-1, 2], color=ACCENT)},
        }

    height = 10 + figures.LINE_HEIGHT * max(int(figures.line_counts(names).sum()), figures.FEWEST_LINES)
    words = "No σ is the right one: trust what holds across many."
    return [
        surface(
            "weights-chart",
            height,
            label="The strongest weights against the kernel's width",
        ),
        surface("fit-chart", 94, label="The fit against the kernel's width"),
        note(words, " Grey: the samples weigh too little." * (not reliable.all())),
    ], moving


def errors(view: View, runs: Runs) -> Panel:
    answers = runs.near.answers[runs.shown]
    view.figure("agreement-chart", figures.agreement_chart(figures.padded(answers, share=0.25)))
    size = proximity_look(runs, runs.now.own.width)[0]

    def moving(fits: Fits) -> dict[str, dict[str, Mark]]:
        said, shade = guesses(runs, fits.own).astype(np.float32), error_shade(runs, fits.own)
        dots = Dots(said, answers, size, shade=shade, scale="signed", alpha=0.7)
        return {"agreement-chart": {"agreement": dots}}

    words = "One dot a sample, sized by its weight. On the dotted line the two agree."
    return [surface("agreement-chart", 180, label="The model against the surrogate"), note(words)], moving


def seeds(view: View, runs: Runs) -> Panel:
    lines = int(figures.line_counts([runs.labels[feature] for feature in runs.order[:MOST_ROWS]]).max())
    features = runs.order[: min(MOST_ROWS, MOST_LABEL_LINES // lines)]
    height = max(130, 46 + len(features) * (2 + lines * figures.LINE_HEIGHT))
    rows = -np.arange(len(features), dtype=float)
    others_rows = (rows + np.linspace(-0.22, 0.22, OTHER_SEEDS)[:, None]).ravel()

    def weights(fits: Fits) -> Any:
        return np.array([fit.weights * runs.scale for fit in (fits.own, *fits.others)])[:, features]

    span = figures.padded(weights(runs.now).ravel(), 0, share=0.2)
    names = [runs.labels[feature] for feature in features]
    view.figure("seeds-chart", figures.seeds_chart(names, span))

    def moving(fits: Fits) -> dict[str, dict[str, Mark]]:
        own, *others = weights(fits)
        marks: dict[str, Mark] = {
            "other-seeds": Dots(np.ravel(others), others_rows, 2.4, color=MUTED, alpha=0.8),
            "this-seed": Dots(own, rows, 4.5, color=ACCENT, outline=True, z=2),
        }
        return {"seeds-chart": marks}

    words = note(
        html.Span("●", style={"color": ACCENT}),
        " this ",
        term("seed"),
        f" and {OTHER_SEEDS} more, which also draw the thin lines on the stage. Try fewer samples.",
    )
    return [
        surface("seeds-chart", height, label="The weights from other seeds"),
        words,
    ], moving


PANELS = {"kernel": kernel, "widths": widths, "errors": errors, "seeds": seeds}
