"""Which rows share a part of the grid: those of a cluster."""

import numpy as np

from gridlab.kernels.graphs import connected_parts
from gridlab.kernels.nearest import nearest_units
from gridlab.maps.pairs import pair_keys, pairs_of
from gridlab.training.training_set import TrainingSet
from gridlab.training.unfolding.flattening import dimension
from gridlab.training.unfolding.landmarks import Landmarks, fullest_rows

_AS_DENSE = 0.65  # a border with this share of the density on its thinner side is no valley
_AS_CLOSE = 0.8  # and with this share of the usual rows midway on its links, no gap
_FEWEST_ROWS = 20  # on a border, for telling that


def parts_of(rows: TrainingSet, values: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The part of each of `values`, which are some of the `rows`."""
    if not rows.hierarchy.labels().any():
        return np.zeros(len(values), int)
    labels, full = _clusters(rows, values), fullest_rows(values)
    landmarks = Landmarks.of(values[full], rng)
    if len(landmarks.points) < 4 or dimension(landmarks) > 2:
        return labels
    return connected_parts(_unbroken(landmarks, labels[full]), labels.max() + 1)[labels]


def _clusters(rows: TrainingSet, values: np.ndarray) -> np.ndarray:
    """The cluster of each of `values`: that of the nearest row that was clustered."""
    sample = rows.hierarchy.sample
    points = sample.placed(values if sample.axes is None else np.nan_to_num(values))
    return rows.hierarchy.labels()[nearest_units(points, sample.points, 1)[:, 0]]


def _unbroken(landmarks: Landmarks, labels: np.ndarray) -> np.ndarray:
    """The pairs of clusters between which a surface runs on, with no valley and no gap.

    Where a sheet curls back on itself, the space between its turns can pass for a valley.
    """
    clusters, winners = labels.max() + 1, landmarks.nearest[:, 0]
    votes = np.bincount(winners * clusters + labels, minlength=len(landmarks.points) * clusters)
    owners = votes.reshape(-1, clusters).argmax(axis=1)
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
