"""The settings of Incremental Grid Growing."""

from typing import Any, Literal, Self

from pydantic import model_validator

from gridlab.errors import GridlabError
from gridlab.maps.shapes import MAX_UNITS, default_units
from gridlab.training.settings import (
    MAX_EPOCHS,
    TrainingSettings,
    epsilon_setting,
    seed_setting,
    setting,
    sigma_setting,
)

MAX_IGG_SIGMA = 10
_SCHEDULES = {
    "automatic": {"sigma_start": 0.6, "sigma_end": 0.4, "samples_per_unit": 40},
    "paper": {"sigma_start": 1.0, "sigma_end": 0.35, "samples_per_unit": 100},
}
_PAPER = {"rule": "paper"}


class IggSettings(TrainingSettings):
    """Incremental Grid Growing (Blackmore and Miikkulainen, §III)."""

    kind: Literal["igg"] = "igg"
    rule: Literal["automatic", "paper"] = setting(
        "automatic",
        "Rule",
        "Automatic: lay the grid out in the shape of the data, and stop growing when more units no "
        "longer help. Paper: grow at one unit an epoch, and cut and join by two thresholds.",
        fresh=True,
    )
    max_units: int | None = setting(
        None,
        "Units",
        "Growth stops at this many units. Automatic: when more units no longer help, at about "
        "5√rows at the latest; under the paper's rule, at 5√rows or 100.",
        ge=4,
        le=MAX_UNITS,
    )
    connect: float = setting(
        1.5,
        "Connect below",
        "Grid neighbours whose weights are nearer than this are joined.",
        when=_PAPER,
        ge=0,
    )
    disconnect: float = setting(
        2.3,
        "Disconnect above",
        "Connected units whose weights are farther than this are cut.",
        when=_PAPER,
        gt=0,
    )
    seed: int = seed_setting()
    thresholds: Literal["relative", "absolute"] = setting(
        "relative",
        "Thresholds",
        "Relative: the two thresholds are multiples of the mean distance between connected units. "
        "Absolute: they are distances in the scaled data.",
        when=_PAPER,
        advanced=True,
    )
    sigma_start: float | None = sigma_setting(
        None, "start", "each epoch. Automatic: 0.6, or 1 under the paper's rule.", MAX_IGG_SIGMA
    )
    sigma_end: float | None = sigma_setting(
        None, "end", "each epoch. Automatic: 0.4, or 0.35 under the paper's rule.", MAX_IGG_SIGMA
    )
    epsilon_start: float = epsilon_setting(0.08, "start", "each epoch.")
    epsilon_end: float = epsilon_setting(0.02, "end", "each epoch.")
    # Under the paper's rule, a small grid that learns much more than this in an epoch twists.
    samples_per_unit: int | None = setting(
        None,
        "Samples a unit",
        "An epoch presents this many samples a unit. Automatic: 40, or 100 under the paper's rule.",
        advanced=True,
        ge=1,
        le=100_000,
    )
    least_samples: int = setting(
        400, "Least samples", "No epoch presents fewer samples.", advanced=True, ge=1, le=10**9
    )
    settling_epochs: int = setting(
        5,
        "Settling epochs",
        "The run ends after this many epochs without growth.",
        advanced=True,
        ge=1,
        le=MAX_EPOCHS,
    )

    @model_validator(mode="after")
    def _check_thresholds(self) -> Self:
        if self.connect > self.disconnect:
            raise GridlabError(
                f"The connect threshold ({self.connect:g}) is above the disconnect threshold "
                f"({self.disconnect:g}), so the same units would be both joined and cut."
            )
        return self

    @classmethod
    def asked(cls, **given: Any) -> Self:
        """From the arguments that someone gave: a threshold asks for the paper's rule."""
        thresholds = [
            name for name in given if name in cls.model_fields and not cls().applies(name)
        ]
        if thresholds and given.setdefault("rule", "paper") == "automatic":
            raise GridlabError(f"The automatic rule has no use for {' or '.join(thresholds)}.")
        return cls.of(**given)

    def resolved(self, rows: int) -> Self:
        """These settings with every automatic value filled in that is known before the run."""
        usual = _SCHEDULES[self.rule].items()
        filled = self.changed(**{name: getattr(self, name) or value for name, value in usual})
        if self.rule == "automatic":
            return filled
        return filled.changed(max_units=self.max_units or min(default_units(rows), 100))
