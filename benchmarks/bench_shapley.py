"""Shapley values beside shap's Kernel and Permutation explainers and shapiq's OddSHAP, on one thread.

Error is ‖estimate − truth‖ / ‖truth‖, as a root mean square over the points explained. whybox is given no
more model rows than any peer took. OddSHAP needs Python 3.12; elsewhere pass --without-oddshap.
"""

import argparse
import time
import warnings
from dataclasses import dataclass

import numpy as np
import shap
from bench_shapley_cases import BACKGROUND_ROWS, MODELS, WIDTHS, make_case
from scipy.stats import gmean
from threadpoolctl import threadpool_limits

import whybox

#: Coalitions a peer may evaluate, each against the whole background. The permutation explainer works in
#: rounds of 2M + 1, so from "one round" up the numbers are rounded to those. Kernel's default is 2M + 2,048.
LEVELS = {"tiny": 20, "one round": 0, "medium": 500, "large": 2000}


def kernel(predict, background, point, coalitions, seed):
    np.random.seed(seed)  # noqa: NPY002 (shap draws from the global generator)
    explainer = shap.KernelExplainer(predict, background)
    return explainer.shap_values(point, nsamples=coalitions - 1, l1_reg=False, silent=True), None


def permutation(predict, background, point, coalitions, seed):
    explainer = shap.PermutationExplainer(predict, background, seed=seed)
    return explainer(point[None], max_evals=coalitions, silent=True).values[0], None


def oddshap(predict, background, point, coalitions, seed):
    from shapiq.approximator import OddSHAP

    def game(members):
        hybrids = np.where(members[:, None], point, background).reshape(-1, len(point))
        return predict(hybrids).reshape(len(members), -1).mean(axis=1)

    found = OddSHAP(len(point), random_state=seed, tree_params={"n_jobs": 1}).approximate(coalitions, game)
    return np.array([found[(player,)] for player in range(len(point))]), None


def ours(predict, background, point, budget, seed):
    result = whybox.shapley_values(whybox.BlackBox(predict, background), point, background, budget, seed=seed)
    return result.values.to_numpy(), result.stderr.to_numpy()


@dataclass
class Score:
    error: float
    #: For one point.
    seconds: float
    rows: int
    #: The share of 95% intervals that hold the truth; NaN for a method that gives none.
    coverage: float


def score(explain, case, truths, effort):
    errors, covered, calls = [], [], []

    def counted(rows):
        calls.append(len(rows))
        return case.predict(rows)

    start = time.perf_counter()
    for seed, (point, truth) in enumerate(zip(case.points, truths, strict=False)):
        values, stderr = explain(counted, case.background, point, effort, seed)
        errors.append(np.linalg.norm(values - truth) / np.linalg.norm(truth))
        covered.append(np.nan if stderr is None else np.mean(np.abs(values - truth) <= 1.96 * stderr))
    seconds = (time.perf_counter() - start) / len(truths)
    return Score(np.sqrt(np.mean(np.square(errors))), seconds, sum(calls) // len(truths), np.mean(covered))


def compare(case, truths, level, with_oddshap):
    one_round = 2 * case.width + 1
    coalitions = LEVELS[level] if level == "tiny" else max(1, round(LEVELS[level] / one_round)) * one_round
    peers = {"Kernel": kernel}
    if coalitions >= one_round:
        peers["Permutation"] = permutation
    if with_oddshap:
        peers["OddSHAP"] = oddshap
    scores = {name: score(explain, case, truths, coalitions) for name, explain in peers.items()}
    return {**scores, "whybox": score(ours, case, truths, min(each.rows for each in scores.values()))}


def first_to_reach(case, truths, errors):
    """For each error, whybox's run at the first budget, on a ladder rising by a quarter, that reaches it."""
    ladder, pairs = [], 2.0
    while not ladder or ladder[-1].error > min(errors):
        ladder.append(score(ours, case, truths, 1 + BACKGROUND_ROWS * (1 + 2 * int(pairs))))
        pairs = max(pairs + 1, pairs * 1.25)
    return [next(run for run in ladder if run.error <= error) for error in errors]


def print_table(title, header, lines):
    print(f"\n{title}\n")
    for cells in [header, ["---"] * len(header), *lines]:
        print("|", " | ".join(cells), "|")


def print_errors(level, results):
    lines, figures = [], []
    for name, scores in results.items():
        errors = [
            scores[peer].error if peer in scores else np.nan for peer in ["Kernel", "Permutation", "OddSHAP"]
        ]
        own = scores["whybox"]
        figures.append([own.error / np.nanmin(errors[:2]), own.error / errors[2], own.coverage])
        cells = [f"{error:.2g}".replace("nan", "–") for error in [*errors, own.error]]
        lines.append([name, f"{own.rows:,}", *cells, *_ratios(*figures[-1])])
    to_shap, to_oddshap, coverage = np.transpose(figures)
    lines.append(["**mean**", *[""] * 5, *_ratios(gmean(to_shap), gmean(to_oddshap), coverage.mean())])
    header = [
        "Case",
        "Model rows",
        "Kernel",
        "Permutation",
        "OddSHAP",
        "whybox",
        "÷ better shap",
        "÷ OddSHAP",
    ]
    print_table(
        f"Relative error, {level} budget (means of ratios are geometric)", [*header, "Covered"], lines
    )
    return to_shap, to_oddshap


def _ratios(to_shap, to_oddshap, coverage):
    return [f"{to_shap:.2f}", f"{to_oddshap:.2f}".replace("nan", "–"), f"{coverage:.0%}"]


def print_times(level, races, tree_seconds):
    lines, sooner = [], []
    for name, runs in races.items():
        sooner.append([peer.seconds / own.seconds for peer, own in runs])
        cells = [name]
        for (peer, own), ratio in zip(runs, sooner[-1], strict=True):
            cells += [
                f"{peer.seconds * 1000:.0f}",
                f"{own.seconds * 1000:.0f} ({own.rows:,} rows)",
                f"{ratio:.1f}×",
            ]
        lines.append(
            [*cells, "–" if None in tree_seconds[name] else f"{np.median(tree_seconds[name]) * 1000:.0f}"]
        )
    to_kernel, to_permutation = gmean(sooner)
    lines.append(["**geometric mean**", "", "", f"{to_kernel:.1f}×", "", "", f"{to_permutation:.1f}×", ""])
    header = ["Case", "Kernel", "whybox", "Sooner", "Permutation", "whybox", "Sooner", "TreeSHAP (exact)"]
    print_table(
        f"Milliseconds to reach the error of each shap explainer at the {level} budget", header, lines
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", nargs="+", choices=MODELS, default=MODELS)
    parser.add_argument("--features", nargs="+", type=int, choices=WIDTHS, default=WIDTHS)
    parser.add_argument("--budgets", nargs="+", choices=LEVELS, default=list(LEVELS))
    parser.add_argument("--points", type=int, default=3, help="test rows explained in each case")
    parser.add_argument("--without-oddshap", action="store_true")
    options = parser.parse_args()
    levels = [level for level in LEVELS if level in options.budgets]
    results, races, tree_seconds = {level: {} for level in levels}, {}, {}
    for width in options.features:
        for kind in options.models:
            name, case = f"{kind}, {width}", make_case(kind, width)
            truths, tree_seconds[name] = zip(*map(case.truth, case.points[: options.points]), strict=True)
            # Unmeasured: shap compiles on first use.
            compare(case, truths[:1], "one round", with_oddshap=False)
            for level in levels:
                results[level][name] = compare(case, truths, level, not options.without_oddshap)
            if levels[-1] != "tiny":
                peers = [results[levels[-1]][name][peer] for peer in ["Kernel", "Permutation"]]
                runs = first_to_reach(case, truths, [peer.error for peer in peers])
                races[name] = list(zip(peers, runs, strict=True))
    to_shap, to_oddshap = np.hstack([print_errors(level, results[level]) for level in levels])
    print(
        f"\nAll cases and budgets: {gmean(to_shap):.2f} of shap's error (at worst {to_shap.max():.2f})",
        end="",
    )
    print("." if options.without_oddshap else f", {gmean(to_oddshap):.2f} of OddSHAP's.")
    if races:
        print_times(levels[-1], races, tree_seconds)


if __name__ == "__main__":
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        main()
