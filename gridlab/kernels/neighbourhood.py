"""How strongly a sample pulls each unit: ε · h, with the Gaussian h of Villmann et al., eq. 4.

h depends only on the offset from the winner, so it is looked up in a short table of factors. On a
regular lattice it is a factor for the unit's line times one for its place in the line.
"""

import math
from functools import reduce
from typing import NamedTuple

import numpy as np

from gridlab.kernels.compiler import inlined
from gridlab.kernels.simd import LANES, exp2_for, item, store, vectors, where_below

load, splat = vectors(LANES)
exp2 = exp2_for(splat)

_SMALL_SHEET = 40  # units a side
# A pull below 2⁻²⁴ is beyond float32's precision and counts as zero.
_BITS = 24.0
REACH_IN_SIGMAS = math.sqrt(2 * _BITS * math.log(2))
_NONE, _NO_LANES = np.empty(0, np.int64), np.empty(0, np.float32)


class Neighbourhood(NamedTuple):
    """Lattice distances, from offsets or else from lists of steps along connections."""

    squares: np.ndarray  # each factor's squared distance
    # A unit's line and place are numbered so that a difference of numbers stands for one offset.
    numbers: np.ndarray
    runs: np.ndarray  # for up to LANES units of a line: the first, and its two numbers
    last_run: np.ndarray  # 1 for its lanes that hold a unit; empty unless runs cross the lines
    starts: np.ndarray  # where each unit's list starts; empty where offsets apply
    members: np.ndarray
    steps: np.ndarray  # in rising order within a list

    @classmethod
    def regular(
        cls, shape: tuple[int, ...], cells: np.ndarray, spacing: tuple[float, ...], wrapped: bool
    ) -> "Neighbourhood":
        """For units in C order. A line's units may sit in every second cell, as hexagons do."""

        def squared(offsets: np.ndarray, axis: int, period: int) -> np.ndarray:
            offsets = np.abs(offsets)
            offsets = np.minimum(offsets, period - offsets) if wrapped else offsets
            return (offsets * spacing[axis]) ** 2

        *sides, length = shape
        stride = round(1 / spacing[-1])
        shifts, columns = np.arange(1 - stride, stride), np.arange(1 - length, length)
        places = squared(np.add.outer(shifts, stride * columns), -1, stride * length).ravel()
        across = [squared(np.arange(1 - side, side), axis, side) for axis, side in enumerate(sides)]
        offsets = reduce(np.add.outer, across, np.zeros(1))

        column, shift = np.divmod(cells[:, -1], stride)
        line = cells[:, :-1] @ np.array(offsets.strides[1:], np.int64) // offsets.itemsize
        numbers = np.column_stack([line, shift * len(columns) + column])
        if len(shape) == 2 and 1 < min(shape) <= max(shape) <= _SMALL_SHEET:
            return cls._across_lines(offsets.ravel(), places, numbers[: stride * length, 1], shape)
        first = np.flatnonzero(column % LANES == 0)
        no_offset = (places.size + offsets.size // 2, places.size // 2)
        runs = np.column_stack([first, numbers[first] + no_offset])
        squares = _padded(np.concatenate([places, offsets.ravel()]))
        return cls(squares, numbers, runs, _NO_LANES, _NONE, _NONE, _NONE)

    @classmethod
    def _across_lines(
        cls, lines: np.ndarray, places: np.ndarray, cycle: np.ndarray, shape: tuple[int, ...]
    ) -> "Neighbourhood":
        """Runs that fill whole vectors, whatever the length of a line.

        A vector that is read from two earlier writes stalls the processor, which on a small sheet
        is much of a sample's time. So each line's factor is repeated for its units, and each place
        in the `cycle` has the factors of the units from there on.
        """
        (height, length), period = shape, len(cycle)
        along = places[np.resize(cycle, period + LANES) - cycle[:, None] + places.size // 2]
        units = np.arange(height * length)
        numbers = np.column_stack([units - units % length, -(units % period) * along.shape[1]])
        first = units[::LANES]
        runs = np.column_stack([first, along.size + (height - 1) * length + first, first % period])
        squares = _padded(np.concatenate([along.ravel(), lines.repeat(length)]))
        last_run = (first[-1] + np.arange(LANES) < len(units)).astype(np.float32)
        return cls(squares, numbers, runs, last_run, _NONE, _NONE, _NONE)

    @classmethod
    def listed(cls, starts: np.ndarray, members: np.ndarray, steps: np.ndarray) -> "Neighbourhood":
        none = np.empty((0, 0), np.int64)
        squares = _padded(np.arange(steps.max() + 1) ** 2)
        return cls(squares, none, none, _NO_LANES, starts, members, steps)


def _padded(squares: np.ndarray) -> np.ndarray:
    return np.append(squares, np.zeros(-len(squares) % LANES)).astype(np.float32)


@inlined
def set_factors(around: Neighbourhood, sigma: float, epsilon: float, factors: np.ndarray) -> None:
    falloff = splat(-0.5 / math.log(2) / (sigma * sigma))
    # On a regular lattice each pull is a product of two factors.
    share = splat(epsilon if len(around.starts) else math.sqrt(epsilon))
    least = splat(-_BITS - math.log2(epsilon))
    for at in range(0, len(around.squares), LANES):
        exponent = load(around.squares, at) * falloff
        store(factors, at, where_below(least, exponent, exp2(exponent) * share, splat(0)))


@inlined
def set_pulls(
    around: Neighbourhood, winner: int, units: int, factors: np.ndarray, pulls: np.ndarray
) -> None:
    """Fill `pulls`, leaving 0 past the last unit. Up to LANES past the last factor are read."""
    if len(around.starts):
        for at in range(0, units, LANES):
            store(pulls, at, splat(0))
        for k in range(item(around.starts, winner), item(around.starts, winner + 1)):
            pull = item(factors, item(around.steps, k))
            if pull == 0:
                break
            pulls[np.uint64(item(around.members, k))] = pull
        return
    line, place = item(around.numbers, 2 * winner), item(around.numbers, 2 * winner + 1)
    if len(around.last_run):
        pull = splat(0)
        for at in range(0, around.runs.size, 3):
            pull = load(factors, item(around.runs, at + 1) - line)
            pull = pull * load(factors, item(around.runs, at + 2) - place)
            store(pulls, item(around.runs, at), pull)
        store(pulls, item(around.runs, around.runs.size - 3), pull * load(around.last_run, 0))
        return
    # A run may spill past the end of its line, and the next store writes over that.
    for at in range(0, around.runs.size, 3):
        across = item(factors, item(around.runs, at + 1) - line)
        along = load(factors, item(around.runs, at + 2) - place)
        store(pulls, item(around.runs, at), splat(across) * along)
    store(pulls, units, splat(0))
