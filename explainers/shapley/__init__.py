"""Shapley values: `explain` is the way in, and a `Game` is all that the estimators know."""

from .background import Background
from .distance import Remoteness, remoteness
from .explain import ShapleySettings, ShapleyValues, shapley_values, shapley_values_by_class
from .game import Game, members_of
from .hybrids import PROBABILITY_CLIP, HybridGame
from .kernel import kernel_mass, kernel_shapley, log10_kernel, log10_lime_kernel
from .lattice import Edge, along_ordering, exact_values, lattice_edges
from .paired import paired_shapley
from .trace import Checkpoint, Enumerated, Estimate

__all__ = [
    "PROBABILITY_CLIP",
    "Background",
    "Checkpoint",
    "Edge",
    "Enumerated",
    "Estimate",
    "Game",
    "HybridGame",
    "Remoteness",
    "ShapleySettings",
    "ShapleyValues",
    "along_ordering",
    "exact_values",
    "kernel_mass",
    "kernel_shapley",
    "lattice_edges",
    "log10_kernel",
    "log10_lime_kernel",
    "members_of",
    "paired_shapley",
    "remoteness",
    "shapley_values",
    "shapley_values_by_class",
]
