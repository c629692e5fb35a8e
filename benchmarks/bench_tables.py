"""What a user's table costs: python benchmarks/bench_tables.py [--rows 10000 100000] [--columns 50]

Each size runs in a process of its own, so that its peak memory is its own. Times are processor seconds.
"""

import argparse
import multiprocessing
import os
import resource
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
from threadpoolctl import threadpool_limits

from whybox import BlackBox, read_table
from whybox.datasets.reading.own import Plan, prepare, trained_scenario
from whybox.explainers.many import METHODS

WORDS = ["north", "south", "east", "west", "centre", "coast", "hills", "islands"]


def make_table(rows, columns):
    """A fifth of the columns are text, and a hundredth of the values are blank."""
    rng = np.random.default_rng(0)
    table = {f"number {n}": rng.normal(50, 10, rows).round(3) for n in range(columns - columns // 5)}
    table |= {f"text {n}": pd.array(WORDS).take(rng.integers(0, 8, rows)) for n in range(columns // 5)}
    signal = table["number 0"] - table["number 1"] + 12 * (table["text 0"] == "north").to_numpy(bool)
    table = {name: pd.Series(values).mask(rng.random(rows) < 0.01) for name, values in table.items()}
    label = np.where(signal + rng.normal(0, 4, rows) > 0, "yes", "no")
    return pd.DataFrame(table).astype({f"text {n}": "str" for n in range(columns // 5)}).assign(label=label)


def write(path, rows, columns):
    table = pa.Table.from_pandas(make_table(rows, columns))
    pyarrow.csv.write_csv(table, path, pyarrow.csv.WriteOptions(quoting_style="none"))


def timed(work, *arguments):
    start = time.process_time()
    result = work(*arguments)
    return result, time.process_time() - start


def open_and_explain(path):
    from whybox.components.own.visitor import Visitor
    from whybox.components.pages.overview import PAGE
    from whybox.components.query import Query
    from whybox.components.server import wsgi_app

    # The dashboard itself counts towards the memory.
    wsgi_app()
    with threadpool_limits(1):
        table, reading = timed(read_table, path)
        scenario, training = timed(lambda: trained_scenario(prepare(table, Plan("label")).dataset))
        row = scenario.dataset.table.iloc[[-1]]
        explaining = [timed(method, scenario.box, row)[1] for method in METHODS.values()]
        pieces, page = timed(PAGE.render, Query(f"?row={len(table) - 1}", Visitor(scenario)))
    assert pieces["slot:problems"][1] == b"[]"
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return [reading, training, *explaining, page], peak / 1e6


def alone(work, *arguments):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(work, *arguments).result()


def verdict(met, target, figure):
    return f"- {'Met' if met else 'Missed'}: {target} ({figure})."


def sizes(counts, columns):
    print("| Rows | File | Read | Train | Anchors | LIME | Shapley | Overview page | Peak memory |")
    print("|---:" * 9 + "|")
    costs = {}
    for rows in sorted(counts):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "table.csv")
            alone(write, path, rows, columns)
            times, peak = alone(open_and_explain, path)
            cells = " | ".join(f"{each:.2f} s" for each in times)
            print(f"| {rows:,} | {path.stat().st_size / 1e6:,.0f} MB | {cells} | {peak:,.0f} MB |")
            costs[rows] = np.array([sum(times), peak])
    if 100_000 in costs:
        peak = costs[100_000][1]
        yield verdict(peak < 1000, f"100,000 × {columns} is explained in under 1 GB", f"{peak:,.0f} MB")
    if len(costs) > 1:
        fewer, more = list(costs)[-2:]
        growth = costs[more] / costs[fewer]
        figure = (
            f"{more / fewer:g} times the rows take {growth[0]:.1f} times the time, {growth[1]:.1f} the memory"
        )
        yield verdict(growth.max() <= more / fewer, f"cost grows at most linearly to {more:,} rows", figure)


def launches():
    print("\nFrom launch to output, on 1,000 rows × 10 columns; the better of two:\n")
    print("| Command | Time |\n|---|---:|")
    with tempfile.TemporaryDirectory() as folder:
        write(Path(folder, "table.csv"), 1000, 10)
        explain = "explain table.csv --target label --row 0 --json --method"
        for words in ["--help", *(f"{explain} {method}" for method in METHODS)]:
            seconds = min(launch(words, folder) for _ in range(2))
            print(f"| `whybox {words}` | {seconds:.2f} s |")


def launch(words, folder):
    before = sum(os.times()[2:4])
    command = [sys.executable, "-m", "whybox.app", *words.split()]
    subprocess.run(command, cwd=folder, capture_output=True, check=True)
    return sum(os.times()[2:4]) - before


class Stopwatch:
    """A classifier that adds up the time spent inside another."""

    def __init__(self, model):
        self.model, self.classes_, self.seconds = model, model.classes_, 0.0

    def predict(self, rows):
        return self._ask(self.model.predict, rows)

    def predict_proba(self, rows):
        return self._ask(self.model.predict_proba, rows)

    def _ask(self, method, rows):
        answer, seconds = timed(method, rows)
        self.seconds += seconds
        return answer


def overhead(rows, columns):
    from sklearn.compose import make_column_selector, make_column_transformer
    from sklearn.ensemble import HistGradientBoostingClassifier
    from sklearn.impute import SimpleImputer
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import OneHotEncoder, StandardScaler

    table = make_table(rows, columns)
    labels = table.pop("label")
    print(f"\nStock scikit-learn pipelines on {rows:,} rows. The first row also summarises the table:\n")
    print("| Model | Method | First row: model | whybox | Each later row: model | whybox |")
    print("|---|---|---:|---:|---:|---:|")
    ratios = {"the first row": [], "each later row": []}
    for last in (LogisticRegression(), HistGradientBoostingClassifier()):
        encoder = make_column_transformer(
            (make_pipeline(SimpleImputer(), StandardScaler()), make_column_selector(dtype_include="number")),
            remainder=OneHotEncoder(sparse_output=False, handle_unknown="ignore"),
        )
        model = Stopwatch(make_pipeline(encoder, last).fit(table[:5000], labels[:5000]))
        for name, method in METHODS.items():
            # Untimed, as a first call imports modules.
            method(BlackBox(lambda rows: np.eye(2)[(rows[:, 0] > 0) * 1], np.eye(2)), np.ones(2))
            box = BlackBox(model, table)
            first, *later = (shares(method, box, table.iloc[[row]]) for row in range(4))
            pairs = [first, np.mean(later, axis=0)]
            print(f"| {type(last).__name__} | {name} |", *(f"{each:.3f} s |" for each in np.ravel(pairs)))
            for found, (inside, ours) in zip(ratios.values(), pairs, strict=True):
                found.append((ours / inside, f"{name} on {type(last).__name__}"))
    for when, found in ratios.items():
        ratio, case = max(found)
        target = f"whybox's own time is below the model's on {when}"
        yield verdict(ratio < 1, target, f"at worst {ratio:.2f} times it, for {case}")


def shares(method, box, row):
    """Seconds in the model, and outside it."""
    box.model.seconds = 0.0
    total = timed(method, box, row)[1]
    return box.model.seconds, total - box.model.seconds


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[100_000, 1_000_000])
    parser.add_argument("--columns", type=int, default=50)
    chosen = parser.parse_args()
    verdicts = [*sizes(chosen.rows, chosen.columns)]
    with threadpool_limits(1):
        verdicts += overhead(min(100_000, max(chosen.rows)), chosen.columns)
    launches()
    print("", *verdicts, sep="\n")
