"""The simulated-user study of the Anchors paper: how well does an explanation predict the model elsewhere?

A simulated user applies the explanation of one row to test rows. Precision is the share of their answers
that agree with the model, and coverage the share of rows that they answer.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from .anchors import Anchor, find_anchor
from .arrays import Bools, Floats, Ints, Row, Table
from .blackbox import BlackBox
from .errors import InputError
from .lime import fit_lime

User = Literal["anchor", "naive", "threshold"]
USERS: tuple[User, ...] = ("anchor", "naive", "threshold")

LIME_FEATURES = 5
LIME_SAMPLES = 2048
#: LIME is fitted once for each class.
MOST_CLASSES = 12
RANDOM_ORDERS = 30


@dataclass(frozen=True, eq=False)
class Trial:
    """One row's explanations, applied to the test rows. Each array has one value for each of those."""

    anchor: Anchor
    covered: Bools
    anchor_right: Bools
    #: The surrogate's score for the class that it favours.
    lime_confidence: Floats
    lime_right: Bools


@dataclass(frozen=True)
class Estimate:
    """A mean, and half the width of its 95% interval. NaN where there are too few values to say."""

    mean: float
    margin: float

    @classmethod
    def of(cls, values: Floats) -> "Estimate":
        from scipy.stats import t

        known = values[~np.isnan(values)]
        if len(known) < 2:
            return cls(float(known[0]) if len(known) else math.nan, math.nan)
        margin = t.ppf(0.975, len(known) - 1) * known.std(ddof=1) / math.sqrt(len(known))
        return cls(float(known.mean()), float(margin))


@dataclass(frozen=True)
class Score:
    """Over explanations, each seen alone."""

    precision: Estimate
    coverage: Estimate
    #: Explanations that answer no test row. They have no precision, and are left out of it.
    silent: int


class Examiner:
    """Holds the test rows, and the model's answers to them."""

    def __init__(self, box: BlackBox, test_rows: Table) -> None:
        self._box, self._rows = box.fork(test_rows), test_rows
        if not 2 <= len(box.classes) <= MOST_CLASSES:
            has = f"has {len(box.classes)} classes" if box.classes else "predicts a number"
            raise InputError(
                f"The study needs a classifier of 2 to {MOST_CLASSES} classes; this model {has}."
            )
        self._codes = self._box.schema.encode(test_rows)
        self.answers = self._box.decisions(self._codes)

    def trial(self, row: Row, threshold: float = 0.95, seed: int = 0) -> Trial:
        box = self._box
        anchor = find_anchor(box, row, threshold, seed)
        # Raw scores are on no common scale, so a threshold on them would mean nothing.
        hard = box.output.unit != "probability"
        fits = [
            fit_lime(
                box, row, "quartile", LIME_SAMPLES, label, seed, max_features=LIME_FEATURES, hard_labels=hard
            )
            for label in box.classes[len(box.classes) == 2 :]
        ]
        scores = np.column_stack([fit.predict(self._rows) for fit in fits])
        if len(fits) == 1:
            scores = np.hstack([1 - scores, scores])
        covered = anchor.rule.mask(self._codes, box.schema)
        agrees = self.answers == anchor.target.index
        return Trial(anchor, covered, agrees, scores.max(axis=1), scores.argmax(axis=1) == self.answers)


class Study:
    """Arrays have shape (explanations, test rows)."""

    def __init__(self, trials: Sequence[Trial]) -> None:
        self.trials = tuple(trials)
        covered = np.array([trial.covered for trial in trials])
        anchor_right = np.array([trial.anchor_right for trial in trials])
        confidence = np.array([trial.lime_confidence for trial in trials])
        lime_right = np.array([trial.lime_right for trial in trials])
        claimed = np.array([[trial.anchor.precision] for trial in trials])
        goal = Estimate.of(_precision(covered, anchor_right)).mean
        #: The least confidence at which LIME is as precise as the anchors; infinite if it never is. It is
        #: tuned on the test rows themselves, which favours LIME.
        self.cutoff = _cutoff(confidence, lime_right, goal)
        #: By user: how sure an explanation is of a row (−∞ for no answer), and whether it is right.
        self._users: dict[User, tuple[Floats, Bools]] = {
            "anchor": (np.where(covered, claimed, -np.inf), anchor_right),
            "naive": (confidence, lime_right),
            "threshold": (np.where(confidence >= self.cutoff, confidence, -np.inf), lime_right),
        }

    def score(self, user: User) -> Score:
        sureness, right = self._users[user]
        answered = sureness > -np.inf
        precision = _precision(answered, right)
        return Score(
            Estimate.of(precision), Estimate.of(answered.mean(axis=1)), int(np.isnan(precision).sum())
        )

    def growth(self, user: User, most: int, greedy: bool, seed: int = 0) -> tuple[Floats, Floats]:
        """Precision and coverage after 1 … `most` explanations, each of shape (orders, explanations seen).

        Where several answer a row, the user follows the surest. Greedy picking makes one order.
        """
        sureness, right = self._users[user]
        most, rng = min(most, len(sureness)), np.random.default_rng(seed)
        if greedy:
            # Naive LIME covers everything with any one, so it is shown those that suit threshold LIME.
            guide = self._users["threshold" if user == "naive" else user][0]
            orders = greedy_cover(guide > -np.inf, most)[None]
        else:
            orders = np.array([rng.permutation(len(sureness))[:most] for _ in range(RANDOM_ORDERS)])
        surest = np.full((len(orders), sureness.shape[1]), -np.inf)
        correct = np.zeros(surest.shape, dtype=bool)
        precision, coverage = np.empty((2, *orders.shape))
        for seen, picks in enumerate(orders.T):
            correct = np.where(sureness[picks] > surest, right[picks], correct)
            surest = np.maximum(surest, sureness[picks])
            precision[:, seen] = _precision(surest > -np.inf, correct)
            coverage[:, seen] = (surest > -np.inf).mean(axis=1)
        return precision, coverage


def greedy_cover(covers: Bools, most: int) -> Ints:
    """Up to `most` of the sets (the rows of `covers`), each in turn the one that adds most."""
    uncovered, picks = np.ones(covers.shape[1], dtype=bool), list[int]()
    for _ in range(min(most, len(covers))):
        gains = (covers & uncovered).sum(axis=1)
        gains[picks] = -1
        picks.append(int(gains.argmax()))
        uncovered &= ~covers[picks[-1]]
    return np.array(picks, dtype=np.intp)


def _precision(answered: Bools, right: Bools) -> Floats:
    with np.errstate(invalid="ignore"):
        return np.asarray((answered & right).sum(axis=1) / answered.sum(axis=1))


def _cutoff(confidence: Floats, right: Bools, goal: float) -> float:
    for cutoff in np.unique(np.quantile(confidence, np.linspace(0, 1, 201), method="lower")):
        if np.nanmean(_precision(confidence >= cutoff, right)) >= goal:
            return float(cutoff)
    return math.inf
