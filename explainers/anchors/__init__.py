"""Anchors: rules under which a model keeps its answer. docs/anchor-method.md is the guide."""

from .find import find_anchor
from .pools import DISTRIBUTIONS, Distribution, Pool
from .result import Anchor
from .rule import Condition, Rule

__all__ = ["DISTRIBUTIONS", "Anchor", "Condition", "Distribution", "Pool", "Rule", "find_anchor"]
