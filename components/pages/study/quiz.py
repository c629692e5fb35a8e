"""Be the user: guess the model's answers unaided, with LIME, and with an anchor."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from dash import html

from ....explainers.anchors import Anchor, find_anchor
from ....explainers.arrays import Ints
from ....explainers.errors import InputError
from ....explainers.lime import LimeExplanation, fit_lime
from ....explainers.study import LIME_FEATURES
from ...figures.anchor_words import rule_sentence
from ...figures.lime_result import lime_bars
from ...query import Param, text_param
from ...subject import Subject
from ...view import View
from ...widgets import action, attributes, bar_list, breakable, card, class_name, note, sentence, term
from .rows import unseen_rows

ROUNDS = ("Unaided", "With LIME", "With an anchor")
PER_ROUND = 5
DONT_KNOW = -1
MOST_FEATURES = 13


@dataclass(frozen=True)
class Guess:
    #: A class's position, or DONT_KNOW.
    answer: int
    milliseconds: int


def _parse(text: str) -> tuple[Guess, ...]:
    try:
        guesses = tuple(
            Guess(*map(int, each.split("_"))) for each in text.split(".")[: len(ROUNDS) * PER_ROUND]
        )
    except (TypeError, ValueError):
        guesses = (Guess(0, -1),)
    if not all(0 <= guess.milliseconds < 10**10 for guess in guesses):
        raise ValueError("must be answers with their times, such as 1_2500.0_1800")
    return guesses


GUESSES = Param("guesses", _parse, "point")
#: The model and seed whose questions the guesses answer.
GUESSED = text_param("guessed", "point")


@dataclass(frozen=True, eq=False)
class Quiz:
    anchor: Anchor
    lime: LimeExplanation
    #: Shape (rounds, questions).
    rows: Ints


@lru_cache(maxsize=16)
def quiz_of(subject: Subject) -> Quiz:
    box, chosen = subject.box, subject.scenario
    anchor = find_anchor(box, subject.frame, seed=subject.seed)
    lime = fit_lime(box, subject.frame, "quartile", seed=subject.seed, max_features=LIME_FEATURES)
    unseen = unseen_rows(chosen, subject.seed)
    rows = np.concatenate([unseen, np.setdiff1d(np.arange(len(chosen.codes)), unseen)])
    rows = rows[rows != subject.row]
    if len(rows) < len(ROUNDS) * PER_ROUND:
        raise InputError(f"Guessing needs more than {len(ROUNDS) * PER_ROUND} rows.")
    # Every round gets the same mix, as far as there are such rows: two under the anchor, and three others.
    inside = rows[anchor.rule.mask(chosen.codes[rows], box.schema)]
    near = inside[: min(2, len(inside) // len(ROUNDS)) * len(ROUNDS)]
    far = rows[~np.isin(rows, near)][: len(ROUNDS) * PER_ROUND - len(near)]
    dealt = np.concatenate([near, far]).reshape(PER_ROUND, len(ROUNDS)).T
    return Quiz(anchor, lime, np.random.default_rng(subject.seed).permuted(dealt, axis=1))


def draw(view: View, subject: Subject) -> None:
    asked = _questions_key(subject)
    guesses = view.query.read(GUESSES, ()) if view.query.read(GUESSED, asked) == asked else ()
    if guesses:
        view.pin(GUESSED, asked)
    restart = action("Start again", {GUESSES.name: None} if guesses else {})
    view.slot("settings", note("The questions are about the point chosen above."), restart)
    view.flush()
    quiz = quiz_of(subject)
    view.slot("results", _scores(subject, quiz, guesses))
    if len(guesses) == quiz.rows.size:
        view.text("hint", "That was the last question.")
        lesson = (
            "An anchor says where it applies, so it lets you say “don't know” at the right times. LIME gives "
            "an answer for every row, and does not say how far from the point it holds. Five questions a "
            "round are only a taste: the simulated user answers thousands."
        )
        view.slot("stage-cover", *_right_answers(subject, quiz, guesses), sentence(lesson), html.Div(restart))
        return
    stage, number = divmod(len(guesses), PER_ROUND)
    view.text(
        "hint", f"Round {stage + 1} of {len(ROUNDS)} · {ROUNDS[stage]} · question {number + 1} of {PER_ROUND}"
    )
    options: dict[int, Any] = {at: class_name(at, label) for at, label in enumerate(subject.box.classes)}
    buttons = [
        html.Button(label, className="button", **attributes(data_guess=str(index)))
        for index, label in (options | {DONT_KNOW: "Don't know"}).items()
    ]
    table = _table(subject, quiz, int(quiz.rows[stage, number]))
    view.slot(
        "stage-cover",
        html.Div([table, html.Div(_aid(view, subject, quiz, stage), className="fields")], className="quiz"),
        html.Div([html.Strong("What does the model say for the new row?"), *buttons], className="guesses"),
    )
    view.tool("quiz", guessed=asked, so_far=[f"{guess.answer}_{guess.milliseconds}" for guess in guesses])


def _questions_key(subject: Subject) -> str:
    return f"{subject.scenario.model_key}.{subject.seed}"


def _table(subject: Subject, quiz: Quiz, row: int) -> html.Div:
    box, target = subject.box, subject.target
    named = [
        *(each.feature for each in quiz.anchor.rule.conditions),
        *quiz.lime.weights.index[quiz.lime.weights != 0],
    ]
    needed = {box.schema.index(name) for name in named}
    others = [index for index in range(len(box.features)) if index not in needed]
    shown = sorted([*needed, *others[: max(0, MOST_FEATURES - len(needed))]])
    lines: list[list[Any]] = [
        [breakable(each.name), each.text(subject.point[at]), each.text(subject.scenario.codes[row, at])]
        for at, each in ((at, box.features[at]) for at in shown)
    ]
    lines.append(["The model says", class_name(target.index, target.label), "?"])
    head = html.Thead(html.Tr([html.Th(name) for name in ("", "This point", "New row")]))
    body = html.Tbody([html.Tr([html.Td(cell) for cell in line]) for line in lines])
    hidden = len(box.features) - len(shown)
    more = [note(f"{hidden} features that neither explanation uses are not shown.")] * bool(hidden)
    return html.Div([html.Table([head, body], className="table"), *more])


def _aid(view: View, subject: Subject, quiz: Quiz, stage: int) -> list[Any]:
    if stage == 0:
        return [sentence("You have only this point and the model's answer for it.")]
    if stage == 2:
        view.text("quiz-rule", [*rule_sentence(quiz.anchor.rule, quiz.anchor.outcome), "."])
        return [html.H2(term("Anchor")), sentence(id="quiz-rule"), note("It says nothing of other rows.")]
    view.bars("quiz-weights", lime_bars(quiz.lime, LIME_FEATURES))
    start = f"Start at {quiz.lime.intercept:.2f}"
    how = f"{start} and add each bar that is true of the new row: that is {subject.target}."
    return [html.H2(term("LIME")), bar_list("quiz-weights"), note(how)]


def _scores(subject: Subject, quiz: Quiz, guesses: tuple[Guess, ...]) -> html.Section:
    lines = []
    for stage, name in enumerate(ROUNDS):
        made = guesses[stage * PER_ROUND : (stage + 1) * PER_ROUND]
        truths = subject.scenario.answers[quiz.rows[stage]]
        right = [
            each.answer == truth
            for each, truth in zip(made, truths, strict=False)
            if each.answer != DONT_KNOW
        ]
        cells = ["–"] * 3
        if len(made) == PER_ROUND:
            seconds = sum(each.milliseconds for each in made) / 1000 / PER_ROUND
            cells = [
                f"{np.mean(right):.0%}" if right else "–",
                f"{len(right) / PER_ROUND:.0%}",
                f"{seconds:.1f} s",
            ]
        lit = "lit" * (stage == len(guesses) // PER_ROUND)
        lines.append(html.Tr([html.Td(cell) for cell in (name, *cells)], className=lit))
    names: list[Any] = [
        "",
        term("Precision", "The share of your answers that agree with the model."),
        term("Coverage", "The share of the questions that you answered."),
        term("Time", "For one question, on average."),
    ]
    table = html.Table(
        [html.Thead(html.Tr([html.Th(name) for name in names])), html.Tbody(lines)], className="table"
    )
    return card("Your scores", table, note("A round is marked when it ends."), id="quiz-scores")


def _right_answers(subject: Subject, quiz: Quiz, guesses: tuple[Guess, ...]) -> list[Any]:
    """Only at the end: knowing the answers to one round would help in the next."""
    classes = subject.box.classes

    def marked(guess: Guess, truth: int) -> html.Td:
        if guess.answer == truth:
            yours = "✓"
        else:
            yours = (
                f"✗ you said {classes[guess.answer]}" if 0 <= guess.answer < len(classes) else "· you passed"
            )
        return html.Td([class_name(truth, classes[truth]), html.Span(f" {yours}", className="note")])

    cells = list(map(marked, guesses, subject.scenario.answers[quiz.rows.ravel()].tolist()))
    lines = [html.Tr([html.Td(number + 1), *cells[number::PER_ROUND]]) for number in range(PER_ROUND)]
    head = html.Thead(html.Tr([html.Th(name) for name in ("", *ROUNDS)]))
    table = html.Table([head, html.Tbody(lines)], className="table", id="quiz-answers")
    return [html.H2("What the model says, and how you did"), table]
