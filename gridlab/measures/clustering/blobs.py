"""Clusters that have too few rows to show a valley, but that their shapes give away.

Counting rows across a border assumes nothing, and so needs many. Where the sides are blobs, all
of their rows tell where the centres are and how wide they spread.
"""

from collections.abc import Callable

import numpy as np

from gridlab.data.components import spread_sample
from gridlab.kernels.mixtures import FLOOR, fit_mixture
from gridlab.measures.clustering.fisher import Pairs, Split, covariance, sides
from gridlab.measures.clustering.kinds import halos, kinds
from gridlab.measures.clustering.mixture import (
    LEAST_ROWS,
    gain,
    leading,
    pieces,
    refitted,
    two_gaussians,
)

_APART, _HINTED = 3.0, 2.0  # scores
_OVERLAP = 3.25  # deviations within which two pieces are parts of one blob
_FIELD_DIP, _DIP_ERROR = 1.1, 1.9  # what a fit finds in a flat shape, and how one border may stray
_FIELD_TAPER = (3.7, 5.0), (0.38, 0.55)  # by the deviations between blobs, against a lone one's
_WINDOW = 0.15  # to each side, of the way between two centres
_FEW_AXES, _FEW_ROWS = 3, 600
_LEAST_PAIR = 40  # rows. Fewer fall into two tidy halves by chance
_MOST_BEND = 0.2
_HOLLOW = 2  # times the way from a row to its third neighbour
_LEAST_KURTOSIS = 2.2  # a uniform strip has 1.8, and a Gaussian 3
# A side's mean, in deviations from the border. If it only thins out from there, that is √3 at most.
_LEAST_DEPTH = 1.85
_LEAST_GAIN = 0.8
_JUMBLE_SHARE = 2 / 3  # of all rows. If the valleys parted more, the classes are likely theirs


def _are_blobs(points: np.ndarray, side: np.ndarray, axis: np.ndarray) -> bool:
    """Whether both sides are straight, and taper. Arcs and flat slabs only seem to stand apart."""
    root = np.linalg.cholesky(covariance(points[side]) + covariance(points[~side]))
    crosswise = np.linalg.svd((axis @ root)[None])[2][1:] @ np.linalg.inv(root)
    places = np.einsum("rf,f->r", points, axis)
    border = np.sort(places)[np.sum(~side) - 1 : np.sum(~side) + 1].mean()
    if any(abs(own.mean() - border) < _LEAST_DEPTH * own.std() for own in sides(places, side)):
        return False
    bends, kurtosis = [], 0.0
    for own in sides(points, side):
        own = own - own.mean(axis=0)
        if _is_hollow(own):
            return False
        along = np.einsum("rf,f->r", own, axis)
        along /= along.std() or 1.0
        kurtosis += np.sum(along**4) / len(points)
        bends.append(_bend(along, np.einsum("rf,af->ra", own, crosswise)))
    return bool(
        np.mean(bends) <= _MOST_BEND
        and kurtosis >= _LEAST_KURTOSIS
        and gain(points, side) >= _LEAST_GAIN
    )


def _is_hollow(centred: np.ndarray) -> bool:
    """Whether no row is near the centre, as on a turn of a rolled-up sheet."""
    probes = spread_sample(centred, 64)
    spacing = np.median(np.sort(np.linalg.norm(probes[:, None] - centred, axis=2))[:, :4][:, -1])
    return bool(np.linalg.norm(centred, axis=1).min() > _HOLLOW * spacing)


def _bend(along: np.ndarray, across: np.ndarray) -> float:
    """How far rows' standardised places along an axis follow from those across it: adjusted R²."""
    terms = np.column_stack([across, np.square(across).sum(axis=1)])
    terms /= np.maximum(terms.std(axis=0), FLOOR)
    links = np.einsum("rt,r->t", terms, along) / len(along)
    explained = links @ np.linalg.solve(covariance(terms), links)
    return 1 - (1 - explained) * (len(along) - 1) / max(len(along) - 1 - terms.shape[1], 1)


def _failing(points: np.ndarray, labels: np.ndarray, pairs: Pairs) -> int | None:
    """A pair of neighbouring groups that are no blobs."""
    for pair in pairs.neighbours():
        rows = np.isin(labels, pairs.groups[pair])
        side = labels[rows] == pairs.groups[pair, 1]
        if len(side) < _LEAST_PAIR or not _are_blobs(points[rows], side, pairs.axes[pair]):
            return pair
    return None


def _joined(
    points: np.ndarray,
    labels: np.ndarray,
    too_near: Callable[[Pairs], int | None],
    unlike_blobs: Callable[[np.ndarray, np.ndarray, Pairs], int | None] = lambda *_: None,
) -> np.ndarray:
    """Join the pairs that either rule names, and tiny groups, until none is named after a refit."""
    fitted = True
    while labels.any():
        pairs, sizes = Pairs.of(points, labels), np.bincount(labels)
        pair = pairs.nearest(int(sizes.argmin())) if sizes.min() < LEAST_ROWS else too_near(pairs)
        if pair is None and not fitted:
            labels, fitted = refitted(points, labels), True
            continue
        if pair is None and (pair := unlike_blobs(points, labels, pairs)) is None:
            break
        labels, fitted = pairs.joined(pair, labels), False
    return labels


def _dip(points: np.ndarray, labels: np.ndarray, pairs: Pairs, pair: int) -> float:
    """How many fewer rows lie between two centres than at the thinner one, as a z-score."""
    first, second = (
        np.einsum("rf,f->r", points[labels == group], pairs.axes[pair])
        for group in pairs.groups[pair]
    )
    places, ends = np.append(first, second), (first.mean(), second.mean())
    middle = np.average(ends, weights=(second.std() + FLOOR, first.std() + FLOOR))
    between, *centres = (
        np.sum(abs(places - at) < _WINDOW * (ends[1] - ends[0])) for at in (middle, *ends)
    )
    return float((min(centres) - between) / (min(centres) + between + 1) ** 0.5)


def _is_field(points: np.ndarray, labels: np.ndarray) -> bool:
    """Whether these are blobs that touch: most borders dip, though none need prove it alone."""
    # Along many axes, a fit finds dips in any lumpy continuum that has the rows for many pieces.
    if labels.max() < 2 or (points.shape[1] > _FEW_AXES and len(points) > _FEW_ROWS):
        return False
    pairs = Pairs.of(points, labels)
    neighbours = pairs.neighbours()
    dips = [_dip(points, labels, pairs, pair) for pair in neighbours]
    logs = np.logaddexp.reduce(fit_mixture(points, labels, 5))
    # Within a lone Gaussian the log of the density has a variance of half the axes.
    taper = np.mean([logs[labels == k].var() for k in range(labels.max() + 1)])
    least = np.interp(np.median(pairs.apart[neighbours]), *_FIELD_TAPER) * points.shape[1] / 2
    return bool(np.median(dips) >= _FIELD_DIP + _DIP_ERROR / len(dips) ** 0.5 and taper >= least)


def _blobs(points: np.ndarray) -> np.ndarray:
    """Each row's blob: a mixture's pieces, joined until all that are left stand apart."""

    def overlapping(pairs: Pairs) -> int | None:
        return int(pairs.apart.argmin()) if pairs.apart.min() < _OVERLAP else None

    def doubtful(pairs: Pairs) -> int | None:
        # The more pieces there were to choose from, the more chance could do.
        needed = _APART + 2 * np.log((tried.max() + 1) / (pairs.groups.max() + 1))
        return int(pairs.scores.argmin()) if pairs.scores.min() <= needed else None

    tried = pieces(points)
    labels = _joined(points, tried, overlapping)
    return labels if _is_field(points, labels) else _joined(points, labels, doubtful, _failing)


def blob_splits(points: np.ndarray, rows: np.ndarray) -> list[Split]:
    """How the cluster of these `rows` falls into several, the surest split first."""
    own = leading(points[rows])
    if own is None:
        return []
    labels = _blobs(own)
    # Among few rows, axes that hold only noise can hide blobs.
    if not labels.any() and own.shape[1] > _FEW_AXES and len(rows) <= _FEW_ROWS:
        own = own[:, :_FEW_AXES]
        labels = _blobs(own)
    splits = [
        split for blob in range(labels.max() + 1) for split in halos(points, rows[labels == blob])
    ]
    while labels.any():
        pairs = Pairs.of(own, labels)
        pair = int(pairs.scores.argmin())
        score = max(pairs.scores[pair], splits[0].score if splits else 0.0)
        splits.insert(0, Split(float(score), rows[labels == pairs.groups[pair, 1]]))
        labels = pairs.joined(pair, labels)
    if not splits and len(rows) >= _JUMBLE_SHARE * len(points):
        return kinds(points, rows)
    return splits


def hinted_split(points: np.ndarray, rows: np.ndarray) -> Split | None:
    """Two blobs that fall short of being clusters, but are a better guess than a compact cut."""
    own = leading(points[rows])
    if own is None or not (fit := two_gaussians(own)):
        return None
    side = fit[0]
    pairs = Pairs.of(own, side.astype(int))
    if pairs.scores[0] > _HINTED and _are_blobs(own, side, pairs.axes[0]):
        return Split(float(pairs.scores[0]), rows[side])
    return None
