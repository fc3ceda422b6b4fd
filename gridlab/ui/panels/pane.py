"""A dock whose title bar carries its controls."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from PyQt6.QtCore import QByteArray, QSize, pyqtSignal
from PyQt6.QtGui import QMouseEvent
from PyQt6.QtWidgets import QDockWidget, QHBoxLayout, QLabel, QMainWindow, QSizePolicy, QWidget

from gridlab.ui.panels.controls import Button, Choice
from gridlab.ui.view_state import ViewState
from gridlab.workbench.display.frame import Display


class _TitleBar(QWidget):
    double_clicked = pyqtSignal()

    def mouseDoubleClickEvent(self, _: QMouseEvent | None) -> None:
        self.double_clicked.emit()


class Pane(QDockWidget):
    one_run = False  # whether it shows one run at a time, of two side by side
    state: ViewState  # of the run that it shows, for a pane of `one_run`

    def __init__(self, title: str) -> None:
        super().__init__(title)
        self.setObjectName(title)
        self.display: Display | None = None
        self.in_sight = False
        self._wanted = True
        self._inputs: tuple[object, ...] = ()
        self._states: tuple[ViewState, ...] = ()
        self._layout_before: QByteArray | None = None  # while it fills the window
        self.picture: QWidget | None = None  # what Export View saves
        bar = _TitleBar()
        bar.double_clicked.connect(self.toggle_filling)
        self._bar = QHBoxLayout(bar)
        self._bar.setContentsMargins(6, 2, 2, 2)
        self._bar.setSpacing(3)
        self.title = QLabel(f"<b>{title}</b>")
        self.title.setContentsMargins(0, 3, 0, 3)
        self.title.setToolTip("Double-click to fill the window, and again to go back.")
        self.which = Choice("The run that this pane shows.", 1)
        self.which.offer({0: "A", 1: "B"}, 0)
        self.which.picked.connect(self.renew)
        self.shrink = Button("All panes", "Bring the other panes back.", lambda _: self.unfill())
        for widget in (self.title, self.which, self.shrink):
            self._bar.addWidget(widget)
        self.which.hide()
        self.shrink.hide()
        self._bar.addSpacing(4)
        self._bar.addStretch()
        self.setTitleBarWidget(bar)
        self.visibilityChanged.connect(self._note_sight)

    def add_controls(self, controls: Iterable[QWidget]) -> None:
        for control in controls:
            self._bar.addWidget(control)

    def follow(self, state: ViewState, rival_state: ViewState) -> None:
        """Take the choices of both runs of a pair."""
        self._states, self.state = (state, rival_state), state

    def changed(self, *inputs: object) -> bool:
        """Whether these differ from what the pane was last drawn from."""
        old, self._inputs = self._inputs, inputs
        return inputs != old

    def show_display(self, display: Display) -> None:
        self.display = display
        self.set_wanted(self.has_content(display))
        if not self.in_sight:
            return
        if self.one_run:
            self.which.setVisible(display.rival is not None)
            self.state = self._states[0]
            if display.rival and self.which.key():
                self.state = self._states[1]
                display = replace(
                    display, frame=display.rival, rival=display.frame, choices=display.rival_choices
                )
        self.refresh(display)

    def _note_sight(self, in_sight: bool) -> None:
        self.in_sight = in_sight
        self.renew()

    def renew(self) -> None:
        if self.display:
            self.show_display(self.display)

    def has_content(self, display: Display) -> bool:
        return True

    def refresh(self, display: Display) -> None:
        """Bring the contents up to date. A pane that is out of sight is spared this."""

    # Where it is

    def set_wanted(self, wanted: bool) -> None:
        """A pane with nothing to show stays hidden, whatever the layout says."""
        if wanted != self._wanted:
            self._wanted = wanted
            self.unfill_all()
            self.setVisible(wanted)
            if action := self.toggleViewAction():
                action.setVisible(wanted)
            if wanted:
                self.come_forward()

    def setVisible(self, visible: bool) -> None:
        super().setVisible(visible and self._wanted)

    def come_forward(self) -> None:
        self.show()
        self.lower()  # Qt ignores raising the topmost widget, even if its tab is not in front
        self.raise_()

    def unfill_all(self) -> None:
        for pane in self.window().findChildren(Pane):  # type: ignore[union-attr]
            pane.unfill()

    def toggle_filling(self) -> None:
        window = self.parentWidget()
        if self._layout_before is not None:
            self.unfill()
        elif self.isFloating():
            self.setFloating(False)
        elif isinstance(window, QMainWindow):
            self.unfill_all()
            self._layout_before = window.saveState()
            for pane in window.findChildren(Pane):
                pane.setVisible(pane is self)
            self.shrink.show()

    def unfill(self) -> None:
        window, layout, self._layout_before = self.parentWidget(), self._layout_before, None
        if layout is not None and isinstance(window, QMainWindow):
            self.shrink.hide()
            window.restoreState(layout)


class SideBySide(QWidget):
    """Views that share the width evenly, whatever they would like."""

    def __init__(self, *views: QWidget) -> None:
        super().__init__()
        self._views: tuple[Any, ...] = views
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(2)
        for view in views:
            view.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
            layout.addWidget(view, 1)

    def sizeHint(self) -> QSize:
        return QSize(500, 360)

    def height_for(self, _: int) -> float:
        return max(view.height_for(view.width()) for view in self._views if not view.isHidden())
