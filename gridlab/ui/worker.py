"""The thread that owns the session. The window sends it jobs and draws its newest display."""

import logging
import threading
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from PyQt6.QtCore import QThread, pyqtSignal

from gridlab.errors import GridlabError, Interrupted
from gridlab.kernels.compiler import watch_compiling
from gridlab.lab.session import Session
from gridlab.lab.warm_up import WarmUp
from gridlab.progress import watched
from gridlab.ui.messages import explain
from gridlab.workbench.autosave import Autosave
from gridlab.workbench.display.frame import Display
from gridlab.workbench.workbench import Workbench

_log = logging.getLogger(__name__)

_DRAWING_SECONDS = 0.06  # for the window to lay out new data, before measuring takes every core


@dataclass(eq=False)
class _Job:
    work: Callable[[], Any]
    label: str
    key: str | None
    then: Callable[[Any], object] | None
    essential: bool
    cancelled: bool = False


class Worker(QThread):
    changed = pyqtSignal()  # there is a newer `display`, or another `activity`
    failed = pyqtSignal(str)
    _done = pyqtSignal(object, object)

    def __init__(self, autosave_folder: Path | None) -> None:
        super().__init__()
        self.setStackSize(16 << 20)  # macOS gives a QThread 512 KB, too little for a compile
        self.display: Display | None = None
        self.label = ""  # of the long job at hand
        self.fraction: float | None = None
        self.compiling = False
        self._autosave = Autosave(autosave_folder) if autosave_folder else None
        self._bench: Workbench | None = None
        self._jobs: deque[_Job] = deque()
        self._job: _Job | None = None
        self._wake = threading.Condition()
        self._stopping = self._resting = False
        self._done.connect(self._deliver)

    # From the window's thread

    def submit(
        self,
        work: Callable[[Workbench], Any],
        label: str = "",
        *,
        key: str | None = None,
        then: Callable[[Any], object] | None = None,
        essential: bool = False,
    ) -> None:
        """Queue `work`, and pass its result to `then` on the window's thread.

        A job can be cancelled by its `key`. An `essential` one is finished even on quitting.
        """
        self._queue(_Job(lambda: work(self._open_bench()), label, key, then, essential))

    def open(
        self,
        build: Callable[[], Session],
        label: str,
        path: Path | None = None,
        then: Callable[[Any], object] | None = None,
        *,
        prepare: Callable[[Workbench], object] = lambda _: None,
    ) -> None:
        """Replace the session. If `build` fails, the present one stays."""

        def work() -> None:
            bench = Workbench(build(), self._offer, path)
            prepare(bench)
            bench.publish()
            self._bench = bench
            if self._autosave:
                self._autosave.clear()
                if bench.unsaved:
                    self._autosave.write(bench)

        self._queue(_Job(work, label, None, then, essential=False))

    def _queue(self, job: _Job) -> None:
        with self._wake:
            self._jobs.append(job)
            self._wake.notify()

    def _deliver(self, then: Callable[[Any], object], result: Any) -> None:
        if not self._stopping:  # the window may be gone by now
            then(result)

    def cancel(self, *keys: str) -> None:
        """Cancel the jobs with these keys or, without any, all long ones."""
        with self._wake:
            for job in filter(None, [self._job, *self._jobs]):
                job.cancelled |= job.key in keys if keys else bool(job.label)

    def stop(self) -> None:
        with self._wake:
            self._stopping = True
            self._wake.notify()
        self.wait()

    @property
    def idle(self) -> bool:
        with self._wake:
            return self._resting and not self._jobs and not self._job

    # On the worker's thread

    def run(self) -> None:
        with WarmUp() as self._warm_up, watch_compiling(self._set_compiling):
            self._await_kernels("training")
            while self._jobs or not self._stopping:
                with self._wake:
                    self._job = self._jobs.popleft() if self._jobs else None
                    self._resting &= self._job is None
                if self._job:
                    self._guarded(self._do_job, self._job_cancelled)
                    self._job, self.label, self.fraction = None, "", None
                    self.changed.emit()
                else:
                    self._guarded(self._carry_on, lambda: self._stopping or bool(self._jobs))

    def _await_kernels(self, stage: str) -> None:
        while not self._stopping and not self._warm_up.reached(stage):
            self._set_compiling(True)
            time.sleep(0.03)
        self._set_compiling(False)

    def _guarded(self, work: Callable[[], None], cancelled: Callable[[], bool]) -> None:
        try:
            with watched(cancelled):
                work()
        except Interrupted:
            pass
        except Exception as error:
            self.failed.emit(explain(error))
            self._resting = True  # or the same measure would fail again and again
            if self._bench and not self._job:
                self._bench.player.pause()
            self._republish()

    def _republish(self) -> None:
        try:
            if self._bench:
                self._bench.publish(at_rest=True)
        except Exception:
            _log.exception("The display could not be renewed")

    def _open_bench(self) -> Workbench:
        if self._bench is None:
            raise GridlabError("There are no data yet. Open a file, or choose a distribution.")
        return self._bench

    def _job_cancelled(self) -> bool:
        job = self._job
        return job is not None and (job.cancelled or (self._stopping and not job.essential))

    def _do_job(self) -> None:
        job = self._job
        assert job
        if self._job_cancelled():
            return
        self.label = job.label
        self.changed.emit()
        before = self.display
        with watched(progress=self._report):
            result = job.work()
        if self._bench:
            if self._autosave and not self._bench.unsaved:
                self._autosave.clear()
            with watched(lambda: False):
                self._bench.publish()
        if job.then:
            self._done.emit(job.then, result)
        if before and self.display and self.display.frame.data is not before.frame.data:
            self._sleep(_DRAWING_SECONDS)

    def _carry_on(self) -> None:
        """Between jobs: keep a copy, train, measure, or rest."""
        bench, autosave = self._bench, self._autosave
        due = autosave.wait(bench) if autosave and bench else None
        measuring = self._warm_up.reached("measures")
        self._set_compiling(not measuring)
        if bench and autosave and due == 0:
            self._keep_copy(autosave, bench)
        elif bench and bench.player.speed:
            wait = bench.play()
            until = time.monotonic() + wait
            if measuring and bench.player.speed:
                bench.glance(idle=wait > 0)
            self._sleep(until - time.monotonic())
        elif bench and not measuring:
            self._sleep(0.05)
        elif bench and not self._resting and (task := bench.next_task()):
            task()
            bench.publish(lazily=True)
        else:
            if bench and not self._resting:
                bench.publish(at_rest=True)
            self._resting = True
            self._sleep(due)

    def _keep_copy(self, autosave: Autosave, bench: Workbench) -> None:
        try:
            with watched(lambda: self._stopping):
                autosave.write(bench)
        except GridlabError as error:  # no reason to stop the run
            self.failed.emit(f"Autosave failed, so save your work yourself. {error}")

    def _sleep(self, seconds: float | None) -> None:
        with self._wake:
            self._wake.wait_for(lambda: self._jobs or self._stopping, seconds)

    def _offer(self, display: Display) -> None:
        self.display = display
        self.changed.emit()

    def _report(self, fraction: float) -> None:
        self.fraction = fraction
        self.changed.emit()

    def _set_compiling(self, compiling: bool) -> None:
        if compiling != self.compiling:
            self.compiling = compiling
            self.changed.emit()
