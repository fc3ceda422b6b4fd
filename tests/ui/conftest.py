import gc
import threading

import pytest
from PyQt6.QtCore import QEvent, QSettings
from PyQt6.QtWidgets import QApplication

from gridlab.lab.warm_up import is_warm, warm_up
from gridlab.ui.window import MainWindow
from tests.ui.user import User


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Preferences, logs and autosaves stay within the test."""
    for kind in ("user_state_path", "user_log_path"):
        monkeypatch.setattr(f"platformdirs.{kind}", lambda _, kind=kind: tmp_path / kind)
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(tmp_path))
    monkeypatch.chdir(tmp_path)


def own_threads():
    return {
        each
        for each in threading.enumerate()
        if not each.name.startswith(("gridlab-kernel", "Dummy"))
    }


@pytest.fixture
def launch(qapp):
    """Starts windows. A test fails on a message that it did not read, or on anything left over."""
    if not is_warm():
        list(warm_up())
    qapp.setStyle("Fusion")
    users, threads = [], own_threads()

    def start(*files, empty=False):
        users.append(User(files, empty))
        return users[-1]

    yield start
    unread = [box.text() for user in users for box in user.boxes()]
    for user in users:
        user.window.quit()
        assert user.window.worker.isFinished()
        user.window.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect()
    assert not unread
    assert own_threads() <= threads
    assert not [each for each in qapp.topLevelWidgets() if isinstance(each, MainWindow)]


@pytest.fixture
def user(launch):
    return launch()
