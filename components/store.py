"""Where whybox keeps things on disk, so that any worker can answer and a restart loses nothing."""

import os
from functools import cache
from pathlib import Path

import diskcache
import platformdirs

VIEW_CACHE_BYTES = 256 * 2**20


def home() -> Path:
    folder = Path(os.environ.get("WHYBOX_HOME") or platformdirs.user_cache_dir("whybox"))
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def open_view_cache() -> diskcache.Cache:
    return diskcache.Cache(home() / "views", size_limit=VIEW_CACHE_BYTES)


@cache
def code_version() -> str:
    """Changes whenever the source does, so that a cached view never outlives the code that drew it."""
    root = Path(__file__).parent.parent
    sources = (
        path for part in ("components", "datasets", "explainers") for path in (root / part).rglob("*.py")
    )
    return f"{root}@{max(path.stat().st_mtime_ns for path in sources)}"
