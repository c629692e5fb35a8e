"""A trace, retold for the player: one frame for each step that the algorithm took."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from .bars import Bars

#: Plain text, or pieces of it: a string, or (text, style), the style being "strong" or a colour.
Text = str | Sequence[str | tuple[str, str]]


@dataclass(frozen=True)
class Frame:
    """What differs from the resting view at one step. Nothing carries over from the frame before."""

    caption: str
    #: The line of pseudocode that is lit, from 0.
    line: int | None = None
    #: Beside the scrubber, such as "game 3 · round 31"; "step 4 of 9" by default.
    label: str = ""
    #: Fields to override, by mark name.
    marks: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    bars: Mapping[str, Bars] = field(default_factory=dict)
    text: Mapping[str, Text] = field(default_factory=dict)
    #: How long it stays at normal speed.
    seconds: float = 1.6


@dataclass(frozen=True)
class Story:
    """The player rests on the last frame, which should show the result."""

    pseudocode: Sequence[str]
    frames: Sequence[Frame]
