"""How much there is in the data for a map to show: variance explained, and dimension."""

import math

import numpy as np

from gridlab.data.components import column_means, spread_indices, spread_sample
from gridlab.kernels.nearest import nearest_units
from gridlab.maps.map import Map
from gridlab.progress import check_interrupted

_VALUES_AT_ONCE = 1 << 19
_SHUFFLED_ROWS = (500, 2000)  # the least and the most; wide rows get fewer
_SHUFFLES = 3
_LLOYD_STEPS = 4
_DIMENSION_ROWS, _DIMENSION_CENTRES, _DIMENSION_NEIGHBOURS = 1000, 500, 10


def squared_distances(some: np.ndarray, others: np.ndarray) -> np.ndarray:
    """From each of `some` to each of `others`, which are centred and have no gaps."""
    squares = -2 * some @ others.T
    squares += np.einsum("rf,rf->r", some, some)[:, None]
    squares += np.einsum("rf,rf->r", others, others)
    return np.maximum(squares, 0, out=squares)


def completed_sample(
    map: Map, values: np.ndarray, winners: np.ndarray, most: int
) -> tuple[np.ndarray, np.ndarray]:
    """Up to `most` rows in the map's space, with gaps filled from their units, and those units."""
    placed = np.flatnonzero(winners >= 0)
    chosen = placed[spread_indices(len(placed), most)]
    rows, units = map.scaled(values[chosen]), winners[chosen]
    return np.where(np.isnan(rows), map.scaled_weights[units], rows), units


def explained_variance(map: Map, values: np.ndarray, winners: np.ndarray) -> float:
    """1 − the rows' squared distances from their units ÷ those from their mean."""
    weights, step = map.scaled_weights, max(_VALUES_AT_ONCE // values.shape[1], 1)
    counts, sums, squares = np.zeros((3, values.shape[1]))
    residual = 0.0
    for start in range(0, len(values), step):
        check_interrupted()
        rows = map.scaled(values[start : start + step])
        residual += np.nansum((rows - weights[winners[start : start + step]]) ** 2)
        counts += np.isfinite(rows).sum(axis=0)
        sums += np.nansum(rows, axis=0)
        squares += np.nansum(rows**2, axis=0)
    total = (squares - sums**2 / np.maximum(counts, 1)).sum()
    return float(1 - residual / total) if total > 1e-12 * squares.sum() else math.nan


def variance_beside_shuffled(
    map: Map, values: np.ndarray, winners: np.ndarray
) -> tuple[float, float]:
    """The variance that the map explains in a sample, and that as fine a fit explains by chance.

    The map itself would fit shuffled rows badly only because it was not trained on them. So
    k-means stands in for it, with as many centres as explain as much of the real rows.
    """
    most = int(np.clip(_VALUES_AT_ONCE // values.shape[1], *_SHUFFLED_ROWS))
    chosen = spread_indices(len(values), most)
    explained = explained_variance(map, values[chosen], winners[chosen])
    if not 0 < explained < 1:
        return explained, math.nan
    rows = map.scaled(values[chosen])
    rows = np.nan_to_num(rows - column_means(rows))
    real = _unexplained(rows, math.ceil(math.log2(len(rows))), 1 - explained)
    rng = np.random.default_rng(0)
    shuffles = max(min(_SHUFFLES, _SHUFFLED_ROWS[1] // len(rows)), 1)
    shuffled = np.mean(
        [_unexplained(rng.permuted(rows, axis=0), len(real) - 1) for _ in range(shuffles)], axis=0
    )
    return explained, float(1 - np.interp(1 - explained, real[::-1], shuffled[::-1]))


def _unexplained(rows: np.ndarray, doublings: int, enough: float = -1) -> list[float]:
    """The share of variance that 1, 2, 4… centres leave (Linde, Buzo and Gray), until `enough`."""
    cells, offsets = np.zeros(len(rows), int), rows
    shares = [1.0]
    while len(shares) <= doublings and shares[-1] > enough:
        # One power iteration turns each cell's first row toward the cell's longest axis.
        axes = offsets[np.unique(cells, return_index=True)[1]]
        axes = _means(offsets * (offsets * axes[cells]).sum(axis=1, keepdims=True), cells)
        cells = _renumbered(2 * cells + ((offsets * axes[cells]).sum(axis=1) > 0))
        for _ in range(_LLOYD_STEPS):
            cells = _renumbered(nearest_units(rows, _means(rows, cells), 1)[:, 0])
        offsets = rows - _means(rows, cells)[cells]
        shares.append(float((offsets**2).sum() / (rows**2).sum()))
    return shares


def _renumbered(cells: np.ndarray) -> np.ndarray:
    """With no number left to an empty cell."""
    return (np.bincount(cells) > 0).cumsum()[cells] - 1


def _means(rows: np.ndarray, cells: np.ndarray) -> np.ndarray:
    sizes = np.bincount(cells)
    sums = np.add.reduceat(rows[np.argsort(cells)], sizes.cumsum() - sizes)
    return sums / sizes[:, None]


def dimension(map: Map, values: np.ndarray, winners: np.ndarray) -> float:
    """Levina and Bickel's likelihood estimate, from each distinct row's nearest others."""
    rows, _ = completed_sample(map, values, winners, _DIMENSION_ROWS)
    rows = np.array(list({row.tobytes(): row for row in rows}.values()))
    if len(rows) <= 2 * _DIMENSION_NEIGHBOURS:
        return math.nan
    squares = squared_distances(spread_sample(rows, _DIMENSION_CENTRES), rows)
    nearest = np.sort(squares, axis=1)[:, 1 : _DIMENSION_NEIGHBOURS + 1] + 1e-18
    growth = np.log(nearest[:, -1:] / nearest[:, :-1]).mean() / 2
    return float(min(1 / max(growth, 1e-9), rows.shape[1]))
