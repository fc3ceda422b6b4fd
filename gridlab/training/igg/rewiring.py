"""IGG's automatic rule for connections: each cluster one part, and none across empty space."""

import numpy as np

from gridlab.kernels.graphs import connected_parts
from gridlab.kernels.nearest import nearest_units
from gridlab.maps.lattice import Grid, Lattice
from gridlab.maps.pairs import find_keys, pair_keys, pairs_of, unique_pairs
from gridlab.training.igg import growth, moving
from gridlab.training.igg.automatic import Coverage
from gridlab.training.igg.growth import Rewired

_STOPS = np.array([0.25, 0.5, 0.75])  # where a connection is checked for rows
_NEAR = 2  # times the units' spacing: joined so near, a slit in the grid closes
_DOCKINGS = 12  # pairs of units that are tried for joining a piece to its cluster
_STRAY = 3  # a piece this small that cannot be joined is grown anew


def rewire(coverage: Coverage, grid: Lattice, weights: np.ndarray, errors: np.ndarray) -> Rewired:
    """Connect the surveyed units on the evidence of the rows. Newer ones keep their parent."""
    organised = len(coverage.weights)
    pairs = growth.neighbour_pairs(grid)
    pairs = pairs[pairs[:, 1] < organised]
    pairs = pairs[coverage.owners[pairs[:, 0]] == coverage.owners[pairs[:, 1]]]
    vacancies = _vacancies(coverage, pairs)
    near = _lengths(coverage, pairs) <= _NEAR * coverage.spacing[pairs].max(axis=1)
    fit = _adjoin(coverage, pairs) | (near & (vacancies == 0))
    pairs, vacancies = pairs[fit], vacancies[fit]
    connections = np.vstack(
        [grid.connections[grid.connections[:, 1] >= organised], pairs[vacancies == 0]]
    )
    # A sample of a cluster has holes, which must not break it.
    parts = connected_parts(connections, grid.units)
    for pair in pairs[np.argsort(vacancies, kind="stable")[np.sum(vacancies == 0) :]]:
        if parts[pair[0]] != parts[pair[1]]:
            parts[parts == parts[pair[0]]] = parts[pair[1]]
            connections = np.vstack([connections, pair])

    new, strays = _gathered(coverage, Grid(grid.positions, connections), errors)
    new, weights = _regrown(coverage, new, weights, errors, strays)
    before, after = (pair_keys(each.connections, grid.units) for each in (grid, new))
    joined, cut = np.setdiff1d(after, before), np.setdiff1d(before, after)
    return Rewired(new, weights, pairs_of(joined, grid.units), pairs_of(cut, grid.units))


def _adjoin(coverage: Coverage, pairs: np.ndarray) -> np.ndarray:
    """Whether two units' fields touch: at a row, or halfway between them."""
    units = len(coverage.weights)
    keys = pair_keys(pairs, units)
    linked = find_keys(keys, pair_keys(coverage.links, units)) >= 0
    halfway = nearest_units(coverage.weights[pairs].mean(axis=1), coverage.weights, 2)
    return linked | (pair_keys(halfway, units) == keys)


def _lengths(coverage: Coverage, pairs: np.ndarray) -> np.ndarray:
    return np.linalg.norm(np.subtract(*coverage.weights[pairs.T]), axis=1)


def _vacancies(coverage: Coverage, pairs: np.ndarray) -> np.ndarray:
    """How many of the stops on the way from one unit to the other have no row around."""
    first, second = coverage.tree.points[pairs.T]
    stops = first + _STOPS[:, None, None] * (second - first)
    among = coverage.hierarchy.locate(stops.reshape(-1, first.shape[1]))[1]
    return np.sum(~among.reshape(len(_STOPS), -1), axis=0)


def _gathered(coverage: Coverage, grid: Grid, errors: np.ndarray) -> tuple[Grid, list[int]]:
    """The grid with the pieces of each cluster moved together, and the units that are astray.

    Those are the units in empty space, and the small pieces that fit nowhere.
    """
    organised = len(coverage.weights)
    idle = coverage.tree.idle.copy()
    idle[coverage.tree.idle] = ~coverage.tree.idle_places[1]
    idle &= errors[:organised] == 0  # rows outside the sample may need the unit
    strays = np.flatnonzero(idle).tolist()
    grid = _without(grid, strays)
    parts = grid.parts
    sizes = np.bincount(parts)
    for part in np.argsort(sizes, kind="stable"):
        unit = int(np.argmax(parts == part))
        if unit >= organised or idle[unit]:
            continue
        piece = grid.parts == grid.parts[unit]
        kin = (coverage.owners == coverage.owners[unit]) & ~piece[:organised] & ~idle
        if not kin.any():
            continue
        if (docked := _docked(coverage, grid, piece, kin)) is not None:
            grid = docked
        elif piece.sum() <= _STRAY and piece.sum() < kin.sum():
            idle |= piece[:organised]
            strays += np.flatnonzero(piece[:organised]).tolist()
    return _without(grid, strays), strays


def _without(grid: Grid, units: list[int]) -> Grid:
    return Grid(grid.positions, grid.connections[~np.isin(grid.connections, units).any(axis=1)])


def _docked(coverage: Coverage, grid: Grid, piece: np.ndarray, kin: np.ndarray) -> Grid | None:
    """The grid with `piece` joined to one of its `kin`, if it fits beside one that it adjoins."""
    own, others = np.flatnonzero(piece[: len(kin)]), np.flatnonzero(kin)
    nearest = others[nearest_units(coverage.weights[own], coverage.weights[others], 1)[:, 0]]
    links = np.vstack([coverage.links, coverage.links[:, ::-1]])
    links = links[piece[links[:, 0]] & kin[links[:, 1]]]
    pairs = unique_pairs(np.vstack([np.column_stack([own, nearest]), links]), grid.units)
    pairs = np.where(piece[pairs[:, :1]], pairs, pairs[:, ::-1])
    # A unit whose own part holds all four sides can never be docked at.
    held = growth.neighbour_pairs(grid)
    held = held[grid.parts[held[:, 0]] == grid.parts[held[:, 1]]]
    pairs = pairs[(np.bincount(held.ravel(), minlength=grid.units)[pairs] < 4).all(axis=1)]
    pairs = pairs[_adjoin(coverage, pairs)]
    order = np.lexsort((_lengths(coverage, pairs), _vacancies(coverage, pairs)))
    for unit, beside in pairs[order[:_DOCKINGS]]:
        host = grid.parts == grid.parts[beside]
        if (positions := moving.docked(grid.positions, piece, host, unit, beside)) is not None:
            return Grid(positions, np.vstack([grid.connections, (unit, beside)]))
    return None


def _regrown(
    coverage: Coverage, grid: Grid, weights: np.ndarray, errors: np.ndarray, strays: list[int]
) -> tuple[Grid, np.ndarray]:
    """Each stray unit put beside a unit with much error."""
    organised = len(coverage.weights)
    weights, errors = weights.copy(), errors.copy()
    errors[strays] = errors[organised:] = -1
    for stray in strays:
        parent = growth.error_unit(grid, errors)
        if errors[parent] < 0 or not growth.boundary(grid)[parent]:
            break
        positions = grid.positions.copy()
        positions[stray] = growth.free_cells(grid, parent)[0]
        grid = Grid(positions, np.vstack([grid.connections, (parent, stray)]))
        weights[stray], errors[parent] = coverage.offshoot(parent), -1
    return grid, weights
