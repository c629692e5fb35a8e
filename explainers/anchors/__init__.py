"""Anchors: rules under which a model keeps its answer. docs/anchors.md is the guide.

The steps of a trace are in `steps` (beam search, and the certificate), `sweep` and `bandit`.
"""

from .cloud import Cloud
from .find import find_anchor
from .find_box import box_cloud, brute_force, sequential_greedy, wall_bandit
from .pools import DISTRIBUTIONS, Distribution, DrawnPool, Pool, default_distribution
from .result import Anchor
from .rule import Condition, Rule
from .score import ScoredRule, label_rows, sample_pool, score_rule

__all__ = [
    "DISTRIBUTIONS",
    "Anchor",
    "Cloud",
    "Condition",
    "Distribution",
    "DrawnPool",
    "Pool",
    "Rule",
    "ScoredRule",
    "box_cloud",
    "brute_force",
    "default_distribution",
    "find_anchor",
    "label_rows",
    "sample_pool",
    "score_rule",
    "sequential_greedy",
    "wall_bandit",
]
