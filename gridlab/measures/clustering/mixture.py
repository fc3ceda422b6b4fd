"""Mixtures of Gaussians in a cluster's leading components."""

import math

import numpy as np

from gridlab.data.components import principal_components, spread_indices
from gridlab.kernels.mixtures import fit_mixture

LEAST_ROWS = 12  # of a Gaussian
_MOST_AXES, _ROWS_AN_AXIS = 8, 15
_THINNEST = 0.05  # an axis past the second, against the first
_TRIAL_ROWS = 300
_MOST_PIECES = 32


def leading(points: np.ndarray) -> np.ndarray | None:
    """The points on as many principal axes as they can fit, if there is anything to fit.

    A feature with two levels is left out, since a Gaussian on either would be infinitely likely.
    """
    between = (points > points.min(axis=0)) & (points < points.max(axis=0))
    points = points[:, between.any(axis=0)].astype(float)
    if len(points) < 2 * LEAST_ROWS or not points.size:
        return None
    wanted = int(np.clip(len(points) // _ROWS_AN_AXIS, 2, _MOST_AXES))
    mean, axes, deviations, _ = principal_components(points, wanted)
    kept = max(np.sum(deviations >= _THINNEST * deviations[0]), 2)
    return np.einsum("rf,af->ra", points - mean, axes[:kept]) / deviations[0]


def renumbered(labels: np.ndarray) -> np.ndarray:
    return np.unique(labels, return_inverse=True)[1]


def _price(points: np.ndarray) -> float:
    """What Schwarz's criterion asks of one more Gaussian, in log-likelihood."""
    rows, axes = points.shape
    return (axes * (axes + 3) / 2 + 1) * math.log(rows) / 2


def _single(points: np.ndarray) -> float:
    return float(fit_mixture(points, np.zeros(len(points), int), 1).sum())


def gain(points: np.ndarray, side: np.ndarray, rounds: int = 1) -> float:
    """What a Gaussian for each side gains over one for both, in prices. At 1, ICL prefers two."""
    logs = fit_mixture(points, side, rounds)
    return float(logs.max(axis=0).sum() - _single(points)) / _price(points)


def two_gaussians(points: np.ndarray) -> tuple[np.ndarray, float] | None:
    """A mask of the rows of one of two Gaussians, and their log-likelihood, unless one is tiny.

    It is the best of a few fits, which start from halves along the leading axes.
    """
    few = spread_indices(len(points), _TRIAL_ROWS)
    mean, axes, *_ = principal_components(points[few], 3)
    starts = np.einsum("rf,af->ar", points - mean, axes) > 0
    trials = [_likelihood(fit_mixture(points[few], start[few], 10)) for start in starts]
    logs = fit_mixture(points, starts[np.argmax(trials)], 20)
    side = logs[-1] > logs[0]
    if not LEAST_ROWS <= side.sum() <= len(side) - LEAST_ROWS:
        return None
    return side, _likelihood(logs)


def _likelihood(logs: np.ndarray) -> float:
    return float(np.logaddexp.reduce(logs).sum())


def _surplus(points: np.ndarray, look_ahead: bool = True) -> tuple[float, np.ndarray]:
    """What halving a Gaussian earns beyond its cost, and a mask of one half."""
    if len(points) < 2 * LEAST_ROWS or not (fit := two_gaussians(points)):
        return 0.0, np.zeros(len(points), bool)
    side, likelihood = fit
    # Less than the full price, since pieces that do not stand apart are joined again.
    cost = 0.6 * _price(points) + 4
    surplus = likelihood - _single(points) - cost
    if look_ahead and -cost / 2 < surplus <= 0:  # a row of blobs pays only when halved again
        surplus += sum(max(_surplus(points[half], False)[0], 0) for half in (side, ~side))
    return surplus, side


def pieces(points: np.ndarray) -> np.ndarray:
    """Each row's Gaussian, after halving them for as long as that might pay."""
    labels, waiting = np.zeros(len(points), int), [0]
    while waiting and labels.max() + 1 < _MOST_PIECES:
        label = waiting.pop(0)
        rows = np.flatnonzero(labels == label)
        surplus, side = _surplus(points[rows])
        if surplus > 0:
            waiting += [label, labels.max() + 1]
            labels[rows[side]] = waiting[-1]
    return refitted(points, labels)


def refitted(points: np.ndarray, labels: np.ndarray) -> np.ndarray:
    return renumbered(fit_mixture(points, labels, 10).argmax(axis=0)) if labels.any() else labels
