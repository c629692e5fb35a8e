"""Shapley values of one prediction on a table."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from typing import ClassVar, Literal

import numpy as np
import pandas as pd

from ..arrays import Floats, Row, Table
from ..blackbox import BlackBox, also_for_images
from ..errors import InputError, require_choice, require_number
from ..features import Feature
from ..formatting import format_number
from ..result import INTERNAL, Explanation
from .background import Background
from .digits import Digits
from .enumeration import enumeration_cost
from .hybrids import PROBABILITY_CLIP, Groups, HybridGame, Scale
from .kernel import kernel_shapley, least_coalitions
from .paired import LEAST_PAIRS, paired_shapley
from .trace import Checkpoint, Enumerated

Estimator = Literal["paired", "kernel"]
ESTIMATORS = {"paired": paired_shapley, "kernel": kernel_shapley}
MOST_CHECKPOINTS = 100


@dataclass(frozen=True)
class ShapleySettings:
    budget: int
    estimator: Estimator
    scale: Scale
    #: Probabilities were held within [clip, 1 − clip]. None unless the scale is log-odds.
    clip: float | None
    groups: Groups
    always_sample: bool


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class ShapleyValues(Explanation):
    """`base_value + values.sum() == prediction`, all on the scale in `settings`."""

    method: ClassVar[str] = "shap"

    #: By feature, or by group.
    values: "pd.Series[float]"
    #: The error that comes from sampling coalitions, against this background. 0 when `exact`.
    stderr: "pd.Series[float]"
    #: The further error that comes from the background being a sample of more rows; 0 when it is not.
    #: NaN where it cannot be known: for one row, and for KernelSHAP, which sees only the rows' mean.
    background_stderr: "pd.Series[float]"
    #: v(∅): the mean output over the background.
    base_value: float
    #: v(all features): the output at the point.
    prediction: float
    #: Whether every coalition was evaluated.
    exact: bool
    #: The rows really used.
    background: Background
    #: How many of the `model_rows` had their probability clipped on the way to log-odds.
    clipped_rows: int
    settings: ShapleySettings
    #: One `Enumerated` when exact. Otherwise `Checkpoint`s, after an `Enumerated` if some rows were cheap
    #: enough. The last axis of their arrays has length 1: this result's output.
    trace: Sequence[Enumerated | Checkpoint]
    #: In the order of `point`, to write its values as the pages do.
    features: tuple[Feature, ...] = field(metadata=INTERNAL)
    point_codes: Floats = field(metadata=INTERNAL)

    @property
    def table(self) -> Floats | None:
        """v(S) for `lattice_edges`, shape (2^M,). None unless exact, with at most 8 players."""
        step = self.trace[0]
        return step.table[:, 0] if isinstance(step, Enumerated) and step.table is not None else None

    @property
    def checkpoints(self) -> list[Checkpoint]:
        return [step for step in self.trace if isinstance(step, Checkpoint)]

    @property
    def quantity(self) -> str:
        """What is shared out, such as "the log-odds of yes"."""
        return f"the log-odds of {self.target.label}" if self.settings.clip else str(self.target)

    def __repr__(self) -> str:
        largest, digits = self.values.abs().nlargest(10).index, Digits.of(self)
        values = {name: digits.signed(self.values[name]) for name in largest}
        width, places = max(map(len, values)), max(map(len, values.values()))
        lines = [
            f"Shapley values of {self.quantity}: "
            f"{digits.plain(self.base_value)} → {digits.plain(self.prediction)}",
            f"Compared with {self.background.name}; {'exact' if self.exact else 'estimated'}, "
            f"{self.model_rows:,} model rows",
        ]
        for name, value in values.items():
            error = "" if self.exact else f" ± {digits.error(self.stderr[name])}"
            if self.background_stderr[name] > 0:
                error += f" (± {digits.error(self.background_stderr[name])} from the sample of rows)"
            lines.append(f"  {name:<{width}}  {value:>{places}}{error}")
        if rest := len(self.values) - len(largest):
            lines.append(f"  and {rest:,} more: {digits.signed(self.values.drop(largest).sum())}")
        if self.clipped_rows:
            limit = format_number(PROBABILITY_CLIP)
            lines.append(f"  {self.clipped_rows:,} probabilities were clipped to {limit} from 0 or 1")
        return "\n".join(lines)


@also_for_images
def shapley_values(
    box: BlackBox,
    row: Row,
    background: Background | Table | Row | None = None,
    budget: int = 100_000,
    target: Hashable | None = None,
    seed: int = 0,
    *,
    scale: Scale = "output",
    groups: Groups | None = None,
    estimator: Estimator = "paired",
    checkpoints: int = 1,
    always_sample: bool = False,
) -> ShapleyValues:
    """Share out the gap between the model's output at `row` and its mean over a background.

    The values are exact if `budget`, the most rows that the model may be given, covers every coalition.
    Otherwise they are estimates with standard errors.

    - `background`: a `Background`, or rows in raw units. By default the box's data, or as large a sample
      of it as the budget serves well. One that you give is sampled only if the budget cannot serve it at
      all. The result names what was used.
    - `target`: the class to explain; by default the one predicted.
    - `scale`: the model's own "output", or "log-odds" of its probability.
    - `groups`: a name for each list of features that join and leave together.
    - `estimator`: "paired" gives each background row its own coalitions; "kernel" is textbook KernelSHAP.
    - `checkpoints`: how many times, at most, to record the estimate while sampling. Each costs a fit.
    - `always_sample`: sample even where enumeration is affordable, to watch the estimate converge.
    """
    _check(budget, seed, estimator, checkpoints)
    game = HybridGame(box, row, background, target, scale=scale, groups=groups)
    return explain_game(game, background is None, budget, seed, estimator, checkpoints, always_sample)[0]


@also_for_images
def shapley_values_by_class(
    box: BlackBox,
    row: Row,
    background: Background | Table | Row | None = None,
    budget: int = 100_000,
    seed: int = 0,
    *,
    scale: Scale = "output",
    groups: Groups | None = None,
    estimator: Estimator = "paired",
    checkpoints: int = 1,
    always_sample: bool = False,
) -> dict[Hashable, ShapleyValues]:
    """`shapley_values` for every class from one run: the results share their `model_rows`."""
    _check(budget, seed, estimator, checkpoints)
    game = HybridGame(box, row, background, scale=scale, groups=groups, all_classes=True)
    results = explain_game(game, background is None, budget, seed, estimator, checkpoints, always_sample)
    return {result.target.label: result for result in results}


def _check(budget: int, seed: int, estimator: Estimator, checkpoints: int) -> None:
    # A few rows go to the point itself, and one background row needs five.
    require_number("budget", budget, 8, whole=True)
    require_number("seed", seed, 0, whole=True)
    require_choice("estimator", estimator, ESTIMATORS)
    require_number("checkpoints", checkpoints, 1, MOST_CHECKPOINTS, whole=True)


def explain_game(
    game: HybridGame,
    default_background: bool,
    budget: int,
    seed: int,
    estimator: Estimator = "paired",
    checkpoints: int = 1,
    always_sample: bool = False,
) -> list[ShapleyValues]:
    """A result for each of a new game's outputs. A `default_background` is sampled more readily."""
    left = int(budget) - game.run.model_rows
    rows = _affordable_rows(game, left, estimator, default_background)
    if rows < game.background.rows:
        game = game.against(game.background.at_most(rows, seed))
    # A stream of its own: the background may have been sampled with the same seed.
    rng = np.random.default_rng([seed, 1])
    estimate = ESTIMATORS[estimator](game, left, rng, checkpoints=checkpoints, always_sample=always_sample)
    background_stderr = _background_stderr(game, estimate.row_spread)
    clip = PROBABILITY_CLIP if game.scale == "log-odds" else None
    players = pd.Index(game.players)
    return [
        ShapleyValues(
            point=game.run.schema.values(game.point),
            features=game.run.features,
            point_codes=game.point,
            target=target,
            seed=seed,
            model_rows=game.run.model_rows,
            trace=tuple(_of_output(step, output) for step in estimate.trace),
            values=pd.Series(estimate.values[:, output], players),
            stderr=pd.Series(estimate.stderr[:, output], players),
            background_stderr=pd.Series(background_stderr[:, output], players),
            base_value=float(estimate.base[output]),
            prediction=float(game.full[output]),
            exact=estimate.exact,
            background=game.background,
            clipped_rows=game.clipped_rows,
            settings=ShapleySettings(budget, estimator, game.scale, clip, game.groups, always_sample),
        )
        for output, target in enumerate(game.targets)
    ]


def _affordable_rows(game: HybridGame, budget: int, estimator: Estimator, default_background: bool) -> int:
    players = len(game.players)
    if estimator == "kernel":
        least = least_coalitions(players)
        if budget < least:
            raise InputError(f"KernelSHAP on {players} features needs a budget of at least {least + 3:,}.")
        return max(1, budget // (min(2**players - 1, 10 * least) if default_background else least))
    if game.background.rows + enumeration_cost(game).sum() <= budget:
        return game.background.rows
    every = int(2**players - 1)
    if not default_background:
        return budget // min(every, 1 + 2 * LEAST_PAIRS)
    # Enough for every coalition where they are few, and otherwise to fit each row's regression.
    return max(1, budget // (every if players <= 6 else 4 * players + 1))


def _background_stderr(game: HybridGame, row_spread: Floats | None) -> Floats:
    rows, population = game.background.rows, game.background.population
    if rows == population or rows == 1 or row_spread is None:
        return np.full((len(game.players), len(game.full)), 0.0 if rows == population else np.nan)
    stderr: Floats = row_spread * np.sqrt((1 - rows / population) / (rows - 1))
    return stderr


def _of_output(step: Enumerated | Checkpoint, output: int) -> Enumerated | Checkpoint:
    one = np.s_[:, [output]]
    if isinstance(step, Checkpoint):
        return replace(step, values=step.values[one], stderr=step.stderr[one], worth=step.worth[one])
    return step if step.table is None else replace(step, table=step.table[one])
