"""The rows that the clusters are found in: a bounded sample, with no gaps and no idle copies."""

from dataclasses import dataclass

import numpy as np

from gridlab.data.components import (
    column_means,
    principal_components,
    spread_indices,
    spread_sample,
)
from gridlab.data.transforms import Transform
from gridlab.errors import GridlabError
from gridlab.kernels.rows import refuse_infinity
from gridlab.kernels.valleys import squared_distances
from gridlab.measures.clustering.islands import islands
from gridlab.measures.clustering.neighbours import nearest_rows
from gridlab.measures.clustering.rounding import dither, witnesses

MOST_ROWS = 4096
_MOST_FEATURES = 64  # beyond, the leading principal components stand in
_POOL = 4 * MOST_ROWS  # rows looked at, so that those with too few values can be passed over
# A row with gaps needs most of its values, and this many: with fewer, filling it in would all but
# copy another row. The fullest tenth of the rows is taken in any case.
_FEWEST_VALUES = 4
_DONORS, _TURNS = 32, 16
_ISLAND_ROWS = 32  # that each island adds to the sample
_FARTHEST = 1e6


@dataclass(frozen=True, eq=False)
class Sample:
    values: np.ndarray  # as they were given
    points: np.ndarray  # the same rows where Euclidean distance applies, of size about 1
    dithered: np.ndarray  # the points again, with rounded values spread over their cells
    fair: np.ndarray  # a mask of the rows that stand for the file: all but those added from islands
    transform: Transform
    axes: np.ndarray | None

    @classmethod
    def of(cls, values: np.ndarray, scale: np.ndarray | float = 1.0) -> "Sample":
        """Differences are divided by `scale`, a feature at a time."""
        rows, used = _spread_rows(values)
        fair = np.ones(len(rows), bool)
        if len(values) > MOST_ROWS:
            rows, fair = _with_islands(values, rows, np.where(used, scale, np.inf))
        counting = witnesses(rows)
        values, fair = rows[counting], fair[counting]
        # Medians and quantiles, so that an outlier takes no precision from the rest.
        centre = np.zeros(len(used))
        centre[used] = np.nanmedian(values[:, used], axis=0)
        extents = np.nanmax(np.abs(values - centre) * used / scale, axis=1)
        size = np.quantile(extents, 0.9) or extents.max() or 1.0
        transform = Transform(centre, np.where(used, scale, np.inf), size)
        points, axes = np.clip(transform.scaled(values), -_FARTHEST, _FARTHEST), None
        points = np.where(used, points, 0)
        offsets = dither(points)
        points += offsets
        dithered = _filled(points)
        points = dithered - offsets if offsets.any() else dithered
        if len(used) > _MOST_FEATURES:
            axes = principal_components(points, _MOST_FEATURES).axes
            points = _along(points, axes)
            dithered = _along(dithered, axes) if offsets.any() else points
        points, dithered = points.astype(np.float32), dithered.astype(np.float32)
        return cls(values, points, dithered, fair, transform, axes)

    def placed(self, weights: np.ndarray) -> np.ndarray:
        """Weights among the `points`."""
        scaled = self.transform.scaled(weights)
        return scaled if self.axes is None else _along(scaled, self.axes)


def _along(rows: np.ndarray, axes: np.ndarray) -> np.ndarray:
    return np.einsum("rf,af->ra", rows, axes)  # unlike BLAS, the same on any number of threads


def _spread_rows(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The sampled rows, and a mask of the features that enough of them have."""
    pool = spread_sample(values, _POOL)
    if np.isinf(pool).any():
        refuse_infinity(values)
    present = ~np.isnan(pool)
    if not present.any():
        if len(pool) < len(values):
            return _spread_rows(values[~np.isnan(values).all(axis=1)])
        raise GridlabError("No row has a value, so there is nothing to cluster.")
    used = 2 * present.sum(axis=0) >= present.sum(axis=0).max()
    counts = present[:, used].sum(axis=1)
    enough = min(max(used.sum() // 2 + 1, _FEWEST_VALUES), np.quantile(counts[counts > 0], 0.9))
    rows = spread_sample(pool[counts >= enough], MOST_ROWS)
    return rows, used & ~np.isnan(rows).all(axis=0)


def _with_islands(
    values: np.ndarray, rows: np.ndarray, scale: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The sampled `rows` and some more from each island, and a mask of the former."""
    whole = np.where(np.isnan(rows), column_means(rows), rows)
    added = [values[spread_sample(each, _ISLAND_ROWS)] for each in islands(values, whole, scale)]
    every = np.vstack([rows, *added])
    return every, np.arange(len(every)) < len(rows)


def _filled(points: np.ndarray) -> np.ndarray:
    """Each missing value from a nearby row that has it. A mean would lie between clusters."""
    missing, filled = np.isnan(points), np.nan_to_num(points)
    wanting = np.flatnonzero(missing.any(axis=1))
    if len(wanting):
        compared = spread_indices(points.shape[1], _MOST_FEATURES)
        squares = squared_distances(points[wanting][:, compared], filled[:, compared])
        row, feature = np.nonzero(missing[wanting])
        donors = nearest_rows(squares, _DONORS)[0]
        # Taking all from the very nearest would make clumps, so the first few take turns.
        turns = min(_TURNS, max(len(points) // 50, 1))
        for rank in range(_DONORS):
            given = points[donors[row, (rank + (row + feature) % turns) % donors.shape[1]], feature]
            filled[wanting[row], feature] = np.nan_to_num(given)
            row, feature = row[np.isnan(given)], feature[np.isnan(given)]
    return filled
