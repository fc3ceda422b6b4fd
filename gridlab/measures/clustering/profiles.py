"""What sets each cluster apart, and how well the clusters agree with a label column."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from gridlab.data.dataset import Dataset


class Trait(NamedTuple):
    """A feature in which a cluster stands out. The means are in the file's units."""

    feature: str
    mean: float
    overall: float  # the mean of all rows
    deviation: float  # mean − overall, in standard deviations of all rows


class ClusterProfile(NamedTuple):
    rows: int
    share: float  # of the rows that have a cluster
    traits: tuple[Trait, ...]  # the largest deviation first


@dataclass(frozen=True)
class Agreement:
    """Each cluster's most common label ("" if it has none) and its share of the labelled rows."""

    dominant: tuple[str, ...]
    shares: tuple[float, ...]
    adjusted_rand: float


def profile(clusters: np.ndarray, data: Dataset, traits: int = 3) -> list[ClusterProfile]:
    """Each cluster's size and most deviating features, from each row's cluster (−1: none)."""
    placed = np.flatnonzero(clusters >= 0)
    clusters = clusters[placed]
    sizes = np.bincount(clusters)
    means = np.full((len(sizes), len(data.features)), np.nan)
    overall, spread = np.zeros((2, len(data.features)))
    for feature in range(len(data.features)):
        column = data.values[placed, feature].astype(float)
        present = ~np.isnan(column)
        column, owners = column[present], clusters[present]
        if len(column) and np.ptp(column):
            counts = np.bincount(owners, minlength=len(sizes))
            sums = np.bincount(owners, column, len(sizes))
            np.divide(sums, counts, out=means[:, feature], where=counts > 0)
            overall[feature], spread[feature] = column.mean(), column.std()
    deviations = (means - overall) / spread  # NaN for a constant or absent feature
    return [
        ClusterProfile(
            int(size),
            float(size / len(clusters)),
            tuple(
                Trait(data.features[f], float(mean[f]), float(overall[f]), float(deviation[f]))
                for f in np.argsort(-np.abs(deviation), kind="stable")[:traits]
                if abs(deviation[f]) > 1e-9
            ),
        )
        for size, mean, deviation in zip(sizes, means, deviations, strict=True)
    ]


def agreement(clusters: np.ndarray, labels: np.ndarray) -> Agreement:
    """How each row's cluster matches its label. Rows that lack either are left out."""
    count = int(clusters.max(initial=-1)) + 1
    known = (clusters >= 0) & (~np.isnan(labels) if labels.dtype.kind == "f" else labels != "")
    labels = labels[known]
    labels = labels.astype(str) if labels.dtype == object else labels
    names, codes = np.unique(labels, return_inverse=True)
    # Only the cells that occur: a column of IDs has as many labels as rows.
    cells, rows = np.unique(
        clusters[known].astype(np.int64) * len(names) + codes, return_counts=True
    )
    owners, held = np.divmod(cells, max(len(names), 1))
    sizes = np.bincount(owners, rows, count)
    dominant, shares = [""] * count, [0.0] * count
    order = np.lexsort((-rows, owners))
    for cell in order[np.diff(owners[order], prepend=-1) > 0]:
        dominant[owners[cell]] = str(names[held[cell]])
        shares[owners[cell]] = float(rows[cell] / sizes[owners[cell]])
    return Agreement(
        tuple(dominant), tuple(shares), _adjusted_rand(rows, sizes, np.bincount(codes))
    )


def _adjusted_rand(cells: np.ndarray, clusters: np.ndarray, labels: np.ndarray) -> float:
    """Hubert and Arabie's index, from the contingency table's cells and its two margins."""
    both, first, second, total = (
        float(np.sum(n * (n - 1.0))) for n in (cells, clusters, labels, cells.sum())
    )
    if first == second == both:
        return 1.0
    chance = first * second / total
    return (both - chance) / ((first + second) / 2 - chance)
