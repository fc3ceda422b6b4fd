"""Any lattice laid flat: a long chain in rows, and more than two axes as slices."""

import math
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from gridlab.maps.lattice import Hexagonal, Lattice, Rectangular
from gridlab.maps.pairs import unique_pairs

_STRAIGHT_CHAIN = 16


@dataclass(frozen=True, eq=False)
class GridGeometry:
    """Units in the cells of a table. y runs downward."""

    cells: np.ndarray  # units × (column, row)
    pitch: tuple[float, float] = (1, 1)
    span: int = 1  # the columns that a unit covers
    captions: tuple[tuple[float, float, str], ...] = ()
    wired: bool = False  # whether the connections say more than the cells do

    @property
    def points(self) -> np.ndarray:
        return (self.cells + np.array([self.span, 1]) / 2) * self.pitch

    @property
    def rectangle(self) -> tuple[float, ...]:
        """Left, top, width and height."""
        low, high = self.cells.min(axis=0), self.cells.max(axis=0) + np.array([self.span, 1])
        return (*(low * self.pitch), *((high - low) * self.pitch))

    def table(self, values: np.ndarray, blank: int) -> np.ndarray:
        columns, rows = (self.cells - self.cells.min(axis=0)).T
        table = np.full((rows.max() + 1, columns.max() + self.span), blank, values.dtype)
        for part in range(self.span):
            table[rows, columns + part] = values
        return table

    @cached_property
    def neighbours(self) -> np.ndarray:
        """The pairs of units whose cells touch."""
        table = self.table(np.arange(len(self.cells)), -1)
        pairs = np.vstack(
            [np.column_stack([each[:-1].ravel(), each[1:].ravel()]) for each in (table, table.T)]
        )
        return unique_pairs(pairs[(pairs >= 0).all(axis=1)], len(self.cells))


@lru_cache(maxsize=8)
def grid_geometry(lattice: Lattice) -> GridGeometry:
    if isinstance(lattice, Hexagonal):
        return GridGeometry(lattice.cells[:, ::-1], (0.5, math.sqrt(0.75)), span=2)
    if not isinstance(lattice, Rectangular):
        return GridGeometry(np.round(lattice.positions[:, ::-1]).astype(int), wired=True)
    if len(lattice.shape) == 1:
        return _winding(lattice.units)
    return _slices(lattice) if len(lattice.shape) > 2 else GridGeometry(lattice.cells[:, ::-1])


def _winding(units: int) -> GridGeometry:
    width = units if units <= _STRAIGHT_CHAIN else math.ceil(math.sqrt(1.5 * units))
    rows, columns = np.divmod(np.arange(units), width)
    return GridGeometry(
        np.column_stack([np.where(rows % 2, width - 1 - columns, columns), rows]), wired=True
    )


def _slices(lattice: Rectangular) -> GridGeometry:
    """A sheet of the first two axes for each place on the others."""
    height, width, *rest = lattice.shape
    sheets = math.prod(rest)
    across = (
        rest[-1]
        if len(rest) > 1
        else min(sheets, math.ceil(math.sqrt(1.3 * sheets * height / width)))
    )
    across = math.ceil(sheets / math.ceil(sheets / across))  # rows of even length
    gap = 1 + max(height, width) // 5
    corners = np.column_stack(np.divmod(np.arange(sheets), across)[::-1]) * (
        width + 1,
        height + gap,
    )
    sheet = np.ravel_multi_index(tuple(lattice.cells[:, 2:].T), rest)
    names = (f"slice {','.join(map(str, place))}" for place in np.ndindex(*rest))
    captions = tuple((x, y, name) for (x, y), name in zip(corners.tolist(), names, strict=True))
    return GridGeometry(corners[sheet] + lattice.cells[:, 1::-1], captions=captions)
