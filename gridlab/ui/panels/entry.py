"""The notes of the gallery's entry that is open, and the way to its neighbours."""

import html
from collections.abc import Callable

from PyQt6.QtCore import QTimer
from PyQt6.QtGui import QResizeEvent
from PyQt6.QtWidgets import QLabel, QSizePolicy, QToolBar

from gridlab.ui.messages import tooltip
from gridlab.ui.panels.controls import Button
from gridlab.workbench.display.frame import Display


class EntryBar(QToolBar):
    def __init__(self, turn: Callable[[int], object]) -> None:
        super().__init__("Gallery")
        self.setObjectName("Gallery")
        self.setMovable(False)
        self._shown: object = None
        self.notes = QLabel()
        self.notes.setWordWrap(True)
        self.notes.setContentsMargins(6, 0, 6, 0)
        self.notes.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.previous = Button("‹ Previous", "Open the entry before this one.", lambda _: turn(-1))
        self.next = Button("Next ›", "Open the entry after this one.", lambda _: turn(1))
        for widget in (self.notes, self.previous, self.next):
            self.addWidget(widget)

    def show_display(self, display: Display) -> None:
        entry = display.entry
        self.setVisible(entry is not None)
        if entry and entry is not self._shown:
            self._shown = entry
            title, source, watch = map(html.escape, (entry.title, entry.source, entry.watch))
            self.notes.setText(f"<b>{title}</b> ({source}). {watch}")
            self.notes.setToolTip(tooltip(f"In the paper: {entry.found}"))
            QTimer.singleShot(0, self._fit)

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        self._fit()

    def _fit(self) -> None:
        """A toolbar does not ask its widgets how high they are at its width."""
        self.notes.setMinimumHeight(0)
        self.notes.setFixedHeight(max(self.notes.heightForWidth(self.notes.width()), 0))
