"""The notes of the gallery's entry that is open, and the way to its neighbours."""

from collections.abc import Callable

from PyQt6.QtWidgets import QSizePolicy, QToolBar

from gridlab.ui.messages import plain_label, tooltip
from gridlab.ui.panels.controls import Button
from gridlab.workbench.display.frame import Display


class EntryBar(QToolBar):
    def __init__(self, turn: Callable[[int], object]) -> None:
        super().__init__("Gallery")
        self.setObjectName("Gallery")
        self.setMovable(False)
        self._shown: object = None
        self.title, self.notes = plain_label(wrap=True), plain_label(wrap=True)
        font = self.title.font()
        font.setBold(True)
        self.title.setFont(font)
        self.title.setFixedWidth(self.fontMetrics().averageCharWidth() * 32)
        self.notes.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.previous = Button("‹ Previous", "Open the entry before this one.", lambda _: turn(-1))
        self.next = Button("Next ›", "Open the entry after this one.", lambda _: turn(1))
        for widget in (self.title, self.notes, self.previous, self.next):
            widget.setContentsMargins(6, 0, 6, 0)
            self.addWidget(widget)

    def show_display(self, display: Display) -> None:
        entry = display.entry
        self.setVisible(entry is not None)
        if entry and entry is not self._shown:
            self._shown = entry
            self.title.setText(f"{entry.title}\n{entry.source}")
            self.notes.setText(entry.watch)
            self.notes.setToolTip(tooltip(f"In the paper: {entry.found}"))
