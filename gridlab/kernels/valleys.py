"""What the clustering needs row by row: distances within a sample, and the scan for a valley."""

import math

import numpy as np

from gridlab.kernels.compiler import as_input, helper, kernel
from gridlab.kernels.threads import chunk_for, in_chunks

# Closeness is a sum of distance ** −POWER, so its root is a soft minimum of the distances.
POWER = 32
_LEAST_SQUARE = 1e-16  # keeps that power within float64, for rows of size about 1


def squared_distances(rows: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Rows × others, in float32. A value that one of `rows` lacks is left out."""
    rows, columns = as_input(rows, np.float32), as_input(others.T, np.float32)
    squares = np.zeros((len(rows), len(others)), np.float32)
    in_chunks(
        lambda a, b: _add_squares(rows[a:b], columns, squares[a:b]),
        len(rows),
        chunk_for(columns.size, 1 << 23),
    )
    return squares


@kernel
def _add_squares(rows: np.ndarray, columns: np.ndarray, squares: np.ndarray) -> None:
    for row in range(len(rows)):
        for f in range(len(columns)):
            value = rows[row, f]
            if not math.isnan(value):
                for other in range(columns.shape[1]):
                    offset = columns[f, other] - value
                    squares[row, other] += offset * offset


def closeness(squares: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Groups × rows: how close each row is to each group, not counting the row itself."""
    table = np.zeros((groups.max() + 1, len(groups)))
    _add_closeness(as_input(squares), as_input(groups, np.int64), table)
    return table


@kernel
def _add_closeness(squares: np.ndarray, groups: np.ndarray, table: np.ndarray) -> None:
    for member in range(len(groups)):
        group = groups[member]
        own = table[group, member]
        for row in range(len(groups)):
            table[group, row] += 1 / (squares[member, row] + _LEAST_SQUARE) ** (POWER // 2)
        table[group, member] = own


@helper
def _evidence(inside: int, width: float, beside: int, breadth: float, total: int) -> float:
    """2 log of the likelihood ratio against a valley as dense as its flank.

    It pays for the places among `total` rows where a valley of this size could have been found:
    twice their log, and half as much again since the border too was free to bend.
    """
    rows = inside + beside
    expected = rows * width / (width + breadth)
    if inside >= expected:
        return 0.0
    ratio = beside * math.log(beside / (rows - expected))
    if inside:
        ratio += inside * math.log(inside / expected)
    return 2 * ratio - 3 * math.log(total / expected)


@kernel
def deepest_valley(
    margins: np.ndarray,
    knots: np.ndarray,
    border: int,
    grain: float,
    least: int,
    total: int,
) -> tuple[float, int, int, int, int]:
    """The best evidence for a valley around rank `border` of the sorted `margins`, and its ranks.

    A valley and its two flanks run between `knots`, and the weaker flank decides. The valley loses
    `grain` of its width. A flank is that wide at least, and has `least` rows or all that are left.
    """
    best, last = (0.0, 0, 0, 0, 0), len(knots) - 1
    for a in range(1, last):
        for b in range(a + 1, last):
            start, stop = knots[a], knots[b]
            width = margins[stop] - margins[start] - grain
            if not (start < border <= stop and width > 0):
                continue
            left = right = 0.0
            first = end = 0
            for c in range(last + 1):
                knot = knots[c]
                edge = start if c < a else stop
                beside = abs(knot - edge)
                if a <= c <= b or (beside < least and 0 < c < last):
                    continue
                breadth = max(abs(margins[knot] - margins[edge]), grain)
                evidence = _evidence(stop - start - 1, width, beside, breadth, total)
                if c < a and evidence > left:
                    left, first = evidence, knot
                elif c > b and evidence > right:
                    right, end = evidence, knot
            if min(left, right) > best[0]:
                best = (min(left, right), first, start, stop, end)
    return best


@kernel
def shorten_paths(
    rows: np.ndarray, paths: np.ndarray, limits: np.ndarray, others: np.ndarray, reach: np.ndarray
) -> None:
    """Let `paths` go on between `rows` and their neighbours, `others` at distances `reach`.

    A path ends where it would pass a row's limit. It is quickest with the nearest rows first.
    """
    changed = True
    while changed:
        changed = False
        for row in rows:
            for k in range(others.shape[1]):
                here, there = row, others[row, k]
                for _ in range(2):
                    length = paths[there] + reach[row, k]
                    if length < min(paths[here], limits[here]):
                        paths[here], changed = length, True
                    here, there = there, here
