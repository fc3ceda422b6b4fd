"""An image, each pixel in the colour that its unit has in the grid."""

import numpy as np
from PyQt6.QtCore import QPointF, QRectF, QSizeF, Qt
from PyQt6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPaintEvent
from PyQt6.QtWidgets import QWidget

from gridlab.ui.theme import ink
from gridlab.ui.view_state import ViewState
from gridlab.ui.views.legend import legend_lines, paint_legend
from gridlab.ui.views.overlays import paint_notes
from gridlab.ui.views.painting import image_of, unit_colours
from gridlab.workbench.display.frame import Frame


class PictureView(QWidget):
    def __init__(self, state: ViewState) -> None:
        super().__init__()
        self.state = state
        self.frame: Frame | None = None
        self.heading = ""
        self.fine = 0.0  # as for a Plot
        self._image: tuple[object, QImage] = None, QImage()
        self.setMouseTracking(True)
        self.setMinimumSize(120, 120)
        self.setToolTip("<qt>Each pixel has its unit's colour. Click one to select its unit.</qt>")
        state.chosen.connect(self.update)
        state.hovered.connect(self.update)

    def show_frame(self, frame: Frame) -> None:
        old, self.frame = self.frame, frame
        if (
            old is None
            or frame.measured is not old.measured
            or frame.colouring.key != old.colouring.key
        ):
            self.update()

    def _units(self) -> np.ndarray | None:
        if not (self.frame and (measured := self.frame.measured)):
            return None
        by_cluster = self.frame.colouring.key == "cluster" or measured.chosen_clusters(
            self.state.choices
        )
        return measured.pixel_owners if by_cluster else measured.pixel_units

    def _legend_height(self) -> int:
        """On the screen the grid's legend serves."""
        if not (self.fine and self.frame):
            return 0
        metrics = self.fontMetrics()
        return legend_lines(metrics, self.width(), self.frame.colouring) * metrics.height() + 6

    def height_for(self, width: int) -> float:
        rows, columns = (1, 1) if (units := self._units()) is None else units.shape
        return width * min(rows / columns, 3) + self._legend_height()

    def _area(self, units: np.ndarray) -> QRectF:
        room = QRectF(0, 0, self.width(), self.height() - self._legend_height())
        size = QSizeF(*units.shape[::-1]).scaled(room.size(), Qt.AspectRatioMode.KeepAspectRatio)
        area = QRectF(QPointF(), size)
        area.moveCenter(room.center())
        return area

    def image(self) -> QImage:
        """The picture. Where units are marked, the pixels of the others fade."""
        units, frame = self._units(), self.frame
        assert units is not None and frame
        marked = self.state.marked(len(frame.points))
        if self._image[0] != (key := (frame.measured, frame.colouring.key, marked, ink())):
            colours = unit_colours(frame.colouring)
            if marked:
                colours = np.where(
                    np.isin(np.arange(len(colours)), marked), colours, colours & 0x38FFFFFF
                )
            self._image = key, image_of(np.append(colours, np.uint32(0))[units])
        return self._image[1]

    def paintEvent(self, _: QPaintEvent | None) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(ink().paper))
            if (units := self._units()) is None:
                painter.setPen(QColor(ink().faint))
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, "Measuring…")
                return
            area = self._area(units)
            painter.setRenderHint(
                QPainter.RenderHint.SmoothPixmapTransform, area.width() < 2 * units.shape[1]
            )
            painter.drawImage(area, self.image())
            if self.frame and (height := self._legend_height()):
                below = QRectF(0, area.bottom() + 4, self.width(), height - 4)
                paint_legend(painter, below, self.frame.colouring)
            if self.heading:
                paint_notes(painter, QRectF(self.rect()), [(self.heading, ink().text)])

    def _unit_at(self, position: QPointF) -> int | None:
        if (units := self._units()) is None:
            return None
        area = self._area(units)
        row, column = (
            (position.y() - area.top()) / area.height(),
            (position.x() - area.left()) / area.width(),
        )
        if not (0 <= row < 1 and 0 <= column < 1):
            return None
        unit = int(units[int(row * len(units)), int(column * units.shape[1])])
        return None if unit < 0 else unit

    def mouseMoveEvent(self, event: QMouseEvent | None) -> None:
        assert event
        self.state.point_at(self._unit_at(event.position()))

    def mousePressEvent(self, event: QMouseEvent | None) -> None:
        assert event
        unit = self._unit_at(event.position())
        add = bool(event.modifiers() & Qt.KeyboardModifier.ControlModifier)
        self.state.select([] if unit is None else [unit], add=add)

    def leaveEvent(self, _: object) -> None:
        self.state.point_at(None)
