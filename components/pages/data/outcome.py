"""What a model has to learn, how well it did, and the way on to its explanations."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from dash import html

from ....datasets.scenario import Scenario
from ...bars import Bar, Bars, Span
from ...theme import FAINT, class_color
from ...view import View
from ...widgets import attributes, card, note, stat, stats, term

ONWARD = {"/": "Overview", "/anchors": "Anchors", "/lime": "LIME", "/shap": "SHAP"}
MOST_BARS = 5


def class_bars(counts: Mapping[Any, int]) -> Bars:
    """Rows by class, in the model's order of classes. Of many, the rarest are gathered in one bar."""
    common = sorted(counts, key=lambda label: -counts[label])[: MOST_BARS - (len(counts) > MOST_BARS)]
    rows = [
        Bar(str(label), [Span(0, count, class_color(index))], f"{count:,}")
        for index, (label, count) in enumerate(counts.items())
        if label in common
    ]
    if rest := [count for label, count in counts.items() if label not in common]:
        rows.append(Bar(f"{len(rest):,} others", [Span(0, sum(rest), FAINT)], f"{sum(rest):,}"))
    return Bars(rows, low=0)


def trained_card(view: View, chosen: Scenario) -> html.Section:
    links = [
        html.A(
            name,
            href=f".{path}",
            className="button" + " primary" * (path == "/"),
            **attributes(data_page=path),
        )
        for path, name in ONWARD.items()
    ]
    onward = [
        html.Div("See why it decides as it does", className="label"),
        html.Div(links, className="onward"),
    ]
    return card(
        "The trained model", *_scores(view, chosen), note(chosen.note) if chosen.note else None, *onward
    )


def remarks(sentences: Sequence[str]) -> html.Ul:
    return html.Ul([html.Li(each) for each in sentences], className="remarks")


def _scores(view: View, chosen: Scenario) -> list[Any]:
    if chosen.score is None or chosen.truth is None:
        return [note("Too few rows could be held out to score it.")]
    held_out, truth = chosen.dataset.held_out, chosen.truth
    scores = [stat(html.Span([term("Held-out"), f" {chosen.score_name}"]), "own-score", needs_model=True)]
    if chosen.box.classes:
        commonest = np.bincount(truth[~held_out & (truth >= 0)]).argmax()
        view.text("own-score", f"{chosen.score:.1%}")
        view.text("own-baseline", f"{np.mean(truth[held_out] == commonest):.1%}")
        guess = term("By guessing", "The accuracy of always answering with the commonest class in training.")
        scores.append(stat(guess, "own-baseline"))
        meaning = ""
    else:
        view.text("own-score", f"{chosen.score:.2f}".replace("-", "−"))
        meaning = " 1 is perfect; 0 is no better than the average."
    return [stats(*scores), note(f"On {held_out.sum():,} rows that it never saw.{meaning}")]
