"""Lattices of every kind, for the tests that hold on all of them."""

import numpy as np

from gridlab.maps.lattice import Grid, Hexagonal, Rectangular


def random_grid(seed, units=24):
    """Scattered cells with some of their neighbours connected: bays, holes and loose parts."""
    rng = np.random.default_rng(seed)
    positions = rng.permutation(np.indices((6, 7)).reshape(2, -1).T)[:units]
    adjacent = np.argwhere(np.triu(np.abs(positions[:, None] - positions).sum(axis=2) == 1))
    return Grid(positions, adjacent[rng.random(len(adjacent)) < 0.8])


REGULAR = [
    Rectangular((2,)),
    Rectangular((17,)),
    Rectangular((1, 6)),
    Rectangular((5, 7)),
    Rectangular((4, 3, 3)),
    Rectangular((2, 3, 2, 2)),
    Rectangular((9,), wrapped=True),
    Rectangular((5, 6), wrapped=True),
    Rectangular((2, 5), wrapped=True),
    Hexagonal((7, 4)),
    Hexagonal((4, 7)),
    Hexagonal((5, 1)),
    Hexagonal((6, 5), wrapped=True),
]
LINE = Grid(np.array([(3, 6), (0, 0), (1, 2), (5, 10)]), np.array([(1, 2), (0, 2)]))
EVERY = [*REGULAR, LINE, *map(random_grid, range(4))]
