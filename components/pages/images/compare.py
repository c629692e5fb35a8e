"""The Compare tab: each method's ranking put to the deletion test, beside a random order."""

from dataclasses import replace

import numpy as np

from ....explainers.arrays import Floats
from ....explainers.images import Deletion
from ...bars import Bar, Bars, Span
from ...figures.image_deletion import RANDOM, deletion_chart
from ...figures.image_paint import LARGE, color_limit
from ...figures.image_tiles import Tile
from ...marks import Dots, Line
from ...story import Frame, Story, Text
from ...theme import ACCENT, FAINT, MUTED, class_color
from ...view import View
from ...widgets import algorithm_card, bar_list, card, note, sentence, surface, term
from . import anchors, bench, lime, settings, shap
from .layout import show_tiles, tile_list
from .subject import ImageSubject

RANKINGS, CHART = "image-rankings", "image-curves"
BY_PIXEL = "SHAP by pixel"
COLORS = {
    BY_PIXEL: class_color(5),
    "SHAP": ACCENT,
    "LIME": class_color(0),
    "Anchors": class_color(2),
    RANDOM: MUTED,
}
PSEUDOCODE = (
    "Rank the image's parts by each explanation",
    "Delete the next most important pixels",
    "Ask the model again",
    "The less area under the curve, the better",
)


def draw(view: View, subject: ImageSubject) -> None:
    shap_plan, shap_fields = shap.read_plan(view.query, subject)
    lime_plan, lime_fields = lime.read_plan(view.query, subject)
    anchor_plan, anchor_fields = anchors.read_plan(view.query, subject)
    view.slot("settings", lime_fields["fill"], settings.patches_control(subject), shap_fields["background"])
    more = [shap_fields["budget"], lime_fields["samples"], anchor_fields["threshold"]]
    view.slot("more-settings", *more, settings.seed_control(subject))
    view.text("hint", "Delete what each method ranks highest, and see how soon the model changes its mind.")
    view.slot("stage-cover", tile_list(RANKINGS), surface(CHART, label="Deletion curves"))
    title = term("Area under the curve", bench.DELETION)
    caution = note(
        "Deleted pixels make images that the model never trained on, and the test favours a method that "
        "hides pixels in the same way. An anchor ranks only its own patches; the rest follow at random."
    )
    areas = card([title, ": less is better"], bar_list("image-areas"), sentence(id="image-sentence"), caution)
    view.slot("results", areas, algorithm_card())
    view.flush()

    # All explain the probability of the predicted class, which is what the test measures.
    target, box = subject.predicted, subject.scenario.probabilities
    maps: dict[str, Floats] = {}
    for name, by_pixel in [(BY_PIXEL, True)] * subject.box.is_small + [("SHAP", False)]:
        plan = replace(shap_plan, box=box, by_pixel=by_pixel)
        maps[name] = shap.explain(subject, plan, (target,))[target].heatmap
    maps["LIME"] = lime.explain(subject, replace(lime_plan, box=box), target).heatmap
    anchor = anchors.explain(subject, anchor_plan)
    curves = {
        name: bench.deletion(subject, heatmap, target, lime_plan.fill) for name, heatmap in maps.items()
    }
    maps["Anchors"] = anchor.heatmap
    curves["Anchors"] = bench.by_chance(subject, subject.segments, target, lime_plan.fill, anchor)
    curves[RANDOM] = bench.by_chance(subject, subject.segments, target, lime_plan.fill)

    colored = {name: (curve, COLORS[name]) for name, curve in curves.items()}
    view.figure(CHART, deletion_chart(colored, f"probability of {subject.name(target)}"))
    view.mark("image-cursor", Line([0, 0], [-1, 2], width=1, color=FAINT, alpha=0), CHART)
    for name in curves:
        view.mark(f"image-dot-{name}", Dots([0], [0], 4.5, color=COLORS[name], alpha=0, outline=True), CHART)
    tiles = [
        Tile(
            subject.painter.heat(subject.image, heat, color_limit(heat), LARGE, veil=name != BY_PIXEL),
            [(name, COLORS[name])],
            f"{name}, on a scale of its own",
        )
        for name, heat in maps.items()
    ]
    chance = Tile(subject.painter.plain(subject.image, LARGE), [(RANDOM, MUTED)], "Patches in a random order")
    show_tiles(view, RANKINGS, [*tiles, chance])
    ranked = sorted(curves, key=lambda name: curves[name].area)
    rows = [
        Bar(name, [Span(0, curves[name].area, COLORS[name])], f"{curves[name].area:.3f}") for name in ranked
    ]
    view.bars("image-areas", Bars(rows, guides=[0], low=0))
    verdict = _verdict(subject, curves, ranked[0])
    view.text("image-sentence", verdict)
    view.story(Story(PSEUDOCODE, [*_deleting(subject, curves, lime_plan.fill), Frame(verdict, 3, "result")]))


def _verdict(subject: ImageSubject, curves: dict[str, Deletion], best: str) -> str:
    if curves[RANDOM].area - curves[best].area < 0.005:
        return "On this image no method does better than a random order."
    return (
        f"On this image, deleting in the order of {best} brings the probability of "
        f"{subject.name(subject.predicted)} down soonest: it averages {curves[best].area:.0%}, against "
        f"{curves[RANDOM].area:.0%} at random."
    )


def _deleting(subject: ImageSubject, curves: dict[str, Deletion], fill: str) -> list[Frame]:
    layout, under = subject.box.layout, subject.fills.one(fill)
    frames = [
        Frame("Each method ranks the image's parts: the brightest pink is deleted first.", 0, seconds=2.2)
    ]
    for step, share in enumerate(curves[RANDOM].shares):
        marks: dict[str, dict[str, object]] = {"image-cursor": {"x": [share, share], "alpha": 1}}
        tiles = []
        for name, curve in curves.items():
            left = np.where(layout.flattened(curve.kept[step][..., None]), subject.image.ravel(), under)
            caption: Text = [(name, COLORS[name]), f" {curve.outputs[step]:.0%}"]
            tip = (
                "One of the random orders, with the mean of them all" if name in (RANDOM, "Anchors") else name
            )
            tiles.append(Tile(subject.painter.plain(left, LARGE // 2), caption, tip))
            marks[f"image-dot-{name}"] = {"x": [share], "y": [curve.outputs[step]], "alpha": 1}
        lowest = min(curves, key=lambda name: curves[name].outputs[step])
        said = f"With {share:.0%} of the pixels deleted, the model is least sure after {lowest}'s order."
        frames.append(
            Frame(
                said if step else "Nothing is deleted yet, so every curve starts at the model's own answer.",
                1 if step else 2,
                f"{share:.0%} deleted",
                marks | {RANKINGS: {"tiles": tiles}},
                seconds=0.8 if share < 0.25 else 0.2,
            )
        )
    return frames
