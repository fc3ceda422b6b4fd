"""Results out of the window: files, pictures, and text for the clipboard."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PyQt6.QtWidgets import QApplication, QMainWindow, QWidget

from gridlab.lab.exports.kinds import EXPORTS, export, source_paths
from gridlab.lab.exports.placing import place
from gridlab.lab.files import check_writable
from gridlab.lab.run import Run
from gridlab.ui import pictures
from gridlab.ui.files import choose_to_open, choose_to_save
from gridlab.ui.messages import open_dialog
from gridlab.ui.panels.pane import Pane
from gridlab.ui.view_state import ViewState
from gridlab.ui.worker import Worker
from gridlab.workbench.display.frame import Frame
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
            check_writable(path, source_paths(bench.session.run))
            write(bench.session.run)

        self._worker.submit(work, f"Writing {path.name}", then=lambda _: self._say(f"Wrote {path}"))

    def result(self, kind: str, units: tuple[int, ...] | None = None) -> None:
        def write(path: Path) -> None:
            self._write(path, lambda run: export(run, kind, path, units=units))

        self._ask_path(kind, EXPORTS[kind].suffixes, write)

    def place(self) -> None:
        def write(paths: list[Path], output: Path) -> None:
            self._write(output, lambda run: place(run, paths, output))

        def chosen(paths: list[Path]) -> None:
            image = self._worker.display and self._worker.display.frame.data.image
            suffixes = EXPORTS["unit-image" if image else "rows"].suffixes
            choose_to_save(
                self._window,
                "Save the placed rows",
                f"{paths[0].stem}-placed",
                suffixes,
                partial(write, paths),
            )

        choose_to_open(self._window, "Place a file on this map", chosen)

    def view(self, pane: Pane) -> None:
        pane.show()
        pane.raise_()
        assert pane.picture
        self.picture(pane.windowTitle(), pane.picture)

    def picture(self, name: str, view: QWidget) -> None:
        def write(path: Path) -> None:
            picture = pictures.capture(view, path)
            self._write(path, lambda _: pictures.write_picture(picture, path))

        self._ask_path(name, [".png", ".svg"], write, view.window())

    def film(self) -> None:
        def draw(path: Path, frames: list[Frame]) -> None:
            filming = pictures.Filming(self._window, frames, self._state.choices)
            filming.filmed.connect(
                lambda images: self._write(path, lambda _: pictures.write_gif(images, path))
            )
            open_dialog(filming, modal=False)

        def replay(path: Path) -> None:
            self._worker.submit(
                lambda bench: bench.film(pictures.FILM_FRAMES),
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
