"""A read-only table whose cells are made only when they are looked at."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from PyQt6.QtCore import QAbstractTableModel, QModelIndex, Qt
from PyQt6.QtGui import QColor
from PyQt6.QtWidgets import QTableView

from gridlab.ui.messages import tooltip

_SIZED_COLUMNS = 40


def cell_text(value: Any) -> str:
    if isinstance(value, float | np.floating):
        return "" if np.isnan(value) else f"{value:.6g}"
    return str(value)


class _Model(QAbstractTableModel):
    headers: Sequence[str] = ()
    rows = 0
    cell: Callable[[int, int], Any]
    swatches: Sequence[int] = ()

    def rowCount(self, parent: QModelIndex | None = None) -> int:
        return 0 if parent and parent.isValid() else self.rows

    def columnCount(self, parent: QModelIndex | None = None) -> int:
        return len(self.headers)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        wanted = role == Qt.ItemDataRole.DisplayRole and orientation == Qt.Orientation.Horizontal
        return self.headers[section] if wanted and section < len(self.headers) else None

    def data(self, index: QModelIndex, role: int = 0) -> Any:
        if role == Qt.ItemDataRole.DisplayRole:
            return cell_text(self.cell(index.row(), index.column()))[:300]
        if role == Qt.ItemDataRole.ToolTipRole:
            return tooltip(self.data(index))
        if role == Qt.ItemDataRole.DecorationRole and index.column() == 0 and self.swatches:
            return QColor(self.swatches[index.row()])
        return None


class TableView(QTableView):
    def __init__(self) -> None:
        super().__init__()
        self._model = _Model(self)
        self.setModel(self._model)
        self.setFrameShape(self.Shape.NoFrame)
        self.setSelectionBehavior(self.SelectionBehavior.SelectRows)
        self.setHorizontalScrollMode(self.ScrollMode.ScrollPerPixel)
        self.setTabKeyNavigation(False)
        self.setWordWrap(False)
        across, down = self.horizontalHeader(), self.verticalHeader()
        assert across is not None and down is not None
        across.setStretchLastSection(True)
        across.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        across.setResizeContentsPrecision(12)
        down.hide()
        down.setDefaultSectionSize(self.fontMetrics().height() + 6)

    def fill(
        self,
        headers: Sequence[str],
        rows: int,
        cell: Callable[[int, int], Any],
        swatches: Sequence[int] = (),
    ) -> None:
        model, same = self._model, headers == self._model.headers
        model.beginResetModel()
        model.headers, model.rows, model.cell, model.swatches = headers, rows, cell, swatches
        model.endResetModel()
        for column in range(0 if same else min(len(headers) - 1, _SIZED_COLUMNS)):
            self.resizeColumnToContents(column)

    def text(self, row: int, column: int) -> str:
        return cell_text(self._model.cell(row, column))

    def row_count(self) -> int:
        return self._model.rows
