"""The numbers of the Study page."""

import pandas as pd

from ...explainers.errors import InputError
from ...explainers.result import plain
from ...explainers.shapley import Background, shapley_values
from ...explainers.study import USERS, Examiner, Study
from ..pages import study as page
from ..pages.study import many_rows, simulated
from ..pages.study.rows import COUNT, split, unseen_rows
from ..query import Query
from ..subject import Subject
from .record import Finding, Numbers
from .script import Code, literal
from .sources import open_scenario


def study(numbers: Numbers, query: Query) -> None:
    subject = open_scenario(numbers, query)
    tab = query.read(page.TAB, "simulated" if subject.box.classes else "rows", page.TABS)
    if tab == "quiz":
        raise InputError("The quiz has no numbers to export.")
    (_simulated if tab == "simulated" else _many_rows)(numbers, query, subject)


def _simulated(numbers: Numbers, query: Query, subject: Subject) -> None:
    chosen, seed, script, count = subject.scenario, subject.seed, numbers.script, query.read(COUNT, 30)
    rows = split(chosen, seed)[0][:count].tolist()
    result = Study([simulated.trial_of(chosen, row, seed) for row in rows])
    scores = {user: result.score(user) for user in USERS}
    script.assign("explained, tested", split, Code("chosen"), seed=seed)
    script.assign("examiner", Examiner, Code("box"), Code("data.iloc[tested]"))
    script.add(f"trials = [examiner.trial(data.iloc[[row]], seed={seed}) for row in explained[:{count}]]")
    script.assign("study", Study, Code("trials"))
    script.add(f"scores = {{user: study.score(user) for user in {literal(USERS)}}}")
    table = pd.json_normalize([plain(each) for each in scores.values()], sep=" ").set_axis(list(USERS))
    numbers.report("scores", Finding("Simulated users", plain(scores), {"rows explained": len(rows)}, table))


def _many_rows(numbers: Numbers, query: Query, subject: Subject) -> None:
    chosen, seed, script, box = subject.scenario, subject.seed, numbers.script, subject.box
    classes = {str(label): label for label in box.classes}
    label = classes[query.read(many_rows.CLASS, list(classes)[-1], classes)] if classes else None
    rows = unseen_rows(chosen, seed)[: query.read(COUNT, 100)].tolist()
    values = {row: many_rows.values_of(chosen, row, label, seed).tolist() for row in rows}
    budget = many_rows.explain_row(chosen, subject.frame, label, seed).settings.budget
    script.assign("rows", unseen_rows, Code("chosen"), seed=seed)
    script.assign("background", Background.sample, Code("box"), many_rows.BACKGROUND_ROWS, seed=seed)
    given = Code("box"), Code("data.iloc[[row]]"), Code("background"), budget
    explain = script.call(shapley_values, *given, target=label, seed=seed)
    script.add(
        "values = {",
        f"    row: {explain}.values.tolist()",
        f"    for row in rows[:{len(rows)}].tolist()",
        "}",
    )
    table = pd.DataFrame(values.values(), [f"row {row}" for row in rows], box.schema.names)
    summary = {"class": label, "rows explained": len(rows)}
    numbers.report("values", Finding("Shapley values of many rows", plain(values), summary, table))
