"""The Grid tab: Shapley values of the first five images for every class, on one scale."""

import numpy as np
from dash import html

from ....explainers.images import ImageShapley
from ....explainers.progress import quietly, report
from ...figures.image_paint import color_limit
from ...figures.image_tiles import Tile
from ...story import Frame, Story
from ...view import View
from ...widgets import action, algorithm_card, card, note, sentence
from . import bench, settings, shap
from .layout import TAB, show_tiles
from .settings import OUTPUT
from .subject import CLASS, FRESH_IMAGE, IMAGE, ImageSubject, subject_of

GRID = "image-grid"
IMAGES = 5
#: The preset's 10,000 coalitions, each against five background images.
PRESET_BUDGET = 50_000

Rows = list[tuple[ImageSubject, dict[int, ImageShapley]]]


def draw(view: View, subject: ImageSubject) -> None:
    plan, fields = shap.read_plan(view.query, subject, background="five", budget=PRESET_BUDGET)
    params = (shap.BACKGROUND.param, shap.UNIT.param, shap.BUDGET, OUTPUT.param)
    changed = {param.name: None for param in params if param.name in view.query.values}
    preset = action(
        "Back to the preset", changed, "The first five as background, by pixel, on logits", "link"
    )
    view.slot("settings", fields["unit"], fields["background"], fields["budget"])
    view.slot(
        "more-settings", fields["output"], settings.patches_control(subject), settings.seed_control(subject)
    )
    view.text("hint", "Shapley values of the first five images, for each class. Click one to look closer.")
    numbers = range(min(IMAGES, len(subject.box.reference)))
    subjects = [subject_of(subject.scenario, n, (), subject.patches, subject.seed) for n in numbers]
    classes = _classes(subjects)
    shape = {"--columns": len(classes) + 1, "--rows": len(subjects)}
    view.slot(
        "stage-cover", html.Div(html.Div(id=GRID, className="tiles", style=shape), className="grid-room")
    )
    reading = note(
        "Under each map is its sum, and the ringed one is the predicted class. An empty place can count as "
        "much as a full one, if the background differs there."
    )
    legend = bench.scale_legend()
    summary = card(
        "One scale for all", sentence(id="image-sentence"), legend, reading, preset if changed else None
    )
    view.slot("results", summary, algorithm_card())
    view.flush()

    rows: Rows = []
    for each in subjects:
        report(len(rows) / len(subjects), f"Explaining image {len(rows) + 1} of {len(subjects)}")
        with quietly():
            rows.append((each, shap.explain(each, plan, classes)))
        limit = color_limit(
            np.concatenate([result.values for _, results in rows for result in results.values()])
        )
        show_tiles(view, GRID, _tiles(rows, plan, limit, None))
        view.flush()
    first = rows[0][1][classes[0]]
    bench.show_scale(view, limit, "pixel" if plan.by_pixel else "patch")
    view.text(
        "image-sentence",
        f"Pink raises a class's {first.target.unit} and teal lowers it, compared with {first.background}. "
        f"Each image took up to {plan.budget:,} model rows, for all its classes at once.",
    )
    frames = [
        Frame(
            f"The estimates after about {checkpoint.model_rows:,} masked images for each row of the grid.",
            3,
            f"{checkpoint.model_rows:,} images",
            {GRID: {"tiles": _tiles(rows, plan, limit, step)}},
            seconds=1,
        )
        for step, checkpoint in enumerate(first.checkpoints[:-1])
    ]
    done = Frame("Each map adds up to the gap between its image's output and the background's.", 4, "result")
    view.story(Story(shap.PSEUDOCODE, [*frames, done]))


def _classes(subjects: list[ImageSubject]) -> tuple[int, ...]:
    """Every class or, where there are many, each image's likeliest, then its second."""
    columns = len(subjects[0].shown_classes)
    ranked = np.array([each.shown_classes for each in subjects]).T.ravel().tolist()
    return tuple(dict.fromkeys(ranked))[:columns]


def _tiles(rows: Rows, plan: shap.Plan, limit: float, step: int | None) -> list[Tile]:
    tiles = [Tile(), *(Tile(caption=[(rows[0][0].name(index), "strong")]) for index in rows[0][1])]
    scale = max(result.values.abs().sum() for _, results in rows for result in results.values())
    for subject, results in rows:
        opened = {**FRESH_IMAGE, IMAGE.name: subject.number, TAB.name: "shap"}
        tiles.append(Tile(subject.painter.plain(subject.image), tip=f"Image {subject.number}"))
        for index, result in results.items():
            heat = result.segments.spread(shap.values_at(result, step))
            tiles.append(
                Tile(
                    subject.painter.heat(subject.image, heat, limit, veil=not result.segments.are_pixels),
                    bench.decimals(result.prediction - result.base_value, scale, signed=True),
                    tip=f"Class {subject.name(index)}: {shap.change(result)}",
                    state="lit" if index == subject.predicted else "",
                    changes={**opened, CLASS.name: index, shap.BACKGROUND.param.name: plan.background},
                )
            )
    return tiles
