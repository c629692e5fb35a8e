"""The model's answers across the stage, as a picture to go behind the data."""

import base64
import io
from functools import lru_cache
from typing import Any

import numpy as np
from PIL import Image, ImageColor

from ..datasets.scenario import Scenario
from ..explainers.arrays import Floats
from .axes import Axis
from .theme import CLASS_COLORS, VALUE_SCALE

#: Model calls across and up. A whole plane is drawn once per model, a slice again for every point.
PLANE_GRID, SLICE_GRID, LINE_GRID = (160, 120), (72, 56), (800, 1)
PICTURE_SIZE = (800, 600)
#: Steps of opacity, from the boundary to certainty. With ten classes they fill a PNG palette.
STEPS = 25


@lru_cache(maxsize=64)
def answers_across(chosen: Scenario, x: Axis, y: Axis | None, rest: bytes) -> tuple[Floats, Floats]:
    """Positions along x, and scores of shape (up, across, classes). `rest` holds the point's codes."""
    across, up = LINE_GRID if y is None else PLANE_GRID if len(chosen.box.features) == 2 else SLICE_GRID
    x_positions = _cell_centres(x, across)
    # Discrete axes repeat their values, which the model need see only once.
    x_codes, x_cells = np.unique(x.code(x_positions), return_inverse=True)
    y_codes, y_cells = np.unique(y.code(_cell_centres(y, up)) if y else np.zeros(1), return_inverse=True)
    rows = np.tile(np.frombuffer(rest), (len(y_codes), len(x_codes), 1))
    rows[:, :, x.index] = x_codes
    if y:
        rows[:, :, y.index] = y_codes[:, None]
    scores = chosen.box.scores(rows.reshape(-1, rows.shape[2])).reshape(*rows.shape[:2], -1)
    return x_positions, scores[y_cells][:, x_cells]


@lru_cache(maxsize=64)
def regions_picture(chosen: Scenario, x: Axis, y: Axis | None, rest: bytes) -> str:
    """A translucent PNG, which suits both schemes: the class by hue, the model's confidence by opacity."""
    scores = answers_across(chosen, x, y, rest)[1][::-1]
    size = (PICTURE_SIZE[0], PICTURE_SIZE[1] if y else 1)
    layers = [_enlarged(scores[:, :, index], size) for index in range(scores.shape[2])]
    if chosen.box.classes:
        pixels, palette = _class_pixels(layers, chosen.box.output.unit != "score")
    else:
        pixels = value_shade(chosen, layers[0]) * 255
        stops = np.array([ImageColor.getrgb(color) for color in VALUE_SCALE])
        ramp = [np.interp(np.linspace(0, len(stops) - 1, 256), range(len(stops)), part) for part in stops.T]
        palette = np.column_stack([*ramp, np.full(256, 85)])
    picture = Image.fromarray(pixels.astype(np.uint8))
    picture.putpalette(palette.astype(np.uint8).tobytes(), "RGBA")
    buffer = io.BytesIO()
    picture.save(buffer, "PNG", compress_level=3)
    return "data:image/png;base64," + base64.b64encode(buffer.getvalue()).decode()


def value_span(chosen: Scenario) -> tuple[float, float]:
    """The ends of a regression's colour scale."""
    low, high = np.quantile(chosen.answers, [0.01, 0.99])
    return float(low), float(high if high > low else low + 1)


def value_shade(chosen: Scenario, values: Floats) -> Floats:
    """A regression's values from 0 to 1, for `Dots.shade`."""
    low, high = value_span(chosen)
    return np.clip((values - low) / (high - low), 0, 1)


def _cell_centres(axis: Axis, count: int) -> Floats:
    if axis.is_discrete and axis.high - axis.low < count:
        # Repeats are free, and many cells keep the edges between whole values sharp.
        count = 400
    return axis.low + (np.arange(count) + 0.5) * (axis.high - axis.low) / count


def _enlarged(layer: Floats, size: tuple[int, int]) -> Floats:
    return np.asarray(Image.fromarray(layer.astype(np.float32)).resize(size, Image.Resampling.BILINEAR))


def _class_pixels(layers: list[Floats], bounded: bool) -> tuple[Any, Floats]:
    best, second = layers[0], np.full_like(layers[0], -np.inf)
    winner = np.zeros(best.shape, np.uint8)
    for index, layer in enumerate(layers[1:], 1):
        winner[layer > best] = index % len(CLASS_COLORS)
        best, second = np.maximum(best, layer), np.maximum(second, np.minimum(best, layer))
    lead = best - second
    confidence = np.clip(lead if bounded else lead / (np.median(lead) or 1), 0, 1)
    opacities = np.linspace(22, 58, STEPS)
    palette = [(*ImageColor.getrgb(dark), opacity) for _, dark in CLASS_COLORS for opacity in opacities]
    return np.rint(winner * STEPS + confidence * (STEPS - 1.0)).astype(np.float32), np.array(palette)
