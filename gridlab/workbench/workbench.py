"""The open session as the window works on it. All of this runs on the worker's thread."""

import copy
import time
from collections.abc import Callable, Hashable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gridlab.data.dataset import Dataset
from gridlab.data.distributions import generate
from gridlab.lab import history
from gridlab.lab.exports.kinds import EXPORTS, source_paths
from gridlab.lab.files import check_writable
from gridlab.lab.measurement import Measurement
from gridlab.lab.run import Run, Stride
from gridlab.lab.session import Session
from gridlab.maps.shapes import shape_for
from gridlab.training.igg_settings import IggSettings
from gridlab.training.settings import TrainingSettings
from gridlab.training.som_settings import SomSettings
from gridlab.training.state import Phase
from gridlab.workbench.display.cards import Cards
from gridlab.workbench.display.choices import Choices
from gridlab.workbench.display.colouring import valid_colouring
from gridlab.workbench.display.frame import Display, Frame, Progress
from gridlab.workbench.display.presenter import Presenter
from gridlab.workbench.display.replay import compared_frames, cursor_at, match_rows
from gridlab.workbench.player import FRAME_SECONDS, Player, Speedometer
from gridlab.workbench.segment_edits import SegmentEdits

if TYPE_CHECKING:
    from gridlab.lab.papers.gallery import Entry

_GLANCE_SECONDS = 0.1
_MEASURING_SHARE = 0.06  # of the time of a run that goes as fast as it can


class Workbench:
    def __init__(
        self, session: Session, show: Callable[[Display], None], path: Path | None = None
    ) -> None:
        self.session = session
        self.player = Player(session)
        self.choices = Choices.restored(session.view)
        self.rival_choices = self.choices.unselected()
        self.path = path
        self.entry: Entry | None = None
        self.cards = Cards()
        self.segments = SegmentEdits()
        self._show = show
        self._presenters: dict[Run, Presenter] = {}
        self._saved = self.fingerprint()
        self._shown = self._next_glance = 0.0
        self._speedometer = Speedometer()

    def presenter(self, run: Run | None = None) -> Presenter:
        return self._open_presenters()[run or self.session.run]

    def _open_presenters(self) -> dict[Run, Presenter]:
        self._presenters = {
            run: self._presenters.get(run) or Presenter(run) for run in self.session.open_runs
        }
        return self._presenters

    # Work that goes on between commands

    def play(self) -> float:
        """A frame's worth of training. Returns the seconds that are left to wait."""
        wait = self.player.tick()
        self.publish()
        return wait

    def glance(self, idle: bool) -> None:
        """Measure a playing run, if that is due. More often while the run is `idle`."""
        if (start := time.monotonic()) < self._next_glance:
            return
        # Both runs are shown in the colouring that suits the first.
        run = self.session.run
        colour = valid_colouring(run.data, run.state.settings, self.choices.colour)
        for presenter in self._open_presenters().values():
            presenter.measurer.glance(self.choices.model_copy(update={"colour": colour}))
        cost = time.monotonic() - start
        self._next_glance = start + max(_GLANCE_SECONDS, cost / (0.3 if idle else _MEASURING_SHARE))

    def next_task(self) -> Callable[[], object] | None:
        """The next measure that a session at rest lacks, the present ones before the history."""
        presenters = list(self._open_presenters().values())
        match_rows(presenters)
        presenters.sort(key=lambda each: each.measurer.full_measurement is not None)
        tasks = (each.measurer.next_task(self.choices) for each in presenters)
        return next(filter(None, tasks), None)

    # Commands

    def follow(self, work: Iterator[None]) -> None:
        """Do some work, showing it as it goes."""
        for _ in work:
            self.publish(lazily=True)

    def step(self, stride: Stride) -> None:
        run = self.session.run
        stops = Phase.ORGANISE, Phase.FINISHED  # the other phases take no sample
        while stride == "sample" and run.trainer.phase(run.state) not in stops:
            self.follow(self.player.step("phase"))
        before = run.state
        self.follow(self.player.step(stride))
        if run.state.samples == before.samples + 1:
            self.presenter().before_sample = run.state, before

    def configure(self, **changes: Any) -> None:
        run = self.session.run
        self.session.configure(run.experiment.changed(**changes))
        if self.session.run is not run:
            self._begin()

    def change_data(self, data: Dataset, **changes: Any) -> None:
        """Start the same experiment on other columns, or on another distribution."""
        self.session.replace_run(Run.start(data, self.session.run.experiment.changed(**changes)))
        self.entry = None
        self._begin()

    def redraw_rows(self, **changes: Any) -> None:
        """Draw the rows again under other settings. Another shape keeps only the rows and seed."""
        draw = self.session.run.original_data.draw
        kept = {} if draw is None else dict(draw)
        if changes.get("name", kept.get("name")) != kept.get("name"):
            kept = {name: kept[name] for name in ("rows", "seed") if name in kept}
        if "name" in kept | changes:  # or a file has been opened since the setting was typed
            self.change_data(generate(**kept | changes))

    def unfold(self) -> None:
        """A SOM's classic start: a tangle of random rows."""
        self.configure(training=self.session.run.experiment.training.changed(start="random"))
        self.player.reset()

    def _begin(self) -> None:
        self.player.pause()
        self.player.align()

    def toggle_rival(self, training: TrainingSettings) -> None:
        """Drop the rival, or start one. A SOM of no set shape gets about as many units as IGG."""
        session, settings = self.session, self.session.run.state.settings
        if session.rival:
            session.drop_rival()
            return
        if (
            isinstance(training, SomSettings)
            and isinstance(settings, IggSettings)
            and not training.shape
        ):
            training = training.changed(
                shape=shape_for(settings.max_units or 100, 2, training.wrapped)
            )
        session.run.prepared.check_present()
        session.add_rival(session.run.experiment.changed(training=training))
        self.player.align()
        if session.run.finished:
            self.player.finish()

    def undo(self) -> None:
        if not self.segments.undo(self.session.run, self.session.rival):
            self.session.run.undo()

    def redo(self) -> None:
        if not self.segments.redo(self.session.run, self.session.rival):
            self.session.run.redo()

    def take_snapshot(self) -> None:
        """Its measures are on all the rows, unless that would hold up a playing run."""
        run, live = self.session.run, None
        if self.player.speed:
            live = Measurement.live(run.map, run.state, run.prepared, run.max_age)
        self.session.take_snapshot(measurement=live)

    def rename_snapshot(self, number: int, name: str, note: str) -> None:
        for snapshot in self.cards.find(number):
            snapshot.name, snapshot.note = name, note

    def restore_snapshot(self, number: int) -> None:
        for snapshot in self.cards.find(number):
            self.session.restore(snapshot)
            self._begin()

    def delete_snapshots(self, numbers: list[int]) -> None:
        for snapshot in self.cards.find(*numbers):
            self.session.snapshots.remove(snapshot)

    def snapshot_frames(self, *numbers: int | None) -> list[Frame]:
        """Snapshots with all their measures, on the same rows; for None, the present."""
        cursors = []
        for number in numbers:
            found = [] if number is None else self.cards.find(number)
            cursors.append(cursor_at(found[0]) if found else copy.copy(self.session.run))
        return compared_frames(cursors, self.choices)

    def check_output(self, path: Path) -> None:
        """Raise unless it can be written, and is neither a run's data nor a placed file."""
        inputs = [each for run in self.session.runs() for each in source_paths(run)]
        for presenter in self._open_presenters().values():
            if (placed := presenter.analysis.placed_file) and placed.source:
                inputs += placed.source.paths
        check_writable(path, inputs)

    def save(self, path: Path, force: bool = False) -> None:
        self.check_output(path)
        self.write(path, force=force)
        self.path = path
        self._saved = self.fingerprint()

    def write(self, path: Path, data_folder: Path | None = None, force: bool = True) -> None:
        self.session.view = self.choices.model_dump()
        self.session.save(path, force=force, data_folder=data_folder)

    def show_entry(self, entry: "Entry") -> None:
        self.entry = entry
        self._saved = self.fingerprint()

    def mark_unsaved(self) -> None:
        self._saved = None

    def fingerprint(self) -> Hashable:
        """Changes whenever there is more work that could be lost."""
        session = self.session
        runs = [run for run in session.runs() if not run.untouched]
        tips = [(each, each.states[-1].moment) for run in runs for each in run.timeline.segments]
        if self.entry and not self.path:  # playing an entry is no work: it can be played again
            runs = session.runs()
            tips = [(each, each.start) for run in runs for each in run.timeline.segments]
        return (
            *tips,
            *((run.first, run.named) for run in runs),
            *((each, each.name, each.note) for each in session.snapshots),
            *session.sweeps,
        )

    @property
    def unsaved(self) -> bool:
        return self.fingerprint() != self._saved

    # The display

    def publish(self, lazily: bool = False, at_rest: bool = False) -> None:
        if lazily and time.monotonic() < self._shown + FRAME_SECONDS:
            return
        session, run, playing = self.session, self.session.run, self.player.speed is not None
        rival = session.rival
        frame = self.presenter().frame(self.choices, playing)
        rival_choices = self.rival_choices.model_copy(update={"colour": frame.colouring.key})
        display = Display(
            session=session,
            choices=self.choices,
            frame=frame,
            rival=self.presenter(rival).frame(rival_choices, playing) if rival else None,
            rival_choices=rival_choices,
            progress=Progress.of(run, session.snapshots),
            rival_records=tuple(history.records(rival)) if rival else (),
            snapshots=self.cards.of(session.snapshots),
            sweeps=tuple(session.sweeps),
            playing=playing,
            finished=self.player.finished,
            at_rest=at_rest,
            samples_a_second=self._speedometer.read(run.state.samples, playing),
            can_undo=run.can_undo or self.segments.can_undo(run, rival),
            can_redo=run.can_redo or self.segments.can_redo(run, rival),
            absent=run.prepared.absent,
            generated=run.original_data.draw is not None,
            exports=tuple(name for name, kind in EXPORTS.items() if kind.applies(run)),
            entry=self.entry,
            path=self.path,
            unsaved=self.unsaved,
        )
        self._shown = time.monotonic()
        self._show(display)
