"""The cells of a square grid that a chart's grains fill best."""

from typing import NamedTuple

import numpy as np

from gridlab.kernels.layout import fullest_cells

_COHESION = 0.12  # what a side that is shared with other cells is worth, in full cells
_RAGGED = 0.1  # what a side on the border costs, likewise; a corner costs two
_LEFT_OUT = 3
_SIZES = (0.9, 1.25)  # of a cell, in usual sizes
_STRETCH = 0.05  # and each of its sides may be longer or shorter by this much
_OBLONG = 0.1  # what cells that are not square cost, by the logarithm of their proportions
_EMPTIEST = 100  # cells of a table for each that is taken


class Cover(NamedTuple):
    cells: np.ndarray  # units × 2
    units: np.ndarray  # each grain's unit, or −1
    score: float
    size: np.ndarray  # of a cell
    shift: np.ndarray  # of the grid, in cells


def _cover(places: np.ndarray, count: int, size: np.ndarray, shift: np.ndarray) -> Cover:
    """`places` are from 0 up. A cell is `size` wide and high."""
    x, y = (places / size + shift).astype(np.int64).T
    least = int(np.sqrt(count)) + 1
    height, width = max(x.max() + 1, least) + 2, max(y.max() + 1, least) + 2
    at = (x + 1) * width + y + 1
    fill = np.bincount(at, minlength=height * width).reshape(height, width) * (count / len(at))
    taken = fullest_cells(fill, count, _COHESION)
    border = np.count_nonzero(np.diff(taken, axis=0)) + np.count_nonzero(np.diff(taken, axis=1))
    corners = np.count_nonzero(np.diff(np.diff(taken, axis=0), axis=1))
    # The share of the grains that units hold, if none takes more than its due.
    score = np.minimum(fill[taken], 1).sum() - _RAGGED * (border + 2 * corners)
    # A stroke that is left out altogether changes the shape, and so counts again.
    beside = taken | np.roll(taken, 1, axis=0) | np.roll(taken, -1, axis=0)
    beside = beside | np.roll(beside, 1, axis=1) | np.roll(beside, -1, axis=1)
    score -= _LEFT_OUT * fill[~beside].sum()
    numbers = np.where(taken.ravel(), taken.cumsum() - 1, -1)
    oblong = abs(np.log(size[0] / size[1]))
    return Cover(np.argwhere(taken), numbers[at], score / count - _OBLONG * oblong, size, shift)


def _usual_size(places: np.ndarray, count: int) -> float:
    """The side of a cell at which about `count` of them are well filled."""
    extent = places.max() or 1.0
    size = extent / np.sqrt(count)
    least = max(extent / (2 * count), np.sqrt(places.max(axis=0).prod() / (_EMPTIEST * count)))
    for _ in range(10):
        x, y = (places / size).astype(np.int64).T
        grains = np.bincount(x * (y.max() + 1) + y)
        filled = len(places) ** 2 / np.sum(grains**2)
        size = np.clip(size * np.sqrt(filled / count), least, extent)
    return float(size)


def covers(places: np.ndarray, count: int, tries: int, rng: np.random.Generator) -> list[Cover]:
    """Ways to cover `places` with `count` connected cells, the best first."""
    places = np.asfortranarray(places - places.min(axis=0))
    usual, extents = _usual_size(places, count), places.max(axis=0)
    found: list[Cover] = []
    for attempt in range(tries):
        size = usual * rng.uniform(*_SIZES) * (1 + rng.uniform(-_STRETCH, _STRETCH, 2))
        shift = rng.random(2)
        if attempt > tries / 2:  # the later tries vary the best so far
            best = max(found, key=lambda each: each.score)
            size = best.size * (1 + rng.normal(0, _STRETCH / 4, 2))
            shift = (best.shift + rng.normal(0, 0.15, 2)) % 1
        elif attempt % 2 == 0:  # a whole number of cells across, as suits straight borders
            across = np.maximum(np.round(extents / size), 1)
            size, shift = np.maximum(extents / (across - 1e-6), size / 2), np.zeros(2)
        found.append(_cover(places, count, size, shift))
    by_cells = {each.cells.tobytes(): each for each in sorted(found, key=lambda each: each.score)}
    return sorted(by_cells.values(), key=lambda each: -each.score)
