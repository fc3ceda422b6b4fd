"""The rows that the clusters are found in: a bounded sample, with no repeats and no gaps."""

from dataclasses import dataclass

import numpy as np

from gridlab.data.blocks import row_blocks
from gridlab.data.components import principal_components, spread_indices, spread_sample
from gridlab.data.transforms import Transform
from gridlab.errors import GridlabError
from gridlab.kernels.rows import fingerprints, refuse_infinity, repeats
from gridlab.kernels.valleys import squared_distances

MOST_ROWS = 4096
_MOST_FEATURES = 64  # beyond, the leading principal components stand in
_POOL = 4 * MOST_ROWS  # rows looked at, so that those with too few values can be passed over
# A row with gaps needs most of its values, and this many: with fewer, filling it in would all but
# copy another row. The fullest tenth of the rows is taken in any case.
_FEWEST_VALUES = 4
_DONORS, _TURNS = 32, 16
_FARTHEST = 1e6
# So few distinct rows, with this many copies on average, are categories: there the copies count.
_FEW_ROWS, _COPIES = 20, 5


@dataclass(frozen=True, eq=False)
class Sample:
    values: np.ndarray  # as they were given
    points: np.ndarray  # the same rows where Euclidean distance applies, of size about 1
    transform: Transform
    axes: np.ndarray | None

    @classmethod
    def of(cls, values: np.ndarray, scale: np.ndarray | float = 1.0) -> "Sample":
        """Differences are divided by `scale`, a feature at a time."""
        values, used = _witnesses(values)
        # Medians and quantiles, so that an outlier takes no precision from the rest.
        centre = np.zeros(len(used))
        centre[used] = np.nanmedian(values[:, used], axis=0)
        extents = np.nanmax(np.abs(values - centre) * used / scale, axis=1)
        size = np.quantile(extents, 0.9) or extents.max() or 1.0
        transform = Transform(centre, np.where(used, scale, np.inf), size)
        points, axes = np.clip(transform.scaled(values), -_FARTHEST, _FARTHEST), None
        points = _filled(np.where(used, points, 0))
        if len(used) > _MOST_FEATURES:
            axes = principal_components(points, _MOST_FEATURES).axes
            points = _along(points, axes)
        return cls(values, points.astype(np.float32), transform, axes)

    def placed(self, weights: np.ndarray) -> np.ndarray:
        """Weights among the `points`."""
        scaled = self.transform.scaled(weights)
        return scaled if self.axes is None else _along(scaled, self.axes)


def _along(rows: np.ndarray, axes: np.ndarray) -> np.ndarray:
    return np.einsum("rf,af->ra", rows, axes)  # unlike BLAS, the same on any number of threads


def _witnesses(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The sampled rows, and a mask of the features that enough of them have."""
    pool = spread_sample(values, _POOL)
    if np.isinf(pool).any():
        refuse_infinity(values)
    present = ~np.isnan(pool)
    if not present.any():
        if len(pool) < len(values):
            return _witnesses(values[~np.isnan(values).all(axis=1)])
        raise GridlabError("No row has a value, so there is nothing to cluster.")
    used = 2 * present.sum(axis=0) >= present.sum(axis=0).max()
    counts = present[:, used].sum(axis=1)
    enough = min(max(used.sum() // 2 + 1, _FEWEST_VALUES), np.quantile(counts[counts > 0], 0.9))
    rows = spread_sample(pool[counts >= enough], MOST_ROWS)
    distinct = rows[repeats(fingerprints(rows)) == 0]  # a copy would fake certainty
    categories = len(distinct) <= min(_FEW_ROWS, len(rows) / _COPIES)
    return rows if categories else distinct, used & ~np.isnan(rows).all(axis=0)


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


def nearest_rows(squares: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The columns of each row's `count` least squares, the least first, and their distances."""
    count, columns = min(count, squares.shape[1]), np.arange(squares.shape[1])
    keys = np.empty((len(squares), count), np.int64)
    for block in row_blocks(*squares.shape):
        # The bits of a positive float sort as it does, and the column in the low half breaks ties.
        every = squares[block].view(np.int32).astype(np.int64) << 32 | columns
        keys[block] = np.sort(np.partition(every, count - 1)[:, :count])
    return keys & 0xFFFFFFFF, np.sqrt((keys >> 32).astype(np.int32).view(np.float32))
