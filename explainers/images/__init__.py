"""Images through the same three algorithms as tables: a sampler, a neighbourhood and a game over patches."""

from .adapters import ADAPTERS
from .anchors import ImageAnchor, image_anchor
from .box import ImageBox
from .deletion import Deletion, deletion_curve, random_deletion
from .lime import ImageLime, image_lime
from .segments import Segments
from .shapley import ImageShapley, image_shapley, image_shapley_by_class

__all__ = [
    "ADAPTERS",
    "Deletion",
    "ImageAnchor",
    "ImageBox",
    "ImageLime",
    "ImageShapley",
    "Segments",
    "deletion_curve",
    "image_anchor",
    "image_lime",
    "image_shapley",
    "image_shapley_by_class",
    "random_deletion",
]
