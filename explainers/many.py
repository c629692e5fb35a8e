"""One method on many rows, in parallel."""

import inspect
from collections.abc import Callable
from typing import Any, Literal

import pandas as pd

from .anchors import find_anchor
from .arrays import Table
from .blackbox import BlackBox
from .errors import InputError, require_choice
from .lime import fit_lime
from .progress import quietly, report
from .schema import as_frame
from .shapley import shapley_values

Method = Literal["anchor", "lime", "shap"]

METHODS: dict[str, Callable[..., Any]] = {"anchor": find_anchor, "lime": fit_lime, "shap": shapley_values}
#: For each method, the result's attributes that become one column, and those that become one a feature.
COLUMNS = {
    "anchor": (["rule", "precision", "precision_lower", "coverage", "certified"], []),
    "lime": (["intercept", "r2"], ["weights", "stderr"]),
    "shap": (["base_value", "prediction", "exact"], ["values", "stderr"]),
}
NULLABLE = {"certified": "boolean", "exact": "boolean", "model_rows": "Int64"}
#: The box travels to a worker once for each chunk; small chunks keep the workers even and the bar moving.
CHUNKS_PER_WORKER, LARGEST_CHUNK = 4, 10


def explain_many(
    box: BlackBox,
    rows: Table,
    method: Method = "shap",
    n_jobs: int | None = None,
    *,
    progress: bool = True,
    **options: Any,
) -> pd.DataFrame:
    """A table with one line for each of `rows`, under their index. `options` go to the method.

    Each line is what the method gives for that row alone, so the table is the same for any `n_jobs`. A row
    that fails has its reason in the column `error`, and loses no other. The work runs on joblib: inside
    `joblib.parallel_config(backend="dask")` it runs on the Dask cluster.
    """
    # Imported here, so that `import whybox` stays quick.
    import joblib
    from tqdm import tqdm

    require_choice("method", method, METHODS)
    try:
        inspect.signature(METHODS[method]).bind(box, None, **options)
    except TypeError as error:
        raise InputError(f"Method {method!r} {error}.") from error
    index = as_frame(rows).index
    size = max(1, min(LARGEST_CHUNK, len(rows) // (CHUNKS_PER_WORKER * joblib.effective_n_jobs(n_jobs))))
    chunks = (_slice(rows, start, start + size) for start in range(0, len(rows), size))
    tasks = (joblib.delayed(_explain_chunk)(box, chunk, method, options) for chunk in chunks)
    lines: list[dict[str, Any]] = []
    with tqdm(total=len(rows), unit="row", disable=not progress, leave=False) as bar:
        for done in joblib.Parallel(n_jobs, return_as="generator", batch_size=1)(tasks):
            lines += done
            bar.update(len(done))
            report(len(lines) / len(rows))
    table = pd.DataFrame(lines, index=index)
    # A failed row's blanks would turn counts into floats, and truths into objects.
    table = table.astype({name: dtype for name, dtype in NULLABLE.items() if name in table})
    return table[[*table.columns.drop("error"), "error"]]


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
    for name in by_feature:
        line |= {f"{name}[{feature}]": value for feature, value in getattr(result, name).items()}
    return line | {"model_rows": result.model_rows, "error": ""}
