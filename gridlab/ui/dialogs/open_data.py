"""The preview: how a file was read, and the means to read it otherwise."""

import time
from collections.abc import Iterator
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
    QSpinBox,
    QTableView,
    QVBoxLayout,
    QWidget,
)

from gridlab.data.dataset import Dataset
from gridlab.data.held import held_options
from gridlab.data.names import shorten
from gridlab.data.options import ReadOptions
from gridlab.data.preparation import Preparation
from gridlab.data.read import LAYOUT_OPTIONS, is_array, is_image, is_text
from gridlab.data.readable import count
from gridlab.data.readers.cells import natural_key
from gridlab.data.readers.preview import column_options
from gridlab.data.scaling import ScalingMethod
from gridlab.data.source import Source
from gridlab.errors import GridlabError
from gridlab.ui.background import Background
from gridlab.ui.dialogs.preview.buttons import LineButtons, button
from gridlab.ui.dialogs.preview.columns import (
    CLIP,
    CODES,
    HISTOGRAM,
    ORDER,
    TRANSFORM,
    WEIGHT,
    ColumnsModel,
)
from gridlab.ui.dialogs.preview.form import OptionsForm
from gridlab.ui.dialogs.preview.histogram import HistogramDelegate
from gridlab.ui.dialogs.preview.rows import RowsForm
from gridlab.workbench.previewing import Outlook, outlooks, spelt_out


def _after_painting(work: Iterator[Outlook], first: bool) -> Iterator[Outlook]:
    if first:  # the dialog is about to be painted, and needs the GIL for that
        time.sleep(0.03)
    yield from work


class OpenDataDialog(QDialog):
    """Reads `paths` or a pasted `text`, or chooses again from the `held` data of a session.

    Once accepted, `dataset`, `scaling` and `preparation` hold the result.
    """

    def __init__(
        self,
        parent: QWidget | None,
        paths: list[Path] | None = None,
        text: str | None = None,
        options: ReadOptions | dict[str, Any] | None = None,
        scaling: ScalingMethod | None = None,
        preparation: Preparation | None = None,
        held: Dataset | None = None,
        preparing: bool = True,
    ) -> None:
        super().__init__(parent)
        if not isinstance(options, ReadOptions):
            options = ReadOptions.of(**options or {})
        files = [Path(path).absolute() for path in paths or []]
        if not options.bands:  # A file manager hands files over in any order.
            files.sort(key=lambda path: natural_key(path.name))
        self._source = Source(tuple(files), options, text=text)
        self._image = bool(files) and all(is_image(file, options) for file in files)
        title = f"Open {', '.join(path.name for path in files) or 'a pasted table'}"
        self.preparation = preparation or Preparation()
        if held:
            self._source, self._image = held.source or Source(), held.image is not None
            files, options = list(self._source.paths), self._source.options
            title, self.preparation = f"Columns of {held.name}", spelt_out(self.preparation, held)
        self._held, self._preparing = held, preparing
        self.dataset: Dataset | None = None
        self.setWindowTitle(shorten(title, 80))
        self.loader = Background(self)
        self._outlook: Outlook | None = None
        self.form = OptionsForm(self._image, all(map(is_text, files)), any(map(is_array, files)))
        self.rows = RowsForm(preparing)
        self.rows.set_preparation(self.preparation)
        self.model = ColumnsModel(self)
        self.model.asked = self.preparation
        self.form.scaling.setCurrentText(scaling or self._usual_scaling())
        self._set_options(options)
        self._lay_out()
        self.form.changed.connect(self._apply_form)
        self.form.scaling.currentIndexChanged.connect(self._look)
        self.rows.left_out.connect(self._apply_form)
        self.rows.prepared.connect(self._apply_rows)
        self.model.edited.connect(self._apply_columns)
        self.model.prepared.connect(self._look)
        self.model.refused.connect(lambda why: self.status.setText(shorten(why, 150)))
        self.loader.progressed.connect(lambda done: self.progress.setValue(round(100 * done)))
        self.loader.produced.connect(self._show)
        self.loader.finished.connect(lambda why: self._report(None, why) if why else None)
        self._read(options)

    @property
    def scaling(self) -> ScalingMethod:
        return cast(ScalingMethod, self.form.scaling.currentText())

    def _usual_scaling(self) -> ScalingMethod:
        return "none" if self._image or self.model.asked.normalise != "none" else "standardise"

    def _set_options(self, options: ReadOptions) -> None:
        self.form.set_options(options)
        self.rows.set_options(options)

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
        for column, width in enumerate((150, 160, 110, 115, 85, 60, 165, 65, 105, 90)):
            self.table.setColumnWidth(column, width)
        for column in (HISTOGRAM, TRANSFORM, CLIP, WEIGHT):
            self.table.setColumnHidden(column, not self._preparing)
        self.table.setItemDelegateForColumn(HISTOGRAM, HistogramDelegate(self))
        selection.selectionChanged.connect(self._enable_buttons)

        self.buttons = LineButtons(self.model, self._preparing)
        self.role_buttons = self.buttons.roles
        select_all = button("Select &all", "Select every line.", self.table.selectAll)
        self.reset_button = button("&Reset", "Go back to every default.", self._reset)
        roles = QHBoxLayout()
        roles.addWidget(self.buttons)
        roles.addStretch()
        for each in (select_all, self.reset_button):
            roles.addWidget(each, 0, Qt.AlignmentFlag.AlignTop)

        self.notes = QPlainTextEdit()
        self.notes.setReadOnly(True)
        self.notes.setToolTip("What was left out and why, and anything that stops the reading.")
        self.notes.setFixedHeight(4 * self.fontMetrics().lineSpacing() + 12)
        self.status = QLabel()
        self.status.setTextFormat(Qt.TextFormat.PlainText)
        self.progress = QProgressBar()
        self.progress.setToolTip("How much has been read. Cancel stops it.")
        self.open_button = button("Open", "Work on the data as they are shown.", self.accept)
        self.open_button.setDefault(True)
        self.cancel_button = button("Cancel", "Stop, and keep the open work.", self.reject)
        bottom = QHBoxLayout()
        bottom.addWidget(self.status, 1)
        for widget in (self.progress, self.cancel_button, self.open_button):
            bottom.addWidget(widget)

        page = QVBoxLayout(self)
        page.addWidget(self.form)
        page.addWidget(self.table, 1)
        page.addLayout(roles)
        page.addWidget(self.rows)
        page.addWidget(self.notes)
        page.addLayout(bottom)
        self.resize(1260, 680)
        self.table.setFocus()
        self._enable_buttons()

    def _show_kind(self, options: ReadOptions) -> None:
        """An array can be read as a table or as a picture."""
        files = self._source.paths
        image = bool(files) and all(is_image(file, options) for file in files)
        if image != self._image:
            self.form.scaling.setCurrentText("none" if image else "standardise")
            self.form.set_image(image)
        self._image = image
        self.rows.set_image(image)
        for column in (CODES, ORDER):
            self.table.setColumnHidden(column, image)
        for role, each in self.role_buttons.items():
            each.setVisible(not image or role in ("feature", "ignored"))

    def _enable_buttons(self) -> None:
        selection = self.table.selectionModel()
        assert selection
        self.model.selected = [index.row() for index in selection.selectedRows()]
        self.buttons.enable(roles=not (self._image and self._from_session))

    @property
    def _from_session(self) -> bool:
        return self._outlook is not None and self._outlook.held_because is not None

    def _reset(self) -> None:
        options = held_options(self._held) if self._held and self._from_session else ReadOptions()
        self._set_options(options)
        self.rows.set_preparation(Preparation())
        self.model.asked = Preparation()
        self.model.show([])
        self.form.scaling.setCurrentText(self._usual_scaling())
        self._read(options)

    def _apply_rows(self) -> None:
        usual = self.scaling == self._usual_scaling()
        self.model.asked = self.model.asked.changed(**self.rows.preparation())
        if usual:
            self.form.scaling.setCurrentText(self._usual_scaling())
        self._look()

    def _apply_form(self) -> None:
        before, form = self._source.options, self.form.options() | self.rows.options()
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
        self._look()

    def _look(self) -> None:
        self.dataset = None
        self.open_button.setEnabled(False)
        self.status.setText("Reading…")
        self.progress.setValue(0)
        self.progress.show()
        work = outlooks(self._source, self.scaling, self.model.asked, self._outlook, self._held)
        self.loader.start(partial(_after_painting, work, self._outlook is None))

    def _refuse(self, reason: str) -> None:
        self.loader.cancel()
        self._report(None, reason)

    def _show(self, outlook: Outlook) -> None:
        if outlook.held_because is not None and not self._from_session:
            self._source = outlook.source
            self._set_options(outlook.source.options)
            for control in self.form.children():  # they are for reading a file
                if isinstance(control, QWidget) and not isinstance(control, QLabel):
                    control.setEnabled(control is self.form.scaling)
        self._outlook, self.preparation = outlook, outlook.preparation
        self.form.show_found(outlook.preview)
        self.model.show_outlook(outlook)
        self._enable_buttons()
        self._report(None if outlook.error else outlook.preview.dataset, outlook.error)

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
        assert self._outlook
        lines = [self._outlook.held_because, *self._outlook.notes, *data.notes]
        lines += [f"Left out: {each}" for each in data.left_out]
        self.notes.setPlainText("\n".join(filter(None, lines)) or "Nothing was left out.")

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
        self.rows.blockSignals(True)
        self.model.blockSignals(True)
        self.loader.close()
        self._outlook = None
        super().done(result)


def _headline(data: Dataset) -> str:
    features = len(data.features)
    if data.image:
        size = f"{data.image.height:,} × {data.image.width:,} pixels"
        return f"{size} · {count(features, 'band')} will train, on {len(data.values):,} pixels"
    columns = features - sum(len(each.features) - 1 for each in data.encodings)
    expanded = f", as {count(features, 'feature')}" if features != columns else ""
    return (
        f"{count(len(data.values), 'row')} · {count(columns, 'column')} will train{expanded}"
        f" · {count(len(data.labels), 'label')}"
    )
