"""Whose turn it is on the processor, so that quick jobs stay quick beside slow ones.

Nobody knows beforehand which a job is. Each starts as quick, in order of arrival, and one at a time:
threads that share the interpreter only slow each other. One that lasts counts as slow from then on: it
frees its place, and pauses now and then while quick ones run.

No running job ever waits for another here, so one that holds a lock cannot cause a deadlock.
"""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager

#: How long a slow job works between pauses.
SLICE_SECONDS = 0.05


class Overloaded(BaseException):
    """Too many slow jobs are running for one more. Like a cancellation, it is no fault of the work."""


class Turns:
    def __init__(self, quick_at_once: int = 1, most_slow: int = 16, slow_after: float = 0.5) -> None:
        self._quick_at_once, self._most_slow, self._slow_after = quick_at_once, most_slow, slow_after
        self._changed = threading.Condition()
        self._queue: deque[object] = deque()
        #: When each running job started, the oldest first.
        self._started: dict[object, float] = {}

    @contextmanager
    def take(self) -> Iterator[Callable[[], None]]:
        """Wait for a turn. Yields the function that the job calls wherever it can be paused."""
        job = object()
        with self._changed:
            self._queue.append(job)
            while self._queue[0] is not job or self._quick() >= self._quick_at_once:
                # Only the first in line need notice that a running job has turned slow.
                self._changed.wait(SLICE_SECONDS if self._queue[0] is job else None)
            self._started[self._queue.popleft()] = now = time.monotonic()
            self._changed.notify_all()
        next_pause = now + self._slow_after

        def give_way() -> None:
            nonlocal next_pause
            if time.monotonic() < next_pause:
                return
            with self._changed:
                if list(self._started).index(job) >= self._most_slow:
                    raise Overloaded
                slow = len(self._started) - self._quick()
                # Together the slow jobs keep a fifth of the time, however many quick ones come.
                self._changed.wait_for(lambda: not self._quick(), 5 * slow * SLICE_SECONDS)
            next_pause = time.monotonic() + SLICE_SECONDS

        try:
            yield give_way
        finally:
            with self._changed:
                del self._started[job]
                self._changed.notify_all()

    def _quick(self) -> int:
        recently = time.monotonic() - self._slow_after
        return sum(start > recently for start in self._started.values())
