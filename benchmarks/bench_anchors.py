"""whybox's Anchors beside anchor-exp: time, how often a promised precision is false, and coverage.

Each runs at its defaults on the same held-out rows, spread evenly over the predicted classes, through the
same 100-tree scikit-learn forest. Every rule is then judged by `Case.precision`, which shares no code with
either search: 20,000 fresh samples of the distribution that both claim to use.

false      rules promised at τ = 0.95 (by whybox: certified) whose judged precision is under it
plain      whybox with `loosen=False`: no dropping of conditions, moving of cuts or widening of categories
"""

import argparse
import math
import time
from dataclasses import dataclass

import numpy as np
import pandas as pd
from anchor.anchor_tabular import AnchorTabularExplainer
from sklearn.ensemble import RandomForestClassifier

import whybox
from whybox.datasets.catalog import DATASETS

THRESHOLD = 0.95
JUDGING_SAMPLES = 20_000
#: How many times sooner than anchor-exp the median rule must come.
SPEED_UPS = {"cancer": 20, "wine": 10, "adult": 3}


@dataclass
class Run:
    seconds: float
    calls: int
    model_rows: int
    promised: bool
    precision: float
    coverage: float
    conditions: int


class Case:
    """A dataset as numbers, since anchor-exp takes nothing else: a category, or a blank, is its code."""

    def __init__(self, key):
        dataset = DATASETS[key].load()
        self.names = list(dataset.table.columns)
        self.categorical = [name for name in self.names if dataset.table[name].dtype.kind not in "fi"]
        codes = {
            name: pd.factorize(dataset.table[name], use_na_sentinel=False)[0] for name in self.categorical
        }
        self.table = dataset.table.assign(**codes).astype(float)
        self.train = self.table[~dataset.held_out].to_numpy()
        self.test = self.table[dataset.held_out].to_numpy()
        self.forest = RandomForestClassifier(100, random_state=0)
        self.forest.fit(self.train, dataset.labels[~dataset.held_out].factorize()[0])
        self.calls = self.model_rows = 0

    def rows(self, count):
        """Held-out rows, taken from each predicted class in turn."""
        predicted = pd.Series(self.forest.predict(self.test))
        return self.test[np.argsort(predicted.groupby(predicted).cumcount(), kind="stable")[:count]]

    def scores(self, rows):
        self.calls += 1
        self.model_rows += len(rows)
        return self.forest.predict_proba(np.asarray(rows, dtype=float))

    def precision(self, row, tests):
        """Under the paper's distribution. `tests` maps a column to a function that says which values pass."""
        rng = np.random.default_rng(20_000)
        samples = self.train[rng.integers(len(self.train), size=JUDGING_SAMPLES)]
        for column, passes in tests.items():
            broken = ~passes(samples[:, column])
            allowed = self.train[passes(self.train[:, column]), column]
            samples[broken, column] = rng.choice(allowed if len(allowed) else row[[column]], broken.sum())
        return np.mean(self.forest.predict(samples) == self.forest.predict(row[None])[0])

    def run(self, explain, row, seed, clock):
        self.calls = self.model_rows = 0
        start = clock()
        tests, promised = explain(row, seed)
        seconds = clock() - start
        inside = np.ones(len(self.train), dtype=bool)
        for column, passes in tests.items():
            inside &= passes(self.train[:, column])
        precision = self.precision(row, tests)
        return Run(seconds, self.calls, self.model_rows, promised, precision, inside.mean(), len(tests))


def between(low, high):
    return lambda values: (values > low) & (values <= high)


def among(codes):
    return lambda values: np.isin(values, codes)


def ours(case, **options):
    kinds = {name: pd.CategoricalDtype(np.unique(case.table[name])) for name in case.categorical}
    box = whybox.BlackBox(case.scores, pd.DataFrame(case.train, columns=case.names).astype(kinds))

    def explain(row, seed):
        anchor = whybox.find_anchor(box, row, THRESHOLD, seed, **options)
        tests = {
            case.names.index(each.feature): among(each.categories)
            if each.categories
            else between(each.low, each.high)
            for each in anchor.rule.conditions
        }
        return tests, anchor.certified

    return explain


class Peer(AnchorTabularExplainer):
    """anchor-exp, unchanged but for keeping its rule's exact conditions: its text rounds them."""

    def __init__(self, case):
        levels = {
            case.names.index(name): list(map(str, np.unique(case.table[name]))) for name in case.categorical
        }
        super().__init__(case.forest.classes_, case.names, case.train, levels)
        self.case = case

    def add_names_to_exp(self, data_row, hoeffding_exp, mapping):
        self.conditions = [mapping[index] for index in hoeffding_exp["feature"]]
        super().add_names_to_exp(data_row, hoeffding_exp, mapping)

    def __call__(self, row, seed):
        np.random.seed(seed)  # noqa: NPY002 (the only way to seed it)
        explanation = self.explain_instance(
            row, lambda rows: self.case.scores(rows).argmax(axis=1), THRESHOLD
        )
        tests = {column: among([value]) for column, sign, value in self.conditions if sign == "eq"}
        for column in {column for column, sign, _ in self.conditions if sign != "eq"}:
            cuts = [
                (sign, self.disc.maxs[column][bin]) for each, sign, bin in self.conditions if each == column
            ]
            low = max((cut for sign, cut in cuts if sign == "geq"), default=-math.inf)
            high = min((cut for sign, cut in cuts if sign == "leq"), default=math.inf)
            tests[column] = between(low, high)
        return tests, explanation.precision() >= THRESHOLD


def summary(peer, plain, full):
    """One dataset's column of the table, from a frame of runs for each explainer."""

    def pair(ours, theirs, form, ratio):
        return f"{ours:{form}} / {theirs:{form}} ({ratio:.2f}×)"

    def cost(field, form):
        mine, theirs = full[field].median(), peer[field].median()
        return pair(mine, theirs, form, theirs / mine)

    def coverage(mine, theirs):
        mine, theirs = mine.coverage.mean(), theirs.coverage.mean()
        return pair(mine, theirs, ".1%", mine / theirs)

    def false(runs):
        return f"{(runs.promised & (runs.precision < THRESHOLD)).sum()} of {runs.promised.sum()}"

    holds = peer.precision >= THRESHOLD
    return {
        "Rows explained": len(full),
        "Median seconds": cost("seconds", ".3f"),
        "Median model calls": cost("calls", ".0f"),
        "Median model rows": cost("model_rows", ",.0f"),
        "False promises, whybox": false(full),
        "False promises, anchor-exp": false(peer),
        "Lowest judged precision": f"{full.precision.min():.3f} / {peer.precision.min():.3f}",
        "Mean coverage, whybox / plain": coverage(full, plain),
        "Rows where anchor-exp's rule holds": holds.sum(),
        "Mean coverage on those": coverage(full[holds], peer[holds]) if holds.any() else "no row",
        "Mean conditions": f"{full.conditions.mean():.1f} / {peer.conditions.mean():.1f}",
    }


def targets(key, peer, plain, full):
    """Each target as (met, what was measured)."""
    speed_up = peer.seconds.median() / full.seconds.median()
    if key in SPEED_UPS:
        yield speed_up >= SPEED_UPS[key], f"{speed_up:.1f}× faster, against {SPEED_UPS[key]}×"
    false = (full.precision[full.promised] < THRESHOLD).mean()
    yield false <= 0.05, f"{false:.0%} of {full.promised.sum()} certificates false, against at most 5%"
    gain = full.coverage.mean() / plain.coverage.mean()
    yield gain >= 1.25, f"{gain:.2f}× the plain search's coverage, against 1.25×"
    if (holds := peer.precision >= THRESHOLD).any():
        mine, theirs = full.coverage[holds].mean(), peer.coverage[holds].mean()
        yield (
            mine >= theirs,
            f"coverage {mine:.1%} on the {holds.sum()} rows where anchor-exp's {theirs:.1%} holds",
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--datasets", nargs="+", default=["cancer", "wine", "adult"])
    parser.add_argument("--rows", type=int, default=20)
    parser.add_argument("--cpu-time", action="store_true", help="time the process, for a busy machine")
    options = parser.parse_args()
    clock = time.process_time if options.cpu_time else time.perf_counter
    columns, verdicts = {}, []
    for key in options.datasets:
        case = Case(key)
        explainers = [Peer(case), ours(case, loosen=False), ours(case)]
        rows = case.rows(options.rows)
        runs = [[case.run(each, row, seed, clock) for each in explainers] for seed, row in enumerate(rows)]
        title, frames = DATASETS[key].title, list(map(pd.DataFrame, zip(*runs, strict=True)))
        columns[title] = summary(*frames)
        verdicts += [
            f"- {'Met' if met else 'Missed'}: {title}, {text}" for met, text in targets(key, *frames)
        ]
    print("| whybox / anchor-exp |", " | ".join(columns), "|")
    print("|---" * (len(columns) + 1) + "|")
    for measure, cells in pd.DataFrame(columns).iterrows():
        print("|", measure, "|", " | ".join(map(str, cells)), "|")
    print("", *verdicts, sep="\n")


if __name__ == "__main__":
    main()
