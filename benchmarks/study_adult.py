"""The simulated-user study on Adult, prepared as in the Anchors paper: balanced classes, binned numbers."""

import argparse
import warnings

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier
from threadpoolctl import threadpool_limits

from whybox import BlackBox
from whybox.datasets.catalog import DATASETS
from whybox.explainers.study import Examiner, Study

MODELS = {
    "logistic": LogisticRegression(max_iter=500),
    "boosted trees": HistGradientBoostingClassifier(
        max_iter=400, max_depth=3, early_stopping=False, random_state=0
    ),
    "neural network": MLPClassifier((50, 50), random_state=0),
}
#: The authors' released results: anchor precision, naive LIME precision, anchor and threshold LIME coverage.
PUBLISHED = {
    "logistic": (95.8, 81.0, 10.6, 18.4),
    "boosted trees": (96.2, 81.0, 9.8, 18.5),
    "neural network": (96.5, 77.9, 6.2, 13.5),
}


def binned(column):
    if not pd.api.types.is_numeric_dtype(column):
        return column.astype(object).fillna("unknown").astype("category")
    mostly_zero = (column == 0).mean() > 0.5
    cuts = [0, column[column > 0].median()] if mostly_zero else np.unique(column.quantile([0.25, 0.5, 0.75]))
    return pd.cut(column, [-np.inf, *cuts, np.inf]).cat.rename_categories(str)


def one_hot(table):
    return np.hstack([np.eye(len(column.cat.categories))[column.cat.codes] for _, column in table.items()])


def prepared(seed):
    adult = DATASETS["adult"].load()
    fewest = adult.labels.value_counts().min()
    labels = (
        adult.labels.groupby(adult.labels).sample(fewest, random_state=seed).sample(frac=1, random_state=seed)
    )
    table = pd.DataFrame({name: binned(column) for name, column in adult.table.loc[labels.index].items()})
    tenth = len(table) // 10
    return table[2 * tenth :], labels[2 * tenth :], table[:tenth], table[tenth : 2 * tenth]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=200, help="validation rows to explain")
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    train, labels, validation, test = prepared(given.seed)
    warnings.simplefilter("ignore", ConvergenceWarning)
    print(
        "| Model | Anchor precision | Naive LIME precision | Anchor coverage "
        "| Threshold LIME coverage | Left out |"
    )
    print("|---" * 6 + "|")
    for name, model in MODELS.items():
        model.fit(one_hot(train), labels)
        box = BlackBox(lambda rows, model=model: model.predict_proba(one_hot(rows)), train)
        examiner = Examiner(box, test)
        study = Study([examiner.trial(validation.iloc[[row]], seed=given.seed) for row in range(given.rows)])
        anchor, naive, threshold = map(study.score, ("anchor", "naive", "threshold"))
        ours = [anchor.precision, naive.precision, anchor.coverage, threshold.coverage]
        cells = [
            f"{100 * each.mean:.1f} ± {100 * each.margin:.1f} ({theirs})"
            for each, theirs in zip(ours, PUBLISHED[name], strict=True)
        ]
        print(f"| {name} | {' | '.join(cells)} | {anchor.silent} |", flush=True)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
