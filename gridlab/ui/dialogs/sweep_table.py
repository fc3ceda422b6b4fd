"""A sweep's table: a row for each variant with its spread over seeds, and under it its runs."""

from PyQt6.QtCore import Qt, pyqtSignal
from PyQt6.QtGui import QKeyEvent
from PyQt6.QtWidgets import QTreeWidget, QTreeWidgetItem

from gridlab.lab.sweep_results import Sweep, by_label
from gridlab.lab.sweep_summary import grades, spread
from gridlab.measures.catalogue import ALL_MEASURES
from gridlab.ui.dialogs.sweep_plots import colour, colour_numbers

_TRIAL = Qt.ItemDataRole.UserRole
_FIRST = ("quantization_error", "topographic_error", "phi0")


class SweepTable(QTreeWidget):
    opened = pyqtSignal(object)  # a Trial

    def __init__(self) -> None:
        super().__init__()
        self.setToolTip("Mean ± standard deviation over seeds. Click a seed to open its run.")
        self.setHeaderLabels([""])
        self.setExpandsOnDoubleClick(False)
        self.setUniformRowHeights(True)
        self.itemClicked.connect(self._activate)

    def show_sweep(self, sweep: Sweep | None) -> None:
        """Take in the runs that are not there yet. With None, start afresh."""
        if sweep is None:
            self.clear()
            return
        keys = dict.fromkeys([*_FIRST, *ALL_MEASURES])
        figures = sweep.trials[0].figures
        measures = [ALL_MEASURES[key] for key in keys if key in figures and key != "rows"]
        self.setColumnCount(len(measures) + 2)
        self.setHeaderLabels(["", "Grades", *(each.symbol for each in measures)])
        titles = self.headerItem()
        assert titles
        for column, each in enumerate(measures, 2):
            titles.setToolTip(column, each.help)
        colours = colour_numbers(sweep)
        for number, (label, trials) in enumerate(by_label(sweep.trials).items()):
            row = self.topLevelItem(number) or QTreeWidgetItem(self, [label])
            if row.childCount() == len(trials):
                continue
            row.setData(0, Qt.ItemDataRole.DecorationRole, colour(colours[label]))
            texts = [grades(trials), *(spread(each, trials) for each in measures)]
            for column, text in enumerate(texts, 1):
                row.setText(column, f"{text}  ")
            for trial in trials[row.childCount() :]:
                texts = [spread(each, [trial]) for each in measures]
                run = QTreeWidgetItem(row, [f"Open seed {trial.seed}", trial.grade.value, *texts])
                run.setData(0, _TRIAL, trial)
        for column in range(self.columnCount()):
            self.resizeColumnToContents(column)

    def mark(self, labels: list[str]) -> None:
        font = self.font()
        font.setBold(True)
        for label in labels:
            for row in self.findItems(label, Qt.MatchFlag.MatchExactly):
                row.setFont(0, font)
        self.resizeColumnToContents(0)

    def keyPressEvent(self, event: QKeyEvent | None) -> None:
        keys = (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if event and event.key() in keys and (item := self.currentItem()):
            self._activate(item)
        else:
            super().keyPressEvent(event)

    def _activate(self, item: QTreeWidgetItem) -> None:
        if trial := item.data(0, _TRIAL):
            self.opened.emit(trial)
        else:
            item.setExpanded(not item.isExpanded())
