"""The parameter panel: the data, the method and its settings."""

from typing import Any

from PyQt6.QtCore import Qt, pyqtSignal
from PyQt6.QtGui import QPalette
from PyQt6.QtWidgets import QHBoxLayout, QLabel, QPushButton, QScrollArea, QVBoxLayout, QWidget

from gridlab.data.dataset import Dataset
from gridlab.data.distributions import DISTRIBUTIONS, OWN
from gridlab.data.draw import Draw
from gridlab.data.examples import EXAMPLES
from gridlab.data.names import shorten
from gridlab.data.readable import count
from gridlab.data.scaling import default_scaling
from gridlab.lab.experiment import Experiment
from gridlab.settings import Settings, marked
from gridlab.training.methods import METHODS
from gridlab.training.settings import TrainingSettings
from gridlab.ui.messages import plain_label, tooltip
from gridlab.ui.panels.controls import Button, Choice
from gridlab.ui.panels.settings_form import FRESH_MARK, SettingsForm
from gridlab.ui.theme import chosen_palette
from gridlab.ui.worker import Worker
from gridlab.workbench.display.frame import Display
from gridlab.workbench.workbench import Workbench


def _names(model: type[Settings], advanced: bool) -> list[str]:
    return [name for name in model.declared() if marked(model, name, "advanced") == advanced]


def _heading(text: str) -> QLabel:
    label = QLabel(f"<b>{text}</b>")
    label.setContentsMargins(0, 4, 0, 0)
    return label


def _row(*widgets: QWidget) -> QWidget:
    row = QWidget()
    layout = QHBoxLayout(row)
    layout.setContentsMargins(0, 0, 0, 0)
    for widget in widgets:
        layout.addWidget(widget)
    return row


class ExperimentPanel(QScrollArea):
    source_picked = pyqtSignal(str)  # the key of a distribution or an example
    drawn = pyqtSignal(str, object)  # a setting of the distribution

    def __init__(self, worker: Worker) -> None:
        super().__init__()
        self._worker = worker
        self._shown: object = None
        self._last: dict[str, TrainingSettings] = {}  # of each method, on these data
        self.source = Choice(
            "The data: a built-in distribution, an example, or the file that is open."
        )
        self.source.picked.connect(lambda key: self.source_picked.emit(key) if key else None)
        self.open_button, self.columns_button = QPushButton("Open…"), QPushButton("Columns…")
        self.open_button.setToolTip(tooltip("Open a table, an image, a session or a map."))
        self.columns_button.setToolTip(
            tooltip("Choose again which columns and rows train, and how they are transformed.")
        )
        self.draw_button = QPushButton("Settings")
        self.draw_button.setCheckable(True)
        self.draw_button.setToolTip(tooltip("The distribution's rows, noise and features."))
        self.draw_button.clicked.connect(self._arrange)
        self._draw: Draw | None = None
        self._drawing = [
            SettingsForm(Draw, _names(Draw, advanced), "draw_") for advanced in (False, True)
        ]
        for form in self._drawing:
            form.changed.connect(self._redraw)
        self.unfold = QPushButton("Play from a random start")
        self.unfold.setToolTip(
            tooltip("The classic unfolding: the lattice begins as a tangle of random rows.")
        )
        self.summary = plain_label(wrap=True)
        self.methods = {kind: QPushButton(method.title) for kind, method in METHODS.items()}
        self.more = Button(
            "More settings",
            "Show the schedule and the rarer settings.",
            lambda _: self._arrange(),
            toggles=True,
        )
        self.more.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self._common, self._advanced = (
            {
                kind: SettingsForm(method.settings, _names(method.settings, advanced))
                for kind, method in METHODS.items()
            }
            for advanced in (False, True)
        )
        self._own = SettingsForm(Experiment, ["scaling"]), SettingsForm(Experiment, ["max_age"])
        for kind, button in self.methods.items():
            button.setCheckable(True)
            button.setAutoExclusive(True)
            button.setToolTip(
                tooltip(f"{METHODS[kind].help}\n{FRESH_MARK} A change starts a fresh run.")
            )
            button.clicked.connect(lambda _, kind=kind: self._switch(kind))
            for forms in (self._common, self._advanced):
                forms[kind].changed.connect(
                    lambda name, value, kind=kind: self._retune(kind, name, value)
                )
        for form in self._own:
            form.changed.connect(self.change)
        note = plain_label(
            f"{FRESH_MARK} starts a fresh run, and keeps the earlier one as a snapshot.",
            wrap=True,
            faint=True,
        )

        page = QWidget()
        layout = QVBoxLayout(page)
        layout.setContentsMargins(8, 2, 8, 6)
        layout.setSpacing(4)
        for widget in (
            *(
                _heading("Data"),
                self.source,
                _row(self.open_button, self.columns_button, self.draw_button),
                *self._drawing,
                self.summary,
                self._own[0],
            ),
            *(_heading("Map and training"), _row(*self.methods.values()), *self._common.values()),
            self.unfold,
            *(self.more, *self._advanced.values(), _heading("Measure"), self._own[1], note),
        ):
            layout.addWidget(widget)
        layout.addStretch()
        self.setWidget(page)
        self.setWidgetResizable(True)
        self.setFrameShape(self.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setMinimumWidth(round(self.fontMetrics().horizontalAdvance("Disconnect above") * 2.65))
        self.methods["igg"].setChecked(True)
        self._offer_sources(None)
        self._arrange()

    def _arrange(self) -> None:
        more = self.more.isChecked()
        self.more.setArrowType(Qt.ArrowType.DownArrow if more else Qt.ArrowType.RightArrow)
        drawn = self._draw is not None
        self.columns_button.setVisible(not drawn)
        self.draw_button.setVisible(drawn)
        self._drawing[0].setVisible(bool(self._draw and self._draw.name in ("formula", "text")))
        self._drawing[1].setVisible(drawn and self.draw_button.isChecked())
        self.unfold.setVisible(self.methods["som"].isChecked())
        for kind, button in self.methods.items():
            button.setPalette(chosen_palette() if button.isChecked() else QPalette())
            self._common[kind].setVisible(button.isChecked())
            self._advanced[kind].setVisible(button.isChecked() and more)

    def _offer_sources(self, data: Dataset | None) -> None:
        options = {key: each.title for key, each in DISTRIBUTIONS.items() if each.listed}
        options |= OWN | {key: f"Example: {key}" for key in EXAMPLES}
        key = data and (data.draw.name if data.draw else data.source and data.source.example)
        if data and key not in options:
            key, options = "", {"": data.name} | options
        self.source.offer(options, key)

    def forget(self) -> None:
        """Have the next display set every control, since one may show what was refused."""
        self._shown = None

    def show_display(self, display: Display) -> None:
        frame = display.frame
        data, experiment = frame.data, frame.experiment
        if self._shown == (shown := (data, experiment, frame.state.settings)):
            return
        self._shown = shown
        kind = experiment.training.kind
        self._last[kind] = experiment.training
        self._offer_sources(data)
        self._draw = data.draw
        if data.draw:
            for form in self._drawing:
                form.show_settings(data.draw, {"features": len(data.features)})
        lines, told = [_summary(data)], [*data.left_out, *frame.notes]
        if experiment.preparation.given():
            lines.append(shorten(f"Prepared: {experiment.preparation}", 70))
        if frame.notes:
            lines.append("Far outliers do not train: see the odd rows.")
        self.summary.setText("\n".join(lines))
        self.summary.setToolTip(tooltip("\n".join(told)) if told else "")
        self.methods[kind].setChecked(True)
        for forms in (self._common, self._advanced):
            forms[kind].show_settings(experiment.training, dict(frame.state.settings))
        for form in self._own:
            form.show_settings(
                experiment, {"scaling": default_scaling(data, experiment.preparation)}
            )
        self._arrange()

    def other_method(self, kind: str) -> TrainingSettings:
        """The settings that the method last had."""
        return self._last.get(kind) or METHODS[kind].settings()

    def new_session(self) -> None:
        self._last.clear()
        self.forget()

    def _redraw(self, name: str, value: Any) -> None:
        self.drawn.emit(name, Draw.model_fields[name].default if value is None else value)

    def _switch(self, kind: str) -> None:
        self.change("training", self.other_method(kind))

    def change(self, name: str, value: Any) -> None:
        self._worker.submit(lambda bench: bench.configure(**{name: value}), "Applying the setting")

    def _retune(self, kind: str, name: str, value: Any) -> None:
        def retune(bench: Workbench) -> None:
            training = bench.session.run.experiment.training
            if training.kind == kind:
                new = type(training).model_fields[name].default if value is None else value
                bench.configure(training=training.changed(**{name: new}))

        self._worker.submit(retune, "Applying the setting")


def _summary(data: Dataset) -> str:
    rows, features = len(data.values), len(data.features)
    if (scene := data.image) is None:
        return f"{count(rows, 'row')} × {count(features, 'feature')}"
    text = f"{scene.height:,} × {scene.width:,} pixels, {count(features, 'band')}."
    if scene.sampled:
        text += f" Training and measures use a seeded sample of {rows:,} pixels."
    return text
