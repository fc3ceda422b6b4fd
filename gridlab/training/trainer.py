"""What all methods share: a trainer takes a state to a later one, the same way in any slices."""

from abc import ABC, abstractmethod
from dataclasses import replace
from typing import Any, ClassVar, Generic, TypeVar

from gridlab.kernels.online import Neighbourhood, train_online
from gridlab.kernels.order import sample_order
from gridlab.measures.catalogue import Measure
from gridlab.progress import check_interrupted
from gridlab.training.settings import TrainingSettings
from gridlab.training.state import Events, Moment, Phase, State
from gridlab.training.training_set import TrainingSet

S = TypeVar("S", bound=TrainingSettings)

# A slice of this many weight updates takes some milliseconds, so a run can stop at once.
_UPDATES_A_SLICE = 1 << 28


class Trainer(ABC, Generic[S]):
    """A method. The window, the commands and the session file follow from what it declares."""

    title: ClassVar[str]
    help: ClassVar[str]
    settings: ClassVar[type[TrainingSettings]]
    size: ClassVar[str]  # the setting that the method's own flag takes, as in --som 16x16
    memory: ClassVar[Any] = None  # the type of `State.memory`, which pydantic saves and checks
    measures: ClassVar[tuple[Measure[State[Any]], ...]] = (
        Measure(
            "sigma",
            "σ",
            "σ",
            "The neighbourhood's radius.",
            lambda state: state.schedule.at(state.samples)[0],
        ),
    )

    def __init__(self, rows: TrainingSet) -> None:
        self.rows = rows

    @abstractmethod
    def start(self, settings: S) -> State[S]:
        """The state before the first sample."""

    @abstractmethod
    def phase(self, state: State[S]) -> Phase:
        """What the next step does."""

    @abstractmethod
    def step(self, state: State[S], most: int) -> State[S]:
        """Take up to `most` steps within the present phase. A batch epoch is never split."""

    @abstractmethod
    def retuned(self, state: State[S], settings: S) -> State[S]:
        """`state` under other settings, none of them one that needs a fresh start."""

    @abstractmethod
    def prolonged(self, state: State[S]) -> dict[str, int]:
        """A change of settings that lets a finished run carry on."""

    @abstractmethod
    def expected_epochs(self, state: State[S]) -> float:
        """How long the whole run will be, as far as can be told."""

    @classmethod
    @abstractmethod
    def can_step(cls, state: State[S]) -> bool:
        """Whether a state from a file is safe to go on from. Earlier revisions' count too."""

    @classmethod
    def revision(cls, settings: S) -> int:
        """Raised whenever the rule for these settings gives other weights than it did."""
        return 1

    def adopted(self, state: State[S]) -> State[S]:
        """A state of an earlier revision, made ready for this one to go on from."""
        return state

    @classmethod
    def remark(cls, state: State[S]) -> str | None:
        """A sentence on why the run is where it is."""
        return None

    def slice_length(self, state: State[S]) -> int:
        return max(_UPDATES_A_SLICE // (state.weights.size + 2048), 16)

    def advance(self, state: State[S], until: Moment | None = None) -> State[S]:
        """One short slice of work, which stops at `until` and at the end of a phase."""
        check_interrupted()
        most = self.slice_length(state)
        if until is not None and until.epoch == state.moment.epoch:
            most = min(most, until.step - state.moment.step)
        return self.step(state, most)

    def reached(self, state: State[S], until: Moment | None = None) -> bool:
        return (until is not None and state.moment >= until) or self.phase(state) is Phase.FINISHED

    def run(self, state: State[S], until: Moment | None = None) -> State[S]:
        """Train up to `until`, or to the end."""
        while not self.reached(state, until):
            state = self.advance(state, until)
        return state

    def organise(self, state: State[S], most: int, neighbourhood: Neighbourhood) -> State[S]:
        """Present the epoch's next samples, one at a time."""
        epoch, step = state.moment
        count = min(most, state.epoch_samples - step)
        order = sample_order(state.settings.seed, len(self.rows.values), state.samples, count)
        trained = train_online(
            self.rows.values,
            self.rows.gaps,
            order,
            state.weights,
            state.errors if step else 0 * state.errors,
            neighbourhood,
            *state.schedule.decays(),
            state.samples - state.schedule.start,
        )
        return replace(
            state,
            weights=trained.weights,
            errors=trained.errors,
            moment=Moment(epoch, step + count),
            samples=state.samples + count,
            events=Events(row=int(order[-1]), winner=trained.winner),
        )
