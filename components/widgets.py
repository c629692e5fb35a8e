"""Small pieces of layout that every page shares. Strings given to them are always shown as text."""

import json
import re
from collections.abc import Mapping
from typing import Any

from dash import html

from .glossary import GLOSSARY
from .isolation import get_relative_path
from .theme import VALUE_SCALE, class_color, class_shape


def attributes(**values: str) -> Any:
    """`data_tip="…"` as the keyword `data-tip`, which Dash accepts but its type hints do not list."""
    return {name.replace("_", "-"): value for name, value in values.items()}


def card(title: Any, *children: Any, **props: Any) -> html.Section:
    heading = [] if title is None else [html.H2(title)]
    return html.Section([*heading, *children], className="card", **props)


def breakable(name: str) -> list[Any] | str:
    """A column's name, which may wrap after an underscore as it would at a space."""
    words = re.split(r"(?<=_)(?=[^_])", name)
    return [piece for word in words for piece in (html.Wbr(), word)][1:] if len(words) > 1 else name


def note(*children: Any, **props: Any) -> html.P:
    """A small, quiet sentence."""
    return html.P(list(children) or None, className="note", **props)


def sentence(*children: Any, **props: Any) -> html.P:
    """A result in plain words."""
    return html.P(list(children) or None, className="sentence", **props)


def notice(*children: Any) -> html.P:
    """A warning or an error, in place."""
    return html.P(list(children), className="notice", role="alert")


def term(text: str, meaning: str | None = None) -> html.Span:
    """A word with a tooltip: `meaning`, or its entry in the glossary."""
    tip = meaning or GLOSSARY[text.lower()]
    return html.Span(text, className="term", tabIndex=0, **attributes(data_tip=tip))


def stat(label: Any, element_id: str, *, needs_model: bool = False) -> html.Div:
    """A headline number, filled by `View.text`. One that `needs_model` dims during a drag."""
    number = html.Div(id=element_id, className="stat-number" + " needs-model" * needs_model)
    return html.Div([html.Div(label, className="label"), number])


def stats(*children: html.Div) -> html.Div:
    return html.Div(list(children), className="stats")


def class_name(index: int, label: object) -> html.Span:
    shape = html.Span(
        class_shape(index), style={"color": class_color(index)}, **attributes(aria_hidden="true")
    )
    return html.Span([shape, f" {label}"], className="class-name")


def action(label: Any, changes: Mapping[str, object], tip: str = "", look: str = "button") -> html.Button:
    """A button that changes the URL: by param name, a new value or None to drop it. `look` may be "link"."""
    data = attributes(data_set=json.dumps(changes), **({"data_tip": tip} if tip else {}))
    return html.Button(label, className=look, disabled=not changes, **data)


def page_link(path: str, label: Any, look: str = "") -> html.A:
    """A link to a page, which keeps the dataset, model and point."""
    return html.A(label, href=get_relative_path(path), className=look, **attributes(data_page=path))


def ramp() -> html.Span:
    """The colours of the value scale, for a legend."""
    return html.Span(
        className="ramp", style={"background": f"linear-gradient(90deg,{','.join(VALUE_SCALE)})"}
    )


def surface(element_id: str, height: int | None = None, label: str = "") -> html.Div:
    """Room for a figure (`View.figure`) and the marks over it (`View.mark`)."""
    style = {"height": height} if height else None
    return html.Div(
        id=element_id, className="surface", style=style, role="group", **attributes(aria_label=label)
    )


def bar_list(element_id: str) -> html.Div:
    """Room for `View.bars`."""
    return html.Div(id=element_id, className="bars")


def fold(summary: str, *children: Any, **props: Any) -> html.Details:
    return html.Details([html.Summary(summary), *children], className="fold", **props)


def algorithm_card() -> html.Section:
    """The story's pseudocode, with the current line lit."""
    return card("The algorithm", html.Ol(id="pseudocode"))
