"""A pyqtgraph plot that gives the axes, while its content is painted over them from arrays."""

from typing import Any

import pyqtgraph as pg
from PyQt6.QtCore import QRectF
from PyQt6.QtGui import QPainter

from gridlab.ui.theme import style_plot


def unclip(painter: QPainter) -> None:
    """Qt's SVG writer keeps a clip after it has been lifted, but takes a wider one."""
    painter.setClipRect(QRectF(-1e4, -1e4, 2e4, 2e4))


class _Axis(pg.AxisItem):
    def drawPicture(self, painter: QPainter, *specifications: Any) -> None:
        unclip(painter)
        super().drawPicture(painter, *specifications)


class Plot(pg.PlotWidget):
    def __init__(self) -> None:
        axes = {side: _Axis(side) for side in ("left", "bottom", "right")}
        super().__init__(enableMenu=False, axisItems=axes)
        self.hideAxis("right")
        self.hideButtons()
        self.setMinimumSize(120, 100)
        self.setViewportUpdateMode(self.ViewportUpdateMode.FullViewportUpdate)
        self.box = self.getViewBox()
        self.box.disableAutoRange()
        style_plot(self)

    def area(self) -> QRectF:
        """The part of the widget between the axes."""
        area: QRectF = self.box.mapRectToScene(self.box.rect())
        return area if area.isValid() else QRectF(0, 0, 1, 1)

    def drawForeground(self, painter: QPainter, _: QRectF) -> None:
        painter.save()
        unclip(painter)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setFont(self.font())
        self.paint_content(painter)
        painter.restore()

    def paint_content(self, painter: QPainter) -> None:
        raise NotImplementedError

    def redraw(self) -> None:
        self.viewport().update()
