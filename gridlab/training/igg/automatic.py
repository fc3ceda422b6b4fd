"""IGG's automatic rule: where the grid grows, and when more units no longer help."""

import math
from functools import cached_property
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from pydantic import NonNegativeFloat, PositiveInt

from gridlab.kernels.nearest import nearest_units
from gridlab.maps.lattice import Grid, Lattice
from gridlab.maps.pairs import unique_pairs
from gridlab.training.igg import growth, moving
from gridlab.training.training_set import TrainingSet

GROWTH = 0.2  # the share of new units in an epoch
_BASELINE = 2 / 3  # the gain from growth is measured since the grid had this share of its units
_MISPLACED = 0.005  # the share of rows that may have a unit of another cluster

_latest: "WeakKeyDictionary[TrainingSet, Coverage]" = WeakKeyDictionary()


class Fit(NamedTuple):
    """The mean squared error that a grid of some size left on so many rows."""

    rows: PositiveInt
    units: PositiveInt
    error: NonNegativeFloat


def _mean_square(distances: np.ndarray) -> float:
    """With the largest hundredth capped, or one outlier would decide the size of the map."""
    return float(np.mean(np.minimum(distances, np.quantile(distances, 0.99)) ** 2))


class Coverage:
    """How organised weights lie among the rows and their clusters."""

    def __init__(self, rows: TrainingSet, weights: np.ndarray) -> None:
        self.rows, self.weights = len(rows.values), weights
        self.tree = rows.cluster_tree(weights)
        self.hierarchy, self.sample = self.tree.hierarchy, self.tree.hierarchy.sample
        self.winners = self.tree.nearest[:, 0]
        self.labels = self.hierarchy.labels()  # of the sampled rows
        self.owners = self.tree.owners(self.labels)  # of the units

    @classmethod
    def of(cls, rows: TrainingSet, weights: np.ndarray) -> "Coverage":
        """The three steps that end an epoch all ask about the same weights."""
        coverage = _latest.get(rows)
        if coverage is None or not np.array_equal(coverage.weights, weights):
            coverage = _latest[rows] = cls(rows, weights)
        return coverage

    @cached_property
    def links(self) -> np.ndarray:
        """The Hebbian links that the sampled rows make."""
        return unique_pairs(self.tree.nearest, len(self.weights))

    @cached_property
    def spacing(self) -> np.ndarray:
        """Each unit's distance to the nearest other one."""
        other = nearest_units(self.weights, self.weights, 2)[:, 1]
        return np.linalg.norm(self.weights - self.weights[other], axis=1)

    @cached_property
    def distances(self) -> np.ndarray:
        """Of each sampled row to its unit."""
        return np.linalg.norm(self.sample.points - self.tree.points[self.winners], axis=1)

    def need(self, fits: tuple[Fit, ...]) -> tuple[float | None, tuple[Fit, ...]]:
        """What more units are worth, if that can be told yet, and `fits` brought up to date.

        A unit earns its place, at 1, by removing as much squared error as one row has about its
        cluster's centre: any unit removes that much by chance. The need also stays above 1 while
        the units are too coarse to follow the clusters' borders.
        """
        now = Fit(self.rows, len(self.weights), _mean_square(self.distances))
        fits = tuple(fit for fit in fits if fit.rows == now.rows and fit.units < now.units)
        earlier = sum(fit.units <= _BASELINE * now.units for fit in fits)
        if not earlier:
            return None, (*fits, now)
        then = fits[earlier - 1]
        gain = now.rows * (then.error - now.error) / (now.units - then.units)
        worth = gain / spread if (spread := self._spread()) else 0.0
        misplaced = np.mean(self.owners[self.winners] != self.labels) / _MISPLACED
        return float(max(worth, misplaced)), (*fits[earlier - 1 :], now)

    def _spread(self) -> float:
        """The mean squared distance of a row from its cluster's centre."""
        points, labels = self.sample.points, self.labels
        centres = np.array([np.median(points[labels == k], axis=0) for k in np.unique(labels)])
        return _mean_square(np.linalg.norm(points - centres[labels], axis=1))

    def toward(self, unit: int, row: int, share: float) -> np.ndarray:
        """A unit's weight moved part of the way to a sampled row."""
        return self.weights[unit] + share * np.nan_to_num(
            self.sample.values[row] - self.weights[unit]
        )

    def offshoot(self, unit: int, number: int = 0) -> np.ndarray:
        """A weight for a new unit beside `unit`: toward the rows that it fits worst, in turn."""
        rows = np.flatnonzero((self.winners == unit) & (self.labels == self.owners[unit]))
        if not len(rows):
            return self.weights[unit]
        return self.toward(unit, rows[np.argsort(-self.distances[rows])[number % len(rows)]], 1 / 3)


def grow(
    coverage: Coverage, grid: Lattice, errors: np.ndarray, room: int
) -> tuple[Grid, np.ndarray]:
    """New units, at most `room`: one for each cluster that has none, then where the error is."""
    limit = grid.units + min(math.ceil(GROWTH * grid.units), room)
    seeded, weights = _seeded(coverage, _with_way_out(grid), room)
    if (first := seeded.units) >= limit:
        return seeded, weights
    grown, weights = growth.grow(seeded, weights, np.argsort(-errors, kind="stable"), limit - first)

    # The paper's weights follow the grid, which may lead out of the parent's cluster.
    parents, new = grown.connections[grown.connections[:, 1] >= first].T
    rows, among = coverage.hierarchy.locate(coverage.sample.placed(weights[new]))
    for k in np.flatnonzero(~among | (coverage.labels[rows] != coverage.owners[parents])):
        weights[new[k]] = coverage.offshoot(parents[k], int(np.sum(parents[:k] == parents[k])))
    return grown, weights


def _seeded(coverage: Coverage, grid: Grid, room: int) -> tuple[Grid, np.ndarray]:
    """An unconnected new unit at the peak of each cluster that has none, the largest first."""
    weights, sizes = coverage.weights, np.bincount(coverage.labels)
    sizes[coverage.owners] = 0
    for cluster in np.argsort(-sizes, kind="stable")[: min(np.count_nonzero(sizes), room)]:
        rows = np.flatnonzero(coverage.labels == cluster)
        row = rows[coverage.hierarchy.neighbours.reach[rows].sum(axis=1).argmin()]
        unit = coverage.winners[row]
        positions = np.vstack([grid.positions, grid.positions[unit]])
        positions = moving.moved_clear(positions, np.arange(len(positions)) == grid.units)
        grid = Grid(positions, grid.connections)
        weights = np.vstack([weights, coverage.toward(unit, row, 1)], dtype=np.float32)
    return grid, weights


def _with_way_out(grid: Lattice) -> Grid:
    """The grid with every part that others enclose moved out to where it can grow."""
    grid, parts = Grid(grid.positions, grid.connections), grid.parts
    for part in np.flatnonzero(np.bincount(parts, growth.boundary(grid)) == 0):
        if not growth.boundary(grid)[parts == part].any():  # an earlier move may have freed it
            grid = Grid(moving.moved_clear(grid.positions, parts == part), grid.connections)
    return grid
