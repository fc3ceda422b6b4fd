"""Painting units into a segment, by dragging over the grid."""

import numpy as np
from PyQt6.QtCore import QEvent, QObject, QPointF, Qt, pyqtSignal
from PyQt6.QtGui import QMouseEvent

from gridlab.ui.views.map_view import MapView

_PIXELS_A_DAB = 3
_PRESSES = (QEvent.Type.MouseButtonPress, QEvent.Type.MouseButtonDblClick)


class SegmentBrush(QObject):
    """While it is in hand, the left button paints in a view and no longer selects or pans."""

    # All the units of the stroke so far, and whether it has been reported before.
    stroked = pyqtSignal(list, bool)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._view: MapView | None = None
        self._units: dict[int, None] = {}
        self._last: QPointF | None = None

    def take_to(self, view: MapView | None) -> None:
        """None puts it down."""
        if self._view:
            self._view.viewport().removeEventFilter(self)
            self._view.viewport().unsetCursor()
        self._view, self._last = view, None
        if view:
            view.viewport().installEventFilter(self)
            view.viewport().setCursor(Qt.CursorShape.CrossCursor)

    def eventFilter(self, watched: QObject | None, event: QEvent | None) -> bool:
        if not isinstance(event, QMouseEvent):
            return False
        if event.type() in _PRESSES and event.button() == Qt.MouseButton.LeftButton:
            self._units, self._last = {}, event.position()
            assert self._view
            self._view.state.point_at(None)
        if self._last is None:
            return False
        self._reach(self._last, event.position())
        self._last = None if event.type() == QEvent.Type.MouseButtonRelease else event.position()
        return True

    def _reach(self, start: QPointF, end: QPointF) -> None:
        """A quick hand passes over units between two events."""
        assert self._view
        way, before = end - start, len(self._units)
        for share in np.linspace(0, 1, 2 + int(way.manhattanLength() / _PIXELS_A_DAB)).tolist():
            if (unit := self._view.unit_at(start + way * share)) is not None:
                self._units[unit] = None
        if len(self._units) > before:
            self.stroked.emit(list(self._units), before > 0)
