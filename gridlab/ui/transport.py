"""The controls that move a run through time."""

import math
from collections.abc import Callable

from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QSlider

from gridlab.lab.edits import Edit
from gridlab.lab.run import Stride
from gridlab.ui.messages import plain_label, tooltip
from gridlab.ui.worker import Worker
from gridlab.workbench.player import PACED_SECONDS
from gridlab.workbench.workbench import Workbench

_FASTEST = 6  # the slider's last notch: as fast as can be
_MOVES = ("seek", "step")  # keys of the jobs that Pause ends


class Transport:
    def __init__(self, worker: Worker) -> None:
        self._worker = worker
        self._stride: Stride = "phase"
        self.slider, self.label = QSlider(Qt.Orientation.Horizontal), plain_label()
        self.slider.setRange(-7, _FASTEST)
        self.slider.setPageStep(1)
        self.slider.setFixedWidth(130)
        self.slider.setAccessibleName("Speed")
        self.slider.setToolTip(
            tooltip(
                f"The speed of Play. At 1× a whole run takes {PACED_SECONDS} seconds, if the "
                "machine can keep up."
            )
        )
        self.slider.valueChanged.connect(self._change_speed)
        self.label.setMinimumWidth(self.label.fontMetrics().horizontalAdvance(" 1/128×  "))
        self._name_speed()

    def _speed(self) -> float:
        return math.inf if self.slider.value() == _FASTEST else 2.0 ** self.slider.value()

    def _name_speed(self) -> None:
        speed = self._speed()
        self.label.setText(
            " full" if math.isinf(speed) else f" {speed:g}×" if speed >= 1 else f" 1/{1 / speed:g}×"
        )

    def _change_speed(self) -> None:
        self._name_speed()
        if self._worker.display:
            speed = self._speed()
            self._worker.submit(lambda bench: bench.player.change_speed(speed))

    def toggle(self) -> None:
        speed = self._speed()
        self._worker.cancel(*_MOVES)
        self._worker.submit(
            lambda bench: bench.player.pause() if bench.player.speed else bench.player.play(speed)
        )

    def unfold(self) -> None:
        speed = self._speed()

        def work(bench: Workbench) -> None:
            if bench.session.run.state.settings.kind == "som":
                bench.unfold()
                bench.player.play(speed)

        self._worker.submit(work, "Starting")

    def finish(self) -> None:
        self._worker.submit(lambda bench: bench.player.finish())

    def step(self, stride: Stride) -> None:
        self._stride = stride
        self._worker.submit(lambda bench: bench.step(stride), "Stepping", key="step")

    def back(self) -> None:
        stride = self._stride
        self._worker.submit(
            lambda bench: bench.player.step_back(stride), "Stepping back", key="step"
        )

    def seek(self, epoch: float) -> None:
        self._worker.cancel(*_MOVES)
        self._worker.submit(
            lambda bench: bench.follow(bench.player.scrub(epoch)), "Going there", key="seek"
        )

    def reset(self) -> None:
        self._worker.cancel(*_MOVES)
        self._worker.submit(lambda bench: bench.player.reset())

    def switch_branch(self, number: int) -> None:
        display = self._worker.display

        def switch(bench: Workbench) -> None:
            run = bench.session.run
            # The list may be of a run that has been replaced since it was shown.
            if display and run is display.frame.run and number < len(run.timeline.segments):
                run.switch_branch(number)

        self._rewind(switch)

    def undo(self) -> None:
        self._rewind(lambda bench: bench.undo())

    def redo(self) -> None:
        self._rewind(lambda bench: bench.redo())

    def swap(self) -> None:
        self._rewind(lambda bench: bench.session.swap())

    def _rewind(self, move: Callable[[Workbench], None]) -> None:
        def work(bench: Workbench) -> None:
            bench.player.pause()
            move(bench)
            bench.player.align()

        self._worker.submit(work, "Going there")

    def edit(self, edit: Edit) -> None:
        self._worker.submit(lambda bench: bench.session.run.edit(edit))
