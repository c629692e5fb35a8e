"""Which pages have numbers to export."""

from collections.abc import Callable
from urllib.parse import urlencode

from ...explainers.errors import InputError
from ..lessons.library import LESSON
from ..lessons.place import AT, GUESS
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
    asked = {key: text for key, text in query.values.items() if key not in (LESSON.name, AT.name, GUESS.name)}
    numbers = Numbers(name, f"{path}?{urlencode(asked)}".removesuffix("?"))
    GATHERERS[path](numbers, query)
    if query.problems:
        numbers.about["warning"] = " ".join(query.problems)
    return numbers
