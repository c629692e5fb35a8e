"""Shapley values beside shap's Kernel and Permutation explainers and shapiq's OddSHAP, on one thread.

Error is ‖estimate − truth‖ / ‖truth‖, as a root mean square over the points explained. whybox is given no
more model rows than any peer took. Times are CPU time, and include building the explainer.
OddSHAP needs shapiq; without it pass --without-oddshap.
"""

import argparse
import time
import tracemalloc
import warnings
from dataclasses import dataclass, replace

import numpy as np
import shap
from bench_shapley_cases import BACKGROUND_ROWS, MODELS, WIDTHS, make_case
from scipy.stats import gmean
from threadpoolctl import threadpool_limits

import whybox

#: Coalitions a peer may evaluate, each against the whole background. The permutation explainer works in
#: rounds of 2M + 1, so from "one round" up the numbers are rounded to those. Kernel's default is 2M + 2,048.
LEVELS = {"tiny": 20, "one round": 0, "medium": 500, "large": 2000}
#: Test rows explained, by width. A wide one costs most, and its many values make its error steadier.
POINTS = {13: 3, 30: 3, 100: 2}
#: Where time is compared: about the defaults of the permutation explainer and of Kernel.
RACED = ("medium", "large")
#: whybox's first budget in a race, in pairs of coalitions for each background row.
FIRST_PAIRS = 6
#: On four background rows, both are past the size of one pass, where the peak is highest.
MEMORY_BUDGETS = (250_000, 1_500_000)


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

    start = time.process_time()
    for seed, (point, truth) in enumerate(zip(case.points, truths, strict=False)):
        values, stderr = explain(counted, case.background, point, effort, seed)
        errors.append(np.linalg.norm(values - truth) / np.linalg.norm(truth))
        covered.append(np.nan if stderr is None else np.mean(np.abs(values - truth) <= 1.96 * stderr))
    seconds = (time.process_time() - start) / len(truths)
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


def first_to_reach(case, truths, error, ladder):
    """whybox's first run to reach this error. `ladder` keeps the runs, whose budgets rise by a quarter."""
    while not any(run.error <= error for run in ladder):
        pairs = int(FIRST_PAIRS * 1.25 ** len(ladder))
        ladder.append(score(ours, case, truths, 1 + BACKGROUND_ROWS * (1 + 2 * pairs)))
    return next(run for run in ladder if run.error <= error)


def enumeration_gaps(case):
    """How far whybox's enumeration, and the benchmark's truth, are from the definition, on ten rows."""
    case, point = replace(case, background=case.background[:10]), case.points[0]
    found = ours(case.predict, case.background, point, 100_000, 0)[0], case.truth(point)[0]
    return np.abs(found - case.by_definition(point)).max(axis=1)


def peak_megabytes(budget):
    rows = np.random.default_rng(0).normal(size=(5, 30))
    tracemalloc.start()
    ours(lambda hybrids: np.tanh(hybrids.sum(axis=1)), rows[1:], rows[0], budget, 0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def print_target(met, target, found):
    print(f"- {'Met' if met else 'MISSED'}: {target} ({found}).")


def print_targets(to_shap, to_oddshap, coverage, sooner, gaps):
    print()
    mean, worst = gmean(to_shap), to_shap.max()
    print_target(mean <= 0.25, "at most 0.25 of the better shap explainer's error", f"{mean:.2f}")
    print_target(worst <= 1, "never worse than shap, at any budget", f"at worst {worst:.2f} of its error")
    if not np.isnan(to_oddshap).any():
        mean, worst = gmean(to_oddshap), to_oddshap.max()
        print_target(mean <= 0.5, "at most 0.5 of OddSHAP's error", f"{mean:.2f}; at worst {worst:.2f}")
    for level, ratios in sooner.items():
        means = gmean(ratios)
        found = f"{means[0]:.1f}× Kernel, {means[1]:.1f}× Permutation; at worst {ratios.min():.1f}×"
        print_target(means.min() >= 5, f"shap's accuracy at the {level} budget at least 5× sooner", found)
    found = f"{coverage.mean():.1%}; {coverage.min():.0%} to {coverage.max():.0%} by case and budget"
    print_target(0.9 <= coverage.mean() <= 0.99, "95% intervals cover the truth 90–99% of the time", found)
    if gaps:
        own, truth = np.max(gaps, axis=0)
        found = f"{own:.0e}; the truth used here is within {truth:.0e}"
        print_target(own <= 1e-9, "enumeration within 1e-9 of the definition", found)
    peaks = {budget: peak_megabytes(budget) for budget in MEMORY_BUDGETS}
    found = ", ".join(f"{peak:.0f} MB at {budget:,} rows" for budget, peak in peaks.items())
    print_target(max(peaks.values()) <= 1.5 * min(peaks.values()), "memory stays bounded", found)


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
    return to_shap, to_oddshap, coverage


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
    return np.array(sooner)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", nargs="+", choices=MODELS, default=MODELS)
    parser.add_argument("--features", nargs="+", type=int, choices=WIDTHS, default=WIDTHS)
    parser.add_argument("--budgets", nargs="+", choices=LEVELS, default=list(LEVELS))
    parser.add_argument("--points", type=int, help="test rows explained in each case; by default 2 or 3")
    parser.add_argument("--without-oddshap", action="store_true")
    options = parser.parse_args()
    levels = [level for level in LEVELS if level in options.budgets]
    results = {level: {} for level in levels}
    races = {level: {} for level in levels if level in RACED}
    tree_seconds, gaps = {}, []
    for width in options.features:
        for kind in options.models:
            name, case = f"{kind}, {width}", make_case(kind, width)
            points = case.points[: options.points or POINTS[width]]
            truths, tree_seconds[name] = zip(*map(case.truth, points), strict=True)
            if width == min(WIDTHS):
                gaps.append(enumeration_gaps(case))
            # Unmeasured: shap compiles on first use.
            compare(case, truths[:1], "one round", with_oddshap=False)
            for level in levels:
                results[level][name] = compare(case, truths, level, not options.without_oddshap)
            ladder = []
            for level in races:
                peers = [results[level][name][peer] for peer in ["Kernel", "Permutation"]]
                races[level][name] = [
                    (peer, first_to_reach(case, truths, peer.error, ladder)) for peer in peers
                ]
    errors = np.hstack([print_errors(level, results[level]) for level in levels])
    sooner = {level: print_times(level, races[level], tree_seconds) for level in races}
    print_targets(*errors, sooner, gaps)


if __name__ == "__main__":
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        main()
