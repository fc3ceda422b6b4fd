"""A blank canvas, whose dark pixels become a distribution."""

import numpy as np
from PyQt6.QtCore import QPointF, Qt, pyqtSignal
from PyQt6.QtGui import QImage, QMouseEvent, QPainter, QPen
from PyQt6.QtWidgets import QDialog, QDialogButtonBox, QHBoxLayout, QSlider, QVBoxLayout, QWidget

from gridlab.data.outlines import SIDE, dark_pixels, packed, unpacked
from gridlab.ui.background import Background
from gridlab.ui.files import choose_to_open
from gridlab.ui.messages import plain_label, warn
from gridlab.ui.panels.controls import Button

_ZOOM = 2


class Canvas(QWidget):
    changed = pyqtSignal()

    def __init__(self, width: QSlider) -> None:
        super().__init__()
        self.setFixedSize(_ZOOM * SIDE, _ZOOM * SIDE)
        self.setCursor(Qt.CursorShape.CrossCursor)
        self._width, self._last = width, QPointF()
        self.show_mask(np.zeros((SIDE, SIDE), bool))

    def show_mask(self, mask: np.ndarray) -> None:
        grey = np.where(mask, 0, 255).astype(np.uint8).tobytes()
        self._image = QImage(grey, SIDE, SIDE, QImage.Format.Format_Grayscale8).copy()
        self.update()
        self.changed.emit()

    def dark(self) -> np.ndarray:
        bits = self._image.constBits()
        assert bits
        return np.frombuffer(bits.asstring(SIDE * SIDE), np.uint8).reshape(SIDE, SIDE) < 128

    def paintEvent(self, _: object) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(self.rect(), self._image)

    def mousePressEvent(self, event: QMouseEvent | None) -> None:
        if event:
            # A line of no length is not drawn.
            self._last = event.position() / _ZOOM + QPointF(0.01, 0)
            self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent | None) -> None:
        if not (event and event.buttons()):
            return
        erasing = event.buttons() & Qt.MouseButton.RightButton
        colour = Qt.GlobalColor.white if erasing else Qt.GlobalColor.black
        point = event.position() / _ZOOM
        with QPainter(self._image) as painter:
            painter.setPen(QPen(colour, self._width.value(), cap=Qt.PenCapStyle.RoundCap))
            painter.drawLine(self._last, point)
        self._last = point
        self.update()
        self.changed.emit()


class DrawingDialog(QDialog):
    def __init__(self, parent: QWidget, picture: str) -> None:
        super().__init__(parent)
        self.setWindowTitle("Draw a shape")
        width = QSlider(Qt.Orientation.Horizontal)
        width.setRange(4, 80)
        width.setValue(32)
        width.setToolTip("The pen's width.")
        self.canvas, self._background = Canvas(width), Background(self)
        self.clear = Button(
            "Clear",
            "Wipe the canvas.",
            lambda _: self.canvas.show_mask(np.zeros((SIDE, SIDE), bool)),
        )
        self.load = Button(
            "Open a picture…", "Take a picture's dark pixels.", lambda _: self._choose()
        )
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        use = buttons.addButton("Use this shape", QDialogButtonBox.ButtonRole.AcceptRole)
        assert use
        self.use = use
        tools, layout = QHBoxLayout(), QVBoxLayout(self)
        for tool in (plain_label("Pen"), width, self.clear, self.load):
            tools.addWidget(tool)
        layout.addWidget(plain_label("The rows fill what is dark. The right button erases."))
        layout.addWidget(self.canvas)
        layout.addLayout(tools)
        layout.addWidget(buttons)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self._background.produced.connect(self.canvas.show_mask)
        self._background.finished.connect(lambda why: warn(self, why) if why else None)
        self.canvas.changed.connect(lambda: use.setEnabled(bool(self.canvas.dark().any())))
        self.canvas.show_mask(unpacked(picture) if picture else self.canvas.dark())

    @property
    def picture(self) -> str:
        return packed(self.canvas.dark())

    def _choose(self) -> None:
        choose_to_open(
            self,
            "Open a picture",
            lambda paths: self._background.start(lambda: [dark_pixels(paths[0])]),
        )
