"""A dialog's own long work, off the window's thread."""

from collections import deque
from collections.abc import Callable, Iterable
from threading import Event, Thread
from typing import Any

from PyQt6.QtCore import QObject, QTimer, pyqtSignal

from gridlab.errors import Interrupted
from gridlab.progress import watched
from gridlab.ui.messages import explain


class _Task(Thread):
    """It holds no Qt object, which the window might delete."""

    def __init__(self, work: Callable[[], Iterable[Any]], before: "_Task | None") -> None:
        super().__init__(name="background")
        self.work, self.before = work, before
        self.results: deque[Any] = deque()
        self.fraction, self.problem, self.cancelled = 0.0, "", Event()

    def run(self) -> None:
        if self.before:
            self.before.join()
        self.before = None
        try:
            with watched(self.cancelled.is_set, lambda done: setattr(self, "fraction", done)):
                self.results.extend(self.work())
        except Interrupted:
            pass
        except Exception as error:
            self.problem = explain(error)

    def stop(self) -> None:
        self.cancelled.set()
        self.join()


class Background(QObject):
    """Runs one task at a time: a new one cancels the one before it."""

    progressed = pyqtSignal(float)
    produced = pyqtSignal(object)  # each of the results
    finished = pyqtSignal(str)  # what went wrong, if anything

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.task: _Task | None = None
        self._timer = QTimer(self)
        self._timer.setInterval(20)
        self._timer.timeout.connect(self._poll)

    @property
    def busy(self) -> bool:
        return self._timer.isActive()

    def start(self, work: Callable[[], Iterable[Any]]) -> None:
        self.cancel()
        self.task = _Task(work, self.task)
        self.destroyed.connect(self.task.stop)  # a dialog that goes with its parent is never closed
        self.task.start()
        self._timer.start()

    def cancel(self) -> None:
        """No signal follows."""
        self._timer.stop()
        if self.task:
            self.task.cancelled.set()

    def close(self) -> None:
        """Cancel, and wait for the thread to end."""
        self.cancel()
        if self.task:
            self.task.stop()
        self.task = None

    def _poll(self) -> None:
        task = self.task
        assert task
        if ended := not task.is_alive():
            self._timer.stop()
        self.progressed.emit(task.fraction)
        while task.results:
            self.produced.emit(task.results.popleft())
        if ended:
            self.finished.emit(task.problem)
