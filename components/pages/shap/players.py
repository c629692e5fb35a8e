"""Choosing among the players: a coalition of them, or the one to follow."""

from collections.abc import Collection, Iterable, Sequence
from itertools import accumulate
from typing import Any

from dash import html

from ....explainers.shapley import ShapleyValues
from ...figures.shap_result import ranking
from ...query import Param, mapping_param, text_param
from ...story import Text
from ...view import View
from ...widgets import action
from .settings import JOIN
from .terms import explained

COALITION = mapping_param("coalition", "dataset")
PLAYER = text_param("player", "dataset")

MOST_CHIPS = 60
#: Up to this many players keep the order of the columns, so that a chip stays put as the point moves.
MOST_UNRANKED = 5
LONGEST_SET = 34
LETTER_WIDTH = 6.4


def offered(result: ShapleyValues) -> list[str]:
    """The players that get a chip."""
    return list(result.values.index) if len(result.values) <= MOST_UNRANKED else ranking(result)[:MOST_CHIPS]


def read_coalition(view: View, result: ShapleyValues) -> frozenset[str] | None:
    """None until the user has switched something."""
    if COALITION.name not in view.query.values:
        return None
    asked = [name for name, member in view.query.read(COALITION, {}).items() if member]
    return frozenset(_known(view, COALITION, result, asked))


def read_player(view: View, result: ShapleyValues) -> str:
    largest = ranking(result)[0]
    return next(iter(_known(view, PLAYER, result, [view.query.read(PLAYER, largest)])), largest)


def _known(view: View, param: Param[Any], result: ShapleyValues, names: Sequence[str]) -> list[str]:
    # A change of the groups leaves the names of former players in the URL, which is no fault of the link.
    strangers = (name for name in names if name not in result.values and name not in result.point)
    if any(JOIN not in name for name in strangers):
        view.query.reject(param, "names a feature that this dataset does not have")
    return [name for name in names if name in result.values]


def as_param(members: Iterable[str]) -> dict[str, object]:
    return {COALITION.name: dict.fromkeys(sorted(members), 1)}


def set_name(result: ShapleyValues, members: Collection[str]) -> str:
    """Such as "∅", "{age, sex}" or "{5 features}"."""
    listed = ", ".join(name for name in result.values.index if name in members)
    if len(members) > 1 and len(listed) > LONGEST_SET:
        return "all" if len(members) == len(result.values) else f"{{{len(members)} features}}"
    return f"{{{listed}}}" if members else "∅"


def lit(text: str, on: bool) -> Text:
    """Frames can change only text, so shap.css lights whatever holds strong text."""
    return [(text, "strong")] if on else text


def switches(view: View, result: ShapleyValues, sliding: Sequence[str]) -> html.Div:
    """A switch a player, which `switch_texts` names and lights. The marks `sliding` glide on a flip."""
    names = offered(result)
    view.tool("coalition", names=names, sliding=sliding)
    chips = [
        html.Button(html.Span(id=f"switch-{number}"), className="chip switch", role="switch")
        for number in range(len(names))
    ]
    ends = [
        action("None", as_param([]), look="link"),
        action("All", as_param(result.values.index), look="link"),
    ]
    return chip_row(
        explained("Coalition"), *_folded(names, chips, 48, 490), *ends * (len(names) > MOST_UNRANKED)
    )


def switch_texts(result: ShapleyValues, members: Collection[str]) -> dict[str, Text]:
    return {f"switch-{number}": lit(name, name in members) for number, name in enumerate(offered(result))}


def follow_chips(result: ShapleyValues, followed: str, symbols: dict[str, str] | None = None) -> html.Div:
    """Picks one player. `symbols` are the short names that a drawing uses."""
    names, chips = offered(result), []
    for name in names:
        text = name if not symbols or symbols[name] == name else f"{symbols[name]} · {name}"
        chips.append(
            action(html.Strong(text) if name == followed else text, {PLAYER.name: name}, look="chip")
        )
    return chip_row("Follow", *_folded(names, chips, 28, 560))


def chip_row(label: Any, *chips: Any) -> html.Div:
    return html.Div([html.Span(label), *chips], className="chip-row")


def _folded(names: Sequence[str], chips: list[Any], padding: int, room: int) -> list[Any]:
    """As many chips as fit `room` pixels, and a menu of the rest."""
    widths = accumulate(padding + LETTER_WIDTH * len(name) for name in names)
    fitting = max(1, sum(width <= room for width in widths))
    if len(chips) <= max(MOST_UNRANKED, fitting):
        return chips
    summary = html.Summary(f"{len(chips) - fitting} more ▾", className="chip")
    return [*chips[:fitting], html.Details([summary, html.Div(chips[fitting:])], className="more-chips")]
