"""How a grid grows and is rewired (Blackmore and Miikkulainen, §III)."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from gridlab.maps.lattice import Grid, Lattice
from gridlab.maps.pairs import find_keys, pair_keys

# The order in which free cells are filled.
_SIDES = np.array([(0, 1), (1, 0), (0, -1), (-1, 0)])


def first_grid() -> Grid:
    return Grid(
        np.array([(0, 0), (0, 1), (1, 0), (1, 1)]), np.array([(0, 1), (0, 2), (1, 3), (2, 3)])
    )


def _occupants(positions: np.ndarray, cells: np.ndarray) -> np.ndarray:
    """The unit on each side of each cell, or −1."""
    key = np.array([1 << 32, 1])
    order = np.argsort(positions @ key)
    places = find_keys((cells[:, None] + _SIDES) @ key, positions[order] @ key)
    return np.where(places < 0, -1, order[places])


@lru_cache(maxsize=4)
def _neighbours(grid: Lattice) -> np.ndarray:
    return _occupants(grid.positions, grid.positions)


def error_unit(grid: Lattice, errors: np.ndarray) -> int:
    """The boundary unit with the most error (eq. 1)."""
    return int(np.where((_neighbours(grid) < 0).any(axis=1), errors, -1).argmax())


def grow(grid: Lattice, weights: np.ndarray, unit: int, room: int) -> tuple[Grid, np.ndarray]:
    """New units, at most `room`, in the free cells around `unit`, connected to it alone."""
    sides = _neighbours(grid)[unit]
    cells = (grid.positions[unit] + _SIDES[sides < 0])[:room]
    old = weights[sides[sides >= 0]].astype(float)
    mirrored = (len(old) + 1) * weights[unit].astype(float) - old.sum(axis=0)  # eq. 3
    new = [
        weights[around[around >= 0]].mean(axis=0) if (around >= 0).sum() > 1 else mirrored  # eq. 2
        for around in _occupants(grid.positions, cells)
    ]
    connections = [(unit, grid.units + k) for k in range(len(cells))]
    grown = Grid(np.vstack([grid.positions, cells]), np.vstack([grid.connections, connections]))
    return grown, np.vstack([weights, new], dtype=np.float32)


class Rewired(NamedTuple):
    grid: Lattice
    joined: np.ndarray
    cut: np.ndarray


def rewire(
    grid: Lattice,
    weights: np.ndarray,
    organised: int,
    connect: float,
    disconnect: float,
    relative: bool,
) -> Rewired:
    """Join and cut neighbours among the first `organised` units; newer ones wait."""
    unit, side = np.nonzero(_neighbours(grid)[:, :2] >= 0)
    pairs = np.sort(np.column_stack([unit, _neighbours(grid)[unit, side]]), axis=1)
    connected = (
        find_keys(pair_keys(pairs, grid.units), pair_keys(grid.connections, grid.units)) >= 0
    )
    ready = pairs[:, 1] < organised
    lengths = np.linalg.norm(weights[pairs[:, 0]] - weights[pairs[:, 1]], axis=1)
    usual = 1.0
    if relative and ready.any():
        usual = lengths[ready & connected if (ready & connected).any() else ready].mean()
    joined = ready & ~connected & (lengths < connect * usual)
    cut = ready & connected & (lengths > disconnect * usual)
    if joined.any() or cut.any():
        grid = Grid(grid.positions, pairs[(connected | joined) & ~cut])
    return Rewired(grid, pairs[joined], pairs[cut])
