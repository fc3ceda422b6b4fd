"""A copy of unsaved work, kept in a folder of its own for recovery after a crash."""

import time
from collections.abc import Hashable
from pathlib import Path

from gridlab.workbench.workbench import Workbench

AUTOSAVE = "autosave.gridlab"
_FIRST_SECONDS = 3
_EVERY_SECONDS = 15
_LONGEST_SECONDS = 120
_SHARE = 0.03  # of the time, at most


class Autosave:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._written: Hashable = None
        self._due: float | None = None
        self._interval: float = _FIRST_SECONDS

    def wait(self, bench: Workbench) -> float | None:
        """The seconds until a copy is due, or None while there is nothing new to copy."""
        if not bench.unsaved or bench.fingerprint() == self._written:
            self._due = None
            return None
        self._due = self._due or time.monotonic() + self._interval
        return max(self._due - time.monotonic(), 0)

    def write(self, bench: Workbench) -> None:
        start, self._due, self._written = time.monotonic(), None, bench.fingerprint()
        self._interval = _LONGEST_SECONDS  # stays if the write fails
        bench.write(self.folder / AUTOSAVE, data_folder=self.folder)
        self._interval = max(
            _EVERY_SECONDS, min((time.monotonic() - start) / _SHARE, _LONGEST_SECONDS)
        )

    def clear(self) -> None:
        """Drop the copy, once its work has been saved or given up."""
        self._written, self._due, self._interval = None, None, _FIRST_SECONDS
        for path in [self.folder / AUTOSAVE, *self.folder.glob("*.data")]:
            path.unlink(missing_ok=True)
