"""Laying a grid's units out anew, in the shape of the atlas, and smoothing their weights."""

import numpy as np

from gridlab.kernels.nearest import nearest_units
from gridlab.maps.lattice import Grid
from gridlab.maps.pairs import find_keys, pair_keys, pairs_of
from gridlab.training.igg.arranging import matched
from gridlab.training.igg.atlas import Atlas, Layout
from gridlab.training.igg.smoothing import Smoother
from gridlab.training.unfolding.landmarks import filled, norms

_TRIES, _LAST_TRIES = 12, 200  # ways to cover a chart, while the grid grows and at its full size
_RIVAL_UNITS = 1024  # the layouts that are smoothed and compared have about so many in all
_MOST_RIVALS = 4
# The rows of a solid fill the grid best if it is stiff at first, and then gives way.
_STIFF = (2.2, 1.8, 1.5, 1.2)
_STRIDES = np.linspace(0.7, 0.15, 8)  # of an epoch's batch steps


def rough(atlas: Atlas, units: int, rng: np.random.Generator) -> Layout:
    """A layout for a grid that will grow on."""
    return atlas.layouts(units, _TRIES, 1, rng)[0]


def _stiffened(atlas: Atlas, sigma: float) -> float:
    """Smoothing undoes its own shrinking, and so bears a wider σ. A solid needs more still."""
    return sigma * (2.3 if atlas.solid else 2)


def smoothed(atlas: Atlas, layout: Layout, values: np.ndarray, sigma: float) -> np.ndarray:
    """The weights after an epoch's smoothing."""
    smoother = Smoother(values, layout.grid.units)
    return smoother.smoothed(*layout, _stiffened(atlas, sigma), _STRIDES, mend=True)


def careful(
    atlas: Atlas, units: int, values: np.ndarray, sigma: float, rng: np.random.Generator
) -> Layout:
    """Of several layouts, the one that has the least Φ once it is smoothed."""
    rivals = min(max(_RIVAL_UNITS // units, 1), _MOST_RIVALS)
    tries = max(_LAST_TRIES // len(atlas.charts), _TRIES)
    smoother, sigma = Smoother(values, units), _stiffened(atlas, sigma)
    tried = []
    for grid, weights in atlas.layouts(units, tries, rivals, rng):
        for stiffness in _STIFF if atlas.solid else ():
            weights = smoother.smoothed(grid, weights, stiffness * sigma, [1] * 4, mend=False)
        weights = smoother.smoothed(grid, weights, sigma, [1] * 4, mend=False)
        tried.append(Layout(grid, smoother.smoothed(grid, weights, sigma, [0.7] * 6, mend=True)))
    return min(tried, key=lambda layout: _cost(layout, smoother.values))


def _cost(layout: Layout, values: np.ndarray) -> float:
    """The quantization error's logarithm, plus the share of rows on folds, plus Φ(0)."""
    grid, weights = layout
    nearest = nearest_units(values, weights, 2)
    error = norms(filled(values, weights, nearest[:, 0]) - weights[nearest[:, 0]]).mean()
    keys, strengths = np.unique(pair_keys(nearest, grid.units), return_counts=True)
    folds = grid.weak_distances(pairs_of(keys, grid.units)) > 1
    tears = find_keys(pair_keys(grid.connections, grid.units), keys) < 0
    phi = 2 * (folds.sum() + tears.sum()) / grid.units
    return float(np.log(error + 1e-30) + strengths[folds].sum() / len(values) + min(phi, 0.1))


def renumbered(layout: Layout, weights: np.ndarray) -> Layout:
    """`layout` with its units numbered so that each of the old `weights` changes little."""
    grid = layout.grid
    wishes = grid.positions[nearest_units(weights, layout.weights, 1)[:, 0]]
    cells = matched(wishes, grid.positions)
    moved = Grid(grid.positions[cells], np.argsort(cells)[grid.connections])
    return Layout(moved, layout.weights[cells].astype(np.float32))
