"""The one transform: from the file's units to the space that a map is trained in, and back."""

from dataclasses import dataclass, field

import numpy as np

from gridlab.data.warps import Far, Warp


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
    warping: Warp = field(default_factory=Warp)

    def warp(self, values: np.ndarray, far: Far = "placed") -> np.ndarray:
        return self.warping.forward(values, far)

    def unwarp(self, warped: np.ndarray) -> np.ndarray:
        return self.warping.backward(warped)

    def scaled(self, warped: np.ndarray) -> np.ndarray:
        return (warped - self.centre) / (self.scale * self.unit)

    def unscaled(self, scaled: np.ndarray) -> np.ndarray:
        return scaled * (self.scale * self.unit) + self.centre

    def inward(self, values: np.ndarray) -> np.ndarray:
        """Weights, or a single one, from the file's units to the training space."""
        warped = self.warp(np.atleast_2d(values), "held").reshape(values.shape)
        return self.scaled(warped).astype(np.float32)

    def outward(self, weights: np.ndarray, like: np.ndarray | None = None) -> np.ndarray:
        return self.warping.backward(self.unscaled(weights), like)
