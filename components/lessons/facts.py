"""The numbers of a view, by name. They come from the runs that its page draws, through the same caches."""

import json
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ...explainers.formatting import format_number
from ...explainers.lime import trust
from ..figures.anchor_words import percent
from ..figures.lime_result import answer_text, signed_bars
from ..figures.shap_result import Digits, ranking
from ..pages import anchors
from ..pages.anchors import link as anchor_link
from ..pages.anchors import options as anchor_options
from ..pages.anchors.panels import scored
from ..pages.images import shap as image_shap
from ..pages.images import subject as image_subject
from ..pages.images.layout import TAB as IMAGE_TAB
from ..pages.lime import options as lime_options
from ..pages.lime.runs import run_all
from ..pages.overview.trio import trio_of
from ..pages.shap import kernel as shap_kernel
from ..pages.shap import settings as shap_settings
from ..pages.shap.players import read_coalition
from ..pages.shap.race import race
from ..pages.shap.result import TAB as SHAP_TAB
from ..pages.shap.tour import visit
from ..query import Param, Query
from ..stage import draw_stage
from ..subject import Subject, read_subject
from ..view import View
from .formula import Facts, Shown

_SHARED = "row features training_rows answer value"
_NAMES = {
    "/": f"{_SHARED} rule conditions holds precision coverage weight phi lime_first shap_first",
    "/anchors": f"{_SHARED} rule walls conditions tau precision counted held_out coverage certified lower "
    "fresh_samples confidence floor beam epsilon model_rows",
    "/lime": f"{_SHARED} weight first r2 samples effective width surrogate prediction poor_fit few_samples",
    "/shap": f"{_SHARED} phi first base prediction gap worth far members coalitions background_rows exact "
    "model_rows",
    "/images": "row answer chance",
    "/study": _SHARED,
}
#: By page: the param of its tabs, the values that name the tab with more facts, and those facts.
_TAB_NAMES: dict[str, tuple[Param[Any], set[str | None], str]] = {
    "/lime": (lime_options.TRUST, {"seeds"}, "seeds unsteady"),
    "/shap": (SHAP_TAB, {"kernel"}, "draws textbook_error paired_error"),
    "/images": (IMAGE_TAB, {None, "shap"}, "players coalitions base prediction blank_share model_rows"),
}


def fact_names(path: str, query: Query | None) -> list[str]:
    """What `facts_of` would give, without working it out. With no `query`, those of every tab."""
    names = _NAMES[path].split()
    if path in _TAB_NAMES:
        tab, values, more = _TAB_NAMES[path]
        if query is None or query.values.get(tab.name) in values:
            names += more.split()
    return names


def facts_of(path: str, query: Query) -> Facts:
    if path == "/images":
        return _images(query)
    subject = read_subject(query)
    target, features = subject.target, subject.box.features
    shared = {
        "row": subject.row,
        "features": len(features),
        "training_rows": len(subject.box.reference),
        "answer": format_number(target.value) if target.label is None else str(target.label),
        "value": {
            each.name: each.text(code) if each.is_categorical or math.isnan(code) else Shown(code, each.text)
            for each, code in zip(features, subject.point.tolist(), strict=True)
        },
    }
    return shared | (_BY_PATH[path](query, subject) if path in _BY_PATH else {})


def _share(value: float) -> Shown:
    return Shown(value, percent)


def _anchors(query: Query, subject: Subject) -> Facts:
    search, options = anchor_options.read_search(query, subject), anchor_options.read_options(query, subject)
    stage = draw_stage(View(query), subject, anchors.slice_features(subject, options))
    board = anchors.Board.on(stage, options, options.distribution(search))
    own = anchor_link.read_rule(query, subject)
    if own is None:
        anchor = anchor_options.run_search(
            subject, options, search, () if search == "beam" else board.features
        )
    else:
        anchor = scored(subject, options, board.distribution, own)
    counted, held_out = (pool.count(anchor.rule).precision if pool else math.nan for pool in board.pools)
    return {
        "rule": str(anchor.rule),
        "walls": json.dumps(anchor_link.entries_of(anchor.rule), separators=(",", ":")),
        "conditions": len(anchor.rule.conditions),
        "tau": _share(options.tau),
        "precision": _share(anchor.precision if board.is_forced else counted),
        "counted": _share(counted),
        "held_out": _share(held_out),
        "coverage": _share(anchor.coverage),
        "certified": bool(anchor.certified and anchor.holds),
        "lower": _share(anchor.precision_lower),
        "fresh_samples": int(anchor.certificate.samples),
        "confidence": _share(1 - options.delta),
        "floor": _share(options.floor),
        "beam": options.beam,
        "epsilon": options.epsilon,
        "model_rows": anchor.model_rows,
    }


def _lime(query: Query, subject: Subject) -> Facts:
    runs = run_all(subject, lime_options.read_options(query, subject))
    result = runs.result
    weights = result.surrogate.weights * runs.scale
    names = list(result.weights.index)
    bars = signed_bars(names, weights, np.zeros_like(weights), weights).rows
    facts = {
        "weight": {bar.label: Shown(each, bar.value.format) for bar, each in zip(bars, weights, strict=True)},
        "first": names[np.abs(result.weights.to_numpy()).argmax()],
        "r2": Shown(result.r2, lambda r2: "below 0" if r2 < 0 else f"{r2:.2f}"),
        "samples": result.settings.samples,
        "effective": round(result.effective_samples),
        "width": result.kernel_width,
        "surrogate": Shown(result.surrogate_value, lambda value: answer_text(result, value)),
        "prediction": Shown(result.model_value, lambda value: answer_text(result, value)),
        "poor_fit": bool(result.r2 < trust.POOR_FIT),
        "few_samples": bool(trust.has_few_samples(result.surrogate)),
    }
    if runs.now.others:
        every = np.array([fit.weights * runs.scale for fit in (runs.now.own, *runs.now.others)])
        facts["seeds"] = len(every)
        facts["unsteady"] = int(((every.min(axis=0) < 0) & (every.max(axis=0) > 0)).sum())
    return facts


def _shap(query: Query, subject: Subject) -> Facts:
    unseen = View(query)
    setup = shap_settings.configure(unseen, subject)
    result = shap_settings.explain(setup)
    digits, players = Digits.of(result), len(result.values)
    stop = visit(setup, read_coalition(unseen, result) or frozenset())
    facts = {
        "phi": {name: Shown(value, digits.signed) for name, value in result.values.items()},
        "first": ranking(result)[0],
        "base": Shown(result.base_value, digits.plain),
        "prediction": Shown(result.prediction, digits.plain),
        "gap": Shown(result.prediction - result.base_value, digits.signed),
        "worth": Shown(stop.worth, digits.plain),
        "far": Shown(stop.far_share, "{:.0%}".format),
        "members": len(stop.members),
        "coalitions": _coalitions(players),
        "background_rows": result.background.rows,
        "exact": bool(result.exact),
        "model_rows": result.model_rows,
    }
    if query.values.get(SHAP_TAB.name) == "kernel" and players > 2:
        draws = shap_kernel.read_draws(query, players)
        run = race(setup, draws)
        facts["draws"], write = draws, Digits(Digits.of(run.truth).decimals + 1).plain
        for name, estimate in {"textbook_error": run.textbook, "paired_error": run.paired}.items():
            if estimate.checkpoints:
                facts[name] = Shown(run.error(estimate.checkpoints[-1]), write)
    return facts


def _coalitions(players: int) -> int | str:
    return int(2**players) if players <= 40 else f"a number of {len(str(2**players))} digits"


def _overview(query: Query, subject: Subject) -> Facts:
    trio = trio_of(subject, subject.target.label)
    weights, rule = trio.lime.weights, trio.anchor.rule
    held = {each.feature for each in rule.conditions}
    write_weight, write_phi = (Digits.fitting(*each).signed for each in (weights, trio.shapley.values))
    return {
        "rule": str(rule),
        "conditions": len(held),
        "holds": {name: name in held for name in subject.box.schema.names},
        "precision": _share(trio.anchor.precision),
        "coverage": _share(trio.anchor.coverage),
        "weight": {name: Shown(value, write_weight) for name, value in weights.items()},
        "phi": {name: Shown(value, write_phi) for name, value in trio.shapley.values.items()},
        "lime_first": weights.abs().idxmax(),
        "shap_first": ranking(trio.shapley)[0],
    }


def _images(query: Query) -> Facts:
    subject = image_subject.read_subject(query)
    chances = {subject.name(index): _chance(each) for index, each in enumerate(subject.chances.tolist())}
    facts: Facts = {"row": subject.number, "answer": subject.name(subject.predicted), "chance": chances}
    if query.values.get(IMAGE_TAB.name, "shap") != "shap" or subject.is_blank:
        return facts
    plan = image_shap.read_plan(query, subject)[0]
    results = image_shap.explain(subject, plan, tuple(subject.shown_classes))
    result = results[image_subject.read_class(query, subject, image_subject.CLASS, subject.predicted)]
    rival = results.get(image_subject.read_class(query, subject, image_subject.VERSUS, -1))
    values, base, prediction = result.values.to_numpy(), result.base_value, result.prediction
    if rival is not None and rival is not result:
        values = values - rival.values.to_numpy()
        base, prediction = base - rival.base_value, prediction - rival.prediction
    picture = np.atleast_3d(subject.box.layout.picture(subject.image.ravel())).max(axis=2)
    inked = np.bincount(result.segments.labels.ravel(), (picture > picture.min()).ravel()) > 0
    write = Digits(2).plain
    return facts | {
        "players": len(values),
        "coalitions": _coalitions(len(values)),
        "base": Shown(base, write),
        "prediction": Shown(prediction, write),
        "blank_share": _share(np.abs(values[~inked]).sum() / (np.abs(values).sum() or 1)),
        "model_rows": result.model_rows,
    }


def _chance(value: float) -> Shown:
    return Shown(value, "{:.0%}".format)


_BY_PATH: dict[str, Callable[[Query, Subject], Facts]] = {
    "/": _overview,
    "/anchors": _anchors,
    "/lime": _lime,
    "/shap": _shap,
}
