"""A session: the open run, its snapshots and the view, which are saved together."""

import zipfile
from collections.abc import Sequence
from contextlib import suppress
from os import PathLike
from pathlib import Path
from typing import Any

from gridlab.data.dataset import Dataset
from gridlab.lab.edits import Retune
from gridlab.lab.experiment import Experiment
from gridlab.lab.measurement import Measurement
from gridlab.lab.prepared import PreparedData
from gridlab.lab.run import Run
from gridlab.lab.snapshot import Snapshot
from gridlab.lab.storage import referred_data, session_file
from gridlab.lab.storage.archive import DOCUMENT
from gridlab.maps.lattice import Regular
from gridlab.maps.map import Map
from gridlab.training.methods import METHODS

SUFFIX = ".gridlab"


def holds_session(path: Path) -> bool:
    """Whether a file is meant as a session, even if it was saved under another suffix."""
    with suppress(OSError, zipfile.BadZipFile), zipfile.ZipFile(path) as file:
        if DOCUMENT in file.namelist():
            return True
    return path.suffix.lower() == SUFFIX


class Session:
    def __init__(
        self,
        run: Run,
        rival: Run | None = None,
        snapshots: Sequence[Snapshot] = (),
        view: dict[str, Any] | None = None,
    ) -> None:
        self.run = run
        self.rival = rival  # a second run that plays beside the first
        self.snapshots = list(snapshots)
        self.view = view or {}  # the window's own choices, as JSON

    @classmethod
    def start(cls, data: Dataset, experiment: Experiment) -> "Session":
        return cls(Run.start(data, experiment))

    @classmethod
    def load(cls, path: str | PathLike[str], *, find_data: bool = True) -> "Session":
        """Open a saved session. Large data are read from their own file, if it can be found."""
        session = cls(*session_file.read(Path(path)))
        if find_data:
            referred_data.find(session.prepared_sets(), Path(path).parent)
        return session

    def save(self, path: str | PathLike[str], *, data_folder: Path | None = None) -> None:
        """Write the session whole, or leave the earlier file as it was.

        With `data_folder`, the folder of `path`, data sets go into files of their own, once each.
        """
        contents = session_file.Contents(self.run, self.rival, self.snapshots, self.view)
        session_file.write(Path(path), contents, data_folder)

    @property
    def map(self) -> Map:
        """The map as it is now, in the file's units."""
        return self.run.map

    @property
    def data(self) -> Dataset:
        return self.run.data

    def runs(self) -> list[Run]:
        return session_file.Contents(self.run, self.rival, self.snapshots, self.view).runs()

    def prepared_sets(self) -> list[PreparedData]:
        return list({each.prepared: None for run in self.runs() for each in run.timeline.segments})

    def locate_data(self, paths: Sequence[Path]) -> None:
        referred_data.locate(self.prepared_sets(), paths)

    def configure(self, experiment: Experiment) -> None:
        """Take other settings: in the middle of the run where that can be, otherwise afresh."""
        run = self.run
        changes = dict(experiment.training) != dict(run.experiment.training)
        if run.experiment.needs_fresh_start(experiment) or (changes and run.untouched):
            same_space = experiment.scaling == run.first.scaling and not run.imported
            run.prepared.check_present()
            self.replace_run(Run.start(run.prepared if same_space else run.data, experiment))
            return
        if changes:
            run.edit(Retune(changes=run.experiment.training.differences(experiment.training)))
        run.measure_as(experiment)

    def replace_run(self, run: Run) -> None:
        """Put another run in front. The rival's place, if it was the rival, goes to the old one."""
        if run is self.rival:
            self.rival = self.run
        elif run is not self.run:
            self._keep(self.run)
        self.run = run
        if self.rival and not _same_data(self.rival, run):
            self.drop_rival()
        in_use = [each.prepared for each in (run, self.rival) if each]
        for prepared in self.prepared_sets():
            if prepared not in in_use:
                prepared.release()

    def _keep(self, run: Run) -> None:
        """Make sure that a snapshot leads back to `run`. Its timeline then holds the rest."""
        if not run.untouched and not any(snapshot.run is run for snapshot in self.snapshots):
            tip = run.leaf.states[-1]
            measurement = Measurement.live(run.map_of(tip), tip, run.leaf.prepared, run.max_age)
            run.go_to(run.leaf, tip)
            self.snapshots.append(Snapshot.of(run, f"Earlier run: {title(run)}", measurement))

    def take_snapshot(self, name: str, measurement: Measurement | None = None) -> Snapshot:
        self.snapshots.append(Snapshot.of(self.run, name, measurement or self.run.measure()))
        return self.snapshots[-1]

    def restore(self, snapshot: Snapshot) -> None:
        self.replace_run(snapshot.run)
        self.run.measure_as(snapshot.experiment)
        self.run.go_to(snapshot.segment, snapshot.state)

    def add_rival(self, experiment: Experiment) -> None:
        """Start another experiment on the same data, beside the present run."""
        run = Run.start(self.data, experiment)
        self.drop_rival()
        self.rival = run

    def swap(self) -> None:
        if self.rival:
            self.replace_run(self.rival)

    def drop_rival(self) -> None:
        if self.rival:
            self._keep(self.rival)
        self.rival = None


def _same_data(one: Run, other: Run) -> bool:
    first, second = (run.timeline.segments[0].prepared.data for run in (one, other))
    return first is second or one.data is second or other.data is first


def title(run: Run) -> str:
    name, lattice = METHODS[run.state.settings.kind].title, run.state.lattice
    if isinstance(lattice, Regular):
        name += f" {lattice!r}".replace(" rectangular", "")
    return f"{name} on {run.data.name}"
