"""LIME: perturb the point, ask the model, weigh by proximity, fit a line."""

from .explanation import LimeExplanation, fit_lime
from .settings import COURSE, LimeSettings

__all__ = ["COURSE", "LimeExplanation", "LimeSettings", "fit_lime"]
