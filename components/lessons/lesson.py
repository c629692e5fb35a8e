"""What a lesson is, and how it is read from a TOML file."""

import tomllib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from ...explainers.errors import InputError
from .formula import formulas_in, parse

#: The pages that a step may show.
PATHS = ("/", "/anchors", "/lime", "/shap", "/images", "/study")
#: In a task's formulas, the view as the student has changed it.
YOURS = "yours"
#: Where its author was when a link was copied. In a lesson they would answer a question, or leave the step.
_AUTHORS_PARAMS = ("lesson", "at", "guess", "present")

_KINDS = {str: "text in quotes", list: "a list", dict: "a table", bool: "true or false"}


@dataclass(frozen=True)
class Option:
    text: str
    #: True when this is a right answer.
    right: str


@dataclass(frozen=True)
class Question:
    ask: str
    options: tuple[Option, ...]
    explain: str
    #: The view that shows the answer. Without one the step's own does, and is veiled until the guess.
    reveal: str


@dataclass(frozen=True)
class Need:
    check: str
    #: Shown while `check` fails.
    hint: str


@dataclass(frozen=True)
class Task:
    ask: str
    needs: tuple[Need, ...]
    done: str
    #: URL params that solve it, for "Show me".
    solution: str


@dataclass(frozen=True)
class Step:
    title: str
    #: A page's path and query.
    view: str
    text: str
    #: How the label of the player's opening frame starts; "first" is the first, and "" the last.
    frame: str
    #: Whether the page's settings stay on screen.
    controls: bool
    #: What the words take for granted about the numbers.
    claims: tuple[str, ...]
    question: Question | None
    task: Task | None


@dataclass(frozen=True)
class Lesson:
    file: str
    title: str
    summary: str
    #: Addresses by name, for steps to show and for formulas to quote.
    views: Mapping[str, str]
    steps: tuple[Step, ...]

    def address(self, view: str, step: Step) -> str:
        """That of the view that a formula names; "" names the step's own."""
        if view and view not in self.views:
            raise InputError(f"There is no view “{view}” under [views].")
        return self.views.get(view, step.view)


@contextmanager
def blaming(place: str) -> Iterator[None]:
    """Put `place` before the message of a fault in a lesson."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from error


def read_lesson(file: str, content: bytes) -> Lesson:
    with blaming(file):
        try:
            top = _Table(tomllib.loads(content.decode("utf-8-sig")), "title summary views step")
        except UnicodeDecodeError as error:
            raise InputError("Save it as UTF-8.") from error
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            raise InputError(f"This is not TOML. {error}.") from error
        title, summary = top.get("title", str), top.get("summary", str, "")
        views = {name: _address(address, {}) for name, address in top.get("views", dict, {}).items()}
        if YOURS in views:
            raise InputError(f"“{YOURS}” is the student's view, and cannot name another.")
        if not (entries := top.get("step", list, [])):
            raise InputError("There is no [[step]].")
    steps = []
    for number, entry in enumerate(entries, 1):
        with blaming(f"{file}, step {number}"):
            steps.append(_step(entry, views))
    return Lesson(file, title, summary, views, tuple(steps))


class _Table:
    def __init__(self, entries: Any, keys: str) -> None:
        if not isinstance(entries, dict):
            raise InputError(f"“{entries}” must be a table, with the keys {', '.join(keys.split())}.")
        if unknown := [key for key in entries if key not in keys.split()]:
            raise InputError(f"“{unknown[0]}” is not one of the keys {', '.join(keys.split())}.")
        self.entries = entries

    def get(self, key: str, kind: type, default: Any = None) -> Any:
        value = self.entries.get(key, default)
        if not isinstance(value, kind):
            raise InputError(f"“{key}” {'is missing' if value is None else f'must be {_KINDS[kind]}'}.")
        return value

    def words(self, key: str, default: str | None = None) -> str:
        text: str = self.get(key, str, default)
        with blaming(f"In “{key}”"):
            for formula in formulas_in(text):
                parse(formula)
        return text.strip()

    def tables(self, key: str, keys: str) -> list["_Table"]:
        if not (entries := self.get(key, list)):
            raise InputError(f"“{key}” is empty.")
        return [_Table(each, keys) for each in entries]


def _step(entry: Any, views: Mapping[str, str]) -> Step:
    table = _Table(entry, "title view text frame controls claims question task")
    if "question" in entry and "task" in entry:
        raise InputError("A step has a question or a task, not both.")
    return Step(
        title=table.get("title", str),
        view=_address(table.get("view", str), views),
        text=table.words("text"),
        frame=table.get("frame", str, ""),
        controls=table.get("controls", bool, False),
        claims=tuple(map(_formula, table.get("claims", list, []))),
        question=_question(entry["question"], views) if "question" in entry else None,
        task=_task(entry["task"]) if "task" in entry else None,
    )


def _question(entry: Any, views: Mapping[str, str]) -> Question:
    table = _Table(entry, "ask options explain reveal")
    options = tuple(
        Option(each.words("text"), _formula(each.entries.get("right", False)))
        for each in table.tables("options", "text right")
    )
    reveal = table.get("reveal", str, "")
    return Question(table.words("ask"), options, table.words("explain"), reveal and _address(reveal, views))


def _task(entry: Any) -> Task:
    table = _Table(entry, "ask needs done solution")
    needs = tuple(
        Need(_formula(each.get("check", str)), each.words("hint"))
        for each in table.tables("needs", "check hint")
    )
    return Task(table.words("ask"), needs, table.words("done"), _own_params(table.words("solution", "")))


def _formula(entry: Any) -> str:
    parse(str(entry))
    return str(entry)


def _address(view: Any, views: Mapping[str, str]) -> str:
    path, _, search = views.get(str(view), str(view)).partition("?")
    if path not in PATHS:
        raise InputError(
            f"The view “{view}” is neither a name under [views] nor an address such as "
            f"“/lime?dataset=iris” on one of {', '.join(PATHS)}."
        )
    return f"{path}?{_own_params(search)}".removesuffix("?")


def _own_params(search: str) -> str:
    return "&".join(pair for pair in search.split("&") if pair.partition("=")[0] not in _AUTHORS_PARAMS)
