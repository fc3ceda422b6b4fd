"""Online training: one sample at a time (Villmann et al., eq. 2–4).

The weights lie feature-major in tiles of units, and one sweep both moves them toward a sample and
measures them against the next one.
"""

import math
from typing import NamedTuple

import numpy as np

from gridlab.kernels.compiler import as_input, kernel
from gridlab.kernels.simd import (
    LANES,
    absolute,
    aligned,
    any_below,
    exp2_for,
    fma,
    lowest,
    minimum,
    prefetch,
    store,
    vectors,
    where_below,
)

_TILE = 2 * LANES
load, splat = vectors(_TILE)
exp2 = exp2_for(splat)

# A neighbourhood below 2⁻²⁴ of its peak is beyond float32's precision and counts as zero.
_BITS = 24.0
REACH_IN_SIGMAS = math.sqrt(2 * _BITS * math.log(2))
_FAR = 1e18  # where the units that pad the last tile lie


class Neighbourhood(NamedTuple):
    """Lattice distances, from positions or else from lists of steps along connections."""

    positions: np.ndarray  # tiles × axes × units of a tile; no axes where the lists apply
    periods: np.ndarray  # an axis's length if it wraps, otherwise infinity
    starts: np.ndarray  # where each unit's list starts
    members: np.ndarray
    steps: np.ndarray  # in rising order within a list

    @classmethod
    def euclidean(cls, positions: np.ndarray, periods: np.ndarray) -> "Neighbourhood":
        none = np.empty(0, np.int64)
        return cls(_tiled(positions), periods.astype(np.float32), none, none, none)

    @classmethod
    def listed(cls, starts: np.ndarray, members: np.ndarray, steps: np.ndarray) -> "Neighbourhood":
        return cls(
            np.empty((0, 0, _TILE), np.float32), np.empty(0, np.float32), starts, members, steps
        )


class Decay(NamedTuple):
    """The value start · exp(rate · t) at sample t."""

    start: float
    rate: float


class Trained(NamedTuple):
    weights: np.ndarray
    errors: np.ndarray  # each unit's sum of squared distances to the samples that it won
    winner: int  # of the last sample


def _tiled(table: np.ndarray) -> np.ndarray:
    units, columns = table.shape
    whole, rest = divmod(units, _TILE)
    tiles = aligned((whole + (rest > 0), columns, _TILE), _FAR)
    tiles[:whole] = table[: units - rest].reshape(whole, _TILE, columns).transpose(0, 2, 1)
    tiles[whole:, :, :rest] = table[units - rest :].T
    return tiles


def train_online(
    values: np.ndarray,
    gaps: bool,
    rows: np.ndarray,
    weights: np.ndarray,
    errors: np.ndarray,
    neighbourhood: Neighbourhood,
    sigma: Decay,
    epsilon: Decay,
    time: int,
) -> Trained:
    """Present `values[rows]` in turn, the first at `time`. Every row needs at least one value."""
    tiles, errors = _tiled(weights), errors.copy()
    pulls = aligned((len(tiles) * _TILE,), 0)
    winner = _present(
        as_input(values), gaps, rows, tiles, pulls, errors, *neighbourhood, *sigma, *epsilon, time
    )
    untiled = tiles.transpose(0, 2, 1).reshape(-1, weights.shape[1])
    return Trained(np.ascontiguousarray(untiled[: len(weights)]), errors, winner)


@kernel
def _present(
    values: np.ndarray,
    gaps: bool,
    rows: np.ndarray,
    tiles: np.ndarray,
    pulls: np.ndarray,
    errors: np.ndarray,
    positions: np.ndarray,
    periods: np.ndarray,
    starts: np.ndarray,
    members: np.ndarray,
    steps: np.ndarray,
    sigma: float,
    sigma_rate: float,
    epsilon: float,
    epsilon_rate: float,
    time: int,
) -> int:
    features, axes, last = values.shape[1], len(periods), len(rows) - 1
    numbers = np.empty(_TILE, np.float32)
    for lane in range(_TILE):
        numbers[lane] = lane
    zero = splat(0)
    winner = 0
    for t in range(len(rows) + 1):
        # The first sweep only measures, since nothing pulls yet; the last only moves.
        previous, row = rows[max(t - 1, 0)], rows[min(t, last)]
        ahead = rows[min(t + 6, last)] * features
        prefetch(values, ahead)
        prefetch(values, ahead + features - 1)
        strength = epsilon * math.exp(epsilon_rate * (time + t))
        # h = 2 ** (falloff · distance²), eq. 4
        falloff = -math.exp(-2 * sigma_rate * (time + t)) / (2 * math.log(2) * sigma * sigma)

        least, home = splat(np.inf), zero
        for tile in range(len(tiles)):
            pull, total = load(pulls, tile * _TILE), zero
            at = tile * features * _TILE
            if any_below(zero, pull):
                for f in range(features):
                    w = load(tiles, at + f * _TILE)
                    if not (gaps and math.isnan(values[previous, f])):
                        w = fma(pull, splat(values[previous, f]) - w, w)
                        store(tiles, at + f * _TILE, w)
                    if not (gaps and math.isnan(values[row, f])):
                        w = splat(values[row, f]) - w
                        total = fma(w, w, total)
                store(pulls, tile * _TILE, zero)
            else:
                for f in range(features):
                    if not (gaps and math.isnan(values[row, f])):
                        w = splat(values[row, f]) - load(tiles, at + f * _TILE)
                        total = fma(w, w, total)
            home = where_below(total, least, splat(tile * _TILE), home)
            least = minimum(total, least)
        if t > last:
            break

        error = lowest(least)
        winner = int(
            lowest(where_below(splat(error), least, splat(np.inf), home + load(numbers, 0)))
        )
        known = features
        for f in range(features if gaps else 0):
            known -= math.isnan(values[row, f])
        errors[winner] += error * (features / known)

        if axes:
            for tile in range(len(tiles)):
                exponent = zero
                for axis in range(axes):
                    centre = splat(positions[winner // _TILE, axis, winner % _TILE])
                    offset = load(positions, (tile * axes + axis) * _TILE) - centre
                    if periods[axis] < np.inf:
                        offset = minimum(absolute(offset), splat(periods[axis]) - absolute(offset))
                    exponent = fma(offset, offset, exponent)
                exponent = exponent * splat(falloff)
                if any_below(splat(-_BITS), exponent):
                    pull = exp2(exponent) * splat(strength)
                    store(pulls, tile * _TILE, where_below(splat(-_BITS), exponent, pull, zero))
        else:
            # One step further multiplies h by 2 ** (falloff · (2 · step + 1)).
            ratio, step = 2.0**falloff, 0
            factor = ratio
            for k in range(starts[winner], starts[winner + 1]):
                if steps[k] > step:
                    step += 1
                    if falloff * step * step <= -_BITS:
                        break
                    strength *= factor
                    factor *= ratio * ratio
                pulls[members[k]] = strength
    return winner
