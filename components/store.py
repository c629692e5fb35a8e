"""Where whybox keeps things on disk, so that any worker can answer and a restart loses nothing."""

import hashlib
import logging
import os
import pickle
import threading
import time
import zlib
from collections.abc import Hashable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import platformdirs

VIEW_CACHE_BYTES = 256 * 2**20
MEMORY_BYTES = 64 * 2**20
#: What even the smallest file takes of a disk.
BLOCK_BYTES = 4096
#: A file that expired longer ago than this is not one that is still being written.
DRAFT_SECONDS = 60
#: Nothing else in the folder is ever removed. The last two are what release 0.1.0 wrote.
CACHE_FILES = ("*.view", "*.draft", "cache.db*", "??/??/*.val")

log = logging.getLogger(__name__)


def home() -> Path:
    """It may not exist yet."""
    return Path(os.environ.get("WHYBOX_HOME") or platformdirs.user_cache_dir("whybox"))


class MemoryStore:
    """Values that expire, for views of users' data: they never reach the disk."""

    def __init__(self, most_bytes: int = MEMORY_BYTES) -> None:
        #: Key: (value, deadline, bytes), the oldest first.
        self._items: dict[Hashable, tuple[Any, float, int]] = {}
        self._most_bytes, self._bytes = most_bytes, 0
        self._lock = threading.RLock()

    def get(self, key: Hashable) -> Any:
        value, deadline, _ = self._items.get(key, (None, 0.0, 0))
        return value if time.monotonic() < deadline else None

    def set(self, key: Hashable, value: Any, expire: float) -> None:
        size = 500 + sum(len(body) for _, body in getattr(value, "pieces", {}).values())
        with self._lock:
            self.delete(key)
            while self._items and self._bytes + size > self._most_bytes:
                self.delete(next(iter(self._items)))
            self._items[key] = (value, time.monotonic() + expire, size)
            self._bytes += size

    def delete(self, key: Hashable) -> None:
        with self._lock:
            self._bytes -= self._items.pop(key, (None, 0.0, 0))[2]

    def forget_results(self) -> None:
        with self._lock:
            for key in [key for key, item in self._items.items() if hasattr(item[0], "pieces")]:
                self.delete(key)


class DiskStore:
    """Values that expire, shared by all workers. A damaged one is absent, and one that the disk refuses stays
    in this process's memory.

    A file each, not SQLite: that maps its files into memory, so that truncating one kills the process.
    """

    def __init__(self, folder: Path, most_bytes: int = VIEW_CACHE_BYTES) -> None:
        self._folder, self._most_bytes = folder, most_bytes
        self._unwritten = MemoryStore()
        self._bytes_until_cull = 0
        self._has_warned = False

    def get(self, key: Hashable) -> Any:
        if (value := self._unwritten.get(key)) is not None:
            return value
        try:
            content = self._path(key).read_bytes()
        except OSError:
            return None
        if content[:8] != _checksum(content[8:]):
            return None
        deadline, value = pickle.loads(content[8:])
        return value if time.time() < deadline else None

    def set(self, key: Hashable, value: Any, expire: float) -> None:
        deadline = time.time() + expire
        content = pickle.dumps((deadline, value))
        draft = self._folder / f"{os.getpid()}-{threading.get_ident()}.draft"
        try:
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._make_room(len(content))
            draft.write_bytes(_checksum(content) + content)
            # So that culling need not open the file.
            os.utime(draft, (deadline, deadline))
            draft.replace(self._path(key))
            self._unwritten.delete(key)
        except OSError as error:
            self._unwritten.set(key, value, expire)
            _remove(draft)
            if not self._has_warned:
                self._has_warned = True
                log.warning("whybox keeps views in memory while it cannot write its cache: %s", error)

    def delete(self, key: Hashable) -> None:
        self._unwritten.delete(key)
        _remove(self._path(key))

    def _path(self, key: Hashable) -> Path:
        return self._folder / f"{hashlib.blake2b(repr(key).encode(), digest_size=16).hexdigest()}.view"

    def _make_room(self, size: int) -> None:
        """Now and then, remove what has expired, and what expires soonest until an eighth is free."""
        self._bytes_until_cull -= size + BLOCK_BYTES
        if self._bytes_until_cull >= 0:
            return
        self._bytes_until_cull = self._most_bytes // 8
        files = []
        for path in (path for pattern in CACHE_FILES for path in self._folder.glob(pattern)):
            # Another worker may be removing it.
            with suppress(OSError):
                files.append((path.stat(), path))
        room = self._most_bytes - self._bytes_until_cull - size
        for stat, path in sorted(files, key=lambda each: -each[0].st_mtime):
            room -= stat.st_size + BLOCK_BYTES
            if room < 0 or stat.st_mtime < time.time() - DRAFT_SECONDS:
                _remove(path)


Store = MemoryStore | DiskStore


def _checksum(content: bytes) -> bytes:
    return b"%08x" % zlib.crc32(content, len(content) + 1)


def _remove(path: Path) -> None:
    with suppress(OSError):
        path.unlink()


@cache
def code_version() -> str:
    """Changes whenever the source does, so that a cached view never outlives the code that drew it."""
    root = Path(__file__).parent.parent
    sources = (
        path for part in ("components", "datasets", "explainers") for path in (root / part).rglob("*.py")
    )
    return f"{root}@{max(path.stat().st_mtime_ns for path in sources)}"
