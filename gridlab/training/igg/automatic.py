"""IGG's automatic rule: where the grid grows, when it stops, and what is wrong with its layout."""

import math
from functools import cached_property
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from pydantic import NonNegativeFloat, PositiveInt

from gridlab.data.readable import count
from gridlab.kernels.graphs import path_lengths
from gridlab.maps.lattice import Grid, Lattice
from gridlab.maps.pairs import pair_keys, unique_pairs
from gridlab.training.igg import growth
from gridlab.training.training_set import TrainingSet

GROWTH = 0.2  # the share of new units in an epoch
_BASELINE = 2 / 3  # the gain from growth is measured since the grid had this share of its units
_MISPLACED = 0.005  # the share of rows that may have a unit of another cluster
_ROWS_FOR_TEARS = 30  # a unit; with fewer, a connection may lack a link by chance
_SEAM = 3  # steps along the grid, beyond which two linked border units lie across a seam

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
        """The steps that end an epoch all ask about the same weights."""
        coverage = _latest.get(rows)
        if coverage is None or not np.array_equal(coverage.weights, weights):
            coverage = _latest[rows] = cls(rows, weights)
        return coverage

    @cached_property
    def distances(self) -> np.ndarray:
        """Of each sampled row to its unit."""
        return np.linalg.norm(self.sample.points - self.tree.points[self.winners], axis=1)

    @property
    def misplaced(self) -> float:
        """The rows whose unit is of another cluster, over as many as may be."""
        return float(np.mean(self.owners[self.winners] != self.labels) / _MISPLACED)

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
        return float(max(worth, self.misplaced)), (*fits[earlier - 1 :], now)

    def _spread(self) -> float:
        """The mean squared distance of a row from its cluster's centre."""
        points, labels = self.sample.points, self.labels
        centres = np.array([np.median(points[labels == k], axis=0) for k in np.unique(labels)])
        return _mean_square(np.linalg.norm(points - centres[labels], axis=1))

    def flaw(self, grid: Lattice) -> str:
        """What the sampled rows hold against the layout, in words, or nothing."""
        links = unique_pairs(self.tree.nearest, grid.units)
        spans = grid.weak_distances(links)
        if folds := np.count_nonzero(spans > 1):
            return f"{count(int(folds), 'link')} joined units up to {spans.max()} cells apart"
        linked = np.isin(pair_keys(grid.connections, grid.units), pair_keys(links, grid.units))
        if not linked.all() and len(self.labels) >= _ROWS_FOR_TEARS * grid.units:
            return f"{count(int(np.sum(~linked)), 'connection')} had no link"
        if len(set(self.owners)) > grid.parts.max() + 1:
            return "Several clusters shared a part"
        return ""

    def seam(self, grid: Lattice) -> np.ndarray:
        """The links between border units of a part that are far apart on the grid."""
        links = unique_pairs(self.tree.nearest, grid.units)
        links = links[growth.outline(grid)[links].all(axis=1)]
        links = links[grid.parts[links[:, 0]] == grid.parts[links[:, 1]]]
        return links[path_lengths(grid.connections, grid.units, links) > _SEAM]

    def offshoot(self, unit: int, number: int = 0) -> np.ndarray:
        """A weight for a new unit beside `unit`: toward the rows that it fits worst, in turn."""
        rows = np.flatnonzero((self.winners == unit) & (self.labels == self.owners[unit]))
        if not len(rows):
            return self.weights[unit]
        row = rows[np.argsort(-self.distances[rows])[number % len(rows)]]
        return self.weights[unit] + np.nan_to_num(self.sample.values[row] - self.weights[unit]) / 3


def grow(
    coverage: Coverage, grid: Lattice, errors: np.ndarray, room: int
) -> tuple[Grid, np.ndarray]:
    """New units, at most `room`, beside the boundary units with the most error."""
    wanted = min(math.ceil(GROWTH * grid.units), room)
    grown, weights = growth.grow(grid, coverage.weights, np.argsort(-errors, kind="stable"), wanted)

    # The paper's weights follow the grid, which may lead out of the parent's cluster.
    parents, new = grown.connections[grown.connections[:, 1] >= grid.units].T
    rows, among = coverage.hierarchy.locate(coverage.sample.placed(weights[new]))
    for k in np.flatnonzero(~among | (coverage.labels[rows] != coverage.owners[parents])):
        weights[new[k]] = coverage.offshoot(parents[k], int(np.sum(parents[:k] == parents[k])))
    return grown, weights


def rewire(grid: Lattice, weights: np.ndarray) -> growth.Rewired:
    """Join all adjacent units of a part, so that it has no slit. Only a new layout cuts."""
    pairs = growth.neighbour_pairs(grid)
    pairs = pairs[grid.parts[pairs[:, 0]] == grid.parts[pairs[:, 1]]]
    joined = pairs[~growth.connected(grid, pairs)]
    return growth.Rewired(Grid(grid.positions, pairs), weights, joined, pairs[:0])
