"""The preview's controls for the options that hold for the whole file."""

from typing import Any

from PyQt6.QtCore import pyqtSignal
from PyQt6.QtGui import QAction
from PyQt6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QGridLayout,
    QLabel,
    QLineEdit,
    QMenu,
    QPushButton,
    QSpinBox,
    QWidget,
)

from gridlab.data.lists import join_list, split_list
from gridlab.data.options import SEPARATORS, ReadOptions
from gridlab.data.readers.preview import Preview
from gridlab.data.readers.table import Table
from gridlab.ui.messages import tooltip

_DECIMALS = {"point": ".", "comma": ","}
_SWITCHES = {
    "keep_codes": "Take evident missing codes as numbers",
    "drop_limits": "Take detection limits as missing",
    "keep_footer": "Take notes below the table as rows",
    "keep_spillover": "Do not compensate an FCS file",
}
_SCALING_TIP = (
    "How the features are made comparable: standardise gives each a mean of 0 and a deviation of "
    "1, range puts each between 0 and 1, and none leaves them as they are."
)


class OptionsForm(QWidget):
    changed = pyqtSignal()

    def __init__(self, image: bool, text: bool, array: bool = False) -> None:
        super().__init__()
        self.sheet, self.separator, self.decimal = QComboBox(), QComboBox(), QComboBox()
        self.header, self.missing, self.nodata = QSpinBox(), QLineEdit(), QLineEdit()
        self.scaling = QComboBox()
        self.scaling.addItems(["standardise", "range", "none"])
        self.sheet.setMaximumWidth(240)
        for combo, names in (
            (self.separator, {n: n for n in SEPARATORS}),
            (self.decimal, _DECIMALS),
        ):
            combo.addItem("automatic", None)
            for name, value in names.items():
                combo.addItem(name, value)
        for combo in (self.sheet, self.separator, self.decimal):
            combo.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
            combo.currentIndexChanged.connect(self.changed)
        self.header.setRange(-1, 100_000)
        self.header.setMinimumWidth(self.fontMetrics().horizontalAdvance("automatic (none)") + 40)
        self.header.setKeyboardTracking(False)
        self.header.valueChanged.connect(self.changed)
        self.missing.setPlaceholderText("such as -9999")
        self.nodata.setPlaceholderText("as the file states")
        self.missing.editingFinished.connect(self.changed)
        self.nodata.editingFinished.connect(self.changed)
        self._captions: dict[str, QLabel] = {}
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        for column, (name, caption, shown) in enumerate(
            [
                ("sheet", "S&heet", False),
                ("separator", "Se&parator", text),
                ("decimal", "Decimal &mark", not image),
                ("header", "Header ro&w", text),
                ("missing", "Missing-&value codes", not image),
                ("nodata", "&No-data value", image),
                ("scaling", "&Scaling", True),
            ]
        ):
            control, field = getattr(self, name), ReadOptions.model_fields.get(name)
            control.setToolTip(tooltip(str(field.description) if field else _SCALING_TIP))
            self._captions[name] = label = QLabel(caption)
            label.setBuddy(control)
            grid.addWidget(label, 0, column)
            grid.addWidget(control, 1, column)
            self._reveal(name, shown)
        self._sheet: str | None = None
        self._format: str | None = None
        self._add_switches(grid)
        self.picture.setVisible(array)
        self.set_image(image)

    def _add_switches(self, grid: QGridLayout) -> None:
        self.transpose, self.picture = QCheckBox("&Transpose"), QCheckBox("Pict&ure")
        self.transpose.setToolTip(tooltip(str(ReadOptions.model_fields["transpose"].description)))
        self.picture.setToolTip("The array is a picture of height × width × bands.")
        self.more, menu = QPushButton("More"), QMenu(self)
        self.more.setToolTip("Turn off what reading does of its own accord.")
        self.more.setAutoDefault(False)
        self.more.setMenu(menu)
        self.switches = {name: QAction(text, menu) for name, text in _SWITCHES.items()}
        for action in self.switches.values():
            action.setCheckable(True)
            action.toggled.connect(self.changed)
            menu.addAction(action)
        for box in (self.transpose, self.picture):
            box.toggled.connect(self.changed)
        for control in (self.transpose, self.picture, self.more):
            grid.addWidget(control, 1, grid.columnCount())

    def set_image(self, image: bool) -> None:
        self._reveal("nodata", image)
        for name in ("decimal", "missing"):
            self._reveal(name, not image)
        for control in (self.transpose, self.more):
            control.setVisible(not image)

    def _reveal(self, name: str, shown: bool) -> None:
        self._captions[name].setVisible(shown)
        getattr(self, name).setVisible(shown)

    def set_options(self, options: ReadOptions) -> None:
        self.blockSignals(True)
        if self.separator.findData(options.separator) < 0 and options.separator:
            self.separator.addItem(options.separator, options.separator)
        self.separator.setCurrentIndex(max(0, self.separator.findData(options.separator)))
        self.decimal.setCurrentIndex(max(0, self.decimal.findData(options.decimal)))
        self.header.setSpecialValueText("automatic")
        self.header.setValue(-1 if options.header is None else options.header)
        self.missing.setText(join_list(options.missing))
        self.nodata.setText("" if options.nodata == "auto" else str(options.nodata))
        self.transpose.setChecked(options.transpose)
        self.picture.setChecked(options.format == "image")
        for name, action in self.switches.items():
            action.setChecked(getattr(options, name))
        self.sheet.clear()
        self._sheet = options.sheet
        self._format = None if options.format == "image" else options.format
        self.blockSignals(False)

    def options(self) -> dict[str, Any]:
        moved = self.sheet.currentIndex() != self.sheet.property("shown") and self.sheet.count()
        return {
            "sheet": self.sheet.currentText() if moved else self._sheet,
            "separator": self.separator.currentData(),
            "decimal": self.decimal.currentData(),
            "header": None if self.header.value() < 0 else self.header.value(),
            "missing": split_list(self.missing.text()),
            "nodata": self.nodata.text().strip().lower() or None,
            "transpose": self.transpose.isChecked(),
            "format": "image" if self.picture.isChecked() else self._format,
        } | {name: action.isChecked() for name, action in self.switches.items()}

    def show_found(self, preview: Preview) -> None:
        """Say what each automatic choice came to, and offer the file's sheets."""
        table = preview.loaded.content if preview.loaded else None
        found = table.found if isinstance(table, Table) else {}
        self._sheet = self.options()["sheet"]
        self.blockSignals(True)
        for combo, names, value in (
            (self.separator, SEPARATORS, found.get("separator")),
            (self.decimal, _DECIMALS, found.get("decimal")),
        ):
            name = next((name for name, mark in names.items() if mark == value), "")
            automatic = name and combo.currentIndex() == 0
            combo.setItemText(0, f"automatic ({name})" if automatic else "automatic")
        automatic = "header" in found and self.header.value() < 0
        line = f" ({found['header'] or 'none'})" if automatic else ""
        self.header.setSpecialValueText("automatic" + line)
        if preview.sheets:
            self.sheet.clear()
            self.sheet.addItems(preview.sheets)
            self.sheet.setCurrentText(str(found.get("sheet", self._sheet)))
            self.sheet.setProperty("shown", self.sheet.currentIndex())
            self._reveal("sheet", True)
            self._reveal("header", "header" in found or not found)
        self.blockSignals(False)
