"""A row or grid of captioned pictures that a story can change. `tools/tiles.mjs` draws it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from ..marks import Mark
from ..story import Text


@dataclass(frozen=True)
class Tile:
    #: A data URL; with none the tile is a heading.
    src: str = ""
    caption: Text = ""
    #: The tooltip, and what a screen reader says.
    tip: str = ""
    state: Literal["", "lit", "rival", "muted", "wrong"] = ""
    #: What a click changes in the URL.
    changes: Mapping[str, object] | None = None
    #: (width, height, SVG path) to draw over the picture.
    outline: tuple[int, int, str] | None = None


@dataclass(frozen=True)
class Tiles(Mark):
    """The mark's name is the id of the element that it fills."""

    tiles: Sequence[Tile]
