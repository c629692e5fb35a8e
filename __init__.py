"""whybox: see why a model made a prediction."""

from typing import TYPE_CHECKING

from .datasets.reading.table import read_table
from .explainers.anchors import Condition, Rule, find_anchor
from .explainers.blackbox import BlackBox
from .explainers.errors import InputError, ModelError, WhyboxError
from .explainers.images import deletion_curve, random_deletion
from .explainers.lime import fit_lime
from .explainers.many import explain_many
from .explainers.shapley import Background, shapley_values, shapley_values_by_class

if TYPE_CHECKING:
    from .components.show import show

__all__ = [
    "Background",
    "BlackBox",
    "Condition",
    "InputError",
    "ModelError",
    "Rule",
    "WhyboxError",
    "deletion_curve",
    "explain_many",
    "find_anchor",
    "fit_lime",
    "random_deletion",
    "read_table",
    "shapley_values",
    "shapley_values_by_class",
    "show",
]


if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """`show` is imported on first use, so that explaining never loads Dash."""
        if name != "show":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from .components.show import show

        return show
