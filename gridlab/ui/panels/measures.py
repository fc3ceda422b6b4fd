"""The panes that judge the map: Φ with its verdict, and the history."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from PyQt6.QtWidgets import QHBoxLayout, QPushButton, QTextBrowser, QVBoxLayout, QWidget

from gridlab.lab.next_step import NextStep, next_step
from gridlab.maps.map import Map
from gridlab.measures.catalogue import MEASURES
from gridlab.measures.topography import topography
from gridlab.measures.verdict import TRUST_ADVICE
from gridlab.training.methods import METHODS
from gridlab.training.state import Phase
from gridlab.ui.dialogs.details import DetailsDialog
from gridlab.ui.messages import open_dialog, plain_label, tooltip
from gridlab.ui.panels import verdict
from gridlab.ui.panels.controls import Button, Choice
from gridlab.ui.panels.pane import Pane
from gridlab.ui.theme import ink
from gridlab.ui.view_state import ViewState
from gridlab.ui.views.history_view import HistoryView
from gridlab.ui.views.phi_view import PhiView
from gridlab.ui.worker import Worker
from gridlab.workbench.display.frame import Display, Frame
from gridlab.workbench.display.measured import Measured
from gridlab.workbench.workbench import Workbench


class PhiReport(QWidget):
    """The bars of Φ beside the verdict, for one map or two."""

    def __init__(self, state: ViewState) -> None:
        super().__init__()
        self.plot, self.text = PhiView(state), QTextBrowser()
        self.text.setFrameShape(self.text.Shape.NoFrame)
        self.text.setPlaceholderText("The verdict appears here.")
        helps = (f"{each.symbol}: {each.help}" for each in MEASURES.values() if each.headline)
        self.text.setToolTip(tooltip("\n".join(helps)))
        self.buttons = QHBoxLayout()
        self.buttons.setSpacing(4)
        self.buttons.addStretch()
        side = QWidget()
        side.setAutoFillBackground(True)
        side.setBackgroundRole(self.palette().ColorRole.Base)
        words, layout = QVBoxLayout(side), QHBoxLayout(self)
        words.setContentsMargins(0, 0, 0, 3)
        words.setSpacing(0)
        words.addWidget(self.text)
        words.addLayout(self.buttons)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addWidget(self.plot, 2)
        layout.addWidget(side, 3)
        self._markup = ""

    def show_frames(
        self, frames: Sequence[Frame], more: str = "", before: verdict.Before | None = None
    ) -> None:
        """`more` is markup that follows the verdicts."""
        two = len(frames) > 1
        markups, maps = [], []
        for frame, name in zip(frames, "AB" if two else [""], strict=True):
            measured = None if frame.untrained else frame.measured
            if measured and frame.state.progress and not measured.measurement.state.progress:
                measured = None  # of the start, which has no verdict worked out
            maps.append(measured.topography if measured else None)
            if frame.untrained:
                markups.append(verdict.untrained_markup(name))
            else:
                markups.append(verdict.verdict_markup(measured, name, brief=two or bool(before)))
        if two:
            self.plot.show_phi(maps[0], maps[1].phi if maps[1] else None)
        else:
            self.plot.show_phi(maps[0], before.phi if before else None, ("after", "before"))
        markup = "".join([*markups, more])
        if markup != self._markup and (bar := self.text.verticalScrollBar()):
            self._markup, position = markup, bar.value()
            self.text.setHtml(markup)
            bar.setValue(position)


@dataclass(eq=False)
class _Attempt:
    """A step that has been taken, and where it led."""

    step: NextStep
    earlier: Map
    data: object
    run: object
    branch: int
    after: object = None  # the topography whose rows `before` is measured on
    before: verdict.Before | None = None


def _judged(frame: Frame) -> Measured | None:
    """The measures of the frame's own map on all the rows, once they are there."""
    measured = frame.measured
    if measured and measured.settled and not frame.untrained:
        return measured if measured.measurement.state is frame.state else None
    return None


def _under_way(frame: Frame) -> bool:
    """An imported map that has not been trained here is complete, like a finished one."""
    return frame.phase is not Phase.FINISHED and frame.state.samples > 0


class PhiPane(Pane):
    def __init__(self, state: ViewState, worker: Worker, explain: Callable[[], None]) -> None:
        super().__init__("Topographic function Φ")
        self._state, self._worker = state, worker
        self._attempt: _Attempt | None = None
        self._presses: dict[QPushButton, Callable[[], object]] = {}
        self.report = PhiReport(state)
        self.picture = self.report.plot
        self.setWidget(self.report)
        self.step_buttons = [QPushButton(), QPushButton()]
        for place, button in enumerate(self.step_buttons):
            button.hide()
            button.clicked.connect(self._press)
            self.report.buttons.insertWidget(place, button)
        self.note = plain_label(faint=True)
        self.details = Button(
            "Details",
            "What stands behind the verdict, with trustworthiness, continuity, the variance "
            "explained and the data's dimension.",
            self._show_details,
        )
        help = Button("Help", "How to read the verdict and Φ.", lambda _: explain(), "help")
        self.add_controls([self.note, self.details, help])

    def _frames(self) -> list[Frame]:
        display = self.display
        return list(filter(None, (display.frame, display.rival))) if display else []

    def refresh(self, display: Display) -> None:
        frames = self._frames()
        judged = [None if display.playing else _judged(frame) for frame in frames]
        before = self._before(display, judged[0])
        inputs = [(frame.measured, frame.untrained) for frame in frames]
        if self.changed(inputs, judged, before, display.absent, display.choices.colour, ink()):
            self._offer_steps(display, judged)
            self.report.show_frames(frames, self._more(frames, judged[0], before), before)
            self.details.setEnabled(any(judged))
        self.note.setText(_rows_note(display, frames, judged))

    def _more(
        self, frames: list[Frame], judged: Measured | None, before: verdict.Before | None
    ) -> str:
        if not judged:
            return ""
        more = ""
        if before and self._attempt:
            taken = self._attempt.step
            more = verdict.change_markup(taken.title, taken.measure, before, judged)
        if len(frames) > 1:
            return more
        if _under_way(frames[0]):
            return more + verdict.advice_markup("Let the run finish.")
        t = judged.topography
        step = next_step(t, frames[0].experiment, frames[0].state)
        return more + verdict.advice_markup(step.help if step else t.next_step)

    # The next step

    def _offer_steps(self, display: Display, judged: list[Measured | None]) -> None:
        self._presses = {}
        frames = self._frames()
        for button, name, frame, measured in zip(
            self.step_buttons, "AB", frames, judged, strict=False
        ):
            if not measured or _under_way(frame):
                continue
            t = measured.topography
            prefix = f"{name}: " if len(frames) > 1 else ""
            if not display.absent and (step := next_step(t, frame.experiment, frame.state)):
                title, help = step.title, f"{step.help} The map as it is stays as a snapshot."
                self._presses[button] = partial(self._take, step, frame)
            elif t.next_step == TRUST_ADVICE and display.choices.colour != "trust":
                title, help = "Show where", "Colour the grid by how far neighbours can be trusted."
                self._presses[button] = partial(self._state.choose, colour="trust")
            else:
                continue
            button.setText(prefix + title)
            button.setToolTip(tooltip(help))
        for button in self.step_buttons:
            button.setVisible(button in self._presses)

    def _press(self) -> None:
        for button, then in self._presses.items():
            if button is self.sender():
                then()

    def _take(self, step: NextStep, frame: Frame) -> None:
        def work(bench: Workbench) -> _Attempt | None:
            session = bench.session
            runs = session.open_runs
            # A second click, or another job, may have moved on from the map that was judged.
            if not any(run is frame.run and run.state is frame.state for run in runs):
                return None
            if frame.run is session.rival:
                session.swap()
            step.take(session)
            bench.player.finish()
            run = session.run
            return _Attempt(step, frame.map, frame.data, run, run.timeline.segments.index(run.leaf))

        self._worker.submit(work, step.title, then=self._note_attempt)

    def _note_attempt(self, attempt: _Attempt | None) -> None:
        self._attempt = attempt or self._attempt
        self.renew()

    def _before(self, display: Display, judged: Measured | None) -> verdict.Before | None:
        """The earlier map's figures, if the present one is where the last step led."""
        attempt, frame = self._attempt, display.frame
        if not (attempt and judged and frame.phase is Phase.FINISHED):
            return None
        place = frame.data, frame.run, display.progress.branch
        if place != (attempt.data, attempt.run, attempt.branch):
            return None
        after = judged.topography
        if after is not attempt.after:
            attempt.after, attempt.before = after, None

            def measure(_: Workbench) -> verdict.Before:
                rows, age = after.values, after.max_age
                return verdict.Before.of(
                    topography(attempt.earlier, rows, age, finite=after.finite)
                )

            def show(before: verdict.Before) -> None:
                attempt.before = before if attempt.after is after else None
                self.renew()

            self._worker.submit(measure, then=show)
        return attempt.before

    def _show_details(self, _: bool) -> None:
        frames = self._frames()
        names = "AB" if len(frames) > 1 else [""]
        if not frames:
            return
        named = [(name, _judged(frame)) for name, frame in zip(names, frames, strict=True)]
        dialog = DetailsDialog(self, [(name, each) for name, each in named if each])
        open_dialog(dialog, modal=False)


def _rows_note(display: Display, frames: list[Frame], judged: list[Measured | None]) -> str:
    """Which rows the figures are of."""
    measured = frames[0].measured
    if frames[0].untrained or measured is None:
        return ""
    if not display.playing and not judged[0]:
        return "measuring…"
    rows = measured.topography.evidence.rows
    if display.absent or rows < len(measured.data.values):
        return f"on a sample of {rows:,} rows"
    return f"on {rows:,} rows"


class HistoryPane(Pane):
    def __init__(self, state: ViewState, seek: Callable[[float], None]) -> None:
        super().__init__("History")
        self._state = state
        self._titles: dict[str, str] = {}
        self.picture = self.view = HistoryView()
        self.view.sought.connect(seek)
        self.reason = plain_label(wrap=True)
        self.reason.setContentsMargins(6, 1, 6, 1)
        self.reason.hide()
        page = QWidget()
        layout = QVBoxLayout(page)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addWidget(self.view, 1)
        layout.addWidget(self.reason)
        self.setWidget(page)
        self.left, self.right = (
            Choice(f"The measure on the {side} axis.", 14) for side in ("left", "right")
        )
        self.left.picked.connect(lambda name: state.choose(history=(name, self._names()[1])))
        self.right.picked.connect(lambda name: state.choose(history=(self._names()[0], name)))
        self.add_controls([self.left, self.right])

    def _names(self) -> list[str]:
        return [name if name in self._titles else "phi0" for name in self._state.choices.history]

    def refresh(self, display: Display) -> None:
        kinds = [each.state.settings.kind for each in (display.frame, display.rival) if each]
        own = [measure for kind in kinds for measure in METHODS[kind].measures]
        self._titles = {key: each.title for key, each in MEASURES.items()}
        self._titles |= {each.key: each.title for each in own}
        names, progress, state = self._names(), display.progress, display.frame.state
        rows, measured = len(display.frame.data.values), display.frame.measured
        if measured:
            rows = max(rows, measured.measurement.topography.evidence.rows)
        self.view.show_history(
            progress.records, display.rival_records, names, progress.epochs, rows
        )
        self.view.show_epoch(state.progress)
        if self.changed(names, kinds, reason := METHODS[state.settings.kind].remark(state)):
            self.left.offer(self._titles, names[0])
            self.right.offer(self._titles, names[1])
            self.reason.setText(reason or "")
            self.reason.setVisible(bool(reason))
