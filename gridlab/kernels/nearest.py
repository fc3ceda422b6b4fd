"""The nearest units of each row: gridlab's one search.

Rows are grouped by their nearest pivot, one of a few well-spread units. A block of rows from one
group meets the units in the order of their distance from that pivot, and stops where the triangle
inequality rules out the rest. The scan is in float32. Where its rounding could change the answer,
the float64 distances decide, and ties go to the lower index.
"""

import math

import numpy as np

from gridlab.kernels.compiler import as_input, as_rows, helper, kernel, summing_kernel
from gridlab.kernels.rows import refuse_infinity
from gridlab.kernels.simd import (
    LANES,
    any_below,
    fma,
    maximum,
    minimum,
    sqrt,
    store,
    vectors,
    where_below,
)
from gridlab.kernels.threads import chunk_for, in_chunks

load, splat = vectors(LANES)

_STEP = 4  # units held in registers at once
_EPSILON = 2.0**-24
# A lane sums _TALLY + index over its close units, which gives both their number and who they are.
_TALLY = 1 << 22
_FAR = np.float32(1e30)


def nearest_units(
    values: np.ndarray, weights: np.ndarray, count: int, scale: np.ndarray | None = None
) -> np.ndarray:
    """The `count` (1 or 2) nearest units of each row, or −1 for a row with no value.

    Differences are divided by `scale`, a feature at a time. Missing values are left out.
    """
    values, weights = as_rows(values), as_input(weights, np.float64)
    (rows, features), units = values.shape, len(weights)
    gain = np.ones(features) if scale is None else 1 / scale
    centre = weights.mean(axis=0)
    centred = (weights - centre) * gain
    # A power of two brings data of any size into float32's range and rounds nothing.
    shift = -math.frexp(np.abs(centred).max())[1]
    gain = np.ldexp(gain, shift)
    narrow = np.full((units + 1, features), _FAR)  # the extra unit pads the routes
    narrow[:units] = np.ldexp(centred, shift)
    routes, reaches = _plan(narrow, max(1, min(math.isqrt(units), rows // 256, 96)))

    found = np.empty((rows, count), np.int32)

    def search(start: int, stop: int) -> None:
        part = values[start:stop]
        if _search(part, weights, centre, gain, narrow, routes, reaches, found[start:stop]):
            refuse_infinity(part, start)

    # Long enough to fill each group's blocks, short enough to stay in the cache.
    in_chunks(search, rows, max(8 * LANES * len(routes), chunk_for(features + 8, 1 << 16)))
    return found


def _plan(narrow: np.ndarray, pivots: int) -> tuple[np.ndarray, np.ndarray]:
    """For each pivot, the units from near to far and their distances.

    Two more routes follow: all units with no distances, which rules nothing out, for rows with
    missing values; and the pivots themselves.
    """
    units = len(narrow) - 1
    routes = np.full((pivots + 2, -(-units // _STEP) * _STEP), units, np.int32)
    reaches = np.zeros(routes.shape, np.float32)
    distances = _spread_pivots(narrow[:units], routes[-1, :pivots])
    # The bits of a positive float sort as it does, so one sort carries the unit along.
    keys = np.sort(distances.view(np.int32).astype(np.int64) << 32 | np.arange(units), axis=1)
    routes[:pivots, :units] = keys & 0xFFFFFFFF
    reaches[:pivots, :units] = (keys >> 32).astype(np.int32).view(np.float32)
    routes[pivots, :units] = np.arange(units)
    return routes, reaches


@summing_kernel
def _spread_pivots(narrow: np.ndarray, pivots: np.ndarray) -> np.ndarray:
    """Fill `pivots`, each the unit farthest from those before; return their distances to all."""
    units, features = narrow.shape
    distances = np.empty((len(pivots), units), np.float32)
    gaps = np.empty(units, np.float32)
    farthest = 0
    for p in range(len(pivots)):
        pivot = pivots[p] = farthest
        widest = np.float32(-1)
        for unit in range(units):
            total = np.float32(0)
            for f in range(features):
                total += (narrow[unit, f] - narrow[pivot, f]) ** 2
            distance = distances[p, unit] = math.sqrt(total)
            gaps[unit] = min(gaps[unit], distance) if p else distance
            if gaps[unit] > widest:
                widest, farthest = gaps[unit], unit
    return distances


@kernel
def _search(
    values: np.ndarray,
    weights: np.ndarray,
    centre: np.ndarray,
    gain: np.ndarray,
    narrow: np.ndarray,
    routes: np.ndarray,
    reaches: np.ndarray,
    found: np.ndarray,
) -> bool:
    """Fill `found`, and return whether any row had a value that is not finite."""
    rows, features = values.shape
    pivots, count = len(routes) - 2, found.shape[1]
    block = np.empty((features, LANES), np.float32)
    present = np.empty((features, LANES), np.float32)
    scanned = np.empty((routes.shape[1], LANES), np.float32)
    result = np.empty((3, LANES), np.float32)

    narrow_rows = np.empty((rows, features), np.float32)
    members, group = np.empty(rows, np.int32), np.empty(rows + LANES, np.int32)
    for first in range(0, rows, LANES):
        for row in range(first, min(first + LANES, rows)):
            members[row] = row
            for f in range(features):
                narrow_rows[row, f] = (values[row, f] - centre[f]) * gain[f]
        _pack(narrow_rows, members, first, rows, block)
        _scan(
            block, present, False, narrow, routes, reaches, pivots + 1, pivots, 1, scanned, result
        )
        least, home = splat(np.inf), splat(pivots)  # NaN is below nothing, so gaps stay apart
        for p in range(pivots):
            distance = load(scanned, p * LANES)
            home = where_below(distance, least, splat(p), home)
            least = minimum(distance, least)
        store(result, 0, home)
        for lane in range(LANES):
            group[first + lane] = result[0, lane]

    ends = _sort_by_group(group, pivots + 1, members)
    for g in range(pivots + 1):
        gaps = g == pivots
        for first in range(ends[g - 1] if g else 0, ends[g], LANES):
            _pack(narrow_rows, members, first, ends[g], block)
            for f in range(features if gaps else 0):
                for lane in range(LANES):
                    missing = math.isnan(block[f, lane])
                    present[f, lane] = 0.0 if missing else 1.0
                    block[f, lane] = 0.0 if missing else block[f, lane]
            met = _scan(
                block,
                present,
                gaps,
                narrow,
                routes,
                reaches,
                g,
                len(weights),
                count,
                scanned,
                result,
            )
            for lane in range(min(LANES, ends[g] - first)):
                row = members[first + lane]
                winner, close = int(result[0, lane]) - _TALLY, int(result[1, lane]) - count * _TALLY
                if 0 <= winner < _TALLY and 0 <= close < _TALLY:
                    found[row, count - 1] = close - winner
                    found[row, 0] = winner
                else:
                    _settle(
                        values,
                        row,
                        weights,
                        gain,
                        routes[g],
                        met,
                        scanned,
                        lane,
                        result[2, lane],
                        found,
                    )
    return ends[pivots] > ends[pivots - 1]


@helper
def _pack(rows: np.ndarray, members: np.ndarray, first: int, end: int, block: np.ndarray) -> None:
    """Give each of the next members a lane; the last one fills the lanes that are left."""
    features = len(block)
    for start in range(0, features, 64):  # a strip at a time, which stays in the cache
        for lane in range(LANES):
            row = np.uint32(members[min(first + lane, end - 1)])
            for f in range(np.uint32(start), np.uint32(min(start + 64, features))):
                block[f, np.uint32(lane)] = rows[row, f]


@helper
def _sort_by_group(group: np.ndarray, groups: int, members: np.ndarray) -> np.ndarray:
    """List the rows in `members`, group after group, and return where each group ends."""
    rows = len(members)
    ends = np.empty(groups + 1, np.int64)
    for g in range(groups + 1):
        ends[g] = 0
    for row in range(rows):
        ends[group[row] + 1] += 1
    for g in range(groups):
        ends[g + 1] += ends[g]
    for row in range(rows):
        members[ends[group[row]]] = row
        ends[group[row]] += 1
    return ends


@helper
def _scan(
    block: np.ndarray,
    present: np.ndarray,
    gaps: bool,
    narrow: np.ndarray,
    routes: np.ndarray,
    reaches: np.ndarray,
    route: int,
    length: int,
    count: int,
    scanned: np.ndarray,
    result: np.ndarray,
) -> int:
    """Write a block's squared distances along a route into `scanned`; return how far it went.

    `result` gets the tallies of the units that may be the nearest and of those that may be among
    the `count` nearest, then the squared distance that bounds the latter.
    """
    features = len(block)
    norm = splat(0)
    for f in range(features):
        x = load(block, f * LANES)
        norm = fma(x, x, norm)
    # Bounds on the error of a distance: from summing, and from narrowing the coordinates.
    margin = splat(1 + (3 * features + 32) * _EPSILON)
    slack = fma(sqrt(norm), splat(8 * _EPSILON), splat(1e-15))

    first = second = to_pivot = splat(np.inf)
    met = 0
    while met < length:
        a, b = routes[route, met], routes[route, met + 1]
        c, d = routes[route, met + 2], routes[route, met + 3]
        to_a = to_b = to_c = to_d = splat(0)
        for f in range(features):
            x = load(block, f * LANES)
            off_a, off_b = x - splat(narrow[a, f]), x - splat(narrow[b, f])
            off_c, off_d = x - splat(narrow[c, f]), x - splat(narrow[d, f])
            if gaps:
                mask = load(present, f * LANES)
                off_a, off_b, off_c, off_d = off_a * mask, off_b * mask, off_c * mask, off_d * mask
            to_a, to_b = fma(off_a, off_a, to_a), fma(off_b, off_b, to_b)
            to_c, to_d = fma(off_c, off_c, to_c), fma(off_d, off_d, to_d)
        if met == 0:
            to_pivot = sqrt(to_a)
        store(scanned, met * LANES, to_a)
        store(scanned, (met + 1) * LANES, to_b)
        store(scanned, (met + 2) * LANES, to_c)
        store(scanned, (met + 3) * LANES, to_d)
        low_ab, low_cd = minimum(to_a, to_b), minimum(to_c, to_d)
        low = minimum(low_ab, low_cd)
        runner_up = minimum(
            maximum(low_ab, low_cd), minimum(maximum(to_a, to_b), maximum(to_c, to_d))
        )
        second = minimum(minimum(second, runner_up), maximum(first, low))
        first = minimum(first, low)
        met += _STEP
        if met < length and reaches[route, met] > 0:
            within = fma(to_pivot + sqrt(first if count == 1 else second), margin, slack)
            if not any_below(splat(reaches[route, met]), within):
                break

    if route == len(routes) - 1:
        return met
    first, second = fma(sqrt(first), margin, slack), fma(sqrt(second), margin, slack)
    first = first * first
    second = first if count == 1 else second * second
    winners = close = none = splat(0)
    for k in range(met):
        distance, tally = load(scanned, k * LANES), splat(_TALLY + routes[route, k])
        winners = winners + where_below(distance, first, tally, none)
        close = close + where_below(distance, second, tally, none)
    store(result, 0, winners)
    store(result, LANES, close)
    store(result, 2 * LANES, second)
    return min(met, length)


@helper
def _settle(
    values: np.ndarray,
    row: int,
    weights: np.ndarray,
    gain: np.ndarray,
    route: np.ndarray,
    met: int,
    scanned: np.ndarray,
    lane: int,
    bound: float,
    found: np.ndarray,
) -> None:
    """Choose among a row's close units by their float64 distances."""
    first = second = -1
    to_first = to_second = np.inf
    for k in range(met):
        if scanned[k, lane] > bound:
            continue
        unit, distance, known = route[k], 0.0, False
        for f in range(len(gain)):
            if not math.isnan(values[row, f]):
                distance += ((values[row, f] - weights[unit, f]) * gain[f]) ** 2
                known = True
        if not known:
            break
        if first < 0 or distance < to_first or (distance == to_first and unit < first):
            first, to_first, second, to_second = unit, distance, first, to_first
        elif second < 0 or distance < to_second or (distance == to_second and unit < second):
            second, to_second = unit, distance
    found[row, found.shape[1] - 1] = second
    found[row, 0] = first
