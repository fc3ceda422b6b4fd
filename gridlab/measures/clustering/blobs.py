"""Clusters that have too few rows to show a valley, but that their shapes give away.

Counting rows across a border assumes nothing, and so needs many. Where the sides are blobs, all
of their rows tell where the centres are and how wide they spread.
"""

from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from gridlab.kernels.mixtures import FLOOR
from gridlab.measures.clustering.mixture import (
    LEAST_ROWS,
    gain,
    leading,
    pieces,
    refitted,
    renumbered,
    two_gaussians,
)

_FLAT = 12**0.5  # deviations between the means of two parts of a uniform strip, wherever it is cut
_APART, _HINTED = 4.0, 2.5  # scores
_MOST_BEND = 0.2
_LEAST_KURTOSIS = 2.2  # a uniform strip has 1.8, and a Gaussian 3
_LEAST_GAIN = 0.6
# What a diffuse group beside a dense one needs: axes, deviations apart, times as wide, and gain.
_HALO_AXES, _HALO_APART, _HALO_WIDER, _HALO_GAIN = 4, 3.0, 1.5, 2.5
_HALO_MOST_ROWS = 1000  # with more, a group that has no valley around it is a tail


class Split(NamedTuple):
    """Rows that leave their cluster."""

    score: float
    rows: np.ndarray


class _Pairs(NamedTuple):
    """Every two of some groups, along Fisher's discriminant."""

    groups: np.ndarray  # pairs × 2
    axes: np.ndarray
    apart: np.ndarray  # the deviations between their means
    scores: np.ndarray  # how far that passes a flat shape's, times the root of their rows

    @classmethod
    def of(cls, points: np.ndarray, labels: np.ndarray) -> "_Pairs":
        sizes = np.bincount(labels)
        members = np.split(points[np.argsort(labels, kind="stable")], np.cumsum(sizes)[:-1])
        means = np.array([each.mean(axis=0) for each in members])
        spreads = np.array([_covariance(each) for each in members])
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

    def joined(self, pair: int, labels: np.ndarray) -> np.ndarray:
        first, second = self.groups[pair]
        return renumbered(np.where(labels == second, first, labels))


def _covariance(points: np.ndarray) -> np.ndarray:
    centred = points - points.mean(axis=0)
    return np.einsum("rf,rg->fg", centred, centred) / len(points) + FLOOR * np.eye(points.shape[1])


def _are_blobs(points: np.ndarray, side: np.ndarray, axis: np.ndarray) -> bool:
    """Whether both sides are straight, and taper. Arcs and flat slabs only seem to stand apart."""
    root = np.linalg.cholesky(_covariance(points[side]) + _covariance(points[~side]))
    crosswise = np.linalg.svd((axis @ root)[None])[2][1:] @ np.linalg.inv(root)
    bends, kurtosis = [], 0.0
    for own in (points[side], points[~side]):
        own = own - own.mean(axis=0)
        along = np.einsum("rf,f->r", own, axis)
        along /= along.std() or 1.0
        kurtosis += np.sum(along**4) / len(points)
        bends.append(_bend(along, np.einsum("rf,af->ra", own, crosswise)))
    return bool(
        np.mean(bends) <= _MOST_BEND
        and kurtosis >= _LEAST_KURTOSIS
        and gain(points, side) >= _LEAST_GAIN
    )


def _bend(along: np.ndarray, across: np.ndarray) -> float:
    """How far rows' standardised places along an axis follow from those across it: adjusted R²."""
    terms = np.column_stack([across, np.square(across).sum(axis=1)])
    terms /= np.maximum(terms.std(axis=0), FLOOR)
    links = np.einsum("rt,r->t", terms, along) / len(along)
    explained = links @ np.linalg.solve(_covariance(terms), links)
    return 1 - (1 - explained) * (len(along) - 1) / max(len(along) - 1 - terms.shape[1], 1)


def _failing(points: np.ndarray, labels: np.ndarray, pairs: _Pairs) -> int | None:
    """A pair of neighbouring groups that are no blobs."""
    neighbours = {pairs.nearest(group) for group in range(labels.max() + 1)}
    for pair in sorted(neighbours, key=lambda pair: (pairs.scores[pair], pair)):
        rows = np.isin(labels, pairs.groups[pair])
        if not _are_blobs(points[rows], labels[rows] == pairs.groups[pair, 1], pairs.axes[pair]):
            return pair
    return None


def _blobs(points: np.ndarray) -> np.ndarray:
    """Each row's blob: a mixture's pieces, joined until all that are left stand apart."""
    labels, fitted = pieces(points), True
    while labels.any():
        pairs, sizes = _Pairs.of(points, labels), np.bincount(labels)
        pair: int | None
        if sizes.min() < LEAST_ROWS:
            pair = pairs.nearest(int(sizes.argmin()))
        elif pairs.scores.min() <= _APART:
            pair = int(pairs.scores.argmin())
        elif not fitted:
            labels, fitted = refitted(points, labels), True
            continue
        else:
            pair = _failing(points, labels, pairs)
        if pair is None:
            break
        labels, fitted = pairs.joined(pair, labels), False
    return labels


def _normal_scores(points: np.ndarray) -> np.ndarray:
    """The points on their most skewed independent axes (FastICA), each made Gaussian by rank."""
    whitening = np.linalg.inv(np.linalg.cholesky(_covariance(points)))
    turned = white = np.einsum("rf,af->ra", points - points.mean(axis=0), whitening)
    for _ in range(30):
        left, _, right = np.linalg.svd(np.einsum("rf,ra->fa", white, turned**2))
        turned = np.einsum("rf,fa->ra", white, left @ right)
    shares = np.arange(1, len(points) + 1) / (len(points) + 1)
    ranks = turned.argsort(axis=0, kind="stable").argsort(axis=0)
    return np.array([NormalDist().inv_cdf(share) for share in shares])[ranks]


def _halos(points: np.ndarray, rows: np.ndarray) -> list[Split]:
    """Diffuse groups beside a dense one, unless one skewed shape would explain them as well."""
    own = leading(points[rows]) if len(rows) <= _HALO_MOST_ROWS else None
    if own is None or own.shape[1] < _HALO_AXES or not (fit := two_gaussians(own)):
        return []
    side = fit[0]
    narrow, wide = sorted(own[each].var(axis=0).sum() ** 0.5 for each in (side, ~side))
    if (
        wide < _HALO_WIDER * narrow
        or _Pairs.of(own, side.astype(int)).apart[0] < _HALO_APART
        or gain(own, side) < _HALO_GAIN
        or gain(_normal_scores(own), side, 20) < 1
    ):
        return []
    return [Split(0.0, rows[side]), *_halos(points, rows[side]), *_halos(points, rows[~side])]


def blob_splits(points: np.ndarray, rows: np.ndarray) -> list[Split]:
    """How the cluster of these `rows` falls into several, the surest split first."""
    own = leading(points[rows])
    if own is None:
        return []
    labels = _blobs(own)
    splits = [
        split for blob in range(labels.max() + 1) for split in _halos(points, rows[labels == blob])
    ]
    while labels.any():
        pairs = _Pairs.of(own, labels)
        pair = int(pairs.scores.argmin())
        score = max(pairs.scores[pair], splits[0].score if splits else 0.0)
        splits.insert(0, Split(float(score), rows[labels == pairs.groups[pair, 1]]))
        labels = pairs.joined(pair, labels)
    return splits


def hinted_split(points: np.ndarray, rows: np.ndarray) -> Split | None:
    """Two blobs that fall short of being clusters, but are a better guess than a compact cut."""
    own = leading(points[rows])
    if own is None or not (fit := two_gaussians(own)):
        return None
    side = fit[0]
    pairs = _Pairs.of(own, side.astype(int))
    if pairs.scores[0] > _HINTED and _are_blobs(own, side, pairs.axes[0]):
        return Split(float(pairs.scores[0]), rows[side])
    return None
