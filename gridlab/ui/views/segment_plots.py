"""Two plots of the segments: how each differs from all rows, and how many there might be."""

import numpy as np
from PyQt6.QtCore import QPointF, QRectF, Qt, pyqtSignal
from PyQt6.QtGui import QColor, QMouseEvent, QPainter
from PyQt6.QtWidgets import QToolTip

from gridlab.data.readable import percent
from gridlab.lab.colours import category_colours
from gridlab.measures.clusters import Quality
from gridlab.ui.messages import tooltip
from gridlab.ui.theme import ink
from gridlab.ui.views.painting import curve, dots, lines, packed, pen, rings, to_pixels
from gridlab.ui.views.plot import Plot
from gridlab.workbench.display.analysis import ClusterReport

_MOST_FEATURES = 40
_NAME_CHARACTERS = 20
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


class ProfilePlot(Plot):
    """A line a feature, the most telling first, and on it a dot for each segment's mean."""

    def __init__(self) -> None:
        super().__init__()
        self._report: ClusterReport | None = None
        self._lit: tuple[int, ...] = ()
        self._features = np.zeros(0, int)
        self.hideAxis("left")
        self.box.invertY(True)
        self.setMouseEnabled(False, False)
        self.setMouseTracking(True)
        self.setLabel("bottom", "Standard deviations from the mean of all rows")

    def height_for(self, _: int) -> float:
        return (self.fontMetrics().height() + 3) * (len(self._features) + 6)

    def rearrange(self) -> None:
        metrics, names = self.fontMetrics(), self._report.profile.features if self._report else []
        widest = max((metrics.horizontalAdvance(names[each]) for each in self._features), default=0)
        left = min(widest, _NAME_CHARACTERS * metrics.averageCharWidth()) + 14
        self.plotItem.layout.setContentsMargins(left, 3 * metrics.height() + 4, 10, 2)
        super().rearrange()

    def show_report(self, report: ClusterReport, lit: tuple[int, ...]) -> None:
        if report is self._report and lit == self._lit:
            return
        self._report, self._lit = report, lit
        self._features = report.profile.telling[:_MOST_FEATURES]
        self.setMinimumHeight(round(self.height_for(self.width())))
        self.rearrange()
        deviations = report.profile.deviations[:, self._features]
        reach = min(deviations.min(), -0.5), max(deviations.max(), 0.5)
        self.box.setXRange(*reach, padding=0.04)
        self.box.setYRange(-0.5, len(self._features) - 0.5, padding=0)
        self.redraw()

    def wheelEvent(self, event: QMouseEvent) -> None:
        event.ignore()  # it scrolls the pane

    def _points(self) -> np.ndarray:
        """Segments × features × 2, in pixels."""
        assert self._report
        across = self._report.profile.deviations[:, self._features]
        down = np.broadcast_to(np.arange(len(self._features)), across.shape)
        return to_pixels(self.box, np.stack([across, down], axis=-1))

    def paint_content(self, painter: QPainter) -> None:
        if not self._report:
            return
        profile, area, points = self._report.profile, self.area(), self._points()
        metrics = painter.fontMetrics()
        for feature, y in zip(self._features, points[0, :, 1].tolist(), strict=True):
            lines(painter, np.array([[(area.left(), y), (area.right(), y)]]), pen(ink().blank, 1))
            room = QRectF(2, y - 20, area.left() - 8, 40)
            name = metrics.elidedText(
                profile.features[feature], Qt.TextElideMode.ElideRight, int(room.width()) + 1
            )
            painter.setPen(QColor(ink().text))
            painter.drawText(room, _RIGHT, name)
        zero = to_pixels(self.box, np.zeros(2))[0]
        lines(painter, np.array([[(zero, area.top()), (zero, area.bottom())]]), pen(ink().faint, 1))
        above = QRectF(zero - 200, area.top() - metrics.height(), 400, metrics.height())
        painter.setPen(QColor(ink().faint))
        painter.drawText(above, Qt.AlignmentFlag.AlignCenter, "← lower    all rows    higher →")
        colours = [QColor(code) for code in packed(category_colours(len(points))).tolist()]
        for number, colour in enumerate(colours):
            known = ~np.isnan(profile.means[number, self._features])
            alpha = 0.35 if self._lit and number not in self._lit else 1
            curve(painter, points[number, known], pen(colour, 1, 0.55 * alpha))
            dots(painter, points[number, known], pen(colour, 8, alpha), fine=True)
        self._paint_key(painter, colours)

    def _paint_key(self, painter: QPainter, colours: list[QColor]) -> None:
        assert self._report
        metrics, x, y = painter.fontMetrics(), 6.0, 2.0
        line = metrics.height() + 1
        for name, colour in zip(self._report.segmentation.names, colours, strict=True):
            name = metrics.elidedText(name, Qt.TextElideMode.ElideRight, 150)
            width = metrics.horizontalAdvance(name) + 22
            if x + width > self.area().right():
                x, y = 6.0, y + line
            if y + 2 * line > self.area().top() + 2:
                return
            dots(painter, np.array([(x + 4, y + line / 2)]), pen(colour, 8))
            painter.setPen(QColor(ink().text))
            painter.drawText(QRectF(x + 11, y, width, line), _LEFT, name)
            x += width

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if not self._report:
            return
        position, profile, text = event.position(), self._report.profile, ""
        distances = np.linalg.norm(self._points() - (position.x(), position.y()), axis=-1)
        if distances.min() < 8:
            number, line = divmod(int(distances.argmin()), len(self._features))
            feature = self._features[line]
            text = tooltip(
                f"{self._report.segmentation.names[number]}\n{profile.features[feature]} "
                f"{profile.text(feature, profile.means[number, feature])} "
                f"(all rows: {profile.text(feature, profile.overall[feature])})"
            )
        QToolTip.showText(event.globalPosition().toPoint(), text, self)


class QualityCurve(Plot):
    """The variance that each number of clusters explains. A click asks for that number."""

    picked = pyqtSignal(int)

    def __init__(self) -> None:
        super().__init__()
        self._quality: Quality | None = None
        self._count = 0
        self.setMouseEnabled(False, False)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setLabel("left", "Explained, %")
        self.setToolTip(
            tooltip(
                "The share of the variance that lies between the clusters. Click a number to use "
                "it. A filled dot has gaps behind it, and an open one cuts a continuum."
            )
        )

    def show_quality(self, quality: Quality | None, count: int) -> None:
        self._quality, self._count = quality, count
        self.redraw()
        if quality is None:
            return
        self.getAxis("bottom").setTicks([[(each, str(each)) for each in quality.counts.tolist()]])
        self.box.setXRange(0.5, quality.counts[-1] + 0.5, padding=0)
        top = max(100 * quality.explained.max(), 1)
        self.box.setYRange(-0.07 * top, 1.25 * top, padding=0)

    def position_of(self, count: int) -> QPointF:
        return QPointF(*self._points()[count - 1])

    def _points(self) -> np.ndarray:
        assert self._quality
        counts, explained = self._quality.counts, self._quality.explained
        return to_pixels(self.box, np.column_stack([counts, 100 * explained]))

    def paint_content(self, painter: QPainter) -> None:
        if not (quality := self._quality):
            return
        points, real = self._points(), quality.counts <= quality.natural
        curve(painter, points, pen(ink().unit, 1.6))
        dots(painter, points, pen(ink().unit, 9))
        dots(painter, points[~real], pen(ink().paper, 6))
        if self._count <= len(points):
            x, y = points[self._count - 1]
            rings(painter, points[[self._count - 1]], 8, pen(ink().chosen, 2.2))
            painter.setPen(QColor(ink().text))
            explained = percent(max(quality.explained[self._count - 1], 0))
            painter.drawText(
                QRectF(x - 30, y - 29, 60, 20), Qt.AlignmentFlag.AlignCenter, explained
            )

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self._quality and event.button() == Qt.MouseButton.LeftButton:
            nearest = np.abs(self._points()[:, 0] - event.position().x()).argmin()
            self.picked.emit(int(self._quality.counts[nearest]))
