"""The component planes: the grid once for each feature."""

import math

import numpy as np
from PyQt6.QtCore import QPointF, QRectF, Qt
from PyQt6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PyQt6.QtWidgets import QWidget

from gridlab.lab.grid_geometry import grid_geometry
from gridlab.ui.theme import ink
from gridlab.ui.view_state import ViewState
from gridlab.ui.views.legend import limit_texts, paint_bar
from gridlab.ui.views.painting import cell_image, pen, rings, unit_colours
from gridlab.workbench.display.colouring import Colouring, limits
from gridlab.workbench.display.frame import Frame

_SMALLEST_TILE = 118


class PlanesView(QWidget):
    """Meant for a scroll area: it is as tall as its planes need, and paints only those in sight."""

    def __init__(self, state: ViewState) -> None:
        super().__init__()
        self.state = state
        self.frame: Frame | None = None
        self.fine = 0.0  # as for a MapView
        self.setMouseTracking(True)
        self.setToolTip(
            "<qt>Each feature's weights, in the file's units. Click a unit to select it, or a name "
            "to colour the grid by that feature.</qt>"
        )
        state.chosen.connect(self.update)
        state.hovered.connect(self.update)

    def show_frame(self, frame: Frame) -> None:
        self.frame = frame
        self._make_room()
        self.update()

    def resizeEvent(self, _: QResizeEvent | None) -> None:
        self._make_room()

    def _make_room(self) -> None:
        self.setMinimumHeight(math.ceil(self.tile(self._count() - 1).bottom()) - 1)

    def _count(self) -> int:
        return len(self.frame.data.features) if self.frame else 1

    def tile(self, feature: int) -> QRectF:
        """As large as lets all planes be seen at once, if that is not too small."""
        parent, count = self.parentWidget(), self._count()
        width, height = self.width(), (parent or self).height()
        most = max(width // _SMALLEST_TILE, 1)
        columns = max(
            range(1, most + 1), key=lambda n: min(width / n, height / math.ceil(count / n) - 30)
        )
        columns = columns if height / math.ceil(count / columns) >= _SMALLEST_TILE else most
        across, down = width / columns, max(height / math.ceil(count / columns), _SMALLEST_TILE)
        return QRectF(feature % columns * across, feature // columns * down, across, down)

    def _placed(self, tile: QRectF) -> tuple[QRectF, np.ndarray]:
        """Where in a tile its plane lies, and its units."""
        assert self.frame
        layout, line = grid_geometry(self.frame.map.lattice), self.fontMetrics().height()
        side = tile.width() / 10 if layout.captions else 5  # wider than the gaps between slices
        room, whole = tile.adjusted(side, line + 3, -side, -line - 3), QRectF(*layout.rectangle)
        gain = min(room.width() / whole.width(), room.height() / whole.height())
        plane = QRectF(0, 0, gain * whole.width(), gain * whole.height())
        plane.moveCenter(room.center())
        return plane, (layout.points - (whole.left(), whole.top())) * gain + (
            plane.left(),
            plane.top(),
        )

    def paintEvent(self, event: QPaintEvent | None) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(ink().paper))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if self.frame and event:
                first = self.tile(0)
                columns = round(self.width() / first.width())
                top, bottom = (
                    int(y / first.height()) for y in (event.rect().top(), event.rect().bottom())
                )
                for feature in range(top * columns, min((bottom + 1) * columns, self._count())):
                    self._paint_plane(painter, self.frame, feature)

    def _paint_plane(self, painter: QPainter, frame: Frame, feature: int) -> None:
        tile, line = self.tile(feature), self.fontMetrics().height()
        plane, units = self._placed(tile)
        values, name = frame.map.weights[:, feature], frame.data.features[feature]
        ends = limits(values)
        colours = unit_colours(Colouring("", name, values, ends))
        table = grid_geometry(frame.map.lattice).table(colours, 0)
        painter.drawImage(plane, cell_image(table, bool(self.fine)))
        painter.setPen(QColor(ink().text))
        name = self.fontMetrics().elidedText(
            name, Qt.TextElideMode.ElideMiddle, int(tile.width()) - 8
        )
        painter.drawText(
            QRectF(tile.left(), plane.top() - line - 1, tile.width(), line),
            Qt.AlignmentFlag.AlignCenter,
            name,
        )
        painter.save()
        font = painter.font()
        font.setPointSizeF(0.85 * font.pointSizeF())
        painter.setFont(font)
        width = max(plane.width(), _SMALLEST_TILE - 10)
        paint_bar(
            painter,
            QRectF(plane.center().x() - width / 2, plane.bottom() + 1, width, line),
            *limit_texts(values, ends),
        )
        painter.restore()
        rings(painter, units[list(self.state.marked(len(units)))], 3.5, pen(ink().chosen, 2))

    def _under(self, position: QPointF) -> tuple[int | None, int | None]:
        """The feature and the unit at a position."""
        first = self.tile(0)
        feature = int(position.y() / first.height()) * round(self.width() / first.width()) + int(
            position.x() / first.width()
        )
        if not self.frame or not 0 <= feature < self._count():
            return None, None
        plane, units = self._placed(self.tile(feature))
        nearest = int(np.hypot(*(units - (position.x(), position.y())).T).argmin())
        return feature, nearest if plane.contains(position) else None

    def mouseMoveEvent(self, event: QMouseEvent | None) -> None:
        assert event
        self.state.point_at(self._under(event.position())[1])

    def mousePressEvent(self, event: QMouseEvent | None) -> None:
        assert event
        feature, unit = self._under(event.position())
        if unit is not None:
            self.state.select(
                [unit], add=bool(event.modifiers() & Qt.KeyboardModifier.ControlModifier)
            )
        elif feature is not None and self.frame:
            self.state.choose(colour=f"feature:{self.frame.data.features[feature]}")

    def leaveEvent(self, _: object) -> None:
        self.state.point_at(None)
