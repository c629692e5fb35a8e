import threading

import diskcache
import pytest

from whybox.components.jobs import Jobs
from whybox.explainers.progress import report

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
    yield lambda **options: made.append(Jobs(diskcache.Cache(tmp_path), **options)) or made[-1]
    for jobs in made:
        jobs.close()


def test_two_workers_compute_one_request_once(new_jobs):
    first, second, work = new_jobs(), new_jobs(), Gate()
    first.poll("key", work, "ann", 0)
    assert work.started.wait(10)
    status = second.poll("key", work, "bob", 0)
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


def test_a_long_job_does_not_hold_up_a_short_one(new_jobs):
    jobs = new_jobs()
    jobs.poll("long", Gate(), "ann", 0)
    assert jobs.poll("short", lambda publish: PIECES, "bob", 10).state == "done"


def test_overload_is_said(new_jobs):
    jobs = new_jobs(most_waiting=1)
    jobs.poll("first", Gate(), "ann", 0)
    assert jobs.poll("second", Gate(), "bob", 0).state == "busy"


def test_a_fault_is_named(new_jobs):
    status = new_jobs().poll("key", lambda publish: 1 / 0, "ann", 10)
    assert (status.state, status.doing) == ("failed", "ZeroDivisionError: division by zero")
