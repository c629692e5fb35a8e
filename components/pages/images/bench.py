"""What the three methods share: the image to click or draw on, the model's answer, and the deletion card."""

import zlib
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from dash import html

from ....datasets import mnist_drawing
from ....explainers.arrays import Bools, Floats
from ....explainers.formatting import format_number
from ....explainers.images import Deletion, ImageAnchor, Segments, deletion_curve, random_deletion
from ....explainers.images.patchwork import Patchwork
from ... import controls
from ...bars import Bar, Bars, Span
from ...figures.image_deletion import RANDOM, deletion_chart
from ...figures.image_paint import AGAINST, FOR, LARGE, borders, regions
from ...figures.image_tiles import Tile
from ...theme import ACCENT, FAINT, MUTED
from ...view import View
from ...widgets import action, card, note, surface, term
from .gallery import EMPTY_PAD, TOOL, prediction
from .layout import RESULT, show_tiles
from .settings import FILL
from .subject import INK, OFF, PEN_DOWN, ImageSubject, pen_is_down

TOOLS = {"patches": "Patches", "draw": "Draw", "erase": "Erase"}
DELETION = (
    "Pixels are deleted in the order that the explanation ranks them, strongest first. The faster the "
    "probability falls, the more faithful the ranking."
)


def draw_bench(view: View, subject: ImageSubject) -> bool:
    """Show the image and the model's answer to it. False while a stroke is being drawn: no more is wanted."""
    tool = view.query.read(TOOL, "patches", TOOLS) if subject.scenario.drawable else "patches"
    off = _read_off(view, subject) if tool == "patches" else np.zeros(0, dtype=bool)
    shown = subject.image if tool == "patches" else subject.original
    said, chances, title = subject.predicted, subject.chances, "Probability"
    if count := int(off.sum()):
        patchwork = Patchwork(subject.scenario.probabilities, subject.image, subject.segments)
        shown = patchwork.images(~off[None], subject.fills.one(FILL.read(view.query)))
        whole = note(f"The whole image is what is explained: {subject.name(said)}, at {chances[said]:.0%}.")
        said, chances = int(subject.box.decisions(shown.copy())[0]), patchwork.run.scores(shown.copy())[0]
        title = f"With {count} patch{'es' * (count > 1)} off"
        view.slot("answer", *prediction(f"{title}, the model says", subject.name(said), chances[said]), whole)
    look = "in-patches" if tool == "patches" else "drawn-on"
    picture = html.Img(src=subject.painter.plain(shown, LARGE), alt="The image explained", className=look)
    view.slot("image-shown", picture)
    view.slot("image-tools", *_tools(view, subject, tool, off))
    view.text("image-scores-title", title)
    view.bars("image-scores", _chance_bars(subject, chances, said, changed=bool(count)))
    if tool == "patches":
        view.text(
            "hint", "Click a patch of the image to switch it off, or press play to watch the method work."
        )
        offer_patches(view, subject)
    else:
        view.text("hint", "Draw with the mouse or a finger. The model sees it centred and scaled.")
        view.tool(
            "pad",
            early=tool,
            param=INK.name,
            erases=tool == "erase",
            alphabet=mnist_drawing.ALPHABET,
            widths={".": mnist_drawing.PEN, "*": mnist_drawing.ERASER},
            longest=mnist_drawing.LONGEST_TEXT,
            down=PEN_DOWN,
        )
    if pen_is_down(view.query):
        seen = Tile(subject.painter.plain(subject.image, LARGE), tip="The drawing, centred and scaled")
        show_tiles(view, RESULT, [seen], "What the model sees")
        return False
    view.flush()
    return True


def offer_patches(view: View, subject: ImageSubject, notes: Sequence[str] = ()) -> None:
    """Make the patches clickable, each with a note on what the explanation says of it."""
    if "tool:pad" not in view.pieces:
        stamp = _stamp(subject)
        view.tool("patches", early=stamp, param=OFF.name, stamp=stamp, notes=notes, **_shapes(subject))


def outline(subject: ImageSubject, labels: Any) -> tuple[int, int, str]:
    thinned = subject.painter.thinned(labels)
    return thinned.shape[1], thinned.shape[0], borders(thinned)


def decimals(value: float, scale: float, signed: bool = False) -> str:
    """Two decimals, or as many more as give `scale`, the size of the effects, two digits."""
    return format_number(value, 2, scale=min(abs(scale), 0.5) or 0.5, signed=signed)


def scale_legend() -> html.P:
    ramp = html.Span(
        className="ramp", style={"background": f"linear-gradient(90deg, {AGAINST}, #000, {FOR})"}
    )
    return note(html.Span(id="image-scale-low"), ramp, html.Span(id="image-scale-high"))


def show_scale(view: View, limit: float, player: str) -> None:
    view.text("image-scale-low", f"against {format_number(-limit, 2)}")
    view.text("image-scale-high", f"{format_number(limit, 2, signed=True)} for, per {player}")


def deletion_card() -> html.Section:
    return card(
        ["Is it ", term("faithful", DELETION), "?"],
        surface("image-deletion", 138, "Deletion curves"),
        note(id="image-deletion-note"),
    )


def show_deletion(
    view: View, subject: ImageSubject, name: str, heatmap: Floats, segments: Segments, target: int
) -> None:
    fill = FILL.read(view.query)
    own, chance = deletion(subject, heatmap, target, fill), by_chance(subject, segments, target, fill)
    view.figure("image-deletion", deletion_chart({name: (own, ACCENT), RANDOM: (chance, MUTED)}))
    view.text(
        "image-deletion-note",
        f"Deleting in {name}'s order, the probability of {subject.name(target)} averages {own.area:.0%}; "
        f"in a random order, {chance.area:.0%}.",
    )


def deletion(subject: ImageSubject, heatmap: Floats, target: int, fill: str) -> Deletion:
    return _deletion(subject, heatmap.tobytes(), target, fill)


@lru_cache(maxsize=16)
def _deletion(subject: ImageSubject, heatmap: bytes, target: int, fill: str) -> Deletion:
    values = np.frombuffer(heatmap).reshape(subject.segments.labels.shape)
    return deletion_curve(
        subject.scenario.probabilities, subject.image, values, **_how(subject, target, fill)
    )


@lru_cache(maxsize=16)
def by_chance(
    subject: ImageSubject, segments: Segments, target: int, fill: str, anchor: ImageAnchor | None = None
) -> Deletion:
    """The mean over random orders, after the patches of `anchor` if there is one."""
    return random_deletion(
        subject.scenario.probabilities,
        subject.image,
        segments=segments,
        ahead=anchor.heatmap if anchor else 0,
        orders=16 if subject.box.is_small else 3,
        **_how(subject, target, fill),
    )


def _how(subject: ImageSubject, target: int, fill: str) -> dict[str, Any]:
    steps = 40 if subject.box.is_small else 20
    return {"target": subject.label(target), "fill": fill, "steps": steps, "seed": subject.seed}


@lru_cache(maxsize=8)
def _shapes(subject: ImageSubject) -> dict[str, Any]:
    labels = subject.painter.thinned(subject.segments.labels)
    return {"outline": outline(subject, labels), "regions": regions(labels, len(subject.segments))}


def _stamp(subject: ImageSubject) -> str:
    """Names one image's patches, so that numbers meant for other patches are ignored."""
    return f"{zlib.crc32(subject.image.tobytes() + subject.segments.labels.astype('<u2').tobytes()):x}"


def _read_off(view: View, subject: ImageSubject) -> Bools:
    stamp, *numbers = view.query.read(OFF, "").split(".")
    named = set(numbers) if stamp == _stamp(subject) else set()
    return np.array([str(number) in named for number in range(len(subject.segments))])


def _tools(view: View, subject: ImageSubject, tool: str, off: Bools) -> list[Any]:
    if tool == "patches":
        undo = action("All on", {OFF.name: None} if off.any() else {}, "Switch every patch on", "link")
        links = [undo]
    else:
        ink = view.query.values.get(INK.name, "")
        earlier = ink[: max(ink.rfind("."), ink.rfind("*"), 0)]
        undo = action("Undo", {INK.name: earlier or None} if ink else {}, "Take back a stroke", "link")
        links = [undo, action("Clear", EMPTY_PAD, "Start again on an empty pad", "link")]
    if not subject.scenario.drawable:
        return [html.Div("The image", className="image-title"), *links]
    return [controls.segmented(TOOL, None, tool, TOOLS, quiet=True), *links]


def _chance_bars(subject: ImageSubject, chances: Floats, top: int, changed: bool) -> Bars:
    """With patches off, a dot marks the whole image's probability."""
    shown = subject.shown_classes
    rows = [
        Bar(
            subject.name(index),
            [Span(0, chances[index], ACCENT if index == top else FAINT)],
            f"{chances[index]:.0%}",
            dot=subject.chances[index] if changed and subject.chances[index] >= 0.02 else None,
            state="strong" if index == top else "",
        )
        for index in (shown if top in shown else [*shown[:-1], top])
    ]
    return Bars(rows, guides=[0], low=0, high=1)
