"""A session: the open run, its snapshots and the view, which are saved together."""

from collections.abc import Sequence
from itertools import chain, count
from os import PathLike
from pathlib import Path
from typing import Any

from gridlab.data.dataset import Dataset
from gridlab.data.names import shorten
from gridlab.data.read import Paths
from gridlab.errors import FileChanged
from gridlab.lab.edits import Retune
from gridlab.lab.experiment import Experiment
from gridlab.lab.files import check_writable
from gridlab.lab.measurement import Measurement
from gridlab.lab.prepared import PreparedData
from gridlab.lab.run import Run
from gridlab.lab.snapshot import Snapshot, method_of, traits_of
from gridlab.lab.storage import referred_data, session_file
from gridlab.lab.storage.archive import DOCUMENT, contents_of
from gridlab.lab.sweep_results import Sweep
from gridlab.maps.map import Map

SUFFIX = ".gridlab"


def holds_session(path: Path) -> bool:
    """Whether a file is meant as a session, even if it was saved under another suffix."""
    return DOCUMENT in (contents_of(path) or ()) or path.suffix.lower() == SUFFIX


class Session:
    def __init__(
        self,
        run: Run,
        rival: Run | None = None,
        snapshots: Sequence[Snapshot] = (),
        view: dict[str, Any] | None = None,
        sweeps: Sequence[Sweep] = (),
    ) -> None:
        self.run = run
        self.rival = rival  # a second run that plays beside the first
        self.snapshots = list(snapshots)
        self.view = view or {}  # the window's own choices, as JSON
        self.sweeps = list(sweeps)
        self._files: dict[Path, object] = {}  # what each held when it was opened or saved

    @classmethod
    def start(cls, data: Dataset, experiment: Experiment) -> "Session":
        return cls(Run.start(data, experiment))

    @classmethod
    def load(cls, path: str | PathLike[str], *, find_data: bool = True) -> "Session":
        """Open a saved session. Large data are read from their own file, if it can be found."""
        held = contents_of(Path(path))
        session = cls(*session_file.read(Path(path)))
        session._files[Path(path).resolve()] = held
        if find_data:
            referred_data.find(session.prepared_sets(), Path(path).parent)
        return session

    def save(
        self, path: str | PathLike[str], *, force: bool = False, data_folder: Path | None = None
    ) -> None:
        """Write the session whole, or leave the earlier file as it was.

        A file that has changed since this session opened or saved it is replaced only by `force`.
        With `data_folder`, the folder of `path`, data sets go into files of their own, once each.
        """
        file = Path(path)
        check_writable(file)
        known = self._files.get(file.resolve())
        if not force and known and contents_of(file) not in (known, None):
            raise FileChanged(
                f"{file.name} has changed since it was opened, and saving would lose those changes."
            )
        session_file.write(file, self._contents, data_folder)
        self._files[file.resolve()] = contents_of(file)

    @property
    def map(self) -> Map:
        """The map as it is now, in the file's units."""
        return self.run.map

    @property
    def data(self) -> Dataset:
        """All the rows. It raises while they are in a file that has not been found."""
        self.run.prepared.check_present()
        return self.run.data

    @property
    def _contents(self) -> session_file.Contents:
        return session_file.Contents(self.run, self.rival, self.snapshots, self.view, self.sweeps)

    @property
    def open_runs(self) -> list[Run]:
        """The run in front, and its rival if it has one."""
        return [self.run, self.rival] if self.rival else [self.run]

    def runs(self) -> list[Run]:
        return self._contents.runs()

    def prepared_sets(self) -> list[PreparedData]:
        return self._contents.prepared_sets()

    def locate_data(self, paths: Paths) -> None:
        listed = [paths] if isinstance(paths, str | PathLike) else paths
        referred_data.locate(self.prepared_sets(), [Path(path) for path in listed])

    def configure(self, experiment: Experiment) -> None:
        """Take other settings: in the middle of the run where that can be, otherwise afresh."""
        run = self.run
        changes = dict(experiment.training) != dict(run.experiment.training)
        if run.experiment.needs_fresh_start(experiment) or (changes and run.untouched):
            same_space = experiment.prepares_like(run.first) and not run.imported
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
        in_use = [each.prepared for each in self.open_runs]
        for other in set(self.runs()) - {run, self.rival}:
            other.forget_measurement()
        for prepared in self.prepared_sets():
            if prepared not in in_use:
                prepared.release()

    def _keep(self, run: Run) -> None:
        """Make sure that a snapshot leads back to the run's branch. The timeline holds the rest."""
        segment, tip = run.leaf.before_idle_retunes(run.leaf.states[-1])
        if not run.untouched and not any(each.segment is segment for each in self.snapshots):
            run.go_to(segment, tip)
            note = "Kept when another run took its place."
            self.snapshots.append(Snapshot.of(run, self._name(run), run.measure(), note))
        self.keep_names(run)

    def keep_names(self, run: Run) -> None:
        """Make sure that a snapshot holds the run's segments, before others take their place."""
        if run.named and not any(run.named.same_as(each.named) for each in self.snapshots):
            name, note = ", ".join(run.named.names), "Kept for its named segments."
            snapshot = Snapshot.of(run, shorten(name), run.measure(), note)
            snapshot.experiment = snapshot.experiment.changed(**run.named.cut._asdict())
            self.snapshots.append(snapshot)

    def take_snapshot(self, name: str = "", measurement: Measurement | None = None) -> Snapshot:
        run = self.run
        self.snapshots.append(
            Snapshot.of(run, name or self._name(run), measurement or run.measure())
        )
        return self.snapshots[-1]

    def _name(self, run: Run) -> str:
        """What sets the run's present map apart from the last snapshot comes first."""
        traits = traits_of(run.segment, run.state, run.experiment)
        if self.snapshots:
            last = self.snapshots[-1]
            shared = traits_of(last.segment, last.state, last.experiment)
            traits.sort(key=lambda trait: trait in shared)
        name, taken = ", ".join(traits), {each.name for each in self.snapshots}
        names = chain([name], (f"({number}) {name}" for number in count(2)))
        return next(each for each in names if each not in taken)

    def restore(self, snapshot: Snapshot) -> None:
        self.replace_run(snapshot.run)
        self.keep_names(self.run)
        self.run.named = snapshot.named
        self.run.measure_as(snapshot.experiment)
        self.run.return_to(snapshot.segment, snapshot.state)
        self.run.least_rows = int(snapshot.record["rows"])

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
    first, second = one.original_data, other.original_data
    return first is second or one.data is second or other.data is first


def title(run: Run) -> str:
    return f"{method_of(run.state)} on {run.data.name}"
