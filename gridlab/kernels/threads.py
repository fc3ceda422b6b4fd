"""Kernels on several threads, in chunks that can be cancelled.

A pool of plain threads runs the GIL-free kernels. Unlike numba's `parallel=True` it is safe to
enter from two threads at once, whatever the threading layer. The chunks never depend on the number
of threads, so neither does any result.
"""

import os
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import copy_context
from functools import cache
from typing import TypeVar

from gridlab.progress import check_interrupted

T = TypeVar("T")


def thread_count() -> int:
    """The cores at hand, or NUMBA_NUM_THREADS."""
    import numba  # not before, so that reading a small file goes without it

    return int(numba.config.NUMBA_NUM_THREADS)


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(thread_name_prefix="gridlab-kernel")


if hasattr(os, "register_at_fork"):  # a forked child inherits the pool but none of its threads
    os.register_at_fork(after_in_child=_pool.cache_clear)


def _hand_over(work: Callable[[], None]) -> Future[None]:
    try:
        return _pool().submit(copy_context().run, work)
    except RuntimeError as error:  # there is no room for another thread's stack
        raise MemoryError from error


def in_chunks(work: Callable[[int, int], object], count: int, chunk: int) -> None:
    """Call `work(start, stop)` over range(count), `chunk` at a time, on every thread."""
    starts = iter(range(0, count, chunk))

    def drain() -> None:
        try:
            for start in starts:
                check_interrupted()
                work(start, min(start + chunk, count))
        finally:
            for _ in starts:  # after an error the other threads find nothing left
                pass

    helpers = min(thread_count(), -(-count // chunk)) - 1 if count > chunk else 0
    futures = []
    try:
        for _ in range(helpers):
            futures.append(_hand_over(drain))
        drain()
    finally:
        errors = [future.exception() for future in futures if not future.cancel()]
    for error in filter(None, errors):
        raise error


def of_chunks(work: Callable[[int, int], T], count: int, chunk: int) -> list[T]:
    """What `work` returns for each chunk, in their order."""
    results: dict[int, T] = {}
    in_chunks(lambda start, stop: results.__setitem__(start, work(start, stop)), count, chunk)
    return [results[start] for start in range(0, count, chunk)]


def chunk_for(cost: int, operations: int = 1 << 19) -> int:
    """How many items of `cost` operations each make a chunk that is worth handing to a thread."""
    return max(1, operations // max(cost, 1))
