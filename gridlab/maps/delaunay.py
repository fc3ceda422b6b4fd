"""The Delaunay graph of positions, with closed Voronoi cells (Villmann et al., Def. 5.2)."""

import numpy as np

from gridlab.kernels.graphs import connected_parts
from gridlab.maps.pairs import unique_pairs

_TOLERANCE = 1e-11


def delaunay_pairs(positions: np.ndarray) -> np.ndarray:
    """All pairs of positions that lie on one empty circle, so both diagonals of a square."""
    from scipy.sparse import csr_array
    from scipy.spatial import Delaunay

    points = positions.astype(float) - positions[0]
    _, spread, axes = np.linalg.svd(points, full_matrices=False)
    if spread[1] <= _TOLERANCE * spread[0]:
        line = np.argsort(points @ axes[0])
        return unique_pairs(np.column_stack([line[:-1], line[1:]]), len(points))

    mesh = Delaunay(points)
    corners = mesh.simplices
    a, b = (points[corners[:, k]] - points[corners[:, 0]] for k in (1, 2))
    # Rounding can leave slivers along a straight border, whose ends are no neighbours.
    solid = np.abs(_cross(a, b)) > _TOLERANCE * (a * a + b * b).sum(axis=1)

    # A triangulation splits a circle's polygon at will, so join the triangles that share a circle.
    one, side = np.nonzero((mesh.neighbors >= 0) & solid[mesh.neighbors] & solid[:, None])
    other = mesh.neighbors[one, side]
    a, b, c = (points[corners[other, k]] - points[corners[one, side]] for k in range(3))
    terms = np.array(
        [(p * p).sum(axis=1) * _cross(q, r) for p, q, r in ((a, b, c), (b, c, a), (c, a, b))]
    )
    shared = np.abs(terms.sum(axis=0)) <= _TOLERANCE * np.abs(terms).sum(axis=0)
    circles = connected_parts(np.column_stack([one, other])[shared], len(corners))

    on_circle = csr_array(
        (np.ones(3 * solid.sum()), (circles[solid].repeat(3), corners[solid].ravel()))
    )
    return unique_pairs(np.column_stack((on_circle.T @ on_circle).nonzero()), len(points))


def _cross(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return a[:, 0] * b[:, 1] - a[:, 1] * b[:, 0]
