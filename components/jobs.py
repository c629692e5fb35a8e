"""Runs work in a bounded number of threads, once per request, for as long as somebody is waiting.

Threads, because a forked worker hangs once torch has run. Progress and results are in the store, so a poll
may reach any process. A poll for a job of this process touches only memory: under load most polls are such.
"""

import logging
import math
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Literal

from ..explainers.errors import ModelError, model_errors
from ..explainers.progress import WAITING, watching
from .store import Store
from .turns import Overloaded, Turns
from .view import Pieces

#: Given a way to publish what is ready, returns the whole.
Work = Callable[[Callable[[Pieces], None]], Pieces]

#: A viewer that stops polling for this long has left; a job silent for this long has died with its process.
LEASE_SECONDS = 10.0
BEAT_SECONDS = 0.2
#: A job that waits for its turn has no news, so a poll stays longer rather than come back.
QUEUED_PATIENCE = 5
RESULT_SECONDS = 24 * 3600

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Status:
    state: Literal["working", "done", "busy", "failed"]
    pieces: Pieces = field(default_factory=dict)
    done: float | None = None
    doing: str = "Working"


QUEUED = Status("working", doing="Waiting for a turn")


@dataclass
class _Job:
    status: Status = QUEUED
    ended: threading.Event = field(default_factory=threading.Event)
    has_failed: bool = False
    #: When each viewer's lease ends.
    viewers: dict[str, float] = field(default_factory=dict)


class Abandoned(BaseException):
    """Nobody waits for the job. Not an Exception, so that no handler on the way mistakes it for a fault."""


class Jobs:
    def __init__(self, store: Store, turns: Turns | None = None, most_waiting: int = 150) -> None:
        self._store, self._turns, self._most_waiting = store, turns or Turns(), most_waiting
        #: Those that run, or wait for their turn, in this process.
        self._jobs: dict[str, _Job] = {}
        self._lock = threading.Lock()
        self._closed = False

    def poll(self, key: str, work: Work, viewer: str, patience: float = 0.4) -> Status:
        """Start the job if need be, and wait `patience` seconds for it. A viewer wants one at a time."""
        with self._lock:
            job = self._jobs.get(key)
            self._leave(viewer, unless=job)
            if job is None:
                if result := self._stored("result", key) or self._collect_failure(key, viewer):
                    return result
                if len(self._jobs) >= self._most_waiting:
                    return Status("busy")
                job = self._start(key, work, viewer)
            if job:
                job.viewers[viewer] = time.monotonic() + LEASE_SECONDS
        if job is None:
            return self._wait_for_another_process(key, time.monotonic() + patience)
        if not job.ended.wait(patience) and job.status is QUEUED:
            job.ended.wait(QUEUED_PATIENCE * patience)
        with self._lock:
            if job.has_failed:
                self._store.delete(("failure", key, viewer))
            return job.status

    def leave(self, viewer: str) -> None:
        with self._lock:
            self._leave(viewer)

    def close(self) -> None:
        """Stop each job at its next model call, and let the next server take it up at once."""
        with self._lock:
            self._closed = True
            for key in self._jobs:
                self._store.delete(("status", key))

    def _leave(self, viewer: str, unless: _Job | None = None) -> None:
        for job in self._jobs.values():
            if job is not unless:
                job.viewers.pop(viewer, None)

    def _start(self, key: str, work: Work, viewer: str) -> _Job | None:
        """None if another process has the job, or has just finished it. Two that start at once both work."""
        if self._stored("status", key) or self._stored("result", key):
            return None
        self._store.set(("status", key), QUEUED, LEASE_SECONDS)
        job = self._jobs[key] = _Job(viewers={viewer: time.monotonic() + LEASE_SECONDS})
        # A daemon, so that Ctrl-C need not wait for a model to finish training.
        threading.Thread(target=self._run, args=(key, job, work), daemon=True).start()
        return job

    def _is_wanted(self, key: str, job: _Job) -> bool:
        leases = list(job.viewers.values())
        return max(leases, default=0) > time.monotonic() or bool(self._store.get(("wanted", key)))

    def _wait_for_another_process(self, key: str, deadline: float) -> Status:
        self._store.set(("wanted", key), True, expire=LEASE_SECONDS)
        while not (result := self._stored("result", key)) and time.monotonic() < deadline:
            time.sleep(0.03)
        return result or self._stored("status", key) or Status("working")

    def _stored(self, kind: str, key: str) -> Status | None:
        status: Status | None = self._store.get((kind, key))
        return status

    def _collect_failure(self, key: str, viewer: str) -> Status | None:
        status: Status | None = self._store.get(("failure", key, viewer))
        if status:
            self._store.delete(("failure", key, viewer))
        return status

    def _run(self, key: str, job: _Job, work: Work) -> None:
        errors: list[ModelError] = []
        model_errors.set(errors)
        status = self._outcome(key, job, work)
        # A view may show the model's error in place, but the model may answer next time.
        if status and status.state == "done" and not errors:
            job.status = status
            job.ended.set()
            self._store.set(("result", key), status, expire=RESULT_SECONDS)
            status = None
        with self._lock:
            if status:
                job.status, job.has_failed = status, True
                # For each who waits, and once, so that trying again really tries again.
                for viewer in job.viewers:
                    self._store.set(("failure", key, viewer), status, expire=LEASE_SECONDS)
            del self._jobs[key]
            self._store.delete(("status", key))
        job.ended.set()

    def _outcome(self, key: str, job: _Job, work: Work) -> Status | None:
        """None if the job was abandoned."""
        try:
            return Status("done", self._work(key, job, work))
        except Abandoned:
            return None
        except Overloaded:
            return Status("busy")
        # Even a model's sys.exit() must not leave its viewers waiting.
        except BaseException as error:
            log.exception("A view could not be drawn")
            return Status("failed", job.status.pieces, doing=f"{type(error).__name__}: {error}")

    def _work(self, key: str, job: _Job, work: Work) -> Pieces:
        # Most jobs end before their first beat, and so never write their progress.
        last_beat, task = math.inf, "Working"

        def watch(done: float | None, doing: str | None) -> None:
            nonlocal last_beat, task
            is_waiting = doing == WAITING
            if not is_waiting and (done is not None or doing):
                task = doing or task
                job.status = replace(job.status, done=None if done is None else float(done))
            if job.status.doing != (shown := WAITING if is_waiting else task):
                job.status = replace(job.status, doing=shown)
            if self._closed or not self._is_wanted(key, job):
                raise Abandoned
            if time.monotonic() - last_beat > BEAT_SECONDS:
                self._store.set(("status", key), job.status, expire=LEASE_SECONDS)
                last_beat = time.monotonic()
            give_way(is_waiting)

        def publish(pieces: Pieces) -> None:
            job.status = replace(job.status, pieces=pieces)
            watch(None, None)

        with self._turns.take() as give_way, watching(watch):
            last_beat = time.monotonic()
            watch(None, None)
            return work(publish)
