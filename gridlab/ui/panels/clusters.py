"""The clusters: how many, what each is like, and the evidence for a border."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import (
    QSlider,
    QStackedWidget,
    QWidget,
)

from gridlab.data.labels import groupings
from gridlab.lab.experiment import Experiment
from gridlab.measures.clusters import MOST_CLUSTERS
from gridlab.ui.messages import plain_label, tooltip
from gridlab.ui.panels.border import BorderView
from gridlab.ui.panels.controls import Button, Choice, NumberBox
from gridlab.ui.panels.moves import MovesView
from gridlab.ui.panels.pages import scroll_area, with_foot
from gridlab.ui.panels.pane import Pane
from gridlab.ui.panels.segment_list import SegmentList
from gridlab.ui.panels.segment_tables import profile_segments
from gridlab.ui.panels.tables import TableView
from gridlab.ui.segmenting import Segmenting
from gridlab.ui.theme import ink
from gridlab.ui.view_state import ViewState
from gridlab.ui.views.map_view import MapView
from gridlab.ui.views.segment_plots import ProfilePlot, QualityCurve
from gridlab.workbench.display.analysis import ClusterReport
from gridlab.workbench.display.frame import Display, Frame

_NOTCHES = 20
_PAGES = {
    "count": ("How many", "What each number of clusters explains, and the coarseness."),
    "list": ("List", "Each cluster's size and what sets it apart. Name and shape them here."),
    "profile": ("Profile", "Every feature's mean in every cluster, in the file's units."),
    "plot": ("Plot", "How far each cluster's means lie from those of all rows."),
    "moves": ("Moved", "Which rows the two runs put in different clusters."),
}


def _help(setting: str) -> str:
    return Experiment.model_fields[setting].description or ""


class ClustersPane(Pane):
    one_run = True

    def __init__(self, state: ViewState, segmenting: Segmenting, grids: Sequence[MapView]) -> None:
        super().__init__("Clusters")
        self._segmenting = segmenting
        self._common = state  # the page, the label and the colours hold for both runs of a pair
        self._frame: Frame | None = None
        self.number = NumberBox(_help("n_clusters"), whole=True)
        self.number.limit(1, MOST_CLUSTERS)
        self.number.setAccessibleName("Number of clusters")
        self.number.setFixedWidth(self.fontMetrics().horizontalAdvance("auto: 100") + 18)
        self.number.entered.connect(lambda text: self._cut(n_clusters=text, coarseness=0))
        self.tabs = {
            page: Button(title, help, partial(self._turn_to, page), toggles=True)
            for page, (title, help) in _PAGES.items()
        }
        self.tabs["moves"].hide()
        self.label = Choice("The label column that the list shows for each cluster.", 6)
        self.label.picked.connect(lambda name: state.choose(agreement=name, cluster_page="list"))
        self.add_controls([self.number, *self.tabs.values(), self.label])

        self.list = SegmentList(state, segmenting, grids)
        self.table, self.summary = self.list.table, self.list.summary
        self.profile, self.moves, self.border = TableView(), MovesView(), BorderView()
        self.picture = self.plot = ProfilePlot()
        self.waiting = plain_label(wrap=True, faint=True)
        self.waiting.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.back = Button("Back", "Leave this border.", lambda _: self.state.choose(border=None))
        self._pages = {
            "waiting": self.waiting,
            "count": self._count_page(),
            "list": self.list,
            "profile": self._profile_page(),
            "plot": self._plot_page(),
            "moves": self.moves,
            "border": with_foot(QWidget(), self.border, plain_label(), self.back),
        }
        self._stack = QStackedWidget()
        for page in self._pages.values():
            self._stack.addWidget(page)
        self.setWidget(self._stack)
        self.visibilityChanged.connect(lambda _: self.list.put_brush_down())

    def _count_page(self) -> QWidget:
        self.curve, self.verdict = QualityCurve(), plain_label(wrap=True)
        self.curve.picked.connect(lambda count: self._cut(n_clusters=count, coarseness=0))
        self.slider = slider = QSlider(Qt.Orientation.Horizontal)
        slider.setRange(-_NOTCHES, _NOTCHES)
        slider.setPageStep(_NOTCHES // 4)
        slider.setFixedWidth(100)
        slider.setToolTip(tooltip(_help("coarseness")))
        slider.actionTriggered.connect(
            lambda _: self._cut(n_clusters=None, coarseness=slider.sliderPosition() / _NOTCHES)
        )
        return with_foot(
            QWidget(),
            self.curve,
            self.verdict,
            plain_label("finer"),
            slider,
            plain_label("coarser"),
        )

    def _profile_page(self) -> QWidget:
        self.profile.header.setStretchLastSection(False)
        self.copy = Button(
            "Copy", "Copy the table for a spreadsheet.", lambda _: self.profile.copy()
        )
        self.export = Button(
            "Export…",
            "Save each cluster's size and means as CSV or Parquet.",
            self._export,
        )
        key = plain_label("Orange is above the mean of all rows, and blue below.", wrap=True)
        return with_foot(QWidget(), self.profile, key, self.copy, self.export)

    def _plot_page(self) -> QWidget:
        area = scroll_area()
        area.setWidget(self.plot)
        return area

    def _export(self, _: bool) -> None:
        if self._frame:
            self._segmenting.export_segments(self._frame)

    def _turn_to(self, page: str, _: bool) -> None:
        self._common.choose(cluster_page=page)
        self.state.choose(border=None)
        self.renew()

    def _cut(self, **settings: Any) -> None:
        if self._frame:
            self._common.choose(colour="cluster")
            self.state.choose(selected=(), border=None)
            self._segmenting.cut(self._frame, **settings)

    def refresh(self, display: Display) -> None:
        self._frame = frame = display.frame
        report = frame.cluster_report
        page: str = self.state.choices.cluster_page
        pair = self.display and self.display.rival and (self.display.frame, self.display.rival)
        if page == "moves" and not pair:
            page = "list"
        self.tabs["moves"].setVisible(bool(pair))
        for name, tab in self.tabs.items():
            tab.setChecked(name == page)
        self._show_settings(frame, report, display.at_rest)
        if report and frame.measured:  # the plot can be exported from any page
            self.plot.show_report(report, frame.measured.chosen_clusters(self.state.choices))
        if report is None:
            self.waiting.setText(
                "Press Play or End. Clusters are found once the map has been trained."
                if frame.untrained
                else "Clusters are found whenever a run rests."
            )
            page = "waiting"
        elif report.border and (units := self.state.choices.border):
            page = "border"
            if self.changed(page, report.border, ink()):
                self.border.show_border(report.border, units)
        elif page == "moves" and pair:
            self.moves.show_frames(*pair)
        else:
            self._show_page(page, frame, report)
        if page != "list":
            self.list.put_brush_down()
        self._stack.setCurrentWidget(self._pages[page])

    def _show_settings(self, frame: Frame, report: ClusterReport | None, at_rest: bool) -> None:
        experiment = frame.experiment
        if at_rest:  # until then, the worker may not have reached the user's latest value
            count = report.segmentation.count if report else None
            self.number.show_value(experiment.n_clusters, None if experiment.n_clusters else count)
            if not self.slider.isSliderDown():
                self.slider.setValue(round(experiment.coarseness * _NOTCHES))
        if report:
            options: dict[str | None, str] = {} if report.label else {None: "No label"}
            options |= {name: name for name in [*groupings(report.kinds), *report.kinds]}
            self.label.offer(options, report.label and report.label.name)
        self.label.setVisible(bool(report and report.kinds))

    def _show_page(self, page: str, frame: Frame, report: ClusterReport) -> None:
        if page == "list":
            self.list.show_frame(frame, report, self.state)
        if not self.changed(page, report, ink()):
            return
        if page == "profile":
            profile_segments(self.profile, report)
        elif page == "count":
            self.curve.show_quality(report.quality, report.segmentation.count)
            self.verdict.setText(
                report.segmentation.text if report.quality else "Trying each number…"
            )
