"""A result outside the dashboard: the pages' own sentences and bars, as a Plotly figure or as HTML."""

import html
import json
import re
import textwrap
from dataclasses import dataclass
from typing import Any

import numpy as np
import plotly.graph_objects as go

from ..explainers.anchors import Anchor
from ..explainers.anchors.verdict import Judged
from ..explainers.lime import LimeExplanation
from ..explainers.result import Explanation
from ..explainers.shapley import ShapleyValues
from .bars import Bar, Bars, Span
from .figures.anchor_words import percent
from .figures.bar_chart import LINE_LETTERS, LINE_PIXELS, bar_chart, heading
from .figures.base import Figure, chart
from .figures.lime_result import lime_bars, lime_sentence
from .figures.shap_result import accuracy_sentence, sentence_pieces, waterfall
from .story import Text
from .theme import ACCENT_SOFT, CARD, FAINT, FONT, INK, NEGATIVE, POSITIVE, variables

WATERFALL_STEPS = 12
MOST_WEIGHTS = 15


@dataclass(frozen=True)
class Summary:
    sentences: list[str]
    bars: Bars


def figure(result: Explanation) -> go.Figure:
    summary = _summary(result)
    drawn = bar_chart(summary.bars, summary.sentences) if summary else _heatmap(result)
    # A notebook's own background may be dark.
    look = {"paper_bgcolor": CARD, "font": {"family": FONT, "size": 12, "color": INK}, "template": "none"}
    return go.Figure(_in_light_colors({**drawn, "layout": {**drawn["layout"], **look}}))


def mime_bundle(result: Explanation) -> dict[str, Any]:
    """A notebook shows the richest of these that it can."""
    # The toolbar stays off: it offers to upload the chart.
    drawn = {**json.loads(figure(result).to_json()), "config": {"displayModeBar": False}}
    bundle = {"text/plain": repr(result), "application/vnd.plotly.v1+json": drawn}
    summary = _summary(result)
    return {**bundle, "text/html": _html(summary)} if summary else bundle


def _summary(result: Explanation) -> Summary | None:
    if isinstance(result, Anchor):
        return Summary([result.claim, result.verdict], _anchor_bars(result))
    if isinstance(result, ShapleyValues):
        cost = f"{accuracy_sentence(result)} · {result.model_rows:,} model rows"
        return Summary([_plain(sentence_pieces(result)), cost], waterfall(result, WATERFALL_STEPS))
    return _lime_summary(result) if isinstance(result, LimeExplanation) else None


def _anchor_bars(anchor: Anchor) -> Bars:
    def bar(label: str, share: float, **look: Any) -> Bar:
        return Bar(label, [Span(0, share, **look)] if share >= 0 else [], percent(share))

    rows = [bar("Precision", anchor.precision)]
    if not anchor.certificate.exact:
        rows.append(bar("Its lower bound", anchor.precision_lower, color=ACCENT_SOFT))
    if anchor.base_rate is not None:
        rows.append(bar("Precision with no rule", anchor.base_rate, color=FAINT))
    return Bars([*rows, bar("Coverage", anchor.coverage)], [anchor.settings.threshold], 0, 1)


def _lime_summary(result: LimeExplanation) -> Summary:
    bars = lime_bars(result, MOST_WEIGHTS)
    left = len(result.weights) - len(bars.rows)
    more = [f"The strongest {len(bars.rows)} of {len(result.weights):,} features are shown."] if left else []
    return Summary([_plain(lime_sentence(result)), *result.caveats, *more], bars)


def _heatmap(result: Any) -> Figure:
    """An image's explanation has a value for each pixel, in place of bars."""
    sentences = (
        [result.claim, result.verdict] if isinstance(result, Judged) else repr(result).splitlines()[:1]
    )
    values, lines = result.heatmap, [line for each in sentences for line in textwrap.wrap(each, LINE_LETTERS)]
    reach = float(np.abs(values).max()) or 1.0
    scale = [[0, NEGATIVE], [0.5, "var(--well)"], [1, POSITIVE]]
    pixels = {"type": "heatmap", "z": values, "zmin": -reach, "zmax": reach, "colorscale": scale}
    x = {"visible": False, "constrain": "domain"}
    y = {"visible": False, "autorange": "reversed", "scaleanchor": "x"}
    top = 26 + LINE_PIXELS * len(lines)
    return chart([pixels], x, y, (top, 100, 12, 12), height=top + 340, title=heading(lines))


def _plain(text: Text) -> str:
    return "".join(piece if isinstance(piece, str) else piece[0] for piece in text)


def _in_light_colors(node: Any, key: str = "") -> Any:
    if isinstance(node, dict):
        return {name: _in_light_colors(value, name) for name, value in node.items()}
    if isinstance(node, list):
        return [_in_light_colors(item, key) for item in node]
    if "color" in key and isinstance(node, str):
        return re.sub(r"var\(--(.+)\)", lambda name: variables()[name[1]], node)
    return node


def _html(summary: Summary) -> str:
    def text(words: str) -> str:
        # A notebook typesets what lies between two dollar signs, unless a tag divides them.
        return html.escape(words).replace("$", "<span>$</span>")

    rows = "".join(
        f'<tr><th style="text-align: left">{text(row.label)}</th><td>{text(row.value)}</td></tr>'
        for row in summary.bars.rows
    )
    return "".join(f"<p>{text(each)}</p>" for each in summary.sentences) + f"<table>{rows}</table>"
