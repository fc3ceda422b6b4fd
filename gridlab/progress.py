"""Progress and cancellation of long work. The caller watches; the work needs no argument for it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from gridlab.errors import Interrupted

_cancelled: ContextVar[Callable[[], bool]] = ContextVar("cancelled", default=lambda: False)
_progress: ContextVar[Callable[[float], object]] = ContextVar("progress", default=lambda _: None)


@contextmanager
def watched(
    cancelled: Callable[[], bool] | None = None, progress: Callable[[float], object] | None = None
) -> Iterator[None]:
    """Long work in here tells `progress` the fraction done, and stops once `cancelled()`."""
    tokens = (
        _cancelled.set(cancelled or _cancelled.get()),
        _progress.set(progress or _progress.get()),
    )
    try:
        yield
    finally:
        _cancelled.reset(tokens[0])
        _progress.reset(tokens[1])


@contextmanager
def stage(start: float, end: float) -> Iterator[None]:
    """The work in here takes the whole from the fraction `start` to `end`."""
    whole = _progress.get()
    with watched(progress=lambda done: whole(start + (end - start) * done)):
        yield


def check_interrupted() -> None:
    if _cancelled.get()():
        raise Interrupted


def report(fraction: float) -> None:
    check_interrupted()
    _progress.get()(min(fraction, 1.0))
