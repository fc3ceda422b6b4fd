"""What the input space and the grid have in common: units at points, and what is marked on them."""

import itertools
from typing import ClassVar

import numpy as np
from PyQt6.QtCore import QEvent, QPointF, QRectF, Qt
from PyQt6.QtGui import QColor, QMouseEvent, QPainter
from PyQt6.QtWidgets import QToolTip

from gridlab.ui.messages import tooltip
from gridlab.ui.theme import ink
from gridlab.ui.view_state import ViewState
from gridlab.ui.views import overlays
from gridlab.ui.views.painting import dots, lines, pen, to_pixels, turned, unclip
from gridlab.ui.views.plot import Plot
from gridlab.workbench.display.frame import Frame

_CUBE = np.array(list(itertools.product((-1, 1), repeat=3)))
_CUBE_EDGES = np.argwhere(np.triu(np.abs(_CUBE[:, None] - _CUBE).sum(axis=2) == 2))
_CLICK_PIXELS = 4


class MapView(Plot):
    turn_choice: ClassVar[str]

    def __init__(self, state: ViewState) -> None:
        super().__init__()
        self.line_height = self.fontMetrics().height() + 2
        self.plotItem.layout.setContentsMargins(6, self.line_height + 2, 8, 2)  # a line for notes
        self.state = state
        self.frame: Frame | None = None
        self.heading = ""  # tells two views side by side apart
        self.placeholder = ""
        self.fine = 0.0  # pixels a unit while a picture is being made for export, otherwise 0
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

    def fit(self) -> None:
        self._zoomed = False
        self.getAxis("left").narrow()
        self._refit()

    def _refit(self) -> None:
        if self.frame and not self._zoomed:
            self.box.setRange(self.extent(), padding=0.04)

    def _note_zoom(self) -> None:
        self._zoomed = True

    def seen(self, points: np.ndarray) -> np.ndarray:
        return turned(points, getattr(self.state.choices, self.turn_choice))

    def to_pixels(self, points: np.ndarray) -> np.ndarray:
        return to_pixels(self.box, points)

    def from_pixels(self, position: QPointF) -> np.ndarray:
        origin, corner = self.to_pixels(np.reshape(self.box.viewRect().getCoords(), (2, 2)))
        shares = (np.array([position.x(), position.y()]) - origin) / np.where(
            corner == origin, 1, corner - origin
        )
        view = self.box.viewRect()
        return (view.left(), view.top()) + shares * (view.width(), view.height())

    def paint_content(self, painter: QPainter) -> None:
        if frame := self.frame:
            painter.save()
            painter.setClipRect(self.area(), Qt.ClipOperation.IntersectClip)
            units = self.to_pixels(self.unit_points())
            self.paint_map(painter, frame, units)
            radius = self.unit_radius()
            notes = overlays.paint(
                painter, frame, self.state, self.area(), units, radius, bool(self.fine)
            )
            if self._band is not None:
                painter.setPen(pen(ink().text, 1, dashed=True))
                painter.setBrush(Qt.BrushStyle.NoBrush)
                painter.drawRect(self._band)
            painter.restore()
            unclip(painter)
            self.paint_margins(painter, frame, notes)
        else:
            painter.setPen(QColor(ink().faint))
            flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
            painter.drawText(self.area().adjusted(20, 0, -20, 0), flags, self.placeholder)

    def paint_margins(self, painter: QPainter, frame: Frame, notes: list[overlays.Note]) -> None:
        heading = [(self.heading, ink().text)] if self.heading else []
        overlays.paint_notes(
            painter, QRectF(self.area().left(), 0, self.area().width(), 0), heading + notes
        )

    def paint_cube(self, painter: QPainter, half: np.ndarray) -> None:
        corners = self.to_pixels(self.seen(_CUBE * half))
        lines(painter, corners[_CUBE_EDGES], pen(ink().faint, 1, 0.35))
        lines(painter, corners[[(0, 4), (0, 2), (2, 3)]], pen(ink().faint, 1.5))

    def name_axes(self, painter: QPainter, half: np.ndarray, titles: list[str]) -> None:
        """Name each axis of the cube just outside its far end."""
        area, metrics = self.area(), self.fontMetrics()
        ends = self.to_pixels(self.seen(_CUBE[[4, 2, 3]] * half))
        middle, height = self.to_pixels(np.zeros(2)), metrics.height() + 4
        for (x, y), title in zip(ends.tolist(), titles, strict=True):
            width = min(metrics.horizontalAdvance(title) + 18, area.width())
            x, y = x - width * (x < middle[0]), y - height * (y < middle[1])
            x = max(min(x, area.right() - width), area.left())
            y = max(min(y, area.bottom() - height), area.top())
            overlays.paint_notes(painter, QRectF(x, y, width, 0), [(title, ink().text)])

    def faded(self) -> float:
        """The opacity of colours, which give way to an overlay."""
        choices = self.state.choices
        return 0.45 if choices.links or choices.defect is not None else 1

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
