"""Kinds of rows in a small table of many features, which are no tidy blobs.

A skewed shape fits two Gaussians better than one too. So a split must still pay once the rows have
been made Gaussian along each of their independent axes, which leaves nothing of such a shape.
"""

from statistics import NormalDist

import numpy as np

from gridlab.measures.clustering.fisher import Pairs, Split, covariance, sides
from gridlab.measures.clustering.mixture import gain, leading, two_gaussians

_MOST_ROWS = 1000  # with more, a group that has no valley around it is a tail
_LEAST_AXES = 4
_APART = 3.0  # deviations between the means
# A diffuse group beside a dense one: times as wide, its gain, and its gain without the skew.
_HALO_WIDER, _HALO_GAIN, _HALO_UNSKEWED = 1.5, 2.5, 1.0
# A jumble of several kinds: the same gains, and how far apart its first two halves are.
_JUMBLE_GAIN, _JUMBLE_UNSKEWED, _JUMBLE_APART = 1.2, 0.4, 3.5
_JUMBLE_DEPTH = 0.3  # its fourth axis against its first. A curve or a sheet has less


def _normal_scores(points: np.ndarray) -> np.ndarray:
    """The points on their most skewed independent axes (FastICA), each made Gaussian by rank."""
    whitening = np.linalg.inv(np.linalg.cholesky(covariance(points)))
    turned = white = np.einsum("rf,af->ra", points - points.mean(axis=0), whitening)
    for _ in range(30):
        left, _, right = np.linalg.svd(np.einsum("rf,ra->fa", white, turned**2))
        turned = np.einsum("rf,fa->ra", white, left @ right)
    shares = np.arange(1, len(points) + 1) / (len(points) + 1)
    ranks = turned.argsort(axis=0, kind="stable").argsort(axis=0)
    return np.array([NormalDist().inv_cdf(share) for share in shares])[ranks]


def _halved(
    points: np.ndarray, apart: float, gained: float
) -> tuple[np.ndarray, np.ndarray] | None:
    """The leading components and one of two Gaussians, if those lie so far apart and pay."""
    own = leading(points) if len(points) <= _MOST_ROWS else None
    if own is None or own.shape[1] < _LEAST_AXES or not (fit := two_gaussians(own)):
        return None
    side = fit[0]
    if Pairs.of(own, side.astype(int)).apart[0] < apart or gain(own, side) < gained:
        return None
    return own, side


def halos(points: np.ndarray, rows: np.ndarray, unskewed: float = _HALO_UNSKEWED) -> list[Split]:
    """The splits that part diffuse groups of these `rows` from a dense one."""
    if not (found := _halved(points[rows], _APART, _HALO_GAIN)):
        return []
    own, side = found
    narrow, wide = sorted(each.var(axis=0).sum() ** 0.5 for each in sides(own, side))
    if wide < _HALO_WIDER * narrow or gain(_normal_scores(own), side, 20) < unskewed:
        return []
    further = [split for part in sides(rows, side) for split in halos(points, part, unskewed / 2)]
    return [Split(0.0, rows[side]), *further]


def kinds(points: np.ndarray, rows: np.ndarray) -> list[Split]:
    """The splits of a jumble. Once it is known to be no single shape, they need only pay."""
    if not (found := _halved(points[rows], _JUMBLE_APART, _JUMBLE_GAIN)):
        return []
    own, side = found
    deep = own[:, _LEAST_AXES - 1].std() >= _JUMBLE_DEPTH * own[:, 0].std()
    if not deep or gain(_normal_scores(own), side, 20) < _JUMBLE_UNSKEWED:
        return []
    splits, waiting = [Split(0.0, rows[side])], list(sides(rows, side))
    while waiting:
        part = waiting.pop(0)
        if found := _halved(points[part], _APART, 1):
            splits.append(Split(0.0, part[found[1]]))
            waiting += sides(part, found[1])
    return splits
