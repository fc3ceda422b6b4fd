"""A sweep's figures: a measure with its spread, the two errors against each other, and Φ."""

from collections.abc import Sequence

import numpy as np
from PyQt6.QtCore import QPointF, QRectF, Qt, pyqtSignal
from PyQt6.QtGui import QColor, QMouseEvent, QPainter, QTransform
from PyQt6.QtWidgets import QToolTip
from pyqtgraph.graphicsItems.ScatterPlotItem import Symbols

from gridlab.data.readable import true_minus
from gridlab.lab.sweep_results import (
    Sweep,
    Trial,
    by_label,
    group_of,
    mean_and_deviation,
    values_of,
)
from gridlab.lab.sweep_summary import compares_lattices
from gridlab.measures.catalogue import ALL_MEASURES
from gridlab.ui.messages import tooltip
from gridlab.ui.theme import CATEGORIES, ink
from gridlab.ui.views.painting import curve, lines, pen, to_pixels
from gridlab.ui.views.plot import Plot

CURVES = "curves"  # in place of a measure's key
_SYMBOLS = ("o", "s", "t", "d", "star", "+", "x")
_CLICK_PIXELS = 8
_JITTER = 0.25  # of the distance between two values: the width that their seeds spread over
_MARKED_K = 10
_MOST_IN_LEGEND = 10
_HEADROOM = 0.2  # of the values' range, for the legend


def colour(number: int) -> QColor:
    return QColor(CATEGORIES[number % len(CATEGORIES)])


def _mark(painter: QPainter, points: np.ndarray, number: int, size: int, alpha: float = 1) -> None:
    symbol = QTransform.fromScale(size, size).map(Symbols[_SYMBOLS[number % len(_SYMBOLS)]])
    shade = colour(number)
    shade.setAlphaF(alpha)
    for x, y in points[np.isfinite(points).all(axis=1)].tolist():
        painter.fillPath(symbol.translated(x, y), shade)


def _stretched(k: np.ndarray | int) -> np.ndarray:
    """Where k is drawn. A chain's folds reach into the hundreds, and the others' to about 10."""
    return np.sign(k) * np.log2(1 + np.abs(k))


def _distance(point: np.ndarray, line: np.ndarray) -> float:
    """To a line through some points, or to a single one."""
    steps = np.diff(line, axis=0, append=line[-1:])
    offsets = point - line
    along = (offsets * steps).sum(axis=1) / np.maximum((steps * steps).sum(axis=1), 1e-9)
    away = np.linalg.norm(offsets - along.clip(0, 1)[:, None] * steps, axis=1)
    return float(np.nan_to_num(away, nan=np.inf).min())


def _factor(key: str) -> int:
    return 100 if ALL_MEASURES[key].format.endswith("%") else 1


def _axis_title(key: str) -> str:
    title = ALL_MEASURES[key].title
    return title if _factor(key) == 1 else f"{title} (%)"


def _value_text(trial: Trial, name: str) -> str:
    return group_of(trial.experiment, name).shown(name)


def colour_numbers(sweep: Sweep) -> dict[str, int]:
    """Each variant's colour. Of two settings it goes by the second, as the lines on the left do."""
    by_second = len(sweep.names) == 2
    numbers: dict[str, int] = {}
    return {
        label: numbers.setdefault(
            _value_text(trials[0], sweep.names[1]) if by_second else label, len(numbers)
        )
        for label, trials in by_label(sweep.trials).items()
    }


class _RunsPlot(Plot):
    """Each run is a point or a line, which names it under the mouse and opens it on a click."""

    clicked = pyqtSignal(object)  # a Trial

    def __init__(self) -> None:
        super().__init__()
        self.setMouseEnabled(False, False)
        self.setMouseTracking(True)
        self.runs: list[tuple[Trial, np.ndarray]] = []

    def _fit(self, points: Sequence[np.ndarray], headroom: float = 0) -> None:
        known = np.vstack([np.empty((0, 2)), *points])
        known = known[np.isfinite(known).all(axis=1)]
        if not len(known):
            known = np.eye(2)
        low, high = known.min(axis=0), known.max(axis=0)
        size = np.where(high > low, high - low, np.where(high != 0, np.abs(high), 1))
        low, high = low - 0.07 * size, high + (0.07, 0.07 + headroom) * size
        self.setRange(xRange=(low[0], high[0]), yRange=(low[1], high[1]), padding=0)
        self.redraw()

    def _legend(self, painter: QPainter, labels: Sequence[str]) -> None:
        """Along the top, in as many lines as it takes."""
        area, metrics = self.area(), painter.fontMetrics()
        left = area.left() + 14
        x, y = left, area.top() + metrics.height()
        for number, label in enumerate(labels[:_MOST_IN_LEGEND]):
            width = metrics.horizontalAdvance(label) + 10
            if x + width > area.right() and x > left:
                x, y = left, y + metrics.height()
            _mark(painter, np.array([(x, y - metrics.height() / 4)]), number, 9)
            painter.setPen(QColor(ink().text))
            painter.drawText(QPointF(x + 10, y), label)
            x += width + 16

    def _run_at(self, event: QMouseEvent) -> Trial | None:
        point = np.array([event.position().x(), event.position().y()])
        away = [_distance(point, to_pixels(self.box, at)) for _, at in self.runs]
        if not away or min(away) > _CLICK_PIXELS:
            return None
        return self.runs[int(np.argmin(away))][0]

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if trial := self._run_at(event):
            self.clicked.emit(trial)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        trial = self._run_at(event)
        hand, arrow = Qt.CursorShape.PointingHandCursor, Qt.CursorShape.ArrowCursor
        self.viewport().setCursor(hand if trial else arrow)
        text = tooltip(f"{trial.label}, seed {trial.seed}\n{trial.verdict}") if trial else ""
        QToolTip.showText(event.globalPosition().toPoint(), text, self)


class MeasurePlot(_RunsPlot):
    """One measure along the first setting, with a line for each value of the second.

    Or every run's Φ, overlaid as in Villmann et al., Figs. 5 and 6.
    """

    def __init__(self) -> None:
        super().__init__()
        self._key = CURVES
        self._series: dict[str, np.ndarray] = {}  # values × (x, mean, deviation)
        self._numbers: list[int] = []  # for each run, its series
        self.show_sweep(None, "topographic_error")

    def show_sweep(self, sweep: Sweep | None, key: str) -> None:
        self._key, self.runs, self._series, self._numbers = key, [], {}, []
        self.setLabel("left", "Φ(k)" if key == CURVES else _axis_title(key))
        if sweep is None:
            self._fit([])
        elif key == CURVES:
            self._lay_out_curves(sweep)
        else:
            self._lay_out_measure(sweep, key)
        self.getAxis("bottom").update()

    def _lay_out_curves(self, sweep: Sweep) -> None:
        self.setLabel("bottom", "k: tears to the left of 0, folds to the right")
        steps = np.array([1, 3, 10, 30, 100, 300, 1000, 3000])
        ks = np.concatenate([-steps, [0], steps])
        self.getAxis("bottom").fixed = {float(_stretched(k)): true_minus(f"{k}") for k in ks}
        for number, (label, trials) in enumerate(by_label(sweep.trials).items()):
            self._series[label] = np.empty((0, 3))
            for trial in trials:
                k, phi = np.array(trial.curve).T
                self.runs.append((trial, np.column_stack([_stretched(k), phi])))
                self._numbers.append(number)
        self._fit([np.array([(-1, 0), (1, 0)]), *(line for _, line in self.runs)], _HEADROOM)

    def _lay_out_measure(self, sweep: Sweep, key: str) -> None:
        """The values stand evenly apart, in the order given, since not all are numbers."""
        lattices, factor = compares_lattices(sweep), _factor(key)
        across, second = sweep.names[0], None if lattices else next(iter(sweep.names[1:]), None)
        ticks: dict[str, int] = {}
        series: dict[str, list[tuple[float, float, float]]] = {}
        for label, trials in by_label(sweep.trials).items():
            tick = label.removeprefix("chain of ") if lattices else _value_text(trials[0], across)
            x = ticks.setdefault(tick, len(ticks))
            name = f"{sweep.title_of(second)} {_value_text(trials[0], second)}" if second else ""
            mean, deviation = mean_and_deviation(trials, key)
            series.setdefault(name, []).append((x, factor * mean, factor * deviation))
            offsets = _JITTER * ((np.arange(len(trials)) + 0.5) / len(trials) - 0.5)
            for trial, offset, value in zip(trials, offsets, values_of(trials, key), strict=True):
                self.runs.append((trial, np.array([(x + offset, factor * value)])))
                self._numbers.append(list(series).index(name))
        self._series = {name: np.array(points) for name, points in series.items()}
        self.setLabel("bottom", "Lattice" if lattices else sweep.title_of(across))
        stride = len(ticks) // 12 + 1
        self.getAxis("bottom").fixed = {x: tick for tick, x in list(ticks.items())[::stride]}
        x, mean, deviation = np.vstack(list(self._series.values())).T
        ends = [np.column_stack([x + side * 0.3, mean + side * deviation]) for side in (-1, 1)]
        self._fit([*ends, *(at for _, at in self.runs)], _HEADROOM if second else 0)

    def paint_content(self, painter: QPainter) -> None:
        for (_, at), number in zip(self.runs, self._numbers, strict=True):
            points = to_pixels(self.box, at)
            if self._key == CURVES:
                curve(painter, points, pen(colour(number), 1))
                _mark(painter, points[np.abs(at[:, 0]) <= _stretched(_MARKED_K)], number, 7)
            else:
                _mark(painter, points, number, 6, 0.5)
        for number, points in enumerate(self._series.values()):
            means = points[np.isfinite(points[:, 1])]
            reach = means[:, 2:] * (0, 1)
            bars = np.stack([means[:, :2] - reach, means[:, :2] + reach], axis=1)
            lines(painter, to_pixels(self.box, bars), pen(colour(number), 1.5))
            curve(painter, to_pixels(self.box, points[:, :2]), pen(colour(number), 1.5))
            _mark(painter, to_pixels(self.box, means[:, :2]), number, 10)
        self._legend(painter, list(filter(None, self._series)))


class TradeOffPlot(_RunsPlot):
    """The quantization error against the topographic error. The best trade-offs are ringed."""

    _KEYS = ("quantization_error", "topographic_error")

    def __init__(self) -> None:
        super().__init__()
        self.setLabel("bottom", _axis_title(self._KEYS[0]))
        self.setLabel("left", _axis_title(self._KEYS[1]))
        self.means: dict[str, np.ndarray] = {}
        self.best: list[str] = []
        self._short: dict[str, str] = {}
        self._numbers: dict[str, int] = {}
        self.show_sweep(None)

    def show_sweep(self, sweep: Sweep | None) -> None:
        self.runs, self.means, self.best = [], {}, sweep.best_trade_offs() if sweep else []
        self._numbers = colour_numbers(sweep) if sweep else {}
        factors = [_factor(key) for key in self._KEYS]
        for label, trials in by_label(sweep.trials if sweep else ()).items():
            points = np.column_stack([values_of(trials, key) for key in self._KEYS]) * factors
            self.runs += zip(trials, points[:, None], strict=True)
            means = [mean_and_deviation(trials, key)[0] for key in self._KEYS]
            self.means[label] = np.multiply(means, factors)[None]
            assert sweep
            values = ", ".join(_value_text(trials[0], name) for name in sweep.names)
            self._short[label] = label if compares_lattices(sweep) else values
        self._fit([at for _, at in self.runs], _HEADROOM / 2)

    def paint_content(self, painter: QPainter) -> None:
        numbers = self._numbers
        for trial, at in self.runs:
            _mark(painter, to_pixels(self.box, at), numbers[trial.label], 6, 0.5)
        places = {label: to_pixels(self.box, mean) for label, mean in self.means.items()}
        if self.best:
            front = np.vstack([places[label] for label in self.best])
            curve(painter, front, pen(ink().faint, 1.2, dashed=True))
        painter.setPen(pen(ink().text, 1.2))
        area, metrics = self.area(), painter.fontMetrics()
        for label, at in places.items():
            _mark(painter, at, numbers[label], 10)
            if label in self.best:
                painter.drawEllipse(QPointF(*at[0]), 9, 9)
        written: list[QRectF] = []
        for label in dict.fromkeys([*self.best, *places]):
            (x, y), text = places[label][0], self._short[label]
            width, height = metrics.horizontalAdvance(text) + 2, metrics.height()
            patch = QRectF(min(x + 9, area.right() - width), y - 7 - height, width, height)
            if np.isfinite(y) and not any(map(patch.intersects, written)):
                written.append(patch)
                painter.drawText(patch, Qt.AlignmentFlag.AlignCenter, text)
        if self.best:
            corner = Qt.AlignmentFlag.AlignTop | Qt.AlignmentFlag.AlignRight
            painter.drawText(area.adjusted(0, 2, -4, 0), corner, "ringed: the best trade-offs")
