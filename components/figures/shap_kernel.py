"""KernelSHAP's pictures: the kernel, the coalitions drawn, and estimates closing in."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from ...explainers.arrays import Bools, Floats
from ...explainers.lime.surrogate import Z95
from ...explainers.shapley import Checkpoint, log10_kernel, log10_lime_kernel
from ..theme import ACCENT, MUTED
from .base import Figure, axis, chart

MOST_CURVE_POINTS = 300
MOST_GRID_PLAYERS = 30
RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


def kernel_figure(players: int) -> Figure:
    """The weight of one coalition by its size. The weights underflow a log axis, so their logs are drawn."""
    sizes = np.unique(np.linspace(1, players - 1, MOST_CURVE_POINTS).round().astype(int))
    shapley, lime = log10_kernel(players)[sizes - 1], log10_lime_kernel(players)[sizes - 1]
    traces = [
        {
            "x": sizes.tolist(),
            "y": logs.tolist(),
            "text": [f"{name}, size {size:,}: {_power(log)}" for size, log in zip(sizes, logs, strict=True)],
            "hoverinfo": "text",
            "mode": "lines+markers" if players <= 32 else "lines",
            "line": {"color": color, "width": 2, "dash": dash},
            "marker": {"color": color, "size": 5},
        }
        for name, logs, color, dash in [("LIME", lime, MUTED, "dot"), ("Shapley", shapley, ACCENT, "solid")]
    ]
    depth = max(1, math.ceil(-shapley.min()))
    powers = range(0, -depth - 1, -_round_step(depth / 4))
    labels = {"tickvals": list(powers), "ticktext": [f"10<sup>−{-n}</sup>" if n else "1" for n in powers]}
    x = size_axis(players)
    y = axis("", (-1.06 * depth, 0.08 * depth), **labels)
    return chart(traces, x, y, (2, 12, 36, 34 + 5 * len(str(depth))), hovermode="closest")


def kernel_remark(players: int) -> str:
    """How much more the Shapley kernel weighs its ends than its middle."""
    ratio = float(np.ptp(log10_kernel(players)))
    if players <= 3:
        return "every size weighs the same"
    times = f"{10**ratio:,.{int(ratio < 1)}f}" if ratio < 6 else f"10{str(round(ratio)).translate(RAISED)}"
    return f"ends weigh {times}× the middle"


def size_axis(players: int) -> dict[str, Any]:
    step = _round_step(players / 6)
    return axis("Features in the coalition", (0, players), showgrid=False, dtick=step, tickformat=",d")


def _round_step(least: float) -> int:
    power = 10 ** max(0, math.floor(math.log10(least)))
    return int(next(power * each for each in (1, 2, 5, 10) if power * each >= least))


def _power(log: float) -> str:
    exponent = math.floor(log)
    return f"{10**log:.3g}" if exponent > -4 else f"{10 ** (log - exponent):.2f} × 10<sup>−{-exponent}</sup>"


def grid_axes(players: int, columns: int) -> Figure:
    bare = {"showgrid": False, "showticklabels": False, "ticks": ""}
    x = axis("One column for each coalition", (-0.6, columns - 0.4), **bare)
    y = axis("Features", (min(players, MOST_GRID_PLAYERS) - 0.4, -0.6), **bare)
    return chart([], x, y, (2, 2, 22, 22))


def grid_dots(coalitions: Bools, columns: int) -> tuple[dict[str, Any], dict[str, Any]]:
    """`Dots` fields for the members and the absent, the smallest coalition first."""
    shown = coalitions[np.argsort(coalitions.sum(axis=1), kind="stable"), :MOST_GRID_PLAYERS]
    x, y = np.divmod(np.arange(columns * shown.shape[1]), shown.shape[1])
    members = np.zeros(len(x), dtype=bool)
    members[: shown.size] = shown.ravel()
    radius = min(4.5, 60 / shown.shape[1])
    absent = ~members & (x < len(shown))
    return {"x": x, "y": y, "size": radius * members}, {"x": x, "y": y, "size": 0.45 * radius * absent}


def track(checkpoints: Sequence[Checkpoint], player: int, upto: int) -> dict[str, dict[str, Floats]]:
    """One player's "line", "band" and "dots" over log₁₀ model rows, as far as checkpoint `upto`.

    Later checkpoints are drawn on top of that one, so that the shapes grow smoothly from frame to frame.
    """
    steps = [checkpoints[min(number, upto)] for number in range(len(checkpoints))]
    x = np.log10([step.model_rows for step in steps])
    y = np.array([step.values[player, 0] for step in steps])
    margin = Z95 * np.array([step.stderr[player, 0] for step in steps])
    band = {"x": np.concatenate([x, x[::-1]]), "y": np.concatenate([y + margin, (y - margin)[::-1]])}
    return {"line": {"x": x, "y": y}, "band": band, "dots": {"x": x, "y": y}}


def track_axes(runs: Sequence[Sequence[Checkpoint]], player: int, truth: float) -> Figure:
    steps = [step for run in runs for step in run]
    low, high = np.log10([min(step.model_rows for step in steps), max(step.model_rows for step in steps)])
    rows = [each * 10**power for power in range(8) for each in (1, 2, 5)]
    ticks = {"tickvals": np.log10(rows).tolist(), "ticktext": [f"{each:,}" for each in rows]}
    errors = np.array([abs(step.values[player, 0] - truth) for step in steps])
    margins = Z95 * np.array([step.stderr[player, 0] for step in steps])
    # The first bands can be huge, and would flatten the rest.
    reach = 1.1 * max(errors.max(), np.quantile(errors + margins, 0.85), 1e-3 * abs(truth)) or 1.0
    x = axis("Rows given to the model", (low - 0.04, high + 0.04), showgrid=False, ticks="outside", **ticks)
    return chart([], x, axis("", (truth - reach, truth + reach), nticks=6), (2, 10, 40, 48))
