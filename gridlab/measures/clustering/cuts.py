"""Compact cuts of a continuum, for more clusters than the rows have gaps."""

from typing import NamedTuple

import numpy as np

from gridlab.data.components import principal_components
from gridlab.kernels.nearest import nearest_units

_ROUNDS = 50
_MOST_STARTS, _MOST_CENTRES = 16, 96  # the latter over all the starts, which bounds the time
_LEAST_SHARE = 0.1  # of an even share of the rows. A few outliers are clean, but no segment
_NEARLY = 0.98  # of the most spread that any start explains


def spread(points: np.ndarray) -> float:
    """The sum of the squared distances from their mean."""
    return float(np.square(points - points.mean(axis=0, dtype=float)).sum())


def means(points: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Of each label's points. Every label up to the largest must have one."""
    sizes = np.bincount(labels)
    ordered = points[np.argsort(labels, kind="stable")]
    return np.add.reduceat(ordered, np.cumsum(sizes) - sizes, dtype=float) / sizes[:, None]


def settled(points: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """`labels` after Lloyd's rule, as in k-means. It stops short of losing a label."""
    for _ in range(_ROUNDS):
        moved = nearest_units(points, means(points, labels), 1)[:, 0]
        if (moved == labels).all() or not np.bincount(moved, minlength=labels.max() + 1).all():
            break
        labels = moved
    return labels


def _left(points: np.ndarray, labels: np.ndarray) -> float:
    """The spread that the labels do not explain."""
    return float(np.square(points - means(points, labels)[labels]).sum())


def _seeded(points: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """Labels around centres that are drawn far apart, as in k-means++."""
    labels, squares = np.zeros(len(points), int), np.full(len(points), np.inf)
    chances = np.ones(len(points))
    for label in range(count):
        centre = points[rng.choice(len(points), p=chances / chances.sum())]
        own = np.square(points - centre, dtype=float).sum(axis=1)
        labels[own < squares] = label
        squares = np.minimum(own, squares)
        # Capped, or outliers would draw most of the centres.
        chances = np.minimum(
            squares, np.quantile(squares[squares > 0], 0.9) if squares.any() else 0
        )
    return labels


def cleanest(points: np.ndarray, labels: np.ndarray, links: np.ndarray) -> np.ndarray:
    """As many compact segments as `labels` has, settled from there or from a few other starts.

    Many ways to cut a continuum are nearly as compact. One that severs few of the `links` between
    neighbouring rows leaves few rows on an edge, so that maps from different seeds agree on it.
    """
    count, rng = labels.max() + 1, np.random.default_rng(0)
    starts = [_seeded(points, count, rng) for _ in range(min(_MOST_STARTS, _MOST_CENTRES // count))]
    found = [settled(points, start) for start in (labels, *starts)]
    least = _LEAST_SHARE * len(points) / count
    found = [each for each in found if np.bincount(each).min() >= least] or found[:1]
    gains = spread(points) - np.array([_left(points, each) for each in found])
    severed = [np.sum(each[links[:, 0]] != each[links[:, 1]]) for each in found]
    return found[np.argmin(np.where(gains >= _NEARLY * gains.max(), severed, np.inf))]


class Halves(NamedTuple):
    gain: float  # the spread that parting them removes; 0 for points that cannot be parted
    side: np.ndarray  # a mask of one of them


def best_halves(points: np.ndarray) -> Halves:
    """The more compact of the halves that settle from each of the two leading components."""
    mean, axes, *_ = principal_components(points.astype(float), 2)
    best, whole = Halves(0.0, np.zeros(len(points), bool)), spread(points)
    for start in np.einsum("rf,af->ar", points - mean, axes) > 0:
        if start.any() and not start.all():
            labels = settled(points, start.astype(int))
            if (gain := whole - _left(points, labels)) > best.gain:
                best = Halves(gain, labels == 1)
    return best


class Cuts:
    """Ever finer segments of the `wholes`, each from halving the one that gains most.

    They are made on demand, and kept.
    """

    def __init__(self, points: np.ndarray, neighbours: np.ndarray, wholes: np.ndarray) -> None:
        self.wholes = wholes
        self._points, self._neighbours, self._labels = points, neighbours, wholes.copy()
        self._halves = [self._halve(label) for label in range(wholes.max() + 1)]
        self._made: list[np.ndarray] = []
        self._settled: dict[tuple[int, int], np.ndarray] = {}

    def _halve(self, label: int) -> Halves:
        return best_halves(self._points[self._labels == label])

    def first(self, count: int) -> list[np.ndarray]:
        """The rows that leave at each of the first `count` cuts, or at as many as there can be."""
        while len(self._made) < count:
            label = int(np.argmax([each.gain for each in self._halves]))
            if not self._halves[label].gain:
                break
            rows, side = np.flatnonzero(self._labels == label), self._halves[label].side
            leaving = rows[side]
            # Halving can be cancelled, so nothing changes until it is done.
            kept, parted = (best_halves(self._points[each]) for each in (rows[~side], leaving))
            self._labels[leaving] = len(self._halves)
            self._halves[label] = kept
            self._halves.append(parted)
            self._made.append(leaving)
        return self._made[:count]

    def centres(self, whole: int, labels: np.ndarray) -> np.ndarray:
        """Of one whole's segments, once the cuts that gave its rows these `labels` have settled."""
        key = whole, labels.max()
        if key not in self._settled:
            inside = self.wholes == whole
            numbers, others = np.cumsum(inside) - 1, self._neighbours[inside]
            rows, ranks = np.nonzero(inside[others])
            links = np.column_stack([rows, numbers[others[rows, ranks]]])
            points = self._points[inside]
            self._settled[key] = means(points, cleanest(points, labels, links))
        return self._settled[key]
