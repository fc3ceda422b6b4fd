"""Progress and cancellation of a long read."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from gridlab.errors import Interrupted


@dataclass(frozen=True)
class Monitor:
    """Reports the fraction done to `progress`, and stops the work once `cancelled()` is true."""

    progress: Callable[[float], None] | None = None
    cancelled: Callable[[], bool] | None = None
    start: float = 0.0
    span: float = 1.0

    def check(self) -> None:
        if self.cancelled is not None and self.cancelled():
            raise Interrupted

    def report(self, fraction: float) -> None:
        self.check()
        if self.progress is not None:
            self.progress(self.start + self.span * min(fraction, 1.0))

    def part(self, start: float, end: float) -> "Monitor":
        """The monitor of a stage that runs from `start` to `end` of this work."""
        return replace(self, start=self.start + self.span * start, span=self.span * (end - start))


UNWATCHED = Monitor()
