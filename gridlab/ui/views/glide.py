"""Carries the units of a grid, and the view around them, from their old places to their new."""

import numpy as np
from PyQt6.QtCore import QEasingCurve, QObject, QRectF, QVariantAnimation

_GROWING_MS, _MOVING_MS = 250, 900
_MOST_UNITS = 3000


class Glide(QVariantAnimation):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.setStartValue(0.0)
        self.setEndValue(1.0)
        # It sets off at once, so that a grid which changes on the way still gets somewhere.
        self.setEasingCurve(QEasingCurve.Type.OutCubic)
        self._points, self._extent = np.empty((0, 2)), QRectF()

    @property
    def under_way(self) -> bool:
        return self.state() == self.State.Running and self.currentValue() < 1

    @property
    def moving(self) -> bool:
        """Whether units are on their way to other cells, and not just growing out."""
        return self.under_way and self.duration() == _MOVING_MS

    def begin(
        self, old: np.ndarray, extent: QRectF, new: np.ndarray, connections: np.ndarray
    ) -> None:
        """Units keep their numbers. A new one comes out of an old one that it is connected to."""
        self.stop()
        if len(new) > _MOST_UNITS or np.array_equal(old, new):
            return
        kept = min(len(old), len(new))
        self._points, self._extent = np.vstack([old[:kept], new[kept:]]), extent
        parents, children = connections[(connections[:, 0] < kept) & (connections[:, 1] >= kept)].T
        self._points[children] = old[parents]
        moving = np.abs(new[:kept] - old[:kept]).max() >= 1
        self.setDuration(_MOVING_MS if moving else _GROWING_MS)
        self.start()

    def finish(self) -> None:
        if self.under_way:
            self.setCurrentTime(self.duration())

    def points(self, new: np.ndarray) -> np.ndarray:
        if not self.under_way:
            return new
        return self._points + self.currentValue() * (new - self._points)

    def extent(self, new: QRectF) -> QRectF:
        if not self.under_way:
            return new
        start, end = np.array([self._extent.getRect(), new.getRect()])
        return QRectF(*(start + self.currentValue() * (end - start)))
