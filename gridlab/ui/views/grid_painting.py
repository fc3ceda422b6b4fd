"""Paints a lattice that is laid flat: as cells that touch, or as units and connections."""

from dataclasses import dataclass

import numpy as np
from PyQt6.QtCore import QPointF, QRectF, Qt
from PyQt6.QtGui import QColor, QPainter, QPolygonF

from gridlab.lab.grid_geometry import GridGeometry
from gridlab.maps.lattice import Grid
from gridlab.ui.theme import ink
from gridlab.ui.views import evidence, overlays
from gridlab.ui.views.glide import Glide
from gridlab.ui.views.painting import (
    between,
    blended,
    boxes,
    cell_image,
    code,
    contrasting,
    lines,
    pen,
    squares,
    write_at,
)
from gridlab.workbench.display.frame import Frame

SHAPED_UP_TO = 450  # more units than this are drawn as one image


@dataclass(frozen=True)
class GridPainting:
    """One paint of a grid. Places and lengths are in pixels."""

    painter: QPainter
    frame: Frame
    layout: GridGeometry
    units: np.ndarray
    colours: np.ndarray
    cell: float
    glide: Glide
    links: bool
    fine: bool

    def cells(self, area: QRectF) -> None:
        """The units as cells that touch, which fill `area`."""
        painter, layout, units, cell = self.painter, self.layout, self.units, self.cell
        evidence.paint_errors(painter, self.frame.step, units, 0.5 * cell, 0.5 * cell)
        colours = blended(self.colours, ink().paper, 0.55) if self.links else self.colours
        if layout.span == 2 and (len(units) <= SHAPED_UP_TO or self.fine):
            hexagon = QPolygonF([QPointF(x, y) for x, y in (cell * layout.corners).tolist()])
            painter.setPen(pen(ink().paper, 0.9))
            for (x, y), colour in zip(units.tolist(), colours.tolist(), strict=True):
                painter.setBrush(QColor(colour))
                painter.drawPolygon(hexagon.translated(x, y))
        elif self.glide.under_way:
            for square, colour in zip(squares(units, cell).tolist(), colours.tolist(), strict=True):
                painter.fillRect(QRectF(*square).toAlignedRect(), QColor(colour))
        else:
            painter.drawImage(area, cell_image(layout.table(colours, 0), self.fine))
            if layout.span == 1 and cell > 12:
                self._rules(area)
        self._slits()
        if self.links:
            overlays.paint_links(painter, self.frame, units, cell / 4, self.fine)

    def _rules(self, area: QRectF) -> None:
        left, top, right, bottom = np.array(area.getCoords())
        rules = [((x, top), (x, bottom)) for x in np.arange(left, right, self.cell)]
        rules += [((left, y), (right, y)) for y in np.arange(top, bottom, self.cell)]
        lines(self.painter, np.array(rules), pen(ink().paper, 1, 0.45))

    def _slits(self) -> None:
        if not self.glide.moving:
            stroke = pen(ink().paper, max(self.cell / 6, 0 if self.fine else 2))
            stroke.setCapStyle(Qt.PenCapStyle.SquareCap)
            lines(self.painter, between(self.units[self.layout.slits], 0.5), stroke, self.fine)

    def discs(self, radius: float) -> None:
        """Units and connections. A grown grid lies on a sheet that is slit where it is cut."""
        painter, units, cell = self.painter, self.units, self.cell
        if isinstance(self.frame.map.lattice, Grid):
            sheet = blended(code(ink().blank), ink().paper, 0.25).item()
            boxes(painter, squares(units, cell + 0.1), QColor(sheet))
            self._slits()
        evidence.paint_errors(painter, self.frame.step, units, radius, 0.3 * cell)
        if self.links:
            overlays.paint_links(painter, self.frame, units, cell / 2.6, self.fine)
        width = cell / 24 if self.links else cell / 12
        self.connections(max(width, 0.4 if self.fine else 1))
        painter.setPen(pen(ink().connection, min(cell / 20, 0.9)))
        for (x, y), colour in zip(units.tolist(), self.colours.tolist(), strict=True):
            painter.setBrush(QColor(colour))
            painter.drawEllipse(QPointF(x, y), radius, radius)

    def connections(self, width: float) -> None:
        if self.cell <= 3:
            return
        pairs = self.frame.map.connections
        near = np.hypot(*np.subtract(*self.layout.points[pairs.T]).T) < 1.1
        lines(self.painter, self.units[pairs[near]], pen(ink().connection, width), self.fine)
        if self.layout.wired:  # a ring's ends; a torus or a block has too many
            lines(self.painter, self.units[pairs[~near]], pen(ink().connection, 1, dashed=True))

    def texts(self, area: QRectF, backed: bool) -> None:
        """The labels within `area`. A word that is wider than its unit's disc must be `backed`."""
        painter, cell, font = self.painter, self.cell, self.painter.font()
        longest = min(max(map(len, self.frame.texts.values())), 8)
        font.setPixelSize(int(np.clip(1.6 * cell / longest, 8, max(min(0.48 * cell, 18), 8))))
        painter.save()
        painter.setFont(font)
        for unit, text in self.frame.texts.items():
            point, colour = self.units[unit], int(self.colours[unit])
            if area.contains(*point):
                backing = colour if backed and len(text) > 1 else None
                write_at(painter, point, text, contrasting(colour), backing, cell - 2)
        painter.restore()
