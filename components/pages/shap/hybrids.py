"""Marginalisation as a table of hybrid rows, and how far they land from real data."""

from typing import Any

import numpy as np
from dash import html

from ...figures.shap_histogram import bin_edges, columns, histogram_axes, shares
from ...figures.shap_result import ranking
from ...marks import Label, Line
from ...stage import legend_item
from ...story import Frame, Text
from ...theme import ACCENT, FAINT, WARNING
from ...view import View
from ...widgets import algorithm_card, attributes, breakable, surface
from .players import lit, read_coalition, switches
from .result import Panel, panel_head, result_card
from .settings import Setup, explain
from .terms import explained
from .tour import HISTOGRAM_MARKS, Tour, Visit, percent

MOST_ROWS = 7
MOST_COLUMNS = 5
LONGEST_CELL = 16


def draw(view: View, setup: Setup) -> Panel:
    result = explain(setup)
    chosen = read_coalition(view, result)
    tour = Tour(setup, frozenset(ranking(result)[:1]) if chosen is None else chosen)
    table, distances = _Table(setup, tour), _Distances(view, tour)
    view.story(
        tour.story(
            lambda stop: Frame(
                "", marks=distances.marks(stop), text=table.texts(stop) | distances.texts(stop)
            )
        )
    )
    hint = (
        "Lit cells come from this point, the rest from a background row. The model is asked about each mix."
    )
    cards = [result_card(view, result), tour.histogram_card(view), algorithm_card()]
    return Panel(
        hint,
        switches(view, result, ["hybrids-apart", *HISTOGRAM_MARKS]),
        cards,
        [table.layout(), *distances.layout()],
    )


class _Table:
    """The same background rows at every stop, so that only the cells that join change."""

    def __init__(self, setup: Setup, tour: Tour) -> None:
        self.subject, self.tour = setup.subject, tour
        result, names = tour.result, setup.subject.box.schema.names
        self.player_of = {
            names.index(feature): player
            for player in sorted(ranking(result), key=lambda name: name not in tour.resting.members)
            for feature in result.settings.groups.get(player, [player])
        }
        order = {name: place for place, name in enumerate(ranking(result))}
        kept = sorted(list(self.player_of)[:MOST_COLUMNS], key=lambda index: order[self.player_of[index]])
        self.columns = kept if len(names) > MOST_COLUMNS else sorted(kept)
        drawn = len(tour.resting.drawn)
        self.rows = np.linspace(0, drawn - 1, min(drawn, MOST_ROWS), dtype=np.intp).tolist()

    def layout(self) -> html.Div:
        features, result = self.subject.box.features, self.tour.result
        hidden = len(features) - len(self.columns)
        more = ["…"] * bool(hidden)
        head = [
            html.Th(className="narrow"),
            *(
                html.Th(_tipped(features[index].name), style={"width": width})
                for index, width in self._widths()
            ),
            *[html.Th(_tipped(f"+{hidden}", f"{hidden} more features"), className="tiny")] * bool(hidden),
            html.Th(_tipped("Model", f"The model's answer: {result.quantity}"), className="narrow number"),
            html.Th(explained("Distance"), className="narrow number"),
        ]
        own = [features[index].text(self.subject.point[index]) for index in self.columns]
        point = ["This point", *own, *more, self.tour.digits.plain(result.prediction), ""]
        body = [html.Tr([html.Td(_tipped(text)) for text in point], className="own")]
        for number in range(len(self.rows)):
            cells = [html.Td(id=f"cell-{number}-{index}") for index in self.columns]
            ends = [html.Td(id=f"answer-{number}"), html.Td(id=f"distance-{number}")]
            body.append(html.Tr([html.Td(f"Hybrid {number + 1}"), *cells, *map(html.Td, more), *ends]))
        total = html.Td(id="hybrid-mean", colSpan=len(head) - 2)
        body.append(html.Tr([total, html.Td(id="answer-mean"), html.Td()], className="total"))
        table = html.Table(
            [html.Thead(html.Tr(head)), html.Tbody(body)], className="table", id="hybrid-table"
        )
        return html.Div(table, className="table-scroll")

    def _widths(self) -> list[tuple[int, str]]:
        """Fixed, so that the columns stand still as the cells change, and wider for longer text."""
        lengths = []
        for index in self.columns:
            feature, codes = self.subject.box.features[index], self.tour.visits[0].codes[self.rows, index]
            texts = [feature.name, *map(feature.text, [*codes, self.subject.point[index]])]
            lengths.append(2 + min(max(map(len, texts)), LONGEST_CELL))
        return [
            (index, f"{0.645 * length / sum(lengths):.1%}")
            for index, length in zip(self.columns, lengths, strict=True)
        ]

    def texts(self, stop: Visit) -> dict[str, Text]:
        features, digits = self.subject.box.features, self.tour.digits
        background = self.tour.result.background
        mean = "Average" if np.ptp(background.weights) == 0 else "Weighted average"
        texts: dict[str, Text] = {
            "hybrid-mean": f"{mean} over {background.name}",
            "answer-mean": digits.plain(stop.worth),
        }
        for number, row in enumerate(self.rows):
            for index in self.columns:
                text = features[index].text(stop.codes[row, index])
                texts[f"cell-{number}-{index}"] = lit(text, self.player_of[index] in stop.members)
            texts[f"answer-{number}"] = digits.plain(stop.outputs[stop.drawn[row]])
            distance = f"{stop.remoteness.distances[row]:.2f}"
            texts[f"distance-{number}"] = (
                [(f"far {distance}", WARNING)] if stop.remoteness.far[row] else distance
            )
        return texts


def _tipped(text: str, tip: str = "") -> html.Span:
    """Long text is cut short in its cell, so the tooltip gives it whole."""
    return html.Span(breakable(text), **attributes(data_tip=tip or text))


class _Distances:
    """Each hybrid's distance to the nearest real row, against the same for the real rows."""

    def __init__(self, view: View, tour: Tour) -> None:
        self.weights = tour.result.background.weights
        remote = tour.resting.remoteness
        furthest = max(np.quantile(each.remoteness.distances, 0.98) for each in [*tour.visits, tour.resting])
        self.edges = bin_edges(0, max(float(furthest), 1.5 * remote.limit, 0.01), 48)
        self.real = shares(remote.real, self.edges)
        view.figure(
            "distances",
            histogram_axes(self.edges, "Distance to the nearest real row, in standard deviations"),
        )
        fields = self.marks(tour.resting)
        view.mark("real-apart", Line(**fields["real-apart"], width=0, fill=0.7, color=FAINT), "distances")
        view.mark(
            "hybrids-apart",
            Line(**fields["hybrids-apart"], width=0, fill=0.55, color=ACCENT, z=2),
            "distances",
        )
        view.mark(
            "limit", Line([remote.limit] * 2, [0, 1.35], 1.5, dash=True, color=WARNING, z=3), "distances"
        )
        view.mark("limit-label", Label(remote.limit, 1.25, "far →", 4, color=WARNING, z=3), "distances")

    def layout(self) -> list[Any]:
        legend = [legend_item("■", "real rows", FAINT), legend_item("■", "hybrids", ACCENT)]
        return [
            panel_head("Could these rows exist?", html.Div(legend, className="legend")),
            html.P(id="far-sentence", className="note"),
            surface("distances", label="How far hybrids and real rows are from the nearest real row"),
        ]

    def marks(self, stop: Visit) -> dict[str, dict[str, Any]]:
        hybrid = shares(stop.remoteness.distances, self.edges, self.weights[stop.drawn])
        return {
            "real-apart": columns(self.edges, self.real / self.real.max()),
            "hybrids-apart": columns(self.edges, hybrid / hybrid.max(), gap=0.24),
        }

    def texts(self, stop: Visit) -> dict[str, Text]:
        hybrid, real = np.median(stop.remoteness.distances), np.median(stop.remoteness.real)
        typical = f"A typical hybrid is {hybrid:.2f} from a real row; real rows are {real:.2f} apart. "
        remark = ", where the model can only guess." if stop.far_share > 0.05 else "."
        return {"far-sentence": [typical, (percent(stop.far_share), "strong"), f" land far{remark}"]}
