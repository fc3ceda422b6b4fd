"""The nearest units of rows with gaps.

A plane that rules a unit out does so only in all the features, but the distance to a box holds in
any of them. So a block of rows first meets each tile's box. A row then meets the tile of its
nearest box, which bounds its distance, and after that only the tiles within this bound. Squares
are float32, and where their rounding could change the answer the float64 distances decide.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from gridlab.kernels.compiler import inlined, kernel
from gridlab.kernels.scan import Plan, pack, ranked
from gridlab.kernels.simd import (
    LANES,
    absolute,
    aligned,
    fma,
    item,
    lanes_within,
    least_of,
    lowest_bit,
    maximum,
    minimum,
    prefetch,
    sqrt,
    store,
    vectors,
    where_below,
)
from gridlab.kernels.tiles import Tiles

load, splat = vectors(LANES)

_EPSILON = 2.0**-24


class Room(NamedTuple):
    """What a block is worked out in. Unless it says otherwise, the last axis is its rows."""

    rows: np.ndarray  # for each feature the value or 0; then for each −1 if present, or else 0
    to_boxes: np.ndarray  # for each tile, a square
    own: np.ndarray  # the tile of the nearest box
    bounds: np.ndarray  # three squares
    least: np.ndarray  # rows × the least and the second least square in each lane of the tiles
    meetings: np.ndarray  # tile · LANES + row
    squares: np.ndarray  # meetings × the tile's lanes
    close: np.ndarray  # the places in `squares` of the two nearest, then how many are as close
    gaps: np.ndarray  # the missing features, padded with the number of features
    fills: np.ndarray  # the winner's weights in those

    @classmethod
    def of(cls, tiles: Tiles) -> "Room":
        count, features, _ = tiles.boxes.shape
        return cls(
            aligned((2 * features, LANES)),
            aligned((count, LANES)),
            aligned((LANES,)),
            aligned((3, LANES)),
            aligned((LANES, 2, LANES)),
            np.empty(count * LANES, np.int64),
            aligned((count * LANES, LANES)),
            np.empty((4, LANES), np.int64),
            np.empty((features + 1, LANES), np.int64),
            aligned((features + 1, LANES)),
        )


@kernel
def search_gapped(
    values: np.ndarray,
    members: np.ndarray,
    plan: Plan,
    tiles: Tiles,
    room: Room,
    found: np.ndarray,
    fixed: np.ndarray,
) -> bool:
    """Fill `found` for the `members` of each block, and return whether any was infinite.

    If `fixed` has room, it gets whether the row's values fix its place.
    """
    features, count, infinite = values.shape[1], found.shape[1], False
    for block in range(len(members)):
        for lane in range(LANES):
            ahead = item(members, min(block + 1, len(members) - 1) * LANES + lane)
            prefetch(values, ahead * features)
            prefetch(values, (ahead + 1) * features - 1)
        pack(values, members, block, plan.centres[-1], plan.gain, room.rows)
        norm, present = _mask_gaps(features, room.rows)
        infinite |= lanes_within(splat(np.inf), norm) != 0
        some = lanes_within(splat(1), present)
        slack = fma(sqrt(norm) + splat(plan.longest), splat(4 * _EPSILON), splat(1e-15))
        _meet_boxes(tiles, room)

        met = _meet_own_tiles(tiles, room, some)
        reach = _bounds(room, count, features, slack)
        met = _meet_tiles(tiles, room, met, some, splat(-1), reach)
        _bounds(room, count, features, slack)
        _tally(room, met)
        for lane in range(LANES):
            row = item(members, block * LANES + lane)
            if room.close[2, lane] != 1 or room.close[3, lane] != count - 1:
                _settle(values, row, plan, tiles, room, met, lane)
            for rank in range(count):
                place = room.close[rank, lane]
                found[row, rank] = item(tiles.units, _lane(room, place)) if place >= 0 else -1
        if len(fixed):
            doubtful = some & lanes_within(present, splat(features - 1))
            sure = some & ~_rivalled(tiles, room, met, doubtful, reach)
            for lane in range(LANES):
                fixed[item(members, block * LANES + lane)] = sure >> lane & 1
    return infinite


@inlined
def _lane(room: Room, place: int) -> int:
    """From a place among the squares to one among the tiles' units."""
    return item(room.meetings, place // LANES) // LANES * LANES + place % LANES


@inlined
def _mask_gaps(features: int, rows: np.ndarray) -> tuple[Any, Any]:
    """Complete `Room.rows`. Returns the squared norms, and the numbers of values."""
    norm = present = zero = splat(0)
    for f in range(features):
        x = load(rows, f * LANES)
        minus = where_below(splat(-1), absolute(x), splat(-1), zero)
        x = where_below(minus, zero, x, zero)
        store(rows, f * LANES, x)
        store(rows, (features + f) * LANES, minus)
        norm, present = fma(x, x, norm), present - minus
    return norm, present


@inlined
def _meet_boxes(tiles: Tiles, room: Room) -> None:
    count, features, _ = tiles.boxes.shape
    zero, own, least = splat(0), splat(0), splat(np.inf)
    for tile in range(count):
        square = zero
        for f in range(features):
            at = 2 * (tile * features + f)
            x, minus = load(room.rows, f * LANES), load(room.rows, (features + f) * LANES)
            offset = absolute(fma(minus, splat(item(tiles.boxes, at)), x))
            outside = maximum(offset - splat(item(tiles.boxes, at + 1)), zero)
            square = fma(outside, outside, square)
        store(room.to_boxes, tile * LANES, square)
        own, least = where_below(square, least, splat(tile), own), minimum(square, least)
    store(room.own, 0, own)


@inlined
def _added(tiles: Tiles, room: Room, pair: int, f: int, square: Any) -> Any:
    features, tile, lane = tiles.boxes.shape[1], pair // LANES, pair % LANES
    x, minus = item(room.rows, f * LANES + lane), item(room.rows, (features + f) * LANES + lane)
    offset = fma(splat(minus), load(tiles.table, (tile * (features + 1) + f) * LANES), splat(x))
    return fma(offset, offset, square)


@inlined
def _meet(tiles: Tiles, room: Room, start: int, stop: int) -> None:
    """Hold some meetings. Four at once do not wait for each other, and often share a tile."""
    features, meetings, last = tiles.boxes.shape[1], room.meetings, stop - 1
    for first in range(start, stop, 4):
        a, b = item(meetings, first), item(meetings, min(first + 1, last))
        c, d = item(meetings, min(first + 2, last)), item(meetings, min(first + 3, last))
        to_a = to_b = to_c = to_d = splat(0)
        for f in range(features):
            to_a, to_b = _added(tiles, room, a, f, to_a), _added(tiles, room, b, f, to_b)
            to_c, to_d = _added(tiles, room, c, f, to_c), _added(tiles, room, d, f, to_d)
        squares = to_a, to_b, to_c, to_d
        for k in range(4):
            store(room.squares, min(first + k, last) * LANES, squares[k])
    for meeting in range(start, stop):
        tile, at = item(meetings, meeting) // LANES, item(meetings, meeting) % LANES * 2 * LANES
        empty = load(tiles.table, (tile * (features + 1) + features) * LANES)
        square = load(room.squares, meeting * LANES) + empty
        least, second = load(room.least, at), load(room.least, at + LANES)
        store(room.squares, meeting * LANES, square)
        store(room.least, at, minimum(least, square))
        store(room.least, at + LANES, minimum(second, maximum(least, square)))


@inlined
def _meet_own_tiles(tiles: Tiles, room: Room, rows: int) -> int:
    """`rows` has a bit for each row that takes part. Returns the number of meetings."""
    met = 0
    for lane in range(LANES):
        store(room.least, 2 * lane * LANES, splat(np.inf))
        store(room.least, (2 * lane + 1) * LANES, splat(np.inf))
        pair = int(item(room.own, lane)) * LANES + lane
        room.meetings[met] = pair
        room.to_boxes[pair // LANES, lane] = -2  # below any bound, so that it is not met again
        met += rows >> lane & 1
    _meet(tiles, room, 0, met)
    return met


@inlined
def _meet_tiles(tiles: Tiles, room: Room, met: int, rows: int, above: Any, within: Any) -> int:
    """Each of `rows` meets the tiles whose boxes lie between its two bounds."""
    before = met
    for tile in range(len(tiles.boxes)):
        square = load(room.to_boxes, tile * LANES)
        lanes = rows & lanes_within(square, within) & ~lanes_within(square, above)
        while lanes:
            room.meetings[np.uint64(met)] = tile * LANES + lowest_bit(lanes)
            met, lanes = met + 1, lanes & (lanes - 1)
    _meet(tiles, room, before, met)
    return met


@inlined
def _bounds(room: Room, count: int, features: int, slack: Any) -> Any:
    """Set the squares past which a unit is surely not the first, and the last of `count`."""
    for lane in range(LANES):
        first = load(room.least, 2 * lane * LANES)
        room.bounds[0, lane] = room.bounds[1, lane] = least = least_of(first)
        if count == 2:
            second = load(room.least, (2 * lane + 1) * LANES)
            room.bounds[1, lane] = least_of(where_below(splat(least), first, first, second))
    for at in (0, LANES):
        distance = fma(sqrt(load(room.bounds, at)), splat(1 + (features + 16) * _EPSILON), slack)
        store(room.bounds, at, distance * distance)
    return load(room.bounds, LANES)


@inlined
def _tally(room: Room, met: int) -> None:
    """Fill `close`. A place is the sum over the close units, and so is right if there is one."""
    for lane in range(LANES):
        for line in range(4):
            room.close[line, lane] = 0
    for meeting in range(met):
        lane = item(room.meetings, meeting) % LANES
        square = load(room.squares, meeting * LANES)
        first = lanes_within(square, splat(room.bounds[0, lane]))
        second = lanes_within(square, splat(room.bounds[1, lane])) & ~first
        _count(room.close, 0, lane, meeting, first)
        _count(room.close, 1, lane, meeting, second)


@inlined
def _count(close: np.ndarray, rank: int, lane: int, meeting: int, lanes: int) -> None:
    close[rank, lane] += (lanes != 0) * (meeting * LANES + lowest_bit(lanes))
    close[2 + rank, lane] += (lanes != 0) + 2 * (lanes & (lanes - 1) != 0)  # several count as 3


@inlined
def _settle(
    values: np.ndarray, row: int, plan: Plan, tiles: Tiles, room: Room, met: int, lane: int
) -> None:
    """Choose among a row's close units by their float64 distances."""
    best = -1, math.inf, -1, math.inf
    room.close[0, lane] = room.close[1, lane] = -1
    for meeting in range(met):
        if item(room.meetings, meeting) % LANES != lane:
            continue
        lanes = lanes_within(load(room.squares, meeting * LANES), splat(room.bounds[1, lane]))
        while lanes:
            place = meeting * LANES + lowest_bit(lanes)
            lanes &= lanes - 1
            unit = item(tiles.units, _lane(room, place))
            if unit >= 0:
                best = ranked(values, row, plan, unit, best)
                if best[0] == unit:
                    room.close[0, lane], room.close[1, lane] = place, room.close[0, lane]
                elif best[2] == unit:
                    room.close[1, lane] = place


@inlined
def _rivalled(tiles: Tiles, room: Room, met: int, rows: int, reach: Any) -> int:
    """Those of `rows` whose present values cannot vouch for their two nearest units.

    Two things must hold, with s the distance between the two. Filled in from its winner, the row
    keeps its second unit. And it has no rival place: no unit that fits the present values nearly as
    well (within s²/4) lies more than 2s from the winner in the missing ones.
    """
    features, most = tiles.boxes.shape[1], 0
    for k in range(features):
        for lane in range(LANES):
            room.gaps[k, lane] = features
        store(room.fills, k * LANES, splat(0))
    lanes = rows
    while lanes:
        most, lanes = max(most, _fill(tiles, room, lowest_bit(lanes))), lanes & (lanes - 1)
    within = maximum(load(room.bounds, 0), load(room.bounds, LANES))
    rivalled = 0
    for meeting in range(_meet_tiles(tiles, room, met, rows, reach, within)):
        pair = item(room.meetings, meeting)
        at, lane = pair // LANES * (features + 1), pair % LANES
        known, unknown = load(room.squares, meeting * LANES), splat(0)
        for k in range(lane, most * LANES, LANES):
            weights = load(tiles.table, (at + item(room.gaps, k)) * LANES)
            offset = weights - splat(item(room.fills, k))
            unknown = fma(offset, offset, unknown)
        nearly = lanes_within(known, splat(item(room.bounds, lane)))
        far = ~lanes_within(unknown, splat(item(room.bounds, 2 * LANES + lane)))
        overtaking = ~lanes_within(splat(item(room.bounds, LANES + lane)), known + unknown)
        rivalled |= ((nearly & far | overtaking) & (1 << LANES) - 1 != 0) << lane
    return rivalled & rows


@inlined
def _fill(tiles: Tiles, room: Room, lane: int) -> int:
    """List a row's gaps and count them. Its `bounds` become the three limits of `_rivalled`."""
    features, first, second = tiles.boxes.shape[1], room.close[0, lane], room.close[1, lane]
    one, other = _lane(room, first), _lane(room, second)
    one, other = one + one // LANES * features * LANES, other + other // LANES * features * LANES
    spacing = apart = np.float32(0)
    gaps = 0
    for f in range(features):
        weight = item(tiles.table, one + f * LANES)
        offset = weight - item(tiles.table, other + f * LANES)
        missing = item(room.rows, (features + f) * LANES + lane) + np.float32(1)
        spacing, apart = spacing + offset * offset, apart + missing * offset * offset
        room.gaps[np.uint64(gaps), lane], room.fills[np.uint64(gaps), lane] = f, weight
        gaps += int(missing)
    room.gaps[gaps, lane], room.fills[gaps, lane] = features, 0
    room.bounds[0, lane] = item(room.squares, first) + spacing / 4
    room.bounds[1, lane] = (item(room.squares, second) + apart) * (1 - 16 * _EPSILON)
    room.bounds[2, lane] = 4 * spacing
    for place in (first, second):  # neither is its own rival
        room.squares[place // LANES, place % LANES] = np.inf
    return gaps
