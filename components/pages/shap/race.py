"""Textbook KernelSHAP and the default estimator, run side by side on one game with one budget."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ....explainers.progress import report
from ....explainers.shapley import Checkpoint, ShapleyValues
from ....explainers.shapley.kernel import least_coalitions
from .settings import Setup, explain

#: So few that the exact values of 13 features, to hold the estimates against, are affordable.
BACKGROUND_ROWS = 20
TRUTH_BUDGET = 170_000
CHECKPOINTS = 12


@dataclass(frozen=True, eq=False)
class Race:
    textbook: ShapleyValues
    paired: ShapleyValues
    #: Exact where that is affordable; otherwise a far longer run of the default estimator.
    truth: ShapleyValues

    def error(self, step: Checkpoint) -> float:
        """The root mean square distance of an estimate from the truth."""
        return float(np.sqrt(np.mean((step.values[:, 0] - self.truth.values.to_numpy()) ** 2)))

    def laps(self) -> list[tuple[int, int]]:
        """Pairs of checkpoints: each of the textbook's, with the other's latest that cost no more."""
        spent = [step.model_rows for step in self.paired.checkpoints]
        due = [step.model_rows for step in self.textbook.checkpoints]
        latest = np.maximum(np.searchsorted(spent, due, side="right") - 1, 0).tolist()
        return list(enumerate([*latest[:-1], len(spent) - 1]))


@lru_cache(maxsize=16)
def race(setup: Setup, coalitions: int) -> Race:
    """Each estimator may ask about `coalitions` hybrids of each background row, or the fewest it needs."""
    truth = _truth(setup)
    rows, players = truth.background.rows, len(truth.values)
    # One more coalition is the empty one, and up to two rows go to the point itself.
    budget = rows * (max(coalitions, 2 * least_coalitions(players)) + 1) + 2
    textbook, paired = (
        setup.explain(truth.background, budget, estimator=name, checkpoints=CHECKPOINTS, always_sample=True)
        for name in ("kernel", "paired")
    )
    return Race(textbook, paired, truth)


@lru_cache(maxsize=16)
def _truth(setup: Setup) -> ShapleyValues:
    background = explain(setup).background.at_most(BACKGROUND_ROWS, setup.subject.seed)
    report(None, "Finding the values to aim for")
    # Another seed, or this run would share its first coalitions, and so its errors, with the race's.
    return setup.explain(background, TRUTH_BUDGET, seed=setup.subject.seed + 1)


@lru_cache(maxsize=16)
def regression(setup: Setup) -> ShapleyValues:
    """KernelSHAP on every coalition of a small game, against the page's own background."""
    result = explain(setup)
    budget = result.background.rows * 2 ** len(result.values) + 8
    return setup.explain(result.background, budget, estimator="kernel")
