"""Opening and saving. Unsaved work is never replaced without asking."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PyQt6.QtWidgets import QApplication, QWidget

from gridlab.data.dataset import Dataset
from gridlab.data.distributions import generate
from gridlab.data.examples import EXAMPLES, load_example
from gridlab.data.scaling import default_scaling
from gridlab.errors import FileChanged
from gridlab.lab.experiment import Experiment
from gridlab.lab.importing import imported_session
from gridlab.lab.session import SUFFIX, Session, holds_session
from gridlab.training.igg_settings import IggSettings
from gridlab.training.som_settings import SomSettings
from gridlab.ui.dialogs.drawing import DrawingDialog
from gridlab.ui.dialogs.foreign_map import ForeignMapDialog
from gridlab.ui.dialogs.open_data import OpenDataDialog
from gridlab.ui.files import choose_to_open, choose_to_save, preferences
from gridlab.ui.messages import ask, open_dialog, warn
from gridlab.ui.recovery import offer_recovery
from gridlab.ui.worker import Worker
from gridlab.workbench.workbench import Workbench

if TYPE_CHECKING:
    from gridlab.lab.papers.gallery import Entry

_RECENT = 10


def opening_session() -> Session:
    """The cross of Blackmore and Miikkulainen's Fig. 3, ready for Play."""
    return Session.start(generate("cross"), Experiment(training=IggSettings(max_units=100)))


def recent_files() -> list[list[Path]]:
    entries = preferences().value("recent", [], type=list)
    return [[Path(name) for name in entry.split("\n")] for entry in entries]


def _remembered(paths: Sequence[Path], session: Session) -> Session:
    """Put `paths` first among the recent files. This waits for the disk, so the worker does it."""
    if newest := [path.resolve() for path in paths]:
        entries = [newest, *(entry for entry in recent_files() if entry != newest)][:_RECENT]
        preferences().setValue("recent", ["\n".join(map(str, entry)) for entry in entries])
    return session


class Documents:
    def __init__(self, window: QWidget, worker: Worker) -> None:
        self._window, self._worker = window, worker

    def guard(self, then: Callable[[], object]) -> None:
        """Do `then`, once any unsaved work has been saved or given up."""
        if (display := self._worker.display) and display.unsaved:
            answers = {"Save": lambda: self.save(then), "Discard": then}
            ask(self._window, "This session has unsaved work. Save it first?", answers)
        else:
            then()

    def replace(
        self,
        build: Callable[[], Session],
        label: str = "Opening",
        path: Path | None = None,
        then: Callable[[Any], object] | None = None,
    ) -> None:
        self.guard(lambda: self._worker.open(build, label, path, then))

    # Opening

    def choose(self) -> None:
        choose_to_open(self._window, "Open data, a session or a map", self.open)

    def open(self, paths: Sequence[Path]) -> None:
        suffixes = [path.suffix.lower() for path in paths]
        if len(paths) == 1 and holds_session(paths[0]):
            self.replace(
                lambda: _remembered(paths, Session.load(paths[0])),
                "Opening the session",
                paths[0],
                lambda _: self._opened(paths[0]),
            )
        elif ".cod" in suffixes:
            self._open_map(
                paths[suffixes.index(".cod")],
                [path for path in paths if path.suffix.lower() != ".cod"],
            )
        else:
            self._preview(partial(self._start_on, paths), paths=list(paths))

    def _opened(self, path: Path) -> None:
        offer_recovery(self._window, self._worker, path)
        self._ask_for_data()

    def _ask_for_data(self) -> None:
        if (display := self._worker.display) and display.absent:
            text = (
                f"This session refers to the data file {display.frame.data.name}, which has moved "
                "or changed. "
                "The map is open, on a sample of the data. To train on or export rows, locate the "
                "file."
            )
            ask(self._window, text, {"Locate…": self.locate}, "Later")

    def locate(self) -> None:
        def found(paths: list[Path]) -> None:
            self._worker.submit(
                lambda bench: bench.session.locate_data(paths),
                "Reading the data",
            )

        choose_to_open(self._window, "Locate the session's data", found)

    def paste(self) -> None:
        clipboard = QApplication.clipboard()
        content = clipboard.mimeData() if clipboard else None
        if content and (paths := local_files(content.urls())):
            self.open(paths)
        elif content and content.text().strip():
            self._preview(partial(self._start_on, ()), text=content.text())
        else:
            warn(self._window, "The clipboard holds no table. Copy some cells first.")

    def _preview(self, then: Callable[..., None], **source: Any) -> None:
        """`then` gets the data, and the experiment's scaling and preparation by name."""
        dialog = OpenDataDialog(self._window, **source)

        def accepted() -> None:
            data, preparation = dialog.dataset, dialog.preparation
            assert data
            usual = dialog.scaling == default_scaling(data, preparation)
            then(data, scaling=None if usual else dialog.scaling, preparation=preparation)

        dialog.accepted.connect(accepted)
        open_dialog(dialog)

    def _fresh_experiment(self, image: bool = False, **preparing: Any) -> Experiment:
        """The present method with its defaults; for an image, the paper's block of colours."""
        display = self._worker.display
        training = type(display.frame.experiment.training)() if display else IggSettings()
        return Experiment(training=SomSettings(shape=(7, 6, 6)) if image else training, **preparing)

    def _start_on(self, paths: Sequence[Path], data: Dataset, **preparing: Any) -> None:
        experiment = self._fresh_experiment(data.image is not None, **preparing)
        self.replace(
            lambda: _remembered(paths, Session.start(data, experiment)), "Preparing the data"
        )

    def pick_source(self, key: str) -> None:
        if key in EXAMPLES:
            experiment = self._fresh_experiment()
            self.replace(lambda: Session.start(load_example(key), experiment), "Preparing the data")
        elif key == "picture":
            draw = self._worker.display and self._worker.display.frame.data.draw
            dialog = DrawingDialog(self._window, draw.picture if draw else "")
            dialog.accepted.connect(lambda: self.draw(name=key, picture=dialog.picture))
            open_dialog(dialog)
        else:
            self.draw(name=key)

    def draw(self, **settings: Any) -> None:
        """Between distributions the session goes on, with its settings and snapshots."""
        display, experiment = self._worker.display, self._fresh_experiment()
        if display and display.generated:
            self._worker.submit(lambda bench: bench.redraw_rows(**settings), "Drawing the rows")
        elif "name" in settings:
            self.replace(
                lambda: Session.start(generate(**settings), experiment), "Drawing the rows"
            )

    def open_entry(self, entry: "Entry", files: Sequence[Path] = ()) -> None:
        build = partial(entry.session, files)
        self.guard(
            lambda: self._worker.open(
                build, "Opening", prepare=lambda bench: bench.show_entry(entry)
            )
        )

    def turn_entry(self, step: int) -> None:
        """The neighbour in the gallery. One that asks for a file opens on its synthetic data."""
        from gridlab.lab.papers.gallery import entries

        if (display := self._worker.display) and display.entry:
            self.open_entry(entries()[(entries().index(display.entry) + step) % len(entries())])

    def choose_columns(self) -> None:
        if not (display := self._worker.display):
            return
        if display.absent:
            self._ask_for_data()
            return

        def chosen(data: Dataset, **preparing: Any) -> None:
            self._worker.submit(
                lambda bench: bench.change_data(data, **preparing), "Preparing the data"
            )

        data, experiment = display.frame.data, display.frame.experiment
        self._preview(
            chosen, held=data, scaling=experiment.scaling, preparation=experiment.preparation
        )

    def choose_map(self) -> None:
        filters = ["SOM_PAK or MiniSom maps (*.cod *.npy)", "All files (*)"]
        choose_to_open(
            self._window,
            "Open a map from another tool",
            lambda paths: self._open_map(paths[0], []),
            filters,
        )

    def _open_map(self, path: Path, data_paths: list[Path]) -> None:
        dialog = ForeignMapDialog(self._window, path, data_paths)

        def accepted() -> None:
            how, paths = dialog.how(), dialog.data_paths
            self._preview(
                lambda data, **_: self.replace(
                    partial(imported_session, path, data, **how), "Opening the map"
                ),
                paths=paths,
                preparing=False,
            )

        dialog.accepted.connect(accepted)
        open_dialog(dialog)

    # Saving

    def save(self, then: Callable[[], object] | None = None) -> None:
        if (display := self._worker.display) and display.path:
            self._save_to(display.path, then)
        else:
            self.save_as(then)

    def save_as(self, then: Callable[[], object] | None = None) -> None:
        if display := self._worker.display:
            name = (display.path or Path(display.frame.data.name)).stem
            choose_to_save(
                self._window, "Save the session", name, [SUFFIX], partial(self._save_to, then=then)
            )

    def _save_to(self, path: Path, then: Callable[[], object] | None, force: bool = False) -> None:
        def save(bench: Workbench) -> str | None:
            try:
                bench.save(path, force)
            except FileChanged as change:
                return str(change)
            _remembered([path], bench.session)
            return None

        def saved(change: str | None) -> None:
            if change:
                answers = {
                    "Save As…": partial(self.save_as, then),
                    "Replace": partial(self._save_to, path, then, force=True),
                }
                ask(self._window, change, answers)
            elif then:
                then()

        self._worker.submit(save, "Saving", then=saved, essential=True)


def local_files(urls: Sequence[Any]) -> list[Path]:
    return [Path(url.toLocalFile()) for url in urls if url.isLocalFile()]
