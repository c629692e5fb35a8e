"""What a reader must be told before believing a surrogate's weights."""

import numpy as np

from ..arrays import Floats, Ints
from .neighbourhood import Neighbourhood
from .surrogate import Z95, Surrogate

POOR_FIT = 0.5
MOST_SHRINKAGE = 0.5
FEW_SAMPLES = 30
SAMPLES_PER_WEIGHT = 3


def is_flat(near: Neighbourhood) -> bool:
    return not near.variation


def has_few_samples(surrogate: Surrogate) -> bool:
    return surrogate.effective_samples < max(FEW_SAMPLES, SAMPLES_PER_WEIGHT * len(surrogate.kept))


def is_swamped(surrogate: Surrogate) -> bool:
    return surrogate.shrinkage > MOST_SHRINKAGE


def caveats(near: Neighbourhood, surrogate: Surrogate) -> tuple[str, ...]:
    """A sentence for each reason to doubt the weights, the root cause first."""
    if is_flat(near):
        return ("The model gave every sample the same answer, so no feature has any weight here.",)
    found = []
    if has_few_samples(surrogate):
        found.append(
            f"Too few samples count: the effective sample size is {surrogate.effective_samples:.0f}. "
            "Widen the kernel or draw more samples."
        )
    if is_swamped(surrogate):
        found.append(
            f"The ridge outweighs the samples, and takes about {surrogate.shrinkage:.0%} off the weights. "
            "Widen the kernel or lower the ridge strength."
        )
    if surrogate.r2 < POOR_FIT:
        share = f"only {surrogate.r2:.0%}" if surrogate.r2 >= 0.005 else "none"
        found.append(
            f"Poor fit: the surrogate explains {share} of how the model varies here, "
            "so its weights may mislead."
        )
    return tuple(found)


def ranks(weights: Floats, stderr: Floats) -> Ints:
    """1 is the strongest. A weight whose 95% interval overlaps its group leader's shares its rank."""
    size, margin = np.abs(weights).tolist(), (Z95 * stderr).tolist()
    rank = np.empty(len(size), dtype=np.intp)
    current, floor = 0, np.inf
    for place, feature in enumerate((-np.abs(weights)).argsort(kind="stable").tolist(), start=1):
        if size[feature] + margin[feature] < floor:
            current, floor = place, size[feature] - margin[feature]
        rank[feature] = current
    return rank
