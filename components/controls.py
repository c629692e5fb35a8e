"""Inputs bound to the URL: each shows the value that it is given, and writes its param when changed.

With a `key`, a control sets that entry of a `mapping_param`. A `quiet` one leaves the results undimmed.
"""

import json
from collections.abc import Mapping, Sequence
from typing import Any, TypedDict

import dash_mantine_components as dmc
import orjson
from dash import html

from .query import Param
from .widgets import attributes

#: Labels by value, or such mappings by group.
Options = Mapping[str, str] | Mapping[str, Mapping[str, str]]
#: The props of a `select` in which Enter or Tab takes the best match of what was typed.
TYPED_CHOICE = {
    "searchable": True,
    "filter": {"function": "bestMatchFirst"},
    "selectFirstOptionOnChange": True,
    "openOnFocus": False,
    "nothingFoundMessage": "No match",
}


class Rules(TypedDict, total=False):
    """What a `number` accepts. A date's limits are ISO text."""

    min: float | str
    max: float | str
    #: Limits that are themselves refused.
    above: float | str
    below: float | str
    #: The only values allowed, in order.
    levels: list[float | str]
    #: The most digits after the point.
    decimals: int
    #: The reason for a limit, for the message.
    why: str
    whole: bool
    date: bool
    #: Whether it is shown with thousands separators.
    grouped: bool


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


def number(
    param: Param[Any],
    label: Any,
    value: float | str | None,
    key: str = "",
    *,
    name: str = "",
    placeholder: str | None = None,
    width: int | None = None,
    **rules: Any,
) -> html.Div:
    """A typed number or date, which applies on Enter or on leaving the field. `fields.mjs` runs it.

    Only one with a `placeholder` may be left blank, which drops the param or sets its entry to null. One with
    no `label` needs a `name`. Text that breaks `rules`, which default to the param's limits, gets a message.
    """
    rules = {"whole": not rules.pop("allowDecimal")} | rules if "allowDecimal" in rules else rules
    name, width = rules.pop("aria-label", name), rules.pop("w", width)
    rules["grouped"] = rules.pop("thousandSeparator", None) or rules.get("grouped")
    rules["decimals"] = rules.pop("decimalScale", None) or rules.get("decimals")
    if param.limits:
        low, high = param.limits
        rules = {"min": low, "max": high, "whole": isinstance(low, int)} | rules
    spec = {"param": param.name, "key": key, "name": name or _words(label), "blank": placeholder, **rules}
    shown = orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY).decode()
    holder = html.Div(
        id={"field": param.name, "key": key}, **attributes(data_field=json.dumps(spec), data_value=shown)
    )
    heading = [] if label is None else [html.Div(label, className="label")]
    return html.Div([*heading, holder], className="number", style={"width": width} if width else None)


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
