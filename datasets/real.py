"""Public tables, with readable names. docs/datasets.md credits their authors."""

from collections.abc import Sequence
from importlib.resources import files
from typing import Any

import numpy as np
import pandas as pd

from .dataset import Examples, split

HELD_OUT_SHARE = 0.25


def iris() -> Examples:
    from sklearn.datasets import load_iris

    return _classified(load_iris(as_frame=True).frame, "species", ["Setosa", "Versicolor", "Virginica"])


def wine() -> Examples:
    from sklearn.datasets import load_wine

    rows = load_wine(as_frame=True).frame.rename(columns={"od280/od315_of_diluted_wines": "OD280/OD315"})
    rows.columns = rows.columns.str.replace("_", " ")
    return _classified(rows, "cultivar", ["Cultivar 1", "Cultivar 2", "Cultivar 3"])


def cancer() -> Examples:
    from sklearn.datasets import load_breast_cancer

    return _classified(load_breast_cancer(as_frame=True).frame, "diagnosis", ["Malignant", "Benign"])


def diabetes() -> Examples:
    from sklearn.datasets import load_diabetes

    names = {
        "bmi": "body mass index",
        "bp": "blood pressure",
        "s1": "total cholesterol",
        "s2": "LDL",
        "s3": "HDL",
        "s4": "cholesterol / HDL",
        "s5": "log triglycerides",
        "s6": "blood sugar",
        "target": "progression",
    }
    rows = load_diabetes(as_frame=True, scaled=False).frame.rename(columns=names)
    # The source codes sex as 1 and 2 and does not say which is which.
    rows["sex"] = rows["sex"].map({1: "group 1", 2: "group 2"}).astype("category")
    return split(rows, "progression", HELD_OUT_SHARE)


def penguins() -> Examples:
    return split(_shipped("penguins", "species"), "species", HELD_OUT_SHARE, stratify=True)


def adult() -> Examples:
    rows = _shipped("adult", "income")
    rows["income"] = rows["income"].map({"<=50K": "At most 50K", ">50K": "Over 50K"})
    return split(rows, "income", HELD_OUT_SHARE, stratify=True)


def _classified(rows: Any, target: str, classes: Sequence[str]) -> Examples:
    rows[target] = np.take(classes, rows.pop("target"))
    return split(rows, target, HELD_OUT_SHARE, stratify=True)


def _shipped(name: str, target: str) -> pd.DataFrame:
    with files("whybox").joinpath("datasets", "data", f"{name}.csv.gz").open("rb") as file:
        rows = pd.read_csv(file, compression="gzip")
    # As categories, the rows that an explainer makes up reach the model without any string being hashed.
    text = rows.drop(columns=target).select_dtypes(exclude="number").columns
    return rows.astype(dict.fromkeys(text, "category"))
