"""The timeline: a slider over the whole run, its marks and its branches."""

from PyQt6.QtCore import QLineF, QPointF, QRectF, Qt, pyqtSignal
from PyQt6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPolygonF
from PyQt6.QtWidgets import QSizePolicy, QToolBar, QWidget

from gridlab.ui.messages import plain_label, tooltip
from gridlab.ui.panels.controls import Choice, NumberBox
from gridlab.ui.theme import ink
from gridlab.ui.views.painting import pen
from gridlab.workbench.display.frame import Display, Progress

_MARGIN = 9
_SNAP_FROM = 20  # in a run of this many epochs, the slider stops at whole ones


class Scrubber(QWidget):
    sought = pyqtSignal(float)

    def __init__(self) -> None:
        super().__init__()
        self.setFixedHeight(28)
        self.setMinimumWidth(120)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleName("Timeline")
        self.setToolTip(
            tooltip(
                "The whole run. Drag to go back or forward.\nAbove the line: growth (green), joins "
                "(blue), cuts (×) and rises of σ (▲).\nBelow it: edits (●) and snapshots (◆)."
            )
        )
        self._progress: Progress | None = None
        self._epoch = 0.0
        self._held: tuple[float, float] | None = (
            None  # the epoch under the mouse, and the scale then
        )

    def show_progress(self, progress: Progress, epoch: float) -> None:
        self._progress, self._epoch = progress, epoch
        self.update()

    def _epochs(self) -> float:
        return self._held[1] if self._held else self._progress.epochs if self._progress else 1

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
                self._paint_mark(painter, x, y, kind)
            painter.setPen(pen(colours.unit, 3 if self.hasFocus() else 2))
            painter.setBrush(QColor(colours.paper))
            painter.drawEllipse(QPointF(here, y), 6, 6)

    @staticmethod
    def _paint_mark(painter: QPainter, x: float, y: float, kind: str) -> None:
        colours = ink()
        if kind in ("grew", "joined"):
            top = y - (7 if kind == "grew" else 11)
            painter.fillRect(
                QRectF(x - 1, top, 2, 3.5), QColor(colours.good if kind == "grew" else colours.unit)
            )
        elif kind == "cut":
            painter.setPen(pen(colours.tear, 1.8))
            painter.drawLines(
                [QLineF(x - 3, y - 13, x + 3, y - 7), QLineF(x - 3, y - 7, x + 3, y - 13)]
            )
        else:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(
                QColor({"edit": colours.text, "snapshot": colours.chosen}.get(kind, colours.fold))
            )
            if kind == "edit":
                painter.drawEllipse(QPointF(x, y + 8), 2.5, 2.5)
                return
            corners = (
                [(0, 3), (4.5, 8), (0, 13), (-4.5, 8)]
                if kind == "snapshot"
                else [(0, -13), (5, -4), (-5, -4)]
            )
            painter.drawPolygon(QPolygonF([QPointF(x + dx, y + dy) for dx, dy in corners]))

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
        for widget in (plain_label(" Epoch "), self.epoch, self.scrubber):
            self.addWidget(widget)
        action = self.addWidget(self.branch)
        assert action
        self._branch_action = action
        action.setVisible(False)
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
        if self._shown != (shown := (state.moment.epoch, progress.branches, progress.branch)):
            self._shown = shown
            self.epoch.show_value(state.moment.epoch)
            self.branch.offer(dict(progress.branches), progress.branch)
            self._branch_action.setVisible(len(progress.branches) > 1)
