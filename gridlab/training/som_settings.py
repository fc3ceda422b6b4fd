"""The settings of a self-organizing map."""

import math
from typing import Any, Literal, Self

from pydantic import field_validator, model_validator

from gridlab.maps.shapes import check_shape, default_units, parse_shape, shape_for
from gridlab.training.settings import (
    MAX_EPOCHS,
    TrainingSettings,
    epsilon_setting,
    seed_setting,
    setting,
    sigma_setting,
)


class SomSettings(TrainingSettings):
    """A self-organizing map on a fixed lattice."""

    kind: Literal["som"] = "som"
    shape: tuple[int, ...] | None = setting(
        None,
        "Shape",
        "Units along each axis of the lattice A: 100 is a chain, 16x16 a sheet, 7x6x6 a block. "
        "Automatic: a square of about 5√rows units, at most 1,024.",
        fresh=True,
    )
    lattice: Literal["rectangular", "hexagonal"] = setting(
        "rectangular", "Lattice", "How the units of A are arranged and connected.", fresh=True
    )
    wrapped: bool = setting(
        False,
        "Wrapped",
        "Join opposite borders: a chain becomes a ring, a sheet a torus.",
        fresh=True,
    )
    method: Literal["online", "batch"] = setting(
        "online",
        "Updates",
        "Online: each sample v moves the weights by ε·h·(v − w). "
        "Batch: each epoch sets every weight to the h-weighted mean of the data.",
        fresh=True,
    )
    epochs: int | None = setting(
        None,
        "Epochs",
        "Passes over the rows. Automatic: in batch 30, or more so that σ falls by about 7% in "
        "each; online, 10 passes up to two million samples, and at least 500 samples a unit.",
        ge=1,
        le=MAX_EPOCHS,
    )
    guided: bool = setting(
        False,
        "Φ-guided",
        "Watch Φ while σ falls. When the map stays folded after it was preserved, "
        "σ goes back up and stays there. A late rise makes the run a little longer.",
    )
    seed: int = seed_setting()
    start: Literal["components", "random", "flat"] = setting(
        "components",
        "Start",
        "The first weights w: a grid along the principal components, random rows, "
        "or a flat grid along the first features.",
        fresh=True,
        advanced=True,
    )
    sigma_start: float | None = sigma_setting(
        None, "start", "the run. Automatic: half the longest side."
    )
    sigma_end: float | None = sigma_setting(
        None, "end", "the run. Automatic: 1, or less on a small map."
    )
    epsilon_start: float = epsilon_setting(0.5, "start", "an online run.")
    epsilon_end: float = epsilon_setting(0.01, "end", "an online run.")
    guide_max_age: int | None = setting(
        None,
        "Guide's maximum age",
        "The links that guide σ are dropped past this age, a_max, so that folds which only thin "
        "noise makes do not raise σ. Without it, they never age.",
        unset="none",
        advanced=True,
        ge=0,
        le=10**9,
    )

    @field_validator("shape", mode="before")
    @classmethod
    def _read_shape(cls, shape: Any) -> Any:
        if isinstance(shape, str):
            return parse_shape(shape)
        return shape if shape is None or hasattr(shape, "__len__") else (shape,)

    @model_validator(mode="after")
    def _check_shape(self) -> Self:
        if self.shape is not None:
            check_shape(self.shape, self.lattice, self.wrapped)
        return self

    @property
    def batch(self) -> bool:
        return self.method == "batch"

    def resolved(self, rows: int) -> Self:
        """These settings with every automatic value filled in."""
        even = self.wrapped and self.lattice == "hexagonal"
        shape = self.shape or shape_for(default_units(rows), 2, even)
        samples = max(500 * math.prod(shape), min(10 * rows, 2_000_000))
        sigma_start = self.sigma_start or max(shape) / 2
        sigma_end = self.sigma_end or min(1.0, max(shape) / 12, sigma_start)
        # Where σ falls faster, a batch map folds in several places at once.
        batches = max(30, int(15 * math.log(sigma_start / sigma_end)))
        epochs = batches if self.method == "batch" else min(math.ceil(samples / rows), MAX_EPOCHS)
        return self.changed(
            shape=shape,
            epochs=self.epochs or epochs,
            sigma_start=sigma_start,
            sigma_end=sigma_end,
        )
