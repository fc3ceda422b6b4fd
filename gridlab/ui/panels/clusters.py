"""The clusters: how coarse they are, what sets each apart, and the evidence for a border."""

from collections.abc import Callable

import numpy as np
import pyqtgraph as pg
from PyQt6.QtCore import QModelIndex, Qt
from PyQt6.QtWidgets import QHBoxLayout, QSlider, QVBoxLayout, QWidget

from gridlab.lab.colours import category_colours
from gridlab.lab.experiment import Experiment
from gridlab.measures.clusters import Border
from gridlab.measures.verdict import count
from gridlab.ui.messages import plain_label, tooltip
from gridlab.ui.panels.controls import Button, Choice
from gridlab.ui.panels.pane import Pane, SideBySide
from gridlab.ui.panels.tables import TableView
from gridlab.ui.theme import ink, style_plot
from gridlab.ui.view_state import ViewState
from gridlab.ui.views.painting import packed
from gridlab.workbench.display.frame import ClusterReport, Display

_NOTCHES = 20


class ClustersPane(Pane):
    one_run = True

    def __init__(self, state: ViewState, set_coarseness: Callable[[float], None]) -> None:
        super().__init__("Clusters")
        self._state = state
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setRange(-_NOTCHES, _NOTCHES)
        self.slider.setPageStep(_NOTCHES // 4)
        self.slider.setFixedWidth(130)
        self.slider.setToolTip(tooltip(Experiment.model_fields["coarseness"].description or ""))
        self.slider.actionTriggered.connect(lambda _: self._slide(set_coarseness))
        self.label = Choice("The label column that the clusters are held against.", 9)
        self.label.picked.connect(lambda name: state.choose(agreement=name))
        self.add_controls([plain_label("finer"), self.slider, plain_label("coarser"), self.label])

        self.table, self.summary = (
            TableView(),
            plain_label("Clusters are found whenever a run rests.", wrap=True),
        )
        self.table.clicked.connect(self._select)
        self.evidence, self.plot = plain_label(wrap=True), pg.PlotWidget(enableMenu=False)
        style_plot(self.plot)
        self.plot.setMouseEnabled(False, False)
        self.plot.hideButtons()
        self.plot.setLabel("left", "Rows")
        self.evidence.setMargin(6)
        self.back = Button(
            "Back to the table", "Leave this border.", lambda _: state.choose(border=None)
        )
        self._border = SideBySide(self.plot, self.evidence)
        foot = QHBoxLayout()
        foot.setContentsMargins(6, 1, 2, 1)
        foot.addWidget(self.summary, 1)
        foot.addWidget(self.back)
        page = QWidget()
        layout = QVBoxLayout(page)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addWidget(self.table, 1)
        layout.addWidget(self._border, 1)
        layout.addLayout(foot)
        self.setWidget(page)
        self._show_border(None)

    def _slide(self, set_coarseness: Callable[[float], None]) -> None:
        self._state.choose(colour="cluster")
        set_coarseness(self.slider.sliderPosition() / _NOTCHES)

    def _select(self, index: QModelIndex) -> None:
        measured = self.display.frame.measured if self.display else None
        if measured and measured.clusters:
            self._state.select(np.flatnonzero(measured.clusters.of_units == index.row()).tolist())

    def refresh(self, display: Display) -> None:
        frame = display.frame
        report = frame.cluster_report
        if not self.slider.isSliderDown() and display.at_rest:
            self.slider.setValue(round(frame.experiment.coarseness * _NOTCHES))
        if not self.changed(report and [id(part) for part in report], frame.data, ink()):
            return
        self._report = report  # keeps alive what those ids stand for
        self.label.offer(
            {name: f"vs. {name}" for name in frame.data.labels}, report and report.label
        )
        self.label.setVisible(bool(frame.data.labels))
        self.table.setEnabled(report is not None)
        self._show_border(report.border if report else None)
        if report:
            self._show_table(report)
        else:
            self.summary.setText("Clusters are found whenever a run rests.")

    def _show_table(self, report: ClusterReport) -> None:
        profiles, agreement = report.profiles, report.agreement

        def cell(row: int, column: int) -> str:
            profile = profiles[row]
            traits = [
                f"{each.feature} {each.mean:.4g} ({each.deviation:+.1f} sd)"
                for each in profile.traits
            ]
            cells = [str(row), f"{profile.rows:,} ({profile.share:.0%})", "; ".join(traits)]
            if agreement:
                known = row < len(agreement.dominant) and agreement.dominant[row]
                cells.insert(
                    2, f"{agreement.dominant[row]} ({agreement.shares[row]:.0%})" if known else ""
                )
            return cells[column]

        headers = [
            "Cluster",
            "Rows",
            *([f"Mostly {report.label}"] if agreement else []),
            "What sets it apart",
        ]
        self.table.fill(
            headers, len(profiles), cell, packed(category_colours(len(profiles))).tolist()
        )
        text = count(len(profiles), "cluster")
        if agreement:
            text += f", adjusted Rand index {agreement.adjusted_rand:.2f}"
        self.summary.setText(
            text + "." + " Click a border in the grid for its evidence." * (not report.border)
        )

    def _show_border(self, border: Border | None) -> None:
        self.table.setVisible(border is None)
        self._border.setVisible(border is not None)
        self.back.setVisible(border is not None)
        if border and (pair := self._state.choices.border):
            self.evidence.setText(border.text)
            self.plot.clear()
            self.plot.setVisible(len(border.counts) > 0)
            self.plot.addItem(
                pg.BarGraphItem(
                    x0=border.edges[:-1],
                    x1=border.edges[1:],
                    height=border.counts,
                    brush=ink().unit,
                    pen=ink().paper,
                )
            )
            if border.valley:
                self.plot.addItem(
                    pg.LinearRegionItem(
                        border.valley, brush=ink().fold + "40", pen=ink().fold, movable=False
                    )
                )
            self.plot.setLabel("bottom", f"← unit {pair[0]} | unit {pair[1]} →")
