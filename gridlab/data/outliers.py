"""Far outliers: a column's few values that a wide, empty stretch parts from all the others.

A long tail has no such stretch, and a cluster has more than a few rows, so both are left alone.
In a large table a few can be a cluster all the same: a rare group, which trains.
"""

import warnings
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gridlab.data.components import chunk_extremes, spread_indices, spread_sample
from gridlab.data.names import shorten
from gridlab.data.preparation import Ends
from gridlab.data.warps import OPEN, ColumnWarp, Warp
from gridlab.progress import check_interrupted

STRETCH = 2  # the empty stretch is this many times the range of the values within it
_GLANCED_ROWS, _SAMPLED_ROWS = 101, 2048
_NAMED = 5
_LEAST_GROUP = 16  # distinct values: a bad cell comes alone, and a fill value repeats
_FARTHEST_GROUP = 50  # in stretches. One that lay farther would draw a sheet out into a line


class OutlierWarning(UserWarning):
    """Far outliers were kept out of training."""


def _few(count: int) -> int:
    """How many of a column's values can be outliers, at either end."""
    return min(count // 10, max(3, count // 200))


def _stretch(ordered: np.ndarray) -> np.ndarray:
    """The fewer distinct values there are, as in counts, the less their range says."""
    distinct = 1 + np.count_nonzero(np.diff(ordered, axis=0) > 0, axis=0)
    return np.maximum(STRETCH, 100 / distinct**2)


def _bulk(values: np.ndarray) -> np.ndarray:
    """A few rows, each column sorted and without its ends: too few to hold an outlier."""
    ordered = np.sort(spread_sample(values, _GLANCED_ROWS).astype(float), axis=0)
    counts = np.count_nonzero(~np.isnan(ordered), axis=0)
    cut = np.minimum(counts // 10, 5)
    places = np.clip(np.arange(len(ordered))[:, None], cut, np.maximum(counts - 1 - cut, 0))
    return np.nan_to_num(np.take_along_axis(ordered, places, axis=0))


def widest_span(values: np.ndarray) -> float:
    return float(np.ptp(_bulk(values), axis=0).max())


def fenced(
    warp: Warp,
    warped: np.ndarray,
    one_unit: bool,
    extremes: np.ndarray | None = None,
    groups_too: bool = False,
) -> Warp:
    """`warp` with a fence for each column of `warped` that has far outliers, or rare groups too.

    If the columns are in `one_unit`, a value must be far by the measure of the widest, too.
    """
    extremes = chunk_extremes(warped) if extremes is None else extremes
    usual = _bulk(warped)
    columns = {column.feature: column for column in warp.columns}
    with np.errstate(over="ignore", invalid="ignore"):
        least = float((_stretch(usual) * (usual[-1] - usual[0])).max()) if one_unit else 0.0
        for feature in _suspects(warped, extremes, usual[[0, -1]], least).tolist():
            check_interrupted()
            column = columns.get(feature, ColumnWarp(feature))
            if (fence := _fence(warped[:, feature], least, column, groups_too)) != OPEN:
                columns[feature] = replace(column, fence=fence)
    return replace(warp, columns=tuple(columns.values()))


def _suspects(
    values: np.ndarray, extremes: np.ndarray, usual: np.ndarray, least: float
) -> np.ndarray:
    """The columns that are worth sorting. A stretch among all the values is one among any few."""
    found = np.flatnonzero(_has_stretch(extremes, usual, least))
    sample = values[np.ix_(spread_indices(len(values), _SAMPLED_ROWS), found)]
    found = found[_has_stretch(np.vstack([extremes[:, found], sample]), usual[:, found], least)]
    # Where the glance met too few of a column's values, it vouches for nothing.
    sparse = np.isnan(spread_sample(values, _GLANCED_ROWS)).mean(axis=0) > 0.5
    return np.union1d(found, np.flatnonzero(sparse))


def _has_stretch(values: np.ndarray, usual: np.ndarray, least: float) -> np.ndarray:
    """For each column, whether its values leave a stretch above or below the `usual` two."""
    low, high = usual[:, :, None]
    ordered = np.sort(np.ascontiguousarray(np.vstack([values, usual]).T))
    lower, upper = ordered[:, :-1], ordered[:, 1:]
    gaps = upper - lower
    above = (lower >= high) & (gaps > STRETCH * (lower - low))
    below = (upper <= low) & (gaps > STRETCH * (high - upper))
    return ((above | below) & (gaps > least)).any(axis=1)


def _fence(warped: np.ndarray, least: float, column: ColumnWarp, groups_too: bool = False) -> Ends:
    ordered = np.sort(warped[~np.isnan(warped)]).astype(float)
    if column.curve == "rank" or not (few := _few(len(ordered))):
        return OPEN
    stretch = float(_stretch(ordered[few:-few]))
    ends = []
    for sign, rising in ((-1, -ordered[::-1]), (1, ordered)):
        tail = rising[-few - 1 :]
        reach = np.maximum(stretch * (tail[:-1] - rising[few]), least)
        gaps = np.flatnonzero((np.diff(tail) > reach) & (reach > 0))
        if len(gaps) and not groups_too and _is_group(tail[gaps[0] :], reach[gaps[0]]):
            gaps = gaps[1:]
        fences = (tail[:-1] + reach)[gaps]
        ends.append(float(column.backward(sign * fences[0])) if len(fences) else None)
    return ends[0], ends[1]


def _is_group(rising: np.ndarray, stretch: float) -> bool:
    """Whether many of the values beyond the first, and most of them, lie within one stretch.

    Values in a wrong unit, and the last of a long tail, spread as far as they lie out.
    """
    beyond = rising[1:]
    middle = beyond[len(beyond) // 2]
    near = beyond[abs(beyond - middle) < stretch / 2]
    many = len(np.unique(near)) >= _LEAST_GROUP and len(near) >= 0.8 * len(beyond)
    return many and middle - rising[0] < _FARTHEST_GROUP * stretch


def outlier_notes(
    warp: Warp, values: np.ndarray, features: Sequence[str], row_numbers: np.ndarray
) -> tuple[str, ...]:
    """A sentence that names the far outliers among `values`, if there are any."""
    if not warp.fenced:
        return ()
    rows, columns = np.nonzero(warp.far(values))
    if not len(rows):
        return ()
    cells = [
        f'{values[row, column]:.7g} in row {row_numbers[row]} of "{shorten(features[column])}"'
        for row, column in zip(rows[:_NAMED].tolist(), columns[:_NAMED].tolist(), strict=True)
    ]
    more = f", and {len(rows) - _NAMED:,} more" if len(rows) > _NAMED else ""
    return (
        f"Far outliers neither set the scale nor train: {', '.join(cells)}{more}. "
        "Such a row stays in the results, placed by its other values and with a large error.",
    )


def warn_of_outliers(warp: Warp, values: np.ndarray, features: Sequence[str] | None) -> None:
    """The same for a script's own array."""
    if warp.fenced:
        names = features or [f"column {number}" for number in range(values.shape[1])]
        for note in outlier_notes(warp, values, names, np.arange(len(values))):
            warnings.warn(f"{note} Rows are counted from 0.", OutlierWarning, stacklevel=3)
