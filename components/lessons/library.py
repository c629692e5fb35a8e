"""Finds lessons: those that ship, and those in the folder that WHYBOX_LESSONS names."""

import os
import re
from functools import lru_cache
from pathlib import Path

from ...explainers.errors import InputError
from ..query import Query, text_param
from .lesson import Lesson, read_lesson

LESSON = text_param("lesson")

FOLDER_VARIABLE = "WHYBOX_LESSONS"
BUILT_IN = Path(__file__).parent / "texts"
LIST_PATH = "/lessons"


def use_folder(folder: str | Path) -> None:
    """Offer the lessons in `folder` too."""
    if not Path(folder).is_dir():
        raise InputError(f"There is no folder of lessons at {folder}.")
    os.environ[FOLDER_VARIABLE] = str(Path(folder).resolve())


def own_folder() -> Path | None:
    return Path(named) if (named := os.environ.get(FOLDER_VARIABLE)) else None


def lesson_files() -> dict[str, Path]:
    """By key: the file's name without the number that orders it. A lecturer's replaces its namesake."""
    files: dict[str, Path] = {}
    for folder in filter(None, [BUILT_IN, own_folder()]):
        # Hidden files are editors' drafts and the like.
        for path in sorted(folder.glob("[!.]*.toml"), key=_order):
            key = re.sub(r"^\d+[-_ ](?=.)", "", path.stem)
            key = path.stem if key in files and files[key].parent == folder else key
            files.pop(key, None)
            files[key] = path
    return files


def open_lesson(path: Path) -> Lesson:
    try:
        return _read(path.name, path.read_bytes())
    except OSError as error:
        raise InputError(f"{path.name}: {error.strerror}.") from error


def lessons_version(path: str, query: Query) -> str:
    """For a view's cache key: it changes when a file that the view may show is edited."""
    if path != LIST_PATH and LESSON.name not in query.values:
        return ""
    stamps = [(file, file.stat().st_mtime_ns) for file in lesson_files().values() if file.exists()]
    return f"{own_folder()} {stamps}"


def _order(path: Path) -> tuple[int, str]:
    number = re.match(r"\d+", path.stem)
    return int(number[0]) if number else 0, path.stem


_read = lru_cache(maxsize=64)(read_lesson)
