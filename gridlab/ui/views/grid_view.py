"""The grid: units at their lattice positions, coloured by a chosen quantity."""

import numpy as np
from PyQt6.QtCore import QPointF, QRectF, QSizeF
from PyQt6.QtGui import QColor, QPainter

from gridlab.lab.grid_geometry import GridGeometry, grid_geometry
from gridlab.maps.lattice import Grid
from gridlab.ui.theme import ink
from gridlab.ui.view_state import ViewState
from gridlab.ui.views import evidence, glyphs, overlays, row_marks
from gridlab.ui.views.glide import Glide
from gridlab.ui.views.grid_painting import SHAPED_UP_TO, GridPainting
from gridlab.ui.views.painting import (
    between,
    blended,
    haloed,
    lines,
    pen,
    unit_colours,
)
from gridlab.ui.views.pointing import PointableView
from gridlab.workbench.display.frame import Frame
from gridlab.workbench.display.glyphs import Glyphs

_LEAST_SIZE = QSizeF(7, 6)  # cells, so that a young grid has room to grow
_WIDEST_GAP = 4.5  # cells between two parts that count as side by side
_LEAST_WRITTEN_CELL = 11  # pixels


class GridView(PointableView):
    turn_choice = "grid_turn"
    legend_on_screen = 2

    def __init__(self, state: ViewState) -> None:
        super().__init__(state)
        for side in ("left", "bottom"):
            self.hideAxis(side)
        self.setAccessibleName("Grid")
        self.least_size = QSizeF()  # in cells, so that a strip's young grids look small
        self.glide = Glide(self)
        self.glide.valueChanged.connect(self._follow_glide)
        self.box.setAspectLocked(True)
        self.box.invertY(True)
        self._was_solid = False
        state.chosen.connect(self._follow_solid)

    def show_frame(self, frame: Frame) -> None:
        old = self.frame
        changed = old is not None and frame.map.lattice is not old.map.lattice
        if changed:
            points, extent = self.unit_points(), self.extent()
            self.glide.stop()
        super().show_frame(frame)
        if old is None or frame.run is not old.run:
            self._was_solid = self.solid()
            self.fit()
        elif changed:
            if isinstance(frame.map.lattice, Grid):
                self.glide.begin(points, extent, self._layout().points, frame.map.connections)
            self._refit()

    def rearrange(self) -> None:
        self.glide.finish()
        super().rearrange()

    def _follow_glide(self) -> None:
        self._refit()
        self.redraw()

    def _follow_solid(self) -> None:
        if self._was_solid != self.solid():
            self._was_solid = self.solid()
            self.fit()

    def _layout(self) -> GridGeometry:
        assert self.frame
        return grid_geometry(self.frame.map.lattice)

    def _shows_connections(self) -> bool:
        """Links need the room between the units too. A glyph needs the whole cell."""
        if self._glyphs():
            return False
        layout, choices = self._layout(), self.state.choices
        asked = choices.wired or choices.links
        return layout.wired or (asked and (len(layout.cells) <= SHAPED_UP_TO or bool(self.fine)))

    def solid(self) -> bool:
        return (
            self.frame is not None
            and self.state.choices.solid_lattice
            and self.frame.map.positions.shape[1] == 3
        )

    def seen(self, points: np.ndarray) -> np.ndarray:
        return super().seen(points) * (1, -1)

    def _half_box(self) -> np.ndarray:
        assert self.frame
        return self.frame.map.positions.max(axis=0) / 2

    def unit_points(self) -> np.ndarray:
        assert self.frame
        return (
            self.seen(self.frame.map.positions - self._half_box())
            if self.solid()
            else self.glide.points(self._layout().points)
        )

    def extent(self) -> QRectF:
        if self.solid():
            radius = float(np.linalg.norm(self._half_box()))
            return QRectF(-radius, -radius, 2 * radius, 2 * radius)
        layout = self._layout()
        area = QRectF(*layout.rectangle)
        size = area.size().expandedTo(self.least_size)
        if layout.wired and not self.fine:
            size = size.expandedTo(_LEAST_SIZE)
        whole = QRectF(QPointF(), size)
        whole.moveCenter(area.center())
        return self.glide.extent(whole.adjusted(0, -1.2 if layout.captions else 0, 0, 0))

    def _cell(self) -> float:
        return float(self.area().width() / self.box.viewRect().width())

    def _glyphs(self) -> Glyphs | None:
        assert self.frame
        return self.frame.glyphs if self.fine or self._cell() >= glyphs.SMALLEST_CELL else None

    def unit_radius(self) -> float:
        assert self.frame
        if self.solid():
            share = 0.2
        elif not self._shows_connections():
            share = 0.5
        elif self.state.choices.links or self.frame.step.spans:  # they need room between units
            share = 0.22
        else:
            share = 0.37 if self.frame.texts else 0.31
        return share * self._cell()

    def chart_height(self) -> float:
        charted = self.frame and evidence.has_chart(self.frame.step)
        return round(evidence.CHART_LINES * self.fontMetrics().height()) if charted else 0

    # Painting

    def paint_map(self, painter: QPainter, frame: Frame, units: np.ndarray) -> None:
        colours = unit_colours(frame.colouring)
        if self.solid():
            self.paint_cube(painter, self._half_box())
            self.paint_units(painter, units, colours)
            self.name_axes(painter, self._half_box(), ["axis 1", "axis 2", "axis 3"])
            return
        layout, cell, wired = self._layout(), self._cell(), self._shows_connections()
        if drawn := self._glyphs():
            colours = glyphs.ground(drawn, colours)
        if self.state.choices.defect is not None:
            colours = blended(colours, ink().paper, 0.55)
        choices, fine = self.state.choices, bool(self.fine)
        painting = GridPainting(
            painter, frame, layout, units, colours, cell, self.glide, choices.links, fine
        )
        if wired and (len(units) <= SHAPED_UP_TO or fine):
            painting.discs(self.unit_radius())
        else:
            corners = self.to_pixels(np.reshape(QRectF(*layout.rectangle).getCoords(), (2, 2)))
            painting.cells(QRectF(QPointF(*corners[0]), QPointF(*corners[1])))
            # A grown grid's slits say the same.
            if (wired or choices.wired) and not (drawn or isinstance(frame.map.lattice, Grid)):
                painting.connections(1)
        if drawn:
            side = cell if layout.span == 1 else 0.86 * cell
            glyphs.paint(painter, drawn, frame.colouring, units, side, self.area(), self.fine)
        if cell > 5 and not self.glide.moving:
            size = 0.29 if layout.span == 2 else 0.5
            lines(painter, between(units[self._borders()], size), pen(ink().text, 1.6))
        if len(frame.seam) and not self.glide.moving:
            lips = layout.outline(frame.seam.ravel(), np.arange(len(units)))
            lines(painter, self.to_pixels(lips), pen(ink().tear, min(max(cell / 6, 1.5), 3)), True)
        painter.setPen(QColor(ink().text))
        if layout.captions and cell * frame.map.lattice.positions[:, 1].max() > 24:
            for x, y, name in layout.captions:
                painter.drawText(QPointF(*self.to_pixels(np.array([x, y]))) - QPointF(0, 3), name)
        if frame.texts and cell >= _LEAST_WRITTEN_CELL:
            painting.texts(self.area(), backed=wired)

    def _borders(self) -> np.ndarray:
        """The neighbours that are in different clusters, where the view shows clusters at all."""
        assert self.frame
        shown = self.frame.colouring.key == "cluster"
        return self.frame.cluster_borders if shown else np.empty((0, 2), int)

    def paint_marked(self, painter: QPainter, units: np.ndarray, marked: list[int]) -> None:
        """One line around all the marked cells."""
        if self.solid() or self.glide.moving:
            super().paint_marked(painter, units, marked)
            return
        outline = self.to_pixels(self._layout().outline(np.array(marked)))
        for stroke in haloed(pen(ink().text, 2)):
            lines(painter, outline, stroke)

    def paint_over(self, painter: QPainter, frame: Frame, units: np.ndarray) -> None:
        if not self.solid():
            colours = unit_colours(frame.colouring)
            evidence.paint_numbers(painter, frame, units, colours, self._cell())
            row_marks.paint_placed_units(painter, frame, units, self.unit_radius())

    def _notes(self) -> list[str]:
        frame = self.frame
        if not frame or self.solid():
            return []
        if frame.texts and self._cell() < _LEAST_WRITTEN_CELL:
            return ["too small for the labels" if self.fine else "zoom in to read the labels"]
        if frame.glyphs and not self._glyphs():
            return [f"zoom in to see the {frame.glyphs.kind}"]
        if frame.glyphs and frame.glyphs.kind == "bars":
            first, *_, last = frame.data.features
            return [f"bars: {first} … {last}"]
        return []

    def has_notes(self) -> bool:
        return super().has_notes() or bool(self._notes())

    def paint_margins(self, painter: QPainter, frame: Frame, notes: list[overlays.Note]) -> None:
        notes = notes or [(each, ink().faint) for each in self._notes()]
        super().paint_margins(painter, frame, notes + row_marks.placed_notes(frame, "●"))

    def click(self, position: QPointF, add: bool) -> None:
        """A click between two neighbours, or two parts, asks for the evidence on that border."""
        if not self.solid() and (pair := self._border_at(position)):
            self.state.choose(border=pair)
        else:
            self.state.choose(border=None)
            super().click(position, add)

    def _border_at(self, position: QPointF) -> tuple[int, ...] | None:
        assert self.frame
        layout, lattice = self._layout(), self.frame.map.lattice
        offsets = (self.to_pixels(self.unit_points()) - (position.x(), position.y())) / self._cell()
        pairs = layout.neighbours if isinstance(lattice, Grid) else self._borders()
        away = np.hypot(*offsets[pairs].mean(axis=1).T)
        if away.min(initial=np.inf) < (0.22 if layout.wired else 0.3):
            return tuple(pairs[away.argmin()].tolist())
        away = np.hypot(*offsets.T)
        near = int(away.argmin())
        others = np.where(lattice.parts == lattice.parts[near], np.inf, away)
        if away[near] > 0.5 and away[near] + others.min() < _WIDEST_GAP:
            return near, int(others.argmin())
        return None
