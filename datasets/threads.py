"""Keeps a built-in model to one core while it trains or answers.

BLAS and OpenMP threads spin while they wait for each other. When requests share the cores, that makes the
small products here tens of times slower than a single thread is.
"""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any

from threadpoolctl import ThreadpoolController

_lock = threading.Lock()
_blas_limit = ExitStack()
_users = 0


@contextmanager
def one_core(estimator: object) -> Iterator[None]:
    """OpenMP's limit is this thread's own. BLAS has one for the process, so the last to leave restores it."""
    global _users
    blas, openmp = _pools(type(estimator).__name__)
    with _lock:
        if not _users:
            _blas_limit.enter_context(blas.limit(limits=1))
        _users += 1
    try:
        with openmp.limit(limits=1):
            yield
    finally:
        with _lock:
            _users -= 1
            if not _users:
                _blas_limit.close()


@cache
def _pools(kind: str) -> tuple[Any, Any]:
    """Finding the libraries takes milliseconds. A new kind of estimator may have loaded another."""
    controller = ThreadpoolController()
    return controller.select(user_api="blas"), controller.select(user_api="openmp")
