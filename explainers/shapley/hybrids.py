"""The game of a model on a table: a player is a feature, or a group of them."""

import copy
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import logit

from ..arrays import Bools, Floats, Ints, Row, Table
from ..blackbox import BlackBox, Target
from ..errors import InputError, quoted, require_choice, require_columns
from .background import Background, counted
from .game import Game, pieces

#: "output" is the model's own: a probability, a score or a regression's prediction.
Scale = Literal["output", "log-odds"]
Groups = Mapping[str, Sequence[str]]

#: Probabilities are held within this distance of 0 and 1 before log-odds are taken: ±13.8.
PROBABILITY_CLIP = 1e-6


class HybridGame(Game):
    """g_b(S) is the model on a *hybrid*: the point's values in S, background row b's elsewhere.

    The arguments are those of `shapley_values`, but the background is used whole, and is all of the box's
    rows by default. There is one output (K = 1), or with `all_classes` one for each class in the box's order.
    Log-odds are taken of each hybrid's probability, before the mean over the background.

    For one coalition, `hybrids` gives the rows, `row_outputs` the model's answers and `values` their mean.
    """

    def __init__(
        self,
        box: BlackBox,
        row: Row,
        background: Background | Table | Row | None = None,
        target: Hashable | None = None,
        *,
        scale: Scale = "output",
        groups: Groups | None = None,
        all_classes: bool = False,
    ) -> None:
        require_choice("scale", scale, ["output", "log-odds"])
        if background is None:
            background = Background.all_rows(box)
        self.box = box
        #: The fork that this game asks: its `model_rows` is the cost so far; its `schema` decodes hybrids.
        self.run, background = _admitting(box.fork(row), background)
        #: The row explained, as codes.
        self.point = self.run.schema.encode_row(row)
        #: `player_of` gives each feature's player.
        self.players, self.player_of = _players(self.run.schema.names, groups or {})
        self.groups = {name: tuple(members) for name, members in (groups or {}).items()}
        self.scale = scale
        #: How many of the model's answers so far were clipped on the way to log-odds.
        self.clipped_rows = 0
        #: The model's scores at the point, for all classes.
        self.point_scores = self.run.scores(self.point[None])[0]
        #: What each output is, with the model's own answer at the point.
        self.targets = self._targets(target, all_classes)
        if scale == "log-odds" and (unit := self.targets[0].unit) not in ("probability", "vote"):
            raise InputError(f"Log-odds need probabilities, but the model gives a {unit}.")
        self.full = self.scaled(self.point_scores[None])[0]
        self._adopt(background)

    def against(self, background: Background) -> Self:
        """The same point and outputs with another background. Asks the model nothing."""
        game = copy.copy(self)
        run, background = _admitting(self.run, background)
        self.run.schema = run.schema
        game._adopt(background)
        return game

    def hybrids(self, coalition: Bools) -> Floats:
        """One coalition's hybrid of every background row, as codes: shape (B, features)."""
        return self._mixed(self.background.codes, self._checked(coalition))

    def outputs(self, rows: Ints, coalitions: Bools) -> Floats:
        outputs = np.empty((len(rows), len(self.targets)))
        for piece in pieces(len(rows), len(self.point)):
            outputs[piece] = self.scaled(self._scores(rows[piece], coalitions[piece]))
        return outputs

    def scaled(self, scores: Floats) -> Floats:
        """The game's outputs from the model's scores for all classes: (n, classes) → (n, K)."""
        scores = scores[:, [each.index for each in self.targets]]
        if self.scale == "output":
            return scores
        held = scores.clip(PROBABILITY_CLIP, 1 - PROBABILITY_CLIP)
        self.clipped_rows += int((held != scores).any(axis=1).sum())
        return np.asarray(logit(held), dtype=float)

    def gaps(self, rows: Ints) -> Floats:
        codes = np.vstack([self.point, self.background.codes[rows]])
        known = np.nan_to_num(codes)
        # A blank stands apart, below every value.
        codes = np.where(np.isnan(codes), 2 * known.min(axis=0) - known.max(axis=0), codes)
        return self._by_player(np.add, codes[0] - codes[1:])

    def _scores(self, rows: Ints, coalitions: Bools) -> Floats:
        return self.run.scores(self._mixed(self.background.codes[rows], coalitions))

    def _by_player(self, combine: np.ufunc, by_feature: NDArray[Any]) -> NDArray[Any]:
        if len(self.players) == len(self.point):
            return by_feature
        order = np.argsort(self.player_of, kind="stable")
        firsts = self.player_of[order].searchsorted(np.arange(len(self.players)))
        return combine.reduceat(by_feature[:, order], firsts, axis=1)

    def _mixed(self, rows: Floats, coalitions: Bools) -> Floats:
        grouped = len(self.players) < len(self.point)
        return np.where(coalitions[:, self.player_of] if grouped else coalitions, self.point, rows)

    def _adopt(self, background: Background) -> None:
        self.background, self.weights = background, background.weights
        unequal = (background.codes != self.point) & ~(np.isnan(background.codes) & np.isnan(self.point))
        self.differs = self._by_player(np.logical_or, unequal)

    def _targets(self, label: Hashable | None, all_classes: bool) -> tuple[Target, ...]:
        first = self.run.target(self.point, label, self.point_scores)
        if not all_classes or first.label is None:
            return (first,)
        return tuple(
            replace(first, index=index, label=each, value=float(self.point_scores[index]))
            for index, each in enumerate(self.run.classes)
        )


def _admitting(run: BlackBox, background: Background | Table | Row) -> tuple[BlackBox, Background]:
    """The box, also knowing any category that only the background has, and the background in its codes."""
    if not isinstance(background, Background):
        run = run.fork(background)
        codes = run.schema.encode(background)
        return run, Background.of(f"the {counted(len(codes))} given", codes, box=run)
    background.require_box(run)
    if background.schema is None or all(
        ours.categories[: len(theirs.categories)] == theirs.categories
        for ours, theirs in zip(run.features, background.schema.features, strict=True)
    ):
        return run, background
    # Two forks may have given one code to two new categories.
    rows = background.to_frame()
    run = run.fork(rows)
    return run, replace(background, codes=run.schema.encode(rows), schema=run.schema)


def _players(features: list[str], groups: Groups) -> tuple[tuple[str, ...], Ints]:
    """Players in the order of their first feature. A feature in no group plays alone."""
    for name, members in groups.items():
        if isinstance(members, str) or not len(members):
            raise InputError(f"Group {name!r} must be a list of one or more features.")
    grouped = [str(member) for members in groups.values() for member in members]
    require_columns(features, grouped, "A group names")
    if repeated := [name for name, count in Counter(grouped).items() if count > 1]:
        raise InputError(f"A feature can be in one group only, but {quoted(repeated)} is listed twice.")
    if taken := sorted(set(map(str, groups)) & set(features) - set(grouped)):
        raise InputError(f"A group cannot have the name of a feature outside it: {quoted(taken)}.")
    group_of = {str(member): str(name) for name, members in groups.items() for member in members}
    number_of: dict[str, int] = {}
    numbers = [number_of.setdefault(group_of.get(name, name), len(number_of)) for name in features]
    return tuple(number_of), np.array(numbers)
