"""The key to a colouring."""

import numpy as np
from PyQt6.QtCore import QRectF, Qt
from PyQt6.QtGui import QColor, QPainter

from gridlab.ui.theme import ink
from gridlab.ui.views.painting import image_of, packed, viridis
from gridlab.workbench.display.colouring import Colouring

_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter


def number(value: float, span: float = 0) -> str:
    """As many digits as tell the ends of a `span` apart."""
    digits = 3 + int(np.clip(np.log10(abs(value) / span), 0, 12)) if span > 0 and value else 3
    return f"{value:,.0f}" if 10**digits <= abs(value) < 1e7 else f"{value:.{digits}g}"


def limit_texts(values: np.ndarray, limits: tuple[float, float]) -> tuple[str, str]:
    """The two ends of a colour bar, marked where values lie beyond them."""
    low, high = limits
    return "≤ " * bool((values < low).any()) + number(low, high - low), "≥ " * bool(
        (values > high).any()
    ) + number(high, high - low)


def paint_bar(painter: QPainter, area: QRectF, low: str, high: str) -> None:
    metrics = painter.fontMetrics()
    before, after = metrics.horizontalAdvance(low) + 4, metrics.horizontalAdvance(high) + 4
    painter.drawText(area, _LEFT, low)
    painter.drawText(area, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter, high)
    bar = area.adjusted(before, area.height() / 2 - 4, -after, 4 - area.height() / 2)
    if bar.width() > 0:
        painter.drawImage(bar, image_of(viridis()[None]))


def paint_legend(painter: QPainter, area: QRectF, colouring: Colouring) -> None:
    """Two lines: the title over a bar, or the title and then swatches."""
    painter.setPen(QColor(ink().text))
    if colouring.names:
        _paint_swatches(painter, area, colouring)
        return
    half, margin = area.height() / 2, max(area.width() - 320, 0) / 2
    title = painter.fontMetrics().elidedText(
        colouring.title, Qt.TextElideMode.ElideMiddle, int(area.width())
    )
    painter.drawText(area.adjusted(0, 0, 0, -half), Qt.AlignmentFlag.AlignCenter, title)
    if colouring.limits:
        paint_bar(
            painter,
            area.adjusted(margin, half, -margin, 0),
            *limit_texts(colouring.values, colouring.limits),
        )


def _paint_swatches(painter: QPainter, area: QRectF, colouring: Colouring) -> None:
    assert colouring.palette is not None
    metrics, half, names = painter.fontMetrics(), area.height() / 2, colouring.names
    texts = [
        metrics.elidedText(text, Qt.TextElideMode.ElideRight, 130)
        for text in (f"{colouring.title}:", *names[:60])
    ]
    entries = list(zip(texts, [None, *packed(colouring.palette).tolist()], strict=False))
    entries += [("no rows", QColor(ink().blank).rgb())] * bool(np.isnan(colouring.values).any())
    total = len(entries) + max(len(names) - 60, 0)

    def width(entry: tuple[str, int | None]) -> int:
        return metrics.horizontalAdvance(entry[0]) + (8 if entry[1] is None else 22)

    lines: list[list[tuple[str, int | None]]] = [[], []]
    for line in lines:
        while entries and sum(map(width, [*line, entries[0]])) <= area.width():
            line.append(entries.pop(0))
    if (lacking := total - sum(map(len, lines))) and (dropped := len(lines[1][-2:])):
        lines[1][-2:] = [(f"+{lacking + dropped:,} more", None)]
    for row, line in enumerate(lines):
        x = area.center().x() - sum(map(width, line)) / 2
        y = area.top() + half * (row if lines[1] else 0.5)
        for text, colour in line:
            if colour is not None:
                painter.fillRect(QRectF(x, y + half / 2 - 5, 10, 10), QColor(colour))
            painter.drawText(QRectF(x + 14 * (colour is not None), y, 140, half), _LEFT, text)
            x += width((text, colour))
