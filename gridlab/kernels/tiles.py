"""A map's units in tiles of near ones, each with its bounding box."""

from typing import NamedTuple

import numpy as np

from gridlab.kernels.compiler import kernel, summing_inlined
from gridlab.kernels.simd import LANES, aligned, item


class Tiles(NamedTuple):
    """Weights less their mean, times a gain, in float32."""

    table: np.ndarray  # tiles × (features + 1) × LANES; the last line is infinite in empty lanes
    units: np.ndarray  # tiles × LANES; −1 in empty lanes
    boxes: np.ndarray  # tiles × features × (middle, half the width)

    @classmethod
    def of(cls, points: np.ndarray) -> "Tiles":
        """`points` is units × features."""
        count, features = points.shape
        order, ends = np.arange(count), np.empty(count, np.int64)
        places = np.empty(count, np.int64)
        tiles = _deal(points, order, ends, np.empty(count, np.float32), places)
        units = np.full((tiles, LANES), -1, np.int64)
        units.ravel()[places] = order
        # An empty lane repeats the tile's first unit, and so leaves the box as it is.
        lanes = points[np.where(units < 0, units[:, :1], units)]
        low, high = lanes.min(axis=1), lanes.max(axis=1)
        half = (high - low) / 2 + np.float32(2.0**-21) * np.maximum(high, -low)
        table = aligned((tiles, features + 1, LANES))
        table[:, :-1], table[:, -1] = lanes.transpose(0, 2, 1), np.where(units < 0, np.inf, 0)
        return cls(table, units, np.stack([(low + high) / 2, half], axis=2))


@kernel
def _deal(
    points: np.ndarray, order: np.ndarray, ends: np.ndarray, heights: np.ndarray, places: np.ndarray
) -> int:
    """Split the units until each part fits a tile. `places` gets the lane of each in `order`."""
    start = depth = used = 0
    ends[0] = len(order)
    while depth >= 0:
        end = ends[depth]
        if end - start > LANES:
            depth += 1
            ends[depth] = _split(points, order, start, end, heights)
            continue
        if used % LANES + end - start > LANES:  # small parts share a tile
            used += -used % LANES
        for k in range(start, end):
            places[k], used = used, used + 1
        start, depth = end, depth - 1
    return -(-used // LANES)


@summing_inlined
def _farthest(points: np.ndarray, order: np.ndarray, start: int, end: int, origin: int) -> int:
    features, farthest, most = points.shape[1], origin, np.float32(0)
    for k in range(start, end):
        square = np.float32(0)
        for f in range(features):
            offset = item(points, order[k] * features + f) - item(points, origin * features + f)
            square += offset * offset
        if square > most:
            farthest, most = order[k], square
    return farthest


@summing_inlined
def _split(points: np.ndarray, order: np.ndarray, start: int, end: int, heights: np.ndarray) -> int:
    """Part some of `order` about halfway between two far units. Returns where the parts meet."""
    features = points.shape[1]
    one = _farthest(points, order, start, end, order[start])
    other = _farthest(points, order, start, end, one)
    for k in range(start, end):
        height = np.float32(0)
        for f in range(features):
            normal = item(points, one * features + f) - item(points, other * features + f)
            height += normal * item(points, order[k] * features + f)
        heights[order[k]] = height
    level, span = (heights[one] + heights[other]) / 2, heights[one] - heights[other]
    middle = start
    for k in range(start, end):
        order[k], order[middle] = order[middle], order[k]
        middle += heights[order[middle]] > level
    if not start < middle < end:
        return (start + end) // 2
    # Units near the plane change sides so that tiles fill up. Those of another cluster do not.
    whole = min(max(round((middle - start) / LANES), 1), (end - start - 1) // LANES) * LANES
    while middle != start + whole:
        growing = middle < start + whole
        nearest = border = middle if growing else middle - 1
        for k in range(middle if growing else start, end if growing else middle):
            if abs(heights[order[k]] - level) < abs(heights[order[nearest]] - level):
                nearest = k
        if abs(heights[order[nearest]] - level) > span / 3:
            break
        order[nearest], order[border] = order[border], order[nearest]
        middle += 1 if growing else -1
    return middle
