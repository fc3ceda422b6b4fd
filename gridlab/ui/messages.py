"""Messages and questions for the user. Their text is never taken for markup."""

import html
import logging
from collections.abc import Callable, Mapping
from logging.handlers import RotatingFileHandler
from pathlib import Path

import platformdirs
from PyQt6.QtCore import Qt
from PyQt6.QtGui import QPalette
from PyQt6.QtWidgets import QDialog, QLabel, QMessageBox, QWidget

from gridlab.errors import GridlabError

_log = logging.getLogger("gridlab")


def log_file() -> Path:
    return platformdirs.user_log_path("gridlab") / "gridlab.log"


def start_log() -> logging.Handler:
    """Keep a log of faults, unless there is nowhere to write it."""
    handler: logging.Handler
    try:
        log_file().parent.mkdir(parents=True, exist_ok=True)
        handler = RotatingFileHandler(log_file(), maxBytes=1 << 20, backupCount=1, encoding="utf-8")
    except OSError:
        handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s"))
    _log.addHandler(handler)
    return handler


def explain(error: BaseException) -> str:
    """What to tell the user. A fault of gridlab's own also goes to the log."""
    if isinstance(error, GridlabError):
        return str(error)
    if isinstance(error, MemoryError):
        return "There is not enough memory for this. Try fewer rows, features or units."
    _log.error("Unexpected error", exc_info=error)
    return (
        f"Something went wrong in gridlab ({type(error).__name__}: {error}). Your work is as it "
        f"was. The details are in {log_file()}."
    )


def plain_label(text: str = "", *, wrap: bool = False, faint: bool = False) -> QLabel:
    label = QLabel(text)
    label.setTextFormat(Qt.TextFormat.PlainText)
    label.setWordWrap(wrap)
    if faint:
        label.setForegroundRole(QPalette.ColorRole.PlaceholderText)
    return label


def tooltip(text: str) -> str:
    """Markup that shows `text` as it is, wrapped."""
    return f"<qt>{html.escape(text).replace(chr(10), '<br>')}</qt>"


def open_dialog(dialog: QDialog, *, modal: bool = True) -> None:
    """Show a dialog without a nested event loop. It is deleted once closed."""
    dialog.finished.connect(dialog.deleteLater)
    if dialog.testAttribute(Qt.WidgetAttribute.WA_Resized) and (screen := dialog.screen()):
        dialog.resize(dialog.size().boundedTo(screen.availableSize() * 0.94))
    if modal:
        dialog.open()
    else:
        dialog.show()


def _box(parent: QWidget, icon: QMessageBox.Icon, text: str) -> QMessageBox:
    box = QMessageBox(icon, "gridlab", text, parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    return box


def warn(parent: QWidget, text: str) -> None:
    if not any(box.isVisible() and box.text() == text for box in parent.findChildren(QMessageBox)):
        open_dialog(_box(parent, QMessageBox.Icon.Warning, text))


def ask(
    parent: QWidget, text: str, answers: Mapping[str, Callable[[], object]], way_out: str = "Cancel"
) -> None:
    """Ask a question. The first answer is the default, and `way_out` does nothing."""
    box = _box(parent, QMessageBox.Icon.Question, text)
    actions = {
        box.addButton(name, QMessageBox.ButtonRole.AcceptRole): then
        for name, then in answers.items()
    }
    box.setDefaultButton(next(iter(actions)))
    box.addButton(way_out, QMessageBox.ButtonRole.RejectRole)
    box.finished.connect(lambda: actions.get(box.clickedButton(), lambda: None)())  # type: ignore[arg-type]
    open_dialog(box)
