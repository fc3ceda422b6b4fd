"""The dialog that runs a sweep, and shows those that the session holds."""

from PyQt6 import sip
from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import (
    QDialog,
    QHBoxLayout,
    QLabel,
    QProgressBar,
    QPushButton,
    QSplitter,
    QVBoxLayout,
    QWidget,
)

from gridlab.data.readable import count
from gridlab.errors import GridlabError
from gridlab.lab.lattice_comparison import MOST_ROWS
from gridlab.lab.run import Run
from gridlab.lab.sweep import SweepPlan
from gridlab.lab.sweep_results import Sweep, Trial, fingerprint
from gridlab.lab.sweep_summary import compares_lattices, conclusion, settings_used, subject
from gridlab.measures.catalogue import ALL_MEASURES, MEASURES
from gridlab.ui.background import Background
from gridlab.ui.dialogs.sweep_form import LATTICES, SweepForm
from gridlab.ui.dialogs.sweep_plots import CURVES, MeasurePlot, TradeOffPlot
from gridlab.ui.dialogs.sweep_table import SweepTable
from gridlab.ui.exporting import Exporting
from gridlab.ui.messages import plain_label
from gridlab.ui.panels.controls import Choice
from gridlab.ui.panels.pane import SideBySide
from gridlab.ui.worker import Worker
from gridlab.workbench.display.frame import Display
from gridlab.workbench.workbench import Workbench

_INTRODUCTION = (
    "A sweep trains the window's experiment with each value and each seed, and measures all the "
    "maps on the same rows."
)


class SweepDialog(QDialog):
    """With `lattices` it opens on the question of which lattice fits, and starts at once."""

    def __init__(
        self,
        parent: QWidget | None,
        display: Display,
        worker: Worker,
        exporting: Exporting,
        lattices: bool = False,
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Sweep")
        self.resize(1180, 700)
        self._session, self._data = display.session, display.frame.data
        self._worker, self._exporting = worker, exporting
        self.background = Background(self)
        self.sweeps = list(display.sweeps)
        self.sweep: Sweep | None = None  # the one that is shown
        self._plan: SweepPlan | None = None  # of the one that is running
        self._trials: list[Trial] = []
        self._measure = "topographic_error"

        usual = "sigma_end" if hasattr(display.frame.experiment.training, "sigma_end") else LATTICES
        self.form = SweepForm(display.frame, LATTICES if lattices else usual)
        self.start_button = _button("&Start", "Train and measure every value with every seed.")
        self.start_button.setDefault(True)
        self.cancel_button = _button("Cancel", "Stop the sweep. The finished runs stay.")
        self.figure_button = _button("Export &figure…", "Save both plots as a figure.")
        self.table_button = _button("Export &table…", "Save a row for each run as CSV or Parquet.")
        self.delete_button = _button("Delete", "Take this sweep out of the session.")
        self.earlier = Choice("The sweeps that this session holds.", 30)
        self.measure = Choice("What the left plot shows.", 22)
        self.progress = QProgressBar()
        self.progress.setFormat("%v of %m runs")
        self.progress.setToolTip("The runs that are finished.")
        self.plot, self.trade_off, self.table = MeasurePlot(), TradeOffPlot(), SweepTable()
        self.plots = SideBySide(self.plot, self.trade_off)
        self.conclusion, self.note = plain_label(wrap=True), plain_label(wrap=True)
        self._lay_out()
        self._connect()
        self._show(self.sweeps[-1] if self.sweeps else None)
        if lattices:
            self.start()

    def _lay_out(self) -> None:
        buttons = QVBoxLayout()
        buttons.addWidget(self.start_button)
        buttons.addWidget(self.cancel_button)
        top = QHBoxLayout()
        top.addWidget(self.form, 1)
        top.addLayout(buttons)
        bar = QHBoxLayout()
        label = QLabel("&Plot")
        label.setBuddy(self.measure)
        bar.addWidget(label)
        bar.addWidget(self.measure)
        bar.addWidget(self.progress, 1)
        bar.addStretch()
        for widget in (self.earlier, self.delete_button, self.figure_button, self.table_button):
            bar.addWidget(widget)
        results = QSplitter(Qt.Orientation.Vertical)
        results.addWidget(self.plots)
        results.addWidget(self.table)
        results.setSizes([340, 160])
        font = self.conclusion.font()
        font.setBold(True)
        self.conclusion.setFont(font)
        layout = QVBoxLayout(self)
        layout.addLayout(top)
        layout.addLayout(bar)
        layout.addWidget(results, 1)
        layout.addWidget(self.conclusion)
        layout.addWidget(self.note)

    def _connect(self) -> None:
        self.background.produced.connect(self._add)
        self.background.progressed.connect(self._catch_up)
        self.background.finished.connect(self._finish)
        self.start_button.clicked.connect(self.start)
        self.cancel_button.clicked.connect(self._cancel)
        self.figure_button.clicked.connect(self._export_figure)
        self.table_button.clicked.connect(self._export_table)
        self.delete_button.clicked.connect(self._delete)
        self.earlier.picked.connect(self._pick_sweep)
        self.measure.picked.connect(self._pick_measure)
        for signal in (self.plot.clicked, self.trade_off.clicked, self.table.opened):
            signal.connect(self._open)

    # Running

    def start(self) -> None:
        try:
            self._plan = plan = self.form.plan()
        except GridlabError as error:
            self.conclusion.setText(str(error))
            return
        self._trials = []
        if self.form.settings[0].key() == LATTICES:
            self._measure = CURVES
        self.progress.setRange(0, plan.runs)
        self.progress.setValue(0)
        self._show(None)
        self.background.start(plan.trials)

    def _add(self, trial: Trial) -> None:
        self._trials.append(trial)

    def _catch_up(self, _: float) -> None:
        """Draw the new runs. Many are drawn a fiftieth at a time, to keep the window free."""
        if self._plan and len(self._trials) > self.progress.value() + self._plan.runs // 50:
            self.progress.setValue(len(self._trials))
            self.sweep = self._plan.result(self._trials)
            self._draw()

    def _cancel(self) -> None:
        self.background.cancel()
        self._finish("" if self._trials else "Cancelled.")

    def _finish(self, problem: str) -> None:
        plan, self._plan = self._plan, None
        found = plan.result(self._trials) if plan and self._trials else None
        if found:
            self.sweeps.append(found)
            self._change_session(added=found)
        self._show(found)
        if problem:
            self.conclusion.setText(problem)

    # Showing

    def _show(self, sweep: Sweep | None) -> None:
        self.sweep, running = sweep, self._plan is not None
        self.table.show_sweep(None)
        self._draw()
        self.conclusion.setText(conclusion(sweep) if sweep else _INTRODUCTION)
        if sweep and len(sweep.trials) == sweep.planned and not compares_lattices(sweep):
            self.table.mark(sweep.best_trade_offs())
        names = {
            number: f"{number + 1}. {subject(each)}, {count(len(each.trials), 'run')}"
            for number, each in enumerate(self.sweeps)
        }
        self.earlier.offer(names, next((n for n in names if self.sweeps[n] is sweep), None))
        for control in (self.form, self.start_button):
            control.setEnabled(not running)
        for control in (self.figure_button, self.table_button, self.delete_button):
            control.setEnabled(sweep is not None)
        self.earlier.setEnabled(bool(names) and not running)
        self.cancel_button.setEnabled(running)
        self.progress.setVisible(running)

    def _draw(self) -> None:
        sweep = self.sweep
        keys = sweep.trials[0].figures if sweep else MEASURES
        titles = {key: each.title for key, each in ALL_MEASURES.items() if key in keys}
        titles = {CURVES: "Φ(k) of every run"} | titles
        titles.pop("rows", None)
        shown = self._measure if self._measure in titles else "topographic_error"
        self.measure.offer(titles, shown)
        self.plot.show_sweep(sweep, shown)
        self.trade_off.show_sweep(sweep)
        self.table.show_sweep(sweep)
        self.note.setText(self._note(sweep) if sweep else "")

    def _note(self, sweep: Sweep) -> str:
        if compares_lattices(sweep) and len(self._data.values) > MOST_ROWS:
            opening = "These are a sample: a run that you open trains on all, and so will differ."
        else:
            opening = "Click a point or a seed to open that run."
        return f"{settings_used(sweep)} {opening}"

    def _pick_sweep(self, number: int) -> None:
        self._show(self.sweeps[number])

    def _pick_measure(self, key: str) -> None:
        self._measure = key
        self._draw()

    # The session

    def _change_session(self, added: Sweep | None = None, deleted: Sweep | None = None) -> None:
        session = self._session

        def work(bench: Workbench) -> None:
            if bench.session is session:  # not one that has been opened since
                kept = [each for each in bench.session.sweeps if each is not deleted]
                bench.session.sweeps = [*kept, added] if added else kept

        self._worker.submit(work)

    def _delete(self) -> None:
        self._change_session(deleted=self.sweep)
        self.sweeps = [each for each in self.sweeps if each is not self.sweep]
        self._show(self.sweeps[-1] if self.sweeps else None)

    def _open(self, trial: Trial) -> None:
        sweep, own, session = self.sweep, self._data, self._session
        assert sweep

        def work(bench: Workbench) -> None:
            if bench.session is not session:
                raise GridlabError("This sweep is of a session that is no longer open.")
            held = [each.data for each in bench.session.prepared_sets() if not each.absent]
            same = [data for data in (own, *held) if fingerprint(data) == sweep.fingerprint]
            if not same:
                raise GridlabError(
                    f"This sweep ran on {sweep.data}, and the session no longer holds those rows."
                )
            bench.session.replace_run(Run.start(same[0], trial.experiment))
            bench.player.finish()

        opened = f"{trial.label}, seed {trial.seed}, is now the run in the main window."

        def say(_: object) -> None:
            if not sip.isdeleted(self) and self.sweep is sweep:
                self.note.setText(f"{settings_used(sweep)} {opened}")

        self._worker.submit(work, "Opening the run", then=say)

    def _export_figure(self) -> None:
        self._exporting.picture("Sweep", self.plots)

    def _export_table(self) -> None:
        assert self.sweep
        self._exporting.table("Sweep", self.sweep.save, self)

    def done(self, result: int) -> None:
        if self._plan:
            self._cancel()
        self.background.close()
        super().done(result)


def _button(text: str, help: str) -> QPushButton:
    button = QPushButton(text)
    button.setToolTip(help)
    return button
