"""Where units sit, and which of them are neighbours (Villmann et al., §5)."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from gridlab.errors import GridlabError
from gridlab.kernels.compiler import as_input
from gridlab.kernels.graphs import connected_parts, path_lengths
from gridlab.maps.delaunay import delaunay_pairs
from gridlab.maps.pairs import unique_pairs
from gridlab.maps.shapes import MAX_UNITS, check_shape, format_shape

_ROW_HEIGHT = math.sqrt(0.75)


class Lattice(ABC):
    """Units with positions. `connections` is the strong neighbourhood, as sorted pairs."""

    positions: np.ndarray
    connections: np.ndarray

    @abstractmethod
    def weak_distances(self, pairs: np.ndarray) -> np.ndarray:
        """The distance of each pair in the weak neighbourhood."""

    @property
    def units(self) -> int:
        return len(self.positions)

    @property
    def periods(self) -> np.ndarray:
        """The length of each axis that wraps, and infinity for the others."""
        return np.full(self.positions.shape[1], np.inf)

    @cached_property
    def parts(self) -> np.ndarray:
        """For each unit, the connected part that it belongs to."""
        return connected_parts(self.connections, self.units)


class Regular(Lattice):
    """A full lattice with its units in C order. They sit in the `cells` of a rectangular table."""

    kind: ClassVar[str]

    def __init__(self, shape: Sequence[int], wrapped: bool = False) -> None:
        self.shape = check_shape(shape, self.kind, wrapped)
        self.wrapped = wrapped
        self.indices = np.indices(self.shape).reshape(len(self.shape), -1).T
        self.cells, self.table_shape, self.spacing = self._layout()
        self.positions = as_input(self.cells * self.spacing, np.float64)
        pairs = []
        for step in self._steps():
            others = self.indices + step
            inside = wrapped | ((others >= 0) & (others < self.shape)).all(axis=1)
            numbers = np.ravel_multi_index(tuple(others.T), self.shape, mode="wrap")
            pairs.append(np.column_stack([np.arange(self.units), numbers])[inside])
        self.connections = unique_pairs(np.concatenate(pairs), self.units)

    @abstractmethod
    def _layout(self) -> tuple[np.ndarray, tuple[int, ...], tuple[float, ...]]:
        """The units' cells, the table's shape, and the distance between cells on each axis."""

    @abstractmethod
    def _steps(self) -> Sequence[Any]:
        """What to add to the indices to reach the connected units, one way only."""

    @property
    def periods(self) -> np.ndarray:
        return np.multiply(self.table_shape, self.spacing) if self.wrapped else super().periods

    def _cell_offsets(self, pairs: np.ndarray) -> np.ndarray:
        offsets = np.abs(self.cells[pairs[:, 0]] - self.cells[pairs[:, 1]])
        return np.minimum(offsets, self.table_shape - offsets) if self.wrapped else offsets

    def __repr__(self) -> str:
        name = f"{format_shape(self.shape)} {self.kind}"
        return f"{name}, wrapped" if self.wrapped else name


class Rectangular(Regular):
    kind = "rectangular"

    def _layout(self) -> tuple[np.ndarray, tuple[int, ...], tuple[float, ...]]:
        return self.indices, self.shape, (1.0,) * len(self.shape)

    def _steps(self) -> Sequence[Any]:
        return list(np.eye(len(self.shape), dtype=int))

    def weak_distances(self, pairs: np.ndarray) -> np.ndarray:
        return self._cell_offsets(pairs).max(axis=1)  # the maximum norm, Cor. 5.1


class Hexagonal(Regular):
    """Rows × columns. Odd rows shift by half a unit, and rows are √0.75 apart."""

    kind = "hexagonal"

    def _layout(self) -> tuple[np.ndarray, tuple[int, ...], tuple[float, ...]]:
        row, column = self.indices.T
        cells = np.column_stack([row, 2 * column + row % 2])
        return cells, (self.shape[0], 2 * self.shape[1]), (_ROW_HEIGHT, 0.5)

    def _steps(self) -> Sequence[Any]:
        odd = self.indices[:, :1] % 2 * (0, 1)
        return [(0, 1), np.add((1, -1), odd), np.add((1, 0), odd)]

    def weak_distances(self, pairs: np.ndarray) -> np.ndarray:
        # Steps along the connections (Cor. 5.2): each row crossed also covers half a column.
        rows, half_columns = self._cell_offsets(pairs).T
        return rows + np.maximum(half_columns - rows, 0) // 2


REGULAR: dict[str, type[Regular]] = {"rectangular": Rectangular, "hexagonal": Hexagonal}


class Grid(Lattice):
    """Any lattice in the plane, such as a grown one."""

    def __init__(self, positions: np.ndarray, connections: np.ndarray) -> None:
        self.positions = as_input(positions)
        self.connections = unique_pairs(connections, self.units)

    @classmethod
    def checked(cls, positions: Any, connections: Any) -> "Grid":
        positions, pairs = np.array(positions), np.asarray(connections)
        if positions.dtype.kind not in "iuf" or positions.shape[1:] != (2,):
            raise GridlabError("Positions must be numbers, units × 2.")
        if not 2 <= len(positions) <= MAX_UNITS:
            raise GridlabError(f"A map has 2 to {MAX_UNITS:,} units, not {len(positions):,}.")
        if not np.isfinite(positions).all() or len(np.unique(positions, axis=0)) < len(positions):
            raise GridlabError("Every unit needs a finite position of its own.")
        if pairs.size and (
            pairs.shape[1:] != (2,) or not np.isin(pairs, range(len(positions))).all()
        ):
            raise GridlabError(
                f"Connections must be pairs of units from 0 to {len(positions) - 1}."
            )
        return cls(positions, pairs.reshape(-1, 2))

    @cached_property
    def delaunay(self) -> np.ndarray:
        """The weak neighbours, as sorted pairs."""
        return delaunay_pairs(self.positions)

    def weak_distances(self, pairs: np.ndarray) -> np.ndarray:
        return path_lengths(self.delaunay, self.units, pairs)  # Def. 5.2

    def __repr__(self) -> str:
        return f"grid of {self.units} units"
