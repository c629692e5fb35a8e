"""The LIME tab: perturbed images by weight, and the surrogate laid over the image."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from dash import html

from ....explainers.arrays import Floats, Ints
from ....explainers.formatting import format_number
from ....explainers.images import ImageBox, ImageLime, image_lime
from ....explainers.images.lime import KERNEL_WIDTH
from ....explainers.lime.surrogate import Z95, Line
from ....explainers.lime.trace import Asked, Perturbed, Scored, Weighed
from ... import controls
from ...figures.image_paint import LARGE
from ...figures.image_tiles import Tile
from ...query import Query, number_param, whole_param
from ...story import Frame, Story
from ...view import View
from ...widgets import algorithm_card, card, sentence, stat, stats, term
from . import bench, settings
from .layout import LOWER, RESULT, STRIP_TILES, UPPER, overrides, show_tiles
from .settings import FILL
from .subject import ImageSubject

SAMPLES = whole_param("image_samples", 16, 16_384)
WIDTH = number_param("image_width", 0.05, 1)
PSEUDOCODE = (
    "Switch each patch off, or not, at random",
    "Ask the model about every such image",
    "Weigh each by its closeness to the original",
    "Fit a weighted linear model on the switches",
    "Score it on samples left out of the fit",
)


@dataclass(frozen=True)
class Plan:
    box: ImageBox
    samples: int
    fill: str
    width: float


def read_plan(query: Query, subject: ImageSubject) -> tuple[Plan, dict[str, Any]]:
    """The plan, and its controls by name."""
    box, output_control = settings.read_output(query, subject, "probability")
    default = 4_096 if subject.box.is_small else 512
    steps = (64, 256, 512, 1_024, 4_096, 16_384)
    samples, samples_control = settings.read_effort(query, SAMPLES, "Samples", default, steps)
    fill, width = FILL.read(query), query.read(WIDTH, KERNEL_WIDTH)
    label = term(
        "Kernel width", "σ in the weight exp(−D²/σ²), where D is the cosine distance of the switches."
    )
    return Plan(box, samples, fill, width), {
        "samples": samples_control,
        "fill": FILL.segmented(fill),
        "width": controls.slider(WIDTH, label, round(width, 2), (0.05, 1, 0.01)),
        "output": output_control,
    }


@lru_cache(maxsize=16)
def explain(subject: ImageSubject, plan: Plan, target: int) -> ImageLime:
    return image_lime(
        plan.box,
        subject.image,
        samples=plan.samples,
        target=subject.label(target),
        seed=subject.seed,
        segments=subject.segments,
        fill=plan.fill,
        kernel_width=plan.width,
    )


def draw(view: View, subject: ImageSubject) -> None:
    plan, fields = read_plan(view.query, subject)
    target, target_control = settings.read_target(view.query, subject)
    pair = html.Div([target_control, fields["samples"]], className="pair")
    view.slot("settings", pair, fields["fill"], settings.patches_control(subject))
    view.slot("more-settings", fields["width"], fields["output"], settings.seed_control(subject))
    numbers = stats(
        stat("Model", "image-full"),
        stat(term("Surrogate", "The linear model's value with every patch on."), "image-surrogate"),
        stat(
            term("Fit, R²", "The share of the model's variation that it explains, on held-out samples."),
            "image-r2",
        ),
    )
    caveats = html.P(id="image-caveats", className="notice")
    summary = card(None, numbers, sentence(id="image-sentence"), caveats, bench.scale_legend())
    view.slot("results", summary, bench.deletion_card(), algorithm_card())
    if not bench.draw_bench(view, subject):
        return
    result = explain(subject, plan, target)
    weights = np.asarray(result.weights)
    show_tiles(view, RESULT, *_overlay(subject, result, weights))
    for element_id, shown in zip((UPPER, LOWER), _by_weight(subject, result), strict=True):
        show_tiles(view, element_id, *shown)
    view.text("image-full", _number(result, result.model_value))
    view.text("image-surrogate", _number(result, result.surrogate_value))
    view.text("image-r2", bench.decimals(result.r2, 1))
    view.text("image-sentence", _summary(result))
    view.text("image-caveats", result.caveats[:1])
    bench.show_scale(view, np.abs(weights).max(), "patch")
    view.story(_story(subject, result))
    largest = result.weights.abs().max()
    notes = [
        f"weight {format_number(float(weight), 3, scale=largest, signed=True)} ± {_margin(error)}"
        for weight, error in zip(weights, result.stderr, strict=True)
    ]
    bench.offer_patches(view, subject, notes)
    bench.show_deletion(view, subject, "LIME", result.heatmap, result.segments, target)


def _number(result: ImageLime, value: float) -> str:
    return bench.decimals(value, result.weights.abs().max())


def _margin(stderr: float) -> str:
    return format_number(Z95 * stderr, 1)


def _overlay(subject: ImageSubject, result: ImageLime, weights: Floats) -> tuple[list[Tile], str]:
    limit, title = float(result.weights.abs().max()), f"Why {result.target.label}"
    picture = subject.painter.heat(subject.image, result.segments.spread(weights), limit, LARGE, veil=True)
    return [Tile(picture, tip=title, outline=bench.outline(subject, result.segments.labels))], title


def _samples(subject: ImageSubject, result: ImageLime, chosen: Ints, answered: bool) -> list[Tile]:
    near = result.neighbourhood
    proximity, tiles = near.proximity(result.kernel_width), []
    for sample, image in zip(chosen, result.samples(chosen), strict=True):
        answer, weight = _number(result, near.answers[sample]), format_number(proximity[sample], 2)
        tip = f"Sample {sample + 1:,}: weight {weight}; {result.target} is {answer}"
        tiles.append(Tile(subject.painter.plain(image), answer * answered, tip))
    return tiles


def _by_weight(subject: ImageSubject, result: ImageLime) -> list[tuple[list[Tile], str]]:
    """A tile has room for one number, so the weights, which are much alike in a strip, are in its title."""
    near = result.neighbourhood
    order, proximity = np.argsort(near.distances, kind="stable"), near.proximity(result.kernel_width)
    strips = []
    for word, end in {"most": order[:STRIP_TILES], "least": order[-STRIP_TILES:]}.items():
        weights = " to ".join(dict.fromkeys(format_number(each, 2) for each in proximity[end[[-1, 0]]]))
        title = f"The samples that weigh {word} ({weights}), and {result.target}"
        strips.append((_samples(subject, result, end, answered=True), title))
    return strips


def _summary(result: ImageLime) -> list[Any]:
    weights = np.asarray(result.weights)
    if not weights.any():
        return [f"No patch changes {result.target} when it is switched off."]
    top = int(np.abs(weights).argmax())
    tied = int((result.ranks == 1).sum()) - 1
    return [
        f"Near this image, having the strongest patch on {'raises' if weights[top] > 0 else 'lowers'} "
        f"{result.target} by ",
        (_number(result, abs(weights[top])), "strong"),
        f"\u00a0±\u00a0{_margin(result.stderr.iloc[top])}.",
        f" It is tied with {tied} more." * (tied > 0),
        " Point at a patch of the image to read its weight.",
    ]


def _story(subject: ImageSubject, result: ImageLime) -> Story:
    blank = _overlay(subject, result, np.zeros(len(result.segments)))[0], f"{len(result.segments)} patches"
    first = np.arange(min(2 * STRIP_TILES, result.settings.samples))

    def as_drawn(start: int, answered: bool, title: str) -> dict[str, Any]:
        tiles = _samples(subject, result, first[first + start < result.settings.samples] + start, answered)
        return overrides(result=blank, upper=(tiles[:STRIP_TILES], title), lower=(tiles[STRIP_TILES:], ""))

    frames, drawn = [], 0
    for step in result.trace:
        if isinstance(step, Perturbed):
            caption = f"Each patch is switched off with a chance of one half: {step.samples:,} images so far."
            frames.append(Frame(caption, 0, seconds=1, **as_drawn(drawn, False, "Perturbed images")))
            drawn = step.samples
        elif isinstance(step, Asked):
            caption = (
                f"The model answers all {step.samples:,}: {result.target} runs from "
                f"{_number(result, step.lowest)} to {_number(result, step.highest)}."
            )
            frames.append(
                Frame(caption, 1, seconds=2.4, **as_drawn(0, True, f"Perturbed images, and {result.target}"))
            )
        elif isinstance(step, Weighed):
            caption = (
                "An image with more patches on is closer to the original, and weighs more. Together they "
                f"count as {step.effective_samples:,.0f} samples of equal weight."
            )
            frames.append(Frame(caption, 2, seconds=2.6, **overrides(result=blank)))
        elif isinstance(step, Line):
            caption = (
                f"The linear model fitted to the first {step.samples:,} samples: a weight for each patch."
            )
            shown = overrides(result=_overlay(subject, result, step.weights))
            frames.append(Frame(caption, 3, f"{step.samples:,} samples", seconds=0.35, **shown))
        elif isinstance(step, Scored):
            caption = (
                f"On samples left out of its fit, the linear model explains {max(step.r2, 0):.0%} of how "
                f"{result.target} varies. Pink patches speak for it, teal ones against."
            )
            frames.append(Frame(caption, 4, "result"))
    return Story(PSEUDOCODE, frames)
