"""The preview: how a file was read, and the means to read it otherwise."""

import time
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, cast

from PyQt6.QtCore import Qt
from PyQt6.QtGui import QKeyEvent
from PyQt6.QtWidgets import (
    QDialog,
    QHBoxLayout,
    QLabel,
    QLineEdit,
    QPlainTextEdit,
    QProgressBar,
    QPushButton,
    QSpinBox,
    QTableView,
    QVBoxLayout,
    QWidget,
)

from gridlab.data.dataset import Dataset
from gridlab.data.names import shorten
from gridlab.data.options import ReadOptions
from gridlab.data.read import LAYOUT_OPTIONS, Loaded, is_array, is_image, is_text
from gridlab.data.readers.cells import natural_key
from gridlab.data.readers.preview import Preview, column_options, make_preview
from gridlab.data.readers.roles import Role
from gridlab.data.scaling import ScalingMethod
from gridlab.data.source import Source
from gridlab.errors import GridlabError
from gridlab.ui.background import Background
from gridlab.ui.dialogs.preview.columns import CODES, ORDER, ColumnsModel
from gridlab.ui.dialogs.preview.form import OptionsForm

_ROLE_TIPS: dict[Role, str] = {
    "feature": "Train on the selected lines.",
    "label": "Keep the selected columns with the rows, but do not train on them.",
    "ignored": "Leave the selected lines out.",
    "categorical": "Train on the selected columns as categories. Each weighs as one column.",
    "ordered": "Train on the selected columns as ranked categories, which Order lists.",
}


def _previews(source: Source, before: Loaded | None) -> list[Preview]:
    if before is None:  # the dialog is about to be painted, and needs the GIL for that
        time.sleep(0.03)
    return [make_preview(source, before)]


class OpenDataDialog(QDialog):
    """Reads `paths` or a pasted `text`. Once accepted, `dataset` and `scaling` hold the result."""

    def __init__(
        self,
        parent: QWidget | None,
        paths: list[Path] | None = None,
        text: str | None = None,
        options: ReadOptions | dict[str, Any] | None = None,
        scaling: ScalingMethod | None = None,
    ) -> None:
        super().__init__(parent)
        if not isinstance(options, ReadOptions):
            options = ReadOptions.of(**options or {})
        files = [Path(path).absolute() for path in paths or []]
        if not options.bands:  # A file manager hands files over in any order.
            files.sort(key=lambda path: natural_key(path.name))
        self._source = Source(tuple(files), options, text=text)
        self._image = bool(files) and all(is_image(file, options) for file in files)
        self.dataset: Dataset | None = None
        title = ", ".join(path.name for path in files) or "a pasted table"
        self.setWindowTitle(f"Open {shorten(title, 80)}")
        self.loader = Background(self)
        self._loaded: Loaded | None = None
        self.form = OptionsForm(self._image, all(map(is_text, files)), any(map(is_array, files)))
        self.form.scaling.setCurrentText(scaling or ("none" if self._image else "standardise"))
        self.form.set_options(options)
        self.model = ColumnsModel(self)
        self._lay_out()
        self.form.changed.connect(self._apply_form)
        self.model.edited.connect(self._apply_columns)
        self.loader.progressed.connect(lambda done: self.progress.setValue(round(100 * done)))
        self.loader.produced.connect(self._show)
        self.loader.finished.connect(lambda why: self._show(Preview(error=why)) if why else None)
        self._read(options)

    @property
    def scaling(self) -> ScalingMethod:
        return cast(ScalingMethod, self.form.scaling.currentText())

    def _lay_out(self) -> None:
        self.table = QTableView()
        self.table.setModel(self.model)
        self.table.setToolTip("Click, drag or shift-click to select lines, then give them a role.")
        self.table.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.table.setWordWrap(False)
        self.table.setTabKeyNavigation(False)
        across, down = self.table.horizontalHeader(), self.table.verticalHeader()
        selection = self.table.selectionModel()
        assert across is not None and down is not None and selection is not None
        across.setStretchLastSection(True)
        down.setDefaultSectionSize(self.fontMetrics().height() + 7)
        for column, width in enumerate((170, 175, 165, 70, 105, 120)):
            self.table.setColumnWidth(column, width)
        selection.selectionChanged.connect(self._enable_roles)

        roles = QHBoxLayout()
        roles.addWidget(QLabel("Make the selection:"))
        self.role_buttons: dict[Role, QPushButton] = {}
        for role, tip in _ROLE_TIPS.items():
            button = _button(f"&{role.capitalize()}", tip, lambda *_, r=role: self._give(r))
            roles.addWidget(self.role_buttons.setdefault(role, button))
        roles.addStretch()
        roles.addWidget(_button("Select &all", "Select every line.", self.table.selectAll))
        self.reset_button = _button("&Reset", "Read the file with no option set.", self._reset)
        roles.addWidget(self.reset_button)

        self.notes = QPlainTextEdit()
        self.notes.setReadOnly(True)
        self.notes.setToolTip("What was left out and why, and anything that stops the reading.")
        self.notes.setFixedHeight(5 * self.fontMetrics().lineSpacing() + 12)
        self.status = QLabel()
        self.status.setTextFormat(Qt.TextFormat.PlainText)
        self.progress = QProgressBar()
        self.progress.setToolTip("How much has been read. Cancel stops it.")
        self.open_button = _button("Open", "Work on the data as they are shown.", self.accept)
        self.open_button.setDefault(True)
        self.cancel_button = _button("Cancel", "Stop, and keep the open work.", self.reject)
        bottom = QHBoxLayout()
        bottom.addWidget(self.status, 1)
        for widget in (self.progress, self.cancel_button, self.open_button):
            bottom.addWidget(widget)

        page = QVBoxLayout(self)
        page.addWidget(self.form)
        page.addWidget(self.table, 1)
        page.addLayout(roles)
        page.addWidget(self.notes)
        page.addLayout(bottom)
        self.resize(1080, 660)
        self.table.setFocus()
        self._enable_roles()

    def _show_kind(self, options: ReadOptions) -> None:
        """An array can be read as a table or as a picture."""
        files = self._source.paths
        if (image := bool(files) and all(is_image(file, options) for file in files)) != self._image:
            self.form.scaling.setCurrentText("none" if image else "standardise")
            self.form.set_image(image)
        self._image = image
        for column in (CODES, ORDER):
            self.table.setColumnHidden(column, image)
        for role, button in self.role_buttons.items():
            button.setVisible(not image or role in ("feature", "ignored"))

    def _selected(self) -> list[int]:
        selection = self.table.selectionModel()
        assert selection
        return [index.row() for index in selection.selectedRows()]

    def _enable_roles(self) -> None:
        selected = bool(self._selected())
        for button in self.role_buttons.values():
            button.setEnabled(selected)

    def _give(self, role: Role) -> None:
        self.model.set_role(self._selected(), role)

    def _reset(self) -> None:
        self.form.set_options(ReadOptions())
        self.model.show([])
        self._read(ReadOptions())

    def _apply_form(self) -> None:
        before, form = self._source.options, self.form.options()
        # Another layout has other columns, to which the old roles do not apply.
        recut = any(form[name] != getattr(before, name) for name in LAYOUT_OPTIONS - {"decimal"})
        try:
            options = ReadOptions.of(**({} if recut else before.given()) | form)
        except GridlabError as error:
            self._refuse(str(error))
            return
        if recut:
            self.model.show([])
        if options != before or not (self.dataset or self.loader.busy):
            self._read(options)

    def _apply_columns(self) -> None:
        summaries = self.model.summaries
        if self._image and all(band.role != "feature" for band in summaries):
            self._refuse("No band is a feature. Choose at least one.")
            return
        chosen = column_options(summaries, self._image)
        self._read(ReadOptions.of(**self._source.options.given() | chosen))

    def _read(self, options: ReadOptions) -> None:
        self._source = replace(self._source, options=options)
        self._show_kind(options)
        self.dataset = None
        self.open_button.setEnabled(False)
        self.status.setText("Reading…")
        self.progress.setValue(0)
        self.progress.show()
        self.loader.start(partial(_previews, self._source, self._loaded))

    def _refuse(self, reason: str) -> None:
        self.loader.cancel()
        self._report(None, reason)

    def _show(self, preview: Preview) -> None:
        self._loaded = preview.loaded
        self.form.show_found(preview)
        self.model.show(preview.summaries)
        self._enable_roles()
        self._report(preview.dataset, preview.error)

    def _report(self, data: Dataset | None, error: str) -> None:
        self.dataset = data
        self.progress.hide()
        self.open_button.setEnabled(data is not None)
        font = self.notes.font()
        font.setBold(data is None)
        self.notes.setFont(font)
        if data is None:
            self.status.setText("This cannot be opened as it is.")
            self.notes.setPlainText(error)
            return
        self.status.setText(_headline(data))
        lines = [*data.notes, *(f"Left out: {each}" for each in data.left_out)]
        self.notes.setPlainText("\n".join(lines) or "Nothing was left out.")

    def keyPressEvent(self, event: QKeyEvent | None) -> None:
        """Enter in a field applies the field; it does not open the data unseen."""
        entered = event is not None and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if not (entered and isinstance(self.focusWidget(), QLineEdit | QSpinBox)):
            super().keyPressEvent(event)

    def accept(self) -> None:
        if self.dataset is not None:
            super().accept()

    def done(self, result: int) -> None:
        self.form.blockSignals(True)  # A field that loses the focus would start another read.
        self.model.blockSignals(True)
        self.loader.close()
        self._loaded = None
        super().done(result)


def _button(text: str, tip: str, action: Any) -> QPushButton:
    button = QPushButton(text)
    button.setToolTip(tip)
    button.setAutoDefault(False)
    button.clicked.connect(action)
    return button


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _headline(data: Dataset) -> str:
    features = len(data.features)
    if data.image:
        size = f"{data.image.height:,} × {data.image.width:,} pixels"
        return f"{size} · {_count(features, 'band')} will train, on {len(data.values):,} pixels"
    columns = features - sum(len(each.features) - 1 for each in data.encodings)
    expanded = f", as {_count(features, 'feature')}" if features != columns else ""
    return (
        f"{_count(len(data.values), 'row')} · {_count(columns, 'column')} will train{expanded}"
        f" · {_count(len(data.labels), 'label')}"
    )
