"""The rows' minimal spanning tree, to hold a map against."""

import numpy as np
from PyQt6.QtCore import QPointF, QRectF
from PyQt6.QtGui import QColor, QMouseEvent, QPainter

from gridlab.ui.theme import ink
from gridlab.ui.view_state import ViewState
from gridlab.ui.views.overlays import paint_notes
from gridlab.ui.views.painting import lines, pen, to_pixels, write_at
from gridlab.ui.views.plot import Plot
from gridlab.workbench.display.frame import Frame


class TreeView(Plot):
    def __init__(self, state: ViewState) -> None:
        super().__init__()
        self.state = state
        self.frame: Frame | None = None
        self.setToolTip(
            "<qt>The shortest tree through the rows. Click one to select its unit.</qt>"
        )
        self.setMouseEnabled(False, False)
        for side in ("left", "bottom"):
            self.hideAxis(side)
        self.rearrange()
        self.box.setAspectLocked(True)
        self.box.sigResized.connect(self._fit)
        state.chosen.connect(self.redraw)
        state.hovered.connect(self.redraw)

    def show_frame(self, frame: Frame) -> None:
        old, self.frame = self.frame, frame
        if old is None or frame.tree is not old.tree:
            self._fit()
        self.redraw()

    def _extent(self) -> QRectF:
        points = self.frame.tree.points if self.frame and self.frame.tree else np.zeros((1, 2))
        return QRectF(QPointF(*points.min(axis=0) - 0.6), QPointF(*points.max(axis=0) + 0.6))

    def rearrange(self) -> None:
        self.plotItem.layout.setContentsMargins(4, self.fontMetrics().height() + 4, 4, 4)
        super().rearrange()

    def _fit(self) -> None:
        self.box.setRange(self._extent(), padding=0)

    def height_for(self, width: int) -> float:
        return (
            width * self._extent().height() / self._extent().width() + self.fontMetrics().height()
        )

    def position_of(self, row: int) -> QPointF:
        return QPointF(*self._rows()[row])

    def _rows(self) -> np.ndarray:
        assert self.frame and self.frame.tree
        return to_pixels(self.box, self.frame.tree.points)

    def _radius(self) -> float:
        return float(min(0.38 * self.area().width() / self.box.viewRect().width(), 16))

    def paint_content(self, painter: QPainter) -> None:
        if not ((frame := self.frame) and frame.tree):
            return
        rows, radius, colours = self._rows(), self._radius(), ink()
        lines(painter, rows[frame.tree.edges], pen(colours.connection, 1.6))
        won = np.zeros(len(rows), bool)
        if frame.measured:
            won = np.isin(frame.measured.winners, self.state.marked(len(frame.points)))
        painter.setPen(pen(colours.connection, 1))
        for (x, y), marked in zip(rows.tolist(), won.tolist(), strict=True):
            painter.setBrush(QColor(colours.chosen if marked else colours.paper))
            painter.drawEllipse(QPointF(x, y), radius, radius)
        title = [("The rows' minimal spanning tree", colours.text)]
        paint_notes(painter, QRectF(self.area().left(), 0, self.area().width(), 0), title)
        labels = frame.data.labels
        names = labels.get(self.state.choices.unit_labels or "", next(iter(labels.values()), None))
        if names is not None and radius >= 5:
            font = painter.font()
            font.setPixelSize(round(1.25 * radius))
            painter.setFont(font)
            for point, name, marked in zip(rows, names, won.tolist(), strict=True):
                shade = "black" if marked else colours.text
                write_at(painter, point, str(name), shade, room=2.5 * radius)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.frame and self.frame.tree and self.frame.measured:
            away = np.hypot(*(self._rows() - (event.position().x(), event.position().y())).T)
            hit = away.min() <= max(self._radius(), 6)
            self.state.select([int(self.frame.measured.winners[away.argmin()])] if hit else [])
