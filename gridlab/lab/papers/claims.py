"""A claim: a bound on a measure of a gallery entry's map, judged over seeds."""

from typing import Literal, Self

import numpy as np
from pydantic import field_validator, model_validator

from gridlab.lab.papers.figures import CHECKS
from gridlab.measures.catalogue import MEASURES
from gridlab.settings import Settings

SHARE_OF_SEEDS = 0.9


class Claim(Settings):
    text: str
    paper: str = ""  # the paper's own figure
    map: str
    measure: str
    region: str | None = None  # of the data, for a measure that takes one
    # Another map, as "map" or "entry/map", whose figure with the same seed is subtracted from this
    # one, or divides it.
    minus: str | None = None
    divided_by: str | None = None
    at_least: float | None = None
    at_most: float | None = None
    above: float | None = None
    below: float | None = None
    judged: Literal["seeds", "median"] = "seeds"

    @field_validator("measure")
    @classmethod
    def _check_measure(cls, name: str) -> str:
        if name not in (names := [*MEASURES, *CHECKS]):
            raise ValueError(f"“{name}” is none of the measures: {', '.join(names)}.")
        return name

    @model_validator(mode="after")
    def _check_bounded(self) -> Self:
        if not self._bounds():
            raise ValueError(f"The claim “{self.text}” has no bound, so it cannot fail.")
        return self

    def _bounds(self) -> list[tuple[np.ufunc, float]]:
        tests = (np.greater_equal, np.less_equal, np.greater, np.less)
        limits = (self.at_least, self.at_most, self.above, self.below)
        return [pair for pair in zip(tests, limits, strict=True) if pair[1] is not None]  # type: ignore[misc]

    def met_by(self, figures: np.ndarray) -> np.ndarray:
        """Which figures are within the bounds. An undefined one is not."""
        return np.all([test(figures, limit) for test, limit in self._bounds()], axis=0)

    def holds(self, figures: np.ndarray) -> bool:
        if self.judged == "median":
            return bool(self.met_by(np.median(figures)))
        return bool(self.met_by(figures).mean() >= SHARE_OF_SEEDS)
