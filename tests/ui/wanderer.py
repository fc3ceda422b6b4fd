"""A user who does anything that the window allows, at random and without waiting."""

import random

from PyQt6.QtCore import QPoint
from PyQt6.QtTest import QTest
from PyQt6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QDialog,
    QFileDialog,
    QGraphicsView,
    QMessageBox,
    QSlider,
    QTabBar,
)

from gridlab.ui.panels.timeline import Scrubber
from gridlab.ui.views.picture_view import PictureView
from gridlab.ui.views.planes_view import PlanesView
from tests.ui.user import Modifier

CLICKED = QAbstractButton, QAbstractSpinBox, QSlider, QTabBar, QAbstractItemView
DRAGGED = QGraphicsView, Scrubber, PlanesView, PictureView
TEXTS = ["", "0", "3", "12", "0,4", "-1", "1e9", "nan", "5x4", "3x3x3", "30", "<i>"]
SLOW = ("100×100", "32×32")  # shapes that would only make the walk long


class Wanderer:
    def __init__(self, user, seed, files=()):
        self.user, self.rng, self.files = user, random.Random(seed), list(files)
        self.said = []

    def controls(self):
        """Every control and action that can be used now."""
        window = self.user.window
        widgets = [
            each
            for each in window.findChildren((*CLICKED, *DRAGGED, QComboBox))
            if each.window() is window and each.isVisible() and each.isEnabled()
        ]
        return widgets + [
            name
            for name, action in window.menus.actions.items()
            if action.isEnabled() and name != "Quit"
        ]

    def _spot(self, widget):
        return QPoint(
            *(self.rng.randrange(1, max(side, 2)) for side in (widget.width(), widget.height()))
        )

    def use(self, control):
        user, rng = self.user, self.rng
        panel = user.window.experiment
        if not isinstance(control, str) and panel.isAncestorOf(control):
            panel.ensureWidgetVisible(control)  # or the click would fall on what lies over it
        if isinstance(control, str):
            user.press(control, settle=False)
        elif isinstance(control, QComboBox):
            options = [k for k in range(control.count()) if control.itemText(k) not in SLOW]
            if control.isEditable() and rng.random() < 0.3:
                user.type(control, rng.choice(TEXTS), settle=False)
            elif options:
                user.pick(control, rng.choice(options), settle=False)
        elif isinstance(control, QAbstractSpinBox) and rng.random() < 0.6:
            user.type(control, rng.choice(TEXTS), settle=False)
        elif isinstance(control, DRAGGED) and rng.random() < 0.6:
            start = self._spot(control)
            if getattr(control, "frame", None) and hasattr(control, "unit_points"):
                start = rng.choice(
                    [start, control.position_of(rng.randrange(len(control.frame.points)))]
                )
            modifier = rng.choice([Modifier.NoModifier] * 3 + [Modifier.ShiftModifier])
            user.drag(control, start, self._spot(control), modifier, settle=False)
        else:
            user.click(control, self._spot(control), settle=False)
        QTest.qWait(rng.choice([0, 0, 2, 20]))
        self.clear_dialogs()

    def clear_dialogs(self):
        """Answer messages at random, give file dialogs a file now and then, and close the rest."""
        while dialogs := self.user.dialogs(QDialog):
            dialog = QApplication.activeModalWidget() or dialogs[-1]
            if isinstance(dialog, QMessageBox):
                self.said.append(dialog.text())
                self.user.click(self.rng.choice(dialog.buttons()), settle=False)
            elif isinstance(dialog, QFileDialog) and self.files and self.rng.random() < 0.6:
                saving = dialog.acceptMode() == QFileDialog.AcceptMode.AcceptSave
                path = (
                    self.files[0].with_name(f"out{self.rng.getrandbits(40)}")
                    if saving
                    else self.rng.choice(self.files)
                )
                self.user.give_path(path, settle=False)
            elif hasattr(dialog, "loader"):
                self.user.preview()
                self.user.click(dialog.open_button, settle=False)
            if dialog in self.user.dialogs(QDialog):
                dialog.reject()
            self.user.wait(lambda: True)

    def step(self):
        self.use(self.rng.choice(self.controls()))

    def rest(self):
        worker = self.user.window.worker
        self.user.wait(lambda: self.clear_dialogs() or not worker.label)
        worker.submit(lambda bench: bench.player.pause()) if worker.display else None
        self.user.settle()
        self.clear_dialogs()

    def faults(self):
        return [text for text in self.said if text.startswith("Something went wrong")]
