"""The status bar: where the run is, and any long work with its Cancel button."""

import time
from typing import Any

from PyQt6.QtWidgets import QProgressBar, QSizePolicy, QStatusBar

from gridlab.data.readable import count
from gridlab.maps.lattice import Grid
from gridlab.training.state import Phase, State
from gridlab.ui.messages import plain_label
from gridlab.ui.panels.controls import Button
from gridlab.ui.worker import Worker
from gridlab.workbench.display.frame import Display

COMPILING = "Compiling for this processor. This happens only once"
_PATIENCE = 0.25  # seconds; work that ends sooner is not announced


def _sigma(state: State[Any]) -> str:
    start, end = state.schedule.sigma
    if isinstance(state.lattice, Grid) and not state.moment.step and start != end:
        return f"σ {start:.3g} → {end:.3g} in an epoch"
    return f"σ {state.schedule.at(state.samples)[0]:.3g}"


class StatusBar(QStatusBar):
    def __init__(self, worker: Worker) -> None:
        super().__init__()
        self._worker = worker
        self._since: float | None = None
        self.activity, self.state, self.bar = plain_label(), plain_label(), QProgressBar()
        self.state.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.bar.setFixedSize(140, self.fontMetrics().height())
        self.bar.setTextVisible(False)
        self.cancel = Button(
            "Cancel", "Stop this work. Nothing is lost.", lambda _: worker.cancel()
        )
        self.setFixedHeight(self.cancel.sizeHint().height() + 5)
        self.addWidget(self.state, 1)
        for widget in (self.activity, self.bar, self.cancel):
            self.addPermanentWidget(widget)
            widget.hide()

    def show_activity(self) -> bool:
        """Returns whether there is any."""
        worker = self._worker
        label, fraction = COMPILING if worker.compiling else worker.label, worker.fraction
        self._since = (self._since or time.monotonic()) if label else None
        shown = self._since is not None and (
            worker.compiling or time.monotonic() - self._since > _PATIENCE
        )
        self.activity.setText(f"{label}…")
        self.bar.setRange(0, 0 if fraction is None and shown else 100)
        self.bar.setValue(round(100 * (fraction or 0)))
        self.activity.setVisible(shown)
        self.bar.setVisible(shown)
        self.cancel.setVisible(shown and bool(worker.label))
        return bool(label)

    def show_display(self, display: Display) -> None:
        frame, rate = display.frame, display.samples_a_second
        state = frame.state
        facts = [count(state.lattice.units, "unit")]
        if isinstance(state.lattice, Grid):
            facts.append(count(frame.parts, "part"))
        facts += [count(state.samples, "sample"), _sigma(state)]
        if rate:
            facts.append(
                f"{rate / 1e6:.1f}M samples/s" if rate >= 1e6 else f"{rate:,.0f} samples/s"
            )
        elif frame.phase is Phase.FINISHED:
            if display.rival and not display.finished:
                facts.append(f"A finished, B at epoch {display.rival.state.progress:,.4g}")
            else:
                facts.append("finished")
        elif not display.playing:
            facts.append(f"next: {frame.phase.value}")
        if display.absent:
            facts.append("the data file is missing, so only a sample shows")
        self.state.setText(" " + " · ".join(facts))
