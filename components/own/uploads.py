"""One browser's uploads, as plain files that any worker can read. The format is in the docs:

uploads/<SHA-256 of the browser's secret>/<upload id>/{original, upload.json, <recipe id>.recipe.json}
"""

import hashlib
import json
import os
import re
import secrets
import shutil
import tempfile
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO, Any

import chardet

from ...datasets.reading.options import ReadOptions
from ...datasets.reading.table import unpacked
from ...explainers.errors import InputError
from ..store import home

FORMAT = 1
#: All that release 0.1.0 could read. Its recipes name columns as one of these spelt them.
FIRST_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
KEPT_DAYS = 30
MOST_UPLOADS = 20
MOST_RECIPES = 100
#: For all browsers together.
MOST_STORED_BYTES = 5 * 10**9
LONGEST_NAME = 120

GONE = (
    "This link is to an upload that is not here. It was removed, is over "
    f"{KEPT_DAYS} days old, or was sent from another browser."
)

_ID = re.compile("[0-9a-f]{16}")


@dataclass(frozen=True)
class Upload:
    folder: Path
    #: The file's name on the user's machine. Only ever shown, and read for its suffix.
    name: str
    size: int
    sent: float
    #: The encoding to take where the user names none.
    encoding: str | None = None

    @property
    def id(self) -> str:
        return self.folder.name

    def settled(self, options: ReadOptions) -> ReadOptions:
        return replace(options, encoding=options.encoding or self.encoding)

    def save(self) -> None:
        record = {"name": self.name, "size": self.size, "sent": self.sent, "encoding": self.encoding}
        _write(self.folder / "upload.json", record)

    def content(self) -> bytes:
        try:
            content = (self.folder / "original").read_bytes()
        except FileNotFoundError as error:
            raise InputError(GONE) from error
        self.require_size(len(content))
        return content

    def require_size(self, found: int) -> None:
        if found != self.size:
            raise InputError(
                f"The upload is cut short or damaged: the server has {found:,} bytes of {self.name}, "
                f"which had {self.size:,}. Upload it again."
            )

    def recipes(self) -> dict[str, dict[str, Any]]:
        """What has been trained on it, by id, the latest first."""
        found = {path.name.partition(".")[0]: _read(path) for path in self.folder.glob("*.recipe.json")}
        known = [(key, record) for key, record in found.items() if record]
        return dict(sorted(known, key=lambda each: -each[1]["saved"]))

    def save_recipe(self, key: str, recipe: Mapping[str, Any]) -> None:
        """As the latest."""
        for oldest in [each for each in self.recipes() if each != key][MOST_RECIPES - 1 :]:
            (self.folder / f"{oldest}.recipe.json").unlink(missing_ok=True)
        try:
            _write(self.folder / f"{key}.recipe.json", {**recipe, "saved": time.time()})
        except FileNotFoundError as error:
            raise InputError(GONE) from error


class Uploads:
    def __init__(self, secret: str) -> None:
        # Hashed, so that no text of the browser's is a path, and the folder's name opens nothing.
        self.owner = hashlib.sha256(secret.encode()).hexdigest()
        self._folder = _root() / self.owner

    def all(self) -> list[Upload]:
        """The latest first."""
        found = (self.get(folder.name) for folder in _listed(self._folder, "*"))
        return sorted(filter(None, found), key=lambda upload: -upload.sent)

    def get(self, upload_id: str) -> Upload | None:
        record = _read(self._folder / upload_id / "upload.json") if _ID.fullmatch(upload_id) else None
        if not record or _is_old(record["sent"]):
            return None
        fields = (record["name"], record["size"], record["sent"], record.get("encoding"))
        upload = Upload(self._folder / upload_id, *fields)
        return upload if "encoding" in record else _migrated(upload)

    def add(self, name: str, content: IO[bytes], size: int) -> Upload:
        remove_old()
        if len(self.all()) >= MOST_UPLOADS:
            raise InputError(f"This browser has {MOST_UPLOADS} uploads, which is the most. Remove one first.")
        if sum(stat.st_size for stat in _originals().values()) + size > MOST_STORED_BYTES:
            raise InputError(f"The server's {MOST_STORED_BYTES / 1e9:g} GB for uploads is full.")
        upload = Upload(self._folder / secrets.token_hex(8), name[-LONGEST_NAME:], size, time.time())
        _root().mkdir(mode=0o700, parents=True, exist_ok=True)
        upload.folder.mkdir(mode=0o700, parents=True)
        try:
            with (upload.folder / "original").open("wb") as file:
                shutil.copyfileobj(content, file)
                upload.require_size(file.tell())
            # Written last: until it exists, no worker sees the upload.
            upload.save()
        except BaseException:
            shutil.rmtree(upload.folder)
            raise
        return upload

    def remove(self, upload_id: str) -> bool:
        upload = self.get(upload_id)
        if upload:
            shutil.rmtree(upload.folder, ignore_errors=True)
        return upload is not None


def _migrated(upload: Upload) -> Upload:
    """An upload of release 0.1.0. What is damaged is refused when it is read."""
    with suppress(InputError, OSError):
        data = unpacked(upload.content())
        found = chardet.detect(data, max_bytes=len(data), include_encodings=FIRST_ENCODINGS)["encoding"]
        # Today's reader agrees about Unicode.
        upload = replace(upload, encoding="cp1252" if "1252" in str(found) else None)
        upload.save()
    return upload


def remove_old() -> None:
    """By the file's own time, so that one cut off by a crash goes too."""
    for path, stat in _originals().items():
        if _is_old(stat.st_mtime):
            shutil.rmtree(path.parent, ignore_errors=True)


def _originals() -> dict[Path, os.stat_result]:
    found = {}
    for path in _listed(_root(), "*/*/original"):
        # Another worker may be removing it.
        with suppress(FileNotFoundError):
            found[path] = path.stat()
    return found


def _root() -> Path:
    return home() / "uploads"


def _listed(folder: Path, pattern: str) -> list[Path]:
    """Nothing where the folder cannot be reached: the rest of the app needs no disk."""
    return list(folder.glob(pattern)) if os.path.isdir(folder) else []


def _is_old(sent: float) -> bool:
    return time.time() - sent > KEPT_DAYS * 24 * 3600


def _read(path: Path) -> dict[str, Any] | None:
    """None for what is absent, damaged or in another version's format."""
    try:
        record = json.loads(path.read_bytes())
    except (OSError, ValueError):
        return None
    return record if isinstance(record, dict) and record.get("format") == FORMAT else None


def _write(path: Path, record: Mapping[str, Any]) -> None:
    """In one step, so that another worker never reads half of it."""
    with tempfile.NamedTemporaryFile("w", dir=path.parent, delete=False) as draft:
        json.dump({"format": FORMAT, **record}, draft)
    Path(draft.name).replace(path)
