"""Which rows share a part of the grid: those of a cluster, or of clusters with no gap between."""

import numpy as np

from gridlab.kernels.graphs import connected_parts
from gridlab.kernels.nearest import nearest_units
from gridlab.maps.pairs import pair_keys, pairs_of
from gridlab.training.training_set import TrainingSet
from gridlab.training.unfolding.flattening import dimension
from gridlab.training.unfolding.landmarks import Landmarks, fullest_rows

_AS_DENSE = 0.65  # a border with this share of the density on its thinner side is no valley
_AS_CLOSE = 0.8  # and with this share of the usual rows midway on its links, no gap
_MOST_ON_BORDERS = 0.1  # of a solid part's rows
_FEWEST_ROWS = 20  # on a border, for telling that


def parts_of(rows: TrainingSet, values: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The part of each of `values`, which are some of the `rows`."""
    if not rows.hierarchy.labels().any():
        return np.zeros(len(values), int)
    labels, full = _clusters(rows, values), fullest_rows(values)
    landmarks = Landmarks.of(values[full], rng)
    if len(landmarks.points) < 4:
        return labels
    joined = _interlocked if dimension(landmarks) > 2 else _unbroken
    return connected_parts(joined(landmarks, labels[full]), labels.max() + 1)[labels]


def _clusters(rows: TrainingSet, values: np.ndarray) -> np.ndarray:
    """The cluster of each of `values`: that of the nearest row that was clustered."""
    sample = rows.hierarchy.sample
    points = sample.placed(values if sample.axes is None else np.nan_to_num(values))
    return rows.hierarchy.labels()[nearest_units(points, sample.points, 1)[:, 0]]


def _owners(landmarks: Landmarks, labels: np.ndarray) -> np.ndarray:
    """The cluster of most of each landmark's rows."""
    clusters, winners = labels.max() + 1, landmarks.nearest[:, 0]
    votes = np.bincount(winners * clusters + labels, minlength=len(landmarks.points) * clusters)
    return votes.reshape(-1, clusters).argmax(axis=1)


def _interlocked(landmarks: Landmarks, labels: np.ndarray) -> np.ndarray:
    """The pairs of solid clusters that are joined so that none has many rows on its borders.

    Such rows would link parts that lie apart. The worst cluster joins its closest neighbour first.
    """
    ends = _owners(landmarks, labels)[landmarks.nearest]
    joined: list[np.ndarray] = []
    while True:
        crossing = landmarks.midway & (ends[:, 0] != ends[:, 1])
        shares = np.bincount(ends[:, 0], crossing) / np.maximum(np.bincount(ends[:, 0]), 1)
        if shares.max() <= _MOST_ON_BORDERS:
            return np.array(joined, int).reshape(-1, 2)
        worst = shares.argmax()
        closest = np.bincount(ends[crossing & (ends[:, 0] == worst), 1]).argmax()
        ends[ends == worst] = closest
        joined.append(np.array([worst, closest]))


def _unbroken(landmarks: Landmarks, labels: np.ndarray) -> np.ndarray:
    """The pairs of clusters between which a surface runs on, with no valley and no gap.

    Where a sheet curls back on itself, the space between its turns can pass for a valley.
    """
    clusters, owners = labels.max() + 1, _owners(landmarks, labels)
    densities, midway = landmarks.hits / landmarks.reach**2, landmarks.midway
    borders = pair_keys(owners[landmarks.nearest], clusters)
    unbroken = []
    for border in np.unique(borders):
        across, sides = borders == border, divmod(border, clusters)
        if sides[0] == sides[1] or midway[across].sum() < _FEWEST_ROWS:
            continue
        density = min(np.quantile(densities[owners == side], 0.8) for side in sides)
        dense = densities[landmarks.nearest[across]].mean() >= _AS_DENSE * density
        if dense and midway[across].mean() >= _AS_CLOSE * midway.mean():
            unbroken.append(border)
    return pairs_of(np.array(unbroken, int), clusters)
