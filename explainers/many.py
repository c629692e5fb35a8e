"""One method on many rows or images, in parallel."""

import inspect
from collections.abc import Callable, Hashable
from typing import Any, Literal

import numpy as np
import pandas as pd

from .anchors import find_anchor
from .arrays import Table
from .blackbox import BlackBox, holds_images
from .errors import InputError, require_choice
from .images import ImageBox, image_anchor, image_lime, image_shapley
from .lime import fit_lime
from .progress import quietly, report
from .shapley import Background, shapley_values
from .tables import as_frame

Method = Literal["anchor", "lime", "shap"]

METHODS: dict[str, Callable[..., Any]] = {"anchor": find_anchor, "lime": fit_lime, "shap": shapley_values}
IMAGE_METHODS: dict[str, Callable[..., Any]] = {
    "anchor": image_anchor,
    "lime": image_lime,
    "shap": image_shapley,
}
#: For each method, the result's attributes that become one column, and those that become one a feature.
COLUMNS = {
    "anchor": (["rule", "precision", "precision_lower", "coverage", "certified"], []),
    "lime": (["intercept", "r2"], ["weights", "stderr"]),
    "shap": (["base_value", "prediction", "exact"], ["values", "stderr"]),
}
NULLABLE = {"certified": "boolean", "exact": "boolean", "model_rows": "Int64"}
#: The box travels to a worker once for each chunk; small chunks keep the workers even and the bar moving.
CHUNKS_PER_WORKER, LARGEST_CHUNK = 4, 10
#: The commonest prediction is sought on at most this many evenly spaced rows of the box's data.
MOST_POLLED = 500


def explain_many(
    box: BlackBox,
    rows: Table,
    method: Method = "shap",
    n_jobs: int | None = None,
    *,
    own_class: bool = False,
    progress: bool = True,
    **options: Any,
) -> pd.DataFrame:
    """A table with one line for each of `rows`, or images, under their index. `options` go to the method.

    Shapley values and LIME explain one class in every line, which the column `class` names: `target`, or
    else `common_class(box)`. With `own_class`, each line explains its row's predicted class, as anchors do.

    Each line is what the method gives for that row alone, so the table is the same for any `n_jobs`. A row
    that fails has its reason in the column `error`, and loses no other. The work runs on joblib: inside
    `joblib.parallel_config(backend="dask")` it runs on the Dask cluster.
    """
    # Imported here, so that `import whybox` stays quick.
    import joblib
    from tqdm import tqdm

    _check(box, method, own_class, options)
    index = _index(box, rows)
    if method != "anchor" and not own_class and options.get("target") is None:
        options["target"] = common_class(box)
    size = max(1, min(LARGEST_CHUNK, len(index) // (CHUNKS_PER_WORKER * joblib.effective_n_jobs(n_jobs))))
    chunks = (_slice(rows, start, start + size) for start in range(0, len(index), size))
    tasks = (joblib.delayed(_explain_chunk)(box, chunk, method, options) for chunk in chunks)
    lines: list[dict[str, Any]] = []
    with tqdm(total=len(index), unit="row", disable=not progress, leave=False) as bar:
        for done in joblib.Parallel(n_jobs, return_as="generator", batch_size=1)(tasks):
            lines += done
            bar.update(len(done))
            report(len(lines) / len(index))
    table = pd.DataFrame(lines, index=index)
    # A failed row's blanks would turn counts into floats, and truths into objects.
    table = table.astype({name: dtype for name, dtype in NULLABLE.items() if name in table})
    return table[[*table.columns.drop("error"), "error"]]


def common_class(box: BlackBox) -> Hashable | None:
    """The class in which many rows are compared: the second of two, else the one predicted most often.

    That is counted on the box's data, not on the rows explained, so that tables from one box can be joined.
    """
    if len(box.classes) <= 2:
        return box.classes[-1] if box.classes else None
    polled = box.reference[:: -(-len(box.reference) // MOST_POLLED)]
    commonest: int = box.memo("common class", lambda: int(np.bincount(box.fork().decisions(polled)).argmax()))
    return box.classes[commonest]


def _check(box: BlackBox, method: Method, own_class: bool, options: dict[str, Any]) -> None:
    """What would fail in every row is refused before any work."""
    require_choice("method", method, METHODS)
    try:
        methods = IMAGE_METHODS if isinstance(box, ImageBox) else METHODS
        inspect.signature(methods[method]).bind(box, None, **options)
    except TypeError as error:
        raise InputError(f"Method {method!r} {error}.") from error
    if options.get("target") is not None:
        if own_class:
            raise InputError("Give target= for one class, or own_class=True for each row's own; not both.")
        box.fork().target(box.reference[0], options["target"])
    if isinstance(background := options.get("background"), Background):
        background.require_box(box)


def _index(box: BlackBox, rows: Any) -> "pd.Index[Any]":
    if not isinstance(box, ImageBox):
        return as_frame(rows).index
    if not holds_images(rows) or not len(rows) or getattr(rows, "shape", None) == box.layout.shape:
        raise InputError(f"Give a stack or a list of one or more images, each of shape {box.layout.shape}.")
    return pd.RangeIndex(len(rows))


def _slice(rows: Table, start: int, stop: int) -> Table:
    return rows.iloc[start:stop] if isinstance(rows, pd.DataFrame) else rows[start:stop]


def _explain_chunk(
    box: BlackBox, rows: Table, method: Method, options: dict[str, Any]
) -> list[dict[str, Any]]:
    from threadpoolctl import threadpool_limits

    # A sum's last digit depends on how many threads share it, and workers get fewer than a lone process.
    with threadpool_limits(1), quietly():
        return [_line(box, _slice(rows, at, at + 1), method, options) for at in range(len(rows))]


def _line(box: BlackBox, row: Table, method: Method, options: dict[str, Any]) -> dict[str, Any]:
    try:
        result = METHODS[method](box, row, **options)
    except Exception as error:
        return {"error": str(error) or type(error).__name__}
    single, by_feature = COLUMNS[method]
    line = {"class": result.target.label, "output": result.target.value}
    line |= {name: str(result.rule) if name == "rule" else getattr(result, name) for name in single}
    if isinstance(box, ImageBox):
        # Each image has segments of its own, so a column for a segment would mix unrelated places.
        line |= {name: getattr(result, name) for name in [*by_feature, "heatmap"]}
        line["segments"] = result.segments.labels
    else:
        for name in by_feature:
            line |= {f"{name}[{feature}]": value for feature, value in getattr(result, name).items()}
    return line | {"model_rows": result.model_rows, "error": ""}
