"""The rows that stand in for an absent feature. Every Shapley value is relative to this choice."""

import hashlib
from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Floats, Ints
from ..blackbox import BlackBox
from ..errors import InputError, quoted, require_number
from ..features import Feature
from ..progress import report
from ..result import INTERNAL
from ..schema import Schema
from .distance import embedded, squared_distances, thinned
from .game import pieces

MOST_CLUSTERS = 500
KMEANS_ROUNDS = 20


@dataclass(frozen=True, eq=False, repr=False)
class Background:
    """Weighted rows with a name. Make one with a class method, for the box that it will be used with."""

    #: A phrase that fits "compared with …", such as "a sample of 100 of the 3,500 rows".
    name: str
    #: Shape (B, features). `box.schema.to_frame(codes)` gives raw values.
    codes: Floats = field(metadata=INTERNAL)
    #: Shape (B,), summing to 1.
    weights: Floats = field(metadata=INTERNAL)
    #: Each row's position in the box's data; None for rows from elsewhere.
    positions: Ints | None = field(metadata=INTERNAL)
    #: B, and how many rows they were drawn from at random. The two are equal unless this is a sample.
    rows: int
    population: int
    #: The schema that the codes are in, and a digest of its box's data. None for codes given with no box.
    schema: Schema | None = field(default=None, metadata=INTERNAL)
    source: bytes | None = field(default=None, metadata=INTERNAL)

    def __repr__(self) -> str:
        return f"Background({self.name})"

    @classmethod
    def of(
        cls, name: str, codes: Floats, positions: Ints | None = None, box: BlackBox | None = None
    ) -> "Background":
        """Rows, in the codes of `box`, that weigh the same."""
        if not len(codes):
            raise InputError("The background has no rows.")
        count, origin = len(codes), (None, None) if box is None else (box.schema, _digest(box))
        return cls(name, codes, np.full(count, 1 / count), positions, count, count, *origin)

    @classmethod
    def all_rows(cls, box: BlackBox) -> "Background":
        count = len(box.reference)
        name = f"all {count:,} rows" if count > 1 else "the only row"
        return cls.of(name, box.reference, np.arange(count), box)

    @classmethod
    def sample(cls, box: BlackBox, rows: int = 100, seed: int = 0) -> "Background":
        """Rows drawn without replacement; all of them if there are no more than that."""
        return cls.all_rows(box).at_most(rows, seed)

    @classmethod
    def one_row(cls, box: BlackBox, position: int) -> "Background":
        require_number("The background row", position, 0, len(box.reference) - 1, whole=True)
        return cls.of(f"row {position}", box.reference[[position]], np.array([position]), box)

    @classmethod
    def one_class(cls, box: BlackBox, label: Hashable, labels: Any = None) -> "Background":
        """The rows whose entry in `labels` is `label`.

        Without `labels`, those that the model predicts as `label`. It is then asked about every row, once for
        each box and outside any explanation's budget.
        """
        if labels is not None:
            if len(labels) != len(box.reference):
                raise InputError(f"There are {len(labels):,} labels for {len(box.reference):,} rows.")
            chosen, relation = pd.Series(labels).isin([label]).to_numpy(), "labelled"
        elif box.task == "regression":
            raise InputError("A regression has no classes to take a background from.")
        elif label not in box.classes:
            raise InputError(f"The model has no class {label!r}. Its classes are {quoted(box.classes)}.")
        else:
            decisions = box.memo("shapley decisions", lambda: box.fork().decisions(box.reference))
            chosen, relation = decisions == box.classes.index(label), "predicted"
        positions = np.flatnonzero(chosen)
        if not len(positions):
            raise InputError(f"No row is {relation} {label!r}, so that class cannot be the background.")
        name = f"the {counted(len(positions))} {relation} {label}"
        return cls.of(name, box.reference[positions], positions, box)

    @classmethod
    def kmeans(cls, box: BlackBox, clusters: int = 10, seed: int = 0) -> "Background":
        """One row for each cluster, weighted by its share of the data; fewer if few rows are distinct.

        Every value occurs in its cluster: the commonest category, or the number nearest the mean.
        """
        require_number("clusters", clusters, 1, MOST_CLUSTERS, whole=True)
        require_number("seed", seed, 0, whole=True)
        centres = _centres(embedded(box, thinned(box.reference)), clusters, np.random.default_rng(seed))
        nearest = np.concatenate(
            [
                squared_distances(embedded(box, box.reference[piece]), centres).argmin(axis=1)
                for piece in pieces(len(box.reference), sum(centres.shape))
            ]
        )
        found, sizes = np.unique(nearest, return_counts=True)
        codes = np.array([list(map(_typical, box.features, box.reference[nearest == at].T)) for at in found])
        name = f"{counted(len(found), 'k-means centre')} of the {counted(len(nearest))}"
        return replace(cls.of(name, codes, box=box), weights=sizes / sizes.sum())

    def to_frame(self) -> pd.DataFrame:
        """The rows in raw units, which any box with these columns can take."""
        if self.schema is None:
            raise InputError("This background was made from codes alone: use box.schema.to_frame(codes).")
        return self.schema.to_frame(self.codes)

    def require_box(self, box: BlackBox) -> None:
        """Codes mean something only beside the data that they were made from."""
        if self.codes.shape[1] != len(box.features) or self.source not in (None, _digest(box)):
            raise InputError(
                f"The background ({self.name}) was made for another box, with other data or columns. "
                "Make one from this box, or give its rows in raw units: background.to_frame()."
            )

    def at_most(self, rows: int, seed: int = 0) -> "Background":
        """This background or, if it has more rows, a sample of it that says so in its name."""
        require_number("The number of background rows", rows, 1, whole=True)
        require_number("seed", seed, 0, whole=True)
        if rows >= self.rows:
            return self
        kept = np.sort(np.random.default_rng(seed).choice(self.rows, rows, replace=False))
        source = self.name.replace("all", "the", 1) if self.name.startswith("all") else self.name
        return replace(
            self,
            name=f"a sample of {rows:,} of {source}",
            codes=self.codes[kept],
            weights=self.weights[kept] / self.weights[kept].sum(),
            positions=None if self.positions is None else self.positions[kept],
            rows=rows,
        )


def counted(count: int, noun: str = "row") -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def _digest(box: BlackBox) -> bytes:
    """The same for a box, its forks, its copies in other processes, and another model on the same data."""

    def compute() -> bytes:
        shape = repr((box.schema.names, len(box.reference))).encode()
        return hashlib.blake2b(shape + thinned(box.reference).tobytes()).digest()

    digest: bytes = box.memo("shapley digest", compute)
    return digest


def _centres(points: Floats, clusters: int, rng: np.random.Generator) -> Floats:
    """Lloyd's rounds from a k-means++ start. SciPy's divides by zero when few rows are distinct."""
    centres: list[Floats] = []
    squares = np.ones(len(points))
    while len(centres) < clusters and squares.any():
        centres.append(points[rng.choice(len(points), p=squares / squares.sum())])
        latest = ((points - centres[-1]) ** 2).sum(axis=1)
        squares = np.minimum(squares, latest) if len(centres) > 1 else latest
    means = np.array(centres)
    for _ in range(KMEANS_ROUNDS):
        report()
        nearest = squared_distances(points, means).argmin(axis=1)
        means = np.array([points[nearest == cluster].mean(axis=0) for cluster in np.unique(nearest)])
    return means


def _typical(feature: Feature, column: Floats) -> float:
    if feature.is_categorical:
        levels, counts = np.unique(column, return_counts=True)
        return float(levels[counts.argmax()])
    present = column[~np.isnan(column)]
    return float(
        present[np.abs(present - present.mean()).argmin()] if 2 * len(present) > len(column) else np.nan
    )
