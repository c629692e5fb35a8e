"""The formulas in a lesson's text and checks. They are parsed and looked up, never run as code."""

import ast
import math
import operator
import re
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any, Self

from ...explainers.errors import InputError
from ...explainers.formatting import format_number
from ..figures.anchor_words import percent

Facts = dict[str, Any]
#: Gives a fact by the name of its view ("" for the step's own) and its own name.
Lookup = Callable[[str, str], Any]

LONGEST_FORMULA = 300
_PLACEHOLDER = re.compile(r"\{\{|\}\}|\{([^{}]*?)(:%)?\}")
_FUNCTIONS: dict[str, Callable[..., Any]] = {"abs": abs, "min": min, "max": max}
_ARITHMETIC: dict[type, Callable[..., float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: lambda above, below: above / below if below else math.nan,
}
_COMPARISONS: dict[type, Callable[..., bool]] = {
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
}


class Shown(float):
    """A number that prints as its page prints it."""

    text: str

    def __new__(cls, value: float, write: Callable[[float], str]) -> Self:
        number = super().__new__(cls, value)
        number.text = write(value)
        return number


def lookup_in(facts_of: Callable[[str], Facts]) -> Lookup:
    """`facts_of` is asked once for each view."""
    known = cache(facts_of)

    def look_up(view: str, name: str) -> Any:
        if name not in known(view):
            whose = f"The view “{view}”" if view else "This view"
            raise InputError(f"{whose} has no fact “{name}”. It has {', '.join(known(view))}.")
        return known(view)[name]

    return look_up


def evaluate(formula: str, lookup: Lookup) -> Any:
    try:
        return _value(parse(formula), lookup)
    except TypeError as error:
        raise InputError(f"“{formula}” uses words where a number is needed.") from error


def holds(formula: str, lookup: Lookup) -> bool:
    value = evaluate(formula, lookup)
    if not isinstance(value, bool):
        raise InputError(f"“{formula}” must be true or false, as “precision >= tau” is.")
    return value


def fill(text: str, lookup: Lookup, escape: Callable[[str], str] = str) -> str:
    """`text` with each {formula} replaced by its value. A doubled brace stands for itself."""

    def replacement(found: re.Match[str]) -> str:
        if found[1] is None:
            return found[0][0]
        return escape(_written(found[1], evaluate(found[1], lookup), as_percent=bool(found[2])))

    return _PLACEHOLDER.sub(replacement, text)


def formulas_in(text: str) -> list[str]:
    formulas, doubled = [], 0
    for found in re.finditer(_PLACEHOLDER.pattern + "|[{}]", text):
        if found[1] is not None:
            formulas.append(found[1])
        elif found[0] == "{":
            rest = " ".join(text[found.start() :].split())
            raise InputError(f"The brace in “{rest[:30]}” is not closed. For a brace itself, write {{{{.")
        # What a doubled brace opened, a single one may close.
        elif found[0] == "}" and doubled <= 0:
            start = " ".join(text[: found.end()].split())
            raise InputError(f"The brace in “{start[-30:]}” closes nothing. For a brace itself, write }}}}.")
        else:
            doubled += 1 if found[0] == "{{" else -1
    return formulas


def parse(formula: str) -> ast.expr:
    if len(formula) > LONGEST_FORMULA:
        raise InputError(f"A formula is longer than {LONGEST_FORMULA} characters.")
    try:
        return ast.parse(" ".join(formula.split()), mode="eval").body
    except (SyntaxError, ValueError) as error:
        raise InputError(f"“{formula}” cannot be read as a formula.") from error


def _value(node: ast.expr, lookup: Lookup) -> Any:
    match node:
        case ast.Constant(value=str() | int() | float() as constant):
            return constant
        case ast.Name(id=name):
            return lookup("", name)
        case ast.Attribute(value=ast.Name(id=view), attr=name):
            return lookup(view, name)
        case ast.Subscript(value=table, slice=key):
            return _entry(ast.unparse(table), _value(table, lookup), _value(key, lookup))
        case ast.UnaryOp(op=ast.USub(), operand=operand):
            return -_number(operand, lookup)
        case ast.UnaryOp(op=ast.Not(), operand=operand):
            return not _value(operand, lookup)
        case ast.BinOp(left=left, op=op, right=right) if type(op) in _ARITHMETIC:
            return _ARITHMETIC[type(op)](_number(left, lookup), _number(right, lookup))
        case ast.BoolOp(op=op, values=parts):
            return (all if isinstance(op, ast.And) else any)(_value(part, lookup) for part in parts)
        case ast.Compare(left=left, ops=ops, comparators=rest) if {*map(type, ops)} <= {*_COMPARISONS}:
            sides = [_value(side, lookup) for side in (left, *rest)]
            return all(_COMPARISONS[type(op)](*sides[at : at + 2]) for at, op in enumerate(ops))
        case ast.Call(func=ast.Name(id=name), args=given, keywords=[]) if name in _FUNCTIONS:
            return _FUNCTIONS[name](*(_number(each, lookup) for each in given))
    raise InputError(
        f"“{ast.unparse(node)}” is not allowed. A formula may hold facts, numbers, quoted words, + - * /, "
        "comparisons, and, or, not, abs, min and max."
    )


def _number(node: ast.expr, lookup: Lookup) -> float:
    value = _value(node, lookup)
    if not isinstance(value, int | float):
        raise TypeError
    return float(value)


def _entry(name: str, table: Any, key: Any) -> Any:
    if not isinstance(table, Mapping):
        raise InputError(f"{name} is a single value, and takes no […].")
    if key not in table:
        raise InputError(f"{name} has no “{key}”. It has {', '.join(list(table)[:16])}.")
    return table[key]


def _written(formula: str, value: Any, as_percent: bool) -> str:
    if isinstance(value, Mapping):
        raise InputError(f"{formula} needs a name, as in {formula}['{next(iter(value), 'name')}'].")
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, str):
        return value
    if as_percent:
        return percent(value)
    if isinstance(value, Shown):
        return value.text
    return format_number(value, 3)
