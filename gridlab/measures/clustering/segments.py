"""Fitting a given number of segments to a map. A cut has no gap to hold it, so it may move."""

import numpy as np

from gridlab.kernels.graphs import connected_parts
from gridlab.kernels.nearest import nearest_units
from gridlab.measures.clustering.cuts import Cuts, Halves, best_halves, means
from gridlab.measures.clustering.mixture import renumbered

_STRAY_UNITS = 1


def fitted(points: np.ndarray, labels: np.ndarray, cuts: Cuts, cells: np.ndarray) -> np.ndarray:
    """Each row's segment once the `cuts` that gave its label have settled.

    The map cannot tell the rows of one of its `cells` apart, so they go to one centre together.
    """
    labels = labels.copy()
    for whole in np.unique(cuts.wholes):
        rows = np.flatnonzero(cuts.wholes == whole)
        names, own = np.unique(labels[rows], return_inverse=True)
        if len(names) > 1:
            centres, cell = cuts.centres(whole, own), renumbered(cells[rows])
            labels[rows] = names[nearest_units(means(points[rows], cell), centres, 1)[cell, 0]]
    return labels


def absorb_strays(
    owners: np.ndarray, kin: np.ndarray, connections: np.ndarray, points: np.ndarray
) -> None:
    """Give a unit that lies apart from its segment to the likest neighbour's.

    Only segments of the same `kin` trade units, and each keeps its largest patch.
    """
    ends = np.vstack([connections, connections[:, ::-1]])
    ends = ends[kin[owners[ends[:, 0]]] == kin[owners[ends[:, 1]]]]
    patches = connected_parts(ends[owners[ends[:, 0]] == owners[ends[:, 1]]], len(owners))
    sizes = np.bincount(patches)
    largest = np.zeros(len(kin), int)
    np.maximum.at(largest, owners, sizes[patches])
    stray = (sizes[patches] <= _STRAY_UNITS) & (sizes[patches] < largest[owners] / 4)
    ends = ends[stray[ends[:, 0]] & ~stray[ends[:, 1]]]
    lengths = np.linalg.norm(points[ends[:, 0]] - points[ends[:, 1]], axis=1)
    for patch in np.unique(patches[ends[:, 0]]):
        likest = np.where(patches[ends[:, 0]] == patch, lengths, np.inf).argmin()
        owners[patches == patch] = owners[ends[likest, 1]]


def make_up(
    count: int, labels: np.ndarray, owners: np.ndarray, winners: np.ndarray, points: np.ndarray
) -> None:
    """Halve segments unit by unit up to `count`, where the rows' own are finer than the units."""
    known: dict[int, Halves] = {}
    while len(np.unique(owners)) < count:
        for owner in set(owners[winners].tolist()) - known.keys():
            known[owner] = best_halves(points[winners[owners[winners] == owner]])
        owner = max(sorted(known), key=lambda owner: known[owner].gain)
        if not known[owner].gain:
            return
        rows = np.flatnonzero(owners[winners] == owner)[known.pop(owner).side]
        labels[rows] = owners[winners[rows]] = max(labels.max(), owners.max()) + 1
