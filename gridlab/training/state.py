"""What a trainer steps from and to."""

from dataclasses import dataclass, field
from enum import Enum
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

from gridlab.maps.lattice import Lattice
from gridlab.training.schedule import Schedule
from gridlab.training.settings import TrainingSettings

SettingsT = TypeVar("SettingsT", bound=TrainingSettings, covariant=True)


class Moment(NamedTuple):
    """A point in a run. A step is a sample, or one of IGG's two phases that take none."""

    epoch: int
    step: int = 0


class Phase(Enum):
    ORGANISE = "organise"
    GROW = "grow"
    SMOOTH = "smooth"
    REWIRE = "rewire"
    LAY_OUT = "lay out"
    FINISHED = "finished"


@dataclass(frozen=True)
class Events:
    """What the latest steps did."""

    row: int | None = None  # of the training set: the last sample
    winner: int | None = None
    error_unit: int | None = None
    grown: tuple[int, ...] = ()
    joined: tuple[tuple[int, int], ...] = ()
    cut: tuple[tuple[int, int], ...] = ()
    moved: tuple[int, ...] = ()  # to another cell of the grid
    sigma_raised: bool = False
    laid_out: bool = False  # the whole grid, anew
    why: str = ""  # a sentence, where the step has a reason to give


@dataclass(frozen=True, eq=False)
class State(Generic[SettingsT]):
    """All that the rest of a run depends on. The seed and `samples` are its random state."""

    settings: SettingsT  # with no automatic value left, but for a size that IGG decides
    lattice: Lattice
    weights: np.ndarray  # in the training space
    errors: np.ndarray  # each unit's summed squared error in this epoch
    schedule: Schedule
    epoch_samples: int
    moment: Moment = field(default=Moment(0))
    samples: int = 0
    events: Events = Events()
    memory: Any = None  # what else the method carries along, of its trainer's type `memory`

    def __post_init__(self) -> None:
        self.weights.flags.writeable = self.errors.flags.writeable = False

    @property
    def progress(self) -> float:
        """The moment in epochs."""
        return self.moment.epoch + self.moment.step / (self.epoch_samples + 2)
