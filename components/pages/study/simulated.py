"""The simulated-user study, run on the chosen dataset and model."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

from dash import html

from ....datasets.scenario import Scenario
from ....explainers.study import LIME_FEATURES, USERS, Estimate, Examiner, Study, Trial
from ... import controls
from ...bars import Bar, Bars, Span
from ...figures.study import USER_COLORS, USER_NAMES, growth_chart
from ...query import text_param
from ...stage import legend_item
from ...story import Text
from ...subject import Subject
from ...view import View
from ...widgets import bar_list, card, note, sentence, surface, term
from .rows import COUNT, count_control, frame_of, split, work_through

PICKING = text_param("picking")
PICKINGS = {"random": "At random", "greedy": "For coverage"}

MOST_SEEN = 10

MEANINGS = {
    "anchor": "Answers only the rows that the rule covers.",
    "naive": f"Answers every row with what LIME's surrogate says. It keeps {LIME_FEATURES} features.",
    "threshold": "Answers only where the surrogate is sure enough to be as precise as the anchors.",
}


@lru_cache(maxsize=4)
def examiner_of(chosen: Scenario, seed: int) -> Examiner:
    return Examiner(chosen.box, frame_of(chosen, split(chosen, seed)[1]))


@lru_cache(maxsize=400)
def trial_of(chosen: Scenario, row: int, seed: int) -> Trial:
    trial = examiner_of(chosen, seed).trial(frame_of(chosen, [row]), seed=seed)
    return replace(trial, anchor=replace(trial.anchor, trace=()))


def draw(view: View, subject: Subject) -> None:
    chosen, seed = subject.scenario, subject.seed
    count, picking = view.query.read(COUNT, 30), view.query.read(PICKING, "random", PICKINGS)
    label = term(
        "Explanations are picked", "At random, or greedily: each in turn the one that covers most anew."
    )
    view.slot("settings", count_control(count), controls.segmented(PICKING, label, picking, PICKINGS))
    view.text("hint", "A simulated user reads explanations of some rows, then predicts the model on others.")
    view.flush()
    tested = len(examiner_of(chosen, seed).answers)

    def show(trials: Sequence[Trial]) -> None:
        study = Study(trials)
        curves = {user: study.growth(user, MOST_SEEN, picking == "greedy", seed) for user in USERS}
        view.slot("stage-cover", *_charts(picking))
        for index, measure in enumerate(("precision", "coverage")):
            view.figure(
                f"{measure}-growth", growth_chart({user: both[index] for user, both in curves.items()})
            )
            view.bars(f"{measure}-bars", _bars(study, measure))
        view.slot("results", *_cards())
        view.text("study-finding", _finding(study))
        view.text("study-size", _size(study, tested))

    work_through(view, split(chosen, seed)[0][:count], lambda row: trial_of(chosen, row, seed), show)


def _charts(picking: str) -> list[Any]:
    keys: list[Any] = [
        legend_item("━", term(USER_NAMES[user], MEANINGS[user]), USER_COLORS[user]) for user in USERS
    ]
    if picking == "random":
        keys.append(html.Span("bands: the middle 80% of 30 random orders"))
    return [
        html.H2("How often the user is right, as they see more explanations"),
        surface("precision-growth", label="Precision against explanations seen"),
        html.H2("How many rows the user answers"),
        surface("coverage-growth", label="Coverage against explanations seen"),
        html.Div(keys, className="legend"),
    ]


def _cards() -> list[Any]:
    precision = term("Precision", "The share of the user's answers that agree with the model.")
    coverage = term("Coverage", "The share of the test rows that the user answers.")
    return [
        card("After one explanation", sentence(id="study-finding")),
        card(precision, bar_list("precision-bars")),
        card(coverage, bar_list("coverage-bars")),
        card("How it was measured", note(id="study-size")),
    ]


def _bars(study: Study, measure: str) -> Bars:
    rows = []
    for user in USERS:
        estimate: Estimate = getattr(study.score(user), measure)
        mean, margin = estimate.mean, estimate.margin
        if math.isnan(mean):
            rows.append(Bar(USER_NAMES[user], value="no answer", state="muted", hint=MEANINGS[user]))
            continue
        text = f"{mean:.1%}" + (f" ± {100 * margin:.1f}" if margin > 0 else "")
        whisker = (mean - margin, mean + margin) if margin > 0 else None
        rows.append(
            Bar(USER_NAMES[user], [Span(0, mean, USER_COLORS[user])], text, whisker, hint=MEANINGS[user])
        )
    return Bars(rows, low=0, high=1)


def _finding(study: Study) -> Text:
    anchor, naive, threshold = map(study.score, USERS)
    always: list[Any] = [
        "Trusting LIME everywhere, the user is right ",
        (f"{naive.precision.mean:.1%}", "strong"),
        " of the time. ",
    ]
    if math.isnan(anchor.precision.mean):
        return [*always, "No anchor covers any test row."]
    matched = (
        f"To be as precise, LIME can answer {threshold.coverage.mean:.1%}."
        if math.isfinite(study.cutoff)
        else "LIME is never as precise, however sure it is."
    )
    return [
        *always,
        "With an anchor they are right ",
        (f"{anchor.precision.mean:.1%}", "strong"),
        f" of the time, on the {anchor.coverage.mean:.1%} of rows that it covers. {matched}",
    ]


def _size(study: Study, tested: int) -> str:
    silent = study.score("anchor").silent
    return (
        f"{len(study.trials)} rows were explained, and each explanation was tried on {tested:,} other rows. "
        "The bars are means with 95% intervals. LIME's threshold is tuned on those test rows, in its favour. "
        + f"Anchors that cover no test row are left out of the precision: {silent} here."
        * bool(silent)
    )
