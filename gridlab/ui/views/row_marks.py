"""Single rows on the map: those of a placed file, and the one that is pointed out."""

from collections.abc import Callable

import numpy as np
from PyQt6.QtCore import QPointF, QRectF, Qt
from PyQt6.QtGui import QPainter

from gridlab.data.names import shorten
from gridlab.ui.theme import ink
from gridlab.ui.view_state import ViewState
from gridlab.ui.views.overlays import Note
from gridlab.ui.views.painting import dots, haloed, lines, pen, rings
from gridlab.workbench.display.choices import Choices
from gridlab.workbench.display.frame import Frame

ToPixels = Callable[[np.ndarray], np.ndarray]  # from projected points

_PLUS = np.array([[(-3, 0), (3, 0)], [(0, -3), (0, 3)]])
_PLUSES_UP_TO = 1500
_REACH_PIXELS = 5


def _known(points: np.ndarray) -> np.ndarray:
    return points[np.isfinite(points).all(axis=1)]


def paint_rows(
    painter: QPainter, frame: Frame, choices: Choices, to_pixels: ToPixels, area: QRectF
) -> None:
    if placed := frame.placed:
        points = to_pixels(placed.points)
        if len(points) <= _PLUSES_UP_TO:
            pluses = (_known(points)[:, None, None] + _PLUS).reshape(-1, 2, 2)
            lines(painter, pluses, pen(ink().text, 1.2))
        else:
            dots(painter, _known(points), pen(ink().text, 1))
        odd = _known(points[placed.placed.odd[placed.drawn]])
        # One that lies out of sight is marked at the edge.
        left, top, right, bottom = np.array(area.adjusted(7, 7, -7, -7).getCoords())
        rings(painter, np.clip(odd, (left, top), (right, bottom)), 6, pen(ink().fold, 1.8))
    if (point := _pointed_out(frame, choices)) is not None:
        for stroke in haloed(pen(ink().text, 2)):
            rings(painter, _known(to_pixels(point)), 8, stroke)


def _pointed_out(frame: Frame, choices: Choices) -> np.ndarray | None:
    placed = frame.placed if choices.listed == "placed" else None
    projection = placed.projection if placed else frame.projection
    if choices.row is None or choices.row >= len(projection.data.values):
        return None
    return projection.of_rows(np.array([choices.row]))


def paint_placed_units(painter: QPainter, frame: Frame, units: np.ndarray, radius: float) -> None:
    """A disc in each unit, with an area in proportion to the placed rows that it wins."""
    if not frame.placed or len(hits := frame.placed.hits) != len(units) or not hits.any():
        return
    placed = frame.placed.placed
    painter.setPen(pen(ink().paper, 0.8))
    painter.setBrush(pen(ink().text, 0).color())
    sizes = np.maximum(0.62 * radius * np.sqrt(hits / hits.max()), 1.5)
    for (x, y), size in zip(units[hits > 0].tolist(), sizes[hits > 0].tolist(), strict=True):
        painter.drawEllipse(QPointF(x, y), size, size)
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for stroke in haloed(pen(ink().fold, 1.8)):
        rings(painter, units[np.unique(placed.winners[placed.odd])], 0.8 * radius, stroke)


def placed_notes(frame: Frame, sign: str) -> list[Note]:
    if not frame.placed:
        return []
    placed = frame.placed.placed
    notes = [(f"{sign} {shorten(placed.data.name, 24)}", ink().text)]
    return [*notes, ("○ fits nowhere", ink().fold)] if placed.odd.any() else notes


def point_out(frame: Frame, state: ViewState, position: QPointF, to_pixels: ToPixels) -> bool:
    """Choose the row whose mark is at `position`, if there is one. A placed row lies on top."""

    def nearest(points: np.ndarray) -> int | None:
        away = np.hypot(*(to_pixels(points) - (position.x(), position.y())).T)
        away = np.nan_to_num(away, nan=np.inf)
        return int(away.argmin()) if away.min() <= _REACH_PIXELS else None

    placed, measured, points = frame.placed, frame.measured, frame.marked_points
    if placed and (index := nearest(placed.points)) is not None:
        state.choose(row=int(placed.drawn[index]), listed="placed", search="")
    elif measured and points is not None and (index := nearest(points)) is not None:
        row, unit = int(measured.rows[index]), int(measured.winners[index])
        state.choose(row=row, listed="rows", search="", selected=(unit,), clusters=())
    else:
        return False
    state.row_clicked.emit()
    return True
