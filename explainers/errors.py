"""Errors whose message is written for the user, and can be shown as it is."""

import math
from collections.abc import Collection, Sequence
from contextvars import ContextVar
from numbers import Integral, Real


class WhyboxError(Exception):
    """Something that the user can put right."""


class InputError(WhyboxError, ValueError):
    """A table, row or setting that cannot be used."""


class ModelError(WhyboxError, RuntimeError):
    """The model failed, or gave an answer that cannot be explained."""

    def __init__(self, *args: object) -> None:
        super().__init__(*args)
        if (seen := model_errors.get()) is not None:
            seen.append(self)


#: Where set, it collects each ModelError, caught or not: a failure may pass, so what met it is not cached.
model_errors: ContextVar[list[ModelError] | None] = ContextVar("model_errors", default=None)


def require_choice(name: str, value: object, choices: Collection[object]) -> None:
    if value not in list(choices):
        raise InputError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}.")


def require_number(
    name: str, value: object, low: float = -math.inf, high: float = math.inf, *, whole: bool = False
) -> None:
    """Refuse anything but a finite number from `low` to `high`, both included."""
    number = float(value) if isinstance(value, Integral if whole else Real) else math.nan
    if not (math.isfinite(number) and low <= number <= high):
        span = f"of at least {low:,.10g}" if high == math.inf else f"from {low:,.10g} to {high:,.10g}"
        raise InputError(f"{name} must be a {'whole ' * whole}number {span}, not {value!r}.")


def require_columns(present: Sequence[str], needed: Sequence[str], subject: str) -> None:
    known = set(present)
    if absent := [name for name in needed if name not in known]:
        raise InputError(f"{subject} column{'s' * (len(absent) > 1)} {quoted(absent)}, which the data lacks.")


def quoted(names: Sequence[object], most: int = 8) -> str:
    return ", ".join(map(repr, names[:most])) + (f" and {len(names) - most} more" * (len(names) > most))
