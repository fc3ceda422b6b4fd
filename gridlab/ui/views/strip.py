"""Epochs side by side, the input space over the grid (Blackmore and Miikkulainen, Fig. 3)."""

import math
from collections.abc import Sequence
from functools import reduce

from PyQt6.QtCore import QRectF, QSizeF, Qt
from PyQt6.QtGui import QPainter, QPaintEvent
from PyQt6.QtWidgets import QWidget

from gridlab.data.readable import count
from gridlab.lab.grid_geometry import grid_geometry
from gridlab.ui.view_state import ViewState
from gridlab.ui.views.grid_view import GridView
from gridlab.ui.views.input_view import InputView
from gridlab.ui.views.legend import legend_lines, on_one_scale, paint_legend
from gridlab.workbench.display.choices import Choices
from gridlab.workbench.display.frame import Frame

MOST_EPOCHS = 12
_MOST_ACROSS = 6
_MOST_ZOOM = 2.5  # of a young grid, against the largest


class Strip(QWidget):
    """It is only ever drawn as a figure."""

    def __init__(self, choices: Choices) -> None:
        super().__init__()
        self.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        unmarked = {"selected": (), "border": None, "defect": None}
        self._state = ViewState(self, choices.model_copy(update=unmarked))
        self._views: list[tuple[InputView, GridView]] = []
        self._frames: list[Frame] = []

    def show_frames(self, frames: Sequence[Frame]) -> None:
        for pair in self._views:
            for view in pair:
                view.hide()
                view.deleteLater()
        self._frames = on_one_scale([frame.unmarked() for frame in frames])
        sizes = (QSizeF(*grid_geometry(each.map.lattice).rectangle[2:]) for each in frames)
        largest = reduce(QSizeF.expandedTo, sizes)
        self._views = [(InputView(self._state), GridView(self._state)) for _ in frames]
        for (space, grid), frame in zip(self._views, self._frames, strict=True):
            space.heading = f"Epoch {frame.state.moment.epoch:,}"
            grid.heading = count(len(frame.points), "unit")
            grid.least_size = largest / _MOST_ZOOM
            for view in (space, grid):
                view.setParent(self)
                view.in_strip = True
                view.show_frame(frame)
                view.show()

    def _shape(self) -> tuple[int, int]:
        """Rows and columns of epochs."""
        rows = math.ceil(len(self._views) / _MOST_ACROSS)
        return rows, math.ceil(len(self._views) / rows)

    def _legend_height(self) -> int:
        metrics = self.fontMetrics()
        lines = legend_lines(metrics, self.width(), self._frames[-1].colouring)
        return lines * metrics.height() + 4

    def _heights(self) -> list[float]:
        """What an input space and a grid would like."""
        return [view.height_for(view.width()) for view in self._views[-1]]

    def height_for(self, _: int) -> float:
        return self._shape()[0] * sum(self._heights()) + self._legend_height()

    def rearrange(self) -> None:
        (rows, columns), heights = self._shape(), self._heights()
        across, down = self.width() // columns, (self.height() - self._legend_height()) // rows
        upper = round(down * heights[0] / sum(heights))
        for number, (space, grid) in enumerate(self._views):
            x, y = number % columns * across, number // columns * down
            space.setGeometry(x, y, across, upper)
            grid.setGeometry(x, y + upper, across, down - upper)

    def paintEvent(self, _: QPaintEvent | None) -> None:
        if self._frames:
            area = QRectF(self.rect())
            area.setTop(area.bottom() - self._legend_height())
            with QPainter(self) as painter:
                paint_legend(painter, area, self._frames[-1].colouring)
