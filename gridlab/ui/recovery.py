"""Each window autosaves into a locked folder of its own. An unlocked one was left by a crash."""

import shutil
import tempfile
from datetime import datetime
from pathlib import Path

import platformdirs
from PyQt6.QtCore import QLockFile
from PyQt6.QtWidgets import QWidget

from gridlab.lab.session import Session
from gridlab.ui.messages import ask
from gridlab.ui.worker import Worker
from gridlab.workbench.autosave import AUTOSAVE, is_copy_of
from gridlab.workbench.workbench import Workbench


def _root() -> Path:
    return platformdirs.user_state_path("gridlab") / "recovery"


class RecoveryFolder:
    """A recovery folder, for as long as this process holds its lock."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._lock = QLockFile(str(folder / "lock"))
        self._lock.setStaleLockTime(0)  # stale only once its process is gone, however old it is
        self.held = self._lock.tryLock(0)

    @classmethod
    def new(cls) -> "RecoveryFolder":
        _root().mkdir(parents=True, exist_ok=True)
        return cls(Path(tempfile.mkdtemp(dir=_root())))

    def release(self) -> None:
        self._lock.unlock()

    def remove(self) -> None:
        self.release()
        shutil.rmtree(self.folder, ignore_errors=True)


def offer_recovery(window: QWidget, worker: Worker, session: Path | None = None) -> None:
    """Offer the newest work that a crash left, of `session` if given. The rest waits its turn."""
    left = []
    # A folder with neither file may be one that another window is just making.
    for folder in {
        file.parent for name in ("lock", AUTOSAVE) for file in _root().glob(f"*/{name}")
    }:
        if (recovery := RecoveryFolder(folder)).held and (folder / AUTOSAVE).exists():
            if session is None or is_copy_of(folder, session):
                left.append(((folder / AUTOSAVE).stat().st_mtime, recovery))
        elif recovery.held:
            recovery.remove()
    if not left:
        return
    saved, recovery = max(left, key=lambda each: each[0])

    def recover() -> None:
        path = recovery.folder / AUTOSAVE
        worker.open(
            lambda: Session.load(path),
            "Recovering",
            then=lambda _: recovery.remove(),
            prepare=Workbench.mark_unsaved,
        )

    when = datetime.fromtimestamp(saved)
    work = f"unsaved work on {session.name}" if session else "work"
    text = f"gridlab did not close normally. Recover the {work} of {when:%d %B, %H:%M}?"
    ask(window, text, {"Recover": recover, "Discard": recovery.remove}, "Later")
