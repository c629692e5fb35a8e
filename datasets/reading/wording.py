"""Pieces of the reader's notes and messages."""

from collections.abc import Sequence


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def shown(value: object, most: int = 50) -> str:
    """A cell in quotes, cut short."""
    text = str(value)
    return repr(text if len(text) <= most else text[:most] + "…")


def listed(items: Sequence[object], most: int = 5) -> str:
    return ", ".join(map(str, items[:most])) + f" and {len(items) - most:,} more" * (len(items) > most)


def names(columns: Sequence[object]) -> str:
    return listed([shown(column) for column in columns], 8)
