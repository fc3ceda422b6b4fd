"""Receptive fields: the units' Voronoi cells, masked by the data (Villmann et al., eq. 5)."""

import numpy as np

from gridlab.workbench.display.projection import Projection

_PIECES = 250  # across the picture; a border is masked piece by piece


def field_borders(projection: Projection, points: np.ndarray) -> np.ndarray:
    """The borders between the fields of the units at `points`, as segments × 2 ends × 2."""
    from scipy.spatial import Voronoi

    ends = np.vstack([projection.bounds, points]) / projection.units
    centre, size = (ends.min(axis=0) + ends.max(axis=0)) / 2, np.ptp(ends, axis=0).max()
    # Four far points close every cell that matters.
    far = 2 * np.array([(-1, -1), (-1, 1), (1, -1), (1, 1)])
    diagram = Voronoi(np.vstack([(ends[2:] - centre) / size, far]))
    between_units = (diagram.ridge_points < len(points)).all(axis=1)
    start, stop = diagram.vertices[np.array(diagram.ridge_vertices)[between_units].reshape(-1, 2).T]
    counts = np.ceil(np.linalg.norm(stop - start, axis=1) * _PIECES).astype(int)
    ridge = np.arange(len(counts)).repeat(counts)
    place = np.arange(len(ridge)) - (counts.cumsum() - counts)[ridge]
    shares = (place[:, None] + (0, 1)) / counts[ridge, None]
    pieces = start[ridge, None] + shares[..., None] * (stop - start)[ridge, None]
    pieces = (pieces * size + centre) * projection.units
    return pieces[projection.support(pieces.mean(axis=1))]
