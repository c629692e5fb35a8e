"""The SHAP tab: a map for every class, sharpening as coalitions are played."""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np
from dash import html

from ....explainers.arrays import Floats
from ....explainers.formatting import format_number
from ....explainers.images import ImageBox, ImageShapley, image_shapley_by_class
from ....explainers.shapley import Checkpoint
from ... import controls
from ...figures.image_paint import LARGE, color_limit
from ...figures.image_tiles import Tile
from ...query import Query, text_param, whole_param
from ...story import Frame, Story
from ...view import View
from ...widgets import algorithm_card, card, sentence, stat, stats, term
from . import bench, settings
from .layout import LOWER, RESULT, STRIP_TILES, UPPER, overrides, show_tiles
from .settings import FILL, Choice
from .subject import CLASS, VERSUS, ImageSubject, read_class

BUDGET = whole_param("image_budget", 100, 200_000)
BACKGROUND = Choice(
    text_param("image_background"),
    "Background",
    "The images whose pixels stand in for absent ones. Every Shapley value is relative to this choice.",
    {"sample": "A random sample", "five": "The first five", "mean": "The mean image", "black": "Black"},
)
UNIT = Choice(
    text_param("image_unit"),
    "Players",
    "What joins or leaves a coalition as one. Players are treated as independent of each other.",
    {"pixels": "Pixels", "patches": "Patches"},
)
CHECKPOINTS = 6
PSEUDOCODE = (
    "Take the model's mean on the background",
    "Draw coalitions: sets of players that stay",
    "Fill the rest from a background image, and ask",
    "Regress the answers on who stayed",
    "The slopes are the Shapley values",
)


@dataclass(frozen=True)
class Plan:
    box: ImageBox
    background: str
    budget: int
    by_pixel: bool


def read_plan(
    query: Query, subject: ImageSubject, background: str | None = None, budget: int = 20_000
) -> tuple[Plan, dict[str, Any]]:
    """The plan, and its controls by name. `budget` is the default for small images."""
    small = subject.box.is_small
    box, output_control = settings.read_output(query, subject, "score")
    # A photograph's budget would pay for a sample of only one or two.
    background = background or ("sample" if small else "mean")
    background, unit = BACKGROUND.read(query, background), UNIT.read(query) if small else "patches"
    steps = (1_000, 5_000, 20_000, 50_000, 200_000) if small else (500, 1_000, 2_000, 5_000, 20_000)
    label = term("Budget", "How many masked images the model may be asked about.")
    budget, budget_control = settings.read_effort(query, BUDGET, label, budget if small else 500, steps)
    return Plan(box, background, budget, unit == "pixels"), {
        "unit": UNIT.segmented(unit) if small else None,
        "background": BACKGROUND.select(background),
        "budget": budget_control,
        "output": output_control,
    }


@lru_cache(maxsize=24)
def explain(subject: ImageSubject, plan: Plan, classes: tuple[int, ...]) -> dict[int, ImageShapley]:
    # An image is no background for itself.
    has_five = subject.fills.differs[:5].any()
    named = {"sample": None, "five": plan.box.images[:5] if has_five else None}
    results = image_shapley_by_class(
        plan.box,
        subject.image,
        named.get(plan.background, plan.background),
        plan.budget,
        subject.seed,
        classes=[subject.label(index) for index in classes],
        segments="pixels" if plan.by_pixel else subject.segments,
        checkpoints=CHECKPOINTS,
    )
    renamed: dict[str, Any] = (
        {"background": "the first five images"}
        if plan.background == "five" and has_five and len(plan.box.images) >= 5
        else {}
    )
    return {result.target.index: replace(result, **renamed) for result in results.values()}


def draw(view: View, subject: ImageSubject) -> None:
    plan, fields = read_plan(view.query, subject)
    target, target_control = settings.read_target(view.query, subject)
    versus = read_class(view.query, subject, VERSUS, -1)
    versus = -1 if versus == target else versus
    rivals = {"-1": "—"} | {
        k: name for k, name in settings.class_options(subject).items() if k != str(target)
    }
    rival_label = term("and not", "Explain the difference between two classes' outputs.")
    pair = [target_control, controls.select(VERSUS, rival_label, str(versus), rivals)]
    view.slot("settings", html.Div(pair, className="pair"), fields["unit"], fields["background"])
    view.slot(
        "more-settings",
        fields["budget"],
        fields["output"],
        settings.patches_control(subject),
        FILL.segmented(FILL.read(view.query)),
        settings.seed_control(subject),
    )
    unit = plan.box.output.unit.capitalize() + " gap" * (versus >= 0)
    numbers = stats(stat(f"{unit}: background", "image-base"), stat(f"{unit}: this image", "image-full"))
    summary = card(None, numbers, sentence(id="image-sentence"), bench.scale_legend())
    view.slot("results", summary, bench.deletion_card(), algorithm_card())
    if not bench.draw_bench(view, subject):
        return
    maps = _Maps(subject, explain(subject, plan, tuple(subject.shown_classes)), target, versus)
    for element_id, shown in {RESULT: maps.large(), UPPER: maps.by_class(), LOWER: maps.played()}.items():
        show_tiles(view, element_id, *shown)
    view.text("image-base", maps.number(maps.base))
    view.text("image-full", maps.number(maps.full))
    view.text("image-sentence", maps.summary())
    bench.show_scale(view, maps.limit, maps.player)
    view.story(maps.story())
    density = maps.result.segments.spread(maps.values() / maps.result.segments.sizes)
    by_patch = np.bincount(subject.segments.labels.ravel(), density.ravel())
    bench.offer_patches(view, subject, [f"adds {maps.number(value, signed=True)}" for value in by_patch])
    bench.show_deletion(view, subject, "SHAP", density, maps.result.segments, target)


def values_at(result: ImageShapley, step: int | None) -> Floats:
    """The estimate at a checkpoint, or in the end. An exact result has no checkpoints."""
    if step is None or step >= len(result.checkpoints):
        return np.asarray(result.values)
    return result.checkpoints[step].values[:, 0]


def change(result: ImageShapley) -> str:
    scale = result.values.abs().sum()
    return f"{bench.decimals(result.base_value, scale)} → {bench.decimals(result.prediction, scale)}"


class _Maps:
    """One run's results as pictures. By linearity, a difference of two classes' values needs no new run."""

    def __init__(
        self, subject: ImageSubject, results: dict[int, ImageShapley], target: int, versus: int
    ) -> None:
        self.subject, self.results, self.target = subject, results, target
        self.result, self.rival = results[target], results.get(versus)
        self.base = self.result.base_value - (self.rival.base_value if self.rival else 0)
        self.full = self.result.prediction - (self.rival.prediction if self.rival else 0)
        self.limit = color_limit(np.array([self.values(), *(each.values for each in results.values())]))
        self.player = "pixel" if self.result.segments.are_pixels else "patch"
        self.players = "pixels" if self.result.segments.are_pixels else "patches"
        self.quantity = str(self.result.target)
        if self.rival:
            self.quantity += f" less that of {self.rival.target.label}"

    def values(self, step: int | None = None) -> Floats:
        return values_at(self.result, step) - (values_at(self.rival, step) if self.rival else 0)

    def number(self, value: float, signed: bool = False) -> str:
        return bench.decimals(value, np.abs(self.values()).sum(), signed)

    def large(self, step: int | None = None) -> tuple[list[Tile], str]:
        title = f"Why {self.result.target.label}" + (
            f" and not {self.rival.target.label}" if self.rival else ""
        )
        edges = None if self.player == "pixel" else bench.outline(self.subject, self.result.segments.labels)
        return [Tile(self._paint(self.values(step), LARGE), tip=title, outline=edges)], title

    def by_class(self, step: int | None = None) -> tuple[list[Tile], str]:
        tiles = [
            Tile(
                self._paint(values_at(result, step)),
                self.subject.name(index),
                f"Why {self.subject.name(index)}: {change(result)}",
                "lit" if result is self.result else "rival" if result is self.rival else "",
                {CLASS.name: index},
            )
            for index, result in self.results.items()
        ]
        return tiles, "Class by class, on one scale. Click one to explain it."

    def played(self, step: int = -1) -> tuple[list[Tile], str]:
        if not self.result.checkpoints:
            return self._background()
        played: Checkpoint = self.result.checkpoints[step]
        worth = played.worth[:, 0] - (self.rival.checkpoints[step].worth[:, 0] if self.rival else 0)
        assert played.rows is not None
        kept, rows = played.coalitions[:STRIP_TILES], played.rows[:STRIP_TILES]
        tiles = [
            Tile(
                self.subject.painter.plain(image),
                self.number(value),
                f"A coalition of {members} {self.players}",
            )
            for image, value, members in zip(
                self.result.patchwork.images(kept, self.result.fills, rows),
                worth,
                kept.sum(axis=1),
                strict=False,
            )
        ]
        return tiles, f"Some of the coalitions that the model was shown, and {self.quantity}"

    def summary(self) -> list[Any]:
        values, result = self.values(), self.result
        if not values.any():
            return ["The image is no different from the background to the model, so nothing is shared out."]
        each = self.player + " and class" * bool(self.rival)
        own, sample = (np.sqrt(np.mean(error**2)) for error in (result.stderr, result.background_stderr))
        return [
            f"Compared with {result.background}, pink {self.players} add ",
            (self.number(values[values > 0].sum()), "strong"),
            f" to {self.quantity} and teal ones take away ",
            (self.number(-values[values < 0].sum()), "strong"),
            ". Exact" if result.exact else f". Typical error: ±\u00a0{format_number(own, 1)} a {each}",
            f"; another sample would move it by ±\u00a0{format_number(sample, 1)}" * bool(sample > 0),
            ". The image is blank: what counts is the ink that it lacks."
            if self.subject.is_blank and self.subject.scenario.drawable
            else ".",
        ]

    def story(self) -> Story:
        result, nothing = self.result, np.zeros(len(self.result.segments))
        blank = [Tile(self._paint(nothing, LARGE))], "Nothing is known yet"
        frames = [
            Frame(
                f"With no {self.player} of this image, {self.quantity} is {self.number(self.base)} on "
                f"average. With all of them it is {self.number(self.full)}. That gap is to be shared out.",
                0,
                seconds=2.6,
                **overrides(result=blank, upper=self._background(), lower=([], "")),
            )
        ]
        for step, checkpoint in enumerate(result.checkpoints):
            label, lower = f"{checkpoint.model_rows:,} images", self.played(step)
            fitted = {"result": self.large(step), "upper": self.by_class(step)}
            if step == 0:
                drawn = (
                    f"A coalition keeps some {self.players} of this image, and takes the rest from a "
                    "background image. Each is followed by its opposite, and the model answers them all."
                )
                shown = overrides(result=blank, upper=self._background(), lower=lower)
                frames.append(Frame(drawn, 2, label, seconds=3, **shown))
            error = np.sqrt(np.mean(checkpoint.stderr**2))
            caption = (
                f"After {checkpoint.model_rows:,} masked images, a regression on which {self.players} stayed "
                f"gives these maps. A {self.player}'s value is typically off by {format_number(error, 2)}."
            )
            frames.append(Frame(caption, 3, label, seconds=1.2, **overrides(lower=lower, **fitted)))
        total = f"The values add up to {self.number(self.values().sum())}: exactly the gap in {self.quantity}"
        how = (
            "Every coalition was evaluated" if result.exact else f"They took {result.model_rows:,} model rows"
        )
        frames.append(Frame(f"{total} between the background and this image. {how}.", 4, "result"))
        return Story(PSEUDOCODE, frames)

    def _background(self) -> tuple[list[Tile], str]:
        fills = self.result.fills[:STRIP_TILES]
        tiles = [Tile(self.subject.painter.plain(fill), tip="A background image") for fill in fills]
        return tiles, f"The background: {self.result.background}"

    def _paint(self, values: Floats, *side: int) -> str:
        heat = self.result.segments.spread(values)
        return self.subject.painter.heat(
            self.subject.image, heat, self.limit, *side, veil=self.player == "patch"
        )
