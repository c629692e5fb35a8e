"""A page is a fixed layout and a function that draws its view of a URL."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ..explainers.errors import WhyboxError
from .query import Query
from .view import Pieces, View
from .widgets import notice


@dataclass(frozen=True)
class Page:
    path: str
    name: str
    layout: Callable[[], Any]
    draw: Callable[[View], None]

    def render(self, query: Query, publish: Callable[[Pieces], None] = lambda pieces: None) -> Pieces:
        view = View(query, publish)
        errors = []
        try:
            self.draw(view)
        except WhyboxError as error:
            errors.append(str(error))
        view.slot("problems", *(notice(problem) for problem in [*errors, *query.problems]))
        return view.pieces
