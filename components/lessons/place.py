"""Where a student is in a lesson: the view that the step shows, and what its formulas come to."""

from dataclasses import dataclass
from functools import cached_property
from urllib.parse import quote, urlencode

from ...explainers.errors import InputError
from ..pages.images import subject as image_subject
from ..query import Query, whole_param
from ..subject import DATASET, MODEL, POINT, ROW
from . import formula
from .check import load_lesson
from .facts import facts_of
from .lesson import YOURS, Lesson, Step, Task
from .library import LESSON, lesson_files

AT = whole_param("at", 1, 10**4)
#: The option picked, from 1; 0 asks for the answer without a guess.
GUESS = whole_param("guess", 0, 100)
OWN_PARAMS = (LESSON.name, AT.name, GUESS.name)
SUBJECT_PARAMS = (DATASET, MODEL, POINT, image_subject.MODEL, image_subject.IMAGE, image_subject.INK)


@dataclass(frozen=True)
class Place:
    key: str
    lesson: Lesson
    number: int
    guess: int | None
    #: The page that the student is on, and its query.
    path: str
    query: Query

    @classmethod
    def of(cls, path: str, query: Query) -> "Place":
        files, key = lesson_files(), query.values[LESSON.name]
        if key not in files:
            raise InputError(f"There is no lesson “{key[:40]}” here.")
        lesson = load_lesson(files[key], query)
        number = query.read(AT, 1, range(1, len(lesson.steps) + 1))
        question = lesson.steps[number - 1].question
        guess = query.read(GUESS, -1, range(len(question.options) + 1)) if question else -1
        return cls(key, lesson, number, None if guess < 0 else guess, path, query)

    @property
    def step(self) -> Step:
        return self.lesson.steps[self.number - 1]

    @property
    def is_asking(self) -> bool:
        return self.step.question is not None and self.guess is None

    @property
    def is_veiled(self) -> bool:
        """Whether the view on screen would give the answer away."""
        return self.step.question is not None and self.guess is None and not self.step.question.reveal

    @property
    def view(self) -> str:
        """The address that the lesson asks for now."""
        return _view_at(self.step, self.guess)

    @property
    def is_changed(self) -> bool:
        """Whether the student has left that view."""
        path, query = self._open(self.view)
        differing = {name for name, _ in query.values.items() ^ self.query.values.items()}
        return path != self.path or not differing <= set(OWN_PARAMS)

    def address(self, guess: int | None = None) -> str:
        return step_address(self.key, self.lesson, self.number, guess)

    def fill(self, text: str) -> str:
        return formula.fill(text, self._look_up)

    def holds(self, condition: str) -> bool:
        return formula.holds(condition, self._look_up)

    def solution(self, task: Task) -> str:
        """The address of this step with its task done. Of two values for a param, the later counts."""
        return f"{self.address()}&{formula.fill(task.solution, self._look_up, quote)}"

    def is_on_task(self, task: Task) -> bool:
        """Another model or point is another task, unless choosing it is the task."""
        path, own = self._open(self.view)
        free = set(self.query.at(task.solution).values)
        if free & {ROW.name, POINT.name}:
            free |= {ROW.name, POINT.name}
        fixed = {param.name for param in SUBJECT_PARAMS} - free
        if path != self.path or any(own.values.get(name) != self.query.values.get(name) for name in fixed):
            return False
        # Any change writes the default row into the URL, so its text cannot be compared.
        return path == "/images" or ROW.name in free or self.holds(f"{YOURS}.row == row")

    @cached_property
    def _look_up(self) -> formula.Lookup:
        return formula.lookup_in(self._facts_of)

    def _facts_of(self, view: str) -> formula.Facts:
        if view == YOURS:
            return facts_of(self.path, self.query)
        address = self.lesson.address(view, self.step)
        path, query = self._open(address)
        facts = facts_of(path, query)
        if query.problems:
            raise InputError(f"In {address}: {query.problems[0]}")
        return facts

    def _open(self, address: str) -> tuple[str, Query]:
        path, _, search = address.partition("?")
        return path, self.query.at(search)


def step_address(key: str, lesson: Lesson, number: int, guess: int | None = None) -> str:
    view = _view_at(lesson.steps[number - 1], guess)
    place = {LESSON.name: key, AT.name: number} | ({} if guess is None else {GUESS.name: guess})
    return f"{view}{'&' if '?' in view else '?'}{urlencode(place)}"


def _view_at(step: Step, guess: int | None) -> str:
    return (step.question and guess is not None and step.question.reveal) or step.view
