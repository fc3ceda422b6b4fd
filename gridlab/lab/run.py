"""A run: one experiment on one data set, at some point of its timeline."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, Literal

from gridlab.data.dataset import Dataset
from gridlab.errors import GridlabError
from gridlab.lab.edits import Drag, Edit, Retune, Stroke
from gridlab.lab.experiment import Experiment
from gridlab.lab.measurement import Measurement
from gridlab.lab.prepared import PreparedData
from gridlab.lab.segmentation import Cut, Segmentation
from gridlab.lab.timeline import Segment, Timeline, moment_at
from gridlab.maps.map import Map
from gridlab.measures.clusters import Clusters, ClusterTree
from gridlab.measures.topography import Topography
from gridlab.training.methods import METHODS
from gridlab.training.state import Events, Moment, Phase, State
from gridlab.training.trainer import Trainer

Stride = Literal["sample", "phase", "epoch"]


class Run:
    """The present is `state`, in `segment`, on the branch that ends in `leaf`."""

    def __init__(self, first: Experiment, timeline: Timeline, imported: Map | None = None) -> None:
        self.first = first  # the training as the run began, and the measures as they are now
        self.timeline = timeline
        self.imported = imported  # a map from elsewhere that stands in for the start
        self.named: Segmentation | None = None  # the clusters that the user named or shaped
        self.leaf = self.segment = timeline.root
        self.state = self.segment.states[0]
        self._undone: list[Segment] = []
        self.least_rows = 0  # a distribution is measured on so many, to match another figure
        self._measured: Measurement | None = None

    @classmethod
    def start(cls, data: Dataset | PreparedData, experiment: Experiment) -> "Run":
        prepared = data if isinstance(data, PreparedData) else PreparedData.of(data, experiment)
        prepared.check_present()
        trainer = METHODS[experiment.training.kind](prepared.rows)
        state = trainer.start(experiment.training)
        root = Segment(prepared, experiment.training, [state])
        return cls(experiment, Timeline.starting(root, trainer.expected_epochs(state)))

    # The present

    @property
    def prepared(self) -> PreparedData:
        return self.segment.prepared

    @property
    def data(self) -> Dataset:
        return self.prepared.data

    @property
    def original_data(self) -> Dataset:
        """As the run began, before any painting."""
        return self.timeline.root.prepared.data

    @property
    def trainer(self) -> Trainer[Any]:
        return METHODS[self.state.settings.kind](self.prepared.rows)

    @property
    def experiment(self) -> Experiment:
        return self.first.model_copy(update={"training": self.segment.settings})

    @property
    def trained(self) -> Experiment:
        """What the last step was taken under, with automatic values filled in."""
        settings = self.segment.last_trained(self.state).states[0].settings
        scaling = self.first.scaling_for(self.data)
        return self.first.model_copy(update={"training": settings, "scaling": scaling})

    @property
    def edits(self) -> tuple[str, ...]:
        """The changes that have had an effect on the present map."""
        return tuple(
            each.name for each in self.segment.before_idle_retunes(self.state)[0].path()[1:]
        )

    @property
    def max_age(self) -> int | None:
        return self.first.max_age

    @property
    def map(self) -> Map:
        """The map as it is now, in the file's units."""
        return self.map_of(self.state)

    def map_of(self, state: State[Any]) -> Map:
        if self.imported and state is self.timeline.root.states[0]:
            return self.imported
        return Map.trained(state.lattice, state.weights, self.prepared.transform)

    @property
    def finished(self) -> bool:
        if self._next_segment() or not self._replayable:
            return False
        return self.trainer.phase(self.state) is Phase.FINISHED

    @property
    def untouched(self) -> bool:
        """Whether nothing would be lost with this run."""
        lengths = [len(each.states) for each in self.timeline.segments]
        return not (self.imported or self.named) and lengths == [1]

    @property
    def untrained(self) -> bool:
        return not self.imported and self.state.moment == Moment(0)

    def measure(self) -> Measurement:
        """Every measure of the present map, on all the rows."""
        self._measured = self.measurement().completed()
        return self._measured

    def measurement(self) -> Measurement:
        """The same without the slow measures. It is taken once, so one map has one Φ."""
        if not (self._measured and self.is_current(self._measured)):
            self._measured = Measurement.full(
                self.map, self.state, self.prepared, self.max_age, self.least_rows
            )
        return self._measured

    def forget_measurement(self) -> None:
        self._measured = None  # it is as long as the data

    def is_current(self, measurement: Measurement) -> bool:
        """Whether it is of the present map, on all the rows."""
        measured = measurement.topography
        rows = max(len(self.data.values), self.least_rows if self.data.draw else 0)
        same = measurement.state is self.state and measured.max_age == self.max_age
        return same and measurement.rows is None and measured.evidence.rows >= rows

    def topography(self) -> Topography:
        self.prepared.check_present()
        return self.measurement().topography

    def clusters(self) -> Clusters:
        return self.segmentation().clusters

    @property
    def cut(self) -> Cut:
        return Cut(self.first.coarseness, self.first.n_clusters)

    def segmentation(self) -> Segmentation:
        """The present map's clusters with their names, as the user has shaped them."""
        tree = self.cluster_tree(self.state)
        return Segmentation.of(tree, self.state.weights, self.cut, self.named)

    def adopt(self, segmentation: Segmentation) -> None:
        """Make a changed `segmentation()` the run's own. It is saved with the run."""
        if segmentation.weights.shape[1:] != self.state.weights.shape[1:]:
            raise GridlabError("These segments were made on other features.")
        if segmentation.by_hand:
            self.first = self.first.changed(coarseness=0, n_clusters=segmentation.asked_count)
        self.named = replace(segmentation, cut=self.cut)

    def cluster_tree(self, state: State[Any]) -> ClusterTree:
        """The clusters that automatic IGG trains by, for any method."""
        return self.prepared.rows.cluster_tree(state.weights, state.lattice)

    # Forward

    def advance(self, until: Moment | None = None) -> None:
        """Train for one short slice. Edits that lie ahead on the branch are made on the way."""
        self.prepared.check_present()
        limits = [self.timeline.next_checkpoint(self.state), until]
        if following := self._next_segment():
            limits.append(following.start)
        if self.segment.archived:
            self._show_next_checkpoint()
        elif not self.trainer.reached(self.state, limit := min(filter(None, limits))):
            self.state = self.trainer.advance(self.state, limit)
            self.timeline.extend(self.segment, self.state)
        while (following := self._next_segment()) and self.state.moment >= following.start:
            self.segment, self.state = following, following.states[0]

    def _show_next_checkpoint(self) -> None:
        later = [state for state in self.segment.states if state.moment > self.state.moment]
        if (following := self._next_segment()) and self.state.moment >= following.start:
            return
        if later:
            self.state = later[0]
        elif not self.finished:
            self.edit(Retune(changes={}))

    @property
    def _replayable(self) -> bool:
        """Whether the moments that follow the present can be trained, and not only shown."""
        return not self.segment.archived or self.state is self.leaf.states[-1]

    def _next_segment(self) -> Segment | None:
        path = self.leaf.path()
        return None if self.segment is self.leaf else path[path.index(self.segment) + 1]

    def run_to(self, until: Moment | None = None) -> None:
        """Train up to a moment, or to the end."""
        while not self.finished and (until is None or self.state.moment < until):
            self.advance(until)

    def after(self, stride: Stride) -> Moment:
        """Where one stride from here ends."""
        (epoch, step), samples = self.state.moment, self.state.epoch_samples
        if stride == "epoch":
            return Moment(epoch + 1)
        return Moment(epoch, step + 1 if stride == "sample" else max(step + 1, samples))

    # Anywhere

    def jump(self, limit: Any, key: Callable[[State[Any]], Any]) -> None:
        """Go to the last known state of the branch whose `key` is at most `limit`."""
        path = self.leaf.path()
        segment = next((each for each in reversed(path) if key(each.states[0]) <= limit), path[0])
        stored = segment.stored_before(limit, key)
        ahead = segment is self.segment and stored.moment <= self.state.moment
        if not (ahead and key(self.state) <= limit):
            self.segment, self.state = segment, stored

    def seek(self, moment: Moment) -> None:
        self.jump(moment, lambda state: state.moment)
        if self._replayable:
            self.run_to(moment)

    def scrub(self, progress: float) -> Iterator[None]:
        """Go to a point given in epochs: first to the nearest stored state, then slice by slice."""
        self.jump(progress, lambda state: state.progress)
        yield
        while self._replayable and not self.finished:
            if self.state.moment >= (until := moment_at(self.state, progress)):
                return
            self.advance(until)
            yield

    def seek_sample(self, samples: int) -> None:
        self.jump(samples, lambda state: state.samples)
        while self._replayable and not self.finished and (left := samples - self.state.samples) > 0:
            epoch, step = self.state.moment
            if left < self.state.epoch_samples and self.state.settings.batch:
                return  # the epoch cannot be split
            self.advance(Moment(epoch, step + left))

    def step_back(self, stride: Stride) -> None:
        now = self.state.moment
        if now == Moment(0):
            return
        if stride == "sample" and now.step:
            self.seek(Moment(now.epoch, now.step - 1))
            return
        # An epoch's phases are known only from its start.
        stops = [Moment(now.epoch if now.step else now.epoch - 1)]
        self.seek(stops[0])
        while stride != "epoch" and self.state.moment < now and not self.finished:
            if stride == "sample" and self.state.moment.step == 0:
                self.run_to(Moment(stops[0].epoch, self.state.epoch_samples - 1))
            else:
                self.run_to(self.after(stride))
            if self.state.moment < now:
                stops.append(self.state.moment)
        self.seek(stops[-1])

    def go_to(self, segment: Segment, state: State[Any]) -> None:
        """Stay on the present branch, if it leads through there."""
        self.segment, self.state = segment, state
        if segment not in self.leaf.path() or (
            (following := self._next_segment()) and following.start < state.moment
        ):
            self.leaf = segment

    def return_to(self, segment: Segment, state: State[Any]) -> None:
        """Go there, on the branch that has no later edit."""
        self.leaf = segment
        self.go_to(segment, state)

    def switch_branch(self, number: int) -> None:
        self.leaf = self.timeline.segments[number]
        self.go_to(self.leaf, self.leaf.states[-1])

    # Edits

    def edit(self, edit: Edit) -> None:
        """Change the run from here on. Whatever lay ahead stays, as another branch."""
        self.prepared.check_present()
        prepared, settings, state = self.prepared, self.segment.settings, self.state
        match edit:
            case Retune():
                settings = settings.changed(**edit.changes)
                if self.experiment.needs_fresh_start(self.experiment.changed(training=settings)):
                    raise GridlabError(f"{edit} needs a fresh start.")
                state = self.trainer.retuned(state, settings)
            case Drag():
                state = replace(state, weights=edit.applied(state.weights, prepared.transform))
            case Stroke():
                prepared = edit.applied(prepared)
                self.prepared.release()
                # Painted data are no distribution, but they must not be scaled anew for that.
                self.first = self.first.changed(scaling=self.first.scaling_for(self.data))
                state = replace(state, events=Events(grown=state.events.grown))
        if self.segment.archived:
            state = self.trainer.adopted(state)
        self.segment.pin(self.state)
        self.leaf = Segment(prepared, settings, [state], self.segment, edit)
        self.timeline.segments.append(self.leaf)
        self.segment, self.state, self._undone = self.leaf, state, []

    @property
    def can_undo(self) -> bool:
        return self.segment.parent is not None

    @property
    def can_redo(self) -> bool:
        return bool(self._undone)

    def undo(self) -> None:
        """Go back to just before the latest edit. What followed it stays, as another branch."""
        if parent := self.segment.parent:
            self._undone.append(self.segment)
            self.state = parent.stored_before(self.segment.start, lambda state: state.moment)
            self.leaf = self.segment = parent

    def redo(self) -> None:
        if self._undone:
            self.leaf = self.segment = self._undone.pop()
            self.state = self.segment.states[0]

    def measure_as(self, experiment: Experiment) -> None:
        """Take the settings of `experiment` that do not touch training."""
        if experiment.max_age != self.max_age:
            for segment in self.timeline.segments:
                segment.records.clear()
        self.first = self.first.changed(
            max_age=experiment.max_age,
            coarseness=experiment.coarseness,
            n_clusters=experiment.n_clusters,
        )
