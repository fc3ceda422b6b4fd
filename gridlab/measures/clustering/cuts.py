"""Compact cuts of a continuum, for more clusters than the rows have gaps."""

import numpy as np

from gridlab.data.components import principal_components

_ROUNDS = 50


def spread(points: np.ndarray) -> float:
    """The sum of the squared distances from their mean."""
    return float(np.square(points - points.mean(axis=0)).sum()) if len(points) else 0.0


def halves(points: np.ndarray) -> np.ndarray:
    """A mask of one of two compact halves, by Lloyd's rule from the leading component."""
    points = points - points.mean(axis=0, dtype=float)
    axis, middle = principal_components(points, 1).axes[0], 0.0
    side = np.zeros(len(points), bool)
    for _ in range(_ROUNDS):
        before, side = side, np.einsum("rf,f->r", points, axis) > middle
        if (side == before).all() or side.all() or not side.any():
            break
        first, second = points[~side].mean(axis=0), points[side].mean(axis=0)
        axis, middle = second - first, (second**2 - first**2).sum() / 2
    return side


def cut(points: np.ndarray, labels: np.ndarray, count: int) -> np.ndarray:
    """`labels`, with the widest cluster halved until there are `count`."""
    labels = labels.copy()
    for new in range(labels.max() + 1, count):
        widest = np.argmax([spread(points[labels == label]) for label in range(new)])
        rows = np.flatnonzero(labels == widest)
        side = halves(points[rows])
        if side.all() or not side.any():
            break
        labels[rows[side]] = new
    return labels
