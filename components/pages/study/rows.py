"""Which rows the study explains and tests on, and working through them with results on the way."""

import time
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from ....datasets.scenario import Scenario
from ....explainers.arrays import Ints
from ....explainers.errors import InputError
from ....explainers.progress import quietly, report
from ... import controls
from ...query import whole_param
from ...view import View
from ...widgets import term

COUNTS = (10, 30, 100, 200)
COUNT = whole_param("explained", 2, COUNTS[-1])

MOST_TEST_ROWS = 3000
REDRAW_SECONDS = 0.8


def unseen_rows(chosen: Scenario, seed: int) -> Ints:
    """The held-out rows, shuffled; all rows where none is held out."""
    held_out = chosen.dataset.held_out
    return np.random.default_rng(seed).permutation(np.flatnonzero(held_out if held_out.any() else ~held_out))


def split(chosen: Scenario, seed: int) -> tuple[Ints, Ints]:
    """Rows to explain, and others to test the explanations on."""
    rows = unseen_rows(chosen, seed)
    if len(rows) < 4:
        raise InputError(f"The study needs at least 4 held-out rows, and this dataset has {len(rows)}.")
    return rows[: len(rows) // 2], rows[len(rows) // 2 :][:MOST_TEST_ROWS]


def frame_of(chosen: Scenario, rows: Any) -> pd.DataFrame:
    return chosen.box.schema.to_frame(chosen.codes[rows])


def count_control(count: int) -> Any:
    label = term("Rows explained", "At most so many, drawn at random from the held-out rows.")
    return controls.select(
        COUNT, label, str(count), {str(each): str(each) for each in sorted({*COUNTS, count})}
    )


def work_through[T](
    view: View, rows: Ints, explain: Callable[[int], T], show: Callable[[Sequence[T]], None]
) -> None:
    """Explain each row, showing the results so far now and then, and at the end."""
    results: list[T] = []
    shown_at = time.monotonic()
    for row in rows.tolist():
        report(len(results) / len(rows), f"Explaining row {len(results) + 1} of {len(rows)}")
        with quietly():
            results.append(explain(row))
        if len(results) > 1 and time.monotonic() - shown_at > REDRAW_SECONDS:
            show(results)
            view.flush(fresh=True)
            shown_at = time.monotonic()
    show(results)
