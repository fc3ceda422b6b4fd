"""Where the window and its panes go: at first, and as the user last left them."""

from typing import NamedTuple

from PyQt6.QtCore import QSize, Qt
from PyQt6.QtWidgets import QMainWindow, QTabWidget

from gridlab.ui.files import preferences
from gridlab.ui.panels.pane import Pane

_LAYOUT_VERSION = 2
_FIRST_SIZE = QSize(1600, 960)


class Panes(NamedTuple):
    settings: Pane
    snapshots: Pane
    input: Pane
    picture: Pane
    grid: Pane
    planes: Pane
    phi: Pane
    history: Pane
    clusters: Pane
    inspector: Pane


def arrange(window: QMainWindow, panes: Panes) -> None:
    across, down = Qt.Orientation.Horizontal, Qt.Orientation.Vertical
    window.setDockNestingEnabled(True)
    window.setTabPosition(Qt.DockWidgetArea.AllDockWidgetAreas, QTabWidget.TabPosition.South)
    for pane in panes:
        pane.unfill()
    for pane in panes:
        pane.setFloating(False)
        window.removeDockWidget(pane)
    window.addDockWidget(Qt.DockWidgetArea.LeftDockWidgetArea, panes.settings)
    for first, second, way in [
        (panes.settings, panes.input, across),
        (panes.settings, panes.snapshots, down),
        (panes.input, panes.phi, down),
        (panes.input, panes.grid, across),
        (panes.phi, panes.history, across),
    ]:
        first.show()
        window.splitDockWidget(first, second, way)
        second.show()
    for front, *behind in [
        (panes.input, panes.picture),
        (panes.grid, panes.planes),
        (panes.history, panes.clusters, panes.inspector),
    ]:
        for pane in behind:
            window.tabifyDockWidget(front, pane)
            pane.show()
        front.raise_()
    side, height = panes.settings.minimumSizeHint().width(), window.height()
    half = (window.width() - side) // 2
    window.resizeDocks(
        [panes.settings, panes.input, panes.grid, panes.phi, panes.history],
        [side, half, half, half, half],
        across,
    )
    window.resizeDocks([panes.input, panes.phi], [height * 62 // 100, height * 38 // 100], down)
    window.resizeDocks(
        [panes.settings, panes.snapshots], [height * 77 // 100, height * 23 // 100], down
    )


def restore(window: QMainWindow, panes: Panes) -> None:
    saved = preferences()
    if not window.restoreGeometry(saved.value("geometry", b"")) and (screen := window.screen()):
        window.resize(screen.availableSize().boundedTo(_FIRST_SIZE))
        if window.size() != _FIRST_SIZE:
            window.setWindowState(Qt.WindowState.WindowMaximized)
    arrange(window, panes)
    window.restoreState(saved.value("layout", b""), _LAYOUT_VERSION)


def remember(window: QMainWindow, panes: Panes) -> None:
    for pane in panes:
        pane.unfill()
    saved = preferences()
    saved.setValue("geometry", window.saveGeometry())
    saved.setValue("layout", window.saveState(_LAYOUT_VERSION))
