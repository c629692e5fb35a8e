"""Guided lessons: plain text files whose steps are views of the real pages."""
