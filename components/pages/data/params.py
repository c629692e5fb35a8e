"""What the URL says about an upload: how to read it, and what to learn from it."""

from collections.abc import Collection, Mapping
from typing import Any

from ....datasets.reading.options import ReadOptions
from ...query import Param, Query, mapping_param, text_param, whole_param

UPLOAD = text_param("upload")
#: By option of `READING_CHOICES`, and "sheet".
READING = mapping_param("reading", "session")
#: By column: a corrected type, and whether it is a feature where that differs from the default.
TYPES = mapping_param("types", "session")
USE = mapping_param("use", "session")
#: "target" and "model".
PLAN = mapping_param("plan", "session")
#: By target, so that a task chosen for one never carries over to another.
TASKS = mapping_param("tasks", "session")
#: Asks for a training, which alone may change what the other pages explain. Dropped once it is done.
TRAIN = text_param("train")
PREVIEW = text_param("preview")
FIRST_COLUMN = whole_param("columns", 0, 10**6)

#: These belong to one upload.
CHOICES: tuple[Param[Any], ...] = (READING, TYPES, USE, PLAN, TASKS)
FRESH = dict.fromkeys(param.name for param in (*CHOICES, TRAIN, PREVIEW, FIRST_COLUMN))

AUTO = "auto"
YES_OR_NO = {"yes": True, "no": False}
#: Option: (label, labels by value). A link can ask for nothing else.
READING_CHOICES = {
    "separator": ("Separator", {",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Bar", " ": "Space"}),
    "decimal": ("Decimal mark", {".": "Point: 1.5", ",": "Comma: 1,5"}),
    "header": ("First row", {"yes": "Column names", "no": "Data"}),
    "day_first": ("Dates", {"yes": "Day first", "no": "Month first"}),
    "encoding": (
        "Encoding",
        {
            "utf-8": "UTF-8",
            "utf-16": "UTF-16",
            "cp1252": "Western European",
            "cp1250": "Central European",
            "cp1251": "Cyrillic",
            "cp1253": "Greek",
            "cp1254": "Turkish",
            "cp1255": "Hebrew",
            "cp1256": "Arabic",
            "cp1257": "Baltic",
            "cp874": "Thai",
            "cp932": "Japanese",
            "gb18030": "Chinese, simplified",
            "cp950": "Chinese, traditional",
            "cp949": "Korean",
        },
    ),
}


def entry[T: str](
    query: Query, param: Param[dict[str, Any]], key: str, default: T, among: Collection[T]
) -> T:
    """One entry of a mapping param, or `default` where it is absent or not allowed."""
    value = query.read(param, {}).get(key)
    if value is None:
        return default
    for allowed in among:
        if value == allowed:
            return allowed
    query.complain(
        f"The link's choice “{str(value)[:40]}” for “{key[:40]}” is not on offer, and was ignored."
    )
    return default


def reading_choices(query: Query) -> dict[str, str]:
    chosen = {
        option: entry(query, READING, option, AUTO, [AUTO, *labels])
        for option, (_, labels) in READING_CHOICES.items()
    }
    return {**chosen, "sheet": str(query.read(READING, {}).get("sheet") or "")}


def read_options(choices: Mapping[str, str]) -> ReadOptions:
    given: dict[str, Any] = {
        option: YES_OR_NO.get(value, value)
        for option, value in choices.items()
        if option in READING_CHOICES and value != AUTO
    }
    return ReadOptions(**given, sheet=choices["sheet"] or None)


def choice_for(value: object) -> object:
    """The inverse of `read_options`, for one option."""
    return next((word for word, meaning in YES_OR_NO.items() if value is meaning), value)
