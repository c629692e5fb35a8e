"""A tour of coalitions, which the stage and the table of hybrids both show."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from itertools import combinations
from typing import Any

import numpy as np
from dash import html

from ....explainers.arrays import Floats, Ints
from ....explainers.shapley import Remoteness, ShapleyValues, remoteness
from ...figures.shap_histogram import HEADROOM, bin_edges, columns, histogram_axes, shares
from ...figures.shap_result import Digits, cascade, ranking, waterfall_steps
from ...marks import Label, Line
from ...story import Frame, Story
from ...theme import ACCENT
from ...view import View
from ...widgets import card, note, surface
from .players import set_name, switch_texts
from .result import WATERFALL_STEPS
from .settings import Setup, explain, played
from .terms import explained

MOST_DRAWN = 800
#: Up to this many players, the tour visits every coalition.
MOST_TOURED_WHOLE = 3
MOST_JOINS = 4
HISTOGRAM_MARKS = ("answers", "mean", "mean-label")

PSEUDOCODE = (
    "Pick a coalition S of the features",
    "Give each background row the point's values in S",
    "v(S) = the model's average on these hybrids",
    "φ = what a feature adds to v, on average",
)


@dataclass(frozen=True, eq=False)
class Visit:
    """One coalition, played against the whole background."""

    members: frozenset[str]
    #: The model's answer on every hybrid, and their weighted mean, v(S).
    outputs: Floats
    worth: float
    #: Of the hybrids that are drawn: their positions in the background, codes, and class or value.
    drawn: Ints
    codes: Floats
    answers: Floats | Ints
    remoteness: Remoteness
    far_share: float


@lru_cache(maxsize=64)
def visit(setup: Setup, members: frozenset[str]) -> Visit:
    game, box = played(setup)[1], setup.subject.box
    coalition = game.coalition(list(members))
    scores = game.coalition_scores(coalition)
    outputs = game.scaled(scores)[:, 0]
    drawn = np.linspace(0, len(scores) - 1, min(len(scores), MOST_DRAWN), dtype=np.intp)
    codes = game.hybrids(coalition)[drawn]
    answers = scores[drawn].argmax(axis=1) if box.classes else outputs[drawn]
    positions = game.background.positions
    remote = remoteness(box, codes, None if positions is None else positions[drawn])
    far_share = float(np.average(remote.far, weights=game.weights[drawn]))
    return Visit(members, outputs, float(game.weights @ outputs), drawn, codes, answers, remote, far_share)


def stops(result: ShapleyValues) -> list[frozenset[str]]:
    """From no feature to all: every coalition of a few players, or the strongest joining one by one."""
    names = list(result.values.index)
    if len(names) <= MOST_TOURED_WHOLE:
        return [frozenset(some) for size in range(len(names) + 1) for some in combinations(names, size)]
    sizes = sorted({*range(MOST_JOINS + 1), len(names)})
    return [frozenset(ranking(result)[:size]) for size in sizes]


class Tour:
    """The frames that visit each stop, build the waterfall, and rest on the user's own coalition."""

    def __init__(self, setup: Setup, resting: frozenset[str]) -> None:
        self.result = result = explain(setup)
        self.digits = Digits.of(result)
        self.visits = [visit(setup, members) for members in stops(result)]
        self.resting = visit(setup, resting)
        self._strongest = visit(setup, frozenset(ranking(result)[:1]))
        outputs = np.concatenate([each.outputs for each in [*self.visits, self.resting]])
        bounded = result.target.unit in ("probability", "vote") and setup.scale == "output"
        self.edges = bin_edges(0, 1) if bounded else bin_edges(outputs.min(), outputs.max())

    def worth(self, stop: Visit) -> str:
        return f"v({set_name(self.result, stop.members)}) = {self.digits.plain(stop.worth)}"

    def caption(self, stop: Visit) -> str:
        name, members = self.result.background.name, stop.members
        if not members:
            return f"With no feature known, the model's answer averages {self.worth(stop)} over {name}."
        if len(members) == len(self.result.values):
            return f"With every feature known, each hybrid is the point itself: {self.worth(stop)}."
        listed = set_name(self.result, members).strip("{}")
        return (
            f"Each background row takes the point's value{'s' * (len(members) > 1)} for {listed} and keeps "
            f"the rest. The model's answers on these hybrids average {self.worth(stop)}."
        )

    def histogram_card(self, view: View) -> html.Section:
        view.figure("histogram", histogram_axes(self.edges))
        fields = self._histogram(self.resting)
        view.mark("answers", Line(**fields["answers"], width=0, fill=0.55, color=ACCENT), "histogram")
        view.mark("mean", Line(**fields["mean"], y=[0, 1.1]), "histogram")
        label = Label(**fields["mean-label"], y=HEADROOM - 0.15, align="center")
        view.mark("mean-label", label, "histogram")
        return card(
            ["The ", explained("hybrids", "hybrid"), "' answers average to ", explained("v(S)", "v(S)")],
            surface("histogram", 82, "A histogram of the model's answers on the hybrids"),
            note(
                "Assumes ",
                explained("independent"),
                " features: ",
                html.Span(id="far-share"),
                " land ",
                explained("far"),
                " from data",
            ),
        )

    def story(self, show: Callable[[Visit], Frame], closing: Frame | None = None) -> Story:
        """`show(visit)` gives a frame with a tab's own marks and text. `closing` adds to the last frames."""
        result, steps = self.result, waterfall_steps(self.result, WATERFALL_STEPS)

        @cache
        def picture(stop: Visit) -> Frame:
            own = show(stop)
            text = {**own.text, **switch_texts(result, stop.members), "far-share": self._far(stop)}
            return replace(own, marks={**own.marks, **self._histogram(stop)}, text=text)

        def frame(
            stop: Visit, caption: str, line: int | None, upto: int | None, extra: Frame | None
        ) -> Frame:
            own = picture(stop)
            return replace(
                own,
                caption=caption,
                line=line,
                marks={**own.marks, **(extra.marks if extra else {})},
                bars={"waterfall": cascade(result.base_value, steps, self.digits, upto)},
                seconds=2.0 if upto else 2.8,
            )

        frames = [frame(stop, self.caption(stop), 2 if stop.members else 0, 0, None) for stop in self.visits]
        if len(frames) > 2:
            moving = "The background rows slide onto the point's value for {}, and become hybrids."
            first = self.visits[1]
            asked = frame(first, moving.format(*first.members), 1, 0, None)
            frames.insert(1, _before_answers(asked))
        how = "every coalition" if result.exact else "the coalitions sampled"
        for number, step in enumerate(steps, 1):
            caption = f"Averaged over {how}, {step.label} change{'s' * (not step.is_rest)} v by "
            caption += f"{self.digits.signed(step.change)}" + (
                " together." if step.is_rest else ": its Shapley value."
            )
            frames.append(frame(self.resting, caption, 3, number, closing))
        last = closing.caption if closing else self.caption(self.resting)
        return Story(PSEUDOCODE, [*frames, frame(self.resting, last, None, None, closing)])

    def _far(self, stop: Visit) -> str:
        """With no feature known the hybrids are the real rows, which say nothing of the assumption."""
        mixed = stop if stop.members else self._strongest
        return f"with {set_name(self.result, mixed.members)} known, {percent(mixed.far_share)}"

    def _histogram(self, stop: Visit) -> dict[str, dict[str, Any]]:
        heights = shares(stop.outputs, self.edges, self.result.background.weights)
        return {
            "answers": columns(self.edges, heights / heights.max()),
            "mean": {"x": [stop.worth] * 2},
            "mean-label": {"x": stop.worth, "text": self.worth(stop)},
        }


def percent(share: float) -> str:
    return "under 1%" if 0 < share < 0.005 else f"{share:.0%}"


def _before_answers(moved: Frame) -> Frame:
    """The hybrids are in place, but the model has not been asked yet."""
    marks = {**moved.marks, **{name: {"alpha": 0} for name in (*HISTOGRAM_MARKS, "worth")}}
    marks["hybrids"] = {**moved.marks.get("hybrids", {}), "group": None, "shade": None}
    text = {key: "?" if key.startswith("answer-") else each for key, each in moved.text.items()}
    return replace(moved, marks={name: marks[name] for name in moved.marks}, text=text, seconds=2.0)
