"""Ratings, counts and rounded values: the holes between their levels are no gaps."""

import numpy as np

from gridlab.data.components import spread_sample
from gridlab.kernels.rows import fingerprints, repeats
from gridlab.kernels.valleys import squared_distances

_ROWS_A_LEVEL = 5  # from here on a feature counts as rounded
_UNEVEN = 1.75  # how much a step may exceed the next; the logs of 1, 2 and 3 need 1.71
_WIDEST = 2.5  # a step, in deviations. Wider ones belong to rare events, and would drown the rest
# Steps below the distance between neighbours leave no holes to be seen. Those of a short scale,
# such as ratings, show sooner, since they make many distances equal.
_SHORT_SCALE, _SHORT_SCALES_STEP = 12, 0.25
_PROBES = 64
# So few distinct rows, with this many copies on average, are categories: there the copies count.
_FEW_ROWS, _COPIES = 20, 5


def dither(values: np.ndarray) -> np.ndarray:
    """Offsets that spread rounded values evenly over their cells, the same ones every time.

    Two levels are two categories, and stay as they are.
    """
    offsets, ordered = np.zeros(values.shape, np.float32), np.sort(values, axis=0)
    counts = 1 + np.sum(ordered[1:] > ordered[:-1], axis=0)
    rounded = np.flatnonzero((counts > 2) & (counts * _ROWS_A_LEVEL <= len(values)))
    spacing = _spacing(values) if len(rounded) else 0.0
    # Not numpy's usual generator, whose numbers generated data may well be made of.
    rng = np.random.Generator(np.random.Philox(0))
    for feature in rounded:
        rows = np.flatnonzero(~np.isnan(values[:, feature]))
        column = values[rows, feature].astype(float)
        levels = np.unique(column)
        steps = _steps(levels)
        finest = spacing * (_SHORT_SCALES_STEP if len(levels) <= _SHORT_SCALE else 1)
        if finest <= steps.max() and steps.min() <= _WIDEST * column.std():
            reach, level = np.pad(steps, 1, mode="edge") / 2, np.searchsorted(levels, column)
            offsets[rows, feature] = rng.uniform(-reach[level], reach[level + 1])
    return offsets


def _steps(levels: np.ndarray) -> np.ndarray:
    """How much of the way from each level to the next is owed to rounding. The rest is a gap."""
    steps = np.diff(levels)
    beside = np.pad(steps, 1, mode="reflect")
    least = np.minimum(beside[:-2], beside[2:])
    return np.where(steps <= _UNEVEN * least, steps, least)


def _spacing(values: np.ndarray) -> float:
    """The usual distance from a row to its nearest neighbour."""
    squares = squared_distances(spread_sample(values, _PROBES), np.nan_to_num(values))
    return float(np.median(np.partition(squares, 1)[:, 1]) ** 0.5)


def witnesses(rows: np.ndarray) -> np.ndarray:
    """A mask of the rows that count. A copy would fake certainty, unless rounding made it.

    Rounding fills the next cells too, so a row may have as many copies as those have rows.
    """
    hashes = fingerprints(rows)
    before = repeats(hashes)
    _, first, kind, counts = np.unique(
        hashes, return_index=True, return_inverse=True, return_counts=True
    )
    if len(first) == len(rows) or len(first) <= min(_FEW_ROWS, len(rows) / _COPIES):
        return np.ones(len(rows), bool)
    ranks = np.column_stack([np.unique(each, return_inverse=True)[1] for each in rows[first].T])
    copied = np.flatnonzero(counts > 1)
    own, other = np.nonzero(squared_distances(ranks[copied], ranks) == 1)
    return before <= np.bincount(copied[own], counts[other], len(first))[kind]
