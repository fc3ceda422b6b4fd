"""The key to a colouring."""

import numpy as np
from PyQt6.QtCore import QRectF, Qt
from PyQt6.QtGui import QColor, QPainter

from gridlab.lab.display.colouring import Colouring
from gridlab.ui.theme import ink
from gridlab.ui.views.painting import image_of, packed, viridis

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
    """Two lines: the title, and then a bar or swatches."""
    metrics, half = painter.fontMetrics(), area.height() / 2
    top, bottom = area.adjusted(0, 0, 0, -half), area.adjusted(0, half, 0, 0)
    title = metrics.elidedText(colouring.title, Qt.TextElideMode.ElideMiddle, int(area.width()))
    painter.setPen(QColor(ink().text))
    painter.drawText(top, Qt.AlignmentFlag.AlignCenter, title)
    if colouring.limits:
        margin = max(bottom.width() - 320, 0) / 2
        paint_bar(
            painter,
            bottom.adjusted(margin, 0, -margin, 0),
            *limit_texts(colouring.values, colouring.limits),
        )
    elif colouring.names and colouring.palette is not None:
        names = [
            metrics.elidedText(name, Qt.TextElideMode.ElideRight, 130)
            for name in colouring.names[:40]
        ]
        ends = np.cumsum([metrics.horizontalAdvance(name) + 22 for name in names])
        fits = len(names) == len(colouring.names) and ends[-1] <= area.width()
        shown = len(names) if fits else int(np.searchsorted(ends, area.width() - 64))
        left = area.left() + ((area.width() - ends[-1]) / 2 if fits else 0)
        starts = (left + np.append(0, ends)).tolist()
        for name, colour, x in zip(
            names[:shown], packed(colouring.palette).tolist(), starts, strict=False
        ):
            painter.fillRect(QRectF(x, bottom.center().y() - 5, 10, 10), QColor(colour))
            painter.drawText(QRectF(x + 14, bottom.top(), 140, half), _LEFT, name)
        if not fits:
            painter.drawText(
                QRectF(starts[shown], bottom.top(), 90, half),
                _LEFT,
                f"+{len(colouring.names) - shown:,} more",
            )
