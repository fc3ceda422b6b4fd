"""The selected units' weights and rows."""

from collections.abc import Callable
from typing import Any

import numpy as np
from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QStackedWidget

from gridlab.measures.verdict import count
from gridlab.ui.messages import plain_label
from gridlab.ui.panels.controls import Button, Choice
from gridlab.ui.panels.pane import Pane
from gridlab.ui.panels.tables import TableView
from gridlab.ui.view_state import ViewState
from gridlab.workbench.display.frame import Display, Frame

_KINDS = {"rows": "Rows", "units": "Weights"}


class InspectorPane(Pane):
    one_run = True

    def __init__(self, state: ViewState, export: Callable[[str, tuple[int, ...]], None]) -> None:
        super().__init__("Inspector")
        self._state, self._kind = state, "rows"
        self._units: tuple[int, ...] = ()
        self.table, self.count = TableView(), plain_label()
        hint = plain_label(
            "Click a unit in any view to list its weights and rows. Ctrl adds to the selection, "
            "and Shift draws a box.",
            wrap=True,
        )
        hint.setAlignment(Qt.AlignmentFlag.AlignCenter)
        hint.setForegroundRole(self.palette().ColorRole.PlaceholderText)
        self._pages = QStackedWidget()
        self._pages.addWidget(hint)
        self._pages.addWidget(self.table)
        self.setWidget(self._pages)
        self.kind = Choice("List the rows that the selected units win, or their weights w.")
        self.kind.offer(_KINDS, self._kind)
        self.kind.picked.connect(self._pick)
        self.export = Button(
            "Export…",
            "Save what is listed as CSV or Parquet.",
            lambda _: export(self._kind, self._units),
        )
        self.export.setEnabled(False)
        self.add_controls([self.count, self.kind, self.export])
        self.table.clicked.connect(
            lambda index: state.point_at(int(self.table.text(index.row(), 0)))
        )

    def _pick(self, kind: str) -> None:
        self._kind = kind
        self.renew()

    def refresh(self, display: Display) -> None:
        frame = display.frame
        self._units = units = tuple(
            unit for unit in display.choices.selected if unit < len(frame.points)
        )
        if not self.changed(
            units, self._kind, frame.measured, frame.data, None if display.playing else frame.map
        ):
            return
        self._pages.setCurrentIndex(bool(units))
        self.export.setEnabled(bool(units))
        rows = frame.selected_rows
        sample = " of a sample" if frame.measured and not frame.measured.settled else ""
        self.count.setText(
            f"{count(len(units), 'unit')}, {count(len(rows), 'row')}{sample}" if units else ""
        )
        if units:
            self._list_rows(frame) if self._kind == "rows" else self._list_weights(frame, units)

    def _list_rows(self, frame: Frame) -> None:
        data, rows = frame.data, frame.selected_rows
        columns = [*data.labels.values(), *data.values.T]

        def cell(line: int, column: int) -> Any:
            row, unit = rows[line]
            return (unit, row + 1)[column] if column < 2 else columns[column - 2][row]

        self.table.fill(["Unit", "Row", *data.labels, *data.features], len(rows), cell)

    def _list_weights(self, frame: Frame, units: tuple[int, ...]) -> None:
        def cell(line: int, column: int) -> Any:
            unit = units[line]
            if column < 2:
                return (
                    unit,
                    ", ".join(f"{value:g}" for value in np.round(frame.map.positions[unit], 2)),
                )[column]
            return frame.map.weights[unit, column - 2]

        self.table.fill(["Unit", "Position", *frame.data.features], len(units), cell)
