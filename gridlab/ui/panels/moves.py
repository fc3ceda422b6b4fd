"""Two runs' segments against each other, and the rows that moved between them."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PyQt6.QtCore import QModelIndex
from PyQt6.QtGui import QColor
from PyQt6.QtWidgets import QHBoxLayout, QWidget

from gridlab.data.readable import percent
from gridlab.lab.colour_scale import deviation_tint
from gridlab.lab.colours import category_colours
from gridlab.lab.exports.table_file import TABLE_SUFFIXES, write_table
from gridlab.lab.exports.tables import moves_table
from gridlab.lab.files import check_writable
from gridlab.lab.moves import Moves, same_rows
from gridlab.ui.background import Background
from gridlab.ui.files import choose_to_save
from gridlab.ui.messages import plain_label, warn
from gridlab.ui.panels.controls import Button
from gridlab.ui.panels.pages import with_foot
from gridlab.ui.panels.tables import Cell, TableView
from gridlab.ui.views.painting import packed
from gridlab.workbench.display.frame import Frame
from gridlab.workbench.display.measured import Measured


def _moves(first: Measured, second: Measured) -> Iterator[Moves | None]:
    assert first.segmentation and second.segmentation
    counts = first.segmentation.count, second.segmentation.count
    comparable = same_rows(first.data, second.data)
    yield Moves.of(first.row_clusters, second.row_clusters, counts) if comparable else None


class MovesView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._pair: list[Measured] = []
        self._names: list[tuple[str, ...]] = []
        self._moves: Moves | None = None
        self._columns: list[int] = []  # the second run's segments, each under its partner
        self._listed = np.zeros(0, int)
        self.working, self.writing = Background(self), Background(self)
        self.working.produced.connect(self._show_moves)
        for task in (self.working, self.writing):
            task.finished.connect(self._warn)
        self.table, self.rows, self.summary = TableView(), TableView(), plain_label(wrap=True)
        self.table.setSelectionBehavior(self.table.SelectionBehavior.SelectItems)
        self.table.header.setStretchLastSection(False)
        self.table.clicked.connect(self._pick)
        self.export = Button("Export…", "Save the listed rows as CSV or Parquet.", self._export)
        body = QWidget()
        tables = QHBoxLayout(body)
        tables.setContentsMargins(0, 0, 0, 0)
        tables.setSpacing(6)
        tables.addWidget(self.table, 2)
        tables.addWidget(self.rows, 1)
        with_foot(self, body, self.summary, self.export)

    def show_frames(self, first: Frame, second: Frame) -> None:
        pair = [each.measured for each in (first, second) if each.cluster_report and each.measured]
        if pair and pair == self._pair:
            return
        self._pair = pair
        self._names = [each.segmentation.names for each in pair if each.segmentation]
        self.working.cancel()
        self._clear("The clusters are compared once both maps are trained and at rest.")
        if len(pair) == 2:
            self.working.start(lambda: _moves(*pair))

    def _warn(self, problem: str) -> None:
        if problem:
            warn(self, problem)

    def _clear(self, why: str) -> None:
        self._moves = None
        for table in (self.table, self.rows):
            table.fill([], 0, lambda row, column: "")
        self.export.setEnabled(False)
        self.summary.setText(why)

    def _show_moves(self, moves: Moves | None) -> None:
        if moves is None:
            self._clear("The two maps were trained on different rows.")
            return
        self._moves, (before, after) = moves, self._names
        paired = [moves.partners[number] for number in sorted(moves.partners)]
        self._columns = columns = list(dict.fromkeys([*paired, *range(len(after))]))

        def cell(line: int, column: int) -> Cell:
            if column == 0:
                return Cell(before[line])
            number = columns[column - 1]
            rows, stayed = moves.table[line, number], moves.partners.get(line) == number
            share = rows / max(moves.table[line].sum(), 1)
            tint = QColor(*deviation_tint(-share if stayed else 2 * share**0.5))
            tip = f"{percent(share)} of {before[line]} went to {after[number]}"
            return Cell(f"{rows:,}" if rows else "", rows, tint, tip)

        colours = packed(category_colours(max(len(before), len(after)))).tolist()
        swatches = {column: colours[number] for column, number in enumerate(columns, 1)}
        headers = ["From ↓ to →", *(after[number] for number in columns)]
        self.table.fill(headers, len(before), cell, colours[: len(before)], swatches)
        moved, total = len(moves.moved), int(moves.table.sum())
        self.summary.setText(
            f"{moved:,} of {total:,} rows moved ({percent(moved / max(total, 1))}), adjusted Rand "
            f"index {moves.adjusted_rand:z.2f}. Click a count to list its rows."
        )
        self._list(moves.moved)

    def _pick(self, index: QModelIndex) -> None:
        if moves := self._moves:
            counted = index.column() > 0
            self._list(
                moves.between(index.row(), self._columns[index.column() - 1])
                if counted
                else moves.moved
            )

    def _list(self, rows: np.ndarray) -> None:
        moves, data, (before, after) = self._moves, self._pair[0].data, self._names
        assert moves
        self._listed, numbers, labels = rows, data.row_numbers, list(data.labels.values())

        def cell(line: int, column: int) -> object:
            row = rows[line]
            own = numbers[row], before[moves.before[row]], after[moves.after[row]]
            return own[column] if column < len(own) else labels[column - len(own)][row]

        self.rows.fill(["Row", "From", "To", *data.labels], len(rows), cell)
        self.export.setEnabled(len(rows) > 0)

    def _export(self, _: bool) -> None:
        moves, rows, names, pair = self._moves, self._listed, self._names, self._pair
        assert moves

        def write(path: Path) -> Iterator[Path]:
            sources = filter(None, (each.data.source for each in pair))
            check_writable(path, [each for source in sources for each in source.paths])
            write_table(moves_table(pair[0].data, moves, names, rows), path)
            yield path

        name = f"{pair[0].data.name}-moved"
        choose_to_save(
            self,
            "Export",
            name,
            TABLE_SUFFIXES,
            lambda path: self.writing.start(lambda: write(path)),
        )
