"""The component planes: the grid once for each feature."""

import math

import numpy as np
from PyQt6.QtCore import QPointF, QRectF, Qt, pyqtSignal
from PyQt6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PyQt6.QtWidgets import QWidget

from gridlab.lab.grid_geometry import GridGeometry, grid_geometry
from gridlab.ui.theme import ink
from gridlab.ui.view_state import ViewState
from gridlab.ui.views.legend import limit_texts, paint_bar
from gridlab.ui.views.painting import between, cell_image, haloed, lines, pen, unit_colours
from gridlab.workbench.display.colouring import Colouring, limits
from gridlab.workbench.display.frame import Frame

_SMALLEST_TILE = 118


class PlanesView(QWidget):
    """Meant for a scroll area: it is as tall as its planes need, and paints only those in sight."""

    named = pyqtSignal(str)  # the feature whose name has been clicked

    def __init__(self, state: ViewState, sight: QWidget) -> None:
        super().__init__()
        self.state = state
        self.frame: Frame | None = None
        self.other: Frame | None = None  # the run beside it, whose planes have the same scales
        self.heading = ""
        self.fine = 0.0  # as for a Plot
        self._sight = sight  # the scroll area
        self.setMouseTracking(True)
        self.setToolTip(
            "<qt>Each feature's weights, in the file's units. Click a unit to select it, or a name "
            "to colour the grid by that feature.</qt>"
        )
        state.chosen.connect(self.update)
        state.hovered.connect(self.update)

    def show_frame(self, frame: Frame) -> None:
        self.frame = frame
        self.rearrange()
        self.update()

    def resizeEvent(self, _: QResizeEvent | None) -> None:
        self.rearrange()

    def rearrange(self) -> None:
        if not self.fine:
            self.setMinimumHeight(math.ceil(self.tile(self._count() - 1).bottom()) - 3)

    def _figure_columns(self) -> int:
        count = self._count()
        metrics, names = self.fontMetrics(), self.frame.data.features if self.frame else []
        longest = max(map(metrics.horizontalAdvance, names), default=0) + 2 * metrics.height()
        least = min(max(longest, 7 * metrics.height()), 11 * metrics.height())
        most = max(self.width() // least, math.isqrt(count // 2), 1)
        return math.ceil(count / math.ceil(count / most))  # rows of even length

    def height_for(self, width: int) -> float:
        assert self.frame
        columns, (*_, across, down) = self._figure_columns(), self._layout().rectangle
        tile = (width / columns - 10) * min(down / across, 2) + 2 * self.fontMetrics().height() + 10
        return math.ceil(self._count() / columns) * tile

    def _layout(self) -> GridGeometry:
        assert self.frame
        return grid_geometry(self.frame.map.lattice)

    def _count(self) -> int:
        return len(self.frame.data.features) if self.frame else 1

    def tile(self, feature: int) -> QRectF:
        """As large as lets all planes be seen at once, if that is not too small."""
        count, width = self._count(), self.width()
        if self.fine:
            columns = self._figure_columns()
            down = self.height() / math.ceil(count / columns)
        else:
            height, most = self._sight.height(), max(width // _SMALLEST_TILE, 1)
            columns = max(
                range(1, most + 1), key=lambda n: min(width / n, height / math.ceil(count / n) - 30)
            )
            columns = columns if height / math.ceil(count / columns) >= _SMALLEST_TILE else most
            down = max(height / math.ceil(count / columns), _SMALLEST_TILE)
        across = width / columns
        return QRectF(feature % columns * across, feature // columns * down, across, down)

    def _placed(self, tile: QRectF) -> tuple[QRectF, np.ndarray]:
        """Where in a tile its plane lies, and its units."""
        layout, line = self._layout(), self.fontMetrics().height()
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
        values, name = frame.form.plane(frame.map.weights, feature), frame.data.features[feature]
        ends = limits(values)
        if self.other and name in self.other.data.features:
            place = self.other.data.features.index(name)
            others = limits(self.other.form.plane(self.other.map.weights, place))
            ends = min(ends[0], others[0]), max(ends[1], others[1])
        if self.heading:
            name = f"{self.heading}: {name}"
        colours = unit_colours(Colouring("", name, values, ends))
        layout = self._layout()
        table = layout.table(colours, 0)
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
        width = max(plane.width(), min(tile.width(), _SMALLEST_TILE) - 10)
        paint_bar(
            painter,
            QRectF(plane.center().x() - width / 2, plane.bottom() + 1, width, line),
            *limit_texts(values, ends),
        )
        painter.restore()
        gain = plane.width() / layout.rectangle[2]
        if gain > 2.5:
            borders = between(units[frame.cluster_borders], 0.29 if layout.span == 2 else 0.5)
            lines(painter, borders, pen("white", 1.2))
        if marked := self.state.marked(len(units)):
            outline = (layout.outline(np.array(marked)) - layout.points[0]) * gain + units[0]
            for stroke in haloed(pen(ink().text, 1.4)):
                lines(painter, outline, stroke)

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
            self.named.emit(self.frame.data.features[feature])

    def leaveEvent(self, _: object) -> None:
        self.state.point_at(None)
