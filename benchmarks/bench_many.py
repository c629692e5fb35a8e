"""`explain_many` on 200 rows of breast cancer and a 100-tree forest, beside each method's peer.

A peer has no way to many rows but one after another, which is slow, so it is timed on every 25th row
and scaled up. "One row" is its time over whybox's on those same rows, each in a call of its own. Anchors and
LIME (`quartile`) run at both tools' defaults. Shapley values get the budget at which they are as accurate as
shap's KernelExplainer at its default of 2,108 coalitions. Times include starting the workers.
"""

import argparse
import time
from dataclasses import replace

import numpy as np
from anchor.anchor_tabular import AnchorTabularExplainer
from bench_shapley import first_to_reach, kernel, score
from bench_shapley_cases import make_case
from joblib.externals.loky import get_reusable_executor
from lime.lime_tabular import LimeTabularExplainer
from sklearn.datasets import load_breast_cancer
from threadpoolctl import threadpool_limits

import whybox
from whybox.explainers.many import METHODS

ROWS, KERNEL_COALITIONS = 200, 2108


def seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--every", type=int, default=25, help="time the peers on every so many rows")
    every = parser.parse_args().every
    data, case = load_breast_cancer().data.astype(np.float32).astype(float), make_case("forest", 30)
    rows, forest = data[-ROWS:], case.model
    few, box = rows[::every], whybox.BlackBox(forest, data)

    case = replace(case, points=few)
    truths = [case.truth(point)[0] for point in few]
    shap = score(kernel, case, truths, KERNEL_COALITIONS)
    budget = first_to_reach(case, truths, shap.error, []).rows + 2
    anchor = AnchorTabularExplainer([0, 1], box.schema.names, data, {})
    lime = LimeTabularExplainer(data, random_state=0)
    peers = {
        "anchor": seconds(lambda: [anchor.explain_instance(row, forest.predict) for row in few]) / len(few),
        "lime": seconds(lambda: [lime.explain_instance(row, forest.predict_proba) for row in few]) / len(few),
        "shap": shap.seconds,
    }
    options = {
        "anchor": {},
        "lime": {"sampler": "quartile"},
        "shap": {"background": case.background, "budget": budget},
    }

    print(f"| Method | Lead on one row | Peer, {ROWS} rows | whybox, 1 worker | whybox, 2 workers |")
    print("|---" * 5 + "|")
    for method, theirs in peers.items():
        print(f"| {method} |", " | ".join(compare(box, rows, few, method, options[method], theirs)), "|")


def compare(box, rows, few, method, options, theirs):
    METHODS[method](box, few[0], **options)
    alone = seconds(lambda: [METHODS[method](box, row, **options) for row in few]) / len(few)
    cells = [f"{theirs / alone:.1f}×", f"{theirs * ROWS:.0f} s"]
    for workers in (1, 2):
        start = time.perf_counter()
        table = whybox.explain_many(box, rows, method, workers, progress=False, **options)
        ours = time.perf_counter() - start
        assert not table["error"].any()
        cells.append(f"{ours:.1f} s ({theirs * ROWS / ours:.1f}×)")
    get_reusable_executor().shutdown()
    return cells


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
