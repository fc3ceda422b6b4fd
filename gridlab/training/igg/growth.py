"""How a grid grows and is rewired (Blackmore and Miikkulainen, §III)."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from gridlab.maps.lattice import Grid, Lattice
from gridlab.maps.pairs import find_keys, pair_keys

# The order in which free cells are filled.
SIDES = np.array([(0, 1), (1, 0), (0, -1), (-1, 0)])
# Times a cell, one number that stands for it. It is even, since −1 means "absent" to find_keys.
CELL_KEY = np.array([1 << 32, 2])


def first_grid() -> Grid:
    return Grid(
        np.array([(0, 0), (0, 1), (1, 0), (1, 1)]), np.array([(0, 1), (0, 2), (1, 3), (2, 3)])
    )


def _occupants(positions: np.ndarray, cells: np.ndarray) -> np.ndarray:
    """The unit on each side of each cell, or −1."""
    order = np.argsort(positions @ CELL_KEY)
    places = find_keys((cells[:, None] + SIDES) @ CELL_KEY, positions[order] @ CELL_KEY)
    return np.where(places < 0, -1, order[places])


@lru_cache(maxsize=4)
def _neighbours(grid: Lattice) -> np.ndarray:
    return _occupants(grid.positions, grid.positions)


def boundary(grid: Lattice) -> np.ndarray:
    """Whether each unit has a free cell beside it."""
    return _neighbours(grid).min(axis=1) < 0


def outline(grid: Lattice) -> np.ndarray:
    """The boundary, and the units in its inner corners, which touch a free cell diagonally."""
    around = _neighbours(grid)
    return boundary(grid) | (around[around, [1, 2, 3, 0]] < 0).any(axis=1)


def neighbour_pairs(grid: Lattice) -> np.ndarray:
    """The units in adjacent cells, connected or not, the lower index first."""
    unit, side = np.nonzero(_neighbours(grid)[:, :2] >= 0)
    return np.sort(np.column_stack([unit, _neighbours(grid)[unit, side]]), axis=1)


def error_unit(grid: Lattice, errors: np.ndarray) -> int:
    """The boundary unit with the most error (eq. 1)."""
    return int(np.where(boundary(grid), errors, -1).argmax())


def grow(
    grid: Lattice, weights: np.ndarray, units: int | np.ndarray, room: int
) -> tuple[Grid, np.ndarray]:
    """New units, at most `room`, in the free cells around `units`, each tied to its parent."""
    units = np.atleast_1d(units)
    turn, side = np.nonzero(_neighbours(grid)[units] < 0)
    cells = grid.positions[units[turn]] + SIDES[side]
    first = np.sort(np.unique(cells @ CELL_KEY, return_index=True)[1])[:room]
    parents, cells = units[turn[first]], cells[first]

    def weight(parent: int, around: np.ndarray) -> np.ndarray:
        if (around >= 0).sum() > 1:
            return weights[around[around >= 0]].mean(axis=0)  # eq. 2
        sides = _neighbours(grid)[parent]
        old = weights[sides[sides >= 0]].astype(float)
        return (len(old) + 1) * weights[parent].astype(float) - old.sum(axis=0)  # eq. 3

    new = list(map(weight, parents, _occupants(grid.positions, cells)))
    connections = np.column_stack([parents, grid.units + np.arange(len(cells))])
    grown = Grid(np.vstack([grid.positions, cells]), np.vstack([grid.connections, connections]))
    return grown, np.vstack([weights, *new], dtype=np.float32)


class Rewired(NamedTuple):
    grid: Lattice
    weights: np.ndarray
    joined: np.ndarray
    cut: np.ndarray


def connected(grid: Lattice, pairs: np.ndarray) -> np.ndarray:
    """Whether each of `pairs` is a connection."""
    return find_keys(pair_keys(pairs, grid.units), pair_keys(grid.connections, grid.units)) >= 0


def spans(
    grid: Lattice, weights: np.ndarray, organised: int, relative: bool
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The adjacent pairs among the first `organised` units, which are connected, and their lengths.

    `relative` lengths are multiples of the mean connected one.
    """
    pairs = neighbour_pairs(grid)
    pairs = pairs[pairs[:, 1] < organised]
    wired = connected(grid, pairs)
    lengths = np.linalg.norm(weights[pairs[:, 0]] - weights[pairs[:, 1]], axis=1)
    if relative and len(pairs):
        with np.errstate(divide="ignore", invalid="ignore"):  # NaN is neither near nor far
            lengths = lengths / (lengths[wired] if wired.any() else lengths).mean()
    return pairs, wired, lengths


def rewire(
    grid: Lattice,
    weights: np.ndarray,
    organised: int,
    connect: float,
    disconnect: float,
    relative: bool,
) -> Rewired:
    """Join and cut neighbours among the first `organised` units; newer ones wait."""
    pairs, wired, lengths = spans(grid, weights, organised, relative)
    joined, cut = pairs[~wired & (lengths < connect)], pairs[wired & (lengths > disconnect)]
    if len(joined) or len(cut):
        lost = np.isin(pair_keys(grid.connections, grid.units), pair_keys(cut, grid.units))
        grid = Grid(grid.positions, np.vstack([grid.connections[~lost], joined]))
    return Rewired(grid, weights, joined, cut)
