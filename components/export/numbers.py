"""Which pages have numbers to export."""

from collections.abc import Callable
from urllib.parse import urlencode

from ...explainers.errors import InputError
from ..pages.registry import PAGES
from ..query import Query
from . import methods
from .images import images
from .record import Numbers
from .study import study

GATHERERS: dict[str, Callable[[Numbers, Query], None]] = {
    "/": methods.overview,
    "/anchors": methods.anchors,
    "/lime": methods.lime,
    "/shap": methods.shap,
    "/images": images,
    "/study": study,
}


def gather(path: str, query: Query) -> Numbers:
    if path not in GATHERERS:
        raise InputError("This page has no numbers to export.")
    name = next(page.name for page in PAGES if page.path == path)
    numbers = Numbers(name, f"{path}?{urlencode(query.values)}".removesuffix("?"))
    GATHERERS[path](numbers, query)
    return numbers
