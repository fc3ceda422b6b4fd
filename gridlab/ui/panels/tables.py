"""A table whose cells are made only when they are looked at, and which can be copied."""

import csv
import io
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from PyQt6.QtCore import QAbstractTableModel, QItemSelection, QModelIndex, QSize, Qt, pyqtSignal
from PyQt6.QtGui import QAction, QColor, QKeySequence, QPixmap, QResizeEvent
from PyQt6.QtWidgets import QApplication, QHeaderView, QStyledItemDelegate, QTableView, QWidget

from gridlab.data.names import shorten
from gridlab.data.readable import cell_text
from gridlab.lab.exports.table_file import as_text
from gridlab.ui.messages import tooltip, warn

Role = Qt.ItemDataRole

_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_SIZED_COLUMNS = 40
_WIDEST_CHARACTERS = 40  # of a column as it first appears
_SWATCH_ROOM = 20  # pixels
_LONGEST_TEXT = 300
_MOST_COPIED_CELLS = 50_000


class Cell(NamedTuple):
    """A cell that is more than its text."""

    text: str
    number: Any = None  # what is copied in place of the text; such a cell is set to the right
    tint: QColor | None = None
    tip: str = ""


class _Model(QAbstractTableModel):
    edited = pyqtSignal(int, str)

    headers: Sequence[str] = ()
    rows = 0
    source: Callable[[int, int], Any]
    swatches: Sequence[int] = ()  # a colour a row
    header_swatches: Mapping[int, int] = {}
    fitted_headers: dict[int, str]
    editable = False  # the first column

    def cell(self, row: int, column: int) -> Cell:
        cell = self.source(row, column)
        return cell if isinstance(cell, Cell) else Cell(cell_text(cell))

    def rowCount(self, parent: QModelIndex | None = None) -> int:
        return 0 if parent and parent.isValid() else self.rows

    def columnCount(self, parent: QModelIndex | None = None) -> int:
        return len(self.headers)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if orientation != Qt.Orientation.Horizontal or section >= len(self.headers):
            return None
        if role == Role.DecorationRole and section in self.header_swatches:
            swatch = QPixmap(9, 9)
            swatch.fill(QColor(self.header_swatches[section]))
            return swatch
        if (
            role == Role.TextAlignmentRole
            and self.rows
            and self.cell(0, section).number is not None
        ):
            return _RIGHT
        if role not in (Role.DisplayRole, Role.ToolTipRole):
            return None
        text = shorten(self.headers[section], _LONGEST_TEXT)
        if role == Role.ToolTipRole:
            return tooltip(text)
        return self.fitted_headers.get(section, text)

    def data(self, index: QModelIndex, role: int = 0) -> Any:
        if role == Role.DecorationRole:
            swatched = index.column() == 0 and index.row() < len(self.swatches)
            return QColor(self.swatches[index.row()]) if swatched else None
        if role in (Role.FontRole, Role.ForegroundRole, Role.CheckStateRole, Role.SizeHintRole):
            return None
        cell = self.cell(index.row(), index.column())
        match role:
            case Role.DisplayRole | Role.EditRole:
                return shorten(cell.text, _LONGEST_TEXT)
            case Role.ToolTipRole if cell.tip or cell.text:
                return tooltip(shorten(cell.tip or cell.text, 4 * _LONGEST_TEXT))
            case Role.BackgroundRole:
                return cell.tint
            case Role.TextAlignmentRole if cell.number is not None:
                return _RIGHT
        return None

    def flags(self, index: QModelIndex) -> Qt.ItemFlag:
        if self.editable and index.column() == 0:
            return super().flags(index) | Qt.ItemFlag.ItemIsEditable
        return super().flags(index)

    def setData(self, index: QModelIndex, value: Any, role: int = 0) -> bool:
        self.edited.emit(index.row(), value)
        return False  # the change comes back with the next display


class _RoomyEditor(QStyledItemDelegate):
    def updateEditorGeometry(self, editor: QWidget | None, option: Any, index: QModelIndex) -> None:
        super().updateEditorGeometry(editor, option, index)
        assert editor
        editor.setMinimumWidth(editor.fontMetrics().averageCharWidth() * 24)


class TableView(QTableView):
    edited = pyqtSignal(int, str)  # a row, and the new text of its first cell
    rows_picked = pyqtSignal()  # by the user

    def __init__(self, *, editable: bool = False) -> None:
        super().__init__()
        self._model = _Model(self)
        self._model.editable, self._model.fitted_headers = editable, {}
        self._model.edited.connect(self.edited)
        self._showing, self._sized_for = False, 0
        self.setModel(self._model)
        if editable:
            self.setItemDelegate(_RoomyEditor(self))
        self.setFrameShape(self.Shape.NoFrame)
        self.setSelectionBehavior(self.SelectionBehavior.SelectRows)
        self.setEditTriggers(self.EditTrigger.DoubleClicked | self.EditTrigger.EditKeyPressed)
        self.setHorizontalScrollMode(self.ScrollMode.ScrollPerPixel)
        self.setTabKeyNavigation(False)
        self.setWordWrap(False)
        self.setIconSize(QSize(11, 11))
        across, down = self.horizontalHeader(), self.verticalHeader()
        assert across is not None and down is not None
        self.header: QHeaderView = across
        across.setStretchLastSection(True)
        across.setHighlightSections(False)
        across.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        across.setTextElideMode(Qt.TextElideMode.ElideRight)
        across.setResizeContentsPrecision(12)
        down.hide()
        down.setMinimumSectionSize(1)
        down.setDefaultSectionSize(self.fontMetrics().height() + 5)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.offer(
            "Copy", lambda: self.copy(self.picked_rows() or None), QKeySequence.StandardKey.Copy
        )
        self.offer("Copy the Table", self.copy)

    def offer(self, text: str, do: Callable[[], object], keys: Any = "") -> QAction:
        """Add to the table's context menu."""
        action = QAction(text, self)
        action.setShortcut(QKeySequence(keys))
        action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        action.triggered.connect(lambda: do())
        self.addAction(action)
        return action

    def fill(
        self,
        headers: Sequence[str],
        rows: int,
        cell: Callable[[int, int], Any],
        swatches: Sequence[int] = (),
        header_swatches: Mapping[int, int] | None = None,
    ) -> None:
        """The columns keep their widths while the headers stay, unless the names can change."""
        model = self._model
        same = headers == model.headers and model.rows and not model.editable
        model.beginResetModel()
        model.headers, model.rows, model.source = headers, rows, cell
        model.swatches, model.header_swatches = swatches, header_swatches or {}
        if not same:
            model.fitted_headers = {}
        model.endResetModel()
        if not same:
            self._size_columns()

    def _size_columns(self) -> None:
        model, character = self._model, self.fontMetrics().averageCharWidth()
        for column in range(min(len(model.headers), _SIZED_COLUMNS)):
            wanted = max(self.sizeHintForColumn(column) + 6, self.header.sectionSizeHint(column))
            self.setColumnWidth(column, min(wanted, character * _WIDEST_CHARACTERS))
        if model.editable and model.headers:
            self.setColumnWidth(len(model.headers) - 1, 0)  # it takes what is left
        if model.header_swatches:
            self._share_width()

    def _share_width(self) -> None:
        """Columns of segments share the room evenly, with their names on up to two lines."""
        model, metrics = self._model, self.fontMetrics()
        character, columns = metrics.averageCharWidth(), range(1, len(model.headers))
        share = (self.width() - self.columnWidth(0) - 20) // len(columns)
        cells = max(map(self.sizeHintForColumn, columns[:_SIZED_COLUMNS]))
        width = max(min(share, 22 * character), min(cells, 12 * character), 10 * character)
        self.header.setTextElideMode(Qt.TextElideMode.ElideNone)  # Qt would join the lines first
        for column in columns:
            name, room = model.headers[column], width - _SWATCH_ROOM
            lines = name.split(" ", 1) if metrics.horizontalAdvance(name) > room else [name]
            elided = (metrics.elidedText(line, Qt.TextElideMode.ElideRight, room) for line in lines)
            model.fitted_headers[column] = "\n".join(elided)
            self.setColumnWidth(column, width)
        model.headerDataChanged.emit(Qt.Orientation.Horizontal, 0, len(columns))
        self.updateGeometries()

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        if self._model.header_swatches and self.width() != self._sized_for:
            self._sized_for = self.width()
            self._size_columns()

    def edit_row(self, row: int) -> None:
        self.edit(self._model.index(row, 0))

    def text(self, row: int, column: int) -> str:
        return self._model.cell(row, column).text

    def headers(self) -> list[str]:
        return list(self._model.headers)

    def row_count(self) -> int:
        return self._model.rows

    def picked_rows(self) -> list[int]:
        selection = self.selectionModel()
        assert selection
        picked = selection.selection()  # as spans: an index a cell would be millions
        spans = (picked[index] for index in range(len(picked)))
        picks = np.zeros(self._model.rows, bool)
        for span in spans:
            picks[span.top() : span.bottom() + 1] = True
        return list(np.flatnonzero(picks).tolist())

    def show_picked(self, rows: Sequence[int]) -> None:
        """Select these rows, with no `rows_picked`."""
        if list(rows) == self.picked_rows():
            return
        wanted, selection = QItemSelection(), self.selectionModel()
        assert selection
        for row in rows:
            wanted.select(self._model.index(row, 0), self._model.index(row, 0))
        self._showing = True
        selection.select(
            wanted, selection.SelectionFlag.ClearAndSelect | selection.SelectionFlag.Rows
        )
        self._showing = False
        if rows:
            current = self._model.index(rows[0], 0)
            selection.setCurrentIndex(current, selection.SelectionFlag.NoUpdate)

    def selectionChanged(self, selected: QItemSelection, deselected: QItemSelection) -> None:
        super().selectionChanged(selected, deselected)
        if not self._showing:
            self.rows_picked.emit()

    def copy(self, rows: Sequence[int] | None = None) -> None:
        """As a spreadsheet takes it: tabs, the headers, and numbers that are not rounded."""
        model = self._model
        rows, columns = range(model.rows) if rows is None else rows, range(len(model.headers))
        if len(rows) * len(columns) > _MOST_COPIED_CELLS:
            warn(self, f"Up to {_MOST_COPIED_CELLS:,} cells can be copied. Export a larger table.")
            return
        text = io.StringIO()
        writer = csv.writer(text, "excel-tab", lineterminator="\n")
        writer.writerow(map(as_text, model.headers))
        for row in rows:
            cells = (model.cell(row, column) for column in columns)
            writer.writerow(
                as_text(each.text) if each.number is None else cell_text(each.number)
                for each in cells
            )
        if clipboard := QApplication.clipboard():
            clipboard.setText(text.getvalue())
