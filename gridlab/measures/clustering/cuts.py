"""Compact cuts of a continuum, for more clusters than the rows have gaps."""

from typing import NamedTuple

import numpy as np

from gridlab.data.components import principal_components
from gridlab.kernels.nearest import nearest_units

_ROUNDS = 50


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


class Halves(NamedTuple):
    gain: float  # the spread that parting them removes; 0 for points that cannot be parted
    side: np.ndarray  # a mask of one of them

    @classmethod
    def of(cls, points: np.ndarray) -> "Halves":
        """The more compact of the halves that settle from each of the two leading components."""
        mean, axes, *_ = principal_components(points.astype(float), 2)
        best, whole = cls(0.0, np.zeros(len(points), bool)), spread(points)
        for start in np.einsum("rf,af->ar", points - mean, axes) > 0:
            if start.any() and not start.all():
                side = settled(points, start.astype(int)) == 1
                gain = whole - spread(points[side]) - spread(points[~side])
                if gain > best.gain:
                    best = cls(gain, side)
        return best


class Cuts:
    """Ever finer clusters, each from halving the one that gains most. They are made on demand."""

    def __init__(self, points: np.ndarray, labels: np.ndarray) -> None:
        self._points, self._labels = points, labels.copy()
        self._halves = [self._halve(label) for label in range(labels.max() + 1)]
        self._made: list[np.ndarray] = []

    def _halve(self, label: int) -> Halves:
        return Halves.of(self._points[self._labels == label])

    def first(self, count: int) -> list[np.ndarray]:
        """The rows that leave at each of the first `count` cuts, or at as many as there can be."""
        while len(self._made) < count:
            label = int(np.argmax([each.gain for each in self._halves]))
            if not self._halves[label].gain:
                break
            leaving = np.flatnonzero(self._labels == label)[self._halves[label].side]
            self._labels[leaving] = new = len(self._halves)
            self._halves[label] = self._halve(label)
            self._halves.append(self._halve(new))
            self._made.append(leaving)
        return self._made[:count]
