"""An axis that is quick to paint. pyqtgraph's own takes a third of a frame during a zoom."""

import math
import re
from typing import Any

import pyqtgraph as pg
from PyQt6.QtCore import QLineF, QPointF, QRectF
from PyQt6.QtGui import QFont, QFontMetricsF, QPainter

from gridlab.data.readable import true_minus
from gridlab.ui.views.painting import unclip

_TICK = 5  # pixels, inward
_GAP = 4  # between the axis and its numbers
_SPACE = 22  # the least between two numbers


def ticks(low: float, high: float, most: float, whole: bool = False) -> dict[float, str]:
    """Round values and their texts, at most `most` steps apart from `low` to `high`."""
    least = max((high - low) / max(most, 1), 1e-14 * max(-low, high), 1.0 if whole else 1e-300)
    power = 10.0 ** math.floor(math.log10(least))
    step = next(power * k for k in (1, 2, 5, 10) if power * k >= least)
    first, last = math.ceil(low / step), math.floor(high / step)
    size, place = max(-low, high, step), math.floor(math.log10(1.5 * step))
    plain = 1e-4 < size < 1e15 and -10 < place < 5
    form = f".{max(-place, 0)}f" if plain else f".{math.floor(math.log10(size)) - place + 1}g"
    texts = {k * step: format(k * step, form) for k in range(first, last + 1)}
    return {at: true_minus(re.sub(r"e\+?(-?)0?", r"e\1", text)) for at, text in texts.items()}


class Axis(pg.AxisItem):
    whole = False  # whether only whole numbers are marked
    fixed: dict[float, str] | None = None  # ticks for a scale that is not even
    shade = ""  # of its text, where that is not the theme's

    def setLabel(self, *arguments: Any, **style: Any) -> None:
        super().setLabel(*arguments, **style)
        self.resizeEvent()  # which centres it

    def use_font(self, font: QFont) -> None:
        self.setFont(font)
        self.label.setFont(font)
        self.textHeight = QFontMetricsF(font).height() + 3
        if self.orientation != "bottom":
            self.narrow()
        self._adjustSize()
        self.resizeEvent()

    def narrow(self) -> None:
        """Give back the room of long numbers. By itself it only grows, or it could sway."""
        self.textWidth = 30
        self._updateMaxTextSize(self.textWidth)

    def paint(self, painter: QPainter, *_: Any) -> None:
        painter.setFont(self.font())
        area, metrics = self.mapRectFromParent(self.geometry()), QFontMetricsF(painter.font())
        (start, end), upright = self.range, self.orientation != "bottom"
        if start == end:
            return
        length = area.height() if upright else area.width()
        texts = self._fitting(length, metrics, upright)
        widths = [metrics.horizontalAdvance(text) for text in texts.values()]
        shares = [(value - start) / (end - start) for value in texts]
        if upright:
            x, inward = (area.right(), 1) if self.orientation == "left" else (area.left(), -1)
            places = [area.bottom() - share * length for share in shares]
            marks = [QLineF(x, y, x + inward * _TICK, y) for y in places]
            line, drop = QLineF(x, area.top(), x, area.bottom()), metrics.capHeight() / 2
            corners = [
                QPointF(x - _GAP - width if inward > 0 else x + _GAP, y + drop)
                for y, width in zip(places, widths, strict=True)
            ]
            if max(widths, default=0) > self.textWidth:
                self._updateMaxTextSize(math.ceil(max(widths)))
        else:
            y, places = area.top(), [area.left() + share * length for share in shares]
            marks = [QLineF(x, y, x, y - _TICK) for x in places]
            line = QLineF(area.left(), y, area.right(), y)
            corners = [
                QPointF(
                    min(x - width / 2, area.right() + _GAP - width), y + _GAP + metrics.ascent()
                )
                for x, width in zip(places, widths, strict=True)
            ]
        unclip(painter)
        painter.setPen(self.pen())
        painter.drawLines([line, *marks])
        painter.setPen(self.textPen())
        for corner, text in zip(corners, texts.values(), strict=True):
            painter.drawText(corner, text)

    def _fitting(self, length: float, metrics: QFontMetricsF, upright: bool) -> dict[float, str]:
        """As many ticks as leave their numbers room."""
        low, high = sorted(self.range)
        if self.fixed:
            return {at: text for at, text in self.fixed.items() if low <= at <= high}
        texts = ticks(low, high, length / (metrics.height() + _SPACE / 2), self.whole)
        if upright:
            return texts
        widest = max(map(metrics.horizontalAdvance, texts.values()), default=0)
        room = widest + (_SPACE / 2 if self.whole else _SPACE)
        few = ticks(low, high, length / room, self.whole)
        if len(few) > 1 or len(texts) < 2:
            return few
        # One number gives no scale, so the outermost two stand alone.
        first, *_, last = texts
        apart = (last - first) / (high - low) * length > 1.5 * widest
        return {at: texts[at] for at in (first, last)} if apart else few

    def boundingRect(self) -> QRectF:
        return self.mapRectFromParent(self.geometry()).adjusted(-_SPACE, -_SPACE, _SPACE, _SPACE)
