"""Shapley values in words and as a waterfall, for any page or notebook."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...explainers.lime.surrogate import Z95
from ...explainers.shapley import ShapleyValues
from ...explainers.shapley.digits import Digits as Digits
from ..bars import Bar, Bars, Span
from ..theme import signed_color

#: The tooltip of "others" names this many of them.
MOST_NAMED = 15

Pieces = list[str | tuple[str, str]]


@dataclass(frozen=True)
class Step:
    """One bar of a waterfall."""

    label: str
    change: float
    #: Half the width of its 95% interval.
    margin: float = 0.0
    #: Whether it gathers several players.
    is_rest: bool = False
    #: The tooltip; the label by default.
    hint: str = ""


def ranking(result: ShapleyValues) -> list[str]:
    """The players, the largest effect first."""
    values = _by_name(result)
    return sorted(values, key=lambda name: -abs(values[name]))


def _by_name(result: ShapleyValues) -> dict[str, float]:
    """Pandas takes far longer to look a value up."""
    return dict(zip(result.values.index.tolist(), result.values.tolist(), strict=True))


def player_label(result: ShapleyValues, name: str) -> str:
    """A feature with the point's value, such as "age = 39"; a group by its name alone."""
    if name in result.settings.groups:
        return name
    at = list(result.point).index(name)
    return f"{name} = {result.features[at].text(result.point_codes[at])}"


def margins(result: ShapleyValues) -> dict[str, float]:
    """Half of each 95% interval, from sampling coalitions and, where it is known, the background."""
    both = Z95 * np.hypot(result.stderr.to_numpy(), np.nan_to_num(result.background_stderr.to_numpy()))
    return dict(zip(result.values.index.tolist(), both.tolist(), strict=True))


def sentence_pieces(result: ShapleyValues) -> Pieces:
    """The result in plain words, with emphasis, for `View.text`."""
    digits, margin, values = Digits.of(result), margins(result), _by_name(result)
    over = "averaged over" if result.background.rows > 1 else "for"
    pieces: Pieces = [
        f"{result.quantity[0].upper()}{result.quantity[1:]} is ",
        (digits.plain(result.prediction), "strong"),
        f", against {digits.plain(result.base_value)} {over} {result.background.name}.",
    ]
    visible = digits.unit / 2
    clear = [name for name in ranking(result) if abs(values[name]) > max(margin[name], visible)]
    raising = [name for name in clear if values[name] > 0]
    lowering = [name for name in clear if values[name] < 0]
    for name in (name for name in clear if name in raising[:1] + lowering[:1]):
        verb, alike = ("raises", raising) if name in raising else ("lowers", lowering)
        pieces += [
            " ",
            (player_label(result, name), "strong"),
            f" {verb} it{' most,' * (len(alike) > 1)} by ",
        ]
        pieces += [(digits.plain(abs(values[name])), signed_color(values[name])), "."]
    return pieces if clear else [*pieces, " No feature clearly moves it."]


def shapley_sentence(result: ShapleyValues) -> str:
    """The result in plain words."""
    return "".join(piece if isinstance(piece, str) else piece[0] for piece in sentence_pieces(result))


def accuracy_sentence(result: ShapleyValues) -> str:
    """How far the numbers can be trusted."""
    margin = f"±{Digits.of(result).error(max(margins(result).values()))}"
    if not result.exact:
        return f"Each within {margin} (95%)"
    if result.background.rows == result.background.population:
        return "Exact"
    return (
        f"Exact for this sample, {margin} for all rows"
        if result.background.rows > 1
        else "Exact for this row"
    )


def waterfall_steps(result: ShapleyValues, most: int = 7) -> list[Step]:
    """At most `most` steps, the largest first. The last gathers any players left over."""
    names, margin, values = ranking(result), margins(result), _by_name(result)
    shown = names if len(names) <= most else names[: most - 1]
    digits = Digits.of(result)

    def told(name: str) -> str:
        return digits.signed(values[name]) + (f" ± {digits.error(margin[name])}" if margin[name] else "")

    labels = {name: player_label(result, name) for name in shown}
    steps = [
        Step(label, values[name], margin[name], hint=f"{label}: {told(name)}")
        for name, label in labels.items()
    ]
    if rest := names[len(shown) :]:
        listed = [f"{name} {told(name)}" for name in rest[:MOST_NAMED]] + ["…"] * (len(rest) > MOST_NAMED)
        change = sum(values[name] for name in rest)
        steps.append(Step(f"{len(rest)} others", change, is_rest=True, hint="; ".join(listed)))
    return steps


def waterfall(result: ShapleyValues, most: int = 7, upto: int | None = None) -> Bars:
    """From the base value to the prediction. With `upto`, only so many steps are filled in yet."""
    return cascade(result.base_value, waterfall_steps(result, most), Digits.of(result), upto)


def cascade(base: float, steps: Sequence[Step], digits: Digits, upto: int | None = None) -> Bars:
    """Bars that each start where the one before ends. With `upto`, the last one filled in is lit."""
    levels = (base + np.cumsum([0.0, *(step.change for step in steps)])).tolist()
    meaning = "Base value: the model's average answer over the background"
    rows = [Bar("Base value", (), digits.plain(base), dot=base, state="strong", hint=meaning)]
    reach, smudge = [base], 0.01 * (max(levels) - min(levels))
    for number, (step, start, end) in enumerate(zip(steps, levels, levels[1:], strict=False), 1):
        reach += [end - step.margin, end + step.margin]
        if upto is not None and number > upto:
            rows.append(Bar(step.label, [Span(start, start, "transparent")], "?", state="muted"))
            continue
        # A narrower interval would be only a smudge.
        whisker = (end - step.margin, end + step.margin) if step.margin > smudge else None
        span = Span(start, end, signed_color(step.change))
        bar = Bar(step.label, [span], digits.signed(step.change), whisker, hint=step.hint)
        rows.append(replace(bar, state="lit") if number == upto else bar)
    rows.append(Bar("Prediction", (), digits.plain(levels[-1]), dot=levels[-1], state="strong"))
    pad = 0.03 * (max(reach) - min(reach)) or 1.0
    return Bars(rows, [base, levels[-1]], min(reach) - pad, max(reach) + pad, label_share=0.5)
