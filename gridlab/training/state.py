"""What a trainer steps from and to."""

from dataclasses import dataclass, field
from enum import Enum
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from gridlab.maps.lattice import Lattice
from gridlab.training.igg_settings import IggSettings
from gridlab.training.schedule import Schedule
from gridlab.training.som_settings import SomSettings

SettingsT = TypeVar("SettingsT", bound=SomSettings | IggSettings, covariant=True)


class Moment(NamedTuple):
    """A point in a run. A step is a sample, or one of IGG's two phases that take none."""

    epoch: int
    step: int = 0


class Fit(NamedTuple):
    """The mean squared error that a grid of some size left on so many rows."""

    rows: int
    units: int
    error: float


class Phase(Enum):
    ORGANISE = "organise"
    GROW = "grow"
    REWIRE = "rewire"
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
    calm_epochs: int = 0  # whole epochs since IGG last grew
    events: Events = Events()
    # Automatic IGG: what the latest epoch showed more units to be worth. Growth ends below 1.
    growth_need: float | None = None
    fits: tuple[Fit, ...] = ()  # of the recent sizes, which that is told from

    def __post_init__(self) -> None:
        self.weights.flags.writeable = self.errors.flags.writeable = False

    @property
    def progress(self) -> float:
        """The moment in epochs."""
        return self.moment.epoch + self.moment.step / (self.epoch_samples + 2)
