"""How long work tells its caller where it is, and gives the caller a chance to stop it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

#: Given the share done and a few words, each None when unchanged. It may raise to stop the work.
Watcher = Callable[[float | None, str | None], None]

_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


@contextmanager
def watching(watcher: Watcher) -> Iterator[None]:
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


@contextmanager
def quietly() -> Iterator[None]:
    """For one part of a larger job: the watcher can still stop it, but hears nothing of its progress."""
    outer = _watcher.get()
    with watching(lambda done, doing: outer(None, None) if outer else None):
        yield


def report(done: float | None = None, doing: str | None = None) -> None:
    """Tell the watcher, if any. The black box calls this before each batch, so any method can be stopped."""
    if watcher := _watcher.get():
        watcher(done, doing)
