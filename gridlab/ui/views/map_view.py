"""What the input space and the grid have in common: units at points, and what is marked on them."""

import itertools
from typing import Any, ClassVar

import numpy as np
import pyqtgraph as pg
from PyQt6.QtCore import QEvent, QPointF, QRectF, Qt
from PyQt6.QtGui import QColor, QMouseEvent, QPainter
from PyQt6.QtWidgets import QToolTip

from gridlab.lab.display.frame import Frame
from gridlab.ui.messages import tooltip
from gridlab.ui.theme import ink, style_plot
from gridlab.ui.view_state import ViewState
from gridlab.ui.views import overlays
from gridlab.ui.views.painting import dots, lines, pen, turned

_CUBE = np.array(list(itertools.product((-1, 1), repeat=3)))
_CUBE_EDGES = np.argwhere(np.triu(np.abs(_CUBE[:, None] - _CUBE).sum(axis=2) == 2))
_CLICK_PIXELS = 4
_FAR_PIXELS = 1e6  # Qt's rasteriser is only sure within 32-bit fixed point


class MapView(pg.PlotWidget):
    """pyqtgraph gives the axes, panning and zooming. The map is painted over them from arrays."""

    turn_choice: ClassVar[str]

    def __init__(self, state: ViewState) -> None:
        super().__init__(enableMenu=False)
        style_plot(self)
        self.hideButtons()
        self.setMinimumSize(120, 120)
        self.setViewportUpdateMode(self.ViewportUpdateMode.FullViewportUpdate)
        self.state = state
        self.frame: Frame | None = None
        self.heading = ""  # tells two views side by side apart
        self.placeholder = ""
        self.fine = 0.0  # pixels a unit while a picture is being made for export, otherwise 0
        self.box = self.getViewBox()
        self.box.disableAutoRange()
        self._pressed: QPointF | None = None
        self._last = QPointF()
        self._band: QRectF | None = None
        self._zoomed = False
        self.box.sigRangeChangedManually.connect(self._note_zoom)
        self.box.sigResized.connect(self._refit)
        state.chosen.connect(self.redraw)
        state.hovered.connect(self.redraw)

    # What a subclass says

    def unit_points(self) -> np.ndarray:
        """Where the units are, in the view's coordinates."""
        raise NotImplementedError

    def extent(self) -> QRectF:
        raise NotImplementedError

    def solid(self) -> bool:
        """Whether the view is 3-D, and turns under the mouse."""
        raise NotImplementedError

    def paint_map(self, painter: QPainter, frame: Frame, units: np.ndarray) -> None:
        raise NotImplementedError

    def unit_radius(self) -> float:
        """How large a unit is on the screen, in pixels."""
        raise NotImplementedError

    # Showing

    def show_frame(self, frame: Frame) -> None:
        self.frame = frame
        self.redraw()

    def redraw(self) -> None:
        self.viewport().update()

    def fit(self) -> None:
        self._zoomed = False
        self._refit()

    def _refit(self) -> None:
        if self.frame and not self._zoomed:
            self.box.setRange(self.extent(), padding=0.04)

    def _note_zoom(self) -> None:
        self._zoomed = True

    def seen(self, points: np.ndarray) -> np.ndarray:
        return turned(points, getattr(self.state.choices, self.turn_choice))

    def _scaling(self) -> tuple[np.ndarray, np.ndarray]:
        area, ((left, right), (bottom, top)) = self.area(), self.box.viewRange()
        if self.box.yInverted():
            bottom, top = top, bottom
        gain = np.array([area.width() / (right - left), area.height() / (bottom - top)])
        return gain, np.array([left, top]) - np.array([area.left(), area.top()]) / gain

    def area(self) -> QRectF:
        area: QRectF = self.box.mapRectToScene(self.box.rect())
        return area if area.isValid() else QRectF(0, 0, 1, 1)

    def to_pixels(self, points: np.ndarray) -> np.ndarray:
        gain, origin = self._scaling()
        pixels = np.empty(points.shape)
        for axis in (0, 1):  # a column at a time, since numpy is slow along a short last axis
            pixels[..., axis] = (points[..., axis] - origin[axis]) * gain[axis]
        return np.clip(pixels, -_FAR_PIXELS, _FAR_PIXELS, out=pixels)

    def from_pixels(self, position: QPointF) -> np.ndarray:
        gain, origin = self._scaling()
        return np.array([position.x(), position.y()]) / gain + origin

    def drawForeground(self, painter: QPainter, _: QRectF) -> None:
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setFont(self.font())
        if frame := self.frame:
            painter.save()
            painter.setClipRect(self.area(), Qt.ClipOperation.IntersectClip)
            units = self.to_pixels(self.unit_points())
            self.paint_map(painter, frame, units)
            radius = self.unit_radius()
            notes = overlays.paint(painter, frame, self.state, units, radius, bool(self.fine))
            if self._band is not None:
                painter.setPen(pen(ink().text, 1, dashed=True))
                painter.setBrush(Qt.BrushStyle.NoBrush)
                painter.drawRect(self._band)
            painter.restore()
            self.paint_margins(painter, frame, notes)
        else:
            painter.setPen(QColor(ink().faint))
            flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
            painter.drawText(self.area().adjusted(20, 0, -20, 0), flags, self.placeholder)
        painter.restore()

    def paint_margins(self, painter: QPainter, frame: Frame, notes: list[overlays.Note]) -> None:
        heading = [(self.heading, ink().text)] if self.heading else []
        overlays.paint_notes(painter, self.area(), heading + notes)

    def paint_cube(self, painter: QPainter, half: np.ndarray, titles: list[str]) -> None:
        """The box around a 3-D view, with each axis named at its far end."""
        corners = self.to_pixels(self.seen(_CUBE * half))
        lines(painter, corners[_CUBE_EDGES], pen(ink().faint, 1, 0.35))
        lines(painter, corners[[(0, 4), (0, 2), (0, 1)]], pen(ink().faint, 1.5))
        painter.setPen(QColor(ink().text))
        for (x, y), title in zip(corners[[4, 2, 1]].tolist(), titles, strict=True):
            painter.drawText(QPointF(x + 4, y - 4), title)

    def paint_units(self, painter: QPainter, units: np.ndarray, colours: np.ndarray | None) -> None:
        """The connections, and a dot for each unit; in its own colour where there are few."""
        assert self.frame
        fine, radius = bool(self.fine), self.unit_radius()
        width = 1.3 if len(units) <= 150 else 1
        lines(painter, units[self.frame.map.connections], pen(ink().connection, width, 0.85), fine)
        if colours is None or (len(units) > 400 and not fine):
            if len(units) <= 3000:
                dots(painter, units, pen(ink().unit, 2 * radius), fine)
            return
        painter.setPen(pen(ink().connection, 0.9))
        for (x, y), colour in zip(units.tolist(), colours.tolist(), strict=True):
            painter.setBrush(QColor(colour))
            painter.drawEllipse(QPointF(x, y), radius, radius)

    # The mouse

    def unit_at(self, position: QPointF) -> int | None:
        if not self.frame or not self.area().contains(position):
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
            if event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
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
        if unit != self.state.hover and self.frame:
            text = "" if unit is None else tooltip(overlays.describe(self.frame, unit))
            QToolTip.showText(event.globalPosition().toPoint(), text, self)
        self.state.point_at(unit)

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

    def close(self) -> Any:
        self.frame = None
        return super().close()
