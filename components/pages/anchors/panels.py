"""The tabs that look at a finished rule: examples inside it, and all the searches side by side."""

from dataclasses import replace
from functools import lru_cache
from typing import Any

from dash import html

from ....explainers.anchors import DISTRIBUTIONS, Anchor, Distribution, Rule, ScoredRule, score_rule
from ....explainers.anchors.score import Example
from ....explainers.formatting import format_number
from ...figures.anchor_box import box_marks
from ...figures.anchor_words import percent
from ...subject import Subject
from ...theme import ACCENT, GOOD, INK, NEGATIVE, POSITIVE
from ...view import View
from ...widgets import action, breakable, card, class_name, note, sentence, term
from .board import Board
from .link import RULE
from .options import SEARCH, SEARCHES, SOURCE, Options, run_search, shared_settings
from .terms import explained

MOST_COLUMNS = 40
#: Each search's short name and colour.
RIVALS = {
    "brute": ("Brute force", INK),
    "greedy": ("Greedy", NEGATIVE),
    "bandit": ("Bandit", POSITIVE),
    "beam": ("Beam", GOOD),
}


@lru_cache(maxsize=16)
def scored(subject: Subject, options: Options, distribution: Distribution, rule: Rule) -> ScoredRule:
    return score_rule(
        subject.box, subject.frame, rule, examples=4, **shared_settings(subject, options, distribution)
    )


def examples_card(board: Board, rule: Rule) -> html.Section:
    subject, score = board.subject, scored(board.subject, board.options, board.distribution, rule)
    schema, classes = subject.box.schema, subject.box.classes
    in_rule = [each.feature for each in rule.conditions]
    names = list(dict.fromkeys([*in_rule, *schema.names]))[:MOST_COLUMNS]

    def text(name: str, value: Any) -> str:
        feature = schema.features[schema.index(name)]
        return (
            str(value) if feature.is_categorical and value is not None else feature.text(feature.code(value))
        )

    def line(example: Example) -> html.Tr:
        answer = example.answer
        said = class_name(classes.index(answer), answer) if classes else score.outcome.number(answer)
        return html.Tr([html.Td(said), *(html.Td(text(name, example.values[name])) for name in names)])

    def group(title: str, examples: tuple[Example, ...]) -> list[html.Tr]:
        heading = html.Th(title if examples else f"{title}: none", colSpan=len(names) + 1)
        return [html.Tr(heading, className="group"), *map(line, examples)]

    own = Example(schema.values(subject.point), subject.target.label if classes else subject.target.value)
    rows = [
        *group("This point", (own,)),
        *group("Inside, and agree", score.agreeing),
        *group("Inside, but disagree", score.disagreeing),
    ]
    head = html.Thead(html.Tr([html.Th(breakable(name)) for name in ["Model says", *names]]))
    misses = score.count.samples - score.count.hits
    return card(
        "Examples inside the rule",
        note(
            f"{misses:,} of {score.count.samples:,} disagree. Samples: {DISTRIBUTIONS[board.distribution]}."
        ),
        html.Div(html.Table([head, html.Tbody(rows)], className="table examples"), className="table-scroll"),
    )


def comparison_card(view: View, board: Board, own: Rule | None, search: str) -> html.Section:
    """Every search counts the same samples here, or their precisions could not be compared."""
    subject, source = board.subject, board.options.pooled
    options = replace(board.options, source=source)
    results = {
        key: run_search(subject, options, key, () if key == "beam" else board.features) for key in SEARCHES
    }
    optimum = run_search(
        subject, replace(options, pick="widest" if options.pick else None), "brute", board.features
    )
    rows = []
    for key, result in results.items():
        name, color = RIVALS[key]
        for part, mark in box_marks(
            board.stage, result.rule, key, color=color, fill=0, dash=True, z=4
        ).items():
            view.mark(part, mark)
        changes = {SEARCH.name: key, SOURCE.name: source, RULE.name: None}
        link = action(name, changes, f"{result.rule:,}. Click to watch this search.", "link")
        is_shown = key == search and own is None and source == board.distribution
        rows.append(_comparison_row([_swatch(color), link], result, optimum, is_shown))
    if own is not None:
        rows.append(
            _comparison_row([_swatch(ACCENT), "Yours"], scored(subject, options, source, own), optimum, True)
        )
    columns: list[Any] = [
        "",
        term("Prec.", "Precision."),
        term("Cov.", "Coverage: the share of the training rows that meet the rule."),
        term("Rows", "How many rows the model was asked about: the cost."),
        explained("Optimum"),
    ]
    table = html.Table(
        [html.Thead(html.Tr([html.Th(each) for each in columns])), html.Tbody(rows)], className="table"
    )
    scope = (
        f" The beam may use any feature, the others only {' and '.join(board.features)}."
        * board.stage.is_slice
    )
    return card(
        "The searches side by side",
        html.Div(table, className="table-scroll comparison"),
        sentence(_summary(results, options.tau)),
        note(
            f"All count the same samples: {DISTRIBUTIONS[source]}.{scope}",
            None if own is not None else html.Span(" Drag the box to add yours.", className="invitation"),
        ),
    )


def _swatch(color: str) -> html.Span:
    return html.Span("■ ", style={"color": color})


def _wins(result: Anchor) -> bool:
    """On the samples that all count. A box that aims at τ itself need not pass a test on fresh ones."""
    return result.reached and result.status not in ("too few", "too narrow")


def _comparison_row(name: list[Any], result: Anchor, optimum: Anchor, is_shown: bool) -> html.Tr:
    gap = 100 * (result.coverage - optimum.coverage)
    distance: Any
    if not _wins(result) and result.precision >= result.settings.threshold:
        distance = term("too few", "It holds too few samples or real rows to win.")
    elif not result.reached:
        distance = term("imprecise", "It misses the precision target, so its coverage does not count.")
    elif not optimum.reached:
        distance = term("none", "There is no optimum: no box with enough samples meets the target.")
    elif gap:
        side = "more" if gap > 0 else "less"
        distance = term(
            format_number(gap, 2, scale=1, signed=True),
            f"It covers {abs(gap):.1f} points {side} than the optimum.",
        )
    else:
        distance = "equal"
    cells = [name, percent(result.precision), percent(result.coverage), f"{result.model_rows:,}", distance]
    return html.Tr([html.Td(cell) for cell in cells], className="lit" * is_shown)


def _summary(results: dict[str, Anchor], tau: float) -> str:
    reached = [key for key, result in results.items() if _wins(result)]
    if not reached:
        return f"No search reaches {percent(tau)} precision here."
    best = max(reached, key=lambda key: results[key].coverage)
    some = "All" if len(reached) == len(results) else f"{len(reached)} of the"
    return (
        f"{some} {len(results)} searches reach{'es' * (len(reached) == 1)} {percent(tau)} precision. "
        f"{SEARCHES[best]} covers the most: {percent(results[best].coverage)} of the rows."
    )
