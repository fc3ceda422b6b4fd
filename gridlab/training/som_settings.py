"""The settings of a self-organizing map."""

import math
from typing import Any, Literal, Self

from pydantic import field_validator, model_validator

from gridlab.errors import GridlabError
from gridlab.maps.shapes import check_shape, default_units, parse_shape, shape_for
from gridlab.training.settings import (
    MAX_EPOCHS,
    TrainingSettings,
    epsilon_setting,
    seed_setting,
    setting,
    sigma_setting,
)

COARSE_TO_FINE = "coarse-to-fine"
_ONLINE_ONLY = ("epochs", "guided", "epsilon_start", "epsilon_end")
# Samples × units × (features + 4). The online rule takes about a tenth of a second for this much.
_LARGE_RUN = 5e9
_FIRST_SIDE = 9  # the most that the coarsest lattice has
_MOST_LEVELS = 16
_LEAST_UNFOLDED = 400  # units of the coarsest lattice


class SomSettings(TrainingSettings):
    """A self-organizing map on a fixed lattice."""

    kind: Literal["som"] = "som"
    shape: tuple[int, ...] | None = setting(
        None,
        "Shape",
        "Units along each axis of the lattice A: 100 is a chain, 16x16 a sheet, 7x6x6 a block. "
        "Automatic: about 5√rows units, at most 1,024, as a square or, from an unfolded start, "
        "in the data's proportions.",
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
    method: Literal["auto", "online", "batch", "coarse-to-fine"] = setting(
        "auto",
        "Updates",
        "Online: each sample v moves the weights by ε·h·(v − w). "
        "Batch: each epoch sets every weight to the h-weighted mean of the data. "
        "Coarse to fine: batch epochs on samples, while the lattice doubles up to its shape. "
        "Auto: coarse to fine on a large run, unless epochs, σ, ε or Φ-guided are set; "
        "otherwise online.",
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
    start: Literal["auto", "components", "unfolded", "random", "flat"] = setting(
        "auto",
        "Start",
        "The first weights w: a grid along the principal components, a sheet that is unfolded "
        "along the data, random rows, or a flat grid along the first features. "
        "Auto: unfolded where a small trial shows that it fits better, otherwise components.",
        fresh=True,
        advanced=True,
    )
    sigma_start: float | None = sigma_setting(
        None, "start", "the run. Automatic: half the longest side, or 1 from an unfolded start."
    )
    sigma_end: float | None = sigma_setting(
        None, "end", "the run. Automatic: 1, or less on a small map."
    )
    epsilon_start: float | None = epsilon_setting(
        None, "start", "an online run. Automatic: 0.5, or 0.1 from an unfolded start."
    )
    epsilon_end: float | None = epsilon_setting(None, "end", "an online run. Automatic: 0.01.")
    levels: int | None = setting(
        None,
        "Levels",
        "The sizes that the lattice passes through from coarse to fine. "
        f"Automatic: enough that the first has at most {_FIRST_SIDE} units a side.",
        fresh=True,
        advanced=True,
        ge=1,
        le=_MOST_LEVELS,
    )
    fine_epochs: int | None = setting(
        None,
        "Fine epochs",
        "The epochs at full size, from coarse to fine. Automatic: 10, or 30 with a single level.",
        advanced=True,
        ge=1,
        le=MAX_EPOCHS,
    )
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

    @field_validator("method", "start", mode="before")
    @classmethod
    def _read_automatic(cls, choice: Any) -> Any:
        return "auto" if choice is None else choice

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        if self.shape is not None:
            check_shape(self.shape, self.lattice, self.wrapped)
        if self.method == COARSE_TO_FINE and (given := self._given(*_ONLINE_ONLY)):
            raise GridlabError(
                f"A run from coarse to fine has no use for {' or '.join(given)}. "
                "Set Updates (method) to online, or change Fine epochs (fine_epochs)."
            )
        if self.start == "unfolded" and not self.can_unfold:
            raise GridlabError("Only a chain or a sheet that is not wrapped can start unfolded.")
        return self

    @property
    def can_unfold(self) -> bool:
        return not self.wrapped and len(self.shape or ()) <= 2

    @property
    def axes(self) -> int:
        """Those of the shape that have more than one unit."""
        assert self.shape
        return sum(side > 1 for side in self.shape)

    @property
    def scheduled(self) -> bool:
        """Whether someone has set the course of training, which no automatic choice overrides."""
        return bool(self._given(*_ONLINE_ONLY, "sigma_start", "sigma_end"))

    def _given(self, *names: str) -> list[str]:
        return [name for name in names if getattr(self, name)]

    @property
    def batch(self) -> bool:
        return self.method in ("batch", COARSE_TO_FINE)

    def sized(self, rows: int, features: int) -> Self:
        """These settings with the shape, the method and the start decided."""
        even = self.wrapped and self.lattice == "hexagonal"
        shape = self.shape or shape_for(default_units(rows), 2, even)
        method: str = self.method
        if method == "auto":
            work = _online_samples(shape, rows) * math.prod(shape) * (features + 4)
            method = "online" if self.scheduled or work < _LARGE_RUN else COARSE_TO_FINE
        start = "components" if self.start == "auto" else self.start
        return self.changed(shape=shape, method=method, start=start)

    def resolved(self, rows: int, features: int = 1) -> Self:
        """These settings with every automatic value filled in that their method uses."""
        sized = self.sized(rows, features)
        shape = sized.shape
        assert shape
        if sized.start == "unfolded":
            sized = sized._keeping_unfolded(shape)
        if sized.method == COARSE_TO_FINE:
            return sized._resolved_levels(shape)
        sigma_start = sized.sigma_start or max(shape) / 2
        sigma_end = sized.sigma_end or min(1.0, max(shape) / 12, sigma_start)
        if sized.method == "batch":
            # Where σ falls faster, a batch map folds in several places at once.
            epochs = max(30, int(15 * math.log(sigma_start / sigma_end)))
        else:
            epochs = min(math.ceil(_online_samples(shape, rows) / rows), MAX_EPOCHS)
        return sized.changed(
            epochs=self.epochs or epochs,
            sigma_start=sigma_start,
            sigma_end=sigma_end,
            epsilon_start=sized.epsilon_start or 0.5,
            epsilon_end=self.epsilon_end or 0.01,
        )

    def _keeping_unfolded(self, shape: tuple[int, ...]) -> Self:
        """A wide σ, or a coarse lattice, would pull a rolled-up sheet through itself."""
        narrow = min(max(min(shape) / 10, 0.5), 1.0, self.sigma_start or 1.0)
        end = self.sigma_end or narrow
        kept = self.changed(sigma_start=self.sigma_start or max(end, 1.0), sigma_end=end)
        if self.method != COARSE_TO_FINE:
            return kept.changed(epsilon_start=self.epsilon_start or 0.1)
        halvings = math.log(math.prod(shape) / _LEAST_UNFOLDED, 2**self.axes)
        return kept.changed(levels=self.levels or 1 + max(int(halvings), 0))

    def _resolved_levels(self, shape: tuple[int, ...]) -> Self:
        side = max(shape)
        levels = self.levels or 1 + max(math.ceil(math.log2(side / _FIRST_SIDE)), 0)
        # The online rule leaves a large map smoother than its last σ would, and this matches it.
        breadth = math.sqrt(side * math.sqrt(math.prod(shape)))  # a square's side
        widening = max(breadth / 40, 1) ** 0.15
        return self.changed(
            levels=levels,
            fine_epochs=self.fine_epochs or (10 if levels > 1 else 30),
            sigma_start=self.sigma_start or max(side / 2**levels, 0.5),
            sigma_end=self.sigma_end or min(widening, side / 12, self.sigma_start or math.inf),
        )


def _online_samples(shape: tuple[int, ...], rows: int) -> int:
    return max(500 * math.prod(shape), min(10 * rows, 2_000_000))
