"""/anchors: watch a search grow a box around the point, then drag the box yourself."""

from dataclasses import replace
from functools import lru_cache

from dash import html

from ....explainers.anchors import Anchor, Rule, box_cloud
from ... import controls
from ...choices import choose
from ...figures.anchor_box import box_marks, label_place
from ...figures.anchor_charts import trade_off_chart
from ...figures.anchor_words import anchor_claim, percent, verdict
from ...marks import Dots, Label, Line
from ...page import Page
from ...query import text_param
from ...stage import draw_stage
from ...story import Frame, Story, Text
from ...subject import Subject
from ...theme import ACCENT, INK, MUTED
from ...view import View
from ...widgets import action
from ...workbench import workbench
from .board import Board, sample_legend
from .cards import detail_cards, scorecard, search_cards
from .editor import editor_card
from .link import RULE, entries_of, read_rule
from .options import DOTS, SEARCHES, Options, draw_settings, pool_of, read_options, read_search, run_search
from .panels import comparison_card, examples_card, scored
from .tell_bandit import tell_bandit
from .tell_beam import tell_beam
from .tell_sweep import tell_sweep
from .telling import Telling
from .terms import explained

__all__ = ["PAGE", "Board", "slice_features"]

PANEL = text_param("result")

PANELS = {"search": "Search", "detail": "", "rule": "Edit", "examples": "Examples", "compare": "Compare"}
DETAILS = {"beam": "Tree", "bandit": "Rewards"}
POINTS = {"population": "Population", "observed": "Observed", "training": "Training"}
#: The beam has cuts of its own, so the cloud behind its tree need not be as fine as a box search's.
BACKDROP_CUTS = 24


def layout() -> html.Div:
    page = workbench(
        "How far can the box grow before the model changes its mind?",
        "Drag a wall yourself, or press Play and watch the search.",
        "How to search",
    )
    page.className += " anchors"  # type: ignore[attr-defined]
    page["results"].children = [
        html.Section(id="scorecard", className="card"),
        html.Div(id="result-tabs"),
        html.Div(id="result-panel"),
    ]
    return page


def draw(view: View) -> None:
    subject = choose(view)
    search, options = read_search(view.query, subject), read_options(view.query, subject)
    draw_settings(view, subject, options, search)
    view.flush()
    distribution = options.distribution(search)
    has_population = subject.scenario.dataset.population is not None
    dots = view.query.read(DOTS, "observed", POINTS) if has_population else "observed"
    chooser = html.Div(
        [explained("Points shown"), controls.segmented(DOTS, None, dots, POINTS)], id="points-shown"
    )
    legend = [*sample_legend(subject, distribution), *[chooser] * has_population]
    stage = draw_stage(view, subject, slice_features(subject, options), legend=legend)

    board = Board.on(stage, options, distribution)
    found = run_search(subject, options, search, () if search == "beam" else board.features)
    own = read_rule(view.query, subject)
    shown = found if own is None else scored(subject, options, distribution, own)
    panel = _draw_tabs(view, search)
    telling = _telling(board, found, panel)
    board.draw(view, shown.rule, dots)
    view.base(RULE, entries_of(shown.rule))
    view.slot("scorecard", *scorecard(board, found))
    for element_id, text in (telling.text | _readings(board, shown)).items():
        view.text(element_id, text)
    _draw_found(view, board, found, own)
    _draw_panel(view, board, telling, shown, search, panel)
    last_line = "Report the exact count" if found.certificate.exact else "Test it on fresh samples"
    view.story(Story([*telling.pseudocode, last_line], [*telling.frames, *_ending(board, found, own, panel)]))


def slice_features(subject: Subject, options: Options) -> list[str]:
    """A slice shows what the beam search picks, whichever search runs; numbers first, as they make a box."""
    if len(subject.point) <= 2:
        return []
    names = [each.feature for each in run_search(subject, options, "beam").rule.conditions]
    return sorted(names, key=lambda name: subject.box.features[subject.box.schema.index(name)].is_categorical)


@lru_cache(maxsize=8)
def _telling(board: Board, found: Anchor, panel: str) -> Telling:
    if found.search in ("brute", "greedy"):
        return tell_sweep(board, found)
    telling = (tell_beam if found.search == "beam" else tell_bandit)(board, found, panel)
    if panel == "search" and (found.search == "bandit" or not (board.stage.is_slice or board.is_forced)):
        # Every box there is, behind those that the search met.
        subject, cuts = board.subject, board.options.cuts
        cuts = BACKDROP_CUTS if found.search == "beam" and not board.stage.is_line else cuts
        pool = pool_of(subject, board.distribution, board.options.band)
        cloud = box_cloud(subject.box, subject.frame, pool, board.features, cuts)
        picks = telling.picks
        telling.add_cloud(cloud, alpha=0.5 if found.search == "beam" else 1)
        telling.picks = picks | telling.picks
    return telling


def _readings(board: Board, anchor: Anchor) -> dict[str, Text]:
    judged: dict[str, Text] = {"rule-text": anchor_claim(anchor), "verdict": verdict(anchor)}
    return board.readings(anchor.rule, anchor.precision, anchor.area) | judged


def _ending(board: Board, found: Anchor, own: Rule | None, panel: str) -> list[Frame]:
    """The last frame is the view itself: the search's result, or the user's rule after it."""
    ending = found.verdict
    if found.holds and found.rule.conditions:
        ending = (
            f"{SEARCHES[found.search]} ends with this rule, after asking the model about "
            f"{found.model_rows:,} rows."
        )
    if own is None:
        label = {"alpha": 0} if panel == "compare" else label_place(board.stage, found.rule)
        return [Frame(ending, 4, "result", {"point-label": label})]
    result = board.frame(ending, 4, found.rule, found.count, text=_readings(board, found), label="result")
    caption = (
        f"This box is yours. The search's (dashed) has precision {percent(found.precision)} "
        f"and coverage {percent(found.coverage)}."
    )
    return [replace(result, seconds=3), Frame(caption, None, "your box", {"point-label": {"alpha": 0}})]


def _draw_found(view: View, board: Board, found: Anchor, own: Rule | None) -> None:
    style = {"color": INK, "fill": 0, "width": 1.5, "dash": True, "alpha": 0.7 * (own is not None), "z": 2}
    for name, mark in box_marks(board.stage, found.rule, "found", **style).items():
        view.mark(name, mark)
    view.slot(
        "stage-tabs",
        None if own is None else action("Back to the search's box", {RULE.name: None}, look="link"),
    )


def _draw_tabs(view: View, search: str) -> str:
    """Returns the name of the tab that the URL asks for."""
    tabs = {key: label for key, label in (PANELS | {"detail": DETAILS.get(search, "")}).items() if label}
    panel = view.query.read(PANEL, "search", PANELS)
    panel = panel if panel in tabs else "search"
    view.slot("result-tabs", controls.segmented(PANEL, None, panel, tabs, quiet=True))
    return panel


def _draw_panel(view: View, board: Board, telling: Telling, shown: Anchor, search: str, panel: str) -> None:
    for element_id, bars in telling.bars.items():
        view.bars(element_id, bars)
    if panel == "search":
        cards = search_cards(board, search)
        if search != "beam" or not board.stage.is_slice:
            _draw_trade_off(view, board, telling, shown)
    elif panel == "detail":
        cards = detail_cards(board, search)
        if telling.history:
            view.figure("history", telling.history[0])
            for name, mark in telling.history[1].items():
                view.mark(name, mark, "history")
    elif panel == "rule":
        cards = [editor_card(board.subject, shown.rule, board.features)]
    elif panel == "examples":
        cards = [examples_card(board, shown.rule)]
    else:
        cards = [comparison_card(view, board, shown.rule if shown.search == "own" else None, search)]
    view.slot("result-panel", *cards)


def _draw_trade_off(view: View, board: Board, telling: Telling, shown: Anchor) -> None:
    tau = board.options.tau
    view.figure("trade-off", trade_off_chart(min(telling.lowest_precision, tau)))
    marks = {
        **telling.marks,
        "target": Line([tau, tau], [-1, 2], 1, dash=True, color=MUTED),
        "target-name": Label(tau, 1, "target", dx=-3, align="right", color=MUTED),
        "here": Dots(**board.place(shown.rule, shown.count), size=6, color=ACCENT, outline=True, z=8),
        "hovered": Dots([0], [0], 5, hollow=True, color=INK, alpha=0, z=9),
    }
    for name, mark in marks.items():
        view.mark(name, mark, "trade-off")
    for name, mark in box_marks(
        board.stage, shown.rule, "preview", color=INK, dash=True, alpha=0, z=5
    ).items():
        view.mark(name, mark)
    view.tool("box-cloud", surface="trade-off", picks=list(telling.picks.items()), axes=board.axes())


PAGE = Page("/anchors", "Anchors", layout, draw)
