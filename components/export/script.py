"""Writes Python source. Users' text enters it only through `literal`, never a comment or a name."""

import dataclasses
import inspect
import math
import sys
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from ... import __all__ as public_names

WIDTH = 100


class Code(str):
    """Source text, as opposed to a string value."""


def literal(value: Any) -> str:
    if isinstance(value, Code):
        return value
    if isinstance(value, np.generic):
        return literal(value.item())
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{literal(key)}: {literal(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(literal, value)) + "]"
    if isinstance(value, float) and not math.isfinite(value):
        return f"float('{value}')"
    return repr(value if value is None or isinstance(value, int | float) else str(value))


class Script:
    def __init__(self) -> None:
        self._imports: dict[str, set[str]] = {}
        self._lines: list[str] = []

    def __str__(self) -> str:
        imports = [
            f"from {module} import {', '.join(sorted(names))}" for module, names in self._imports.items()
        ]
        return "\n".join(["import whybox", *sorted(imports), "", *self._lines, ""])

    def add(self, *lines: str) -> None:
        self._lines += lines

    def name(self, thing: Any) -> str:
        """What the script calls a function, class or class method, which it then imports."""
        head = thing.__qualname__.partition(".")[0]
        if head in public_names:
            return f"whybox.{thing.__qualname__}"
        # A package's own name for it outlasts the file that it is in.
        package = thing.__module__.rpartition(".")[0]
        is_offered = head in getattr(sys.modules[package], "__all__", ())
        self._imports.setdefault(package if is_offered else thing.__module__, set()).add(head)
        return str(thing.__qualname__)

    def call(self, function: Callable[..., Any], /, *given: Any, **options: Any) -> Code:
        return Code(f"{self.name(function)}({', '.join(_arguments(function, given, options))})")

    def assign(self, variable: str, function: Callable[..., Any], /, *given: Any, **options: Any) -> None:
        line = f"{variable} = {self.call(function, *given, **options)}"
        if len(line) > WIDTH:
            arguments = "".join(f"    {each},\n" for each in _arguments(function, given, options))
            line = f"{variable} = {self.name(function)}(\n{arguments})"
        self.add(line)


def taken_by(function: Callable[..., Any], settings: Any) -> dict[str, Any]:
    """The fields of a result's settings that are arguments of the function which made it."""
    names = inspect.signature(function).parameters
    return {
        each.name: getattr(settings, each.name) for each in dataclasses.fields(settings) if each.name in names
    }


def _arguments(function: Callable[..., Any], given: tuple[Any, ...], options: dict[str, Any]) -> list[str]:
    """Defaults are left out, but for the seed, which is the first thing that a reader will want to vary."""
    defaults = {name: each.default for name, each in inspect.signature(function).parameters.items()}
    changed = {
        name: value for name, value in options.items() if name == "seed" or value != defaults.get(name)
    }
    return [*map(literal, given), *(f"{name}={literal(value)}" for name, value in changed.items())]
