"""Where the window and its panes go: at first, and as the user last left them."""

from typing import TYPE_CHECKING

from PyQt6.QtCore import QSize, Qt
from PyQt6.QtWidgets import QTabWidget

from gridlab.ui.files import preferences

if TYPE_CHECKING:
    from gridlab.ui.window import MainWindow

_LAYOUT_VERSION = 1
_FIRST_SIZE = QSize(1600, 960)


def arrange(window: "MainWindow") -> None:
    across, down = Qt.Orientation.Horizontal, Qt.Orientation.Vertical
    window.setDockNestingEnabled(True)
    window.setTabPosition(Qt.DockWidgetArea.AllDockWidgetAreas, QTabWidget.TabPosition.South)
    for pane in window.panes:
        pane.setFloating(False)
        window.removeDockWidget(pane)
    window.addDockWidget(Qt.DockWidgetArea.LeftDockWidgetArea, window.settings)
    for first, second, way in [
        (window.settings, window.input, across),
        (window.settings, window.snapshots, down),
        (window.input, window.phi, down),
        (window.input, window.grid, across),
        (window.phi, window.history, across),
    ]:
        first.show()
        window.splitDockWidget(first, second, way)
        second.show()
    for front, *behind in [
        (window.input, window.picture),
        (window.grid, window.planes),
        (window.history, window.clusters, window.inspector),
    ]:
        for pane in behind:
            window.tabifyDockWidget(front, pane)
            pane.show()
        front.raise_()
    side, half, height = (
        window.experiment.minimumWidth(),
        (window.width() - window.experiment.minimumWidth()) // 2,
        window.height(),
    )
    window.resizeDocks(
        [window.settings, window.input, window.grid, window.phi, window.history],
        [side, half, half, half, half],
        across,
    )
    window.resizeDocks([window.input, window.phi], [height * 62 // 100, height * 38 // 100], down)
    window.resizeDocks(
        [window.settings, window.snapshots], [height * 77 // 100, height * 23 // 100], down
    )


def restore(window: "MainWindow") -> None:
    saved = preferences()
    if not window.restoreGeometry(saved.value("geometry", b"")) and (screen := window.screen()):
        window.resize(screen.availableSize().boundedTo(_FIRST_SIZE))
        if window.size() != _FIRST_SIZE:
            window.setWindowState(Qt.WindowState.WindowMaximized)
    arrange(window)
    window.restoreState(saved.value("layout", b""), _LAYOUT_VERSION)


def remember(window: "MainWindow") -> None:
    saved = preferences()
    saved.setValue("geometry", window.saveGeometry())
    saved.setValue("layout", window.saveState(_LAYOUT_VERSION))
