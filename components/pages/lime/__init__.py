"""The LIME page."""

from .page import PAGE

__all__ = ["PAGE"]
