"""A second look at a border, for small samples: is there a valley along a straight axis?

Distances between single rows are too noisy to show a gap between a few dozen of them. Two solid
groups can pool their rows in one axis, Fisher's discriminant, which also undoes a shear.
"""

import numpy as np

from gridlab.measures.clustering.valley import Neighbours, Valley

_MOST_ROWS = 1000  # in the sample; from there on the margins are enough
_LEAST_ROWS = 8  # on each side
_APART = 4.5  # deviations between the sides' means; the halves of a uniform strip have 3.5
_GRAIN = 0.3  # in deviations


def straight_valley(
    first: np.ndarray, second: np.ndarray, points: np.ndarray, neighbours: Neighbours
) -> Valley | None:
    """The valley between two sets of the `points`, if both are solid and lie far enough apart."""
    if len(points) > _MOST_ROWS or min(len(first), len(second)) < _LEAST_ROWS:
        return None
    if not all(_solid(points[rows], neighbours.reach[rows]) for rows in (first, second)):
        return None
    places = _discriminant(points[first].astype(float), points[second].astype(float))
    before, beyond = places[: len(first)].mean(), places[len(first) :].mean()
    margins = np.sort(places - (before + beyond) / 2)
    size = int(np.searchsorted(margins, 0))
    if before >= beyond or min(size, len(margins) - size) < _LEAST_ROWS:
        return None
    low, high = margins[:size], margins[size:]
    deviation = (low.std(ddof=1) + high.std(ddof=1)) / 2
    if not 0 < _APART * deviation <= high.mean() - low.mean():
        return None
    return Valley.deepest(margins, size, _GRAIN * deviation, len(points))


def _solid(points: np.ndarray, reach: np.ndarray) -> bool:
    """Whether the centre lies among the rows. Two arcs would fake a valley between their crowns."""
    return np.linalg.norm(points - points.mean(axis=0), axis=1).min() <= np.median(reach[:, 1])


def _discriminant(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Each row's place on the axis that all the other rows give, by ridge regression on the side.

    With the row itself in the fit, many features would part any two groups.
    """
    points = np.vstack([first, second])
    points -= points.mean(axis=0)
    sides = np.repeat([-len(second), len(first)], [len(first), len(second)]) / len(points)
    ridge = (len(first) * first.var(axis=0) + len(second) * second.var(axis=0)).sum() / len(points)
    # Unlike BLAS, einsum gives the same on any number of threads.
    moments = np.einsum("rf,rg->fg", points, points) + (ridge + 1e-12) * np.eye(points.shape[1])
    solved = np.einsum("rf,fg->rg", points, np.linalg.inv(moments))
    leverage = np.einsum("rf,rf->r", solved, points) + 1 / len(points)
    fitted = np.einsum("rf,f->r", solved, np.einsum("rf,r->f", points, sides))
    return sides - (sides - fitted) / (1 - leverage)
