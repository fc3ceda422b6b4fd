"""The preview's table: a line for each of the file's columns or bands."""

from typing import Any

from PyQt6.QtCore import QAbstractTableModel, QModelIndex, QObject, Qt, pyqtSignal
from PyQt6.QtGui import QPalette
from PyQt6.QtWidgets import QApplication

from gridlab.data.lists import join_list, split_list
from gridlab.data.names import shorten
from gridlab.data.readers.preview import Summary
from gridlab.data.readers.roles import TRAINING_ROLES, Role
from gridlab.ui.messages import tooltip

NAME, ROLE, RANGE, MISSING, CODES, ORDER, FIRST = range(7)
_HEADINGS = [
    ("Name", "The name of the column or band."),
    ("Role", "Whether it trains. Select lines, then press a role's button below."),
    ("Range", "The least and the greatest value."),
    ("Missing", "How many values are missing."),
    ("Missing codes", "Double-click to list what means missing in this column, such as -9999."),
    ("Order", "Double-click to list an ordered column's categories, from lowest to highest."),
    ("First values", "The first values, as the file has them."),
]
_DISPLAY, _EDIT = Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.EditRole


class ColumnsModel(QAbstractTableModel):
    edited = pyqtSignal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.summaries: list[Summary] = []

    def show(self, summaries: list[Summary]) -> None:
        if summaries and len(summaries) == len(self.summaries):  # The selection stays.
            self.summaries = summaries
            self._redraw()
            return
        self.beginResetModel()
        self.summaries = summaries
        self.endResetModel()

    def set_role(self, rows: list[int], role: Role) -> None:
        for row in rows:
            self.summaries[row].role = role
        self._redraw()
        self.edited.emit()

    def _redraw(self) -> None:
        self.dataChanged.emit(self.index(0, NAME), self.index(len(self.summaries) - 1, FIRST))

    def rowCount(self, parent: QModelIndex | None = None) -> int:
        return 0 if parent and parent.isValid() else len(self.summaries)

    def columnCount(self, parent: QModelIndex | None = None) -> int:
        return 0 if parent and parent.isValid() else len(_HEADINGS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _DISPLAY) -> Any:
        if orientation == Qt.Orientation.Vertical:
            return section + 1 if role == _DISPLAY else None
        title, tip = _HEADINGS[section]
        return title if role == _DISPLAY else tip if role == Qt.ItemDataRole.ToolTipRole else None

    def flags(self, index: QModelIndex) -> Qt.ItemFlag:
        ordered = index.column() == ORDER and self.summaries[index.row()].role == "ordered"
        if ordered or index.column() == CODES:
            return super().flags(index) | Qt.ItemFlag.ItemIsEditable
        return super().flags(index)

    def data(self, index: QModelIndex, role: int = _DISPLAY) -> Any:
        summary = self.summaries[index.row()]
        if role == Qt.ItemDataRole.ForegroundRole and summary.role not in TRAINING_ROLES:
            return QApplication.palette().brush(QPalette.ColorRole.PlaceholderText)
        if role == Qt.ItemDataRole.ToolTipRole:
            tip = _HEADINGS[index.column()][1]
            if index.column() not in (NAME, FIRST):
                return tip
            return tooltip(shorten(_texts(summary)[index.column()], 400))
        if role in (_DISPLAY, _EDIT):
            text = _texts(summary)[index.column()]
            return text if role == _EDIT else shorten(text, 200)
        return None

    def setData(self, index: QModelIndex, value: Any, role: int = _EDIT) -> bool:
        field = "codes" if index.column() == CODES else "levels"
        setattr(self.summaries[index.row()], field, split_list(value))
        self._redraw()
        self.edited.emit()
        return True


def _texts(summary: Summary) -> list[str]:
    why = f" ({summary.reason})" if summary.reason and summary.role == summary.default else ""
    return [
        summary.name,
        summary.role + why,
        summary.span,
        f"{summary.missing:,}",
        join_list(summary.codes),
        join_list(summary.levels) if summary.role == "ordered" else "",
        summary.first,
    ]
