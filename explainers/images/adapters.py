"""What each public function does when its box holds images."""

from collections.abc import Callable
from functools import partial
from inspect import signature
from typing import Any

from ..errors import InputError
from .anchors import image_anchor
from .lime import image_lime
from .shapley import image_shapley, image_shapley_by_class


def _call(name: str, adapter: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
    """The public function's signature is the table's, so a refusal lists what images take."""
    taken = signature(adapter)
    try:
        taken.bind(*arguments, **options)
    except TypeError as error:
        names = ", ".join(list(taken.parameters)[2:])
        raise InputError(f"On images, {name} takes the options {names}: {error}.") from None
    return adapter(*arguments, **options)


ADAPTERS = {
    "find_anchor": partial(_call, "find_anchor", image_anchor),
    "fit_lime": partial(_call, "fit_lime", image_lime),
    "shapley_values": partial(_call, "shapley_values", image_shapley),
    "shapley_values_by_class": partial(_call, "shapley_values_by_class", image_shapley_by_class),
}
