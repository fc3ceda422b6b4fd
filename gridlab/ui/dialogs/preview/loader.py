"""Makes previews off the window's thread."""

from concurrent.futures import Future, ThreadPoolExecutor
from threading import Event

from PyQt6.QtCore import QObject, QTimer, pyqtSignal

from gridlab.data.monitor import Monitor
from gridlab.data.preview import Preview, make_preview
from gridlab.data.read import Loaded
from gridlab.data.source import Source
from gridlab.ui.messages import explain

_PAINTING_SECONDS = 0.03


class _Job:
    """All that the thread touches. It holds no Qt object, which the window might delete."""

    def __init__(self) -> None:
        self.fraction = 0.0
        self.cancelled = Event()

    def run(self, source: Source, before: Loaded | None) -> Preview:
        monitor = Monitor(lambda done: setattr(self, "fraction", done), self.cancelled.is_set)
        if before is None:  # the dialog is about to be painted, and needs the GIL for that
            self.cancelled.wait(_PAINTING_SECONDS)
        monitor.check()
        return make_preview(source, before, monitor)


class Loader(QObject):
    """A new request cancels the one before it."""

    progressed = pyqtSignal(float)
    finished = pyqtSignal(Preview)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._running: tuple[_Job, Future[Preview]] | None = None
        self._pool: ThreadPoolExecutor | None = None
        self._loaded: Loaded | None = None
        self._timer = QTimer(self)
        self._timer.setInterval(20)
        self._timer.timeout.connect(self._poll)

    @property
    def busy(self) -> bool:
        return self._running is not None

    def request(self, source: Source) -> None:
        self.cancel()
        self._pool = self._pool or ThreadPoolExecutor(1, thread_name_prefix="reading")
        job = _Job()
        cancelled = job.cancelled
        self.destroyed.connect(lambda: cancelled.set())
        self._running = job, self._pool.submit(job.run, source, self._loaded)
        self._timer.start()

    def cancel(self) -> None:
        self._timer.stop()
        if self._running:
            self._running[0].cancelled.set()
        self._running = None

    def close(self) -> None:
        """Cancel, wait for the thread to end, and let go of the file's contents."""
        self.cancel()
        self._end_thread()
        self._loaded = None

    def _end_thread(self) -> None:
        if self._pool:
            self._pool.shutdown()
        self._pool = None

    def _poll(self) -> None:
        assert self._running
        job, future = self._running
        if not future.done():
            self.progressed.emit(job.fraction)
            return
        self.cancel()
        self._end_thread()
        error = future.exception()
        preview = Preview(error=explain(error)) if error else future.result()
        self._loaded = preview.loaded
        self.finished.emit(preview)
