"""The results of a comparison of lattices: their Φ curves, and a table."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from PyQt6.QtCore import QPointF, Qt, pyqtSignal
from PyQt6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QTransform
from PyQt6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem
from pyqtgraph.graphicsItems.ScatterPlotItem import Symbols

from gridlab.lab.lattice_comparison import Candidate, Trial, by_candidate
from gridlab.measures.catalogue import MEASURES, Measure
from gridlab.ui.theme import CATEGORIES, ink
from gridlab.ui.views.painting import curve, pen, to_pixels
from gridlab.ui.views.plot import Plot

_SYMBOLS = ("o", "star", "t", "d", "s", "+", "x")
_CLICK_PIXELS = 5
_TRIAL = Qt.ItemDataRole.UserRole


def _colour(number: int) -> QColor:
    return QColor(CATEGORIES[number % len(CATEGORIES)])


def _stretched(k: np.ndarray) -> np.ndarray:
    """Where k is drawn. A chain's folds reach into the hundreds, and the others' to about 10."""
    return np.sign(k) * np.log2(1 + np.abs(k))


def _spread(measure: Measure[Any], trials: Sequence[Trial]) -> str:
    values = [trial.figures[measure.key] for trial in trials]
    mean, deviation = float(np.mean(values)), float(np.std(values))
    if not deviation > 0:
        return measure.text(mean)
    digits = int(np.clip(1 - np.floor(np.log10(deviation)), 0, 4))
    return f"{mean:.{digits}f} ± {deviation:.{digits}f}".replace("-", "−")


def _mark(painter: QPainter, points: np.ndarray, number: int) -> None:
    symbol = QTransform.fromScale(8, 8).map(Symbols[_SYMBOLS[number % len(_SYMBOLS)]])
    for x, y in points.tolist():
        painter.fillPath(symbol.translated(x, y), _colour(number))


def _distance(point: np.ndarray, line: np.ndarray) -> float:
    offsets, steps = point - line[:-1], np.diff(line, axis=0)
    along = np.clip((offsets * steps).sum(axis=1) / (steps * steps).sum(axis=1), 0, 1)
    return float(np.linalg.norm(offsets - along[:, None] * steps, axis=1).min(initial=np.inf))


class PhiCurves(Plot):
    """Every run's Φ, overlaid as in Villmann et al., Figs. 5 and 6."""

    clicked = pyqtSignal(object)  # a Trial

    def __init__(self) -> None:
        super().__init__()
        self.setToolTip("Φ(k) of every run: tears at k < 0, folds at k > 0. A click opens a run.")
        self.setLabel("left", "Φ(k)")
        self.setLabel("bottom", "k: tears to the left of 0, folds to the right")
        self.setMouseEnabled(False, False)
        steps = np.array([1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 5000])
        ks = np.concatenate([-steps, [0], steps])
        self.getAxis("bottom").fixed = {float(_stretched(k)): f"{k}".replace("-", "−") for k in ks}
        self.lines: dict[Trial, np.ndarray] = {}

    def show_trials(self, trials: Sequence[Trial]) -> None:
        curves = ((trial, *trial.phi.curve()) for trial in trials)
        self.lines = {trial: np.column_stack([_stretched(k), phi]) for trial, k, phi in curves}
        x, y = np.vstack([(-1, 0), (1, 0), *self.lines.values()]).T
        self.setRange(xRange=(x.min(), x.max()), yRange=(0, y.max() or 1), padding=0.04)
        self.redraw()

    def paint_content(self, painter: QPainter) -> None:
        corner, height = self.area().topLeft(), painter.fontMetrics().height() + 2
        for number, (candidate, trials) in enumerate(by_candidate(list(self.lines)).items()):
            for line in map(self.lines.__getitem__, trials):
                points = to_pixels(self.box, line)
                curve(painter, points, pen(_colour(number), 1))
                _mark(painter, points[np.abs(line[:, 0]) <= _stretched(np.array(10))], number)
            x, y = corner.x() + 20, corner.y() + (number + 1) * height
            _mark(painter, np.array([(x, y - height / 4)]), number)
            painter.setPen(QColor(ink().text))
            painter.drawText(QPointF(x + 12, y), str(candidate))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point = np.array([event.position().x(), event.position().y()])
        away = {run: _distance(point, to_pixels(self.box, at)) for run, at in self.lines.items()}
        if away and away[nearest := min(away, key=away.__getitem__)] <= _CLICK_PIXELS:
            self.clicked.emit(nearest)


class FiguresTable(QTreeWidget):
    """A row for each lattice with the mean ± deviation over seeds, and under it its runs."""

    opened = pyqtSignal(object)  # a Trial

    def __init__(self) -> None:
        super().__init__()
        self.setToolTip("Mean ± standard deviation over seeds. Click a seed to open its run.")
        self._measures = [
            each for key, each in MEASURES.items() if key not in ("rows", "units", "parts")
        ]
        self.setHeaderLabels(["Lattice", *(each.symbol for each in self._measures)])
        titles, header = self.headerItem(), self.header()
        assert titles and header
        for column, figure in enumerate(self._measures, 1):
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
        for column, measure in enumerate(self._measures, 1):
            row.setText(column, _spread(measure, groups[trial.candidate]))
        seed = f"Open seed {trial.experiment.training.seed}"
        run = QTreeWidgetItem(
            row, [seed, *(each.text(trial.figures[each.key]) for each in self._measures)]
        )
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
