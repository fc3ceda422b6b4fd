"""The minimal spanning tree of a few rows, laid flat (Blackmore and Miikkulainen, Fig. 5b)."""

from typing import NamedTuple

import numpy as np

from gridlab.data.dataset import Dataset

_MOST_ROWS = 200


class RowTree(NamedTuple):
    points: np.ndarray  # rows × 2; every edge has length 1
    edges: np.ndarray


def has_tree(data: Dataset) -> bool:
    return len(data.values) <= _MOST_ROWS and not np.isnan(data.values).any()


def row_tree(values: np.ndarray) -> RowTree:
    """Each branch gets a wedge as wide as its share of the leaves, so that no edges cross."""
    from scipy.sparse.csgraph import breadth_first_order, minimum_spanning_tree, shortest_path
    from scipy.spatial.distance import cdist

    values = np.nan_to_num(values)  # what a column's transform cannot take counts as its mean
    distances = cdist(values, values)
    # To scipy a length of 0 is no edge. Adding the same to all leaves the tree as it is.
    tree = minimum_spanning_tree(distances + (distances.max() or 1))
    root = int(shortest_path(tree, directed=False, unweighted=True).max(axis=1).argmin())
    order, parents = breadth_first_order(tree, root, directed=False)
    leaves = np.zeros(len(values))
    for row in order[:0:-1]:
        leaves[row] = max(leaves[row], 1)
        leaves[parents[row]] += leaves[row]
    wedges = 2 * np.pi * leaves / leaves[root]
    free = np.zeros(len(values))  # the angle at which each row's next branch begins
    points = np.zeros((len(values), 2))
    for row in order[1:]:
        parent = parents[row]
        free[row] = free[parent]
        free[parent] += wedges[row]
        angle = free[row] + wedges[row] / 2
        points[row] = points[parent] + (np.cos(angle), np.sin(angle))
    points -= points.mean(axis=0)
    longest_across = np.linalg.svd(points, full_matrices=False)[2].T
    return RowTree(points @ longest_across, np.column_stack([order[1:], parents[order[1:]]]))
