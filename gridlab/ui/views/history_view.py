"""Two measures over the run, one on each axis."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from PyQt6.QtCore import QPointF, Qt, pyqtSignal
from PyQt6.QtGui import QColor, QMouseEvent, QPainter, QPen

from gridlab.lab.measurement import history_measures
from gridlab.measures.catalogue import Figures
from gridlab.ui.theme import ink
from gridlab.ui.views.painting import curve, pen, to_pixels
from gridlab.ui.views.plot import Plot


class HistoryView(Plot):
    sought = pyqtSignal(float)

    def __init__(self) -> None:
        super().__init__()
        self.setMouseEnabled(False, False)
        self.setLabel("bottom", "Epoch")
        self.setToolTip(
            "<qt>Measures over the run, always on the same rows. Click to go to an epoch.</qt>"
        )
        self.showAxis("right")
        self.getAxis("right").unlinkFromView()
        # Both measures are drawn from 0 to 1, and each axis is told its own range.
        self.getAxis("left").unlinkFromView()
        self.setYRange(0, 1, padding=0)
        self._curves: list[tuple[np.ndarray, QPen]] = []
        self._drawn: tuple[Any, ...] | None = None
        self._axes: dict[str, object] = {}
        self._epoch = 0.0

    def show_history(
        self,
        records: Sequence[Figures],
        rival: Sequence[Figures],
        names: Sequence[str],
        epochs: float,
        rows: int,
    ) -> None:
        """`rows` are those of the verdict that stands beside it."""
        colours = ink()
        if self._drawn == (drawn := (records, rival, names, np.ceil(epochs), rows, colours)):
            return
        self._drawn = drawn
        # The rival's line is placed by samples seen, since its epochs may be of another length.
        own = np.array([(each["samples"], each["epoch"]) for each in records] or [(0, 0)]).T
        seen, (samples, last) = np.array([each["samples"] for each in rival]), own[:, -1]
        beyond = last * np.maximum(seen / samples - 1, 0) if samples else 0
        times = own[1][: len(records)], np.interp(seen, own[0], own[1]) + beyond
        self.setXRange(0, np.ceil(times[1].max(initial=max(epochs, 1))), padding=0.01)
        self._curves = []
        for side, name, shade in zip(
            ("left", "right"), names, (colours.unit, colours.fold), strict=True
        ):
            series = [
                np.array([each.get(name, np.nan) for each in line], float)
                for line in (records, rival)
            ]
            known = np.concatenate([[0], *series])
            low, high = _round_up(np.nanmin(known)), _round_up(np.nanmax(known))
            high = 1 if low == high else high
            low -= 0.02 * (high - low)  # or a line at 0 would hide behind the axis
            self._set_axis(side, name, shade, low, high)
            for x, y, dashed in zip(times, series, (False, True), strict=True):
                points = np.column_stack([x, (y - low) / (high - low)])
                self._curves.append((points, pen(shade, 1.6, dashed=dashed)))
        title = "Epoch of A (solid: A, dotted: B)" if rival else "Epoch"
        if records and (own_rows := records[-1]["rows"]) < rows:
            title += f" · on a sample of {own_rows:,} rows"
        if title != self.getAxis("bottom").labelText:
            self.setLabel("bottom", title)
        self.redraw()

    def rearrange(self) -> None:
        if self._drawn:
            self.show_history(*self._drawn[:-1])  # in the present ink
        super().rearrange()

    def _set_axis(self, side: str, name: str, shade: str, low: float, high: float) -> None:
        if self._axes.get(side) != (name, shade, low, high):
            self._axes[side] = name, shade, low, high
            axis, measure = self.getAxis(side), history_measures()[name]
            axis.whole, axis.shade = measure.whole, shade
            axis.narrow()
            axis.setTextPen(shade)
            axis.setLabel(measure.symbol, color=shade)
            axis.setRange(low, high)

    def show_epoch(self, epoch: float) -> None:
        if abs(self._x(epoch) - self._x(self._epoch)) >= 2:
            self._epoch = epoch
            self.redraw()

    def _x(self, epoch: float) -> float:
        return float(self.box.mapViewToScene(QPointF(epoch, 0)).x())

    def paint_content(self, painter: QPainter) -> None:
        area, x = self.area(), self._x(self._epoch)
        painter.setPen(pen(ink().faint, 1, dashed=True))
        if not self.fine:
            painter.drawLine(QPointF(x, area.top()), QPointF(x, area.bottom()))
        for points, stroke in self._curves:
            curve(painter, to_pixels(self.box, points), stroke)
        if not self._curves or len(self._curves[0][0]) < 2:
            painter.setPen(QColor(ink().faint))
            painter.drawText(area, Qt.AlignmentFlag.AlignCenter, "Press Play to start the history.")

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self._drawn and self.area().contains(event.position()):
            self.sought.emit(max(self.box.mapSceneToView(event.position()).x(), 0))

    mouseDoubleClickEvent = mousePressEvent


def _round_up(value: float) -> float:
    """Away from zero in steps of a fifth, so that an axis holds still while values come in."""
    return (
        float(np.sign(value) * 1.2 ** np.ceil(np.log(abs(value) * 1.02) / np.log(1.2)))
        if value
        else 0
    )
