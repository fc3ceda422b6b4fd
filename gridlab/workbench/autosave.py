"""A copy of unsaved work, kept in a folder of its own for recovery after a crash."""

import hashlib
import os
import time
from collections.abc import Hashable
from contextlib import suppress
from pathlib import Path

from gridlab.workbench.workbench import Workbench

AUTOSAVE = "autosave.gridlab"
_FIRST_SECONDS = 3
_EVERY_SECONDS = 15
_LONGEST_SECONDS = 120
_SHARE = 0.03  # of the time, at most


def _tag(session: Path) -> str:
    """The name of an empty file, beside the copy, that tells which session it is of."""
    return f"{hashlib.sha256(os.fsencode(session.resolve())).hexdigest()[:16]}.of"


def is_copy_of(folder: Path, session: Path) -> bool:
    return (folder / _tag(session)).exists()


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
        if bench.path:
            with suppress(OSError):
                (self.folder / _tag(bench.path)).touch()
        self._interval = max(
            _EVERY_SECONDS, min((time.monotonic() - start) / _SHARE, _LONGEST_SECONDS)
        )

    def clear(self) -> None:
        """Drop the copy, once its work has been saved or given up."""
        self._written, self._due, self._interval = None, None, _FIRST_SECONDS
        for path in [
            self.folder / AUTOSAVE,
            *self.folder.glob("*.data"),
            *self.folder.glob("*.of"),
        ]:
            path.unlink(missing_ok=True)
