"""The measures that a claim can name."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse.csgraph import minimum_spanning_tree, shortest_path
from scipy.spatial import KDTree, distance_matrix

from gridlab.data.dataset import Dataset
from gridlab.kernels.graphs import path_lengths
from gridlab.lab.measurement import Measurement
from gridlab.measures.catalogue import MEASURES
from gridlab.measures.clustering.groups import Crossing
from gridlab.measures.topography import Topography

_POINTS_A_CONNECTION = 11


@dataclass(frozen=True, eq=False)
class Result:
    """A map, measured on its data."""

    data: Dataset
    measurement: Measurement
    sigma_rises: int

    @property
    def measured(self) -> Topography:
        return self.measurement.topography

    @property
    def winners(self) -> np.ndarray:
        """Each row's unit, without the rows that were drawn only to settle Φ."""
        return self.measured.placement.winners[: len(self.data.values)]

    @cached_property
    def in_empty_space(self) -> np.ndarray:
        """For each unit, then each connection: whether some of it lies where there are no data.

        That is farther from every row than any row is from the next.
        """
        map, tree = self.measurement.map, KDTree(self.data.values)
        widest = tree.query(self.data.values, 2)[0][:, 1].max()
        starts, ends = map.weights[map.connections.T]
        along = np.linspace(starts, ends, _POINTS_A_CONNECTION)
        gaps = np.append(tree.query(map.weights)[0], tree.query(along)[0].max(axis=0))
        return gaps > widest


def _region_units(result: Result) -> dict[str, np.ndarray]:
    """For each region of the data, the units that win more rows from it than from any other."""
    names, region = np.unique(result.data.labels["region"], return_inverse=True)
    best, _ = Crossing.of(result.winners, region).commonest(result.measurement.map.lattice.units)
    return {name: np.flatnonzero(best == number) for number, name in enumerate(names)}


def _imbalance(result: Result, without: str | None) -> float:
    """The units of the best-served region over those of the worst, leaving one region out."""
    sizes = [len(units) for name, units in _region_units(result).items() if name != without]
    return max(sizes) / min(sizes) if min(sizes) else np.inf


def _misordered(result: Result, centre: str | None) -> float:
    """The regions round the centre whose two neighbours on the grid are not those in the data."""
    map, regions = result.measurement.map, _region_units(result)
    if not all(units.size for units in regions.values()):
        return np.nan
    middle, sides = regions.pop(centre or ""), []
    for places in (map.positions, map.weights):
        offsets = [
            places[units].mean(axis=0) - places[middle].mean(axis=0) for units in regions.values()
        ]
        ring = np.argsort([np.arctan2(y, x) for x, y in offsets])
        beside = np.column_stack([np.roll(ring, 1), np.roll(ring, -1)])
        sides.append(np.sort(beside[np.argsort(ring)]))
    return int(np.count_nonzero((sides[0] != sides[1]).any(axis=1)))


def _holes(result: Result) -> float:
    """The grid's loops that do not go round a single square."""
    lattice = result.measurement.map.lattice
    ends = lattice.positions[lattice.connections]
    # A connection is named by twice its midpoint, and a square has four of those around it.
    sides = {tuple(each) for each in ends.sum(axis=1).tolist()}
    squares = sum({(x - 1, y + 1), (x + 1, y + 1), (x, y + 2)} <= sides for x, y in sides if x % 2)
    return _loops(result) - squares


def _strays(result: Result, region: str | None) -> float:
    """The rows that keep a region from being one part: its own outside, and others inside."""
    part = result.measurement.map.lattice.parts[result.winners]
    own = result.data.labels["region"] == region
    return int(np.count_nonzero(own != (part == np.bincount(part[own]).argmax())))


def _tree_correlation(result: Result) -> float:
    """The rank correlation of path lengths between rows: on the map, and in their spanning tree."""
    from scipy.stats import spearmanr

    values, lattice = result.data.values, result.measurement.map.lattice
    tree = minimum_spanning_tree(distance_matrix(values, values))
    pairs = np.triu_indices(len(values), 1)
    on_map = path_lengths(lattice.connections, lattice.units, result.winners[np.transpose(pairs)])
    return float(spearmanr(on_map, shortest_path(tree, directed=False)[pairs]).statistic)


def _loops(result: Result) -> float:
    """The connections beyond those of a forest."""
    lattice = result.measurement.map.lattice
    return len(lattice.connections) - lattice.units + result.measured.evidence.parts


def figure(name: str, result: Result, region: str | None) -> float:
    return CHECKS[name](result, region) if name in CHECKS else MEASURES[name].of(result.measured)


# What a claim can name besides the catalogue's measures: these need the data's known shape.
CHECKS: dict[str, Callable[[Result, str | None], float]] = {
    "sigma_rises": lambda result, _: result.sigma_rises,
    "in_empty_space": lambda result, _: int(result.in_empty_space.sum()),
    "loops": lambda result, _: _loops(result),
    "tree_correlation": lambda result, _: _tree_correlation(result),
    "holes": lambda result, _: _holes(result),
    "imbalance": _imbalance,
    "misordered": _misordered,
    "strays": _strays,
}
