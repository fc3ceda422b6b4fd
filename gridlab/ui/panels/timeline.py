"""The timeline: a slider over the whole run, its marks and its branches."""

import time

from PyQt6.QtCore import QLineF, QPointF, QRectF, Qt, pyqtSignal
from PyQt6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPolygonF
from PyQt6.QtWidgets import QHBoxLayout, QSizePolicy, QToolBar, QVBoxLayout, QWidget

from gridlab.ui.messages import plain_label, tooltip
from gridlab.ui.panels.controls import Choice, NumberBox
from gridlab.ui.theme import ink
from gridlab.ui.views.painting import pen
from gridlab.workbench.display.frame import Display, Progress
from gridlab.workbench.display.steps import LAY_OUT, Step

_MARGIN = 9
_READING_SECONDS = 3
_SNAP_FROM = 20  # in a run of this many epochs, the slider stops at whole ones
_MEANINGS = {
    "grew": "grown",
    "joined": "joined",
    "cut": "cut",
    "laid out": "laid out anew",
    "sigma raised": "σ raised",
    "edit": "edit",
    "snapshot": "snapshot",
}
# Marks that are shapes: their corners, and their height over the timeline.
_SHAPES: dict[str, tuple[list[tuple[float, float]], float]] = {
    "grew": ([(-1, -2), (1, -2), (1, 2), (-1, 2)], 5),
    "joined": ([(-1, -2), (1, -2), (1, 2), (-1, 2)], 10),
    "laid out": ([(-4.5, -4), (4.5, -4), (0, 4)], 8),
    "sigma raised": ([(0, -4.5), (5, 4.5), (-5, 4.5)], 8.5),
    "snapshot": ([(0, -5), (4.5, 0), (0, 5), (-4.5, 0)], -8),
}
_HEIGHTS = {"cut": 10, "edit": -8} | {kind: height for kind, (_, height) in _SHAPES.items()}


def _paint_mark(painter: QPainter, x: float, y: float, kind: str) -> None:
    colours = ink()
    if kind == "cut":
        painter.setPen(pen(colours.tear, 1.8))
        painter.drawLines([QLineF(x - 3, y - 3, x + 3, y + 3), QLineF(x - 3, y + 3, x + 3, y - 3)])
        return
    shades = {
        "grew": colours.good,
        "joined": colours.unit,
        "edit": colours.text,
        "snapshot": colours.chosen,
    }
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(shades.get(kind, colours.fold)))
    if kind in _SHAPES:
        painter.drawPolygon(QPolygonF([QPointF(x + dx, y + dy) for dx, dy in _SHAPES[kind][0]]))
    else:
        painter.drawEllipse(QPointF(x, y), 2.5, 2.5)


class Key(QWidget):
    """What the marks on the timeline mean, for those that it has."""

    def __init__(self) -> None:
        super().__init__()
        self.kinds: list[str] = []
        self.setFixedWidth(0)

    def show_kinds(self, kinds: set[str]) -> None:
        if (ordered := [kind for kind in _MEANINGS if kind in kinds]) != self.kinds:
            self.kinds = ordered
            self.setFixedWidth(sum(map(self._width, ordered)))
            self.update()

    def _width(self, kind: str) -> int:
        return self.fontMetrics().horizontalAdvance(_MEANINGS[kind]) + 24

    def paintEvent(self, _: QPaintEvent | None) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            area = QRectF(self.rect())
            for kind in self.kinds:
                painter.save()
                painter.translate(area.left() + 8, area.center().y())
                if kind in ("grew", "joined"):  # too small to tell the colour
                    painter.scale(2, 2)
                _paint_mark(painter, 0, 0, kind)
                painter.restore()
                painter.setPen(QColor(ink().faint))
                flags = Qt.AlignmentFlag.AlignVCenter
                painter.drawText(area.adjusted(16, 0, 0, 0), flags, _MEANINGS[kind])
                area.setLeft(area.left() + self._width(kind))


class StepLine(QWidget):
    """The latest step in words."""

    def __init__(self) -> None:
        super().__init__()
        self.title = self.text = ""
        self._held_until = 0.0
        self.setFixedHeight(self.fontMetrics().height() + 4)

    def show_step(self, step: Step) -> None:
        """In play, the reason for a layout stays long enough to be read."""
        if step.passing and step.title == LAY_OUT:
            self._held_until = time.monotonic() + _READING_SECONDS
        elif step.passing and time.monotonic() < self._held_until:
            return
        if (step.title, step.line) != (self.title, self.text):
            self.title, self.text = step.title, step.line
            self.setToolTip(tooltip(step.line))
            self.setAccessibleName(f"{step.title}: {step.line}")
            self.update()

    def paintEvent(self, _: QPaintEvent | None) -> None:
        area, flags, bold = self.rect(), Qt.AlignmentFlag.AlignVCenter, self.font()
        bold.setBold(True)
        with QPainter(self) as painter:
            painter.setFont(bold)
            painter.setPen(QColor(ink().unit))
            painter.drawText(area, flags, self.title)
            area.setLeft(painter.fontMetrics().horizontalAdvance(f"{self.title}  "))
            painter.setFont(self.font())
            painter.setPen(QColor(ink().text))
            text = self.fontMetrics().elidedText(
                self.text, Qt.TextElideMode.ElideRight, area.width()
            )
            painter.drawText(area, flags, text)


class Scrubber(QWidget):
    sought = pyqtSignal(float)

    def __init__(self) -> None:
        super().__init__()
        self.setFixedHeight(28)
        self.setMinimumWidth(120)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleName("Timeline")
        self.setToolTip(tooltip("The whole run. Drag to go back or forward."))
        self._progress: Progress | None = None
        self._epoch = 0.0
        self._held: tuple[float, float] | None = None  # the mouse's epoch, and the scale then

    def show_progress(self, progress: Progress, epoch: float) -> None:
        self._progress, self._epoch = progress, epoch
        self.update()

    def _epochs(self) -> float:
        if self._held:
            return self._held[1]
        return self._progress.epochs if self._progress else 1

    def x_of(self, epoch: float) -> float:
        return _MARGIN + (self.width() - 2 * _MARGIN) * min(epoch / self._epochs(), 1)

    def paintEvent(self, _: QPaintEvent | None) -> None:
        colours, y = ink(), self.height() / 2 + 1
        here = self.x_of(self._held[0] if self._held else self._epoch)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            reached = self.x_of(self._progress.reached if self._progress else 0)
            for end, colour in (
                (self.width() - _MARGIN, colours.blank),
                (reached, colours.data),
                (here, colours.unit),
            ):
                painter.setPen(pen(colour, 4))
                painter.drawLine(QLineF(_MARGIN, y, end, y))
            marks = self._progress.marks if self._progress else ()
            for x, kind in dict.fromkeys(
                (round(self.x_of(mark.progress)), mark.kind) for mark in marks
            ):
                _paint_mark(painter, x, y - _HEIGHTS[kind], kind)
            painter.setPen(pen(colours.unit, 3 if self.hasFocus() else 2))
            painter.setBrush(QColor(colours.paper))
            painter.drawEllipse(QPointF(here, y), 6, 6)

    def mouseMoveEvent(self, event: QMouseEvent | None) -> None:
        if event and self._progress:
            epochs = self._epochs()
            epoch = epochs * min(
                max((event.position().x() - _MARGIN) / (self.width() - 2 * _MARGIN), 0), 1
            )
            self._held = round(epoch) if epochs >= _SNAP_FROM else epoch, epochs
            self.sought.emit(self._held[0])
            self.update()

    mousePressEvent = mouseMoveEvent

    def mouseReleaseEvent(self, _: QMouseEvent | None) -> None:
        self._held = None
        self.update()

    def keyPressEvent(self, event: QKeyEvent | None) -> None:
        step = {Qt.Key.Key_Left.value: -1, Qt.Key.Key_Right.value: 1}.get(
            event.key() if event else 0
        )
        if step and self._progress:
            self.sought.emit(max(round(self._epoch) + step, 0))
        else:
            super().keyPressEvent(event)


class TimelineBar(QToolBar):
    sought = pyqtSignal(float)
    branch_picked = pyqtSignal(object)

    def __init__(self) -> None:
        super().__init__("Timeline")
        self.setObjectName("Timeline")
        self.setMovable(False)
        self.scrubber = Scrubber()
        self.scrubber.sought.connect(self.sought)
        self.epoch = NumberBox("The present epoch. Type another to go there.", whole=True)
        self.epoch.limit(0, float("inf"))
        self.epoch.setFixedWidth(self.fontMetrics().horizontalAdvance("0000000") + 28)
        self.epoch.entered.connect(self._enter)
        self.branch = Choice(
            "A change after going back starts a branch. The others are kept here.", 22
        )
        self.branch.picked.connect(self.branch_picked)
        self.branch.hide()
        self.line, self.key, rows = StepLine(), Key(), QWidget()
        row = QHBoxLayout()
        row.setSpacing(4)
        for widget in (plain_label("Epoch"), self.epoch, self.scrubber, self.key, self.branch):
            row.addWidget(widget)
        layout = QVBoxLayout(rows)
        layout.setContentsMargins(4, 0, 2, 0)
        layout.setSpacing(0)
        layout.addWidget(self.line)
        layout.addLayout(row)
        self.addWidget(rows)
        self._shown: object = None
        self._display: Display | None = None

    def _enter(self, text: str | None) -> None:
        self._shown = None
        if text and text.isdecimal() and len(text) < 12:
            self.sought.emit(int(text))
        elif self._display:
            self.show_display(self._display)

    def show_display(self, display: Display) -> None:
        self._display = display
        progress, state = display.progress, display.frame.state
        self.scrubber.show_progress(progress, state.progress)
        self.line.show_step(display.frame.step)
        self.key.show_kinds({mark.kind for mark in progress.marks})
        if self._shown != (shown := (state.moment.epoch, progress.branches, progress.branch)):
            self._shown = shown
            self.epoch.show_value(state.moment.epoch)
            self.branch.offer(dict(progress.branches), progress.branch)
            self.branch.setVisible(len(progress.branches) > 1)
