"""Shapley values and anchors of many rows at once."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np
from dash import html

from ....datasets.scenario import Scenario
from ....explainers.anchors import Anchor, find_anchor
from ....explainers.arrays import Floats, Ints
from ....explainers.shapley import Background, ShapleyValues, shapley_values
from ....explainers.study import greedy_cover
from ... import controls
from ...axes import Axis
from ...figures.anchor_words import percent
from ...figures.shap_result import sentence_pieces, waterfall
from ...figures.study import beeswarm, dependence
from ...marks import Dots
from ...query import text_param
from ...subject import ROW, Subject
from ...theme import INK
from ...view import View
from ...widgets import action, bar_list, card, class_name, note, page_link, ramp, sentence, surface, term
from .rows import COUNT, count_control, frame_of, unseen_rows, work_through

FEATURE = text_param("plotted", "dataset")
CLASS = text_param("plotted_class", "dataset")

#: One background for every row, so that their values can be compared, and small enough for a quick page.
BACKGROUND_ROWS, BUDGET = 50, 8_000
MOST_FEATURES, MOST_ANCHORED, MOST_RULES = 8, 30, 4


def explain_row(chosen: Scenario, row: Any, label: Any, seed: int) -> ShapleyValues:
    background = Background.sample(chosen.box, BACKGROUND_ROWS, seed)
    return shapley_values(
        chosen.box, row, background, max(BUDGET, 400 * len(chosen.box.features)), label, seed
    )


@lru_cache(maxsize=800)
def values_of(chosen: Scenario, row: int, label: Any, seed: int) -> Floats:
    return np.asarray(explain_row(chosen, frame_of(chosen, [row]), label, seed).values)


@lru_cache(maxsize=120)
def _anchor(chosen: Scenario, row: int, seed: int) -> Anchor:
    return replace(find_anchor(chosen.box, frame_of(chosen, [row]), seed=seed), trace=())


def draw(view: View, subject: Subject) -> None:
    chosen, seed, box = subject.scenario, subject.seed, subject.box
    count = view.query.read(COUNT, 100)
    classes = {str(label): label for label in box.classes}
    name = view.query.read(CLASS, list(classes)[-1], classes) if classes else ""
    choice = (
        controls.select(CLASS, "Class explained", name, {each: each for each in classes}) if classes else None
    )
    view.slot("settings", count_control(count), choice)
    view.text("hint", "Each dot is one row's Shapley value for one feature. Click a dot to explain that row.")
    view.flush()
    label, rows = classes.get(name), unseen_rows(chosen, seed)[:count]
    own = explain_row(chosen, subject.frame, label, seed)
    view.text("row-sentence", sentence_pieces(own))
    view.bars("row-waterfall", waterfall(own, 5))

    def show_values(values: Sequence[Floats]) -> None:
        _draw_plots(view, subject, rows[: len(values)], np.array(values), own)
        view.slot("results", _row_card(subject))

    def show_rules(anchors: Sequence[Anchor]) -> None:
        view.slot("results", _row_card(subject), _rules_card(chosen, rows, anchors))

    work_through(view, rows, lambda row: values_of(chosen, row, label, seed), show_values)
    work_through(view, rows[:MOST_ANCHORED], lambda row: _anchor(chosen, row, seed), show_rules)


def _draw_plots(view: View, subject: Subject, rows: Ints, values: Floats, own: ShapleyValues) -> None:
    box, codes = subject.box, subject.scenario.codes
    names, link = box.schema.names, (ROW.name, rows)
    order = np.argsort(-np.abs(values).mean(axis=0), kind="stable")
    shown, mine = order[:MOST_FEATURES], np.asarray(own.values)
    ring: dict[str, Any] = {"size": 6.0, "hollow": True, "color": INK, "z": 3}
    features = [box.features[index] for index in shown]
    figure, dots = beeswarm(features, codes[rows][:, shown], values[:, shown], mine[shown], own.quantity)
    view.figure("beeswarm", figure)
    view.mark("swarm", replace(dots, link=(ROW.name, np.tile(rows, len(shown)))), "beeswarm")
    view.mark("swarm-own", Dots(mine[shown], -np.arange(len(shown), dtype=float), **ring), "beeswarm")

    index = names.index(view.query.read(FEATURE, names[order[0]], names))
    across = Axis.of(box.features[index], index, codes[rows, index], subject.point[index])
    view.figure("dependence", dependence(across, np.append(values[:, index], mine[index])))
    group = subject.scenario.answers[rows] if box.classes else None
    dots = Dots(
        across.scatter(codes[rows, index]), values[:, index], 3.4, outline=True, link=link, group=group
    )
    view.mark("depends", dots, "dependence")
    view.mark(
        "depends-own", Dots([across.position(subject.point[index])], [mine[index]], **ring), "dependence"
    )

    key = html.Span(
        ["feature: low", ramp(), "high · grey: a category or blank · ○ this point"], className="note"
    )
    options = {name: name for name in names}
    pick = controls.select(FEATURE, None, names[index], options, size="xs", **controls.named("Feature"))
    said = [class_name(at, label) for at, label in enumerate(box.classes[:5])]
    view.slot(
        "stage-cover",
        html.Div([html.H2("Which features matter"), key], className="method-head"),
        surface("beeswarm", label="Shapley values by feature"),
        html.Div([html.H2("How the effect depends on"), pick, *said], className="slice"),
        surface("dependence", label="Shapley value against the feature's value"),
    )


def _row_card(subject: Subject) -> html.Section:
    title = html.H2(f"Row {subject.row:,}{', moved' * bool(subject.edits)}")
    head = html.Div([title, page_link("/", "All three methods →")], className="method-head")
    return card(None, head, sentence(id="row-sentence"), bar_list("row-waterfall"))


def _rules_card(chosen: Scenario, rows: Ints, anchors: Sequence[Anchor]) -> html.Section:
    title = term(
        "Anchors that cover most", "Certified anchors of these rows, each in turn the one that adds most."
    )
    sound = [(row, anchor) for row, anchor in zip(rows.tolist(), anchors, strict=False) if anchor.certified]
    if not sound:
        return card(title, note("No anchor of these rows could be certified."))
    covers = np.array([anchor.rule.mask(chosen.box.reference, chosen.box.schema) for _, anchor in sound])
    covered, items = np.zeros(covers.shape[1], dtype=bool), []
    for pick in greedy_cover(covers, MOST_RULES).tolist():
        (row, anchor), added = sound[pick], (covers[pick] & ~covered).mean()
        if added:
            covered |= covers[pick]
            said = anchor.target
            answer = str(anchor.outcome) if said.label is None else class_name(said.index, said.label)
            facts = note(f"adds {percent(added)} · precision {percent(anchor.precision)}")
            rule = action(f"If {anchor.rule}", {ROW.name: row}, f"Row {row:,}: if {anchor.rule}", "link rule")
            items.append(html.Div([html.Div([html.Strong(answer), facts], className="method-head"), rule]))
    return card(title, *items, note(f"Together they cover {percent(covered.mean())} of the training rows."))
