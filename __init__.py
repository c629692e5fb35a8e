"""whybox: see why a model made a prediction."""

from .explainers.blackbox import BlackBox
from .explainers.errors import InputError, ModelError, WhyboxError
from .explainers.lime import fit_lime

__all__ = ["BlackBox", "InputError", "ModelError", "WhyboxError", "fit_lime"]
