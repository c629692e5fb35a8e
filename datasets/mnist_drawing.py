"""Turns strokes on a pad into a digit, centred and scaled as MNIST's were."""

import re
import string
from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageDraw
from scipy.ndimage import center_of_mass

from ..explainers.images.layout import Pixels

#: A stroke is written as "." (ink) or "*" (eraser), then one of these for each x and y on a 64 × 64 grid.
ALPHABET = string.ascii_uppercase + string.ascii_lowercase + string.digits + "-_"
GRID = len(ALPHABET)
LONGEST_TEXT = 4_000
#: Widths, in steps of the grid.
PEN, ERASER = 5.5, 9.0

SIDE, DIGIT_SIDE = 28, 20
_ZOOM = 4


@dataclass(frozen=True)
class Stroke:
    erases: bool
    points: tuple[tuple[int, int], ...]


def parse_strokes(text: str) -> tuple[Stroke, ...]:
    if len(text) > LONGEST_TEXT or not re.fullmatch(r"(?:[.*](?:[\w-]{2})+)*", text, re.ASCII):
        raise ValueError(f"must be strokes as the pad writes them, in at most {LONGEST_TEXT:,} characters")
    strokes = []
    for kind, body in re.findall(r"([.*])([^.*]+)", text):
        steps = [ALPHABET.index(letter) for letter in body]
        strokes.append(Stroke(kind == "*", tuple(zip(steps[::2], steps[1::2], strict=True))))
    return tuple(strokes)


def draw_digit(strokes: tuple[Stroke, ...], under: Pixels | None = None) -> Pixels:
    """28 × 28 pixels of 0…255, from strokes on a blank pad or over such a digit."""
    size = (GRID * _ZOOM, GRID * _ZOOM)
    pad = (
        Image.new("L", size)
        if under is None
        else Image.fromarray(under).resize(size, Image.Resampling.BICUBIC)
    )
    pen = ImageDraw.Draw(pad)
    for stroke in strokes:
        width, ink = (ERASER * _ZOOM, 0) if stroke.erases else (PEN * _ZOOM, 255)
        points = [((x + 0.5) * _ZOOM, (y + 0.5) * _ZOOM) for x, y in stroke.points]
        pen.line(points, ink, round(width))
        for x, y in points:
            pen.ellipse((x - width / 2, y - width / 2, x + width / 2, y + width / 2), ink)
    return _normalised(pad)


def _normalised(pad: Image.Image) -> Pixels:
    """MNIST's recipe: fit the ink in a box of 20 pixels, then put its centre of mass in the middle of 28."""
    digit = Image.new("L", (SIDE, SIDE))
    # The faint halo that enlarging a digit leaves is not ink.
    bounds = pad.point(lambda value: 255 * (value > 40)).getbbox()
    if bounds:
        ink = pad.crop(bounds)
        width, height = (max(1, round(side * DIGIT_SIDE / max(ink.size))) for side in ink.size)
        ink = ink.resize((width, height), Image.Resampling.BOX)
        row, column = np.nan_to_num(center_of_mass(np.asarray(ink) + 1e-9))
        left, top = round(SIDE / 2 - column), round(SIDE / 2 - row)
        digit.paste(ink, (min(max(left, 0), SIDE - width), min(max(top, 0), SIDE - height)))
    return np.asarray(digit)
