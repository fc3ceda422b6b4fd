"""The Qt application around the window."""

import gc
import signal
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from PyQt6.QtCore import QEvent, QTimer, pyqtSignal
from PyQt6.QtGui import QFileOpenEvent
from PyQt6.QtWidgets import QApplication

from gridlab.lab.run import Run
from gridlab.ui.icons import application_icon
from gridlab.ui.messages import explain, start_log, warn
from gridlab.ui.window import MainWindow


class Application(QApplication):
    opened = pyqtSignal(list)  # files from the Finder, which passes no arguments

    def event(self, event: QEvent | None) -> bool:
        if isinstance(event, QFileOpenEvent):
            self.opened.emit([Path(event.file())])
        return super().event(event)


def create_application() -> Application:
    application = Application(sys.argv[:1])
    application.setApplicationName("gridlab")
    application.setDesktopFileName("gridlab")
    application.setWindowIcon(application_icon())
    application.setStyle("Fusion")
    start_log()
    # The two threads hand the GIL over many times a frame; the default would wait 5 ms each time.
    sys.setswitchinterval(0.0005)
    gc.freeze()  # a full collection over the libraries' objects would stall a frame
    return application


def run_application(files: Sequence[Path], as_command: Callable[[Run], str]) -> int:
    application = create_application()
    window = MainWindow(as_command)
    # Without a hook PyQt aborts on an error in a slot, and the session would go with it.
    sys.excepthook = lambda _, error, __: warn(window, explain(error))
    signal.signal(signal.SIGINT, lambda *_: window.close())
    pulse = QTimer(window)  # Python sees a signal only while it runs
    pulse.timeout.connect(lambda: None)
    pulse.start(250)
    application.opened.connect(window.documents.open)
    window.show()
    window.start(files)
    code = application.exec()
    window.quit()
    return code
