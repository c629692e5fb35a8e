"""Images through the same three algorithms as tables: a sampler, a neighbourhood and a game over patches."""

from .anchors import ImageAnchor, image_anchor
from .box import ImageBox
from .deletion import Deletion, deletion_curve, random_deletion
from .lime import ImageLime, image_lime
from .segments import Segments
from .shapley import ImageShapley, image_shapley, image_shapley_by_class

#: What each public function does when its box holds images.
ADAPTERS = {
    "find_anchor": image_anchor,
    "fit_lime": image_lime,
    "shapley_values": image_shapley,
    "shapley_values_by_class": image_shapley_by_class,
}

__all__ = [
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
