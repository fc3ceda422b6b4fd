"""Whole runs on all cores: in threads and, where those wait for each other, in processes.

Kernels release the GIL, but IGG spends half its time in Python. A process takes a second to start,
so the threads hand over to processes only once their waiting would cost more than that.
"""

import os
import pickle
import statistics
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from contextvars import copy_context
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

from threadpoolctl import threadpool_limits

from gridlab.kernels.threads import thread_count
from gridlab.lab.warm_up import own_program
from gridlab.progress import check_interrupted, report, watched

Job = TypeVar("Job")
Result = TypeVar("Result")

_START_SECONDS = 1.0  # of a process
_MOST_PROCESSES = 15  # each takes some 200 MB
_POLL_SECONDS = 0.05
# What the pipes of a process that has ended raise.
_GONE = (OSError, EOFError, ValueError, pickle.UnpicklingError)


def side_by_side(
    work: Callable[[Job], Result], jobs: Sequence[Job], portable: bool = False
) -> Iterator[Result]:
    """Do the jobs on all cores, and yield their results in order. It heeds `watched`.

    `portable` says that `work`, its jobs and its results can be pickled, and are small.
    """
    abandoned, threads = threading.Event(), thread_count()
    crew = _Crew(work, len(jobs), min(threads - 1, _MOST_PROCESSES) if portable else 0)

    def do(job: Job) -> Result:
        with watched(abandoned.is_set, lambda _: None):
            check_interrupted()
            return crew.do(job)

    # Every core has a run, so BLAS's own threads would only be in the way.
    with threadpool_limits(1), ThreadPoolExecutor(threads) as pool:
        futures = [pool.submit(copy_context().run, do, job) for job in jobs]
        try:
            for done, future in enumerate(futures, 1):
                while not wait([future], _POLL_SECONDS).done:
                    check_interrupted()
                result = future.result()
                report(done / len(jobs))
                yield result
        finally:
            abandoned.set()
            crew.dismiss()
            pool.shutdown(cancel_futures=True)


class _Crew:
    """Does a job in an idle process if there is one, and otherwise in the caller's thread."""

    def __init__(self, work: Callable[[Any], Any], jobs: int, processes: int) -> None:
        self._work, self._jobs, self._unhired = work, jobs, processes
        self._waits: list[float] = []  # of the jobs that were done in threads
        self._lock = threading.Lock()
        self._processes: list[subprocess.Popen[bytes]] = []
        self._greeters: list[threading.Thread] = []
        self._idle: SimpleQueue[subprocess.Popen[bytes]] = SimpleQueue()

    def do(self, job: Any) -> Any:
        # A job that fails over there is done again here, so that its own error is raised.
        with suppress(Empty, *_GONE):
            process = self._idle.get_nowait()
            result = _exchange(process, job)
            self._idle.put(process)
            return result
        check_interrupted()
        began = time.perf_counter() - time.thread_time()
        result = self._work(job)
        self._note_wait(time.perf_counter() - time.thread_time() - began)
        return result

    def _note_wait(self, seconds: float) -> None:
        with self._lock:
            self._waits.append(seconds)
            # The first jobs also wait for kernels to load.
            later = self._waits[thread_count() :]
            left = self._jobs - len(self._waits)
            if later and statistics.median(later) * left > _START_SECONDS * self._unhired:
                with suppress(OSError):  # the threads go on without
                    for _ in range(self._unhired):
                        self._hire()
                self._unhired = 0

    def _hire(self) -> None:
        process = subprocess.Popen(
            [*own_program(), "sweep", "--serve"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"NUMBA_NUM_THREADS": "1"},
        )

        def greet() -> None:
            with suppress(*_GONE):
                _exchange(process, self._work)
                self._idle.put(process)

        self._processes.append(process)
        self._greeters.append(threading.Thread(target=greet))
        self._greeters[-1].start()

    def dismiss(self) -> None:
        with self._lock:
            self._unhired = 0
        for process, greeter in zip(self._processes, self._greeters, strict=True):
            process.kill()
            greeter.join()
            with suppress(OSError), process:  # which closes its pipes, and waits
                pass


def _exchange(process: subprocess.Popen[bytes], message: Any) -> Any:
    assert process.stdin and process.stdout
    pickle.dump(message, process.stdin)
    process.stdin.flush()
    return pickle.load(process.stdout)


def serve() -> None:
    """Be such a process: take the work, then answer each job, until the input ends."""
    requests, answers = sys.stdin.buffer, os.fdopen(1, "wb")
    work, answer = pickle.load(requests), None
    with threadpool_limits(1), suppress(EOFError):
        while True:
            pickle.dump(answer, answers)
            answers.flush()
            answer = work(pickle.load(requests))
