"""Φ(k) as bars. A click on one lights up the pairs behind it."""

import numpy as np
import pyqtgraph as pg
from PyQt6.QtCore import QPoint, QPointF, Qt
from PyQt6.QtGui import QColor, QMouseEvent, QPainter

from gridlab.measures.phi import Phi
from gridlab.ui.theme import ink, style_plot
from gridlab.ui.view_state import ViewState
from gridlab.ui.views.overlays import paint_notes

_LEAST_K = 4


def _shown(phi: Phi) -> tuple[np.ndarray, np.ndarray]:
    """Φ's curve, less most of the level stretch that pairs with no path add at the far left."""
    k, values = phi.curve()
    keep = k >= -max(phi.detours[phi.detours < phi.units].max(initial=0) + 1, _LEAST_K)
    return k[keep], values[keep]


class PhiView(pg.PlotWidget):
    def __init__(self, state: ViewState) -> None:
        super().__init__(enableMenu=False)
        style_plot(self)
        self.state = state
        self.hideButtons()
        self.setMouseEnabled(False, False)
        self.setMinimumSize(160, 100)
        self.setLabel("bottom", "← tears &emsp; k &emsp; folds →")
        self.setLabel("left", "Φ(k)")
        self.getAxis("left").setWidth(52)
        self.setToolTip(
            "<qt>The topographic function Φ(k). Click a bar to light up the pairs of units behind "
            "it in both views, and again to clear them.</qt>"
        )
        self._bars = [
            pg.BarGraphItem(x=[0], height=[0], width=0.8, pen=pg.mkPen(None)) for _ in range(4)
        ]
        self._rival = pg.PlotCurveItem(antialias=True)
        for item in (*self._bars, self._rival):
            self.addItem(item)
        self._phi: Phi | None = None
        self._other: Phi | None = None
        self._names = ("", "")
        self._drawn: object = ()
        state.chosen.connect(self.refresh)
        self.refresh()

    def show_phi(
        self, phi: Phi | None, other: Phi | None = None, names: tuple[str, str] = ("A", "B")
    ) -> None:
        self._phi, self._other, self._names = phi, other, names
        self.refresh()

    def refresh(self) -> None:
        colours, chosen = ink(), self.state.choices.defect
        if self._drawn == (drawn := (self._phi, self._other, colours, chosen)):
            return
        self._drawn = drawn
        none = np.zeros(0), np.zeros(0)
        (k, values), (other_k, other_values) = (
            _shown(phi) if phi else none for phi in (self._phi, self._other)
        )
        low = min(k.min(initial=-_LEAST_K), other_k.min(initial=0))
        high = max(k.max(initial=_LEAST_K), other_k.max(initial=0))
        width = 0.8 if high - low < 60 else 1.0
        groups = (k < 0, k == 0, k > 0, k == chosen)
        shades = (colours.tear, colours.faint, colours.fold, colours.chosen)
        for bars, group, shade in zip(self._bars, groups, shades, strict=True):
            bars.setVisible(bool(group.any()))
            if group.any():
                bars.setOpts(x=k[group], height=values[group], width=width, brush=shade)
        edges = np.repeat(other_k, 2) + np.tile((-0.5, 0.5), len(other_k))
        self._rival.setData(edges, np.repeat(other_values, 2), pen=pg.mkPen(colours.unit, width=2))
        top = max(values.max(initial=0), other_values.max(initial=0)) or 1
        top = 1.15 * 1.25 ** np.ceil(
            np.log(top) / np.log(1.25)
        )  # in steps, so the axis holds still
        self.getAxis("bottom").setTickSpacing(*(() if high - low > 12 else (1, 1)))
        self.setRange(xRange=(low - 0.7, high + 0.7), yRange=(0, top), padding=0)
        self.viewport().update()

    def drawForeground(self, painter: QPainter, _: object) -> None:
        area = self.getViewBox().sceneBoundingRect()
        painter.setFont(self.font())
        if self._other:
            paint_notes(
                painter,
                area,
                [(f"bars: {self._names[0]}", ink().text), (f"line: {self._names[1]}", ink().unit)],
            )
        elif self._phi and self._phi(0) == 0:
            painter.setPen(QColor(ink().good))
            painter.drawText(area, Qt.AlignmentFlag.AlignCenter, "Φ ≡ 0")

    def position_of(self, k: int) -> QPoint:
        point: QPoint = self.mapFromScene(self.getViewBox().mapViewToScene(QPointF(k, 0)))
        return point - QPoint(0, 6)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        k = round(self.getViewBox().mapSceneToView(event.position()).x())
        lit = self._phi is not None and k != self.state.choices.defect and self._phi(k) > 0
        self.state.choose(defect=k if lit else None)

    mouseDoubleClickEvent = mousePressEvent
