"""What every explanation has in common."""

import dataclasses
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
import pandas as pd

from .blackbox import Target

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

#: Field metadata for what a result keeps only to be drawn or refitted: `to_dict` leaves it out.
INTERNAL = {"internal": True}


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Explanation:
    """A frozen record of one run. A method adds its findings, its `settings` and its `trace`."""

    method: ClassVar[str]

    #: The row explained, in raw units, by feature.
    point: Mapping[str, Any]
    target: Target
    seed: int
    #: How many rows the model was given.
    model_rows: int
    #: The steps that the algorithm really took, each a frozen dataclass. The screen replays them.
    trace: Sequence[Any]

    def to_dict(self, trace: bool = False) -> dict[str, Any]:
        """Plain values that `json.dumps` accepts. NaN and an open bound become None."""
        fields = {name: plain(value) for name, value in _fields(self).items() if name != "trace"}
        if trace:
            fields["trace"] = [{"step": type(step).__name__, **plain(step)} for step in self.trace]
        return {"method": self.method, **fields}

    # These two alone reach up to the screen's code, and only when called: explaining never loads it.
    def figure(self) -> "Figure":
        """The result's chart and sentences, as on its page."""
        from ..components.notebook import figure

        return figure(self)

    def _repr_mimebundle_(self, **options: Any) -> dict[str, Any]:
        from ..components.notebook import mime_bundle

        return mime_bundle(self)


def plain(value: Any) -> Any:
    if dataclasses.is_dataclass(value):
        return plain(_fields(value))
    if isinstance(value, pd.DataFrame):
        return plain(value.to_dict("list"))
    if isinstance(value, Mapping | pd.Series):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, np.ndarray | np.generic):
        return plain(value.tolist())
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, set | frozenset):
        return plain(sorted(value, key=str))
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    return value if value is None or isinstance(value, int | str) else str(value)


def _fields(record: Any) -> dict[str, Any]:
    kept = (field for field in dataclasses.fields(record) if not field.metadata.get("internal"))
    return {field.name: getattr(record, field.name) for field in kept}
