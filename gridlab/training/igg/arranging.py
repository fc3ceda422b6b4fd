"""Where the parts of a grid lie. They are not connected, so each can move and turn on its own."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from gridlab.training.unfolding.landmarks import norms

_GAP = 1  # empty cells between parts
_HOMING = 0.02  # a unit's pull to its part's target, where a row's link pulls with 1
_TURNS = [
    np.array(matrix) * signs
    for matrix in (((1, 0), (0, 1)), ((0, 1), (1, 0)))
    for signs in product((1, -1), repeat=2)
]


def arranged(parts: Sequence[np.ndarray], targets: np.ndarray, links: np.ndarray) -> np.ndarray:
    """The cells of all parts in turn, about the origin, with each part clear of the others.

    A part faces those that `links`, pairs of units, tie it to. Otherwise it lies as it is, near
    its target.
    """
    sizes = np.array([len(cells) for cells in parts])
    part_of = np.repeat(np.arange(len(parts)), sizes)
    positions, placed = np.vstack(parts), np.zeros(len(parts), bool)
    home = np.vstack([cells - cells.mean(axis=0) for cells in parts]) + targets[part_of]
    links = np.vstack([links, links[:, ::-1]])
    while not placed.all():
        ties = links[placed[part_of[links[:, 1]]] & ~placed[part_of[links[:, 0]]]]
        strengths = np.bincount(part_of[ties[:, 0]], minlength=len(parts)) + _HOMING * sizes
        part = int(np.where(placed, -1, strengths).argmax())
        units, ties = np.flatnonzero(part_of == part), ties[part_of[ties[:, 0]] == part]
        pulled = np.append(units, ties[:, 0]) - units[0]
        anchors = np.vstack([home[units], positions[ties[:, 1]]])
        pulls = np.append(np.full(len(units), _HOMING), np.ones(len(ties)))
        options = []
        for turn in _TURNS if len(ties) else _TURNS[:1]:
            cells = parts[part] @ turn
            cells = cells - cells.min(axis=0)
            corner = np.average(anchors - cells[pulled], axis=0, weights=pulls)
            options.append(cells + _nearest_room(positions[placed[part_of]], cells, corner))
        strain = [np.sum(pulls * norms(cells[pulled] - anchors)) for cells in options]
        positions[units], placed[part] = options[np.argmin(strain)], True
    return positions - np.round(positions.mean(axis=0)).astype(int)


def _nearest_room(taken: np.ndarray, cells: np.ndarray, corner: np.ndarray) -> np.ndarray:
    """The shift nearest to `corner` that keeps `cells` clear of those `taken`, yet not far off."""
    if not len(taken):
        return np.round(corner).astype(int)
    margin = cells.max(axis=0) + _GAP + 1
    low = taken.min(axis=0) - margin
    tables = np.zeros((3, *(taken.max(axis=0) - low + _GAP + 2)))
    around = np.argwhere(np.ones((2 * _GAP + 1,) * 2)) - _GAP
    for table, marked in zip(tables, (taken - low, around, -cells), strict=True):
        table[tuple(marked.T)] = 1
    clashes = np.fft.irfft2(np.fft.rfft2(tables).prod(axis=0), tables.shape[1:])  # a convolution
    free = np.argwhere(clashes < 0.5) + low
    return free[norms(free - corner).argmin()]


def matched(wishes: np.ndarray, cells: np.ndarray) -> np.ndarray:
    """For each of `wishes` a cell of its own nearby, by halving both sets again and again."""
    places, orders = np.arange(len(cells)), [np.arange(len(cells))] * 2
    for level in range(len(cells).bit_length() + 1):
        groups = (places << level) // len(cells)
        for k, points in enumerate((wishes, cells)):
            along, across = points[orders[k]].T[[level % 2, 1 - level % 2]]
            orders[k] = orders[k][np.lexsort((across, along, groups))]
    return orders[1][np.argsort(orders[0])]
