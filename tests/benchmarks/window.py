"""The window's frame rates and latencies under Xvfb: python -m tests.benchmarks.window"""

import os
import statistics
import subprocess
import sys
import time
from contextlib import contextmanager

import numpy as np
from PyQt6.QtCore import QEvent, QEventLoop, QObject, QPoint, QPointF, Qt, QTimer
from PyQt6.QtGui import QWheelEvent
from PyQt6.QtWidgets import QApplication

from gridlab.lab.run import Run
from gridlab.ui.application import create_application
from tests.benchmarks.screen import virtual_screen
from tests.ui.user import Modifier, User

now = time.perf_counter

# The real entry point, ended as soon as the opening experiment has been painted.
STARTING = """
import os
from gridlab.ui.views.grid_view import GridView
GridView.paint_map = lambda *_: os._exit(0)
from gridlab.cli import main
main([])
"""


def report(what, value, target):
    print(f"| {what} | {value} | {target} |", flush=True)


def start_seconds():
    began = now()
    subprocess.run([sys.executable, "-c", STARTING], check=True)
    return now() - began


class PatientUser(User):
    """Waits inside Qt's own event loop, as the application does."""

    def wait(self, condition, seconds=600):
        loop, timer = QEventLoop(), QTimer()
        timer.timeout.connect(lambda: condition() and loop.quit())
        timer.start(2)
        loop.exec()
        timer.stop()
        return condition()

    def rest(self, seconds):
        end = now() + seconds
        self.wait(lambda: now() > end)


class Paints(QObject):
    """When the input view painted, and which state."""

    def __init__(self, view):
        super().__init__()
        self.view, self.seen = view, []
        view.viewport().installEventFilter(self)

    def eventFilter(self, _, event):
        if event.type() == QEvent.Type.Paint:
            self.seen.append((now(), self.view.frame.state))
        return False


@contextmanager
def stalls(what, target="50 ms"):
    beats, timer = [now()], QTimer()
    timer.setTimerType(Qt.TimerType.PreciseTimer)
    timer.timeout.connect(lambda: beats.append(now()))
    timer.start(4)
    yield
    timer.stop()
    report(f"Longest stall: {what}", f"{1000 * np.diff(beats).max():.0f} ms", target)


def frame_rate(user, paints, what, target, zoom=False):
    """Paints a second that show a newer state than the one before."""
    view, timer, turns = user.window.input.view, QTimer(), iter(range(10**9))
    centre = QPointF(view.rect().center())

    def turn_wheel():
        angle = QPoint(0, 20 if next(turns) // 30 % 2 == 0 else -20)
        buttons, phase = Qt.MouseButton.NoButton, Qt.ScrollPhase.NoScrollPhase
        event = QWheelEvent(
            centre,
            view.mapToGlobal(centre),
            QPoint(),
            angle,
            buttons,
            Modifier.NoModifier,
            phase,
            False,
        )
        QApplication.sendEvent(view.viewport(), event)

    timer.timeout.connect(turn_wheel)
    if zoom:
        timer.start(16)
    paints.seen.clear()
    user.rest(4)
    timer.stop()
    fresh = sum(a[1] is not b[1] for a, b in zip(paints.seen, paints.seen[1:], strict=False))
    report(what, f"{fresh / 4:.0f} frames/s", target)


def latency(user, paints, act):
    """From an action to the first paint of another state."""
    state, began = user.frame.state, now()
    act()
    user.wait(
        lambda: paints.seen and paints.seen[-1][1] is not state and paints.seen[-1][0] > began
    )
    return next(when for when, seen in paints.seen if when > began and seen is not state) - began


def write_workload(path, rows=100_000, features=16):
    rng = np.random.default_rng(0)
    values = rng.normal(0, 4, (10, features))[rng.integers(10, size=rows)] + rng.normal(
        size=(rows, features)
    )
    np.savetxt(
        path, values, "%.6f", ",", header=",".join(f"x{k}" for k in range(features)), comments=""
    )
    return path


def on_workload(user, paints, folder):
    table = write_workload(folder / "m.csv")
    with stalls("loading 100,000 × 16 from CSV"):
        user.window.documents.open([table])
        user.click(user.preview().open_button)
    user.som(shape="32x32", epochs=40)

    began = now()
    Run.start(user.frame.data, user.frame.experiment).run_to()
    alone, began = now() - began, now()
    with stalls("training 32×32 on it"):
        user.press("Run to End", settle=False)
        user.wait(lambda: user.display.finished)
    report("Training with the window, against without", f"{alone / (now() - began):.0%}", "70%")
    with stalls("measuring"):
        user.settle()
    with stalls("saving"):
        user.window.worker.submit(lambda bench: bench.save(folder / "m.gridlab"))
        user.settle()
    scrubber = user.window.timeline.scrubber
    seeks = [
        latency(
            user,
            paints,
            lambda at=at: user.click(scrubber, QPoint(round(scrubber.x_of(at)), 14), settle=False),
        )
        for at in (7, 31, 2, 22, 13, 38, 1)
    ]
    report("A seek, the slowest of 7", f"{1000 * max(seeks):.0f} ms", "100 ms")

    for shape, units, target in (("32x32", "1,024", "60"), ("100x100", "10,000", "30")):
        user.set(settle=False, shape=shape, epochs=1000)
        user.wait(lambda: user.frame.state.settings.epochs == 1000)
        user.rest(1)
        user.press("Run to End", settle=False)
        user.rest(1)
        frame_rate(user, paints, f"{units} units over 100,000 points, training", target)
        frame_rate(user, paints, "The same while zooming", target, zoom=True)
        user.press("Play", settle=False)


def on_pictures(user, paints):
    """The digits, with each of 1,024 units drawn in each of the ways."""
    user.pick(user.window.experiment.source, "Example: digits", settle=False)
    user.answer("Discard")
    user.som(shape="32x32", epochs=10_000)
    user.press("Run to End", settle=False)
    for content in ("Plain", "Pictures", "Lines", "Pies: class"):
        user.pick(user.window.grid.text, content, settle=False)
        user.rest(1)
        frame_rate(user, paints, f"1,024 units as {content.lower()}, training", "60")
    user.press("Play", settle=False)


def main():
    with virtual_screen() as folder:
        print("| The window, at 1366×740 | Measured | Target |\n|---|---|---|")
        subprocess.run(
            [sys.executable, "-m", "gridlab", "compile"], check=True, capture_output=True
        )
        starts = [start_seconds() for _ in range(3)]
        report("Start to the opening experiment", f"{statistics.median(starts):.2f} s", "1.5 s")
        application = create_application()
        user = PatientUser()
        paints = Paints(user.window.input.view)
        first = latency(user, paints, lambda: user.press("Play", settle=False))
        report("Play to the first frame", f"{1000 * first:.0f} ms", "300 ms")
        user.press("Play")
        user.save_as(folder / "cross.gridlab")
        on_workload(user, paints, folder)
        on_pictures(user, paints)
        user.window.quit()
        application.processEvents()
    os._exit(0)  # Qt would complain that its screen has gone


if __name__ == "__main__":
    main()
