"""The numbers of the pages that explain one row of a table, from those pages' own cached results."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import orjson
import pandas as pd

from ...explainers.anchors import (
    Anchor,
    Rule,
    ScoredRule,
    brute_force,
    find_anchor,
    label_rows,
    sample_pool,
    score_rule,
    sequential_greedy,
    wall_bandit,
)
from ...explainers.anchors.steps import Count
from ...explainers.arrays import Floats
from ...explainers.lime import LimeExplanation, fit_lime
from ...explainers.result import plain
from ...explainers.shapley import Background, ShapleyValues, exact_values, shapley_values
from ..pages import anchors as anchors_page
from ..pages import shap as shap_page
from ..pages.anchors import board, link, options, panels
from ..pages.lime import options as lime_options
from ..pages.lime.runs import run_all
from ..pages.overview.trio import trio_of
from ..pages.shap import axioms, kernel, race
from ..pages.shap import settings as shap_settings
from ..pages.shap.result import TAB as SHAP_TAB
from ..query import Query
from ..subject import Subject
from ..view import View
from .record import Finding, Numbers, finding_of
from .script import Code, taken_by
from .sources import open_point

BOX_AND_ROW = (Code("box"), Code("row"))
SEARCHES: dict[str, Callable[..., Anchor]] = {
    "beam": find_anchor,
    "brute": brute_force,
    "greedy": sequential_greedy,
    "bandit": wall_bandit,
    "own": score_rule,
}
LIME_SUMMARY = "intercept r2 surrogate_value model_value kernel_width effective_samples"
SHAPLEY_SUMMARY = "base_value prediction exact"
SHAPLEY_COLUMNS = {"value": "values", "stderr": "stderr", "background stderr": "background_stderr"}


def overview(numbers: Numbers, query: Query) -> None:
    subject = open_point(numbers, query)
    trio = trio_of(subject, subject.target.label)
    _anchor(numbers, "anchor", "Anchor", trio.anchor)
    _lime(numbers, trio.lime)
    _shapley(numbers, trio.shapley, None)


def anchors(numbers: Numbers, query: Query) -> None:
    subject = open_point(numbers, query)
    search, chosen = options.read_search(query, subject), options.read_options(query, subject)
    source = chosen.distribution(search)
    shown = options.run_search(subject, chosen, search, () if search == "beam" else _on_the_axes(query))
    name = "anchor"
    _anchor(numbers, name, "The search's anchor", shown)
    if (own := link.read_rule(query, subject)) is not None:
        name, shown = "your_rule", panels.scored(subject, chosen, source, own)
        _anchor(numbers, name, "Your rule", shown)

    script, reach = numbers.script, {"band": chosen.band, "budget": 10**6 + len(subject.scenario.codes)}
    pool, held_out = board.labelled(subject, "rows" if source == "forced" else source, chosen.band)
    if source == "forced":
        script.assign("pool", sample_pool, *BOX_AND_ROW, "rows", seed=subject.seed, **reach)
        script.add(f"real_rows = pool.count({name}.rule)")
        numbers.report("real_rows", _counted("The rule on real rows", pool.count(shown.rule)))
    if held_out:
        script.assign("pool", label_rows, *BOX_AND_ROW, Code("data[chosen.dataset.held_out]"), **reach)
        script.add(f"held_out = pool.count({name}.rule)")
        numbers.report("held_out", _counted("The rule on held-out rows", held_out.count(shown.rule)))


def lime(numbers: Numbers, query: Query) -> None:
    subject = open_point(numbers, query)
    _lime(numbers, run_all(subject, lime_options.read_options(query, subject)).result)


def shap(numbers: Numbers, query: Query) -> None:
    subject = open_point(numbers, query)
    setup = shap_settings.configure(View(query), subject)
    tab, result = query.read(SHAP_TAB, "marginal", shap_page.TABS), shap_settings.explain(setup)
    if tab == "axioms":
        return _games(numbers, axioms.read_games(View(query)))
    background = _background(numbers, subject, setup.background, setup.detail)
    if tab != "kernel" or (run := kernel.race_shown(query, setup)) is None:
        return _shapley(numbers, result, background)
    call = numbers.script.call(shapley_values, *BOX_AND_ROW, **_shapley_options(result, background))
    numbers.script.add(
        f"background = {call}.background",
        f"background = background.at_most({race.BACKGROUND_ROWS}, seed={subject.seed})",
    )
    shared = Code("background")
    _shapley(numbers, run.truth, shared, "shap", "The values to aim for")
    _shapley(numbers, run.textbook, shared, "textbook", "Textbook KernelSHAP", checkpoints=race.CHECKPOINTS)
    return _shapley(numbers, run.paired, shared, "paired", "Paired sampling", checkpoints=race.CHECKPOINTS)


def _games(numbers: Numbers, games: dict[str, Floats]) -> None:
    numbers.script.add(f"# The worth of the teams {', '.join(axioms.COALITIONS)}.")
    for name, worth in games.items():
        values = exact_values(worth)
        numbers.script.assign(name, exact_values, worth.tolist())
        table = pd.DataFrame({"value": values}, list(axioms.PLAYERS))
        teams = {f"{name}({team})": each for team, each in zip(axioms.COALITIONS, worth, strict=True)}
        numbers.report(name, Finding(f"Shapley values of game {name}", plain(values), teams, table))


def _on_the_axes(query: Query) -> tuple[str, ...]:
    """The features whose walls a box search moves: those of the stage, as the page draws it."""
    view = View(query)
    anchors_page.PAGE.draw(view)
    axes = orjson.loads(view.pieces["tool:point"][1])
    return tuple(axes[each]["name"] for each in "xy" if axes[each]["name"] is not None)


def _anchor(numbers: Numbers, name: str, title: str, anchor: Anchor) -> None:
    function, script = SEARCHES[anchor.search], numbers.script
    settings = taken_by(function, anchor.settings)
    rule = []
    if isinstance(anchor, ScoredRule):
        rule, settings["examples"] = [Code("rule")], max(len(anchor.agreeing), len(anchor.disagreeing))
        script.assign("rule", Rule.from_dict, anchor.rule.to_dict(), Code("box.schema"))
    script.assign(name, function, *BOX_AND_ROW, *rule, **settings, band=anchor.outcome.band, seed=anchor.seed)
    summary = "precision precision_lower certified coverage sample_coverage area"
    conditions = {each.feature: {"condition": str(each), **plain(each)} for each in anchor.rule.conditions}
    table = pd.DataFrame.from_dict(conditions, "index").drop(columns="feature", errors="ignore")
    numbers.report(name, replace(finding_of(title, anchor, summary, repr(anchor)), table=table))


def _counted(title: str, count: Count) -> Finding:
    summary = {"precision": count.precision, "agree": count.hits, "inside": count.samples}
    return Finding(title, plain(count), summary)


def _lime(numbers: Numbers, result: LimeExplanation) -> None:
    settings = taken_by(fit_lime, result.settings)
    numbers.script.assign(
        "lime", fit_lime, *BOX_AND_ROW, **settings, target=result.target.label, seed=result.seed
    )
    columns = {"term": "terms", "weight": "weights", "stderr": "stderr", "per raw unit": "raw_weights"}
    numbers.report("lime", finding_of("LIME", result, LIME_SUMMARY, " ".join(result.caveats), **columns))


def _shapley(
    numbers: Numbers,
    result: ShapleyValues,
    background: Code | None,
    name: str = "shap",
    title: str = "Shapley values",
    **options: int,
) -> None:
    numbers.script.assign(
        name, shapley_values, *BOX_AND_ROW, **_shapley_options(result, background), **options
    )
    words = f"Shares of {result.quantity}, compared with {result.background.name}."
    numbers.report(name, finding_of(title, result, SHAPLEY_SUMMARY, words, **SHAPLEY_COLUMNS))


def _shapley_options(result: ShapleyValues, background: Code | None) -> dict[str, Any]:
    return taken_by(shapley_values, result.settings) | {
        "background": background,
        "target": result.target.label,
        "groups": result.settings.groups or None,
        "seed": result.seed,
    }


def _background(numbers: Numbers, subject: Subject, kind: str, detail: int) -> Code | None:
    script, box = numbers.script, Code("box")
    if kind == "auto":
        return None
    if kind == "row":
        script.assign("background", Background.of, f"row {detail:,}", Code(f"chosen.codes[[{detail}]]"))
    elif kind == "class":
        script.assign("background", Background.one_class, box, subject.box.classes[detail])
    elif kind == "all":
        script.assign("background", Background.all_rows, box)
    else:
        script.assign("background", getattr(Background, kind), box, detail, seed=subject.seed)
    if len(subject.box.reference) > (most := shap_settings.MOST_BACKGROUND_ROWS):
        script.add(f"background = background.at_most({most}, seed={subject.seed})")
    return Code("background")
