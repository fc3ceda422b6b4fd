"""The nearest units of each row: gridlab's one search.

Rows are grouped around a few centres, and taken in blocks of about one distance from theirs. A unit
can be a row's nearest only if the row lies beyond the plane halfway between that unit and the
centre's own. So a block meets the units in the order of their planes' distances from the centre,
and stops at its own distance. Unlike the triangle inequality, this also rules out most of a map
that lies far from the rows, as one does early in training. Rows with gaps have a
search of their own, in `gaps`.
"""

import math
from typing import NamedTuple

import numpy as np

from gridlab.kernels.compiler import as_input, as_rows, kernel, summing_kernel
from gridlab.kernels.gaps import Room, search_gapped
from gridlab.kernels.order import sample_order
from gridlab.kernels.rows import refuse_infinity, squared_distance
from gridlab.kernels.scan import GAPPED, STEP, Plan, scratch_for, search_blocks, tolerance
from gridlab.kernels.simd import LANES, aligned, item
from gridlab.kernels.threads import chunk_for, in_chunks, of_chunks
from gridlab.kernels.tiles import Tiles

# Rows are sorted a page at a time, which stays in the cache. A key's 32 bits are a row's group,
# the leading bits of its squared distance, and its place in the page.
_GROUP_BITS, _DISTANCE_BITS, _PAGE_BITS = 6, 11, 15
_LEAST_GROUP = 256  # rows
_SAMPLED = 16  # rows for each centre
_UNITS_FOR_GROUPS = 64  # fewer are met sooner than the rows are grouped
_TIGHTER = 0.8  # groups must shrink the rows' squared distances to this share
_LOOSER = 1.1  # fewer groups serve if those distances grow by no more than this
_NO_SQUARES, _NO_FLAGS = np.empty(0, np.float32), np.empty(0, np.bool_)


class Groups(NamedTuple):
    """Rows in blocks. They depend on the data alone, and change a search's speed but no result."""

    centres: np.ndarray
    members: np.ndarray  # blocks × LANES rows; a group's last row fills its last block
    homes: np.ndarray  # each block's group

    @classmethod
    def single(cls, rows: int, centre: np.ndarray) -> "Groups":
        members = _in_blocks(np.arange(rows, dtype=np.int32))
        return cls(centre[None], members, np.zeros(len(members), np.int8))


def _in_blocks(rows: np.ndarray) -> np.ndarray:
    blocks = np.empty(-(-len(rows) // LANES) * LANES, np.int32)
    blocks[: len(rows)], blocks[len(rows) :] = rows, rows[-1:]
    return blocks.reshape(-1, LANES)


def nearest_units(
    values: np.ndarray,
    weights: np.ndarray,
    count: int,
    scale: np.ndarray | None = None,
    groups: Groups | None = None,
) -> np.ndarray:
    """The `count` (1 or 2) nearest units of each row, or −1 for a row with no value.

    Differences are divided by `scale`, a feature at a time. Missing values are left out. Whoever
    searches the same rows again can keep their `groups`, from `group_rows`.
    """
    return _search(as_rows(values), weights, count, scale, groups, _NO_FLAGS)


def linking_units(
    values: np.ndarray, weights: np.ndarray, scale: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each row's two nearest units, and whether its values fix its place well enough for a link."""
    fixed = np.ones(len(values), np.bool_)
    return _search(as_rows(values), weights, 2, scale, None, fixed), fixed


def _search(
    values: np.ndarray,
    weights: np.ndarray,
    count: int,
    scale: np.ndarray | None,
    groups: Groups | None,
    fixed: np.ndarray,
) -> np.ndarray:
    weights, found = as_input(weights, np.float64), np.empty((len(values), count), np.int32)
    gain, mean = np.ones(values.shape[1]) if scale is None else 1 / scale, weights.mean(axis=0)
    if _by_tiles(values, len(weights)):
        plan, left = _plan(weights, count, gain, mean[None]), np.arange(len(values))
    else:
        groups = groups or group_rows(values, len(weights), gain)
        groups = groups or Groups.single(len(values), mean)
        plan = _plan(weights, count, gain, np.vstack([groups.centres, mean]))
        if not _search_complete(values, plan, groups, found, _NO_SQUARES):
            return found
        left = np.flatnonzero(found[:, 0] == GAPPED)
    members, tiles = _in_blocks(left), Tiles.of(-plan.table[:-1])

    def search(start: int, stop: int) -> bool:
        return search_gapped(values, members[start:stop], plan, tiles, Room.of(tiles), found, fixed)

    if any(of_chunks(search, len(members), _chunk(plan, len(members)))):
        refuse_infinity(values)
    return found


def _by_tiles(values: np.ndarray, units: int) -> bool:
    """Whether all rows go to the search in `gaps`: if many have gaps, or the map is very fine."""
    if units >= 512 << values.shape[1]:  # then boxes rule out more than the few groups' planes
        return True
    gapped = np.isnan(values[:: len(values) // 64 | 1]).any(axis=1)
    return 3 * int(gapped.sum()) > len(gapped)


def _search_complete(
    values: np.ndarray, plan: Plan, groups: Groups, found: np.ndarray, squares: np.ndarray
) -> bool:
    """Fill `found`, and return whether any row is left `GAPPED`."""
    error = tolerance(values.shape[1])

    def search(start: int, stop: int) -> bool:
        members, homes = groups.members[start:stop], groups.homes[start:stop]
        scratch = aligned(scratch_for(plan))
        return search_blocks(values, members, homes, plan, error, scratch, found, squares)

    return any(of_chunks(search, len(groups.members), _chunk(plan, len(groups.members))))


def _chunk(plan: Plan, blocks: int) -> int:
    cost = LANES * (len(plan.weights) + 64) * (len(plan.gain) + 4)
    return min(max(blocks // 12, chunk_for(cost, 1 << 25)), chunk_for(cost, 1 << 29))


def _plan(weights: np.ndarray, count: int, gain: np.ndarray, centres: np.ndarray) -> Plan:
    """The last of `centres` is the weights' mean."""
    (units, features), routes = weights.shape, len(centres) - 1
    extent = np.maximum(weights.max(axis=0) - centres[-1], centres[-1] - weights.min(axis=0))
    # A power of two brings data of any size into float32's range and rounds nothing.
    gain = np.ldexp(gain, -max(math.frexp((extent * gain).max())[1], -1000))
    table = np.empty((units + 1, features), np.float32)
    table[-1] = 0
    longest = 1.001 * _tabulate(weights, centres[-1], gain, table)

    stops = np.full((routes, -(-units // STEP) * STEP), 0x7F800000 << 32 | units)
    biases = np.zeros((routes, units + 1), np.float32)
    biases[:, -1] = np.inf
    floors = np.empty(routes)
    plan = Plan(weights, gain, table, longest, as_input(centres), stops, biases, floors)

    def route(start: int, stop: int) -> None:
        _lay_routes(plan, count, start, stop, np.empty(units))
        # The bits of a positive float sort as it does, so one sort carries the unit along.
        stops[start:stop].sort(axis=1)

    in_chunks(route, routes, chunk_for(units * (features + 32), 1 << 20))
    return plan


@summing_kernel
def _tabulate(weights: np.ndarray, mean: np.ndarray, gain: np.ndarray, table: np.ndarray) -> float:
    """Fill a plan's table, and return the largest norm."""
    features, largest = len(gain), 0.0
    for unit in range(len(weights)):
        square = 0.0
        for f in range(features):
            offset = (weights[unit, f] - mean[f]) * gain[f]
            table[unit, f] = -offset
            square += offset * offset
        largest = max(largest, square)
    return math.sqrt(largest)


@kernel
def _lay_routes(plan: Plan, count: int, start: int, stop: int, squares: np.ndarray) -> None:
    weights, gain = plan.weights, plan.gain
    rounding = len(gain) * 2.0**-45
    for route in range(start, stop):
        first = second = 0
        for unit in range(len(weights)):
            squares[unit] = squared_distance(plan.centres, route, weights, unit, gain)[0]
            if squares[unit] < squares[first]:
                first, second = unit, first
            elif unit == 1 or squares[unit] < squares[second]:
                second = unit
        plan.floors[route] = rounding * squares[first] + 1e-30
        for unit in range(len(weights)):
            bias, reach = (squares[unit] - squares[first]) / 2, 1e15
            plan.biases[route, unit] = bias if bias < 1e30 else 1e30
            # To be ruled out of the two nearest, a unit must lose to two.
            for rank in range(count):
                rival = second if rank else first
                lead = squares[unit] * (1 - rounding) - squares[rival]
                apart = squared_distance(weights, rival, weights, unit, gain)[0]
                reach = min(reach, lead / math.sqrt(4 * apart)) if lead > 0 else 0.0
            plan.stops[route, unit] = np.int64(np.float32(reach).view(np.int32)) << 32 | unit


def group_rows(values: np.ndarray, units: int, gain: np.ndarray | None = None) -> Groups | None:
    """Groups for searches among about this many units, or None where they would not pay."""
    values, (rows, features) = as_rows(values), values.shape
    gain = np.ones(features) if gain is None else gain
    wanted = min(math.isqrt(units) + 8, rows // _LEAST_GROUP, 1 << _GROUP_BITS)
    if wanted < 2 or units < _UNITS_FOR_GROUPS or _by_tiles(values, units):
        return None
    sample = values[sample_order(0, rows, 0, _SAMPLED * wanted)].astype(np.float64)
    centres = _centres(sample[np.isfinite(sample).all(axis=1)], gain, wanted)
    if len(centres) < 2:
        return None
    found, squares = np.empty((rows, 1), np.int32), np.empty(rows, np.float32)
    mean = centres.mean(axis=0)
    plan = _plan(as_input(centres), 1, gain, np.array([mean, mean]))
    _search_complete(values, plan, Groups.single(rows, mean), found, squares)
    nearest = found[:, 0]

    def sort(start: int, stop: int) -> tuple[np.ndarray, np.ndarray]:
        keys = _keys(nearest[start:stop], squares[start:stop].view(np.uint32))
        keys.sort()
        blocks = len(keys) // LANES + len(centres)
        members, homes = np.empty((blocks, LANES), np.int32), np.empty(blocks, np.int8)
        blocks = _cut_into_blocks(keys, start, members, homes)
        return members[:blocks], homes[:blocks]

    members, homes = zip(*of_chunks(sort, rows, 1 << _PAGE_BITS), strict=True)
    return Groups(centres, np.concatenate(members), np.concatenate(homes))


def _centres(sample: np.ndarray, gain: np.ndarray, wanted: int) -> np.ndarray:
    """The means of the rows around seeds, which are drawn as k-means++ draws them."""
    sums = np.zeros((wanted, len(gain) + 1))
    if len(sample) > wanted:
        gaps, spreads = np.full((wanted + 1, len(sample)), np.inf), np.zeros(wanted)
        _seed(as_input(sample), gain, gaps, spreads, sums)
    sums = sums[(sums[:, -1] > 0) & np.isfinite(sums).all(axis=1)]
    return sums[:, :-1] / sums[:, -1:]


@kernel
def _seed(
    sample: np.ndarray, gain: np.ndarray, gaps: np.ndarray, spreads: np.ndarray, sums: np.ndarray
) -> None:
    """Fill `sums`, unless the rows lie about as near to one seed as to all of them.

    `gaps[k]` gets each row's squared distance to the nearest of k seeds.
    """
    seed = 0
    for centre in range(len(sums)):
        for row in range(len(sample)):
            square = squared_distance(sample, row, sample, seed, gain)[0]
            gaps[centre + 1, row] = min(square, gaps[centre, row])
            spreads[centre] += gaps[centre + 1, row]
        seed, left = 0, spreads[centre] * ((centre + 1) * 0.6180339887498949 % 1)
        while seed < len(sample) - 1 and left > gaps[centre + 1, seed]:
            left -= gaps[centre + 1, seed]
            seed += 1
    if not spreads[-1] < _TIGHTER * spreads[0]:
        return
    # Each centre costs a pass over the rows and one over the map, so the idle last ones go.
    last = 0
    while spreads[last] > _LOOSER * spreads[-1]:
        last += 1
    for row in range(len(sample)):
        owner = 0
        while gaps[owner + 1, row] > gaps[last + 1, row]:
            owner += 1
        sums[owner, -1] += 1
        for f in range(len(gain)):
            sums[owner, f] += sample[row, f]


def _keys(nearest: np.ndarray, squares: np.ndarray) -> np.ndarray:
    keys = np.maximum(nearest, 0).view(np.uint32) << 32 - _GROUP_BITS
    keys |= squares << 1 >> 32 - _DISTANCE_BITS << _PAGE_BITS
    keys |= np.arange(len(keys), dtype=np.uint32)
    return keys


@kernel
def _cut_into_blocks(keys: np.ndarray, first: int, members: np.ndarray, homes: np.ndarray) -> int:
    block = done = 0
    while done < len(keys):
        home = homes[block] = keys[done] >> 32 - _GROUP_BITS
        end = min(done + LANES, len(keys))
        while keys[end - 1] >> 32 - _GROUP_BITS != home:
            end -= 1
        for lane in range(LANES):
            members[block, lane] = first + item(keys, min(done + lane, end - 1)) % (1 << _PAGE_BITS)
        block, done = block + 1, end
    return block
