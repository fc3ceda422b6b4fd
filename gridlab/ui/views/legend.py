"""The key to a colouring."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from PyQt6.QtCore import QRectF, Qt
from PyQt6.QtGui import QColor, QFontMetrics, QPainter

from gridlab.data.readable import true_minus
from gridlab.ui.theme import ink
from gridlab.ui.views.painting import image_of, packed, viridis
from gridlab.workbench.display.colouring import Colouring
from gridlab.workbench.display.frame import Frame

_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_MOST_LINES = 12  # of swatches

Entry = tuple[str, int | None]  # a name, and its colour if it has one


def on_one_scale(frames: Sequence[Frame]) -> list[Frame]:
    """The frames with the same colour for the same value, if they show the same quantity."""
    ends = [frame.colouring.limits for frame in frames if frame.colouring.limits]
    if len(ends) < 2 or len({frame.colouring.title for frame in frames}) > 1:
        return list(frames)
    limits = min(low for low, _ in ends), max(high for _, high in ends)
    return [replace(frame, colouring=replace(frame.colouring, limits=limits)) for frame in frames]


def number(value: float, span: float = 0) -> str:
    """As many digits as tell the ends of a `span` apart. What is nothing beside it is 0."""
    if abs(value) <= 1e-4 * span:
        return "0"
    digits = 3 + int(np.clip(np.log10(abs(value) / span), 0, 12)) if span > 0 else 3
    text = f"{value:,.0f}" if 10**digits <= abs(value) < 1e7 else f"{value:.{digits}g}"
    return true_minus(text)


def limit_texts(values: np.ndarray, limits: tuple[float, float]) -> tuple[str, str]:
    """The two ends of a colour bar, marked where values lie beyond them."""
    low, high = limits
    first, last = number(low, high - low), number(high, high - low)
    return (
        f"≤ {first}" if (values < low).any() else first,
        f"≥ {last}" if (values > high).any() else last,
    )


def paint_bar(painter: QPainter, area: QRectF, low: str, high: str) -> None:
    metrics = painter.fontMetrics()
    before, after = metrics.horizontalAdvance(low) + 4, metrics.horizontalAdvance(high) + 4
    painter.drawText(area, _LEFT, low)
    painter.drawText(area, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter, high)
    bar = area.adjusted(before, area.height() / 2 - 4, -after, 4 - area.height() / 2)
    if bar.width() > 0:
        painter.drawImage(bar, image_of(viridis()[None]))


def legend_lines(metrics: QFontMetrics, width: float, colouring: Colouring) -> int:
    """The lines of text that the whole legend takes."""
    if colouring.names:
        return len(_swatch_lines(metrics, width, colouring, _MOST_LINES))
    return 2 if colouring.limits else 1


def paint_legend(painter: QPainter, area: QRectF, colouring: Colouring) -> None:
    """The title over a bar, or the title and then as many swatches as there is room for."""
    painter.setPen(QColor(ink().text))
    if colouring.names:
        _paint_swatches(painter, area, colouring)
        return
    metrics, margin = painter.fontMetrics(), max(area.width() - 320, 0) / 2
    title = metrics.elidedText(colouring.title, Qt.TextElideMode.ElideMiddle, int(area.width()))
    painter.drawText(area, Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignTop, title)
    if colouring.limits:
        bar = area.adjusted(margin, metrics.height(), -margin, 0)
        paint_bar(painter, bar, *limit_texts(colouring.values, colouring.limits))


def _width(metrics: QFontMetrics, *entries: Entry) -> float:
    return sum(
        metrics.horizontalAdvance(text) + metrics.height() * (0.5 if colour is None else 1.4)
        for text, colour in entries
    )


def _swatch_lines(
    metrics: QFontMetrics, width: float, colouring: Colouring, most: int
) -> list[list[Entry]]:
    """Names are shortened only if the lines are too few for them."""
    assert colouring.palette is not None
    listed = 10 * _MOST_LINES
    entries: list[Entry] = [(f"{colouring.title}:", None)]
    entries += zip(colouring.names[:listed], packed(colouring.palette).tolist(), strict=False)
    if np.isnan(colouring.values).any():
        entries.append(("no rows", QColor(ink().blank).rgb()))
    for longest in (width - 2 * metrics.height(), 8 * metrics.height()):
        lines: list[list[Entry]] = [[]]
        room = width
        for text, colour in entries:
            entry = metrics.elidedText(text, Qt.TextElideMode.ElideRight, int(longest)), colour
            if (needed := _width(metrics, entry)) > room and lines[-1]:
                lines.append([])
                room = width
            lines[-1].append(entry)
            room -= needed
        if len(lines) <= most:
            break
    lacking = sum(map(len, lines[most:])) + len(colouring.names[listed:])
    del lines[most:]
    if lacking:
        while lines[-1] and _width(metrics, *lines[-1], (f"+{lacking:,}0 more", None)) > width:
            lines[-1].pop()
            lacking += 1
        lines[-1].append((f"+{lacking:,} more", None))
    return lines


def _paint_swatches(painter: QPainter, area: QRectF, colouring: Colouring) -> None:
    metrics = painter.fontMetrics()
    height = metrics.height()
    lines = _swatch_lines(metrics, area.width(), colouring, max(int(area.height() / height), 1))
    for row, line in enumerate(lines):
        x = area.center().x() - _width(metrics, *line) / 2
        y = area.center().y() + height * (row - len(lines) / 2)
        for text, colour in line:
            indent = 0.0
            if colour is not None:
                swatch = QRectF(x, y + 0.18 * height, 0.64 * height, 0.64 * height)
                painter.fillRect(swatch, QColor(colour))
                indent = 0.9 * height
            painter.drawText(QRectF(x + indent, y, area.width(), height), _LEFT, text)
            x += _width(metrics, (text, colour))
