"""Two snapshots side by side."""

from collections.abc import Sequence

from PyQt6.QtCore import pyqtSignal
from PyQt6.QtWidgets import QDialog, QGridLayout, QPushButton, QTabWidget, QWidget

from gridlab.training.state import Phase
from gridlab.ui.panels.maps import show_pair
from gridlab.ui.panels.measures import PhiReport
from gridlab.ui.panels.moves import MovesView
from gridlab.ui.panels.pane import SideBySide
from gridlab.ui.panels.tables import TableView
from gridlab.ui.view_state import ViewState
from gridlab.ui.views.grid_view import GridView
from gridlab.ui.views.input_view import InputView
from gridlab.workbench.display.choices import Choices
from gridlab.workbench.display.frame import Frame


def _segments(frame: Frame) -> str:
    report = frame.cluster_report
    if not report or not (report.segmentation.by_hand or any(report.segmentation.given)):
        return "as found"
    pairs = zip(report.segmentation.names, report.profile.sizes, strict=True)
    return ", ".join(f"{name} ({rows:,})" for name, rows in pairs)


def _facts(frame: Frame) -> dict[str, str]:
    return {
        "Data": frame.data.name,
        "Rows": f"{len(frame.data.values):,}",
        "Features": ", ".join(frame.data.features),
        **frame.trained.titled(),
        "Segments": _segments(frame),
        "Changes on the way": "; ".join(frame.edits) or "none",
        "Stopped": "at the end"
        if frame.phase is Phase.FINISHED
        else f"at epoch {frame.state.progress:,.4g}",
    }


class CompareDialog(QDialog):
    exported = pyqtSignal(str, QWidget)

    def __init__(
        self, parent: QWidget, named: Sequence[tuple[str, Frame]], choices: Choices
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Compare snapshots")
        self.resize(1180, 660)
        names = [f"{letter}: {name}" for letter, (name, _) in zip("AB", named, strict=True)]
        frames = [frame for _, frame in named]
        states = [ViewState(self, choices.unselected()) for _ in frames]
        states[0].chosen.connect(lambda: states[1].choose(defect=states[0].choices.defect))
        self.inputs = [InputView(state) for state in states]
        self.grids = [GridView(state) for state in states]
        self.report, self.differences = PhiReport(states[0]), TableView()
        layout = QGridLayout(self)
        maps = SideBySide(self.inputs[0], self.grids[0], self.inputs[1], self.grids[1])
        layout.addWidget(maps, 0, 0, 1, 6)
        self.moves, self.tabs = MovesView(), QTabWidget()
        self.moves.show_frames(*frames)
        self.tabs.addTab(self.report, "Φ")
        self.tabs.addTab(self.moves, "Rows that moved")
        layout.addWidget(self.tabs, 1, 0, 2, 4)
        layout.addWidget(self.differences, 1, 4, 1, 2)
        layout.addWidget(self._export_button("maps", maps), 2, 4)
        layout.addWidget(self._export_button("Φ", self.report.plot), 2, 5)
        for column in range(6):
            layout.setColumnStretch(column, 1)
        layout.setRowStretch(0, 4)
        layout.setRowStretch(1, 3)
        show_pair(self.inputs, frames, names)
        show_pair(self.grids, frames, names)
        self.report.show_frames(frames)

        first, second = map(_facts, frames)
        # What only one of two methods has is no difference between them.
        rows = [
            (key, first[key], second[key])
            for key in first
            if first[key] != second.get(key, first[key])
        ]
        rows = rows or [("Nothing", "", "")]
        self.differences.fill(
            ["What differs", "A", "B"], len(rows), lambda row, column: rows[row][column]
        )

    def _export_button(self, name: str, view: QWidget) -> QPushButton:
        button = QPushButton(f"Export {name}…")
        button.setToolTip("Save as PDF, SVG or PNG.")
        button.setAutoDefault(False)
        button.clicked.connect(lambda: self.exported.emit(f"Compared {name}", view))
        return button
