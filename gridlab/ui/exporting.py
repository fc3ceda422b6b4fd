"""Results out of the window: files, pictures, and text for the clipboard."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PyQt6 import sip
from PyQt6.QtWidgets import QApplication, QMainWindow, QWidget

from gridlab.errors import GridlabError
from gridlab.lab.exports.kinds import EXPORTS, export
from gridlab.lab.run import Run
from gridlab.ui import figures, pictures
from gridlab.ui.dialogs.figure import FigureDialog, StripDialog
from gridlab.ui.files import choose_to_save
from gridlab.ui.messages import open_dialog, warn
from gridlab.ui.panels.pane import Pane
from gridlab.ui.view_state import ViewState
from gridlab.ui.views.strip import Strip
from gridlab.ui.worker import Worker
from gridlab.workbench.display.frame import Frame
from gridlab.workbench.display.replay import film, frames_at
from gridlab.workbench.workbench import Workbench


class Exporting:
    def __init__(self, window: QMainWindow, worker: Worker, state: ViewState) -> None:
        self._window, self._worker, self._state = window, worker, state

    def _say(self, text: str) -> None:
        if bar := self._window.statusBar():
            bar.showMessage(text, 5000)

    def _ask_path(
        self,
        what: str,
        suffixes: Sequence[str],
        then: Callable[[Path], object],
        over: QWidget | None = None,
    ) -> None:
        if display := self._worker.display:
            name = f"{Path(display.frame.data.name).stem}-{what.lower().replace(' ', '-')}"
            choose_to_save(over or self._window, f"Export: {what}", name, suffixes, then)

    def _write(self, path: Path, write: Callable[[Run], None]) -> None:
        def work(bench: Workbench) -> None:
            bench.check_output(path)
            write(bench.session.run)

        self._worker.submit(work, f"Writing {path.name}", then=lambda _: self._say(f"Wrote {path}"))

    def result(self, kind: str) -> None:
        def write(path: Path) -> None:
            self._write(path, lambda run: export(run, kind, path))

        self._ask_path(kind, EXPORTS[kind].suffixes, write)

    def table(self, name: str, write: Callable[[Path], None], over: QWidget) -> None:
        def chosen(path: Path) -> None:
            self._write(path, lambda _: write(path))

        self._ask_path(name, EXPORTS["rows"].suffixes, chosen, over)

    def view(self, pane: Pane) -> None:
        if not pane.in_sight:
            pane.unfill_all()
        pane.come_forward()
        assert pane.picture
        self.picture(pane.windowTitle(), pane.picture)

    def picture(self, name: str, view: QWidget) -> None:
        self._offer(name, FigureDialog(view.window() or self._window, name, view))

    def strip(self) -> None:
        if not (display := self._worker.display):
            return
        choices = self._state.choices.model_copy(update={"colour": display.frame.colouring.key})
        dialog = StripDialog(self._window, Strip(choices), int(display.progress.reached))

        def deliver(epochs: list[int], frames: list[Frame]) -> None:
            if not sip.isdeleted(dialog):
                dialog.show_frames(epochs, frames)

        def replay(epochs: list[int]) -> None:
            self._worker.cancel("strip")
            self._worker.submit(
                lambda bench: frames_at(bench.session.run, choices, epochs),
                "Replaying the run",
                key="strip",
                then=partial(deliver, epochs),
            )

        dialog.asked.connect(replay)
        dialog.finished.connect(lambda: self._worker.cancel("strip"))
        self._offer("strip", dialog)

    def _offer(self, name: str, dialog: FigureDialog) -> None:
        def write(style: figures.Style, path: Path) -> None:
            try:
                picture = figures.figure(dialog.view, path, style)
            except GridlabError as error:
                warn(dialog, str(error))
                return
            self._write(path, lambda _: pictures.write_picture(picture, path))
            dialog.accept()

        dialog.saving.connect(
            lambda style: self._ask_path(name, figures.SUFFIXES, partial(write, style), dialog)
        )
        open_dialog(dialog)

    def film(self) -> None:
        def draw(path: Path, frames: list[Frame]) -> None:
            filming = pictures.Filming(self._window, frames, self._state.choices)
            filming.filmed.connect(
                lambda images: self._write(path, lambda _: pictures.write_gif(images, path))
            )
            open_dialog(filming, modal=False)

        def replay(path: Path) -> None:
            self._worker.submit(
                lambda bench: film(bench.session.run, bench.choices, pictures.FILM_FRAMES),
                "Replaying the run",
                then=partial(draw, path),
            )

        self._ask_path("run", [".gif"], replay)

    def copy(self, spell: Callable[[Run], str]) -> None:
        def copied(text: str) -> None:
            if clipboard := QApplication.clipboard():
                clipboard.setText(text)
                self._say("Copied. It reproduces this run exactly.")

        self._worker.submit(lambda bench: spell(bench.session.run), then=copied)
