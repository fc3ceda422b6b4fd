"""The evidence behind a step of IGG: on the units, and as a small chart under the grid."""

import numpy as np
from PyQt6.QtCore import QPointF, QRectF, Qt
from PyQt6.QtGui import QColor, QPainter

from gridlab.ui.theme import ink
from gridlab.ui.views.painting import contrasting, dots, lines, pen, scaled_font, write_at
from gridlab.workbench.display.frame import Frame
from gridlab.workbench.display.steps import Boundary, Spans, Step

CHART_LINES = 2.6  # of text
_NUMBERED_CELL = 19  # pixels that a unit needs to carry its number
_MEASURED_CELL = 48  # and two neighbours, to show their distance
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


def has_chart(step: Step) -> bool:
    return step.boundary is not None or step.spans is not None


def _shares(boundary: Boundary) -> np.ndarray:
    return boundary.errors / (boundary.errors.max() or 1)


def paint_errors(
    painter: QPainter, step: Step, units: np.ndarray, radius: float, reach: float
) -> None:
    """Behind each boundary unit a halo, `reach` pixels wide for the greatest error."""
    if step.boundary is None:
        return
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(pen(ink().fold, 1, 0.42).color())
    sizes = radius + 1 + reach * _shares(step.boundary)
    for (x, y), size in zip(units[step.boundary.units].tolist(), sizes.tolist(), strict=True):
        painter.drawEllipse(QPointF(x, y), size, size)


def paint_births(painter: QPainter, step: Step, units: np.ndarray) -> None:
    """Lines to each new unit from the units whose weights made its own."""
    pairs = [(birth.unit, source) for birth in step.births for source in birth.sources]
    lines(painter, units[np.array(pairs, int).reshape(-1, 2)], pen(ink().good, 1.6, dashed=True))


def paint_numbers(
    painter: QPainter, frame: Frame, units: np.ndarray, colours: np.ndarray, cell: float
) -> None:
    """The numbers of the units that the step's line names, and the distances that it weighs."""
    step = frame.step
    if cell >= _NUMBERED_CELL and not frame.texts and not frame.glyphs:
        named = [birth.unit for birth in step.births]
        if step.boundary is not None:
            named += step.boundary.units.tolist()
        if frame.sample and step.second is not None:
            named += [frame.sample.winner, step.second]
        painter.save()
        painter.setFont(scaled_font(painter.font(), min(cell / 40, 1)))
        for unit in named:
            write_at(painter, units[unit], str(unit), contrasting(colours[unit]))
        painter.restore()
    if (spans := step.spans) is not None and cell >= _NUMBERED_CELL:
        shown = spans.joined | spans.cut | (cell >= _MEASURED_CELL)
        middles, shades = units[spans.pairs].mean(axis=1), _span_colours(spans, ink().text)
        painter.save()
        painter.setFont(scaled_font(painter.font(), 0.75))
        for pair in np.flatnonzero(shown):
            write_at(
                painter, middles[pair], f"{spans.lengths[pair]:.2g}", shades[pair], ink().paper
            )
        painter.restore()


def _span_colours(spans: Spans, usual: str) -> np.ndarray:
    return np.select([spans.joined, spans.cut], [ink().unit, ink().tear], usual)


def paint_chart(painter: QPainter, area: QRectF, step: Step) -> None:
    painter.save()
    painter.setFont(scaled_font(painter.font(), 0.88))
    margin = max(area.width() - 520, 0) / 2
    area = area.adjusted(margin, 2, -margin, -2)
    if step.boundary is not None:
        _paint_error_bars(painter, area, step.boundary)
    elif step.spans is not None and len(step.spans.pairs):
        _paint_distances(painter, area, step.spans)
    painter.restore()


def _paint_error_bars(painter: QPainter, area: QRectF, boundary: Boundary) -> None:
    metrics = painter.fontMetrics()
    titles, line = (f"E, up to {boundary.errors[0]:.3g}", "boundary unit"), metrics.height()
    painter.setPen(QColor(ink().faint))
    painter.drawText(area.adjusted(0, 0, 0, -line), _LEFT, titles[0])
    painter.drawText(area.adjusted(0, area.height() - line, 0, 0), _LEFT, titles[1])
    area = area.adjusted(max(map(metrics.horizontalAdvance, titles)) + 8, 0, 0, -line)
    pitch = min(area.width() / len(boundary.units), 30)
    numbered = pitch > metrics.horizontalAdvance(str(boundary.units.max())) + 2
    for place, (unit, share) in enumerate(zip(boundary.units, _shares(boundary), strict=True)):
        bar = QRectF(
            area.left() + place * pitch, area.bottom(), 0.8 * pitch, -share * area.height()
        )
        painter.fillRect(bar.normalized(), pen(ink().fold, 1, 0.42 if place else 1).color())
        if numbered or not place:
            middle = np.array([bar.center().x(), area.bottom() + line / 2])
            write_at(painter, middle, str(unit), ink().faint if place else ink().fold)


def _paint_distances(painter: QPainter, area: QRectF, spans: Spans) -> None:
    """A dot for each two neighbours, in two rows, and in each row the stretch that changes it."""
    metrics, colours, height = painter.fontMetrics(), ink(), area.height() / 2
    rows = [
        ("connected", spans.connected, f"cut > {spans.disconnect:g}", colours.tear),
        ("unconnected", ~spans.connected, f"join < {spans.connect:g}", colours.unit),
    ]
    left = area.left() + metrics.horizontalAdvance("unconnected") + 8
    right = area.right() - max(metrics.horizontalAdvance(row[2]) for row in rows) - 8
    scale = (right - left) / (1.08 * max(spans.lengths.max(), 1.15 * spans.disconnect))
    zones = (left + scale * spans.disconnect, right), (left, left + scale * spans.connect)
    shades = _span_colours(spans, colours.faint)
    for number, ((name, own, rule, shade), (start, end)) in enumerate(
        zip(rows, zones, strict=True)
    ):
        row = QRectF(area.left(), area.top() + number * height, area.width(), height - 2)
        y = row.center().y()
        painter.fillRect(
            QRectF(start, row.top(), end - start, row.height()), pen(shade, 1, 0.2).color()
        )
        lines(painter, np.array([[(left, y), (right, y)]]), pen(colours.faint, 1, 0.5))
        painter.setPen(QColor(colours.faint))
        painter.drawText(row, _LEFT, name)
        painter.setPen(QColor(shade))
        painter.drawText(row, _RIGHT, rule)
        for colour, size, alpha in ((colours.faint, 5, 0.55), (shade, 8, 1)):
            x = left + scale * spans.lengths[own & (shades == colour)]
            dots(painter, np.column_stack([x, np.full(len(x), y)]), pen(colour, size, alpha))
