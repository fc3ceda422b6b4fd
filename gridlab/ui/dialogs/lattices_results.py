"""The results of a comparison of lattices: their Φ curves, and a table."""

from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from PyQt6.QtCore import Qt, pyqtSignal
from PyQt6.QtGui import QColor, QKeyEvent
from PyQt6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem

from gridlab.lab.lattice_comparison import FIGURES, Candidate, Trial, by_candidate
from gridlab.ui.theme import CATEGORIES, style_plot

_SYMBOLS = ("o", "star", "t", "d", "s", "+", "x")
_TRIAL = Qt.ItemDataRole.UserRole


def _colour(number: int) -> QColor:
    return QColor(CATEGORIES[number % len(CATEGORIES)])


def _stretched(k: np.ndarray) -> np.ndarray:
    """Where k is drawn. A chain's folds reach into the hundreds, and the others' to about 10."""
    return np.sign(k) * np.log2(1 + np.abs(k))


def _number(value: float) -> str:
    return "undefined" if np.isnan(value) else f"{value:.3g}".replace("-", "−")


def _spread(values: Sequence[float]) -> str:
    mean, deviation = float(np.mean(values)), float(np.std(values))
    if not deviation > 0:
        return _number(mean)
    digits = int(np.clip(1 - np.floor(np.log10(deviation)), 0, 4))
    return f"{mean:.{digits}f} ± {deviation:.{digits}f}".replace("-", "−")


class PhiCurves(pg.PlotWidget):
    """Every run's Φ, overlaid as in Villmann et al., Figs. 5 and 6."""

    clicked = pyqtSignal(object)  # a Trial

    def __init__(self) -> None:
        super().__init__()
        self.setToolTip("Φ(k) of every run: tears at k < 0, folds at k > 0. A click opens a run.")
        self.addLegend(offset=(10, 5), verSpacing=-4)
        self.setLabel("left", "Φ(k)")
        self.setLabel("bottom", "k: tears to the left of 0, folds to the right")
        self.setMouseEnabled(False, False)
        self.hideButtons()
        steps = np.array([1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 5000])
        ks = np.concatenate([-steps, [0], steps])
        ticks = [(at, f"{k}".replace("-", "−")) for at, k in zip(_stretched(ks), ks, strict=True)]
        self.getAxis("bottom").setTicks([ticks])
        style_plot(self)

    def add(self, trial: Trial, number: int, first: bool) -> None:
        """Draw a run of the `number`-th lattice. Its `first` run stands for it in the legend."""
        k, phi = trial.phi.curve()
        curve = self.plot(
            _stretched(k),
            phi,
            pen=_colour(number),
            antialias=True,
            name=str(trial.candidate) if first else None,
            symbol=_SYMBOLS[number % len(_SYMBOLS)],
            symbolSize=np.where(np.abs(k) <= 10, 8, 0),
            symbolPen=None,
            symbolBrush=_colour(number),
        )
        curve.setCurveClickable(True, width=6)
        curve.sigClicked.connect(lambda *_: self.clicked.emit(trial))


class FiguresTable(QTreeWidget):
    """A row for each lattice with the mean ± deviation over seeds, and under it its runs."""

    opened = pyqtSignal(object)  # a Trial

    def __init__(self) -> None:
        super().__init__()
        self.setToolTip("Mean ± standard deviation over seeds. Click a seed to open its run.")
        self.setHeaderLabels(["Lattice", *FIGURES])
        titles, header = self.headerItem(), self.header()
        assert titles and header
        for column, figure in enumerate(FIGURES.values(), 1):
            titles.setToolTip(column, figure.help)
        header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        header.setMinimumSectionSize(100)
        self.setExpandsOnDoubleClick(False)
        self.itemClicked.connect(self._activate)

    def show_trials(self, trials: Sequence[Trial]) -> None:
        """Take in the last of `trials`."""
        trial, groups = trials[-1], by_candidate(trials)
        number = list(groups).index(trial.candidate)
        row = self.topLevelItem(number) or QTreeWidgetItem(self, [str(trial.candidate)])
        row.setData(0, Qt.ItemDataRole.DecorationRole, _colour(number))
        for column, name in enumerate(FIGURES, 1):
            row.setText(column, _spread([each.figures[name] for each in groups[trial.candidate]]))
        seed = f"Open seed {trial.experiment.training.seed}"
        run = QTreeWidgetItem(row, [seed, *map(_number, trial.figures.values())])
        run.setData(0, _TRIAL, trial)

    def mark(self, candidate: Candidate) -> None:
        (row,) = self.findItems(str(candidate), Qt.MatchFlag.MatchExactly)
        font = self.font()
        font.setBold(True)
        for column in range(self.columnCount()):
            row.setFont(column, font)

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
