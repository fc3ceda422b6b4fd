"""A map: weights on a lattice."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from gridlab.data.frames import checked
from gridlab.data.names import Names
from gridlab.data.transforms import Transform
from gridlab.data.warps import Far
from gridlab.errors import GridlabError
from gridlab.kernels.compiler import as_input, as_rows
from gridlab.kernels.nearest import nearest_units
from gridlab.kernels.rows import distances_to_units
from gridlab.maps.lattice import Grid, Hexagonal, Lattice, Rectangular, Regular


class Map:
    """Units with lattice positions, connections and weights.

    A map carries the transform that it was trained with, so it takes rows as they are in the
    file, and its `weights` are in the file's units. Distances hold between `scaled(X)` and
    `scaled_weights`, or between `warp(X)` and `warped_weights` once divided by `scale`.
    """

    def __init__(self, lattice: Lattice, weights: Any, scale: np.ndarray | None = None) -> None:
        weights = np.array(weights, np.float64)
        if isinstance(lattice, Regular) and weights.shape[:-1] == lattice.shape:
            weights = weights.reshape(lattice.units, -1)
        if weights.ndim != 2 or len(weights) != lattice.units or not weights.size:
            raise GridlabError(
                f"The weights must be {lattice.units} units × features, not {weights.shape}."
            )
        if not np.isfinite(weights).all():
            raise GridlabError("The weights must all be finite numbers.")
        self.lattice = lattice
        self.features: list[str] | None = None  # if known, a data frame is matched by them
        self.weights = self.warped_weights = as_input(weights)
        self.scale = as_input(np.ones(weights.shape[1]) if scale is None else scale, np.float64)

    @cached_property
    def transform(self) -> Transform:
        """For a map that was not trained here: one that centres its weights at a size of 1."""
        with np.errstate(over="ignore", invalid="ignore"):
            centre = self.weights.mean(axis=0)
            size = abs((self.weights - centre) / self.scale).max()
        return Transform(centre, self.scale, size or 1.0)

    @classmethod
    def trained(cls, lattice: Lattice, weights: np.ndarray, transform: Transform) -> "Map":
        """The map whose `weights` are in the training space of `transform`."""
        map = cls(lattice, transform.unscaled(weights), transform.scale)
        map.transform, map.weights = transform, as_input(transform.unwarp(map.warped_weights))
        return map

    @classmethod
    def rectangular(cls, shape: Sequence[int], weights: Any, wrapped: bool = False) -> "Map":
        """A map of any dimension, with its units in C order."""
        return cls(Rectangular(shape, wrapped), weights)

    @classmethod
    def hexagonal(cls, shape: Sequence[int], weights: Any, wrapped: bool = False) -> "Map":
        """Rows × columns of units in C order; odd rows are shifted by half a unit."""
        return cls(Hexagonal(shape, wrapped), weights)

    @classmethod
    def grid(cls, positions: Any, connections: Any, weights: Any) -> "Map":
        """Any 2-D lattice."""
        return cls(Grid.checked(positions, connections), weights)

    @property
    def positions(self) -> np.ndarray:
        return self.lattice.positions

    @property
    def connections(self) -> np.ndarray:
        return self.lattice.connections

    def check_rows(self, X: Any) -> np.ndarray:
        """`X` as an array of rows that this map can place."""
        if self.features and hasattr(X, "columns"):
            in_order = not set(self.features) <= set(X.columns)
            found = Names(list(map(str, X.columns))).match(self.features, "the frame", in_order)
            X = X if in_order else X[[X.columns[index] for index in found]]
        values = np.asarray(checked(X))
        if values.dtype.kind not in "biuf":
            try:
                frame = hasattr(X, "iloc")  # pandas has a missing value of its own
                values = X.to_numpy(float, na_value=np.nan) if frame else values.astype(np.float64)
            except (TypeError, ValueError) as error:
                raise GridlabError(f"The data must be numbers: {error}") from None
        if values.shape[1:] != self.weights.shape[1:]:
            raise GridlabError(
                f"The data must be rows × {self.weights.shape[1]} features, not {values.shape}."
            )
        return as_rows(values)

    def warp(self, X: Any, far: Far = "placed") -> np.ndarray:
        return self.transform.warp(self.check_rows(X), far)

    def two_nearest(self, X: Any) -> np.ndarray:
        """Each row's nearest and second-nearest unit, or −1 for a row with no value."""
        return nearest_units(self.warp(X), self.warped_weights, 2, self.scale)

    def nearest(self, X: Any) -> np.ndarray:
        """Each row's unit, or −1 for a row with no value."""
        return nearest_units(self.warp(X), self.warped_weights, 1, self.scale)[:, 0]

    def distances(self, X: Any, units: np.ndarray) -> np.ndarray:
        """Each row's distance to its given unit, made up for the values that it lacks.

        A far outlier counts as if it lay at its fence: enough to stand out, not to swamp a mean.
        """
        return distances_to_units(self.warp(X, "held"), self.warped_weights, self.scale, units)[0]

    def scaled(self, X: Any, far: Far = "placed") -> np.ndarray:
        return self.transform.scaled(self.warp(X, far))

    @property
    def scaled_weights(self) -> np.ndarray:
        return self.transform.scaled(self.warped_weights)

    def __repr__(self) -> str:
        return f"<Map: {self.lattice!r}, {self.weights.shape[1]} features>"
