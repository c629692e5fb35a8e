"""whybox: see why a model made a prediction."""

from .datasets.reading.table import read_table
from .explainers.anchors import Condition, Rule, find_anchor
from .explainers.blackbox import BlackBox
from .explainers.errors import InputError, ModelError, WhyboxError
from .explainers.lime import fit_lime
from .explainers.many import explain_many
from .explainers.shapley import Background, shapley_values

__all__ = [
    "Background",
    "BlackBox",
    "Condition",
    "InputError",
    "ModelError",
    "Rule",
    "WhyboxError",
    "explain_many",
    "find_anchor",
    "fit_lime",
    "read_table",
    "shapley_values",
]
