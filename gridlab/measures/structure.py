"""How much there is in the data for a map to show: variance explained, and dimension."""

import hashlib
import math
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from gridlab.data.blocks import row_blocks
from gridlab.data.components import column_means, spread_indices, spread_sample
from gridlab.kernels.nearest import nearest_units
from gridlab.maps.map import Map
from gridlab.progress import check_interrupted

_SHUFFLED_VALUES = 1 << 19
_SHUFFLED_ROWS = (500, 2000)  # the least and the most; wide rows get fewer
_SHUFFLES = 3
_PROJECTED_FEATURES = 256
_LLOYD_STEPS = 4
_ENOUGH_COMPLETE = 200  # rows, for the dimension
_DIMENSION_ROWS, _DIMENSION_CENTRES, _DIMENSION_NEIGHBOURS = 1000, 500, 10


@dataclass(unsafe_hash=True)
class _Sample:
    """Rows as a cache's key. Every map of a run or a sweep asks the same of the same rows."""

    digest: bytes
    rows: list[np.ndarray] = field(compare=False)  # popped on use, so that no cache holds them

    @classmethod
    def of(cls, rows: np.ndarray) -> "_Sample":
        return cls(hashlib.sha1(rows.tobytes()).digest() + str(rows.shape).encode(), [rows])


def squared_distances(some: np.ndarray, others: np.ndarray) -> np.ndarray:
    """From each of `some` to each of `others`, which are centred and have no gaps."""
    squares = -2 * some @ others.T
    squares += np.einsum("rf,rf->r", some, some)[:, None]
    squares += np.einsum("rf,rf->r", others, others)
    return np.maximum(squares, 0, out=squares)


def completed_sample(
    map: Map, values: np.ndarray, winners: np.ndarray, most: int
) -> tuple[np.ndarray, np.ndarray]:
    """Up to `most` rows in the map's space, and their units.

    A gap gets its unit's value, and as much scatter as its column has around the units. Without
    that, rows with gaps would lie on the map and flatter it.
    """
    placed = np.flatnonzero(winners >= 0)
    chosen = spread_sample(placed, most)
    rows, units = map.scaled(values[chosen]), winners[chosen]
    if (gaps := np.isnan(rows)).any():
        fitted = map.scaled_weights[units]
        scatter = np.sqrt(column_means((rows - fitted) ** 2))
        rows = np.where(gaps, np.random.default_rng(0).normal(fitted, scatter), rows)
    return rows, units


def explained_variance(map: Map, values: np.ndarray, winners: np.ndarray) -> float:
    """1 − the rows' squared distances from their units ÷ those from their mean."""
    weights = map.scaled_weights
    counts, sums, squares = np.zeros((3, values.shape[1]))
    residual = 0.0
    for block in row_blocks(*values.shape):
        check_interrupted()
        rows = map.scaled(values[block])
        residual += np.nansum((rows - weights[winners[block]]) ** 2)
        counts += np.isfinite(rows).sum(axis=0)
        sums += np.nansum(rows, axis=0)
        squares += np.nansum(rows**2, axis=0)
    total = (squares - sums**2 / np.maximum(counts, 1)).sum()
    return float(1 - residual / total) if total > 1e-12 * squares.sum() else math.nan


def _sampled(values: np.ndarray) -> np.ndarray:
    most = int(np.clip(_SHUFFLED_VALUES // values.shape[1], *_SHUFFLED_ROWS))
    return spread_indices(len(values), most)


def sampled_variance(map: Map, values: np.ndarray, winners: np.ndarray) -> float:
    chosen = _sampled(values)
    return explained_variance(map, values[chosen], winners[chosen])


class VarianceFit(NamedTuple):
    """Shares of the variance in one sample of the rows."""

    explained: float  # by the map
    shuffled: float = math.nan  # by as fine a fit, with each column shuffled on its own
    by_four: float = math.nan  # by four centres
    coarsely: float = 1.0  # the least that 2 to 8 centres leave, against with shuffled columns


def compared_fit(map: Map, values: np.ndarray, winners: np.ndarray) -> VarianceFit:
    """The map would fit shuffled rows badly only because it was not trained on them.

    So k-means stands in for it, with as many centres as explain as much of the real rows.
    """
    explained = sampled_variance(map, values, winners)
    if not explained < 1:
        return VarianceFit(explained)
    rows = map.scaled(values[_sampled(values)])
    rows = np.nan_to_num(rows - column_means(rows))
    doublings = math.ceil(math.log2(min(map.lattice.units, len(rows)))) + 1
    real, shuffled = _real_and_shuffled(_Sample.of(rows), max(doublings, 2))
    by_chance = np.interp(1 - explained, real[::-1], shuffled[::-1])
    coarsely = np.min((real[1:4] + 1e-9) / (shuffled[1:4] + 1e-9))
    return VarianceFit(explained, float(1 - by_chance), float(1 - real[2]), float(coarsely))


@lru_cache(maxsize=4)
def _real_and_shuffled(sample: _Sample, doublings: int) -> tuple[np.ndarray, np.ndarray]:
    rows, rng = sample.rows.pop(), np.random.default_rng(0)
    wide = rows.shape[1] > _PROJECTED_FEATURES
    # A random projection keeps distances, and spares k-means the width.
    axes = rng.normal(size=(rows.shape[1], _PROJECTED_FEATURES)) if wide else None

    def unexplained(table: np.ndarray) -> list[float]:
        return _unexplained(table if axes is None else table @ axes, doublings)

    shuffles = 1 if wide else max(min(_SHUFFLES, _SHUFFLED_ROWS[1] // len(rows)), 1)
    shuffled = [unexplained(rng.permuted(rows, axis=0)) for _ in range(shuffles)]
    return np.array(unexplained(rows)), np.mean(shuffled, axis=0)


def _unexplained(rows: np.ndarray, doublings: int) -> list[float]:
    """The share of variance that 1, 2, 4… centres leave (Linde, Buzo and Gray)."""
    cells, offsets = np.zeros(len(rows), int), rows
    shares = [1.0]
    for _ in range(doublings):
        # One power iteration turns each cell's first row toward the cell's longest axis.
        axes = offsets[np.unique(cells, return_index=True)[1]]
        axes = _means(offsets * (offsets * axes[cells]).sum(axis=1, keepdims=True), cells)
        cells = _renumbered(2 * cells + ((offsets * axes[cells]).sum(axis=1) > 0))
        for _step in range(_LLOYD_STEPS):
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
    rows = map.scaled(spread_sample(values, _DIMENSION_ROWS))
    complete = rows[~np.isnan(rows).any(axis=1)]
    if len(complete) < min(len(rows) / 2, _ENOUGH_COMPLETE):
        complete, _ = completed_sample(map, values, winners, _DIMENSION_ROWS)
    return _dimension(_Sample.of(complete))


@lru_cache(maxsize=4)
def _dimension(sample: _Sample) -> float:
    rows = np.array(list({row.tobytes(): row for row in sample.rows.pop()}.values()))
    if len(rows) <= 2 * _DIMENSION_NEIGHBOURS:
        return math.nan
    squares = squared_distances(spread_sample(rows, _DIMENSION_CENTRES), rows)
    nearest = np.sort(squares, axis=1)[:, 1 : _DIMENSION_NEIGHBOURS + 1] + 1e-18
    growth = np.log(nearest[:, -1:] / nearest[:, :-1]).mean() / 2
    return float(min(1 / max(growth, 1e-9), rows.shape[1]))
