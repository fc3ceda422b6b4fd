"""The heart of the nearest-unit search: a block of rows against the units along a route.

With c the centre of the block's group, a unit's score ½‖w − c‖² − (x − c) · w differs from half its
squared distance by the same amount for every unit. Scores are float32. Where their rounding could
change the answer, the float64 distances decide, and ties go to the lower index.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from gridlab.kernels.compiler import inlined, kernel
from gridlab.kernels.rows import squared_distance
from gridlab.kernels.simd import (
    LANES,
    LINE,
    absolute,
    any_below,
    fma,
    item,
    lanes_within,
    maximum,
    minimum,
    prefetch,
    sqrt,
    store,
    transposer,
    vectors,
    where_below,
)

load, splat = vectors(LANES)
transpose_one, transpose_four = transposer(1), transposer(4)

STEP = 6  # units held in registers at once
_STRIP = 128  # features summed apart, which keeps the bound on rounding tight
_EPSILON = 2.0**-24
# A lane sums _TALLY + index over its close units, which gives both their number and who they are.
_TALLY = 1 << 22
GAPPED = -2  # stands for the units of a row that is left to the search in `gaps`
_UNIT = 0xFFFFFFFF  # the lower half of a stop
_POSITIVE = 0x7FFFFFFF  # shows the compiler that an index does not count from the end


class Plan(NamedTuple):
    """A map made ready for some groups, with a route for each."""

    weights: np.ndarray
    gain: np.ndarray  # multiplies differences
    table: np.ndarray  # for each unit −w, about the weights' mean; one more unit pads
    longest: float  # the largest ‖w‖ there
    centres: np.ndarray  # the groups', and last that mean
    # A route's stops are sorted. The upper half of one is its reach as float32: the distance from
    # the centre within which its unit is sure to be too far.
    stops: np.ndarray
    biases: np.ndarray  # routes × units: ½‖w − c‖², less the least of them
    floors: np.ndarray  # for each route, the part of the scores' error that no row changes


def tolerance(features: int) -> float:
    """Twice the most that a score can be off, as a share of the size of its terms."""
    return 2 * (min(features, _STRIP) + features // _STRIP + 8) * _EPSILON


def scratch_for(plan: Plan) -> tuple[int, int]:
    """The shape of the float32 room that `search_blocks` needs."""
    return plan.table.shape[1] + plan.stops.shape[1] + 4, LANES


@kernel
def search_blocks(
    values: np.ndarray,
    members: np.ndarray,
    homes: np.ndarray,
    plan: Plan,
    tolerance: float,
    scratch: np.ndarray,
    found: np.ndarray,
    squares: np.ndarray,
) -> bool:
    """Fill `found` for the `members` of each block, and return whether any is `GAPPED`.

    If `squares` has room, it gets a rough squared distance to the winner, for a plan with a single
    group. It is NaN for a row with gaps.
    """
    features, count = values.shape[1], found.shape[1]
    scores = features  # the rows of `scratch`: the block, the scores, the results
    results = len(scratch) - 4
    zero = splat(0)
    irregular = False
    for block in range(len(members)):
        ahead = min(block + 1, len(members) - 1) * LANES
        coming = values, members, ahead
        _fetch(coming, 0)
        _fetch(coming, features - 1)
        route = item(homes, block)
        norm = pack(values, members, block, plan.centres[route], plan.gain, scratch)
        gapped = lanes_within(splat(np.inf), norm)
        irregular |= gapped != 0
        radius = fma(sqrt(norm), splat(1 + (features + 16) * _EPSILON), splat(1e-15))

        met, first, second = _scan(plan, route, radius, features, count, scratch, scores, coming)
        store(scratch, (results + 3) * LANES, maximum(zero, fma(splat(2), first, norm)))
        # The last term is for the rounding of the float64 distances, far from the map.
        slack = fma(radius, splat(features * 2.0**-45), splat(2 * tolerance * plan.longest))
        slack = fma(radius, slack, splat(item(plan.floors, route)))
        first = fma(absolute(first), splat(tolerance), first + slack)
        second = fma(absolute(second), splat(tolerance), second + slack) if count == 2 else first
        winners = _tally(plan, route, met, scratch, scores, first)
        close = _tally(plan, route, met, scratch, scores, second) if count == 2 else winners
        store(scratch, results * LANES, winners - splat(_TALLY))
        store(scratch, (results + 1) * LANES, close - splat(count * _TALLY))
        store(scratch, (results + 2) * LANES, second)

        for lane in range(LANES):
            row, at = item(members, block * LANES + lane) & _POSITIVE, results * LANES + lane
            winner, both = int(item(scratch, at)), int(item(scratch, at + LANES))
            if gapped >> lane & 1:
                winner = runner_up = GAPPED
            elif 0 <= winner | both < _TALLY:
                runner_up = both - winner
            else:
                bound = item(scratch, at + 2 * LANES)
                winner, runner_up = _settle(values, row, plan, route, met, scratch, lane, bound)
            found[row, np.uint64(count - 1)] = runner_up
            found[row, 0] = winner
            if len(squares):
                squares[row] = item(scratch, at + 3 * LANES)
    return irregular


@inlined
def _fetch(coming: Any, feature: int) -> None:
    """Ask the cache for one feature of the next block's rows."""
    values, members, first = coming
    for lane in range(LANES):
        prefetch(values, item(members, first + lane) * values.shape[1] + feature)


@inlined
def pack(
    values: np.ndarray,
    members: np.ndarray,
    block: int,
    centre: np.ndarray,
    gain: np.ndarray,
    scratch: np.ndarray,
) -> Any:
    """Give each row of the block a lane, less the centre. Return their squared norms."""
    features = len(gain)
    if features < 4:
        for f in range(features):
            transpose_one(values, members, block * LANES, f, centre, gain, scratch)
    else:
        for f in range(0, features, 4):
            first = min(f, features - 4)
            transpose_four(values, members, block * LANES, first, centre, gain, scratch)
    norm = other = splat(0)  # two sums, since each must wait for its last term
    for f in range(features):
        norm, other = other, fma(load(scratch, f * LANES), load(scratch, f * LANES), norm)
    return norm + other


@inlined
def _products(
    table: np.ndarray, units: Any, scratch: np.ndarray, start: int, stop: int, sums: Any
) -> Any:
    """Add to each of STEP sums its unit's dot product with the block, over some features."""
    (u0, u1, u2, u3, u4, u5), (s0, s1, s2, s3, s4, s5), stride = units, sums, table.shape[1]
    for f in range(start, stop):
        x = load(scratch, f * LANES)
        s0 = fma(x, splat(item(table, u0 * stride + f)), s0)
        s1 = fma(x, splat(item(table, u1 * stride + f)), s1)
        s2 = fma(x, splat(item(table, u2 * stride + f)), s2)
        s3 = fma(x, splat(item(table, u3 * stride + f)), s3)
        s4 = fma(x, splat(item(table, u4 * stride + f)), s4)
        s5 = fma(x, splat(item(table, u5 * stride + f)), s5)
    return s0, s1, s2, s3, s4, s5


@inlined
def _scan(
    plan: Plan,
    route: int,
    radius: Any,
    width: int,
    count: int,
    scratch: np.ndarray,
    scores: int,
    coming: Any,
) -> tuple[int, Any, Any]:
    """Write the scores as far along the route as `radius` reaches.

    Returns how far that is, and the least and the second least score.
    """
    length, zero = plan.stops.shape[1], splat(0)
    first = second = splat(np.inf)
    met = fetched = 0
    while met < length:
        at = route * length + met
        if not any_below(splat(np.int32(item(plan.stops, at) >> 32).view(np.float32)), radius):
            break
        u0, u1 = item(plan.stops, at) & _UNIT, item(plan.stops, at + 1) & _UNIT
        u2, u3 = item(plan.stops, at + 2) & _UNIT, item(plan.stops, at + 3) & _UNIT
        u4, u5 = item(plan.stops, at + 4) & _UNIT, item(plan.stops, at + 5) & _UNIT
        at = route * plan.biases.shape[1]
        s0, s1 = splat(item(plan.biases, at + u0)), splat(item(plan.biases, at + u1))
        s2, s3 = splat(item(plan.biases, at + u2)), splat(item(plan.biases, at + u3))
        s4, s5 = splat(item(plan.biases, at + u4)), splat(item(plan.biases, at + u5))
        units, at = (u0, u1, u2, u3, u4, u5), (scores + met) * LANES
        sums = _products(
            plan.table, units, scratch, 0, min(_STRIP, width), (s0, s1, s2, s3, s4, s5)
        )
        for k in range(STEP):
            store(scratch, at + k * LANES, sums[k])
        for start in range(_STRIP, width, _STRIP):
            if (fetched := fetched + LINE) < len(plan.gain):  # wide rows load meanwhile
                _fetch(coming, fetched)
            zeros = (zero, zero, zero, zero, zero, zero)
            sums = _products(plan.table, units, scratch, start, min(start + _STRIP, width), zeros)
            for k in range(STEP):
                store(scratch, at + k * LANES, load(scratch, at + k * LANES) + sums[k])
        met += STEP
    # In a loop of its own, since the products need every register.
    for at in range(scores * LANES, (scores + met) * LANES, 2 * LANES):
        one, other = load(scratch, at), load(scratch, at + LANES)
        low = minimum(one, other)
        if count == 2:
            second = minimum(second, minimum(maximum(one, other), maximum(first, low)))
        first = minimum(first, low)
    return met, first, second


@inlined
def _tally(plan: Plan, route: int, met: int, scratch: np.ndarray, scores: int, bound: Any) -> Any:
    even = odd = zero = splat(0)
    for k in range(0, met, 2):
        stop, at = route * plan.stops.shape[1] + k, (scores + k) * LANES
        one, other = item(plan.stops, stop) & _UNIT, item(plan.stops, stop + 1) & _UNIT
        even = even + where_below(load(scratch, at), bound, splat(_TALLY + one), zero)
        odd = odd + where_below(load(scratch, at + LANES), bound, splat(_TALLY + other), zero)
    return even + odd


@inlined
def _settle(
    values: np.ndarray,
    row: int,
    plan: Plan,
    route: int,
    met: int,
    scratch: np.ndarray,
    lane: int,
    bound: float,
) -> tuple[int, int]:
    """Choose among a row's close units by their float64 distances."""
    best = -1, math.inf, -1, math.inf
    for k in range(min(met, len(plan.weights))):
        if not item(scratch, (values.shape[1] + k) * LANES + lane) > bound:
            best = ranked(values, row, plan, plan.stops[route, k] & _UNIT, best)
    return best[0], best[2]


@inlined
def ranked(
    values: np.ndarray, row: int, plan: Plan, unit: int, best: tuple[int, float, int, float]
) -> tuple[int, float, int, float]:
    """A row's first and second unit, each with its squared distance, after it met one more."""
    first, to_first, second, to_second = best
    distance = squared_distance(values, row, plan.weights, unit, plan.gain)[0]
    if first < 0 or distance < to_first or (distance == to_first and unit < first):
        return unit, distance, first, to_first
    if second < 0 or distance < to_second or (distance == to_second and unit < second):
        return first, to_first, unit, distance
    return best
