"""What the user does with segments, listed rows and a placed file, as jobs for the worker."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from PyQt6.QtCore import QObject, pyqtSignal
from PyQt6.QtWidgets import QWidget

from gridlab.data.leaving_out import leave_out
from gridlab.data.read import read_like
from gridlab.lab.exports.kinds import EXPORTS, export
from gridlab.lab.exports.placing import place
from gridlab.lab.exports.report import write_report
from gridlab.lab.exports.table_file import TABLE_SUFFIXES
from gridlab.lab.run import Run
from gridlab.lab.segmentation import Segmentation, suggested_count
from gridlab.ui.files import choose_to_open, choose_to_save
from gridlab.ui.worker import Worker
from gridlab.workbench.display.choices import Choices
from gridlab.workbench.display.frame import Frame
from gridlab.workbench.display.listing import Listing
from gridlab.workbench.listed_rows import ListedRows
from gridlab.workbench.workbench import Workbench

Change = Callable[[Segmentation], Segmentation]


class Segmenting(QObject):
    placed = pyqtSignal()
    wrote = pyqtSignal(str)

    def __init__(self, window: QWidget, worker: Worker, as_command: Callable[..., str]) -> None:
        super().__init__(window)
        self._window, self._worker, self._as_command = window, worker, as_command

    def _submit(
        self,
        frame: Frame,
        work: Callable[[Workbench, Run], Any],
        label: str = "",
        *,
        key: str | None = None,
        then: Callable[[Any], object] | None = None,
    ) -> None:
        """Work on the run of `frame`, unless another has taken its place. `then` gets a result."""

        def on_its_run(bench: Workbench) -> Any:
            runs = bench.session.open_runs
            return next((work(bench, run) for run in runs if run is frame.run), None)

        def deliver(result: Any) -> None:
            if then and result is not None:
                then(result)

        self._worker.submit(on_its_run, label, key=key, then=deliver)

    # Segments

    def cut(self, frame: Frame, **settings: Any) -> None:
        self._worker.cancel("cut")
        self._submit(frame, lambda bench, run: bench.segments.cut(run, **settings), key="cut")

    def cut_as_suggested(self, frame: Frame) -> None:
        def work(bench: Workbench, run: Run) -> None:
            quality = run.cluster_tree(run.state).quality()
            bench.segments.cut(run, n_clusters=suggested_count(quality))

        self._submit(frame, work, label="Cutting into segments")

    def edit(
        self,
        frame: Frame,
        change: Change,
        then: Callable[[Segmentation], object] | None = None,
        *,
        stroke: object = None,
    ) -> None:
        """Each change of one `stroke` takes the place of the one before it."""

        def work(bench: Workbench, run: Run) -> Segmentation | None:
            # On a map that has moved on, the numbers that the user saw may be other segments'.
            if not frame.measured or run.state is not frame.measured.measurement.state:
                return None
            if run.named and not run.named.answers(run.cut):
                bench.session.keep_names(run)
            return bench.segments.edit(run, change, stroke)

        key = f"stroke {id(stroke)}" if stroke else None
        if key:
            self._worker.cancel(key)
        self._submit(frame, work, key=key, then=then)

    # Files

    def _save(
        self,
        frame: Frame,
        name: str,
        suffixes: Sequence[str],
        write: Callable[[Workbench, Run, Path], object],
    ) -> None:
        def work(path: Path, bench: Workbench, run: Run) -> Path:
            bench.check_output(path)
            write(bench, run, path)
            return path

        def chosen(path: Path) -> None:
            self._submit(
                frame,
                partial(work, path),
                label=f"Writing {path.name}",
                then=lambda _: self.wrote.emit(f"Wrote {path}"),
            )

        choose_to_save(self._window, "Export", name, suffixes, chosen)

    def export_segments(self, frame: Frame) -> None:
        name = f"{frame.data.name}-segments"
        self._save(frame, name, TABLE_SUFFIXES, lambda _, run, path: export(run, "segments", path))

    def export_listed(self, frame: Frame, listing: Listing, choices: Choices) -> None:
        listed = ListedRows(frame, listing, choices)
        data = frame.placed.placed.data if listing.kind == "placed" and frame.placed else frame.data
        name = f"{data.name}-{listing.kind}"
        self._save(frame, name, TABLE_SUFFIXES, lambda _, run, path: listed.write(run, path))

    def report(self) -> None:
        def write(bench: Workbench, run: Run, path: Path) -> None:
            EXPORTS["report"].check_path(path, ())
            placed = bench.presenter(run).analysis.placed_file
            write_report(run, path, placed=placed, spell=self._as_command)

        if display := self._worker.display:
            name = f"{display.frame.data.name}-report"
            self._save(display.frame, name, EXPORTS["report"].suffixes, write)

    def leave_out(
        self, frame: Frame, listing: Listing, picked: list[int], choices: Choices
    ) -> None:
        def work(bench: Workbench, run: Run) -> None:
            run.prepared.check_present()
            numbers = ListedRows(frame, listing, choices).numbers(run, picked)
            # What is left of a distribution is a table, but must not be scaled anew for that.
            scaling = run.trained.scaling if run.data.draw else run.first.scaling
            bench.session.replace_run(run)
            bench.change_data(leave_out(run.data, rows=numbers), scaling=scaling)

        self._submit(frame, work, label="Leaving out the rows")

    # Placing

    def place(self) -> None:
        choose_to_open(self._window, "Place a file on this map", self._place)

    def _place(self, paths: list[Path]) -> None:
        def read(bench: Workbench, run: Run) -> bool:
            data = read_like(paths, run.data).like(run.data)
            bench.presenter(run).analysis.placed_file = data
            return True

        assert self._worker.display
        frame = self._worker.display.frame
        if frame.data.image:  # a picture's place is in a picture
            name, suffixes = f"{paths[0].stem}-placed", EXPORTS["unit-image"].suffixes
            self._save(frame, name, suffixes, lambda _, run, path: place(run, paths, path))
        else:
            label = f"Placing {paths[0].name}"
            self._submit(frame, read, label=label, then=lambda _: self.placed.emit())

    def remove_placed(self) -> None:
        def remove(bench: Workbench) -> None:
            for run in bench.session.open_runs:
                bench.presenter(run).analysis.placed_file = None

        self._worker.submit(remove)
