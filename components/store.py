"""Where whybox keeps things on disk, so that any worker can answer and a restart loses nothing."""

import os
import threading
import time
from collections.abc import Hashable
from functools import cache
from pathlib import Path
from typing import Any

import diskcache
import platformdirs

VIEW_CACHE_BYTES = 256 * 2**20
MEMORY_BYTES = 64 * 2**20


def home() -> Path:
    folder = Path(os.environ.get("WHYBOX_HOME") or platformdirs.user_cache_dir("whybox"))
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def open_view_cache() -> diskcache.Cache:
    return diskcache.Cache(home() / "views", size_limit=VIEW_CACHE_BYTES)


class MemoryStore:
    """The part of `diskcache.Cache` that jobs use, for views of users' data: they never reach the disk."""

    def __init__(self, most_bytes: int = MEMORY_BYTES) -> None:
        #: Key: (value, deadline, bytes), the oldest first.
        self._items: dict[Hashable, tuple[Any, float, int]] = {}
        self._most_bytes, self._bytes = most_bytes, 0
        self._lock = threading.RLock()

    def get(self, key: Hashable, default: Any = None) -> Any:
        value, deadline, _ = self._items.get(key, (default, 0.0, 0))
        return value if time.monotonic() < deadline else default

    def set(self, key: Hashable, value: Any, expire: float) -> None:
        size = 500 + sum(len(body) for _, body in getattr(value, "pieces", {}).values())
        with self._lock:
            self.delete(key)
            while self._items and self._bytes + size > self._most_bytes:
                self.delete(next(iter(self._items)))
            self._items[key] = (value, time.monotonic() + expire, size)
            self._bytes += size

    def add(self, key: Hashable, value: Any, expire: float) -> bool:
        with self._lock:
            if absent := self.get(key) is None:
                self.set(key, value, expire)
            return absent

    def delete(self, key: Hashable) -> None:
        with self._lock:
            self._bytes -= self._items.pop(key, (None, 0.0, 0))[2]

    def forget_results(self) -> None:
        with self._lock:
            for key in [key for key, item in self._items.items() if hasattr(item[0], "pieces")]:
                self.delete(key)


@cache
def code_version() -> str:
    """Changes whenever the source does, so that a cached view never outlives the code that drew it."""
    root = Path(__file__).parent.parent
    sources = (
        path for part in ("components", "datasets", "explainers") for path in (root / part).rglob("*.py")
    )
    return f"{root}@{max(path.stat().st_mtime_ns for path in sources)}"
