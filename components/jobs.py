"""Runs slow work in a bounded pool of threads, once per request, for as long as somebody is waiting.

Threads, because a forked worker hangs once torch has run. All state is in the store, so a poll may reach
any process.
"""

import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field, replace
from typing import Literal

import diskcache

from ..explainers.progress import watching
from .view import Pieces

#: Given a way to publish what is ready, returns the whole.
Work = Callable[[Callable[[Pieces], None]], Pieces]

#: A viewer that stops polling for this long has left; a job silent for this long has died with its process.
LEASE_SECONDS = 10.0
BEAT_SECONDS = 0.2
RESULT_SECONDS = 24 * 3600

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Status:
    state: Literal["working", "done", "busy", "failed"]
    pieces: Pieces = field(default_factory=dict)
    done: float | None = None
    doing: str = "Working"


class Abandoned(BaseException):
    """Nobody waits for the job. Not an Exception, so that no handler on the way mistakes it for a fault."""


class Jobs:
    def __init__(self, store: diskcache.Cache, workers: int = 4, most_waiting: int = 200) -> None:
        self._store = store
        self._pool = ThreadPoolExecutor(workers, thread_name_prefix="whybox-job")
        self._most_waiting = most_waiting
        self._futures: dict[str, Future[None]] = {}
        self._lock = threading.Lock()
        self._closed = False

    def poll(self, key: str, work: Work, viewer: str, patience: float = 0.4) -> Status:
        """Start the job if need be, and wait `patience` seconds for it. A viewer wants one at a time."""
        self._store.set(("wants", viewer), key, expire=LEASE_SECONDS)
        if result := self._result(key):
            return result
        with self._store.transact():
            self._store.set(("viewers", key), {viewer, *self._viewers(key)}, expire=LEASE_SECONDS)
        with self._lock:
            if key not in self._futures and len(self._futures) >= self._most_waiting:
                return Status("busy")
            if key not in self._futures and self._store.add(
                ("status", key), Status("working"), LEASE_SECONDS
            ):
                self._futures[key] = self._pool.submit(self._run, key, work)
            future = self._futures.get(key)
        if future:
            wait([future], patience)
        else:
            time.sleep(patience)
        return self._result(key) or self._store.get(("status", key)) or Status("working")

    def leave(self, viewer: str) -> None:
        self._store.delete(("wants", viewer))

    def close(self) -> None:
        self._closed = True
        self._pool.shutdown(wait=False)

    def _result(self, key: str) -> Status | None:
        result: Status | None = self._store.get(("result", key))
        return result

    def _viewers(self, key: str) -> list[str]:
        return [
            each for each in self._store.get(("viewers", key), ()) if self._store.get(("wants", each)) == key
        ]

    def _run(self, key: str, work: Work) -> None:
        status, last_beat = Status("working"), 0.0

        def beat() -> None:
            nonlocal last_beat
            if self._closed or not self._viewers(key):
                raise Abandoned
            self._store.set(("status", key), status, expire=LEASE_SECONDS)
            last_beat = time.monotonic()

        def watch(done: float | None, doing: str | None) -> None:
            nonlocal status
            if done is not None or doing:
                status = replace(
                    status, done=None if done is None else float(done), doing=doing or status.doing
                )
            if doing or time.monotonic() - last_beat > BEAT_SECONDS:
                beat()

        def publish(pieces: Pieces) -> None:
            nonlocal status
            status = replace(status, pieces=pieces)
            beat()

        try:
            beat()
            with watching(watch):
                self._store.set(("result", key), Status("done", work(publish)), expire=RESULT_SECONDS)
        except Abandoned:
            pass
        except Exception as error:
            log.exception("A view could not be drawn")
            failure = Status("failed", status.pieces, doing=f"{type(error).__name__}: {error}")
            # Kept only until those waiting have seen it, so that trying again really tries again.
            self._store.set(("result", key), failure, expire=1.5)
        finally:
            with self._lock:
                self._store.delete(("status", key))
                del self._futures[key]
