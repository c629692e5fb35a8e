"""The kinds of model on offer, and training one on any table. scikit-learn is imported on first use."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..explainers.arrays import Ints
from ..explainers.errors import InputError, require_choice
from ..explainers.features import Feature
from ..explainers.models import Task
from ..explainers.tables import as_frame
from .encoding import Encoder, Encoding
from .trained import Classifier, Regressor, Trained

#: The key of a preset's own function, which is not trained.
EXACT = "exact"

MOST_CLASSES = 50
#: Training sees at most this many inputs (rows × encoded columns; 160 MB as floats).
MOST_VALUES = 20_000_000
#: A table with more columns than this is given fewer rows, by the root of its width.
NARROW = 12
#: A subsample keeps this many rows of each class, where it has them.
FEWEST_OF_A_CLASS = 5
#: However costly the model, a subsample has this many rows for each class, on average.
ROWS_FOR_A_CLASS = 30


@dataclass(frozen=True)
class ModelKind:
    title: str
    encoding: Encoding
    #: Beyond this it trains on a subsample, so that training takes seconds and predicting stays fast.
    most_rows: int
    regression_title: str | None = None
    #: Whether, past two classes, it fits a model for each.
    fits_each_class: bool = False

    def affordable_rows(self, columns: int, encoded_columns: int, classes: int) -> int:
        rows = min(self.most_rows * min(1, (NARROW / columns) ** 0.5), MOST_VALUES / encoded_columns)
        fits = classes if self.fits_each_class and classes > 2 else 1
        return max(int(rows / fits), ROWS_FOR_A_CLASS * classes)


MODELS = {
    "linear": ModelKind("Logistic regression", "scaled", 100_000, "Linear regression", fits_each_class=True),
    "polynomial": ModelKind(
        "Polynomial logistic", "scaled", 25_000, "Polynomial regression", fits_each_class=True
    ),
    "tree": ModelKind("Decision tree", "ordinal", 100_000),
    "forest": ModelKind("Random forest", "ordinal", 25_000),
    "boosting": ModelKind("Boosted trees", "ordinal", 25_000, fits_each_class=True),
    "svm": ModelKind("Support vector machine", "scaled", 3_500, fits_each_class=True),
    "neighbours": ModelKind("Nearest neighbours", "scaled", 3_500),
    "network": ModelKind("Neural network", "scaled", 100_000),
}


def model_title(key: str, task: Task) -> str:
    require_choice("model", key, [*MODELS, EXACT])
    if key == EXACT:
        return "Exact function"
    kind = MODELS[key]
    return (kind.regression_title or kind.title) if task == "regression" else kind.title


def train(key: str, table: pd.DataFrame, labels: "pd.Series[Any]", task: Task) -> Trained:
    """A model of this kind, fitted to a table of numbers, text, booleans and blanks. Always the same one.

    Rows with a blank label are left out. The result's `note` says when it saw only a subsample.
    """
    require_choice("model", key, MODELS)
    require_choice("task", task, ["classification", "regression"])
    from .estimators import estimator_for

    table, labels = _labelled_rows(table, labels)
    model = Regressor(labels) if task == "regression" else Classifier(_checked_classes(labels))
    targets = model.targets(labels)
    kind = MODELS[key]
    encoder = Encoder(table, targets, kind.encoding)
    classes = targets.astype(np.intp) if task == "classification" else np.zeros(len(table), np.intp)
    most_rows = kind.affordable_rows(table.shape[1], encoder.width, int(classes.max()) + 1)
    if len(table) > most_rows:
        kept = _subsample(classes, most_rows)
        model.note = f"Trained on {len(kept):,} of the {len(table):,} training rows, to stay fast."
        table, targets = table.iloc[kept], targets[kept]
    model.fit(estimator_for(key, task, targets), encoder, table, targets)
    return model


def _labelled_rows(table: pd.DataFrame, labels: "pd.Series[Any]") -> tuple[pd.DataFrame, "pd.Series[Any]"]:
    table = as_frame(table)
    if len(labels) != len(table):
        raise InputError(f"The table has {len(table):,} rows, but there are {len(labels):,} labels.")
    known = labels.notna().to_numpy()
    if known.sum() < 2:
        raise InputError(f"Training needs at least 2 rows with a label; the table has {known.sum()}.")
    return table[known], labels[known]


def _checked_classes(labels: "pd.Series[Any]") -> list[Any]:
    classes = labels.unique().tolist()
    if len(classes) < 2:
        raise InputError(f"Every training row has the label {classes[0]!r}. A classifier needs two classes.")
    if len(classes) > MOST_CLASSES:
        raise InputError(
            f"The target has {len(classes):,} different values, and a classifier takes at most "
            f"{MOST_CLASSES}. Choose another target, or regression if it is a quantity."
        )
    return sorted(classes, key=str if Feature.of("", labels).kind == "category" else None)


def _subsample(classes: Ints, size: int) -> Ints:
    """Rows drawn at random, except that no class is lost."""
    order = np.random.default_rng(0).permutation(len(classes))
    rank_in_class = pd.Series(order).groupby(classes[order]).cumcount().to_numpy()
    return order[np.argsort(rank_in_class >= FEWEST_OF_A_CLASS, kind="stable")[:size]]
