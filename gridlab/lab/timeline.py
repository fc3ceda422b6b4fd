"""A run's past: a tree of segments, each begun by an edit and holding checkpoints."""

import math
from bisect import bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from gridlab.lab.edits import Edit, Retune
from gridlab.lab.prepared import PreparedData
from gridlab.maps.lattice import Grid
from gridlab.measures.catalogue import Figures
from gridlab.training.methods import METHODS
from gridlab.training.settings import TrainingSettings
from gridlab.training.state import Moment, State

# Past either cap, every other checkpoint goes. What lay between is replayed on demand.
MAX_BYTES = 256 << 20
MAX_CHECKPOINTS = 512
_MAX_ENTRIES = 4096  # of marks, and of records, in a segment


class Mark(NamedTuple):
    progress: float
    kind: Literal["grew", "joined", "cut", "laid out", "sigma raised", "edit", "snapshot"]


@dataclass(eq=False)
class Segment:
    """A stretch of training with no edit in it. It forks from its parent at its first state."""

    prepared: PreparedData
    settings: TrainingSettings  # as they were asked for, automatic values included
    states: list[State[Any]]  # in order; the last is as far as this segment has come
    parent: "Segment | None" = None
    edit: Edit | None = None
    marks: list[Mark] = field(default_factory=list)
    records: dict[Moment, Figures] = field(default_factory=dict)
    revision: int = 0  # of the rule that trained it; today's unless given

    def __post_init__(self) -> None:
        self.revision = self.revision or self._todays

    @property
    def _todays(self) -> int:
        return METHODS[self.settings.kind].revision(self.settings)

    @property
    def archived(self) -> bool:
        """Whether an earlier rule trained it, so that only its checkpoints can be shown."""
        return self.revision != self._todays

    @property
    def start(self) -> Moment:
        return self.states[0].moment

    @property
    def name(self) -> str:
        what = str(self.edit)
        if isinstance(self.edit, Retune) and self.edit.changes:
            fields = type(self.settings).model_fields
            what = ", ".join(
                f"{fields[name].title} = {self.settings.shown(name)}"
                for name in self.edit.changes
                if name in fields
            )
        return f"Epoch {self.start.epoch}: {what}" if self.edit else "As it started"

    def path(self) -> list["Segment"]:
        """The segments from the root down to this one."""
        path = [self]
        while path[-1].parent:
            path.append(path[-1].parent)
        return path[::-1]

    def last_trained(self, state: State[Any]) -> "Segment":
        """The segment that took the last step to `state`, or else the first."""
        earlier = (each for each in reversed(self.path()) if each.start < state.moment)
        return next(earlier, self.path()[0])

    def before_idle_retunes(self, state: State[Any]) -> tuple["Segment", State[Any]]:
        """The same map, before any changes of settings that no step has followed."""
        segment = self
        while segment.parent and isinstance(segment.edit, Retune) and state.moment == segment.start:
            segment = segment.parent
            state = segment.stored_before(state.moment, lambda stored: stored.moment)
        return segment, state

    def stored_before(self, limit: Any, key: Callable[[State[Any]], Any]) -> State[Any]:
        """The last stored state whose `key` is at most `limit`, or else the first."""
        return self.states[max(bisect_right(self.states, limit, key=key) - 1, 0)]

    def pin(self, state: State[Any]) -> None:
        place = bisect_right(self.states, state.moment, key=lambda stored: stored.moment)
        if self.states[place - 1].moment != state.moment:
            self.states.insert(place, state)


class Branch(NamedTuple):
    """A way from the start to an end, named by the segment that it ends in."""

    number: int
    name: str


class Timeline:
    def __init__(self, segments: list[Segment], spacing: float) -> None:
        self.segments = segments  # a parent comes before its children
        self.spacing = spacing  # epochs between checkpoints; a power of two

    @classmethod
    def starting(cls, root: Segment, epochs: float) -> "Timeline":
        return cls([root], 2.0 ** math.ceil(math.log2(epochs / 100)))

    @property
    def root(self) -> Segment:
        return self.segments[0]

    def slot(self, state: State[Any]) -> int:
        return int(state.progress / self.spacing)

    def next_checkpoint(self, state: State[Any]) -> Moment:
        return moment_at(state, (self.slot(state) + 1) * self.spacing)

    def extend(self, segment: Segment, state: State[Any]) -> None:
        """Take note of a state, if it is the farthest that the segment has come."""
        states = segment.states
        if state.moment <= states[-1].moment:
            return
        segment.marks += _marks(state)
        if len(segment.marks) > _MAX_ENTRIES:
            del segment.marks[::2]
        if len(states) > 1 and self._spare(segment, states[-2], states[-1]):
            states[-1] = state
        else:
            states.append(state)
            while self._too_large() and self._thin():
                pass

    def record(self, segment: Segment, moment: Moment, record: Figures) -> None:
        segment.records[moment] = record
        if len(segment.records) > _MAX_ENTRIES:
            segment.records = dict(sorted(segment.records.items())[::2])

    def _spare(self, segment: Segment, before: State[Any], state: State[Any]) -> bool:
        return self.slot(state) == self.slot(before) and not self.forks_at(segment, state.moment)

    def forks_at(self, segment: Segment, moment: Moment) -> bool:
        return any(child.start == moment for child in self.children(segment))

    def children(self, segment: Segment) -> Iterator[Segment]:
        return (child for child in self.segments if child.parent is segment)

    def _replayable(self) -> list[Segment]:
        return [segment for segment in self.segments if not segment.archived]

    def _too_large(self) -> bool:
        segments = self._replayable()
        count = sum(len(segment.states) for segment in segments)
        size = sum(len(each.states) * state_bytes(each.states[-1]) for each in segments)
        return count - 2 * len(segments) > MAX_CHECKPOINTS or size > MAX_BYTES

    def _thin(self) -> bool:
        """Double the spacing. Returns whether there may still be something to drop."""
        if self.spacing > max(segment.states[-1].progress for segment in self.segments):
            return False
        self.spacing *= 2
        for segment in self._replayable():
            *inner, last = segment.states
            kept = inner[:1]
            for state in inner[1:]:
                if not self._spare(segment, kept[-1], state):
                    kept.append(state)
            segment.states = [*kept, last]
        return True

    def branches(self, present: Segment) -> list[Branch]:
        """The first, the present, and every segment whose end no child carries on from."""
        forks = {(segment.parent, segment.start) for segment in self.segments}
        return [
            Branch(number, segment.name)
            for number, segment in enumerate(self.segments)
            if segment in (present, self.root) or (segment, segment.states[-1].moment) not in forks
        ]


def moment_at(state: State[Any], progress: float) -> Moment:
    """The first moment at or after `progress` epochs, if epochs are as long as that of `state`."""
    epoch, fraction = divmod(progress, 1)
    return Moment(int(epoch), math.ceil(fraction * (state.epoch_samples + 2) - 1e-6))


def state_bytes(state: State[Any]) -> int:
    # A grown grid has a lattice of its own in each state.
    return state.weights.nbytes + state.lattice.units * (
        96 if isinstance(state.lattice, Grid) else 8
    )


def _marks(state: State[Any]) -> list[Mark]:
    events, at = state.events, state.progress
    happened: dict[Any, Any] = {
        "grew": events.grown and state.moment.step == 0,
        "joined": events.joined,
        "cut": events.cut,
        "laid out": events.laid_out,
        "sigma raised": events.sigma_raised,
    }
    return [Mark(at, kind) for kind, yes in happened.items() if yes]
