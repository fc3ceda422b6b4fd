"""Batch steps that even a grid's weights out and mend its folds. No unit changes its cell."""

import math
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

import numpy as np

from gridlab.data.components import spread_sample
from gridlab.kernels.folds import fold_pushes
from gridlab.kernels.graphs import within_steps
from gridlab.kernels.nearest import group_rows, nearest_units
from gridlab.maps.lattice import Grid
from gridlab.maps.pairs import find_keys
from gridlab.progress import check_interrupted
from gridlab.training.unfolding.landmarks import filled, sums_by

_ROWS_A_UNIT = 200
_FEWEST_ROWS_A_UNIT = 16  # however many the features
_MOST_VALUES = 1 << 19
_SOFTNESS = 0.5  # of the race for second place, in squared steps between units
_MENDING = 2  # the pull of a row in a dead heat, where that of a row on its winner is 1


@lru_cache(maxsize=2)
def _neighbourhood(grid: Grid, sigma: float) -> Any:
    """A Gaussian of the straight distance, or of the way along connections if that is a detour."""
    from scipy.sparse import csr_array

    starts, members, steps = within_steps(grid.connections, grid.units, math.ceil(4 * sigma))
    members, steps = members[: starts[-1]], steps[: starts[-1]]
    x, y = np.abs(grid.positions[members] - grid.positions.repeat(np.diff(starts), axis=0)).T
    squares = np.where(steps > x + y, steps**2, x**2 + y**2)
    return csr_array((np.exp(-squares / (2 * sigma**2)), members, starts))


def _runners(grid: Grid, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each unit, those that may come second to it: its neighbours, and strangers nearby.

    No two units around a cell have the same place in a 3 × 3 tile. So of the two nearest units
    with each such place, one is a stranger, and no table of all distances is needed.
    """
    units, tile = np.arange(grid.units), grid.positions % 3 @ (3, 1)
    neighbours = np.sort(
        np.append(grid.delaunay @ (grid.units, 1), grid.delaunay @ (1, grid.units))
    )
    keys = [neighbours]
    for place in np.unique(tile):
        members = units[tile == place]
        nearest = members[nearest_units(weights, weights[members], min(len(members), 2))]
        keys.append((grid.units * units[:, None] + nearest)[nearest != units[:, None]])
    pairs = np.unique(np.concatenate(keys))
    starts = np.searchsorted(pairs, grid.units * np.arange(grid.units + 1))
    return starts, pairs % grid.units, find_keys(pairs, neighbours) >= 0


class Smoother:
    """Smooths grids of about so many units, on a sample of the rows."""

    def __init__(self, values: np.ndarray, units: int) -> None:
        most = max(_MOST_VALUES // values.shape[1], _FEWEST_ROWS_A_UNIT * units)
        self.values = spread_sample(values, min(_ROWS_A_UNIT * units, most))
        self._groups = group_rows(self.values, units)

    def smoothed(
        self, grid: Grid, weights: np.ndarray, sigma: float, strides: Iterable[float], mend: bool
    ) -> np.ndarray:
        """The weights after a batch step for each of `strides`, the share of the way it goes."""
        around = _neighbourhood(grid, sigma)
        runners = _runners(grid, weights) if mend else None
        for stride in strides:
            check_interrupted()
            winners = nearest_units(self.values, weights, 1, groups=self._groups)[:, 0]
            values = filled(self.values, weights, winners)
            hits = np.bincount(winners, minlength=grid.units)[:, None]
            sums, reached = sums_by(winners, values, grid.units), around @ hits + 1e-9
            means = weights + (around @ sums - (around @ hits) * weights) / reached
            # A SOM's means shrink from every border and bend. Smoothing what they missed, and
            # adding it back, undoes that: Tukey's twicing.
            moves = means + around @ (sums - hits * means) / reached - weights
            if runners:
                pushes, strengths = fold_pushes(values, winners, weights, runners, _SOFTNESS)
                moves += pushes / ((hits + hits.mean()) / (2 * _MENDING) + strengths[:, None])
            weights = (weights + stride * moves).astype(np.float32)
        return weights
