"""The size and font of a figure, beside a preview of it."""

from collections.abc import Sequence

from PyQt6.QtCore import Qt, QTimer, pyqtSignal
from PyQt6.QtGui import QFontDatabase, QPixmap
from PyQt6.QtWidgets import (
    QCheckBox,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QGridLayout,
    QLabel,
    QLineEdit,
    QPushButton,
    QSpinBox,
    QWidget,
)

from gridlab.ui import figures
from gridlab.ui.figures import Style
from gridlab.ui.files import preferences
from gridlab.ui.messages import plain_label, tooltip
from gridlab.ui.panels.controls import Choice
from gridlab.ui.views.map_view import MapView
from gridlab.ui.views.strip import MOST_EPOCHS, Strip
from gridlab.workbench.display.frame import Frame

_PREVIEW = 540  # pixels
_LEAST_MM = 40


class FigureDialog(QDialog):
    saving = pyqtSignal(Style)

    def __init__(self, parent: QWidget, name: str, view: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"Export: {name}")
        self.view, self.form, usual = view, QFormLayout(), Style()
        self._soon = QTimer(self)
        self._soon.setSingleShot(True)
        self._soon.setInterval(120)
        self._soon.timeout.connect(self._show_preview)
        self.numbers = {
            "width": self._number(
                "Width",
                " mm",
                _LEAST_MM,
                600,
                "A column of a paper is about 85 mm wide, and a page 170 mm.",
            ),
            "height": self._number(
                "Height", " mm", 0, 600, "Fitted, it is what the content takes."
            ),
            "points": self._number("Font size", " pt", 5, 36, "As it will be printed."),
            "dpi": self._number("PNG", " dpi", 72, 1200, "PDF and SVG have no resolution."),
        }
        self.numbers["height"].setSpecialValueText("fitted")
        for key, box in self.numbers.items():
            box.setValue(preferences().value(f"figure/{key}", getattr(usual, key), type=int))
        self.family = Choice("The typeface. A PDF carries it along.", 16)
        families = {"": "The window's"} | {each: each for each in QFontDatabase.families()}
        chosen = preferences().value("figure/font", "")
        self.family.offer(families, chosen if chosen in families else "")
        self.family.picked.connect(self.renew)
        self.form.insertRow(2, "Font", self.family)
        self.marks = QCheckBox("Marks of the latest step")
        self.marks.setToolTip(tooltip("New units, cuts, and the evidence behind them."))
        self.marks.toggled.connect(self.renew)
        self.form.addRow(self.marks)
        self.marks.setVisible(
            any(each.frame and each.frame.marked for each in view.findChildren(MapView))
        )
        self.preview, self.note = QLabel(), plain_label(wrap=True)
        self.preview.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.preview.setFixedSize(_PREVIEW, _PREVIEW)
        self.form.addRow(self.note)
        self.save = QPushButton("Save…")
        self.save.setToolTip(tooltip("As PDF, SVG or PNG."))
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        buttons.addButton(self.save, QDialogButtonBox.ButtonRole.AcceptRole)
        buttons.accepted.connect(self._save)
        buttons.rejected.connect(self.reject)
        layout = QGridLayout(self)
        layout.addWidget(self.preview, 0, 0, 2, 1)
        layout.addLayout(self.form, 0, 1)
        layout.addWidget(buttons, 1, 1)
        self.finished.connect(self._soon.stop)
        self.renew()

    def _number(self, title: str, suffix: str, least: int, most: int, help: str) -> QSpinBox:
        box = QSpinBox()
        box.setRange(least, most)
        box.setSuffix(suffix)
        box.setToolTip(tooltip(help))
        box.valueChanged.connect(self.renew)
        self.form.addRow(title, box)
        return box

    def renew(self) -> None:
        self._soon.start()

    def chosen(self) -> Style:
        width, height, points, dpi = (box.value() for box in self.numbers.values())
        height = max(height, _LEAST_MM // 2) if height else 0
        return Style(width, height, self.family.key(), points, dpi, self.marks.isChecked())

    def _show_preview(self) -> None:
        style, ratio = self.chosen(), self.devicePixelRatioF()
        image, height = figures.preview(self.view, style, _PREVIEW * ratio)
        image.setDevicePixelRatio(ratio)
        self.preview.setPixmap(QPixmap.fromImage(image))
        self.note.setText(f"{style.width:.0f} × {height:.0f} mm")

    def _save(self) -> None:
        style = self.chosen()
        for key in ("width", "points", "dpi", "font"):  # a height suits only one view
            preferences().setValue(f"figure/{key}", getattr(style, key))
        self.saving.emit(style)


class StripDialog(FigureDialog):
    """It asks for the frames of its epochs, and can save once it has been given them."""

    asked = pyqtSignal(object)

    def __init__(self, parent: QWidget, strip: Strip, last: int) -> None:
        super().__init__(parent, "Strip of epochs", strip)
        strip.setParent(self, Qt.WindowType.Window)
        strip.show()
        self._strip, self._last = strip, last
        # A map changes most while it is young.
        usual = sorted({round(last * (step / 4) ** 2) for step in range(5)})
        self.epochs = QLineEdit(", ".join(map(str, usual)))
        self.epochs.setToolTip(tooltip(f"Up to {MOST_EPOCHS} epochs, from 0 to {last}."))
        self._typed = QTimer(self)
        self._typed.setSingleShot(True)
        self._typed.timeout.connect(self._ask)
        self.epochs.textChanged.connect(self._await_typing)
        self.form.insertRow(0, "Epochs", self.epochs)
        self.finished.connect(self._typed.stop)
        self._await_typing()

    def _await_typing(self) -> None:
        self._soon.stop()
        self.save.setEnabled(False)
        self._typed.start(250)

    def _wanted(self) -> list[int]:
        """The epochs that have been typed; none if one of them is no epoch of the run."""
        words = self.epochs.text().replace(",", " ").split()
        if len(words) > MOST_EPOCHS:
            return []
        known = all(
            word.isdecimal() and len(word) < 9 and int(word) <= self._last for word in words
        )
        return sorted(set(map(int, words))) if known else []

    def _ask(self) -> None:
        if epochs := self._wanted():
            self.note.setText("Replaying the run…")
            self.asked.emit(epochs)
        else:
            self.note.setText(f"Name up to {MOST_EPOCHS} epochs, from 0 to {self._last}.")

    def show_frames(self, epochs: list[int], frames: Sequence[Frame]) -> None:
        if epochs == self._wanted():
            self._strip.show_frames(frames)
            self.save.setEnabled(True)
            self.renew()

    def renew(self) -> None:
        if self.view.findChildren(MapView):
            super().renew()
