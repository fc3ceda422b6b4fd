"""Moving the parts of a grid. They are not connected, so each can move and turn on its own."""

from itertools import count, product

import numpy as np

from gridlab.training.igg.growth import CELL_KEY, SIDES

_TURNS = [
    np.array(matrix) * signs
    for matrix in (((1, 0), (0, 1)), ((0, 1), (1, 0)))
    for signs in product((1, -1), repeat=2)
]


def _overlap(cells: np.ndarray, others: np.ndarray) -> np.ndarray:
    """For each layout in `cells` (layouts × units × 2), whether it covers one of `others`."""
    return np.isin(cells @ CELL_KEY, others @ CELL_KEY, kind="sort").max(axis=-1)


def moved_clear(positions: np.ndarray, part: np.ndarray) -> np.ndarray:
    """`part`, a mask of units, slid in a straight line to the nearest other place that is free."""
    for distance in count(1):
        layouts = positions[part] + distance * SIDES[:, None]
        if len(free := layouts[~_overlap(layouts, positions[~part])]):
            break
    moved = positions.copy()
    moved[part] = free[0]
    return moved


def docked(
    positions: np.ndarray, piece: np.ndarray, host: np.ndarray, unit: int, beside: int
) -> np.ndarray | None:
    """`piece` moved and turned so that its `unit` is next to `beside` in `host`, if it fits.

    Where other parts are in the way, the two move off together.
    """
    shape = positions[piece] - positions[unit]
    layouts = np.array([shape @ turn + positions[beside] + s for turn in _TURNS for s in SIDES])
    layouts = layouts[~_overlap(layouts, positions[host])]
    if not len(layouts):
        return None
    blocked = _overlap(layouts, positions[~piece])
    moved = positions.copy()
    moved[piece] = layouts[blocked.argmin()]
    return moved_clear(moved, piece | host) if blocked.all() else moved
