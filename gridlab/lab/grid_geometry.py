"""Any lattice laid flat: a long chain in rows, and more than two axes as slices."""

import itertools
import math
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache

import numpy as np

from gridlab.maps.lattice import Hexagonal, Lattice, Rectangular
from gridlab.maps.pairs import find_keys, pair_keys, unique_pairs

_STRAIGHT_CHAIN = 16
_AROUND = np.array(list(itertools.product((-1, 0, 1), repeat=2)))
_FARTHEST_NUDGE = 3  # cells
_NUDGES = sorted(
    itertools.product(range(-_FARTHEST_NUDGE, _FARTHEST_NUDGE + 1), repeat=2),
    key=lambda nudge: math.hypot(*nudge),
)
_NUDGED_PARTS = 24  # the largest


@dataclass(frozen=True, eq=False)
class GridGeometry:
    """Units in the cells of a table. y runs downward."""

    cells: np.ndarray  # units × (column, row)
    pitch: tuple[float, float] = (1, 1)
    span: int = 1  # the columns that a unit covers
    captions: tuple[tuple[float, float, str], ...] = ()
    wired: bool = False  # whether the connections say more than the cells do
    # The units in adjacent cells of a grown grid that are not connected.
    slits: np.ndarray = field(default_factory=lambda: np.empty((0, 2), int))

    @cached_property
    def points(self) -> np.ndarray:
        return (self.cells + np.array([self.span, 1]) / 2) * self.pitch

    @cached_property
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

    def borders(self, groups: np.ndarray) -> np.ndarray:
        """The neighbours that are in different `groups`."""
        return self.neighbours[np.ptp(groups[self.neighbours], axis=1) > 0]

    @property
    def corners(self) -> np.ndarray:
        """A cell's corners around its middle, in order."""
        if self.span == 1:
            return np.array([(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)])
        angles = np.radians(np.arange(30, 390, 60))
        return np.column_stack([np.cos(angles), np.sin(angles)]) / math.sqrt(3)

    def outline(self, units: np.ndarray, among: np.ndarray | None = None) -> np.ndarray:
        """The edges of `units` that none `among` them shares, as segments × 2 ends × 2."""
        among = units if among is None else among
        edges = np.stack([self.corners, np.roll(self.corners, 1, axis=0)], axis=1)
        edges = (self.points[among, None, None] + edges).reshape(-1, 2, 2)
        middles = np.round(edges.sum(axis=1) / self.pitch * 2).astype(np.int64) @ (1, 1 << 32)
        _, first, counts = np.unique(middles, return_index=True, return_counts=True)
        alone = first[counts == 1]
        return edges[alone[np.isin(among[alone // len(self.corners)], units)]]


@lru_cache(maxsize=16)
def grid_geometry(lattice: Lattice) -> GridGeometry:
    if isinstance(lattice, Hexagonal):
        return GridGeometry(lattice.cells[:, ::-1], (0.5, math.sqrt(0.75)), span=2)
    if not isinstance(lattice, Rectangular):
        return _grown(lattice)
    if len(lattice.shape) == 1:
        return _winding(lattice.units)
    return _slices(lattice) if len(lattice.shape) > 2 else GridGeometry(lattice.cells[:, ::-1])


def _grown(grid: Lattice) -> GridGeometry:
    cells = np.round(grid.positions[:, ::-1]).astype(int)
    geometry = GridGeometry(_apart(cells, grid.parts) if grid.parts.any() else cells, wired=True)
    pairs = geometry.neighbours
    found = find_keys(pair_keys(pairs, grid.units), pair_keys(grid.connections, grid.units))
    return replace(geometry, slits=pairs[found < 0])


def _apart(cells: np.ndarray, parts: np.ndarray) -> np.ndarray:
    """Each part nudged clear of the others, where there is room nearby. The largest stays."""
    corner = cells.min(axis=0) - _FARTHEST_NUDGE - 1
    cells = cells - corner
    table = np.full(cells.max(axis=0) + _FARTHEST_NUDGE + 2, -1)
    table[*cells.T] = parts
    for part in np.argsort(-np.bincount(parts), kind="stable")[1:_NUDGED_PARTS]:
        own = cells[parts == part]
        table[*own.T] = -1
        around = (own[:, None] + _AROUND).reshape(-1, 2)
        nudge = next((each for each in _NUDGES if table[*(around + each).T].max() < 0), (0, 0))
        table[*(own + nudge).T] = part
        cells[parts == part] += nudge
    return cells + corner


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
