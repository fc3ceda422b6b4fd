"""Small groups far from all other rows, which a sample of a large file would all but miss."""

import numpy as np

from gridlab.data.components import spread_indices, spread_sample
from gridlab.kernels.graphs import connected_parts
from gridlab.kernels.nearest import nearest_units
from gridlab.kernels.rows import distances_to_units, fingerprints, repeats
from gridlab.kernels.valleys import squared_distances
from gridlab.measures.clustering.neighbours import nearest_rows

_LANDMARKS = 128
_SHORTLIST, _LONGEST = 512, 4096  # it is a 250th of the rows: a larger group is in the sample
_LEAST_ROWS = 16
_LINKS = 10
_CLEAR = 2.0  # the gap around an island, in its radii


def islands(values: np.ndarray, sample: np.ndarray, scale: np.ndarray) -> list[np.ndarray]:
    """The rows of each island, by number. `sample` has some of the `values`, with no gaps."""
    landmarks = _landmarks(sample, scale)
    nearest = nearest_units(values, landmarks, 1, scale)[:, 0]
    distances = np.nan_to_num(distances_to_units(values, landmarks, scale, nearest)[0])
    count = int(np.clip(len(values) // 250, _SHORTLIST, _LONGEST))
    shore = np.partition(distances, -count - 1)[-count - 1]  # all the other rows lie within it
    listed = np.flatnonzero(distances > shore)
    listed = listed[repeats(fingerprints(values[listed])) == 0]
    if np.sum(distances[listed] > 1.5 * shore) < _LEAST_ROWS:
        return []
    points = (values[listed] - landmarks[0]) / scale
    points = np.where(np.isnan(points), np.median(sample - landmarks[0], axis=0) / scale, points)
    size = np.median(distances[listed])
    groups = _groups(np.clip(points / size, -1e9, 1e9))
    found = []
    for group in np.flatnonzero(np.bincount(groups) >= _LEAST_ROWS):
        rows = listed[groups == group]
        radius = points[groups == group].var(axis=0).sum() ** 0.5
        if np.quantile(distances[rows], 0.1) > np.hypot(1.5 * shore, _CLEAR * radius):
            found.append(rows)
    return found


def _landmarks(sample: np.ndarray, scale: np.ndarray) -> np.ndarray:
    """Rows all over the sample, but for the loneliest, which may be an island's own."""
    rows = spread_sample(sample, _LANDMARKS).astype(float)
    points = (rows - np.median(rows, axis=0)) / scale
    points = np.clip(points / (np.quantile(np.abs(points).max(axis=1), 0.9) or 1.0), -1e9, 1e9)
    loneliness = nearest_rows(squared_distances(points, points), 4)[1][:, -1]
    return rows[loneliness <= np.quantile(loneliness, 0.9)]


def _groups(points: np.ndarray) -> np.ndarray:
    """Points are linked to those of their neighbours whose own neighbours reach about as far."""
    points = points[:, spread_indices(points.shape[1], 256)]
    others, reach = nearest_rows(squared_distances(points, points), _LINKS + 1)
    rows, ranks = np.nonzero(reach <= 2 * reach[others, -1])
    return connected_parts(np.column_stack([rows, others[rows, ranks]]), len(points))
