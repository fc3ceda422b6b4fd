"""The one transform: from the file's units to the space that a map is trained in, and back."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class Transform:
    """scaled = (warp(value) − centre) ÷ (scale · unit), where plain Euclidean distance applies.

    `warp` is the part that is not linear. The kernels take warped rows and `scale`, so rows that
    need no warp are never copied. The centre keeps an offset from using up float32's precision,
    and the unit keeps squares in range. Neither changes which unit is a row's nearest.
    """

    centre: np.ndarray
    scale: np.ndarray
    unit: float = 1.0

    def warp(self, values: np.ndarray) -> np.ndarray:
        return values

    def unwarp(self, warped: np.ndarray) -> np.ndarray:
        return warped

    def scaled(self, warped: np.ndarray) -> np.ndarray:
        return (warped - self.centre) / (self.scale * self.unit)

    def unscaled(self, scaled: np.ndarray) -> np.ndarray:
        return scaled * (self.scale * self.unit) + self.centre

    def inward(self, values: np.ndarray) -> np.ndarray:
        return self.scaled(self.warp(values)).astype(np.float32)

    def outward(self, weights: np.ndarray) -> np.ndarray:
        return self.unwarp(self.unscaled(weights))
