"""The grid: units at their lattice positions, coloured by a chosen quantity."""

import numpy as np
from PyQt6.QtCore import QPointF, QRectF, Qt
from PyQt6.QtGui import QColor, QPainter, QPolygonF

from gridlab.maps.lattice import Grid
from gridlab.ui.theme import ink
from gridlab.ui.view_state import ViewState
from gridlab.ui.views import overlays
from gridlab.ui.views.legend import paint_legend
from gridlab.ui.views.map_view import MapView
from gridlab.ui.views.painting import cell_image, lines, pen, unit_colours
from gridlab.workbench.display.frame import Frame
from gridlab.workbench.grid_geometry import GridGeometry, grid_geometry

_SHAPED_UP_TO = 450  # more units than this are drawn as one image
_SMALLEST_EXTENT = 8  # cells, so that a young grid has room to grow


class GridView(MapView):
    turn_choice = "grid_turn"

    def __init__(self, state: ViewState) -> None:
        super().__init__(state)
        for side in ("left", "bottom"):
            self.hideAxis(side)
        self._legend_height = 2 * self.fontMetrics().height() + 2
        self.plotItem.layout.setContentsMargins(4, self.line_height + 2, 4, self._legend_height + 4)
        self.box.setAspectLocked(True)
        self.box.invertY(True)
        self._was_solid = False
        state.chosen.connect(self._follow_solid)

    def show_frame(self, frame: Frame) -> None:
        old = self.frame
        super().show_frame(frame)
        if old is None or frame.run is not old.run:
            self._was_solid = self.solid()
            self.fit()
        elif frame.map.lattice is not old.map.lattice:
            self._refit()

    def _follow_solid(self) -> None:
        if self._was_solid != self.solid():
            self._was_solid = self.solid()
            self.fit()

    def _layout(self) -> GridGeometry:
        assert self.frame
        return grid_geometry(self.frame.map.lattice)

    def solid(self) -> bool:
        return (
            self.frame is not None
            and self.state.choices.solid_lattice
            and self.frame.map.positions.shape[1] == 3
        )

    def seen(self, points: np.ndarray) -> np.ndarray:
        return super().seen(points) * (1, -1)

    def _half_box(self) -> np.ndarray:
        assert self.frame
        return self.frame.map.positions.max(axis=0) / 2

    def unit_points(self) -> np.ndarray:
        assert self.frame
        return (
            self.seen(self.frame.map.positions - self._half_box())
            if self.solid()
            else self._layout().points
        )

    def extent(self) -> QRectF:
        if self.solid():
            radius = float(np.linalg.norm(self._half_box()))
            return QRectF(-radius, -radius, 2 * radius, 2 * radius)
        layout = self._layout()
        area = QRectF(*layout.rectangle)
        pad = max(_SMALLEST_EXTENT - max(area.width(), area.height()), 0) / 2 * layout.wired
        return area.adjusted(-pad, -pad - 1.2 * bool(layout.captions), pad, pad)

    def _cell(self) -> float:
        return float(self.area().width() / self.box.viewRect().width())

    def unit_radius(self) -> float:
        return self._cell() * (0.2 if self.solid() else 0.36 if self._layout().wired else 0.5)

    # Painting

    def paint_map(self, painter: QPainter, frame: Frame, units: np.ndarray) -> None:
        colours = unit_colours(frame.colouring)
        if self.solid():
            self.paint_cube(painter, self._half_box())
            self.paint_units(painter, units, colours)
            self.name_axes(painter, self._half_box(), ["axis 1", "axis 2", "axis 3"])
            return
        layout, cell = self._layout(), self._cell()
        painter.setOpacity(self.faded())
        if (layout.wired or layout.span == 2) and (len(units) <= _SHAPED_UP_TO or self.fine):
            self._paint_connections(painter, frame, units, max(cell / 9, 1))
            self._paint_shapes(painter, units, colours)
        else:
            corners = self.to_pixels(np.reshape(QRectF(*layout.rectangle).getCoords(), (2, 2)))
            area = QRectF(QPointF(*corners[0]), QPointF(*corners[1]))
            painter.drawImage(area, cell_image(layout.table(colours, 0), bool(self.fine)))
            if layout.span == 1 and cell > 12:
                self._paint_rules(painter, corners, cell)
            self._paint_connections(painter, frame, units, 1)
        painter.setOpacity(1)
        if cell > 5:
            ends = units[self._borders()]
            along = (ends[:, 1] - ends[:, 0])[:, None, ::-1] * [(1, -1), (-1, 1)]
            size = 0.29 if layout.span == 2 else 0.3 if layout.wired else 0.5
            lines(
                painter,
                ends.mean(axis=1, keepdims=True) + size * along,
                pen(ink().tear if layout.wired else ink().text, 1.6),
            )
        painter.setPen(QColor(ink().text))
        if layout.captions and cell * frame.map.lattice.positions[:, 1].max() > 24:
            for x, y, name in layout.captions:
                painter.drawText(QPointF(*self.to_pixels(np.array([x, y]))) - QPointF(0, 3), name)
        self._paint_texts(painter, frame, units, colours)

    def _borders(self) -> np.ndarray:
        """The neighbours that are in different clusters, where the view shows clusters at all."""
        assert self.frame
        measured, lattice = self.frame.measured, self.frame.map.lattice
        shown = self.frame.colouring.key == "cluster" or isinstance(lattice, Grid)
        if not (
            shown and measured and measured.clusters and measured.measurement.map.lattice is lattice
        ):
            return np.empty((0, 2), int)
        pairs = self._layout().neighbours
        return pairs[np.ptp(measured.clusters.of_units[pairs], axis=1) > 0]

    def _paint_rules(self, painter: QPainter, corners: np.ndarray, cell: float) -> None:
        (left, top), (right, bottom) = corners
        rules = [((x, top), (x, bottom)) for x in np.arange(left, right, cell)]
        rules += [((left, y), (right, y)) for y in np.arange(top, bottom, cell)]
        lines(painter, np.array(rules), pen(ink().paper, 1, 0.45))

    def _paint_connections(
        self, painter: QPainter, frame: Frame, units: np.ndarray, width: float
    ) -> None:
        if self._layout().wired and self._cell() > 3:
            segments = units[frame.map.connections]
            near = np.hypot(*(segments[:, 0] - segments[:, 1]).T) < 1.1 * self._cell()
            lines(painter, segments[near], pen(ink().connection, width), bool(self.fine))
            lines(painter, segments[~near], pen(ink().connection, 1, dashed=True))  # a ring's ends

    def _paint_shapes(self, painter: QPainter, units: np.ndarray, colours: np.ndarray) -> None:
        radius, wired = self.unit_radius(), self._layout().wired
        angles = np.radians(np.arange(30, 390, 60))
        corners = np.column_stack([np.cos(angles), np.sin(angles)]) * radius / np.sqrt(0.75)
        hexagon = QPolygonF([QPointF(x, y) for x, y in corners.tolist()])
        painter.setPen(pen(ink().connection if wired else ink().paper, 0.9))
        for (x, y), colour in zip(units.tolist(), colours.tolist(), strict=True):
            painter.setBrush(QColor(colour))
            if wired:
                painter.drawEllipse(QPointF(x, y), radius, radius)
            else:
                painter.drawPolygon(hexagon.translated(x, y))

    def _paint_texts(
        self, painter: QPainter, frame: Frame, units: np.ndarray, colours: np.ndarray
    ) -> None:
        cell, area = self._cell(), self.area()
        if not frame.texts or cell < 11:
            return
        font = painter.font()
        longest = min(max(map(len, frame.texts.values())), 8)
        font.setPixelSize(int(np.clip(1.6 * cell / longest, 8, max(min(0.5 * cell, 18), 8))))
        painter.save()
        painter.setFont(font)
        metrics = painter.fontMetrics()
        for unit, text in frame.texts.items():
            x, y = units[unit]
            if area.contains(x, y):
                shade = QColor(int(colours[unit]))
                light = 0.3 * shade.redF() + 0.59 * shade.greenF() + 0.11 * shade.blueF() > 0.5
                # On a grown grid a word leaves the connections in sight.
                room = int(cell * (1 if not self._layout().wired else 1.25 if " " in text else 0.8))
                short = metrics.elidedText(text, Qt.TextElideMode.ElideRight, room - 2)
                if len(short) > 4:
                    text = short
                while len(text) > 1 and metrics.horizontalAdvance(text) > room - 2:
                    text = text[: min(len(text) - 1, 8)]
                patch = QRectF(0, 0, metrics.horizontalAdvance(text) + 3, metrics.height() - 1)
                patch.moveCenter(QPointF(x, y))
                if self._layout().wired:  # the text may be wider than the unit's disc
                    painter.fillRect(patch, shade)
                painter.setPen(QColor("black" if light else "white"))
                painter.drawText(
                    patch, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextDontClip, text
                )
        painter.restore()

    def paint_margins(self, painter: QPainter, frame: Frame, notes: list[overlays.Note]) -> None:
        if frame.texts and self._cell() < 11 and not self.solid():
            notes = [*notes, ("zoom in to read the labels", ink().faint)]
        super().paint_margins(painter, frame, notes)
        area = self.area()
        paint_legend(
            painter,
            QRectF(area.left() + 4, area.bottom(), area.width() - 8, self._legend_height),
            frame.colouring,
        )

    def click(self, position: QPointF, add: bool) -> None:
        """A click on the line between two neighbours asks for the evidence on that border."""
        assert self.frame
        layout = self._layout()
        pairs = layout.neighbours if isinstance(self.frame.map.lattice, Grid) else self._borders()
        middles = self.to_pixels(layout.points)[pairs].mean(axis=1)
        distances = np.hypot(*(middles - (position.x(), position.y())).T)
        if not self.solid() and distances.min(initial=np.inf) < self._cell() * (
            0.22 if layout.wired else 0.3
        ):
            self.state.choose(border=tuple(pairs[distances.argmin()].tolist()))
        else:
            self.state.choose(border=None)
            super().click(position, add)
