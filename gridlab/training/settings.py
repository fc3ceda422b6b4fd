"""What the settings of all training methods share."""

from typing import TYPE_CHECKING, Any

from gridlab.maps.shapes import MAX_UNITS
from gridlab.settings import Settings, setting

MAX_EPOCHS = 1_000_000
MAX_SEED = 2**32 - 1


class TrainingSettings(Settings):
    """A method's settings. Each declares its `kind`, which is its name, and a `seed`."""

    if TYPE_CHECKING:
        kind: str = ""
        seed: int = 0

    @property
    def batch(self) -> bool:
        """Whether an epoch is one update, and so cannot be split."""
        return False


def seed_setting() -> Any:
    help = "One seed gives one result, whether the run is played, stepped or resumed."
    return setting(0, "Seed", help, fresh=True, ge=0, le=MAX_SEED)


def sigma_setting(default: float | None, when: str, note: str, most: float = MAX_UNITS) -> Any:
    help = f"The neighbourhood's radius σ, in lattice steps, at the {when} of {note}"
    return setting(default, f"σ at {when}", help, advanced=True, ge=0.01, le=most)


def epsilon_setting(default: float | None, when: str, note: str) -> Any:
    help = f"The learning rate ε at the {when} of {note}"
    return setting(default, f"ε at {when}", help, advanced=True, gt=0, le=1)
