"""Online training: one sample at a time (Villmann et al., eq. 2–4).

The weights lie feature-major in tiles of units, and one sweep both moves them toward a sample and
measures them against the next one.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from gridlab.kernels.compiler import as_input, inlined, kernel
from gridlab.kernels.neighbourhood import REACH_IN_SIGMAS, Neighbourhood, set_factors, set_pulls
from gridlab.kernels.simd import (
    LANES,
    REGISTER,
    REGISTERS,
    aligned,
    any_nonzero,
    fma,
    item,
    keep_least,
    placed_least,
    prefetch,
    store,
    vectors,
)

__all__ = ["REACH_IN_SIGMAS", "Decay", "Neighbourhood", "Trained", "train_online"]

_TILE = 2 * LANES
_BAND = REGISTER * REGISTERS // _TILE  # tiles that share one search for the least distance
load, splat = vectors(_TILE)
_, splat_register = vectors(REGISTER)

_FAR = 1e18  # where the units that pad the last tile lie
_ROWS_AHEAD = 16
# Up to this many weights, moving them all is quicker than a wrong guess at which tiles rest.
_FEW_WEIGHTS = 2048
# More than this go there and back, so that a sweep begins with tiles that are still in the cache.
_MANY_WEIGHTS = 1 << 13
# σ and ε fall in stairs of at most this share of their value. The stairs are fixed by the sample's
# number, so a run gives the same weights however it is sliced.
_STAIR = 1e-3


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
    tiles = aligned((whole + (rest > 0), columns, _TILE))
    tiles[whole:] = _FAR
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
    room = (max(len(weights), len(neighbourhood.squares)) // _TILE + 2) * _TILE
    pulls, factors = scratch = aligned((2, room))
    scratch[:] = 0
    values, decays = as_input(values), tuple(map(float, (*sigma, *epsilon)))
    winner = _present(
        values, gaps, rows, tiles, pulls, factors, errors, neighbourhood, decays, time
    )
    untiled = tiles.transpose(0, 2, 1).reshape(-1, weights.shape[1])
    return Trained(np.ascontiguousarray(untiled[: len(weights)]), errors, winner)


@inlined
def _offset(value: float, weights: Any, gaps: bool) -> Any:
    """From the weights to a value, and zero where that is missing."""
    if not gaps:
        return splat(value) - weights
    # By its bits, since a test of the value would become a branch that cannot be guessed.
    bits = np.float32(value).view(np.int32)
    known = ((bits & 0x7FFFFFFF) - 0x7F800001) >> 63
    minus_one = np.int32(known & -0x40800000).view(np.float32)
    return fma(splat(minus_one), weights, splat(np.int32(bits & known).view(np.float32)))


@inlined
def _sweep(
    values: np.ndarray,
    previous: int,
    row: int,
    tiles: np.ndarray,
    pulls: np.ndarray,
    gaps: bool,
    few: bool,
    backward: int,
) -> int:
    """Move the weights toward one row, and return the next one's winner as `placed_least` does."""
    features, bands, best = values.shape[1], -(-len(tiles) // _BAND), (1 << 63) - 1
    for turn in range(bands):
        first = _BAND * (bands - 1 - turn if backward else turn)
        count, least = min(_BAND, len(tiles) - first), splat_register(np.inf)
        for step in range(count):
            number = count - 1 - step if backward else step
            pull, total = load(pulls, (first + number) * _TILE), splat(0)
            at = (first + number) * features * _TILE
            if few or any_nonzero(pull):
                for f in range(features):
                    w = load(tiles, at + f * _TILE)
                    w = fma(pull, _offset(item(values, previous + f), w, gaps), w)
                    store(tiles, at + f * _TILE, w)
                    offset = _offset(item(values, row + f), w, gaps)
                    total = fma(offset, offset, total)
            else:
                for f in range(features):
                    offset = _offset(item(values, row + f), load(tiles, at + f * _TILE), gaps)
                    total = fma(offset, offset, total)
            least = keep_least(least, total, number * (_TILE // REGISTER))
        best = min(best, placed_least(least) + first * _TILE)
    return best


@kernel
def _present(
    values: np.ndarray,
    gaps: bool,
    rows: np.ndarray,
    tiles: np.ndarray,
    pulls: np.ndarray,
    factors: np.ndarray,
    errors: np.ndarray,
    around: Neighbourhood,
    decays: tuple[float, ...],
    time: int,
) -> int:
    sigma, sigma_rate, epsilon, epsilon_rate = decays
    features, last = values.shape[1], len(rows) - 1
    stair = int(_STAIR / max(abs(sigma_rate), abs(epsilon_rate), 1e-12)) + 1
    winner = next_stair = 0
    for t in range(len(rows) + 1):
        if t == next_stair:
            next_stair += stair - (time + t) % stair
            middle = time + next_stair - (stair + 1) / 2
            now = sigma * math.exp(sigma_rate * middle), epsilon * math.exp(epsilon_rate * middle)
            set_factors(around, now[0], now[1], factors)
        # The first sweep only measures, since nothing pulls yet; the last only moves.
        previous, row = item(rows, max(t - 1, 0)) * features, item(rows, min(t, last)) * features
        if t % _ROWS_AHEAD == 0:  # many at once, so that their misses overlap
            for later in range(t + _ROWS_AHEAD, min(t + 2 * _ROWS_AHEAD, len(rows))):
                prefetch(values, item(rows, later) * features)
                prefetch(values, (item(rows, later) + 1) * features - 1)

        # Each call is compiled for its own constants, which takes their tests out of the loops.
        backward = t & 1 if tiles.size > _MANY_WEIGHTS else 0
        if gaps:
            best = _sweep(values, previous, row, tiles, pulls, True, False, backward)
        elif tiles.size <= _FEW_WEIGHTS:
            best = _sweep(values, previous, row, tiles, pulls, False, True, 0)
        else:
            best = _sweep(values, previous, row, tiles, pulls, False, False, backward)
        if t > last:
            break

        error, winner = float(np.int32(best >> 32).view(np.float32)), best & 0xFFFFFFFF
        set_pulls(around, winner, len(errors), factors, pulls)
        known = features
        for f in range(features if gaps else 0):
            known -= math.isnan(item(values, row + f))
        errors[winner] += error * (features / known) if gaps else error
    return winner
