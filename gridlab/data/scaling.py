"""From the file's units to the space that a map is trained in, and back."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from gridlab.data.dataset import Dataset

ScalingMethod = Literal["standardise", "range", "none"]


@dataclass(frozen=True, eq=False)
class Scaling:
    """scaled = (value − offset) ÷ scale, a feature at a time."""

    offset: np.ndarray
    scale: np.ndarray

    @classmethod
    def fit(cls, data: Dataset, method: ScalingMethod) -> "Scaling":
        features = data.values.shape[1]
        if method == "none":
            return cls(np.zeros(features), np.ones(features))
        if method == "range":
            offset = np.nanmin(data.values, axis=0).astype(float)
            scale = np.nanmax(data.values, axis=0) - offset
        else:
            offset = np.nanmean(data.values, axis=0, dtype=float)
            scale = np.nanstd(data.values, axis=0, dtype=float)
        return cls(offset, np.where(scale > 0, scale, 1.0))

    def apply(self, values: np.ndarray) -> np.ndarray:
        return (values - self.offset) / self.scale

    def invert(self, scaled: np.ndarray) -> np.ndarray:
        return scaled * self.scale + self.offset


def default_scaling(data: Dataset) -> ScalingMethod:
    """A table's columns come in any units; a distribution's share one."""
    return "none" if data.distribution else "standardise"
