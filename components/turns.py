"""Whose turn it is on the processor, so that quick jobs stay quick beside slow ones.

Nobody knows beforehand which a job is. Each starts as quick, in order of arrival, and one at a time:
threads that share the interpreter only slow each other. One that lasts counts as slow from then on: it
frees its place, and pauses now and then while quick ones run. A job that waits for a model, or hangs in one,
frees its place too, and is no load.

No running job ever waits for another here, so one that holds a lock cannot cause a deadlock.
"""

import math
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager

#: How long a slow job works between pauses.
SLICE_SECONDS = 0.05
#: A slow job that has come to no pause for this long is stuck in a call.
STUCK_SECONDS = 10.0


class Overloaded(BaseException):
    """Too many slow jobs are running for one more. Like a cancellation, it is no fault of the work."""


class Turns:
    def __init__(self, quick_at_once: int = 1, most_slow: int = 16, slow_after: float = 0.5) -> None:
        self._quick_at_once, self._most_slow, self._slow_after = quick_at_once, most_slow, slow_after
        self._changed = threading.Condition()
        self._queue: deque[object] = deque()
        #: When each running job turns slow, or turned, the oldest job first.
        self._slow_from: dict[object, float] = {}
        #: When each slow job last came to a pause.
        self._paused: dict[object, float] = {}

    @contextmanager
    def take(self) -> Iterator[Callable[[bool], None]]:
        """Wait for a turn. The job calls what this yields wherever it can pause, saying if it only waits."""
        job = object()
        with self._changed:
            self._queue.append(job)
            while self._queue[0] is not job or self._quick() >= self._quick_at_once:
                # Only the first in line need notice that a running job has turned slow.
                self._changed.wait(SLICE_SECONDS if self._queue[0] is job else None)
            self._slow_from[self._queue.popleft()] = next_pause = time.monotonic() + self._slow_after
            self._changed.notify_all()

        def give_way(is_waiting: bool) -> None:
            nonlocal next_pause
            if is_waiting:
                with self._changed:
                    self._slow_from[job] = 0
                    self._paused.pop(job, None)
            elif time.monotonic() >= next_pause:
                self._pause(job)
                next_pause = time.monotonic() + SLICE_SECONDS

        try:
            yield give_way
        finally:
            with self._changed:
                del self._slow_from[job]
                self._paused.pop(job, None)
                self._changed.notify_all()

    def _pause(self, job: object) -> None:
        with self._changed:
            self._paused[job] = now = time.monotonic()
            slow = [
                each for each in self._slow_from if now - self._paused.get(each, -math.inf) < STUCK_SECONDS
            ]
            if slow.index(job) >= self._most_slow:
                raise Overloaded
            # Together the slow jobs keep a fifth of the time, however many quick ones come.
            self._changed.wait_for(lambda: not self._quick(), 5 * len(slow) * SLICE_SECONDS)

    def _quick(self) -> int:
        now = time.monotonic()
        return sum(now < slow_from for slow_from in self._slow_from.values())
