"""Φ(k) as bars. A click on one lights up the pairs behind it."""

import numpy as np
from PyQt6.QtCore import QPoint, QPointF, QRectF, Qt
from PyQt6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter

from gridlab.measures.phi import Phi
from gridlab.measures.topography import Topography
from gridlab.ui.theme import ink
from gridlab.ui.view_state import ViewState
from gridlab.ui.views.overlays import paint_notes
from gridlab.ui.views.painting import curve, pen, to_pixels
from gridlab.ui.views.plot import Plot

_LEAST_K = 4
_AXIS_STEP = 1.25


def _shown(phi: Phi) -> tuple[np.ndarray, np.ndarray]:
    """Φ's curve, less most of the level stretch that pairs with no path add at the far left."""
    k, values = phi.curve()
    keep = k >= -max(phi.detours[phi.detours < phi.units].max(initial=0) + 1, _LEAST_K)
    return k[keep], values[keep]


class PhiView(Plot):
    def __init__(self, state: ViewState) -> None:
        super().__init__()
        self.state = state
        self.setMouseEnabled(False, False)
        self.setLabel("bottom", "k (tears &lt; 0 &lt; folds)")
        self.setLabel("left", "Φ(k)")
        self.getAxis("bottom").whole = True
        self.setToolTip(
            "<qt>The topographic function Φ(k). Click a bar to light up the pairs of units behind "
            "it in both views, and again to clear them. Pale bars rest on too few rows.</qt>"
        )
        self._phi: Phi | None = None
        self._other: Phi | None = None
        self._sure = True  # whether the rows are enough to trust the side of the tears
        self._ranges: object = None
        state.chosen.connect(self.redraw)
        self.show_phi(None)

    def show_phi(
        self,
        first: Topography | None,
        other: Phi | None = None,
        names: tuple[str, str] = ("A", "B"),
    ) -> None:
        """One map as bars, and another as a line."""
        self._phi, self._other, self._names = first.phi if first else None, other, names
        self._sure = first is None or first.enough_data
        k, values = np.hstack(
            [[(-_LEAST_K, _LEAST_K), (0, 0)], *map(_shown, filter(None, (self._phi, self._other)))]
        )
        # The axis grows in steps, so that it holds still while a run plays.
        steps = np.ceil(np.log(values.max() or 1) / np.log(_AXIS_STEP))
        top = 1.15 * _AXIS_STEP**steps
        if self._ranges != (ranges := ((k.min() - 0.7, k.max() + 0.7), (0, top))):
            self._ranges = ranges
            self.setRange(xRange=ranges[0], yRange=ranges[1], padding=0)
        self.redraw()

    def paint_content(self, painter: QPainter) -> None:
        box, area, colours = self.box, self.area(), ink()
        if self._phi:
            k, values = _shown(self._phi)
            half = 0.4 if area.width() > 5 * len(k) else 0.5
            corners = to_pixels(
                box,
                np.stack(
                    [np.column_stack([k - half, values]), np.column_stack([k + half, 0 * k])], 1
                ),
            )
            stride = len(k) // 1000 + 1
            for bar, (top_left, bottom_right) in list(
                zip(k.tolist(), corners.tolist(), strict=True)
            )[::stride]:
                shade = QColor(colours.tear if bar < 0 else colours.fold if bar else colours.faint)
                shade.setAlphaF(1 if self._sure or bar > 0 else 0.4)
                chosen = bar == self.state.choices.defect
                rectangle = QRectF(QPointF(*top_left), QPointF(*bottom_right))
                rectangle.setWidth(max(rectangle.width() * stride, 2 if chosen else 0))
                painter.fillRect(rectangle, QColor(colours.text) if chosen else shade)
        if self._other:
            k, values = _shown(self._other)
            steps = np.column_stack(
                [np.repeat(k, 2) + np.tile((-0.5, 0.5), len(k)), np.repeat(values, 2)]
            )
            curve(painter, to_pixels(box, steps), pen(colours.unit, 2))
            bars, line = self._names
            notes = [(f"bars: {bars}", colours.text), (f"line: {line}", colours.unit)]
            paint_notes(painter, area, notes)
        elif self._phi and self._phi(0) == 0:
            painter.setPen(QColor(colours.good))
            painter.drawText(area, Qt.AlignmentFlag.AlignCenter, "Φ ≡ 0")

    def position_of(self, k: int) -> QPoint:
        point: QPoint = self.mapFromScene(self.box.mapViewToScene(QPointF(k, 0)))
        return point - QPoint(0, 6)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        k = round(self.box.mapSceneToView(event.position()).x())
        lit = self._phi is not None and k != self.state.choices.defect and self._phi(k) > 0
        self.state.choose(defect=k if lit else None)

    mouseDoubleClickEvent = mousePressEvent

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Left and Right go from bar to bar, starting in the middle."""
        step = {Qt.Key.Key_Left.value: -1, Qt.Key.Key_Right.value: 1}.get(event.key())
        if not (step and self._phi):
            event.ignore()
            return
        lit = self.state.choices.defect
        k = 0 if lit is None or not self._phi(lit) else lit + step
        if self._phi(k) > 0:
            self.state.choose(defect=k)
