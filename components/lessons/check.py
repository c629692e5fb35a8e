"""Finds an author's slips on loading a lesson, by trying its formulas on made-up facts of the right kinds.

No model is trained or asked, so a slip that only the numbers show is left to the step's card.
"""

import ast
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, quote

from ...datasets.catalog import DATASETS
from ...explainers.errors import InputError
from ..pages.shap.settings import GROUPS
from ..query import SCOPES, Query
from ..subject import DATASET, read_choice
from . import formula
from .facts import fact_names
from .formula import Facts
from .lesson import YOURS, Lesson, Step, blaming
from .library import BUILT_IN, open_lesson

WORDS = {"answer", "rule", "walls", "first", "lime_first", "shap_first"}
TRUTHS = {"certified", "poor_fit", "few_samples", "exact"}
TABLES = {"value", "weight", "phi", "holds", "chance"}
#: Stands for a fact that is a word, such as `first`. Every table has it.
SOME_WORD = "…"
#: A copied link may hold it, and only the browser reads it.
PLAYER_STEP = "step"


def load_lesson(path: Path, query: Query) -> Lesson:
    lesson = open_lesson(path)
    # The tests check those that ship, whose datasets would take a second to load.
    if path.parent != BUILT_IN:
        check_lesson(lesson, query)
    return lesson


def check_lesson(lesson: Lesson, query: Query) -> None:
    for number, step in enumerate(lesson.steps, 1):
        with blaming(f"{lesson.file}, step {number}"):
            _check_step(lesson, step, query)


def _check_step(lesson: Lesson, step: Step, query: Query) -> None:
    def facts_of(view: str) -> Facts:
        if view != YOURS:
            return _made_up(lesson.address(view, step), query)
        # The student may open any tab, and the task may be to choose other features.
        free = query.at(step.task.solution if step.task else "").values
        return _made_up(
            step.view, query, any_tab=True, any_feature=bool({DATASET.name, GROUPS.name} & {*free})
        )

    look_up = formula.lookup_in(facts_of)
    for address in (step.view, *([step.question.reveal] if step.question and step.question.reveal else [])):
        _made_up(address, query)
    for key, text in _texts(step):
        with blaming(f"In “{key}”"):
            formula.fill(text, look_up)
            for each in formula.formulas_in(text):
                _try_every_part(each, look_up)
    for key, condition in _conditions(step):
        with blaming(f"In “{key}”"):
            formula.holds(condition, look_up)
            _try_every_part(condition, look_up)
    if step.task:
        _check_params("The solution", formula.fill(step.task.solution, look_up, quote))


def _texts(step: Step) -> Iterator[tuple[str, str]]:
    yield "text", step.text
    if question := step.question:
        yield from [("ask", question.ask), ("explain", question.explain)]
        yield from (("options", option.text) for option in question.options)
    if task := step.task:
        yield from [("ask", task.ask), ("done", task.done), ("solution", task.solution)]
        yield from (("hint", need.hint) for need in task.needs)


def _conditions(step: Step) -> Iterator[tuple[str, str]]:
    yield from (("claims", claim) for claim in step.claims)
    yield from (("right", option.right) for option in (step.question.options if step.question else ()))
    yield from (("check", need.check) for need in (step.task.needs if step.task else ()))


def _try_every_part(text: str, look_up: formula.Lookup) -> None:
    """`and` and `or` stop at the first part that settles them."""
    for node in ast.walk(formula.parse(text)):
        for part in node.values if isinstance(node, ast.BoolOp) else ():
            formula.evaluate(ast.unparse(part), look_up)


def _check_params(owner: str, search: str) -> None:
    """A query forgives unknown names, but here one is a slip."""
    for name, _ in parse_qsl(search, keep_blank_values=True):
        if name not in SCOPES and name != PLAYER_STEP:
            raise InputError(f"{owner} sets “{name}”, which no page has.")


def _made_up(address: str, query: Query, any_tab: bool = False, any_feature: bool = False) -> Facts:
    path, _, search = address.partition("?")
    _check_params(address, search)
    query, features = query.at(search), []
    if path != "/images":
        dataset = read_choice(query)[0]
        if query.problems:
            raise InputError(f"In {address}: {query.problems[0]}")
        if dataset in DATASETS and GROUPS.name not in query.values and not any_feature:
            features = list(DATASETS[dataset].load().table.columns)
    kinds = (
        dict.fromkeys(WORDS, SOME_WORD)
        | dict.fromkeys(TRUTHS, True)
        | dict.fromkeys(TABLES, _Table(features))
    )
    return {name: kinds.get(name, 1.0) for name in fact_names(path, None if any_tab else query)}


class _Table(dict[str, Any]):
    """With no `names`, it has every name."""

    def __init__(self, names: Sequence[str]) -> None:
        super().__init__(dict.fromkeys(names, True))

    def __contains__(self, name: object) -> bool:
        return not self or name == SOME_WORD or super().__contains__(name)

    def __missing__(self, name: str) -> bool:
        return True
