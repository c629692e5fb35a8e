"""The URL is the state. A `Param` declares one of its values; a `Query` reads them, forgivingly."""

import json
import math
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any, Literal
from urllib.parse import parse_qsl

from .own.visitor import Visitor

#: What a value belongs to: it is dropped from the URL when the dataset, or also the point, changes.
Scope = Literal["session", "dataset", "point"]

#: The scope of every declared param, by name.
SCOPES: dict[str, Scope] = {}


@dataclass(frozen=True)
class Param[T]:
    name: str
    #: Raises ValueError with what the value must be, such as "must be a number from 0 to 1".
    parse: Callable[[str], T]
    scope: Scope = "session"
    #: For a number, the least and the most that it may be. They are ints if it must be whole.
    limits: tuple[float, float] | None = None

    def __post_init__(self) -> None:
        SCOPES[self.name] = self.scope


class Query:
    def __init__(self, search: str, visitor: Visitor | None = None) -> None:
        #: Whose data the URL's keys may name.
        self.visitor = visitor or Visitor()
        # Unknown names, such as a mail client's tracking, must not make a view look new to the cache.
        self.values = {name: text for name, text in parse_qsl(search.removeprefix("?")) if name in SCOPES}
        self.problems: list[str] = []

    def at(self, search: str) -> "Query":
        """Another URL, for the same visitor."""
        return Query(search, self.visitor)

    def read[T](self, param: Param[T], default: T, among: Collection[T] | None = None) -> T:
        """The URL's value, or `default` where it is absent, malformed or not `among` those allowed here."""
        text = self.values.get(param.name)
        if text is None:
            return default
        try:
            value = param.parse(text)
            if among is not None and value not in among:
                raise ValueError(_must_be_among(among))
        except ValueError as error:
            self.reject(param, str(error))
            return default
        return value

    def drop(self, *scopes: Scope) -> None:
        self.values = {name: text for name, text in self.values.items() if SCOPES[name] not in scopes}

    def reject(self, param: Param[Any], reason: str) -> None:
        """`reason` follows "it". Of a JSON object it names the entry, and the others should still count."""
        text, reason = self.values.get(param.name, ""), reason.rstrip(".")
        if text.lstrip().startswith(("{", "[")):
            self.complain(f"The link's {param.name} {reason}. That part of the link was ignored.")
        else:
            shown = text if len(text) <= 40 else text[:40] + "…"
            self.complain(f"The link's {param.name} “{shown}” was ignored: it {reason}.")

    def complain(self, problem: str) -> None:
        if problem not in self.problems:
            self.problems.append(problem)


def text_param(name: str, scope: Scope = "session") -> Param[str]:
    """A choice; give `Query.read` the options as `among`."""
    return Param(name, str, scope)


def number_param(name: str, low: float, high: float, scope: Scope = "session") -> Param[float]:
    return Param(name, lambda text: _bounded(float, text, low, high), scope, (float(low), float(high)))


def whole_param(name: str, low: int, high: int, scope: Scope = "session") -> Param[int]:
    return Param(name, lambda text: int(_bounded(int, text, low, high)), scope, (low, high))


def mapping_param(name: str, scope: Scope) -> Param[dict[str, Any]]:
    """A JSON object. A control with a `key` sets one entry of it."""
    return Param(name, _json_object, scope)


def _bounded(convert: Callable[[str], float], text: str, low: float, high: float) -> float:
    try:
        value = convert(text)
    except ValueError:
        value = math.nan
    if not low <= value <= high:
        raise ValueError(f"must be a {'whole ' * (convert is int)}number from {low:,.12g} to {high:,.12g}")
    return value


def _json_object(text: str) -> dict[str, Any]:
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        value = None
    if not isinstance(value, dict):
        raise ValueError('must be a JSON object, such as {"age": 40}')
    return value


def _must_be_among(options: Collection[Any]) -> str:
    if isinstance(options, range):
        return f"must be from {options.start:,} to {options.stop - 1:,}"
    names = [str(option) for option in options]
    return "must be one of " + ", ".join(names[:16]) + ", …" * (len(names) > 16)
