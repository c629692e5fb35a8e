"""whybox's LIME beside the lime package: spread between seeds, time, agreement and interval coverage.

Both explain the same class of the same held-out rows, through the same model, keeping every feature.
The package runs with its 5,000 samples and, for `gaussian`, with `sample_around_instance=True`.

spread     root mean square distance of a seed's weights from the mean over seeds, over that mean's length
gap        distance between the two tools' mean weights, over the length of the package's
coverage   how often whybox's 95% intervals hold the mean of its other seeds, over all weights that vary
"""

import argparse
import time
from itertools import product

import numpy as np
from lime.lime_tabular import LimeTabularExplainer

import whybox
from whybox.datasets.scenario import scenario


class Package:
    """The lime package on a black box's codes. It has no blanks, so a blank category becomes code −1."""

    def __init__(self, box, sampler):
        self.box = box
        self.categorical = [index for index, feature in enumerate(box.features) if feature.is_categorical]
        self.explainer = LimeTabularExplainer(
            np.nan_to_num(box.reference, nan=-1),
            categorical_features=self.categorical,
            discretize_continuous=sampler == "quartile",
            sample_around_instance=True,
            feature_selection="none",
            random_state=0,
        )

    def scores(self, codes):
        if self.categorical:
            codes = codes.copy()
            codes[:, self.categorical] = np.where(
                codes[:, self.categorical] < 0, np.nan, codes[:, self.categorical]
            )
        return self.box.scores(codes)

    def weights(self, point, label):
        explanation = self.explainer.explain_instance(
            np.nan_to_num(point, nan=-1), self.scores, labels=[label]
        )
        return [weight for _, weight in sorted(explanation.local_exp[label])]


def spread(runs):
    return np.sqrt(runs.var(axis=0, ddof=1).sum()) / np.linalg.norm(runs.mean(axis=0))


def coverage(runs, stderr):
    seeds = len(runs)
    others = (runs.sum(axis=0) - runs) / (seeds - 1)
    # The mean of the other seeds has an error of its own, which the factor allows for.
    inside = np.abs(runs - others) <= 1.96 * stderr * np.sqrt(seeds / (seeds - 1))
    return inside[:, runs.std(axis=0) > 0].mean()


def compare_on_row(case, package, row, sampler, seeds, clock):
    values = case.dataset.table.iloc[[row]]
    ours, errors, theirs, times = [], [], [], []
    for seed in range(seeds):
        start = clock()
        result = whybox.fit_lime(case.box, values, sampler, seed=seed)
        between = clock()
        theirs.append(package.weights(case.codes[row], result.target.index))
        times.append([between - start, clock() - between])
        ours.append(result.weights)
        errors.append(result.stderr)
    ours, errors, theirs = np.array(ours), np.array(errors), np.array(theirs)
    gap = np.linalg.norm(ours.mean(axis=0) - theirs.mean(axis=0)) / np.linalg.norm(theirs.mean(axis=0))
    return [spread(ours), spread(theirs), *np.median(times, axis=0), gap, coverage(ours, errors)]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--datasets", nargs="+", default=["cancer", "wine", "adult"])
    parser.add_argument("--models", nargs="+", default=["forest", "network"])
    parser.add_argument("--samplers", nargs="+", default=["quartile", "gaussian"])
    parser.add_argument("--rows", type=int, default=5, help="how many of the first held-out rows")
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--cpu-time", action="store_true", help="for a machine that is not idle")
    options = parser.parse_args()
    clock = time.process_time if options.cpu_time else time.perf_counter

    print("| Data | Model | Sampler | Spread | lime's | Ratio | ms | lime's | Faster | Gap | Coverage |")
    print("|---|---|---|" + "--:|" * 8)
    for dataset, model, sampler in product(options.datasets, options.models, options.samplers):
        case = scenario(dataset, model)
        package = Package(case.box, sampler)
        rows = np.flatnonzero(case.dataset.held_out)[: options.rows]
        ours, theirs, our_time, their_time, gap, covered = np.mean(
            [compare_on_row(case, package, row, sampler, options.seeds, clock) for row in rows], axis=0
        )
        # The Gaussians differ by design: the package's also makes values that a column cannot have.
        shown_gap = f"{gap:.1%}" if sampler == "quartile" else "–"
        print(
            f"| {dataset} | {model} | {sampler} | {ours:.1%} | {theirs:.1%} | {ours / theirs:.2f} "
            f"| {our_time * 1000:.0f} | {their_time * 1000:.0f} | {their_time / our_time:.1f}× "
            f"| {shown_gap} | {covered:.1%} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
