"""The controls that say what a sweep varies."""

from PyQt6.QtWidgets import QCheckBox, QGridLayout, QLabel, QLineEdit, QSpinBox, QWidget

from gridlab.lab.lattice_comparison import SIGMA_END, Candidate, Comparison, default_candidates
from gridlab.lab.sweep import DEFAULT_SEEDS, SweepPlan, read_values, variable_settings
from gridlab.lab.sweep_values import suggested_values
from gridlab.ui.messages import tooltip
from gridlab.ui.panels.controls import Choice
from gridlab.workbench.display.frame import Frame

LATTICES = "lattices"  # in place of a setting's name
_VALUES_HELP = "The values to try, with commas between them. “auto” leaves one to be worked out."
_LATTICES_HELP = (
    "The lattices to compare, with commas between them: a shape such as 256, 16x16 or 7x6x6, and "
    "after it “hexagonal” or “wrapped” if you like. Give them about the same number of units. "
    f"Each gets a SOM with σ falling to {SIGMA_END}, whatever the window's settings."
)


class SweepForm(QWidget):
    def __init__(self, frame: Frame, first: str) -> None:
        super().__init__()
        self._data, self._experiment = frame.data, frame.experiment
        if getattr(frame.state.settings, "start", None) == "unfolded":
            # An automatic start would fall back to the components as soon as σ is given.
            unfolded = frame.experiment.training.changed(start="unfolded")
            self._experiment = frame.experiment.changed(training=unfolded)
        self._used = frame.experiment.changed(training=frame.state.settings)
        self.settings = [Choice("The setting to vary.", 20), Choice("A second one, if any.", 20)]
        self.values = [QLineEdit(), QLineEdit()]
        self.seeds = QSpinBox()
        self.seeds.setRange(1, 100)
        self.seeds.setValue(DEFAULT_SEEDS)
        self.seeds.setToolTip(
            f"Runs for each value, from seed {frame.experiment.training.seed} up."
        )
        self.details = QCheckBox("&More measures")
        self.details.setToolTip(
            tooltip(
                "Also work out the trustworthiness, continuity, variance explained and dimension, "
                "which take longer."
            )
        )
        layout = QGridLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        for row, text in enumerate(("&Vary", "&and")):
            layout.addWidget(_label(text, self.settings[row]), row, 0)
            layout.addWidget(self.settings[row], row, 1)
            layout.addWidget(_label("over", self.values[row]), row, 2)
            layout.addWidget(self.values[row], row, 3)
        layout.addWidget(_label("S&eeds", self.seeds), 0, 4)
        layout.addWidget(self.seeds, 0, 5)
        layout.addWidget(self.details, 1, 4, 1, 2)
        layout.setColumnStretch(3, 1)
        self._titles = variable_settings(frame.experiment)
        self.settings[0].offer({LATTICES: "Lattices: which fits?"} | self._titles, first)
        self.settings[0].picked.connect(self._pick_first)
        self.settings[1].picked.connect(self._pick_second)
        self._pick_first(first)

    def _suggested(self, name: str) -> str:
        if name == LATTICES:
            return ", ".join(map(str, default_candidates(len(self._data.values))))
        return suggested_values(self._experiment, self._used, name) if name else ""

    def _pick_first(self, name: str) -> None:
        self.values[0].setText(self._suggested(name))
        self.values[0].setToolTip(tooltip(_LATTICES_HELP if name == LATTICES else _VALUES_HELP))
        others = {key: title for key, title in self._titles.items() if key != name}
        self.settings[1].offer({"": "nothing else"} | others, "")
        self.settings[1].setEnabled(name != LATTICES)
        self._pick_second("")

    def _pick_second(self, name: str) -> None:
        self.values[1].setText(self._suggested(name))
        self.values[1].setToolTip(tooltip(_VALUES_HELP))
        self.values[1].setEnabled(bool(name))

    def plan(self) -> SweepPlan:
        seeds, details = self.seeds.value(), self.details.isChecked()
        if self.settings[0].key() == LATTICES:
            texts = filter(str.strip, self.values[0].text().split(","))
            candidates = list(dict.fromkeys(map(Candidate.parse, texts)))
            return Comparison(self._data, self._experiment, candidates, seeds, details).plan
        vary = {
            setting.key(): read_values(values.text())
            for setting, values in zip(self.settings, self.values, strict=True)
            if setting.key()
        }
        return SweepPlan.of(self._data, self._experiment, vary, seeds, details)


def _label(text: str, buddy: QWidget) -> QLabel:
    label = QLabel(text)
    label.setBuddy(buddy)
    return label
