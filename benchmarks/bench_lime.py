"""whybox's LIME beside the lime package: spread between seeds, time, agreement and interval coverage.

Both explain the same class of the same held-out rows, through the same stock scikit-learn model (a
forest of 100 trees or a 64-32 network, fitted on at most 5,000 rows), on one thread, keeping every feature.
The package runs with its 5,000 samples and, for `gaussian`, with `sample_around_instance=True`.

spread     root mean square distance of a seed's weights from the mean over seeds, over that mean's length
gap        distance between the two tools' mean weights, over the length of the package's, less the part
           that comes from having only so many seeds
coverage   how often whybox's 95% intervals hold the mean of its other seeds, over all weights that vary
"""

import argparse
import time
import warnings
from itertools import product

import numpy as np
import pandas as pd
from lime.lime_tabular import LimeTabularExplainer
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from threadpoolctl import threadpool_limits

import whybox
from whybox.datasets.catalog import DATASETS

MOST_TRAINING_ROWS = 5_000


class Case:
    """A stock model on a dataset of numbers, as the package needs: a category, or a blank, is its code."""

    def __init__(self, key, kind):
        dataset = DATASETS[key].load()
        names = [name for name, column in dataset.table.items() if column.dtype.kind not in "fi"]
        codes = {
            name: pd.Categorical(dataset.table[name].factorize(use_na_sentinel=False)[0]) for name in names
        }
        table = dataset.table.assign(**codes)
        training = np.flatnonzero(~dataset.held_out)[:MOST_TRAINING_ROWS]
        self.categorical = table.columns.get_indexer(names).tolist()
        self.train, self.test = table.iloc[training].to_numpy(float), table[dataset.held_out]
        self.model = RandomForestClassifier(100, random_state=0)
        if kind == "network":
            one_hot = OneHotEncoder(handle_unknown="ignore", sparse_output=False), self.categorical
            self.model = make_pipeline(
                make_column_transformer(one_hot, remainder=StandardScaler()),
                MLPClassifier((64, 32), max_iter=50, random_state=0),
            )
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            self.model.fit(self.train, dataset.labels.iloc[training].factorize()[0])
        self.box = whybox.BlackBox(
            lambda rows: self.model.predict_proba(rows.to_numpy(float)), table.iloc[training]
        )

    def package(self, sampler):
        """The lime package, as a function from a row and a class to weights."""
        explainer = LimeTabularExplainer(
            self.train,
            categorical_features=self.categorical,
            discretize_continuous=sampler == "quartile",
            sample_around_instance=True,
            feature_selection="none",
            random_state=0,
        )

        def weights(point, label):
            explanation = explainer.explain_instance(point, self.model.predict_proba, labels=[label])
            return [weight for _, weight in sorted(explanation.local_exp[label])]

        return weights


def spread(runs):
    return np.sqrt(runs.var(axis=0, ddof=1).sum()) / np.linalg.norm(runs.mean(axis=0))


def coverage(runs, stderr):
    seeds = len(runs)
    others = (runs.sum(axis=0) - runs) / (seeds - 1)
    # The mean of the other seeds has an error of its own, which the factor allows for.
    inside = np.abs(runs - others) <= 1.96 * stderr * np.sqrt(seeds / (seeds - 1))
    return inside[:, runs.std(axis=0) > 0].mean()


def compare_on_row(case, package, row, sampler, seeds, clock):
    values = case.test.iloc[[row]]
    point = values.to_numpy(float)[0]
    ours, errors, theirs, times = [], [], [], []
    for seed in range(seeds):
        start = clock()
        result = whybox.fit_lime(case.box, values, sampler, seed=seed)
        between = clock()
        theirs.append(package(point, result.target.index))
        times.append([between - start, clock() - between])
        ours.append(result.weights)
        errors.append(result.stderr)
    ours, errors, theirs = np.array(ours), np.array(errors), np.array(theirs)
    noise = (ours.var(axis=0, ddof=1) + theirs.var(axis=0, ddof=1)).sum() / seeds
    squared = np.square(ours.mean(axis=0) - theirs.mean(axis=0)).sum()
    gap = np.sqrt(max(squared - noise, 0)) / np.linalg.norm(theirs.mean(axis=0))
    return [spread(ours), spread(theirs), *np.median(times, axis=0), gap, coverage(ours, errors)]


def linear_error():
    """The largest relative error in the coefficients of a linear model on the wine data, at the defaults."""
    table = DATASETS["wine"].load().table
    slopes = np.arange(1, table.shape[1] + 1) / table.std()
    result = whybox.fit_lime(whybox.BlackBox(lambda rows: rows @ slopes, table), table.iloc[0])
    return pd.Series({("wine", "linear"): (result.raw_weights / slopes - 1).abs().max()})


def print_targets(found):
    """`found` has a row for each dataset, model and sampler."""
    quartile = found[found.index.isin(["quartile"], level=2)]
    for words, values, low, high, form in [
        ("at most half of lime's spread", found["ratio"], 0, 0.5, ".2f"),
        ("`quartile` at least 2× faster", quartile["faster"], 2, np.inf, ".1f"),
        (
            "`quartile` within 10% of lime's weights",
            quartile["gap"].drop("adult", level=0, errors="ignore"),
            0,
            0.1,
            ".1%",
        ),
        ("95% intervals cover 90–99%", found["covered"], 0.9, 0.99, ".1%"),
        ("a linear model's coefficients within 1%", linear_error(), 0, 0.01, ".2%"),
    ]:
        if len(values):
            missed = ", ".join(map(" ".join, values.index[~values.between(low, high)]))
            span = " to ".join(dict.fromkeys(format(end, form) for end in (values.min(), values.max())))
            print(f"- {f'MISSED on {missed}' if missed else 'Met'}: {words}: {span}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--datasets", nargs="+", default=["cancer", "wine", "adult"])
    parser.add_argument("--models", nargs="+", default=["forest", "network"])
    parser.add_argument("--samplers", nargs="+", default=["quartile", "gaussian"])
    parser.add_argument("--rows", type=int, default=3, help="how many of the first held-out rows")
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--cpu-time", action="store_true", help="for a machine that is not idle")
    options = parser.parse_args()
    clock = time.process_time if options.cpu_time else time.perf_counter

    print("| Data | Model | Sampler | Spread | lime's | Ratio | ms | lime's | Faster | Gap | Coverage |")
    print("|---|---|---|" + "--:|" * 8)
    found = {}
    for dataset, model in product(options.datasets, options.models):
        case = Case(dataset, model)
        for sampler in options.samplers:
            package = case.package(sampler)
            ours, theirs, our_time, their_time, gap, covered = np.mean(
                [
                    compare_on_row(case, package, row, sampler, options.seeds, clock)
                    for row in range(options.rows)
                ],
                axis=0,
            )
            found[dataset, model, sampler] = ours / theirs, their_time / our_time, gap, covered
            # The Gaussians differ by design: the package's also makes values that a column cannot have.
            shown_gap = f"{gap:.1%}" if sampler == "quartile" else "–"
            print(
                f"| {dataset} | {model} | {sampler} | {ours:.1%} | {theirs:.1%} | {ours / theirs:.2f} "
                f"| {our_time * 1000:.0f} | {their_time * 1000:.0f} | {their_time / our_time:.1f}× "
                f"| {shown_gap} | {covered:.1%} |",
                flush=True,
            )
    print()
    print_targets(pd.DataFrame(found, index=["ratio", "faster", "gap", "covered"]).T)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
