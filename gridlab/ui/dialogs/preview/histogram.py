"""A column's histogram, drawn in its cell of the preview's table."""

from PyQt6.QtCore import QModelIndex, QRectF, Qt
from PyQt6.QtGui import QPainter, QPalette
from PyQt6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem

COUNTS = Qt.ItemDataRole.UserRole


class HistogramDelegate(QStyledItemDelegate):
    def paint(
        self, painter: QPainter | None, option: QStyleOptionViewItem, index: QModelIndex
    ) -> None:
        super().paint(painter, option, index)
        if painter is None or not (counts := index.data(COUNTS)):
            return
        selected = option.state & QStyle.StateFlag.State_Selected
        roles = QPalette.ColorRole
        brush = option.palette.brush(roles.HighlightedText if selected else roles.PlaceholderText)
        area = QRectF(option.rect).adjusted(4, 2, -4, -2)
        width, tallest = area.width() / len(counts), max(counts)
        for place, count in enumerate(counts):
            if count:
                height = max(area.height() * count / tallest, 1)  # a tail must stay in sight
                left, top = area.left() + place * width, area.bottom() - height
                painter.fillRect(QRectF(left, top, width, height), brush)
