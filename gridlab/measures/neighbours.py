"""Whether neighbours on the map are neighbours in the data, by ranks of distance."""

import math
from typing import NamedTuple

import numpy as np

from gridlab.data.blocks import row_blocks
from gridlab.maps.lattice import Regular
from gridlab.maps.map import Map
from gridlab.measures.structure import completed_sample, squared_distances
from gridlab.progress import report

NEIGHBOURS = 5  # as in scikit-learn
RANKED_ROWS = 5000  # of more, a sample is ranked
_NEAR_A_CONNECTION = 3  # a unit's connections should end among this many times as many nearest


class Ranks(NamedTuple):
    """Venna and Kaski's two measures. Each is 1 at best, and about 0.5 for a random map."""

    trustworthiness: float
    continuity: float


def rank_measures(map: Map, values: np.ndarray, winners: np.ndarray) -> Ranks:
    """A row lies where its unit does. Ties are everywhere, so this is the mean over all orders."""
    rows, units = completed_sample(map, values, winners, RANKED_ROWS)
    count, k = len(rows), NEIGHBOURS
    if count <= 2 * k:
        return Ranks(math.nan, math.nan)
    places = map.positions[units].astype(float)
    penalties = np.zeros(2)
    for block in row_blocks(count, count, 1 << 18):
        report(block.start / count)
        in_data, on_map = squared_distances(rows[block], rows), _lattice_squares(map, places, block)
        own = np.arange(len(in_data)), np.arange(block.start, block.stop)
        in_data[own] = on_map[own] = np.inf
        data = list(zip(in_data, np.sort(in_data), strict=True))
        lattice = list(zip(on_map, np.sort(on_map), strict=True))
        for one, other in zip(data, lattice, strict=True):
            penalties += _penalty(*other, *one), _penalty(*one, *other)
    return Ranks(*(1 - 2 * penalties / (count * k * (2 * count - 3 * k - 1))).tolist())


def _lattice_squares(map: Map, places: np.ndarray, block: slice) -> np.ndarray:
    squares = np.zeros((len(places[block]), len(places)))
    for along, period in zip(places.T, map.lattice.periods, strict=True):
        offsets = np.abs(along[block, None] - along)
        squares += np.minimum(offsets, period - offsets) ** 2
    # Rounding errors must not break the ties of a hexagonal lattice.
    return squares.round(6) if isinstance(map.lattice, Regular) else squares


def _penalty(
    here: np.ndarray, here_sorted: np.ndarray, there: np.ndarray, there_sorted: np.ndarray
) -> float:
    """By how many ranks a row's k nearest in one space fall outside its k nearest in the other."""
    k = NEIGHBOURS
    near = np.flatnonzero(here <= here_sorted[k - 1])
    tied = here[near] == here_sorted[k - 1]
    chances = np.where(tied, (k - np.count_nonzero(~tied)) / np.count_nonzero(tied), 1)
    # Each has one of the ranks from `before` + 1 to `last`, and the excess over k is summed.
    before = there_sorted.searchsorted(there[near], "left")
    last = there_sorted.searchsorted(there[near], "right")
    low, high = np.maximum(before - k, 0), np.maximum(last - k, 0)
    return float(chances @ ((high * (high + 1) - low * (low + 1)) / (2 * (last - before))))


def unit_trust(map: Map, hits: np.ndarray, folds: np.ndarray, fold_rows: np.ndarray) -> np.ndarray:
    """For each unit, from 0 to 1, how far its neighbours on the map are those in the data.

    It is the share of its connections that end at a unit near it in the data, times the share of
    its rows that lie on no fold. A unit that wins no row has NaN, and counts for no other.
    """
    from scipy.spatial import KDTree

    units, live = map.lattice.units, np.flatnonzero(hits)
    weights = map.scaled_weights
    ends = np.vstack([map.connections, map.connections[:, ::-1]])
    most = _NEAR_A_CONNECTION * np.bincount(ends[:, 0], minlength=1).max()
    reach = KDTree(weights[live]).query(weights, [min(most + 1, len(live))])[0][:, 0]
    start, end = ends[hits[ends[:, 1]] > 0].T
    too_long = np.linalg.norm(weights[start] - weights[end], axis=1) > reach[start] * (1 + 1e-9)
    stretched = np.bincount(start, too_long, units) / np.bincount(start, minlength=units).clip(1)
    # A fold's rows are won by its two ends, about half by each.
    folded = np.bincount(folds.ravel(), fold_rows.repeat(2) / 2, units) / hits.clip(1)
    return np.where(hits > 0, (1 - stretched) * (1 - folded).clip(0), np.nan)
