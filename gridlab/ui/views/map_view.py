"""What the input space and the grid have in common: units at points, and what is marked on them."""

import itertools
from typing import ClassVar

import numpy as np
from PyQt6.QtCore import QPointF, QRectF, Qt
from PyQt6.QtGui import QColor, QPainter

from gridlab.ui.theme import ink
from gridlab.ui.view_state import ViewState
from gridlab.ui.views import evidence, overlays
from gridlab.ui.views.legend import legend_lines, paint_legend
from gridlab.ui.views.painting import dots, lines, pen, rings, to_pixels, turned, unclip
from gridlab.ui.views.plot import Plot
from gridlab.workbench.display.frame import Frame

_CUBE = np.array(list(itertools.product((-1, 1), repeat=3)))
_CUBE_EDGES = np.argwhere(np.triu(np.abs(_CUBE[:, None] - _CUBE).sum(axis=2) == 2))
_RINGED_UP_TO = 12


class MapView(Plot):
    turn_choice: ClassVar[str]
    legend_on_screen: ClassVar[int] = 0  # lines; a figure gets as many as its legend needs

    def __init__(self, state: ViewState) -> None:
        super().__init__()
        self.state = state
        self.frame: Frame | None = None
        self.heading = ""  # tells two views side by side apart
        self.placeholder = ""
        self.in_strip = False  # which has one legend for all
        self._keyed = False  # the unit pointed at was reached by keyboard
        self._band: QRectF | None = None
        self._zoomed = False
        self.make_margins()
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

    def shows_units(self) -> bool:
        return self.frame is not None

    def paint_map(self, painter: QPainter, frame: Frame, units: np.ndarray) -> None:
        raise NotImplementedError

    def unit_radius(self) -> float:
        """How large a unit is on the screen, in pixels."""
        raise NotImplementedError

    def paint_marked(self, painter: QPainter, units: np.ndarray, marked: list[int]) -> None:
        """The selection, which must leave the map in sight."""
        radius = self.unit_radius()
        if len(marked) <= _RINGED_UP_TO:
            rings(painter, units[marked], radius + 2, pen(ink().text, 1.5))
        else:
            dots(painter, units[marked], pen(ink().text, max(radius, 3)))

    def paint_over(self, painter: QPainter, frame: Frame, units: np.ndarray) -> None:
        """What no mark may cover."""

    def chart_height(self) -> float:
        """The room under the map for a step's evidence."""
        return 0

    # Showing

    def _legend_height(self, width: float) -> float:
        lines = self.legend_on_screen
        if self.in_strip:
            lines = 0
        elif self.fine and self.frame and self.frame.colouring.known:
            lines = legend_lines(self.fontMetrics(), width - 16, self.frame.colouring)
        return lines * self.fontMetrics().height() + 2

    def _overlaid(self) -> bool:
        return self.state.choices.links or self.state.choices.defect is not None

    def has_notes(self) -> bool:
        """Whether a figure needs its line for notes."""
        frame = self.frame
        return bool(frame and (frame.marked or len(frame.seam))) or self._overlaid()

    def _margins(self, width: float) -> tuple[float, float, float, float]:
        """A line for notes above, and the evidence and the legend below."""
        noted = self.heading or not self.fine or self.has_notes()
        above = self.fontMetrics().height() + 4 if noted else 4
        return 6, above, 8, self.chart_height() + self._legend_height(width) + 2

    def make_margins(self) -> None:
        layout, margins = self.plotItem.layout, self._margins(self.width())
        if layout.getContentsMargins() != margins:
            layout.setContentsMargins(*margins)
            layout.activate()

    def rearrange(self) -> None:
        self.make_margins()
        super().rearrange()
        self._refit()

    def height_for(self, width: int) -> float:
        if not self.frame or not self.box.state["aspectLocked"]:
            return super().height_for(width) + self._legend_height(width)
        area, view = self.area(), self.box.viewRect()
        extent = view if self._zoomed else self.extent()
        across = extent.width() / view.width() * area.width()
        down = extent.height() / view.height() * area.height()
        return self.height() - area.height() + area.width() * min(down / across, 1.5)

    def show_frame(self, frame: Frame) -> None:
        self.frame = frame
        self.make_margins()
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
            radius, notes = self.unit_radius(), []
            if self.shows_units():
                notes = overlays.paint(painter, frame, self.state, units, radius, bool(self.fine))
                if marked := self.state.marked(len(units)):
                    self.paint_marked(painter, units, list(marked))
            self.paint_over(painter, frame, units)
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
        hover, area = self.state.hover, self.area()
        if self._keyed and hover is not None and hover < len(frame.points):
            notes = [(overlays.describe(frame, hover).replace("\n", " · "), ink().text)]
        heading = [(self.heading, ink().text)] if self.heading else []
        above = QRectF(area.left(), 0, area.width(), self.fontMetrics().height() + 4)
        if self.in_strip:
            painter.setPen(QColor(ink().text))
            painter.drawText(above, Qt.AlignmentFlag.AlignCenter, self.heading)
        else:
            overlays.paint_notes(painter, above, heading + notes)
        height = self._legend_height(self.width())
        below = QRectF(8, self.height() - height - 2, self.width() - 16, height)
        if height > 2:
            paint_legend(painter, below, frame.colouring)
        if chart := self.chart_height():
            below.setRect(below.left(), below.top() - chart, below.width(), chart)
            evidence.paint_chart(painter, below, frame.step)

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
        return 0.45 if self._overlaid() else 1

    def paint_units(self, painter: QPainter, units: np.ndarray, colours: np.ndarray | None) -> None:
        """The connections, and a dot for each unit; in its own colour where there are few."""
        assert self.frame
        fine, radius = bool(self.fine), self.unit_radius()
        if self.state.choices.links:
            overlays.paint_links(painter, self.frame, units, 1.6 * min(radius, 5), fine)
        width = 1.3 if len(units) <= 150 else 1
        if fine:
            width = min(width, 0.35 * radius)
        lines(painter, units[self.frame.map.connections], pen(ink().connection, width, 0.85), fine)
        if colours is None or (len(units) > 400 and not fine):
            if len(units) <= 3000:
                dots(painter, units, pen(ink().unit, 2 * radius), fine)
            return
        painter.setPen(pen(ink().connection, min(width, 0.9)))
        for (x, y), colour in zip(units.tolist(), colours.tolist(), strict=True):
            painter.setBrush(QColor(colour))
            painter.drawEllipse(QPointF(x, y), radius, radius)
