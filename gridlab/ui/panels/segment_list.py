"""The list of segments, with the tools that name and shape them."""

from collections.abc import Sequence

from PyQt6.QtWidgets import QSizePolicy, QWidget

from gridlab.data.names import shorten
from gridlab.data.readable import true_minus
from gridlab.lab.segmentation import Segmentation
from gridlab.ui.messages import plain_label
from gridlab.ui.panels.controls import Button
from gridlab.ui.panels.pages import with_foot
from gridlab.ui.panels.segment_tables import list_segments
from gridlab.ui.panels.tables import TableView
from gridlab.ui.segmenting import Change, Segmenting
from gridlab.ui.view_state import ViewState
from gridlab.ui.views.map_view import MapView
from gridlab.ui.views.segment_brush import SegmentBrush
from gridlab.workbench.display.analysis import ClusterReport
from gridlab.workbench.display.frame import Frame


class SegmentList(QWidget):
    def __init__(self, state: ViewState, segmenting: Segmenting, grids: Sequence[MapView]) -> None:
        super().__init__()
        self._segmenting, self._grids = segmenting, grids
        self._state = self._common = state  # of the run in sight, and of what a pair shares
        self._frame: Frame | None = None
        self._shown: tuple[object, ...] = ()
        self._painted: int | None = None  # the segment that the brush paints; None for a new one
        self._stroke: tuple[object, int | None] = object(), None  # and as the stroke began
        self.table, self.summary = TableView(editable=True), plain_label(wrap=True)
        # A long name must not push the other panes aside.
        self.summary.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.table.rows_picked.connect(self._pick)
        self.table.edited.connect(self._rename)
        self._brush = SegmentBrush(self)
        self._brush.stroked.connect(self._paint)
        self.offer = Button(
            "Cut into segments",
            "Cut the rows into compact segments, and show what each number of them explains.",
            lambda _: self._cut(),
        )
        self.name = Button(
            "Name", "Name the selected segment. A double click does too.", self._name
        )
        self.merge = Button("Merge", "Make one segment of the selected ones.", self._merge)
        self.split = Button("Split", "Cut the selected segment in two.", self._split)
        self.new = Button("New", "Make a new segment of the selected units.", self._make)
        self.paint = Button(
            "Paint",
            "Drag over the grid to paint units into the selected segment, or else into a new one.",
            self._take_brush,
            toggles=True,
        )
        self.paint.setAutoRaise(False)
        buttons = self.offer, self.name, self.merge, self.split, self.new, self.paint
        with_foot(self, self.table, self.summary, *buttons)

    def show_frame(self, frame: Frame, report: ClusterReport, state: ViewState) -> None:
        if self._frame and frame.run is not self._frame.run:
            self.put_brush_down()
        self._frame, self._state = frame, state
        shown = report.segmentation, report.profile, report.label, frame.placed
        if shown != self._shown and self.table.state() != self.table.State.EditingState:
            self._shown = shown
            list_segments(self.table, report, frame.placed)
        assert frame.measured
        segmentation, chosen = report.segmentation, frame.measured.chosen_clusters(state.choices)
        if self.paint.isChecked():
            painted = self._painted
            chosen = (painted,) if painted is not None and painted < segmentation.count else ()
        self.table.show_picked(chosen)
        several, loose = segmentation.count > 1, bool(state.choices.selected and not chosen)
        self.offer.setVisible(not several)
        for button in (self.name, self.merge, self.split):
            button.setVisible(several and not loose)
        self.new.setVisible(loose)
        self.name.setEnabled(len(chosen) == 1)
        self.merge.setEnabled(len(chosen) > 1)
        self.split.setEnabled(len(chosen) == 1)
        self.summary.setText(self._told(report, chosen))

    def _told(self, report: ClusterReport, chosen: tuple[int, ...]) -> str:
        segmentation, label = report.segmentation, report.label
        if self.paint.isChecked():
            what = f"“{shorten(segmentation.names[chosen[0]], 30)}”" if chosen else "a new segment"
            return f"Drag over the grid to paint {what}."
        if len(chosen) == 1 and (traits := report.profile.apart(chosen[0])):
            return "   ".join(trait.replace(" ", "\N{NO-BREAK SPACE}") for trait in traits)
        if segmentation.count > 1 and label and label.adjusted_rand is not None:
            index = true_minus(f"{label.adjusted_rand:z.2f}")
            return f"{segmentation.text} Adjusted Rand index {index}."
        return segmentation.text

    def _pick(self) -> None:
        if not (self._frame and (report := self._frame.cluster_report)):
            return
        picked = self.table.picked_rows()
        if self.paint.isChecked():
            self._paint_with(picked[0] if picked else None)
        else:
            units = report.segmentation.units_of(picked)
            self._state.choose(selected=tuple(units.tolist()), clusters=tuple(picked), row=None)

    # Changes

    def _show_colours(self) -> None:
        """The marks of a selection would hide what changes."""
        self._common.choose(colour="cluster")
        self._state.choose(selected=())

    def _cut(self) -> None:
        if self._frame:
            self._show_colours()
            self._common.choose(cluster_page="count")
            self._segmenting.cut_as_suggested(self._frame)

    def _reshape(self, change: Change) -> None:
        if self._frame:
            self._show_colours()
            self._segmenting.edit(self._frame, change)

    def _name(self, _: bool) -> None:
        self.table.edit_row(self.table.picked_rows()[0])

    def _rename(self, number: int, name: str) -> None:
        if self._frame:
            self._segmenting.edit(self._frame, lambda segments: segments.renamed(number, name))

    def _merge(self, _: bool) -> None:
        numbers = self.table.picked_rows()
        self._reshape(lambda segments: segments.merged(numbers))

    def _split(self, _: bool) -> None:
        number, measured = self.table.picked_rows()[0], self._frame and self._frame.measured
        if measured and (tree := measured.tree):
            self._reshape(lambda segments: segments.split(number, tree))

    def _make(self, _: bool) -> None:
        units = self._state.choices.selected
        self._reshape(lambda segments: segments.painted(units))

    # Painting

    def _take_brush(self, on: bool) -> None:
        self._painted = next(iter(self.table.picked_rows()), None)
        grid = next(each for each in self._grids if each.state is self._state)
        self._brush.take_to(grid if on else None)
        if on:
            self._show_colours()
        self._paint_with(self._painted)

    def put_brush_down(self) -> None:
        self.paint.setChecked(False)
        self._brush.take_to(None)

    def _paint_with(self, number: int | None) -> None:
        self._painted = number
        if self._frame and self._frame.cluster_report:
            self.show_frame(self._frame, self._frame.cluster_report, self._state)

    def _paint(self, units: list[int], goes_on: bool) -> None:
        def follow(segments: Segmentation) -> None:
            # The segment may be new, or have moved up for one that was painted over.
            self._paint_with(int(segments.clusters.of_units[units[0]]))

        if not goes_on:
            self._stroke = object(), self._painted
        stroke, number = self._stroke
        if self._frame:
            self._segmenting.edit(
                self._frame, lambda segments: segments.painted(units, number), follow, stroke=stroke
            )
