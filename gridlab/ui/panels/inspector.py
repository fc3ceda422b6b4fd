"""Rows and units as a table: the selected ones, the odd ones, or those of a placed file."""

import numpy as np
from PyQt6.QtCore import Qt, QTimer
from PyQt6.QtWidgets import QLineEdit, QWidget

from gridlab.data.names import shorten
from gridlab.data.readable import count
from gridlab.ui.messages import plain_label, tooltip
from gridlab.ui.panels.controls import Button, Choice
from gridlab.ui.panels.pages import with_foot
from gridlab.ui.panels.pane import Pane
from gridlab.ui.panels.tables import Cell, TableView
from gridlab.ui.segmenting import Segmenting
from gridlab.ui.view_state import ViewState
from gridlab.workbench.display.choices import Choices
from gridlab.workbench.display.frame import Display, Frame
from gridlab.workbench.display.listing import Listing

_KINDS = {"rows": "Rows", "units": "Weights", "odd": "Odd rows"}
_TYPING_MILLISECONDS = 150
_NOTE_CHARACTERS = 200  # of what reading a placed file had to assume; the report has it all


class InspectorPane(Pane):
    one_run = True

    def __init__(self, state: ViewState, segmenting: Segmenting) -> None:
        super().__init__("Inspector")
        self._segmenting = segmenting
        self._common = state  # what is listed, and how, holds for both runs of a pair
        self._listing: Listing | None = None
        self._frame: Frame | None = None  # that it is of, which in a pair may be B's
        self.kind = Choice(
            "List the rows, the units' weights w, the rows that lie far from every unit, or those "
            "of a placed file."
        )
        self.kind.picked.connect(lambda kind: state.choose(listed=kind, sort=None, row=None))
        self.search = QLineEdit()
        self.search.setPlaceholderText("Search")
        self.search.setClearButtonEnabled(True)
        self.search.setMaximumWidth(150)
        self.search.setToolTip(tooltip("Part of a text, or a whole number, in any column."))
        self._typing = QTimer(self)
        self._typing.setSingleShot(True)
        self._typing.timeout.connect(self._apply_search)
        self.search.textEdited.connect(lambda: self._typing.start(_TYPING_MILLISECONDS))
        self.search.editingFinished.connect(self._apply_search)
        self.export = Button("Export…", "Save what is listed as CSV or Parquet.", self._export)
        self.add_controls([self.kind, self.search, self.export])

        self.table, self.count = TableView(), plain_label(wrap=True)
        self.table.header.sectionClicked.connect(self._sort)
        self.table.rows_picked.connect(self._point_out)
        self.remove = Button("Remove", "Take the placed file off the map.", self._remove)
        self.leave_out = Button(
            "Leave out",
            "Start a fresh run without the picked rows or, if none is picked, all that are listed. "
            "Columns… puts them back.",
            self._leave_out,
        )
        self.setWidget(with_foot(QWidget(), self.table, self.count, self.remove, self.leave_out))
        state.row_clicked.connect(self.come_forward)
        segmenting.placed.connect(self._list_placed)

    def _list_placed(self) -> None:
        self._common.choose(listed="placed", search="", sort=None, row=None)
        self.come_forward()

    def _remove(self, _: bool) -> None:
        self._common.choose(listed="rows", search="", sort=None, row=None)
        self._segmenting.remove_placed()

    def _apply_search(self) -> None:
        self._typing.stop()
        self._common.choose(search=self.search.text())

    def _sort(self, column: int) -> None:
        """Up, then down, then as it was."""
        header, sort = self.table.headers()[column], self.state.choices.sort
        if sort is None or sort[0] != header:
            self._common.choose(sort=(header, False))
        else:
            self._common.choose(sort=None if sort[1] else (header, True))

    def _point_out(self) -> None:
        """Mark the picked line's unit in every view, and its row among the dots."""
        if (listing := self._listing) and len(picked := self.table.picked_rows()) == 1:
            entry = int(listing.lines[picked[0]])
            self.state.choose(row=None if listing.kind == "units" else listing.row(entry))
            self.state.point_at(int(unit) if (unit := listing.units[entry]) >= 0 else None)

    def _export(self, _: bool) -> None:
        if self._frame and self._listing:
            self._segmenting.export_listed(self._frame, self._listing, self.state.choices)

    def _leave_out(self, _: bool) -> None:
        if self._frame and self._listing:
            picked, choices = self.table.picked_rows(), self.state.choices
            self._segmenting.leave_out(self._frame, self._listing, picked, choices)

    def refresh(self, display: Display) -> None:
        frame, choices = display.frame, self.state.choices
        self._frame, listing = frame, frame.listing
        if not self._typing.isActive() and self.search.text() != choices.search:
            self.search.setText(choices.search)
        if not self.changed(listing, choices.row, choices.listed, frame.placed):
            return
        placing = frame.placed is not None or (choices.listed == "placed" and listing is None)
        kinds = _KINDS | {"placed": "Placed rows"} if placing else _KINDS
        self.kind.offer(kinds, listing.kind if listing else choices.listed)
        self.remove.setVisible(listing is not None and listing.kind == "placed")
        self.export.setEnabled(listing is not None and len(listing.lines) > 0)
        of_rows = listing is not None and listing.kind in ("rows", "odd") and len(listing.lines) > 0
        self.leave_out.setVisible(of_rows and not frame.data.image)
        self.table.setEnabled(listing is not None)
        if listing is None:
            self._listing = None
            self.count.setText("This list is made whenever a run rests.")
            return
        if listing is not self._listing:
            self._listing = listing
            self._fill(listing, choices)
            self.count.setText(_summary(frame, listing, choices))
        if choices.row is not None and listing.kind != "units":
            self.table.show_picked(listing.lines_of(choices.row).tolist())

    def _fill(self, listing: Listing, choices: Choices) -> None:
        def cell(line: int, column: int) -> Cell:
            field = listing.fields[column]
            value = field.at(listing.lines[line])
            return Cell(field.text(value), value if field.numeric else None)

        headers = [field.header for field in listing.fields]
        header, descending = choices.sort or (None, False)
        order = Qt.SortOrder.DescendingOrder if descending else Qt.SortOrder.AscendingOrder
        self.table.header.setSortIndicatorShown(True)  # so that the widths leave it room
        self.table.fill(headers, len(listing.lines), cell)
        self.table.header.setSortIndicator(
            headers.index(header) if header in headers else -1, order
        )


def _summary(frame: Frame, listing: Listing, choices: Choices) -> str:
    lines, total = len(listing.lines), len(listing.units)
    text = count(lines, {"units": "unit", "odd": "odd row"}.get(listing.kind, "row"))
    if choices.search.strip():
        text += " found"
    if listing.kind == "placed" and frame.placed:
        odd = int(np.count_nonzero(frame.placed.placed.odd[listing.lines]))
        fit = f"{odd:,} {'fits' if odd == 1 else 'fit'} nowhere" if odd else "None is odd"
        data = frame.placed.placed.data
        notes = shorten(" ".join([*data.notes, *data.left_out]), _NOTE_CHARACTERS)
        return f"{text} of {shorten(data.name, 30)}. {fit}. {notes}".strip()
    if listing.kind == "odd":
        return f"{text} among {total:,}: far from their units, in all or in one feature."
    if listing.sample is not None:
        text += " of a sample"
    measured = frame.measured
    if measured and measured.segmentation and (chosen := measured.chosen_clusters(choices)):
        names = ", ".join(measured.segmentation.names[each] for each in chosen)
        return f"{text} in {shorten(names)}."
    if choices.selected and listing.kind == "rows":
        return f"{text} in {count(len(choices.selected), 'selected unit')}."
    if choices.selected or choices.search:
        return f"{text} of {total:,}."
    return f"{text}. Select units or a cluster to list only theirs."
