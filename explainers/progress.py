"""How long work tells its caller where it is, and gives the caller a chance to stop it."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

#: Given the share done and a few words, each None when unchanged. It may raise to stop the work.
Watcher = Callable[[float | None, str | None], None]

#: Reported by work that only waits, and so needs no turn on the processor.
WAITING = "Waiting for the model"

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
    with watching(lambda done, doing: outer(None, doing if doing == WAITING else None) if outer else None):
        yield


@contextmanager
def holding(lock: "threading.Lock | threading.RLock") -> Iterator[None]:
    """`with lock`, but the wait is reported, so that it can be stopped."""
    while not lock.acquire(timeout=0.05):
        report(None, WAITING)
    try:
        yield
    finally:
        lock.release()


def report(done: float | None = None, doing: str | None = None) -> None:
    """Tell the watcher, if any. The black box calls this before each batch, so any method can be stopped."""
    if watcher := _watcher.get():
        watcher(done, doing)
