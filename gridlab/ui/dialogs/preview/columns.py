"""The preview's table: a line for each of the file's columns or bands."""

from typing import Any

from PyQt6.QtCore import QAbstractTableModel, QModelIndex, QObject, Qt, pyqtSignal
from PyQt6.QtGui import QPalette
from PyQt6.QtWidgets import QApplication

from gridlab.data.lists import join_list, split_list
from gridlab.data.names import shorten
from gridlab.data.preparation import Curve, Preparation, parse_ends, spelt_ends
from gridlab.data.readers.preview import Summary
from gridlab.data.readers.roles import TRAINING_ROLES, Role
from gridlab.data.warps import OPEN, ColumnWarp
from gridlab.errors import GridlabError
from gridlab.ui.dialogs.preview.histogram import COUNTS
from gridlab.ui.messages import tooltip
from gridlab.workbench.previewing import Outlook, Shape

NAME, ROLE, HISTOGRAM, TRANSFORM, CLIP, WEIGHT, RANGE, MISSING, CODES, ORDER, FIRST = range(11)
_HEADINGS = [
    ("Name", "The name of the column or band."),
    ("Role", "Whether it trains. Select lines, then press a role's button below."),
    ("Histogram", "The values as they will train: clipped, transformed and without far outliers."),
    (
        "Transform",
        "Select lines, then press a transform's button below. Double-click to give asinh its "
        "cofactor, as in: asinh 150.",
    ),
    ("Clip", "Double-click to hold the values within limits, such as 0..100 or ..100."),
    ("Weight", "Double-click to have a column count more or less than the others, which have 1."),
    ("Range", "The least and the greatest value."),
    ("Missing", "How many values are missing."),
    ("Missing codes", "Double-click to list what means missing in this column, such as -9999."),
    ("Order", "Double-click to list an ordered column's categories, from lowest to highest."),
    ("First values", "The first values, as the file has them."),
]
_DISPLAY, _EDIT = Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.EditRole


class ColumnsModel(QAbstractTableModel):
    edited = pyqtSignal()
    prepared = pyqtSignal()
    refused = pyqtSignal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.summaries: list[Summary] = []
        self.asked = Preparation()  # also of the columns that do not train at present
        self.selected: list[int] = []  # an edit of one of these lines holds for them all
        self._curves: dict[str, ColumnWarp] = {}
        self._shapes: dict[str, Shape] = {}
        self._usual: set[str] = set()  # the columns whose reader asks for a transform

    def show_outlook(self, outlook: Outlook) -> None:
        data = outlook.preview.dataset
        curves = outlook.warp.curves.items() if data else ()
        self._curves = {data.features[feature]: curve for feature, curve in curves if data}
        self._shapes, self._usual = outlook.shapes, set(data.cofactors if data else ())
        self.show(outlook.preview.summaries)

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

    def curvable(self, row: int) -> bool:
        return self.summaries[row].role in ("feature", "ordered")

    @property
    def suggestions(self) -> dict[str, Curve]:
        return {name: each.suggestion for name, each in self._shapes.items() if each.suggestion}

    def set_curves(self, curves: dict[str, Curve], cofactor: str | None = None) -> None:
        transform = {
            name: curve
            for name, curve in (self.asked.transform | curves).items()
            if curve != "none" or name in self._usual
        }
        cofactors = _with(self.asked.cofactor, list(curves), cofactor)
        self._ask(transform=transform, cofactor=cofactors)

    def _ask(self, **changes: Any) -> None:
        self.asked = self.asked.changed(**changes)
        self._redraw()
        self.prepared.emit()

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

    def _editable(self, row: int, column: int) -> bool:
        role = self.summaries[row].role
        if column in (TRANSFORM, CLIP):
            return self.curvable(row)
        if column == WEIGHT:
            return role in TRAINING_ROLES
        return column == CODES or (column == ORDER and role == "ordered")

    def flags(self, index: QModelIndex) -> Qt.ItemFlag:
        if self._editable(index.row(), index.column()):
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
            return tooltip(shorten(self._texts(summary)[index.column()], 400))
        shape = self._shapes.get(summary.name)
        if role == COUNTS and shape:
            return shape.counts.tolist()
        if index.column() == TRANSFORM and shape and shape.suggestion and role == _DISPLAY:
            return f"none (try {shape.suggestion})"
        if role in (_DISPLAY, _EDIT):
            text = self._texts(summary)[index.column()]
            return text if role == _EDIT else shorten(text, 200)
        return None

    def setData(self, index: QModelIndex, value: Any, role: int = _EDIT) -> bool:
        if index.column() in (TRANSFORM, CLIP, WEIGHT):
            rows = self.selected if index.row() in self.selected else [index.row()]
            names = [
                self.summaries[row].name for row in rows if self._editable(row, index.column())
            ]
            try:
                self._prepare(index.column(), names, value.strip())
            except GridlabError as error:
                self.refused.emit(str(error))
            return True
        field = "codes" if index.column() == CODES else "levels"
        setattr(self.summaries[index.row()], field, split_list(value))
        self._redraw()
        self.edited.emit()
        return True

    def _prepare(self, column: int, names: list[str], text: str) -> None:
        if column == TRANSFORM:
            curve, _, cofactor = (text.lower() or "none").partition(" ")
            curves: dict[str, Any] = dict.fromkeys(names, curve)
            self.set_curves(curves, cofactor.strip() if curve == "asinh" and cofactor else None)
        elif column == CLIP:
            self._ask(clip=_with(self.asked.clip, names, parse_ends(text) if text else None))
        else:
            self._ask(weight=_with(self.asked.weight, names, None if text in ("", "1") else text))

    def _texts(self, summary: Summary) -> list[str]:
        name, trains = summary.name, summary.role in TRAINING_ROLES
        why = f" ({summary.reason})" if summary.reason and summary.role == summary.default else ""
        clip = self.asked.clip.get(name, OPEN)
        return [
            name,
            summary.role + why,
            "",
            self._curve(name) if summary.role in ("feature", "ordered") else "",
            spelt_ends(clip) if trains and clip != OPEN else "",
            f"{self.asked.weight.get(name, 1):g}" if trains else "",
            summary.span,
            f"{summary.missing:,}",
            join_list(summary.codes),
            join_list(summary.levels) if summary.role == "ordered" else "",
            summary.first,
        ]

    def _curve(self, name: str) -> str:
        fitted = self._curves.get(name)
        curve = self.asked.transform.get(name, fitted.curve if fitted else "none")
        return (
            f"asinh {fitted.cofactor:g}" if fitted and fitted.curve == curve == "asinh" else curve
        )


def _with(given: dict[str, Any], names: list[str], value: Any) -> dict[str, Any]:
    """`given` with `value` for these columns. None takes them out."""
    changed = given | dict.fromkeys(names, value)
    return {name: each for name, each in changed.items() if each is not None}
