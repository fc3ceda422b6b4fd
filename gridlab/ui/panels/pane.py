"""A dock whose title bar carries its controls."""

from collections.abc import Iterable

from PyQt6.QtCore import QSize
from PyQt6.QtWidgets import QDockWidget, QHBoxLayout, QLabel, QSizePolicy, QWidget

from gridlab.workbench.display.frame import Display


class Pane(QDockWidget):
    one_run = False  # whether it shows only the run in front, of two side by side

    def __init__(self, title: str) -> None:
        super().__init__(title)
        self.setObjectName(title)
        self.display: Display | None = None
        self.in_sight = False
        self._inputs: tuple[object, ...] = ()
        self.picture: QWidget | None = None  # what Export View saves
        bar = QWidget()
        self._bar = QHBoxLayout(bar)
        self._bar.setContentsMargins(6, 2, 2, 2)
        self._bar.setSpacing(3)
        self._title = QLabel(f"<b>{title}</b>")
        self._title.setContentsMargins(0, 3, 0, 3)
        self._bar.addWidget(self._title)
        self._bar.addSpacing(4)
        self._bar.addStretch()
        self.setTitleBarWidget(bar)
        self.visibilityChanged.connect(self._note_sight)

    def add_controls(self, controls: Iterable[QWidget]) -> None:
        for control in controls:
            self._bar.addWidget(control)

    def changed(self, *inputs: object) -> bool:
        """Whether these differ from what the pane was last drawn from."""
        old, self._inputs = self._inputs, inputs
        return inputs != old

    def show_display(self, display: Display) -> None:
        self.display = display
        if self.in_sight:
            which = " of A" * (self.one_run and display.rival is not None)
            self._title.setText(f"<b>{self.windowTitle()}</b>{which}")
            self.refresh(display)

    def _note_sight(self, in_sight: bool) -> None:
        self.in_sight = in_sight
        self.renew()

    def renew(self) -> None:
        if self.display:
            self.show_display(self.display)

    def refresh(self, display: Display) -> None:
        """Bring the contents up to date. A pane that is out of sight is spared this."""


class SideBySide(QWidget):
    """Widgets that share the width evenly, whatever they would like."""

    def __init__(self, *widgets: QWidget) -> None:
        super().__init__()
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(2)
        for widget in widgets:
            widget.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
            layout.addWidget(widget, 1)

    def sizeHint(self) -> QSize:
        return QSize(500, 360)
