"""What a page shows for one URL, as named pieces of JSON.

Each piece has a digest. The browser says which digests it holds, so that a piece that did not change is
neither sent nor redrawn. A long array is a piece of its own, however many marks and frames use it.
"""

import base64
import hashlib
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import orjson

from .bars import Bars
from .marks import Mark, describe
from .query import Param, Query
from .story import Story, Text

#: Name: (digest, JSON).
Pieces = dict[str, tuple[str, bytes]]

_SHORT_ARRAY = 32
_TYPED_ARRAYS = {"float64", "float32", "int32", "uint8"}


class View:
    def __init__(self, query: Query, publish: Callable[[Pieces], None] = lambda pieces: None) -> None:
        self.query = query
        self.pieces: Pieces = {}
        self._publish = publish

    def slot(self, element_id: str, *children: Any) -> None:
        """Fill a container of the page's layout with Dash components."""
        self._add(f"slot:{element_id}", [child for child in children if child is not None])

    def figure(self, surface: str, figure: Mapping[str, Any]) -> None:
        """Draw a figure from `figures.base.chart` in a `widgets.surface`."""
        self._add(f"figure:{surface}", figure)

    def mark(self, name: str, mark: Mark, surface: str = "stage") -> None:
        self._add(f"mark:{name}", describe(mark, surface))

    def bars(self, element_id: str, bars: Bars) -> None:
        """Fill a `widgets.bar_list`."""
        self._add(f"bars:{element_id}", bars)

    def text(self, element_id: str, text: Text) -> None:
        """Fill an element that has no children, with text that a frame or a tool may replace."""
        self._add(f"text:{element_id}", text)

    def story(self, story: Story) -> None:
        self._add("story:player", story)

    def tool(self, name: str, **config: Any) -> None:
        """Run `assets/modules/tools/<name>.mjs` with this configuration.

        A tool starts when the view is whole. Given `early`, it starts at a `flush`, if `early` has changed.
        """
        self._add(f"tool:{name}", config)

    def base(self, param: Param[dict[str, Any]], entries: Mapping[str, Any]) -> None:
        """The entries that a keyed control adds to, where they are not simply those in the URL."""
        self._add(f"base:{param.name}", entries)

    def pin(self, param: Param[Any], value: object) -> None:
        """Write a default into the URL at the next change, which might otherwise shift it."""
        self._add(f"pin:{param.name}", value)

    def flush(self, fresh: bool = False) -> None:
        """Show what is ready, before slow work. `fresh` says that the results so far need no dimming."""
        self._publish(self.pieces | ({"flag:fresh": (digest(b"true"), b"true")} if fresh else {}))

    def _add(self, name: str, content: Any) -> None:
        body = orjson.dumps(content, default=self._encode)
        self.pieces[name] = (digest(body), body)

    def _encode(self, value: Any) -> Any:
        if isinstance(value, np.generic):
            return value.item()
        if not isinstance(value, np.ndarray):
            # Dash's order of props varies between processes, and would change the digest with it.
            component = value.to_plotly_json()
            return component | {"props": dict(sorted(component["props"].items()))}
        if value.ndim != 1 or value.dtype.kind not in "fiub":
            return value.tolist()
        if len(value) <= _SHORT_ARRAY and np.isfinite(value).all():
            return value.tolist()
        if value.dtype.name not in _TYPED_ARRAYS:
            fits_a_byte = value.dtype.kind != "f" and value.min() >= 0 and value.max() < 256
            value = value.astype("uint8" if fits_a_byte else "float64")
        body = orjson.dumps({"dtype": value.dtype.name, "base64": base64.b64encode(value.tobytes()).decode()})
        key = digest(body)
        self.pieces[f"array:{key}"] = (key, body)
        return {"$array": key}


def digest(content: bytes) -> str:
    return hashlib.blake2b(content, digest_size=9).hexdigest()
