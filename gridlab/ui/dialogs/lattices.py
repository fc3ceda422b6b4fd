"""Which lattice fits my data? The dialog that runs the comparison."""

from PyQt6.QtCore import Qt, pyqtSignal
from PyQt6.QtWidgets import (
    QDialog,
    QHBoxLayout,
    QLabel,
    QLineEdit,
    QProgressBar,
    QPushButton,
    QSpinBox,
    QSplitter,
    QVBoxLayout,
    QWidget,
)

from gridlab.data.dataset import Dataset
from gridlab.errors import GridlabError
from gridlab.lab.experiment import Experiment
from gridlab.lab.lattice_comparison import (
    DEFAULT_SEEDS,
    MOST_ROWS,
    Candidate,
    Comparison,
    Trial,
    default_candidates,
)
from gridlab.lab.lattice_recommendation import recommend
from gridlab.ui.background import Background
from gridlab.ui.dialogs.lattices_results import FiguresTable, PhiCurves
from gridlab.ui.messages import plain_label

_INTRODUCTION = (
    "Compare trains a SOM on each lattice with each seed, and measures them all on the same rows. "
    "A lattice with too few dimensions folds, and one with too many tears."
)


class LatticeDialog(QDialog):
    chosen = pyqtSignal(object)  # the Experiment of the run that was clicked
    exported = pyqtSignal(str, QWidget)

    def __init__(self, parent: QWidget | None, data: Dataset, experiment: Experiment) -> None:
        super().__init__(parent)
        self.setWindowTitle("Which lattice fits my data?")
        self.resize(1100, 680)
        self._data, self._experiment = data, experiment
        self.background = Background(self)
        self.trials: list[Trial] = []

        self.lattices = QLineEdit(", ".join(map(str, default_candidates(len(data.values)))))
        self.lattices.setToolTip(
            "The lattices A to compare, with commas between them: a shape such as 256, 16x16 or "
            "7x6x6,\nand after it “hexagonal” or “wrapped” if you like. Give them about the same "
            "number of units."
        )
        self.seeds = QSpinBox()
        self.seeds.setRange(1, 50)
        self.seeds.setValue(DEFAULT_SEEDS)
        self.seeds.setToolTip(f"Runs for each lattice, from seed {experiment.training.seed} up.")
        self.start_button, self.cancel_button = QPushButton("Compare"), QPushButton("Cancel")
        self.start_button.setToolTip("Train and measure every lattice with every seed.")
        self.start_button.setDefault(True)
        self.cancel_button.setToolTip("Stop the comparison. The finished runs stay.")
        self.export_button = QPushButton("Export…")
        self.export_button.setToolTip("Save the curves as PNG or SVG.")
        self.progress = QProgressBar()
        self.progress.setFormat("%v of %m runs")
        self.progress.setToolTip("The runs that are finished.")
        self.curves, self.table = PhiCurves(), FiguresTable()
        self.verdict = plain_label(_INTRODUCTION, wrap=True)
        self.note = plain_label(self._rows_note(), wrap=True)
        self._lay_out()
        self._set_running(False)

        self.background.produced.connect(self._add)
        self.background.finished.connect(self._finish)
        self.start_button.clicked.connect(self.start)
        self.cancel_button.clicked.connect(self._cancel)
        self.export_button.clicked.connect(self._export)
        self.curves.clicked.connect(self._open)
        self.table.opened.connect(self._open)

    def _lay_out(self) -> None:
        controls = QHBoxLayout()
        for text, control in (("&Lattices", self.lattices), ("&Seeds", self.seeds)):
            label = QLabel(text)
            label.setBuddy(control)
            controls.addWidget(label)
            controls.addWidget(control)
        controls.addWidget(self.start_button)
        controls.addWidget(self.cancel_button)
        controls.addWidget(self.export_button)
        results = QSplitter(Qt.Orientation.Vertical)
        results.addWidget(self.curves)
        results.addWidget(self.table)
        results.setSizes([320, 220])
        font = self.verdict.font()
        font.setBold(True)
        self.verdict.setFont(font)
        layout = QVBoxLayout(self)
        layout.addLayout(controls)
        layout.addWidget(self.progress)
        layout.addWidget(results, 1)
        layout.addWidget(self.verdict)
        layout.addWidget(self.note)

    def _rows_note(self) -> str:
        name, rows = self._data.name, len(self._data.values)
        if rows <= MOST_ROWS:
            return f"{name}: all {rows:,} rows are used. Click a curve or a seed to open that run."
        return (
            f"{name}: a seeded sample of {MOST_ROWS:,} of the {rows:,} rows is used. A run that "
            "you open trains on all the rows, so its figures will differ from these."
        )

    def start(self) -> None:
        try:
            texts = filter(str.strip, self.lattices.text().split(","))
            candidates = list(dict.fromkeys(map(Candidate.parse, texts)))
            comparison = Comparison(self._data, self._experiment, candidates, self.seeds.value())
        except GridlabError as error:
            self.verdict.setText(str(error))
            return
        self.trials = []
        self.curves.show_trials([])
        self.table.clear()
        self.progress.setRange(0, len(candidates) * comparison.seeds)
        self.progress.setValue(0)
        self.verdict.setText(_INTRODUCTION)
        self._set_running(True)
        self.background.start(comparison.trials)

    def _set_running(self, running: bool) -> None:
        for control in (self.lattices, self.seeds, self.start_button):
            control.setEnabled(not running)
        self.cancel_button.setEnabled(running)
        self.progress.setVisible(running)

    def _add(self, trial: Trial) -> None:
        self.trials.append(trial)
        self.curves.show_trials(self.trials)
        self.table.show_trials(self.trials)
        self.progress.setValue(len(self.trials))

    def _finish(self, problem: str) -> None:
        self._set_running(False)
        if len(self.trials) < self.progress.maximum():
            self.verdict.setText(problem)
            return
        candidate, text = recommend(self.trials)
        self.verdict.setText(text)
        if candidate:
            self.table.mark(candidate)

    def _cancel(self) -> None:
        self.background.cancel()
        self._finish("Cancelled. An unfinished comparison recommends nothing.")

    def _export(self) -> None:
        self.exported.emit("Lattices", self.curves)

    def _open(self, trial: Trial) -> None:
        self.chosen.emit(trial.experiment)

    def done(self, result: int) -> None:
        self.background.close()
        super().done(result)
