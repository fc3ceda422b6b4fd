"""A pyqtgraph plot that gives the axes, while its content is painted over them from arrays."""

import pyqtgraph as pg
from PyQt6.QtCore import QEvent, QRectF
from PyQt6.QtGui import QPainter

from gridlab.ui.theme import style_plot
from gridlab.ui.views.axis import Axis
from gridlab.ui.views.painting import unclip


class Plot(pg.PlotWidget):
    fine = 0.0  # pixels a unit while a picture is being made for export, otherwise 0

    def __init__(self) -> None:
        axes = {side: Axis(side) for side in ("left", "bottom", "right")}
        super().__init__(enableMenu=False, axisItems=axes)
        self.hideAxis("right")
        self.hideButtons()
        self.setMinimumSize(120, 100)
        self.setViewportUpdateMode(self.ViewportUpdateMode.FullViewportUpdate)
        self.box = self.getViewBox()
        self.box.disableAutoRange()
        style_plot(self)
        self._pass_font()

    def area(self) -> QRectF:
        """The part of the widget between the axes."""
        area: QRectF = self.box.mapRectToScene(self.box.rect())
        return area if area.isValid() else QRectF(0, 0, 1, 1)

    def height_for(self, width: int) -> float:
        """The height that suits the content in a figure."""
        return 0.62 * width

    def rearrange(self) -> None:
        """Lay the plot out at once, as a figure needs."""
        self.plotItem.layout.activate()

    def _pass_font(self) -> None:
        for side in ("left", "bottom", "right"):
            self.getAxis(side).use_font(self.font())

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.FontChange and hasattr(self, "box"):
            self._pass_font()
        super().changeEvent(event)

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
