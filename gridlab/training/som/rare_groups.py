"""Units for small groups of rows that a sample missed, or that their neighbourhood outweighed."""

import numpy as np

from gridlab.data.components import spread_sample
from gridlab.kernels.nearest import nearest_units
from gridlab.kernels.rows import distances_to_units

_LANDMARKS = 60  # units; a row's distance to the nearest of them bounds that to its own
_SUSPECTS_A_ROW, _LEAST_SUSPECTS = 1 / 128, 2000
_MOST_STRAYS = 2048
_USUAL_ROWS = 4000
_FAR = (64, 1.5)  # a stray's squared error, over the median or else the 99th percentile
_LEAST_GROUP = 8  # rows
_TIGHTER = 3  # a unit of their own must divide a group's squared errors by this
_MOST_TRIALS = 256
_PATIENCE = 24  # groups in a row that are not tight enough


def with_units_for_rare_groups(
    values: np.ndarray, weights: np.ndarray, sample: np.ndarray, sample_winners: np.ndarray
) -> tuple[np.ndarray, int]:
    """The weights, and how many of them moved: at most three, and one in a hundred more.

    The unit that moves is the nearest to the group, so that the map keeps its order.
    """
    usual_winners, usual_squares = _placed(spread_sample(values, _USUAL_ROWS), weights)
    rows = _suspects(values, weights[spread_sample(np.unique(usual_winners), _LANDMARKS)])
    winners, squares = _placed(rows, weights)
    unusual = min(np.quantile(usual_squares, (0.5, 0.99)) * _FAR)
    far = max(unusual, np.sort(squares)[-_MOST_STRAYS:][0], 1e-30)
    start, weights, moved = weights, weights.copy(), np.zeros(len(weights), bool)
    most = min(3 + len(weights) // 100, len(weights) // 4)
    strays, refused = squares >= far, 0

    def rows_between(centre: np.ndarray, square: float, units: np.ndarray) -> float:
        """At least about how many rows of `units` lie halfway to a centre that is so far."""
        theirs = np.flatnonzero((np.bincount(units, minlength=len(weights)) > 0)[sample_winners])
        before = _squares(sample[theirs], start, sample_winners[theirs])
        after = _squares_to(sample[theirs], centre)
        seen = np.count_nonzero((after < before) & (before < np.minimum(_TIGHTER * after, square)))
        return (int(seen) - 1) * len(values) / len(sample)

    for _ in range(_MOST_TRIALS):
        if refused == _PATIENCE or moved.sum() == most or not strays.any():
            break
        seed = _next_seed(winners, squares / far, strays)
        centre = np.where(np.isnan(rows[seed]), weights[winners[seed]], rows[seed])
        near = _TIGHTER * _squares_to(rows, centre) < squares
        strays[seed] = False
        if near.sum() < _LEAST_GROUP:
            continue
        centre = _mean(rows[near], centre)
        after = _squares_to(rows, centre)
        won = after < squares
        apart = _apart(after[won] / squares[won])
        # The suspects lack the rows that fit well, by which a corner of the data joins the rest.
        if not apart or 4 * rows_between(centre, squares[seed], winners[won]) > near.sum():
            strays, refused = strays & ~near, refused + 1
            continue
        unit = np.where(moved, np.inf, _squares_to(weights, centre)).argmin()
        weights[unit], moved[unit], refused = centre, True, 0
        winners[won], squares[won] = unit, after[won]
        strays &= squares >= far
    return weights, int(moved.sum())


def _squares_to(rows: np.ndarray, point: np.ndarray) -> np.ndarray:
    return _squares(rows, point[None], np.zeros(len(rows), np.int32))


def _squares(rows: np.ndarray, weights: np.ndarray, units: np.ndarray) -> np.ndarray:
    return distances_to_units(rows, weights.astype(float), np.ones(rows.shape[1]), units)[0] ** 2


def _placed(rows: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's unit, and the squared distance to it."""
    winners = nearest_units(rows, weights, 1)[:, 0]
    return winners, _squares(rows, weights, winners)


def _suspects(values: np.ndarray, landmarks: np.ndarray) -> np.ndarray:
    """The rows that lie farthest from the landmarks: the one pass over all the data."""
    _, squares = _placed(values, landmarks)
    count = max(int(_SUSPECTS_A_ROW * len(values)), _LEAST_SUSPECTS)
    least = np.quantile(spread_sample(squares, 1 << 15), max(1 - count / len(values), 0))
    above, tied = np.flatnonzero(squares > least), np.flatnonzero(squares == least)
    return values[np.append(above, tied[:count])]


def _next_seed(winners: np.ndarray, excess: np.ndarray, strays: np.ndarray) -> int:
    """The middling stray of one unit, for which many strays count more than a few wild ones."""
    unit = np.bincount(winners[strays], np.log1p(excess[strays])).argmax()
    own = np.flatnonzero(strays & (winners == unit))
    return int(own[np.argsort(excess[own], kind="stable")[len(own) // 2]])


def _apart(shares: np.ndarray) -> bool:
    """Whether the rows that a unit would win are a group, by the `shares` left of their errors.

    In a mere tail of the data they crowd toward its border. A very tight group counts even if
    another lies beside it.
    """
    tight, very_tight = (np.count_nonzero(shares < _TIGHTER**-power) for power in (1, 3))
    return bool(2 * tight > len(shares) or 4 * very_tight > len(shares))


def _mean(rows: np.ndarray, otherwise: np.ndarray) -> np.ndarray:
    known = np.count_nonzero(~np.isnan(rows), axis=0)
    return np.where(known, np.nansum(rows, axis=0, dtype=float) / np.maximum(known, 1), otherwise)
