"""Groups of rows, two at a time along Fisher's discriminant."""

from typing import NamedTuple

import numpy as np

from gridlab.kernels.mixtures import FLOOR
from gridlab.measures.clustering.mixture import renumbered

_FLAT = 12**0.5  # deviations between the means of two parts of a uniform strip, wherever it is cut


class Split(NamedTuple):
    """Rows that leave their cluster."""

    score: float
    rows: np.ndarray


class Pairs(NamedTuple):
    """Every two of some groups, along Fisher's discriminant."""

    groups: np.ndarray  # pairs × 2
    axes: np.ndarray
    apart: np.ndarray  # the deviations between their means
    scores: np.ndarray  # how far that passes a flat shape's, times the root of their rows

    @classmethod
    def of(cls, points: np.ndarray, labels: np.ndarray) -> "Pairs":
        sizes = np.bincount(labels)
        members = np.split(points[np.argsort(labels, kind="stable")], np.cumsum(sizes)[:-1])
        means = np.array([each.mean(axis=0) for each in members])
        spreads = np.array([covariance(each) for each in members])
        a, b = np.triu_indices(len(sizes), 1)
        offsets = means[b] - means[a]
        axes = np.linalg.solve(spreads[a] + spreads[b], offsets[..., None])[..., 0]
        widths = sum(np.einsum("pf,pfg,pg->p", axes, spreads[k], axes) ** 0.5 for k in (a, b))
        apart = 2 * np.sum(axes * offsets, axis=1) / np.maximum(widths, FLOOR)
        scores = (apart - _FLAT) * np.sqrt(2 / (1 / sizes[a] + 1 / sizes[b]))
        return cls(np.column_stack([a, b]), axes, apart, scores)

    def nearest(self, group: int) -> int:
        """The pair of a group and its nearest neighbour."""
        return int(np.where((self.groups == group).any(axis=1), self.apart, np.inf).argmin())

    def neighbours(self) -> list[int]:
        """The pair of each group and its nearest neighbour, the most doubtful first."""
        found = {self.nearest(group) for group in range(self.groups.max() + 1)}
        return sorted(found, key=lambda pair: (self.scores[pair], pair))

    def joined(self, pair: int, labels: np.ndarray) -> np.ndarray:
        first, second = self.groups[pair]
        return renumbered(np.where(labels == second, first, labels))


def covariance(points: np.ndarray) -> np.ndarray:
    centred = points - points.mean(axis=0)
    return np.einsum("rf,rg->fg", centred, centred) / len(points) + FLOOR * np.eye(points.shape[1])


def sides(rows: np.ndarray, side: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return rows[side], rows[~side]
