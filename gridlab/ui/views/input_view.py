"""The input space: the data, and the map lying in them."""

from collections.abc import Hashable
from typing import Literal

import numpy as np
from PyQt6.QtCore import QEvent, QPointF, QRectF, Qt, pyqtSignal
from PyQt6.QtGui import QImage, QMouseEvent, QPainter

from gridlab.lab.edits import Drag, Stroke
from gridlab.maps.lattice import Grid
from gridlab.ui.theme import ink
from gridlab.ui.view_state import ViewState
from gridlab.ui.views import evidence, overlays, row_marks
from gridlab.ui.views.painting import (
    cloud,
    code,
    dots,
    haloed,
    lines,
    packed,
    pen,
    rings,
    unit_colours,
)
from gridlab.ui.views.pointing import PointableView
from gridlab.workbench.display.frame import Frame
from gridlab.workbench.display.projection import axis_options

Tool = Literal["select", "drag", "paint", "erase"]

_MOST_STRETCH = 15  # axes whose spans differ more than this do not keep their true proportion
_MOST_DABS = 2000
_CROSS = 5 * np.array([[(-1, -1), (1, 1)], [(-1, 1), (1, -1)]])


class InputView(PointableView):
    edited = pyqtSignal(object)
    turn_choice = "input_turn"

    def __init__(self, state: ViewState) -> None:
        super().__init__(state)
        self.tool: Tool = "select"
        self.brush = 22.0  # radius in pixels
        self._clouds: dict[str, tuple[Hashable, QImage]] = {}
        self._dragged: tuple[int, np.ndarray] | None = None
        self._dabs: list[QPointF] = []
        self._pointer: QPointF | None = None
        self._beyond = np.empty((0, 2))  # where new units have landed
        self.setAccessibleName("Input space")
        for side in ("left", "bottom"):
            self.hideAxis(side)

    def show_frame(self, frame: Frame) -> None:
        old = self.frame
        if old and (frame.run is not old.run or len(frame.points) < len(old.points)):
            self._dragged = None
        super().show_frame(frame)
        repainted = old and frame.run is old.run and frame.projection.axes == old.projection.axes
        if old is None or (frame.projection is not old.projection and not repainted):
            self._beyond = np.empty((0, 2))
            self._set_axes(frame)
        self._keep_in_sight(frame)

    def _keep_in_sight(self, frame: Frame) -> None:
        """Eq. 3 can put a new unit outside the data. In play the view only widens."""
        if self.solid() or not self.shows_units():
            return
        before = self.extent()
        if frame.step.passing:
            self._beyond = np.vstack([self._beyond, frame.points[list(frame.events.grown)]])
        else:
            self._beyond = frame.points if isinstance(frame.map.lattice, Grid) else np.empty((0, 2))
        if len(self._beyond):
            self._beyond = np.array([self._beyond.min(axis=0), self._beyond.max(axis=0)])
        if self.extent() != before:
            self._refit()

    def _set_axes(self, frame: Frame) -> None:
        projection = frame.projection
        for axis, side in enumerate(("bottom", "left")):
            self.showAxis(side, not self.solid() and not self.in_strip)
            self.getAxis(side).setLabel(overlays.markup(projection.titles[axis], 40))
            self.getAxis(side).fixed = projection.ticks[axis]
        spans = np.diff(projection.bounds, axis=0)[0] / projection.units
        if self.solid():
            self.box.setAspectLocked(True, 1)
        else:
            true_shape = (
                1 / _MOST_STRETCH < spans[0] / spans[1] < _MOST_STRETCH and projection.comparable
            )
            self.box.setAspectLocked(bool(true_shape), projection.units[1] / projection.units[0])
        self.fit()

    def solid(self) -> bool:
        return self.frame is not None and len(self.frame.projection.axes) == 3

    def shows_units(self) -> bool:
        return self.frame is not None and not self.frame.projection.labels

    def _placed(self, points: np.ndarray) -> np.ndarray:
        """Projected points in the view's coordinates."""
        assert self.frame
        projection = self.frame.projection
        if not self.solid():
            return points
        return self.seen((points - projection.bounds.mean(axis=0)) / projection.units)

    def _half_box(self) -> np.ndarray:
        assert self.frame
        return np.diff(self.frame.projection.bounds, axis=0)[0] / self.frame.projection.units / 2

    def unit_points(self) -> np.ndarray:
        assert self.frame
        points = self._placed(self.frame.points)
        if self._dragged:
            points = points.copy()
            points[self._dragged[0]] = self._dragged[1]
        return points

    def extent(self) -> QRectF:
        assert self.frame
        if self.solid():
            radius = float(np.linalg.norm(self._half_box()))
            return QRectF(-radius, -radius, 2 * radius, 2 * radius)
        units = self.frame.points if self.fine and self.shows_units() else self._beyond
        ends = np.vstack([self.frame.projection.bounds, units])
        return QRectF(QPointF(*ends.min(axis=0)), QPointF(*ends.max(axis=0)))

    def unit_radius(self) -> float:
        assert self.frame
        side = min(self.area().width(), self.area().height())
        return float(np.clip(side / 9 / np.sqrt(len(self.frame.points)), 1.4, 5))

    # Painting

    def paint_map(self, painter: QPainter, frame: Frame, units: np.ndarray) -> None:
        if self.solid():
            self.paint_cube(painter, self._half_box())
        stepping = frame.sample or evidence.has_chart(frame.step)
        pale = frame.fields is not None or stepping or self.in_strip
        painter.setOpacity(0.45 if pale else self.faded())
        self._paint_rows(painter, frame)
        if self.solid():
            names = axis_options(frame.data)
            self.name_axes(painter, self._half_box(), [names[key] for key in frame.projection.axes])
        if not self.shows_units():
            return
        if frame.fields is not None and not self.solid():
            lines(painter, self.to_pixels(frame.fields), pen(ink().tear, 1), bool(self.fine))
        evidence.paint_errors(painter, frame.step, units, self.unit_radius(), 9)
        evidence.paint_births(painter, frame.step, units)
        self.paint_units(
            painter, units, unit_colours(frame.colouring) if frame.colouring.known else None
        )
        lines(painter, units[frame.seam], pen(ink().tear, 2.4))
        if sample := frame.sample:
            before, point = (
                self.to_pixels(self._placed(sample.before)),
                self.to_pixels(self._placed(sample.point[None])),
            )
            moved = np.hypot(*(units - before).T) > 0.3
            dots(painter, before[moved], pen(ink().fold, 4))
            lines(painter, np.stack([before[moved], units[moved]], axis=1), pen(ink().fold, 2))
            if np.isfinite(point).all():
                lines(
                    painter,
                    np.stack([units[[sample.winner]], point], axis=1),
                    pen(ink().text, 1.2, dashed=True),
                )
                for stroke in haloed(pen(ink().text, 2.6)):
                    lines(painter, point + _CROSS, stroke)
        if self._brushing():
            dabs = np.array([(dab.x(), dab.y()) for dab in self._dabs]).reshape(-1, 2)
            shade = ink().paper if self.tool == "erase" else ink().data
            dots(painter, dabs, pen(shade, 2 * self.brush, 0.5), fine=True)
            if self._pointer and not self.fine:
                rings(
                    painter,
                    np.array([(self._pointer.x(), self._pointer.y())]),
                    self.brush,
                    pen(ink().text, 1),
                )

    def paint_over(self, painter: QPainter, frame: Frame, units: np.ndarray) -> None:
        row_marks.paint_rows(painter, frame, self.state.choices, self.pixels_of, self.area())

    def pixels_of(self, points: np.ndarray) -> np.ndarray:
        return self.to_pixels(self._placed(points))

    def paint_margins(self, painter: QPainter, frame: Frame, notes: list[overlays.Note]) -> None:
        if frame.sample:
            notes = [("✕ sample", ink().text), ("how the units moved", ink().fold)]
        elif frame.step.births:
            notes = [("new units, dotted to the units that gave their weights", ink().good)]
        super().paint_margins(painter, frame, notes + row_marks.placed_notes(frame, "+"))

    def _paint_rows(self, painter: QPainter, frame: Frame) -> None:
        colouring, measured, points = frame.colouring, frame.measured, frame.marked_points
        alpha = float(np.clip(1.5 - 0.27 * np.log10(len(frame.projection.points)), 0.25, 0.9))
        choices, colours = self.state.choices, None
        if colouring.of_rows is not None and colouring.palette is not None and points is not None:
            colours = np.append(packed(colouring.palette), code(ink().data))[colouring.of_rows]
            if choices.selected:
                painter.setOpacity(0.2)
            self._paint_cloud(painter, "rows", colouring, points, colours, alpha)
        else:
            self._paint_cloud(
                painter, "rows", frame.projection, frame.projection.points, code(ink().data), alpha
            )
        painter.setOpacity(1)
        if measured and points is not None and (marked := self.state.marked(len(frame.points))):
            won = np.isin(measured.marked_units(choices), marked, kind="table")
            # Among coloured rows a mark's colour would pass for a category's, so the rest fade.
            shades = (
                colours[won] if colours is not None and choices.selected else code(ink().chosen)
            )
            source = measured, colouring, marked, choices.selected, choices.clusters
            self._paint_cloud(painter, "marked", source, points[won], shades, 1)

    def _paint_cloud(
        self,
        painter: QPainter,
        name: str,
        source: Hashable,
        points: np.ndarray,
        colours: np.ndarray,
        alpha: float,
    ) -> None:
        """Rows are drawn once into an image, which serves until they or the view change."""
        assert self.frame
        area, ratio = self.area(), self.fine or self.devicePixelRatioF()
        view = area.getRect(), self.box.viewRect().getRect(), self.state.choices.input_turn
        key = source, self.frame.projection, view, ratio, ink()
        if name not in self._clouds or self._clouds[name][0] != key:
            self._clouds[name] = (
                key,
                cloud(self.to_pixels(self._placed(points)), colours, area, ratio, alpha),
            )
        painter.drawImage(area.topLeft(), self._clouds[name][1])

    # The tools

    def set_tool(self, tool: Tool) -> None:
        self.tool, self._dabs, self._dragged = tool, [], None
        shapes = {"select": Qt.CursorShape.ArrowCursor, "drag": Qt.CursorShape.OpenHandCursor}
        self.viewport().setCursor(shapes.get(tool, Qt.CursorShape.CrossCursor))

    def _brushing(self) -> bool:
        return (
            self.tool in ("paint", "erase")
            and self.frame is not None
            and self.frame.projection.whole
        )

    def click(self, position: QPointF, add: bool) -> None:
        """A click on a row's dot finds that row, unless a unit covers it."""
        assert self.frame
        unit = self.unit_at(position)
        covered = (
            unit is not None
            and _length(self.position_of(unit) - position) <= self.unit_radius() + 1
        )
        if (
            add
            or covered
            or not row_marks.point_out(self.frame, self.state, position, self.pixels_of)
        ):
            super().click(position, add)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        position, left = event.position(), event.button() == Qt.MouseButton.LeftButton
        unit = self.unit_at(position)
        if left and self.tool == "drag" and unit is not None and not self.solid():
            self._dragged = unit, self.unit_points()[unit]
        elif left and self._brushing() and self.area().contains(position):
            self._dabs = [position]
            self.redraw()
        else:
            super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._pointer = position = event.position()
        if self._dragged:
            self._dragged = self._dragged[0], self.from_pixels(position)
        elif self._dabs:
            while (
                len(self._dabs) < _MOST_DABS
                and (way := _length(position - self._dabs[-1])) > self.brush / 2
            ):
                self._dabs.append(
                    self._dabs[-1] + (position - self._dabs[-1]) * (self.brush / 2 / way)
                )
        elif not self._brushing():
            super().mouseMoveEvent(event)
            return
        self.redraw()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        frame, dragged, dabs, self._dragged, self._dabs = (
            self.frame,
            self._dragged,
            self._dabs,
            None,
            [],
        )
        if frame and dragged:
            unit, point = dragged
            if (shift := point - frame.points[unit]).any():
                self.edited.emit(
                    Drag(
                        unit=unit,
                        to=frame.projection.moved(frame.map, unit, shift).tolist(),
                    )
                )
        elif frame and dabs and self._brushing():
            features = frame.projection.matrix.argmax(axis=1)  # the axis that shows each feature
            radii = np.abs(
                self.from_pixels(QPointF(self.brush, self.brush)) - self.from_pixels(QPointF())
            )
            places = [self.from_pixels(dab)[features].tolist() for dab in dabs]
            self.edited.emit(
                Stroke(dabs=places, radii=radii[features].tolist(), erase=self.tool == "erase")
            )
        else:
            super().mouseReleaseEvent(event)
        self.redraw()

    def leaveEvent(self, event: QEvent) -> None:
        self._pointer = None
        self.redraw()
        super().leaveEvent(event)


def _length(offset: QPointF) -> float:
    return float(np.hypot(offset.x(), offset.y()))
