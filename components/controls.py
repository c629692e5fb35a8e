"""Inputs bound to the URL: each shows the value that it is given, and writes its param when changed.

With a `key`, a control sets that entry of a `mapping_param`. A `quiet` one leaves the results undimmed.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import dash_mantine_components as dmc
from dash import html

from .query import Param
from .widgets import attributes

#: Labels by value, or such mappings by group.
Options = Mapping[str, str] | Mapping[str, Mapping[str, str]]


def control_id(param: Param[Any], key: str = "", *, quiet: bool = False) -> dict[str, str]:
    """Any component with this id has its `value` bound to the param."""
    return {"param": param.name, "key": key, "mode": "quiet" if quiet else ""}


def select(param: Param[Any], label: Any, value: str, options: Options, key: str = "", **props: Any) -> Any:
    return dmc.Select(
        id=control_id(param, key),
        label=label,
        value=value,
        data=_data(options),
        allowDeselect=False,
        checkIconPosition="right",
        maxDropdownHeight=520,
        comboboxProps={
            "shadow": "md",
            "keepMounted": False,
            "width": "max-content",
            "position": "bottom-start",
        },
        **{"size": "sm", **props},
    )


def segmented(
    param: Param[Any], label: Any, value: str, options: Mapping[str, str], *, quiet: bool = False
) -> Any:
    """A few choices side by side. With no label, it serves as tabs."""
    control = dmc.SegmentedControl(
        id=control_id(param, quiet=quiet),
        value=value,
        data=_data(options),
        size="xs",
        fullWidth=True,
        **named("View" if label is None else _words(label)),
    )
    return control if label is None else field(label, control)


def slider(
    param: Param[Any],
    label: Any,
    value: float,
    span: tuple[float, float, float],
    *,
    shown: str | None = None,
    live: bool = False,
) -> Any:
    """`span` is (low, high, step). A `live` slider sends tools a "control" event all through its drag."""
    low, high, step = span
    control = dmc.Slider(
        id=control_id(param) | ({"mode": "live"} if live else {}),
        value=value,
        min=low,
        max=high,
        step=step,
        size="sm",
        thumbSize=16,
        thumbLabel=_words(label),
        updatemode="drag" if live else "mouseup",
    )
    return field([label, html.Span(shown or f"{value:g}", className="field-value")], control)


def number(param: Param[Any], label: Any, value: float | None, key: str = "", **props: Any) -> Any:
    """Applies on Enter or on leaving the field. Left blank, it drops the param or sets its entry to null."""
    shown = "" if value is None else value
    return dmc.NumberInput(
        id=control_id(param, key),
        label=label,
        value=shown,
        debounce=True,
        hideControls=True,
        size="xs",
        **props,
    )


def field(label: Any, *children: Any) -> html.Div:
    return html.Div([html.Div(label, className="label"), *children], className="field")


def named(label: str) -> Any:
    """The props that name a control with no visible label."""
    return attributes(aria_label=label)


def _words(label: Any) -> str:
    """The text of a label, which may be a `widgets.term` or a list of pieces."""
    if isinstance(label, list | tuple):
        return "".join(map(_words, label))
    return label if isinstance(label, str) else _words(label.children or "")


def _data(options: Options) -> Sequence[Any]:
    return [
        {"value": value, "label": label}
        if isinstance(label, str)
        else {"group": value, "items": _data(label)}
        for value, label in options.items()
    ]
