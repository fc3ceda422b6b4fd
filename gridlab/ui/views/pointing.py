"""How a view of a map answers the mouse and the keyboard."""

import numpy as np
from PyQt6.QtCore import QEvent, QPoint, QPointF, QRect, QRectF, Qt
from PyQt6.QtGui import QFocusEvent, QHelpEvent, QKeyEvent, QMouseEvent
from PyQt6.QtWidgets import QToolTip

from gridlab.ui.messages import tooltip
from gridlab.ui.view_state import ViewState
from gridlab.ui.views import overlays
from gridlab.ui.views.map_view import MapView

_CLICK_PIXELS = 4
_TOOLTIP_MS = 3_600_000  # it goes when the pointer does
_ARROWS = {
    Qt.Key.Key_Left.value: (-1, 0),
    Qt.Key.Key_Right.value: (1, 0),
    Qt.Key.Key_Up.value: (0, -1),
    Qt.Key.Key_Down.value: (0, 1),
}


class PointableView(MapView):
    def __init__(self, state: ViewState) -> None:
        super().__init__(state)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._pressed: QPointF | None = None
        self._last = QPointF()

    # The mouse

    def unit_at(self, position: QPointF) -> int | None:
        if not self.shows_units() or not self.area().contains(position):
            return None
        offsets = self.to_pixels(self.unit_points()) - (position.x(), position.y())
        distances = np.hypot(*offsets.T)
        unit = int(distances.argmin())
        return unit if distances[unit] <= max(1.45 * self.unit_radius(), 9) else None

    def position_of(self, unit: int) -> QPointF:
        return QPointF(*self.to_pixels(self.unit_points()[unit]))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        QToolTip.hideText()
        if event.button() == Qt.MouseButton.LeftButton and self.frame:
            self._pressed = self._last = event.position()
            if event.modifiers() & Qt.KeyboardModifier.ShiftModifier and self.shows_units():
                self._band = QRectF(self._pressed, self._pressed)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        position = event.position()
        if self._pressed is None:
            self._hover(event)
        elif self._band is not None:
            self._band = QRectF(self._pressed, position).normalized()
        elif self.solid():
            azimuth, elevation = getattr(self.state.choices, self.turn_choice)
            moved = (position - self._last) * 0.01
            turn = azimuth + moved.x(), float(np.clip(elevation + moved.y(), -np.pi / 2, np.pi / 2))
            self.state.choose(**{self.turn_choice: turn})
        elif self._zoomed or (position - self._pressed).manhattanLength() > _CLICK_PIXELS:
            self.box.translateBy(tuple(self.from_pixels(self._last) - self.from_pixels(position)))
            self._zoomed = True
        self._last = position
        if self._pressed is not None:
            self.redraw()

    def _hover(self, event: QMouseEvent) -> None:
        unit = self.unit_at(event.position())
        if unit != self.state.hover:
            self._tell(unit, event.globalPosition().toPoint())
        self._keyed = False
        self.state.point_at(unit)

    def _tell(self, unit: int | None, where: QPoint) -> None:
        text = ""
        if unit is not None and self.frame:
            text = tooltip(overlays.describe(self.frame, unit))
        QToolTip.showText(where, text, self, QRect(), _TOOLTIP_MS)

    def viewportEvent(self, event: QEvent) -> bool:
        """When the pointer rests, the scene would put its own empty tooltip in place of ours."""
        if isinstance(event, QHelpEvent):
            self._tell(self.unit_at(QPointF(event.pos())), event.globalPos())
            return True
        return bool(super().viewportEvent(event))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        pressed, band, self._pressed, self._band = self._pressed, self._band, None, None
        if pressed is None or not self.frame:
            return
        add = bool(event.modifiers() & Qt.KeyboardModifier.ControlModifier)
        if (event.position() - pressed).manhattanLength() <= _CLICK_PIXELS:
            self.click(pressed, add)
        elif band is not None:
            x, y = self.to_pixels(self.unit_points()).T
            inside = (
                (x >= band.left()) & (x <= band.right()) & (y >= band.top()) & (y <= band.bottom())
            )
            self.state.select(np.flatnonzero(inside).tolist(), add=add)
        self.redraw()

    def click(self, position: QPointF, add: bool) -> None:
        unit = self.unit_at(position)
        self.state.select([] if unit is None else [unit], add=add)

    def mouseDoubleClickEvent(self, _: QMouseEvent) -> None:
        self.fit()

    def leaveEvent(self, event: QEvent) -> None:
        self.state.point_at(None)
        super().leaveEvent(event)

    # The keyboard

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """The arrows go from unit to unit, and Enter adds one to the selection or takes it out."""
        unit = self.state.hover
        if self.shows_units() and event.key() in _ARROWS:
            self._keyed = True
            self.state.point_at(self._next_unit(unit, np.array(_ARROWS[event.key()])))
        elif unit is not None and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.state.select([unit], add=True)
        else:
            event.ignore()

    def _next_unit(self, unit: int | None, way: np.ndarray) -> int:
        points = self.to_pixels(self.unit_points())
        if unit is None or unit >= len(points):
            return int(np.hypot(*(points - points.mean(axis=0)).T).argmin())
        ahead, aside = (points - points[unit]) @ way, (points - points[unit]) @ way[::-1]
        costs = np.where(ahead > 0.01, ahead + 2 * np.abs(aside), np.inf)
        return int(costs.argmin()) if np.isfinite(costs).any() else unit

    def focusInEvent(self, event: QFocusEvent) -> None:
        if self.frame and event.reason() in (
            Qt.FocusReason.TabFocusReason,
            Qt.FocusReason.BacktabFocusReason,
        ):
            self._keyed = True
            self.state.point_at(self._next_unit(None, np.zeros(2)))

    def focusOutEvent(self, _: QFocusEvent) -> None:
        if self._keyed:
            self._keyed = False
            self.state.point_at(None)
