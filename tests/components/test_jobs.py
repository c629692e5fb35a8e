import sys
import threading
from contextlib import suppress

import pytest

from whybox.components.jobs import Jobs, Status
from whybox.components.store import DiskStore, MemoryStore
from whybox.components.turns import Turns
from whybox.explainers.errors import ModelError
from whybox.explainers.progress import WAITING, holding, report

PIECES = {"text:answer": ("digest", b'"42"')}


class Gate:
    """Work that reports its progress until it is let through."""

    def __init__(self):
        self.runs, self.started, self.open, self.ended = 0, *(threading.Event() for _ in range(3))

    def __call__(self, publish):
        self.runs += 1
        try:
            report(0.5, "Counting")
            self.started.set()
            while not self.open.wait(0.01):
                report()
            return PIECES
        finally:
            self.ended.set()


@pytest.fixture
def new_jobs(tmp_path):
    made = []
    yield lambda **options: made.append(Jobs(DiskStore(tmp_path), **options)) or made[-1]
    for jobs in made:
        jobs.close()


def test_two_workers_compute_one_request_once(new_jobs):
    first, second, work = new_jobs(), new_jobs(), Gate()
    first.poll("key", work, "ann", 0)
    assert work.started.wait(10)
    while (status := second.poll("key", work, "bob", 0.05)).done is None:
        assert work.runs == 1
    assert (status.state, status.done, status.doing) == ("working", 0.5, "Counting")
    work.open.set()
    assert first.poll("key", work, "ann", 10).pieces == second.poll("key", work, "bob").pieces == PIECES
    assert work.runs == 1


def test_a_job_stops_only_when_its_last_viewer_has_left(new_jobs):
    jobs, work = new_jobs(), Gate()
    for viewer in ("ann", "bob"):
        jobs.poll("key", work, viewer, 0)
    jobs.leave("ann")
    assert not work.ended.wait(0.5)
    jobs.poll("another", lambda publish: PIECES, "bob")
    assert work.ended.wait(10)


def test_overload_is_said(new_jobs):
    jobs = new_jobs(most_waiting=1)
    jobs.poll("first", Gate(), "ann", 0)
    assert jobs.poll("second", Gate(), "bob", 0).state == "busy"


def test_a_fault_is_named(new_jobs):
    status = new_jobs().poll("key", lambda publish: 1 / 0, "ann", 10)
    assert (status.state, status.doing) == ("failed", "ZeroDivisionError: division by zero")


def test_a_short_job_runs_however_many_slow_ones_do(new_jobs):
    jobs, slow = new_jobs(turns=Turns(slow_after=0.05)), [Gate() for _ in range(8)]
    for number, work in enumerate(slow):
        jobs.poll(f"slow {number}", work, f"viewer {number}", 0)
    assert all(work.started.wait(10) for work in slow)
    assert jobs.poll("short", lambda publish: PIECES, "bob", 10).state == "done"
    assert not any(work.ended.is_set() for work in slow)


def test_the_newest_slow_job_is_turned_away_and_the_others_finish(new_jobs):
    jobs, first = new_jobs(turns=Turns(most_slow=1, slow_after=0.05)), Gate()
    jobs.poll("first", first, "ann", 0)
    assert first.started.wait(10)
    assert jobs.poll("second", Gate(), "bob", 10).state == "busy"
    first.open.set()
    assert jobs.poll("first", first, "ann", 10).state == "done"


def test_a_job_waits_for_its_turn_and_never_runs_if_its_viewer_leaves(new_jobs):
    jobs, first, second = new_jobs(turns=Turns(slow_after=60)), Gate(), Gate()
    jobs.poll("first", first, "ann", 0)
    assert first.started.wait(10)
    assert jobs.poll("second", second, "bob", 0.05).doing == "Waiting for a turn"
    jobs.leave("bob")
    first.open.set()
    assert jobs.poll("third", lambda publish: PIECES, "cy", 10).state == "done"
    assert second.runs == 0


def test_the_memory_store_drops_the_oldest_at_its_limit():
    store, result = MemoryStore(most_bytes=10_000), Status("done", {"text:a": ("digest", b"x" * 3000)})
    for number in range(10):
        store.set(number, result, 60)
    assert [number for number in range(10) if store.get(number)] == [8, 9]


def test_a_models_error_reaches_each_who_waited_once_and_is_not_kept(new_jobs):
    jobs, gate, down = new_jobs(), Gate(), {"text:answer": ("other", b'"down"')}

    def work(publish):
        gate(publish)
        if gate.runs == 1:
            with suppress(ModelError):
                raise ModelError("The service is down.")
            return down
        return PIECES

    for viewer in ("ann", "bob"):
        jobs.poll("key", work, viewer, 0)
    gate.open.set()
    assert jobs.poll("key", work, "ann", 10).pieces == jobs.poll("key", work, "bob", 10).pieces == down
    assert jobs.poll("key", work, "ann", 10).pieces == jobs.poll("key", work, "bob", 10).pieces == PIECES
    assert gate.runs == 2


def test_jobs_that_wait_for_a_hung_model_take_nobodys_place_and_can_be_left(new_jobs):
    jobs, model = new_jobs(turns=Turns(most_slow=1, slow_after=0.05)), threading.Lock()
    left = threading.Semaphore(0)

    def wait(publish):
        try:
            with holding(model):
                return PIECES
        finally:
            left.release()

    with model:
        for name in "abc":
            while (status := jobs.poll(name, wait, name, 0.05)).doing != WAITING:
                assert status.state == "working"
        slow = Gate()
        assert jobs.poll("slow", slow, "dee", 0.5).state == "working"
        slow.open.set()
        assert jobs.poll("slow", slow, "dee", 10).state == "done"
        jobs.leave("a")
        assert left.acquire(timeout=10)
    assert jobs.poll("b", wait, "b", 10).pieces == PIECES


def test_a_model_that_exits_is_a_failure(new_jobs):
    assert new_jobs().poll("key", lambda publish: sys.exit(3), "ann", 10).doing == "SystemExit: 3"
